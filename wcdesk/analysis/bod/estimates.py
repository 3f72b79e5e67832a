"""Each day's estimate with its range, its load, and the reasons to treat it with care."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from wcdesk.analysis.bod.log import PlantLog, log_of, name_of, sampled_plants
from wcdesk.analysis.bod.samples import samples_of
from wcdesk.analysis.bod.tracking import track
from wcdesk.analysis.work import Work
from wcdesk.model.language import N_, _
from wcdesk.model.problem import Problem, Refusal, problem
from wcdesk.model.project import ProjectFile
from wcdesk.model.series import DailySeries, after
from wcdesk.model.staleness import current
from wcdesk.model.studies.bod import BodEstimates
from wcdesk.model.value import Floats

LONG_AGO = 60


@dataclass(frozen=True)
class DayEstimate:
    day: date
    estimate: float
    lower: float
    upper: float
    measured: float | None
    load: float | None
    cautions: list[Problem]


def estimate(log: PlantLog) -> BodEstimates:
    try:
        samples = samples_of(log)
    except Refusal as refused:
        return BodEstimates(inputs=log.estimates_digest, problems=(refused.problem,))
    tracked = track(samples)
    rows = np.flatnonzero(~np.isnan(tracked.upper))
    days = samples.dates(rows)

    def daily(values: Floats) -> DailySeries:
        return DailySeries().with_values(dict(zip(days, values[rows], strict=True)))

    return BodEstimates(
        inputs=log.estimates_digest,
        estimate=daily(tracked.estimate),
        lower=daily(tracked.lower),
        upper=daily(tracked.upper),
        used=samples.keys,
        scored_from=samples.dates(samples.scored)[0],
        problems=samples.problems,
    )


def renewed(file: ProjectFile, work: Work) -> dict[str, BodEstimates]:
    """Every plant's estimates. Only the stale ones are computed."""
    logs = [log_of(file.project, plant) for plant in sampled_plants(file.project)]
    stale = [log for log in logs if not current_estimates(file, log)]
    fresh = zip(stale, work.map(_("Estimating BOD"), estimate, stale), strict=True)
    return file.results.bod_estimates | {log.plant.id: estimates for log, estimates in fresh}


def current_estimates(file: ProjectFile, log: PlantLog) -> BodEstimates | None:
    return current(file.results.bod_estimates.get(log.plant.id), log.estimates_digest)


def estimated_days(estimates: BodEstimates) -> list[date]:
    return estimates.estimate.days[~np.isnan(estimates.estimate.values)].tolist()


def loads(log: PlantLog, estimates: BodEstimates) -> DailySeries:
    """In kg/d, from mg/L and m3/d."""
    bod = estimates.estimate
    flow = log.series.get(log.flow, DailySeries()).window(bod.start, len(bod))
    return bod.but(values=np.where(flow >= 0, bod.values * flow / 1000, np.nan))


def day_of(log: PlantLog, estimates: BodEstimates, day: date) -> DayEstimate:
    """One of the `estimated_days`."""
    value, lower, upper = (
        s.window(day, 1)[0] for s in (estimates.estimate, estimates.lower, estimates.upper)
    )
    cautions = _beyond_design(value, upper, log.settings.design_bod) + _unfamiliar(log, estimates, day)
    return DayEstimate(day, value, lower, upper, log.target.on(day), loads(log, estimates).on(day), cautions)


def _beyond_design(value: float, upper: float, design: float | None) -> list[Problem]:
    if design is None or upper <= design:
        return []
    if value > design:
        message = N_("The estimate is above the design value of {design} mg/L.")
        return [problem("bod-above-design", message, design=f"{design:g}")]
    message = N_("The top of the range is above the design value of {design} mg/L.")
    return [problem("bod-near-design", message, design=f"{design:g}")]


def _unfamiliar(log: PlantLog, estimates: BodEstimates, day: date) -> list[Problem]:
    """Experience is the days whose laboratory result was known by then."""
    results = log.target.until(after(day, -log.settings.lab_days)).trimmed()
    cautions, absent = [], []
    for key in estimates.used:
        seen = log.series[key].window(results.start, len(results))[~np.isnan(results.values)]
        seen = seen[~np.isnan(seen)]
        if (value := log.series[key].on(day)) is None:
            absent.append(name_of(key))
        elif len(seen) and not seen.min() <= value <= seen.max():
            message = N_("{name} {value} is outside past experience ({low} to {high}). Check the value.")
            figures = {"value": value, "low": seen.min(), "high": seen.max()}
            texts = {key: f"{figure:,.7g}" for key, figure in figures.items()}
            cautions.append(problem("bod-outside", message, name=name_of(key), **texts))
    if absent:
        message = N_("Estimated without these inputs: {names}")
        cautions.append(problem("bod-absent", message, names=", ".join(absent)))
    if (age := (day - results.end).days) > LONG_AGO:
        message = N_("The last laboratory result is {days} days old, so the range may be too narrow.")
        cautions.append(problem("bod-old", message, days=age))
    return cautions
