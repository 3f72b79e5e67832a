"""Monthly volumes to the end of next year, as draws that hang together over months and plants.

A flow is brought to normal rain and to its present level. The joint distribution of `stats.joint` carries
that on, and each draw of the coming rain then adds its departure from normal.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal, NamedTuple
from zlib import crc32

import numpy as np

from wcdesk.analysis.return_flow.balance import level
from wcdesk.analysis.return_flow.balance.climate import RAIN_DRAWS, climate
from wcdesk.analysis.return_flow.balance.flows import Flow
from wcdesk.analysis.return_flow.balance.ledger import Ledger
from wcdesk.analysis.return_flow.balance.operation import Operation, operation
from wcdesk.analysis.return_flow.balance.periods import Period, month_numbers, whole_year
from wcdesk.analysis.return_flow.balance.rain_response import Estimate, RainResponse
from wcdesk.analysis.return_flow.balance.volumes import volume
from wcdesk.analysis.stats.joint.conditional import Conditional
from wcdesk.analysis.stats.joint.fitting import fit
from wcdesk.analysis.work import Work
from wcdesk.model.changes import Change
from wcdesk.model.language import _
from wcdesk.model.series import after
from wcdesk.model.value import Floats, Ints

Weather = Literal["any", "dry", "normal", "wet"]
WEATHER_SHARES: dict[Weather, tuple[float, float]] = {
    "any": (0, 1),
    "dry": (0, 0.2),
    "normal": (0.35, 0.65),
    "wet": (0.8, 1),
}
"""Of the draws of a year's rain, from the driest to the wettest."""
DRAWS = 5 * RAIN_DRAWS
RANGE80 = 0.1, 0.9
HISTORY_YEARS = 5
WIDENING = 1.1
"""Of the joint distribution's deviations, for the steps that a plant has yet to take."""
TRIMMED = 0.01
"""Of the draws at each end, whose tails are too heavy for a mean."""
PLANT_CORRELATION = 0.5
"""Of two plants' departures in dry weather. A few years cannot tell it, so it is assumed."""
RAIN_FLOW_SCATTER = 0.25
"""Of the log of a month's rain-derived flow around the model's."""
MIN_FLOW_SHARE = 0.2
"""Of a day's flow, that is left when the rain's part is taken out."""


class Range(NamedTuple):
    """In m3."""

    expected: float
    lower80: float
    upper80: float


@dataclass(frozen=True)
class Projection:
    """Of one flow. Volumes are in m3, over the outlook's months without their recorded days."""

    usual: Floats
    """Draws by months, in normal rain."""
    from_rain: Floats
    """Draws of rain by months: what each adds to normal rain's flow, or takes from it."""
    operation: Operation
    steps: Sequence[level.LevelShift] = ()
    growth: Estimate | None = None


def _continued(course: level.NormalisedFlow, months: Ints, name: str) -> Floats:
    """Draws by these months, in m3/d."""
    known, january = course.without_rain_errors(), month_numbers(course.days[:1])[0] // 12 * 12
    values = np.full((1, months[-1] + 1 - january), np.nan)
    values[0, : len(known)] = known
    columns = months - january
    # What is left of a month that has begun is not known just because its first days are.
    columns[0] += not np.isnan(values[0, columns[0]])
    joint = fit(values)
    joint = replace(joint, inflation=WIDENING * joint.inflation)
    draws = Conditional(joint, values).draws(DRAWS)[:, 0, columns]
    draws = draws.clip(*np.quantile(draws, [TRIMMED, 1 - TRIMMED], axis=0))
    # Doubt about a level must not raise the volume expected of it, as it would raise a log-normal's mean.
    draws *= np.median(draws, axis=0) / draws.mean(axis=0)
    # A Gaussian copula on the draws' totals ties plants together, yet no plant's draws depend on another.
    common, own = (
        np.random.default_rng(seed).standard_normal(DRAWS) for seed in (0, crc32(name.encode()) + 1)
    )
    scores = np.sqrt(PLANT_CORRELATION) * common + np.sqrt(1 - PLANT_CORRELATION) * own
    return draws[np.argsort(draws.sum(axis=1))][np.argsort(np.argsort(scores))]


class ProjectionJob(NamedTuple):
    flow: Flow
    changes: Sequence[Change]
    """Those that screening noticed."""
    coming: np.ndarray
    response: RainResponse | None
    rain_flow: Floats
    """Draws of rain by months, in m3/d. Zero without a response."""


