"""Whether `auto`'s live ranges and chances hold on real plants, with and without a typed rain outlook.

Usage: python -m benchmarks.ranges DATA, with DATA as for `benchmarks.accuracy`. A forecast is issued every
seventh day of each record's last 30%, by the code of the weekly run.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.accuracy import COUNTRIES, OPTIONS
from wcdesk.analysis.return_flow.case import Case, cases
from wcdesk.analysis.return_flow.evaluation.trial import Candidate
from wcdesk.analysis.return_flow.forecasters.auto import Auto
from wcdesk.analysis.return_flow.history import HistoryBuilder
from wcdesk.analysis.return_flow.live import Live
from wcdesk.analysis.return_flow.quality.records import judge_record
from wcdesk.analysis.return_flow.quality.screening import screen
from wcdesk.model.node import Node
from wcdesk.model.project import Project
from wcdesk.model.series import DailySeries, after
from wcdesk.model.settings import Assumptions, RainDay, Settings
from wcdesk.model.value import Floats

WET_WEEK_MM = 10
TYPED_DAYS = 3
AMOUNT_ERROR, MISSED, FALSE_ALARMS = 0.6, 0.15, 0.1
"""Of the typed rain: the SD of its logarithm, and the shares of wet days called dry and dry days wet."""
CHANCES = {20: (10, 30), 50: (40, 60), 80: (70, 90)}
HIGH_FLOWS = (0.75, 0.9, 0.95)
"""As quantiles of the training days."""


def project_of(file: Path) -> Project:
    table = pd.read_csv(file, index_col=0, parse_dates=True).filter(regex="^(flow|rain)_")
    nodes = [
        Node(
            id=name,
            name=name,
            role=OPTIONS[name.split("_")[0]].removeprefix("--"),
            raw=DailySeries(start=table.index[0].date(), values=values),
        )
        for name, values in table.items()
    ]
    return Project(name=file.stem, nodes=nodes, settings=Settings(country=COUNTRIES.get(file.stem, "US")))


def imperfect_outlook(gauge: DailySeries, as_of: date) -> Assumptions:
    random, typed = np.random.default_rng(as_of.toordinal()), []
    for lead, fallen in enumerate(gauge.window(after(as_of, 1), TYPED_DAYS), 1):
        if fallen >= 1:
            amount = 0 if random.random() < MISSED else fallen * random.lognormal(0, AMOUNT_ERROR)
        else:
            amount = random.exponential(5) if random.random() < FALSE_ALARMS else 0
        typed.append(RainDay(day=after(as_of, lead), kind="amount", value=round(amount)))
    return Assumptions(rain=typed)


def weekly_forecasts(case: Case) -> Iterator[dict[str, object]]:
    flow, gauge = case.record.series, case.rain.series
    training = int(0.7 * len(flow))
    screened = screen(judge_record(case), training)
    history = HistoryBuilder(case, screened, training).build(None)
    auto = Candidate(history, Auto(history), case.settings.thresholds)
    for origin in range(training - 1, len(flow) - 7, 7):
        as_of = after(flow.start, origin)
        actual, rain = flow.window(after(as_of, 1), 7), gauge.window(after(as_of, 1), 7)
        for outlook, assumptions in (("none", Assumptions()), ("typed", imperfect_outlook(gauge, as_of))):
            then = replace(case, as_of=as_of, rain=replace(case.rain, series=gauge.until(as_of)))
            live = Live(then, history, origin, screened.level_factor)
            forecast = live.forecast("auto", auto)
            yield {
                "outlook": outlook,
                "as_of": as_of,
                "week": "wet" if np.nansum(rain) >= WET_WEEK_MM else "dry",
                "samples": forecast.scenarios(live.rain(assumptions.rain), None)["expected"].samples,
                "actual": actual,
                "high": np.nanquantile(flow.values[:training], HIGH_FLOWS),
            }


def coverage(name: str, samples: Floats, actual: Floats) -> None:
    """Samples are the second axis."""
    known = ~np.isnan(actual)
    low, high = (np.quantile(samples, shares, axis=1)[:, known] for shares in ([0.1, 0.025], [0.9, 0.975]))
    in_80, in_95 = ((low <= actual[known]) & (actual[known] <= high)).mean(axis=1)
    print(f"  {name:<28}{known.sum():6} cases, in the 80% range {in_80:.1%}, in the 95% range {in_95:.1%}")


def main(data: Path) -> None:
    rows = pd.DataFrame(
        {"county": file.stem} | row
        for file in sorted((data / "flows").glob("*.csv"))
        for case in cases(project_of(file)).values()
        if case.role == "discharge"
        for row in weekly_forecasts(case)
    )
    for outlook, weeks in rows.groupby("outlook"):
        print(f"Rain outlook: {outlook}")
        samples, actual, high = (np.stack(weeks[name]) for name in ("samples", "actual", "high"))
        coverage("days", samples, actual)
        coverage(f"the first {TYPED_DAYS} days", samples[..., :TYPED_DAYS], actual[:, :TYPED_DAYS])
        for week in ("dry", "wet"):
            coverage(f"days of {week} weeks", samples[weeks.week == week], actual[weeks.week == week])
        coverage("weekly volumes", samples.sum(axis=2), actual.sum(axis=1))
        groups = [own for own in weeks.groupby(["county", "as_of"]).indices.values() if len(own) > 1]
        summed, measured = (
            np.array([values[own].sum(axis=0) for own in groups]) for values in (samples, actual)
        )
        coverage("county totals", summed, measured)
        coverage("county weekly volumes", summed.sum(axis=2), measured.sum(axis=1))
        stated = 100 * (samples[..., None] > high[:, None, None]).mean(axis=1)
        passed = actual[..., None] > high[:, None]
        for chance, (least, most) in CHANCES.items():
            near = (least <= stated) & (stated <= most) & ~np.isnan(actual)[..., None]
            said, came = stated[near].mean(), 100 * passed[near].mean()
            print(f"  about {chance}%: {near.sum()} cases, stated {said:.0f}%, came true {came:.0f}%")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
