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
from wcdesk.analysis.return_flow.balance.climate import RAIN_DRAWS, Climate, climate
from wcdesk.analysis.return_flow.balance.flows import Flow
from wcdesk.analysis.return_flow.balance.ledger import Ledger
from wcdesk.analysis.return_flow.balance.operation import Operation, operation
from wcdesk.analysis.return_flow.balance.periods import Period, month_numbers, whole_year
from wcdesk.analysis.return_flow.balance.rain_response import Estimate
from wcdesk.analysis.return_flow.balance.volumes import volume
from wcdesk.analysis.stats.joint.conditional import Conditional
from wcdesk.analysis.stats.joint.fitting import fit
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


def range_of(draws: Floats) -> Range:
    return Range(float(draws.mean()), *np.quantile(draws, [0.1, 0.9]).tolist())


@dataclass(frozen=True)
class Projection:
    """Of one flow. Volumes are in m3, over the outlook's months without their recorded days."""

    usual: Floats
    """Draws by months, in normal rain."""
    from_rain: Floats
    """Draws of rain by months: what each adds to normal rain's flow, or takes from it."""
    operation: Operation
    steps: Sequence[level.Step] = ()
    growth: Estimate | None = None


def _continued(course: level.Course, months: Ints, name: str) -> Floats:
    """Draws by these months, in m3/d."""
    known, january = course.without_rain_errors(), month_numbers(course.days[:1])[0] // 12 * 12
    values = np.full((1, months[-1] + 1 - january), np.nan)
    values[0, : len(known)] = known
    columns = months - january
    # What is left of a month that has begun is not known just because its first days are.
    columns[0] += not np.isnan(values[0, columns[0]])
    joint = fit(values)
    draws = Conditional(replace(joint, inflation=WIDENING * joint.inflation), values).draws(DRAWS)[
        :, 0, columns
    ]
    draws = draws.clip(*np.quantile(draws, [TRIMMED, 1 - TRIMMED], axis=0))
    # Doubt about a level must not raise the volume expected of it, as it would raise a log-normal's mean.
    draws *= np.median(draws, axis=0) / draws.mean(axis=0)
    # A Gaussian copula on the draws' totals ties plants together, yet no plant's draws depend on another.
    common, own = (
        np.random.default_rng(seed).standard_normal(DRAWS) for seed in (0, crc32(name.encode()) + 1)
    )
    scores = np.sqrt(PLANT_CORRELATION) * common + np.sqrt(1 - PLANT_CORRELATION) * own
    return draws[np.argsort(draws.sum(axis=1))][np.argsort(np.argsort(scores))]


class Outlook:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger, first = ledger, after(ledger.span.last, 1)
        self.period = Period(first, date(first.year + 1, 12, 31))
        self.years = first.year, first.year + 1
        self._days = np.arange(np.datetime64(first), np.datetime64(self.period.last) + 1)
        self.months, self._starts = np.unique(month_numbers(self._days), return_index=True)
        drawn = {gauge: climate(rain, self._days) for gauge, rain in ledger.gauges.items()}
        self._climates = {gauge: found for gauge, found in drawn.items() if found}
        self._projections: dict[Flow, Projection] = {}

    def follows_rain(self, flow: Flow) -> bool:
        return bool(self.projection(flow).from_rain.any())

    def projection(self, flow: Flow) -> Projection:
        if flow not in self._projections:
            self._projections[flow] = self._projected(
                flow, self._climates.get(self.ledger.gauge_of(flow) or "")
            )
        return self._projections[flow]

    def rain(self, year: int, weather: Weather) -> float:
        """The mean mm in the year's coming days."""
        return float(self._rain(year)[self._chosen(year, weather)].mean())

    def by_month(self, flows: Sequence[Flow]) -> list[Range]:
        """Of their sum, in any weather, with the days that the first month already has."""
        draws, first = self._draws(flows, np.arange(RAIN_DRAWS)), self.period.first
        draws[:, 0] += volume(flows, Period(first.replace(day=1), first)).amount or 0
        return list(map(range_of, draws.T))

    def of_year(self, flows: Sequence[Flow], year: int, weather: Weather = "any") -> Range:
        """Of their sum, with the days that the year already has."""
        draws = self._draws(flows, self._chosen(year, weather))[:, self.months // 12 == year - 1970]
        return range_of(draws.sum(axis=1) + (volume(flows, whole_year(year)).amount or 0))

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

    def _projected(self, flow: Flow, rains: Climate | None) -> Projection:
        ledger, from_rain = self.ledger, np.zeros((RAIN_DRAWS, len(self.months)))
        own, quality = flow.span.covers(ledger.days), ledger.quality(flow.node)
        changes = quality.changes if quality and flow.quantity == flow.node.role else ()
        run = operation(flow, changes, self._days)
        days, values, part = ledger.days[own], flow.known[own], np.zeros(own.sum())
        if rains and (response := ledger.response(flow)):
            from_rain = np.tensordot(response.weights, rains.terms, 1)
            normal = from_rain.mean(axis=0)[-12:]
            errors = np.random.default_rng(0).lognormal(0, RAIN_FLOW_SCATTER, from_rain.shape)
            from_rain *= errors / errors.mean(axis=0)
            from_rain, normal = from_rain - normal[self.months % 12], normal[month_numbers(days) % 12]
            part = np.where(np.isnan(response.rain), normal, response.storm + response.slow)
            values = np.maximum(values - part, MIN_FLOW_SHARE * values) + normal * (values > 0)
        kept = days >= np.datetime64(f"{flow.span.last.year + 1 - HISTORY_YEARS:04}-01-01")
        past = level.Course(days[kept], values[kept], part[kept]).scaled(run.to_present[own][kept])
        if not past.months.size:
            return Projection(np.zeros((DRAWS, len(self.months))), 0 * from_rain, run)

        past, steps = level.at_present_level(
            past, [change.day for change in changes if change.kind == "step"]
        )
        growth = level.growth(past)
        rate, now = level.lasting_growth(growth), ledger.days[-1]
        past = past.scaled(np.exp(-rate * level.years_since(past.days, now)))
        grown = np.add.reduceat(run.ahead * np.exp(rate * level.years_since(self._days, now)), self._starts)
        usual = _continued(past, self.months, flow.node.title(flow.quantity)) * grown
        return Projection(usual, from_rain * np.add.reduceat(run.ahead, self._starts), run, steps, growth)
