"""The study and the weekly run from the command line, on simulated counties up to a province.

Usage: python -m benchmarks.study [--beside SOURCE] [PLANTSxDAYS ...], where SOURCE is a checkout of another
release, which then does each job too.
"""

import compileall
import shutil
import tempfile
from pathlib import Path

import click
import pandas as pd

from benchmarks.timing import command
from wcdesk.analysis.return_flow.simulation import simulate

SIZES = ("4x1613", "40x1613", "4x16130", "100x3653")


def time_size(plants: int, days: int, sources: list[Path], folder: Path) -> None:
    nodes = simulate(plants, days + 7, seed=23).project().nodes
    table = pd.DataFrame(
        {node.id: node.raw.values for node in nodes},
        pd.date_range(end="2026-06-30", periods=days + 7, name="date"),
    )
    record, week, out = folder / "record.csv", folder / "week.csv", folder / "out"
    table[:days].to_csv(record)
    table[days:].to_csv(week)
    names = [word for node in nodes for word in (f"--{node.role}", node.id)]
    for source in sources:
        size = f"{plants} plants, {days:,} days, {source.name}"
        command(f"whole study, {size}", "forecast", record, *names, "--out", out, source=source)
        command(f"weekly run, {size}", "forecast", out / "project.json", week, "--out", out, source=source)
        shutil.rmtree(out)


@click.command()
@click.option("--beside", type=Path)
@click.argument("sizes", nargs=-1)
def main(beside: Path | None, sizes: tuple[str, ...]) -> None:
    sources = [Path.cwd(), *([beside] if beside else [])]
    for source in sources:  # As an installed copy is.
        compileall.compile_dir(source / "wcdesk", quiet=1)
    command("wcdesk --help", "--help")
    for size in sizes or SIZES:
        plants, days = map(int, size.split("x"))
        with tempfile.TemporaryDirectory() as folder:
            time_size(plants, days, sources, Path(folder))


if __name__ == "__main__":
    main()
