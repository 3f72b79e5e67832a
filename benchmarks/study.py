"""The study and the weekly run from the command line, on simulated counties up to a province."""

import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.timing import command
from wcdesk.analysis.return_flow.simulation import simulate

SIZES = ((4, 1613), (40, 1613), (4, 16130), (100, 3653))


def main() -> None:
    command("wcdesk --help", "--help")
    for plants, days in SIZES:
        nodes = simulate(plants, days + 7, seed=11).project().nodes
        table = pd.DataFrame(
            {node.id: node.raw.values for node in nodes},
            pd.date_range(end="2026-06-30", periods=days + 7, name="date"),
        )
        names = [word for node in nodes for word in (f"--{node.role}", node.id)]
        with tempfile.TemporaryDirectory() as folder:
            out, size = Path(folder), f"{plants} plants, {days:,} days"
            table[:days].to_csv(out / "record.csv")
            table[days:].to_csv(out / "week.csv")
            command(
                f"wcdesk forecast, whole study, {size}", "forecast", out / "record.csv", *names, "--out", out
            )
            command(
                f"wcdesk forecast, weekly run, {size}",
                "forecast",
                out / "project.json",
                out / "week.csv",
                "--out",
                out,
            )


if __name__ == "__main__":
    main()
