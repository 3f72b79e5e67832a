"""How often screening doubts real days, and how many planted faults it catches.

Usage: python -m benchmarks.screening FILE... Each CSV has a date, then flow_ and rain_ columns.
"""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.accuracy import COUNTRIES
from wcdesk.analysis.return_flow.case import Case, cases
from wcdesk.analysis.return_flow.quality.records import judge_record
from wcdesk.analysis.return_flow.quality.screening import FlaggedRecord, quality_of, screen
from wcdesk.analysis.return_flow.quality.weather import weather_quality
from wcdesk.model.node import Node, Role
from wcdesk.model.project import Project
from wcdesk.model.series import DailySeries
from wcdesk.model.settings import Settings
from wcdesk.model.value import Floats

ROLES: dict[str, Role] = {"flow": "discharge", "rain": "rain"}
SLIP_EVERY, STEP_EVERY = 29, 97
STEPS = (1.35, 0.6, 1.5, 0.7)


def cases_in(file: Path) -> Iterator[Case]:
    table = pd.read_csv(file, index_col=0, parse_dates=True).asfreq("D")
    nodes = [
        Node(id=name, name=name, role=role, raw=DailySeries(start=table.index[0].date(), values=table[name]))
        for name in table
        if (role := ROLES.get(name.split("_")[0]))
    ]
    yield from cases(Project(nodes=nodes, settings=Settings(country=COUNTRIES.get(file.stem, "US")))).values()


def judged_with(case: Case, factors: Floats) -> FlaggedRecord:
    series = case.record.series
    altered = replace(case, record=replace(case.record, series=series.but(values=series.values * factors)))
    return judge_record(altered)


def as_it_is(case: Case) -> Counter[str]:
    began = time.process_time()
    judged = judge_record(case)
    quality = quality_of(judged, screen(judged, int(0.7 * len(judged.values)), replace_all=False))
    counts = Counter(f"flow {flag.outcome}" for flag in quality.flags)
    counts.update(f"{change.kind}s named" for change in quality.changes)
    counts["milliseconds"] = round(1000 * (time.process_time() - began))
    counts["flow days"] = int((~np.isnan(judged.values)).sum())
    counts["flow doubtful on a wet day"] = sum(
        flag.outcome == "doubtful"
        and "high" in flag.rules
        and judged.evidence.rained[(flag.day - judged.start).days]
        for flag in quality.flags
    )
    return counts


def with_slips(case: Case) -> Counter[str]:
    values = case.record.series.values
    days = np.flatnonzero(values > 0)[SLIP_EVERY::SLIP_EVERY]
    factors = np.ones(len(values))
    factors[days] = np.resize([10, 0.1], len(days))
    judged, counts = judged_with(case, factors), Counter[str]()
    for day in days:
        kind = f"x{factors[day]:g} on a {'wet' if judged.evidence.rained[day] else 'dry'} day"
        counts[f"{kind}, planted"] += 1
        counts[f"{kind}, withheld"] += int(judged.withheld[day])
    return counts


def with_steps(case: Case) -> Counter[str]:
    values = case.record.series.values
    days = np.flatnonzero(values > 0)[STEP_EVERY:-14:STEP_EVERY]
    factors = np.ones(len(values))
    factors[days] = np.resize(STEPS, len(days))
    judged = judged_with(case, np.cumprod(factors))
    named = np.array([(change.day - judged.start).days for change in judged.changes if change.kind == "step"])
    found = sum(bool((np.abs(named - day) <= 3).any()) for day in days)
    return Counter({"steps, planted": len(days), "steps, found within 3 days": found})


def main(files: list[Path]) -> None:
    counts = Counter[str]()
    for case in (case for file in files for case in cases_in(file)):
        if case.role == "rain":
            counts["rain days"] += int((~np.isnan(case.record.series.values)).sum())
            counts.update(f"rain {flag.outcome}, {flag.rules[0]}" for flag in weather_quality(case).flags)
        else:
            counts += Counter(["plants"]) + as_it_is(case) + with_slips(case) + with_steps(case)
    for name, count in sorted(counts.items()):
        print(f"{name:<44}{count:>8,}")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
