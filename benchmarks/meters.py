"""Filling simulated meters. With a data folder: the methods compared on its usage.csv instead."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import command
from wcdesk.analysis.meters.comparison import compare
from wcdesk.analysis.meters.filling import fill
from wcdesk.analysis.stats import neural
from wcdesk.commands.shared import working
from wcdesk.model.studies.meters import MeterStudy
from wcdesk.reports.document.blocks import Table
from wcdesk.reports.meters.comparison import comparison_blocks, likeness_table
from wcdesk.storage.importing.records.meters import read_groups, read_meters, read_weather


def write_meters(folder: Path, meters: int, days: int = 61, groups: int = 10) -> list[object]:
    """Shops with opening hours by trade, cooling loads and 3% of the readings dropped."""
    random, hours = np.random.default_rng(0), np.arange(24 * days)
    times = pd.date_range("2021-08-01", periods=len(hours), freq="h", name="time")
    spells = pd.DataFrame(random.normal(size=(len(hours), meters + 1))).ewm(alpha=0.15).mean().to_numpy()
    temperature = 25 + 4 * np.sin((hours - 9) * np.pi / 12) + 8 * spells[:, -1]
    trade = np.arange(meters) % groups
    opened = np.tanh(3 * np.sin((hours[:, None] - 4 - trade) * np.pi / 12)) * (hours // 24 % 7 > 0)[:, None]
    logs = 0.5 * opened + 0.03 * temperature[:, None] + 0.5 * spells[:, :-1]
    usage = np.exp(logs + random.normal(0, 0.05, logs.shape) + random.normal(1, 1, meters))
    for length, chance in ((1, 0.01), (3, 0.003), (24, 0.0005)):
        starts = pd.DataFrame(random.random(usage.shape) < chance)
        usage[starts.rolling(length, min_periods=1).sum().to_numpy() > 0] = np.nan
    names = [f"meter{index}" for index in range(meters)]
    pd.DataFrame(usage.round(3), times, names).to_csv(folder / "usage.csv")
    pd.DataFrame({"temperature": temperature.round(1)}, times).to_csv(folder / "temperature.csv")
    pd.DataFrame({"meter": names, "group": trade}).to_csv(folder / "groups.csv", index=False)
    return [
        folder / "usage.csv",
        "--temperature",
        folder / "temperature.csv",
        "--groups",
        folder / "groups.csv",
    ]


def print_comparison(folder: Path) -> None:
    study = read_meters(MeterStudy(), folder / "usage.csv")[0]
    study = read_groups(read_weather(study, folder / "temperature.csv")[0], folder / "groups.csv")[0]
    with working() as work:
        blocks = [likeness_table(study, fill(study, work)), *comparison_blocks(compare(study, work))]
    for table in (block for block in blocks if isinstance(block, Table)):
        lines = [[column.heading for column in table.columns], ["---"] * len(table.columns)]
        lines += [
            [column.text(cell) for column, cell in zip(table.columns, row, strict=True)] for row in table.rows
        ]
        print(table.title, "", *(f"| {' | '.join(line)} |" for line in lines), "", sep="\n")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        words = ["fill", *write_meters(folder, 200), "--out", folder / "out"]
        command("fill: 200 meters, two months", *words)
        if neural.available():
            command(
                "fill: the same, with an LSTM pair for each of 10 groups", *words, "--method", "lstm_average"
            )
        write_meters(folder, 2000)
        command("fill: 2,000 meters, two months", *words)


if __name__ == "__main__":
    print_comparison(Path(sys.argv[1])) if sys.argv[1:] else main()
