"""Each day's estimate with its range, its load, and the reasons to treat it with care."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from wcdesk.analysis.bod.samples import samples_of, target_of
from wcdesk.analysis.bod.tracking import track
from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, problem
from wcdesk.model.series import DailySeries, after
from wcdesk.model.studies.bod import BodStudy, Estimates
from wcdesk.model.value import Floats

LONG_AGO = 60


@dataclass(frozen=True)
class Day:
    day: date
    estimate: float
    lower: float
    upper: float
    measured: float | None
    load: float | None
    cautions: list[Problem]


def estimate(study: BodStudy) -> Estimates:
    samples = samples_of(study)
    tracked = track(samples)
    rows = np.flatnonzero(~np.isnan(tracked.upper))
    days = samples.dates(rows)

    def daily(values: Floats) -> DailySeries:
        return DailySeries().with_values(dict(zip(days, values[rows], strict=True)))

    return Estimates(
        fingerprint=study.estimates_fingerprint,
        estimate=daily(tracked.estimate),
        lower=daily(tracked.lower),
        upper=daily(tracked.upper),
        inputs=samples.names,
        scored_from=samples.dates(samples.scored)[0],
        problems=samples.problems,
    )


def estimated_days(estimates: Estimates) -> list[date]:
    return estimates.estimate.days[~np.isnan(estimates.estimate.values)].tolist()


def loads(study: BodStudy, estimates: Estimates) -> DailySeries:
    """In kg/d, from mg/L and m3/d."""
    bod = estimates.estimate
    flow = (study.flow.series if study.flow else DailySeries()).window(bod.start, len(bod))
    return bod.but(values=np.where(flow >= 0, bod.values * flow / 1000, np.nan))


def day_of(study: BodStudy, estimates: Estimates, day: date) -> Day:
    """One of the `estimated_days`."""
    value, lower, upper = (
        s.window(day, 1)[0] for s in (estimates.estimate, estimates.lower, estimates.upper)
    )
    cautions = _beyond_design(value, upper, study.settings.design_bod) + _unfamiliar(study, estimates, day)
    return Day(
        day, value, lower, upper, target_of(study).series.on(day), loads(study, estimates).on(day), cautions
    )


def _beyond_design(value: float, upper: float, design: float | None) -> list[Problem]:
    if design is None or upper <= design:
        return []
    if value > design:
        message = N_("The estimate is above the design value of {design} mg/L.")
        return [problem("bod-above-design", message, design=f"{design:g}")]
    message = N_("The top of the range is above the design value of {design} mg/L.")
    return [problem("bod-near-design", message, design=f"{design:g}")]


def _unfamiliar(study: BodStudy, estimates: Estimates, day: date) -> list[Problem]:
    """Experience is the days whose laboratory result was known by then."""
    results = target_of(study).series.until(after(day, -study.settings.lab_days)).trimmed()
    cautions, absent = [], []
    for measurement in (m for m in study.inputs if m.name in estimates.inputs):
        seen = measurement.series.window(results.start, len(results))[~np.isnan(results.values)]
        seen = seen[~np.isnan(seen)]
        if (value := measurement.series.on(day)) is None:
            absent.append(measurement.name)
        elif len(seen) and not seen.min() <= value <= seen.max():
            message = N_("{name} {value} is outside past experience ({low} to {high}). Check the value.")
            figures = {"value": value, "low": seen.min(), "high": seen.max()}
            texts = {key: f"{figure:,.7g}" for key, figure in figures.items()}
            cautions.append(problem("bod-outside", message, name=measurement.name, **texts))
    if absent:
        message = N_("Estimated without these inputs: {names}")
        cautions.append(problem("bod-absent", message, names=", ".join(absent)))
    if (age := (day - results.end).days) > LONG_AGO:
        message = N_("The last laboratory result is {days} days old, so the range may be too narrow.")
        cautions.append(problem("bod-old", message, days=age))
    return cautions