def _projected(job: ProjectionJob) -> Projection:
    flow, changes, coming, response, from_rain = job
    months, starts = np.unique(month_numbers(coming), return_index=True)
    own, run = flow.during(flow.span), operation(flow, changes, coming)
    days, values, part = flow.days[own], flow.known[own], np.zeros(flow.span.days)
    if response:
        normal = from_rain.mean(axis=0)[-12:]
        errors = np.random.default_rng(0).lognormal(0, RAIN_FLOW_SCATTER, from_rain.shape)
        from_rain = from_rain * (errors / errors.mean(axis=0)) - normal[months % 12]
        normal = normal[flow.months[own] % 12]
        part = np.where(np.isnan(response.rain), normal, response.storm + response.slow)
        values = np.maximum(values - part, MIN_FLOW_SHARE * values) + normal * (values > 0)
    kept = days >= np.datetime64(f"{flow.span.last.year + 1 - HISTORY_YEARS:04}-01-01")
    past = level.NormalisedFlow(days[kept], values[kept], part[kept]).scaled(run.to_present[own][kept])
    if not past.months.size:
        return Projection(np.zeros((DRAWS, len(months))), 0 * from_rain, run)

    past, steps = level.at_present_level(past, [change.day for change in changes if change.kind == "step"])
    growth = level.growth(past)
    rate, now = level.lasting_growth(growth), flow.days[-1]
    past = past.scaled(np.exp(-rate * level.years_since(past.days, now)))
    grown = np.add.reduceat(run.ahead * np.exp(rate * level.years_since(coming, now)), starts)
    usual = _continued(past, months, flow.node.title(flow.quantity)) * grown
    return Projection(usual, from_rain * np.add.reduceat(run.ahead, starts), run, steps, growth)


class VolumeOutlook:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger, first = ledger, after(ledger.span.last, 1)
        self.period = Period(first, date(first.year + 1, 12, 31))
        self.years = first.year, first.year + 1
        self._days = np.arange(np.datetime64(first), np.datetime64(self.period.last) + 1)
        self.months = np.unique(month_numbers(self._days))
        drawn = {gauge: climate(rain, self._days) for gauge, rain in ledger.gauges.items()}
        self._climates = {gauge: found for gauge, found in drawn.items() if found}
        self._projections: dict[Flow, Projection] = {}

    def follows_rain(self, flow: Flow) -> bool:
        return bool(self.projection(flow).from_rain.any())

    def project(self, flows: Sequence[Flow], work: Work = Work()) -> None:
        """Those that have not been yet, side by side."""
        new = [flow for flow in flows if flow not in self._projections]
        self.ledger.fit_responses(
            [flow for flow in new if self.ledger.gauge_of(flow) in self._climates], work
        )
        projections = work.map(_("Projecting the volumes"), _projected, list(map(self._job, new)))
        self._projections.update(zip(new, projections, strict=True))

    def projection(self, flow: Flow) -> Projection:
        self.project([flow])
        return self._projections[flow]

    def rain(self, year: int, weather: Weather) -> float:
        """The mean mm in the year's coming days."""
        return float(self._rain(year)[self._chosen(year, weather)].mean())

    def by_month(self, flows: Sequence[Flow]) -> list[Range]:
        """Of their sum, in any weather, with the days that the first month already has."""
        draws, first = self._draws(flows, np.arange(RAIN_DRAWS)), self.period.first
        draws[:, 0] += volume(flows, Period(first.replace(day=1), first)).amount or 0
        return list(map(Range, draws.mean(axis=0).tolist(), *np.quantile(draws, RANGE80, axis=0).tolist()))

    def of_year(self, flows: Sequence[Flow], year: int, weather: Weather = "any") -> Range:
        """Of their sum, with the days that the year already has."""
        draws = self._draws(flows, self._chosen(year, weather))[:, self.months // 12 == year - 1970]
        totals = draws.sum(axis=1) + (volume(flows, whole_year(year)).amount or 0)
        return Range(float(totals.mean()), *np.quantile(totals, RANGE80).tolist())

    def _rain(self, year: int) -> Floats:
        totals = [
            each.rain[:, self.months // 12 == year - 1970].sum(axis=1) for each in self._climates.values()
        ]
        return np.mean(totals or [np.zeros(RAIN_DRAWS)], axis=0)

    def _chosen(self, year: int, weather: Weather) -> Ints:
        first, last = (round(share * RAIN_DRAWS) for share in WEATHER_SHARES[weather])
        return np.sort(np.argsort(self._rain(year))[first:last])

    def _draws(self, flows: Sequence[Flow], rains: Ints) -> Floats:
        total, rains = np.zeros((DRAWS, len(self.months))), np.resize(rains, DRAWS)
        for each in map(self.projection, flows):
            total += np.maximum(each.usual + each.from_rain[rains], MIN_FLOW_SHARE * each.usual)
        return total

    def _job(self, flow: Flow) -> ProjectionJob:
        quality, rains = self.ledger.quality(flow.node), self._climates.get(self.ledger.gauge_of(flow) or "")
        changes = quality.changes if quality and flow.quantity == flow.node.role else ()
        if rains and (response := self.ledger.response(flow)):
            return ProjectionJob(
                flow, changes, self._days, response, np.tensordot(response.weights, rains.terms, 1)
            )
        return ProjectionJob(flow, changes, self._days, None, np.zeros((RAIN_DRAWS, len(self.months))))
