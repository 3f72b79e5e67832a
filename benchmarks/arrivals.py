"""How many clean weekly files are held, and how many planted mistakes.

Usage: python -m benchmarks.arrivals FOLDER. Each CSV in it has a date and columns that start with flow_,
supply_, rain_ or temp_. Its last year is imported week by week; whatever is held is then accepted.
"""

import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from wcdesk.model.node import Role
from wcdesk.model.project import Project
from wcdesk.storage.importing.records.arrival import import_files
from wcdesk.storage.importing.records.history import decided

ROLES: dict[str, Role] = {"flow": "discharge", "supply": "supply", "rain": "rain", "temp": "temperature"}
WEEKS, PLANT_EVERY = 52, 4
UNLIKE = 1.5
"""Plants that differ in size by less are counted apart, since levels alone can hardly tell them."""


def imported(project: Project, table: pd.DataFrame, file: Path, first: bool = False) -> Project:
    table.to_csv(file, encoding="utf-8")
    roles = {name: ROLES[name.split("_")[0]] for name in table} if first else None
    return import_files(project, [file], roles).project


def mistakes(week: pd.DataFrame, random: np.random.Generator) -> Iterator[tuple[str, pd.DataFrame]]:
    plants = [name for name in week.filter(like="flow_") if (week[name] > 0).all()]
    if not plants:
        return
    day, month = week.index[random.integers(7)], pd.DateOffset(months=1)
    yield "one date a month late", week.rename({day: day + month})
    yield "one date a month early", week.rename({day: day - month})
    yield "every date a month late", week.set_axis(week.index + (day + month - day))
    one, *others = random.permutation(plants)
    yield "thousands without a label", week.assign(**{one: week[one] / 1000})
    yield "hourly rates without a label", week.assign(**{one: week[one] / 24})
    for other in others[:2]:
        ratio = week[one].median() / week[other].median()
        sizes = "of unlike size" if max(ratio, 1 / ratio) >= UNLIKE else "of like size"
        yield f"swapped columns, {sizes}", week.assign(**{one: week[other], other: week[one]})
        yield f"another plant's values, {sizes}", week.assign(**{one: week[other]}).drop(columns=other)


def is_true(project: Project, table: pd.DataFrame) -> bool:
    """Whether every flow that counts is the real one."""
    plants = project.included("discharge")
    pairs = ((p.series.values, table[p.name].reindex(p.series.days).to_numpy()) for p in plants)
    return all(np.allclose(ours[~np.isnan(ours)], real[~np.isnan(ours)]) for ours, real in pairs)


def replay(source: Path, file: Path, counts: Counter[tuple[str, str]]) -> None:
    table, random = pd.read_csv(source, index_col=0, parse_dates=True), np.random.default_rng(0)
    weeks = min(WEEKS, len(table) // 14)
    project = imported(Project(), table[: -7 * weeks], file, first=True)
    for number in range(weeks):
        week = table[len(table) - 7 * (weeks - number) :][:7]
        right = imported(project, week, file)
        for kind, wrong in mistakes(week, random) if number % PLANT_EVERY == 0 else ():
            misled = imported(project, wrong, file)
            repaired = imported(misled, week, file)
            counts[kind, "planted"] += 1
            counts[kind, "kept out"] += is_true(misled, table)
            counts[kind, "repaired by the right file"] += (
                repaired.latest_discharge == right.latest_discharge and is_true(repaired, table)
            )
        plants = {node.id for node in project.included("discharge")}
        counts[source.stem, "plant-weeks"] += int(week.filter(like="flow_").notna().any().sum())
        counts[source.stem, "held"] += len({held.node for _number, held in right.held} & plants)
        for _number, held in right.held:
            print(
                f"{source.stem}, {right.node(held.node).name}, {held.values.start}: {held.cause}",
                file=sys.stderr,
            )
        project = decided(right, right.held, "accept")


def main(folder: Path) -> None:
    counts = Counter[tuple[str, str]]()
    with tempfile.TemporaryDirectory() as scratch:
        for source in sorted(folder.glob("*.csv")):
            replay(source, Path(scratch) / "weekly.csv", counts)
    table = pd.Series(counts).unstack()
    clean = table[["plant-weeks", "held"]].dropna().astype(int)
    print(clean, f"Held: {clean.held.sum()} of {clean['plant-weeks'].sum()} plant-weeks\n", sep="\n")
    print(table[["planted", "kept out", "repaired by the right file"]].dropna().astype(int).to_string())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
