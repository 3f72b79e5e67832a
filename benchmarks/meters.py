"""Filling simulated meters. `--county N [MONTHS]`: N households month by month, and a week more.

With a data folder: the methods compared on its usage.csv instead.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.leaks import with_readings
from benchmarks.timing import command, show, timed
from wcdesk.analysis.meters.comparison import compare
from wcdesk.analysis.meters.gaps import trial
from wcdesk.analysis.meters.study import study_meters
from wcdesk.analysis.meters.totals import Volumes, meter_volumes
from wcdesk.analysis.stats import neural
from wcdesk.analysis.work import Work
from wcdesk.commands.inputs import opened
from wcdesk.commands.shared import working
from wcdesk.model.project import ProjectFile
from wcdesk.model.studies.meters import MeterStudy
from wcdesk.reports.document.blocks import Table
from wcdesk.reports.meters.comparison import comparison_blocks, likeness_blocks
from wcdesk.storage.project.project_file import load, save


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


def write_households(path: Path, meters: int, days: range) -> Path:
    """A list of registers, each read at its own second. 3% of the rows are dropped, and 1% of houses leak."""
    hours = np.arange(24 * days.stop)
    demand = 0.05 + np.maximum(np.sin((hours % 24 - 5) * np.pi / 18), 0) * (hours % 24 > 5)
    with path.open("w", encoding="cp949") as file:
        file.write("수용가번호,구역,업종,구경,검침일시,지침(㎥),배터리,비고\n")
        for meter in range(meters):
            random = np.random.default_rng(meter)
            size, late, leak = random.lognormal(0, 0.5), random.integers(3600), 0.05 * (meter % 100 == 0)
            registers = 1000 + (0.03 * random.poisson(size * demand) + leak * (hours > 400)).cumsum()
            read = hours[(hours >= 24 * days.start) & (random.random(len(hours)) > 0.03)]
            seconds = 3600 * read + late + random.integers(20, size=len(read))
            times = np.strings.replace((np.datetime64("2026-04-01", "s") + seconds).astype(str), "T", " ")
            whose = f"{meter:08},블록{meter // 500},{'가정용' if meter % 5 else '일반용'},15"
            rows = zip(times.tolist(), registers[read].tolist(), strict=True)
            file.write("".join(f"{whose},{time},{register:.2f},3.6,\n" for time, register in rows))
    return path


def county(meters: int, months: int = 1) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, project = Path(name), Path(name) / "county.json"
        save(ProjectFile(), project)
        steps = {f"month {month + 1}": range(30 * month, 30 * month + 30) for month in range(months)}
        for label, days in (steps | {"a week more": range(30 * months, 30 * months + 7)}).items():
            export = write_households(folder / "export.csv", meters, days)
            words = "fill", project, export, "--since", np.datetime64("2026-04-01") + days.start
            before = sum(os.times()[2:4])
            command(f"fill: {meters:,} meters, {label}", *words, "--out", folder)
            show("  processor time", f"{sum(os.times()[2:4]) - before:8.2f} s")
            sizes = [path.stat().st_size / 2**20 for path in (export, project)]
            show("  export; project", "{:8.0f}; {:.0f} MB".format(*sizes))
        with timed("  open the project"):
            file = load(project)
        with timed("  save it"):
            save(file, project)


def print_coverage(study: MeterStudy, work: Work) -> None:
    """Hide readings, and count the true volumes that the 80% ranges hold."""
    truth, random = study.band(0).layer("readings", study.hours), np.random.default_rng(0)
    hidden = np.array([trial(row, random) & (np.arange(len(row)) // 168 % 2 == 1) for row in truth])
    holed = with_readings(study, np.where(hidden, np.nan, truth))
    whole, result = (study_meters(each, work) for each in (study.but(method="usual"), holed))
    for period in ("day", "month"):
        right, found = (
            np.array(meter_volumes(study.meters(), r.bands[0].days, r.bands[0].fills, r.days[0], period))
            for r in (whole, result)
        )
        for name, axis in (("each meter", ()), ("all meters", 1)):
            known, volumes = Volumes(*right.sum(axis)), Volumes(*found.sum(axis))
            lower, upper = volumes.range80
            fair = volumes.estimated > 10 * known.estimated
            inside = ((lower <= known.volume) & (known.volume <= upper))[fair]
            show(f"80% ranges by {period}, {name}", f"hold {inside.mean():.0%} of {len(inside)}")


def print_comparison(folder: Path) -> None:
    also = [(folder / "temperature.csv", "meter-weather"), (folder / "groups.csv", "meter-groups")]
    study = opened([folder / "usage.csv"], "meters", also=also).project.meters
    with working() as work:
        blocks = likeness_blocks(study, study_meters(study, work)) + comparison_blocks(compare(study, work))
        print_coverage(study, work)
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
    county(2000)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--county", *counts]:
            county(*map(int, counts))
        case [data]:
            print_comparison(Path(data))
        case _:
            main()
