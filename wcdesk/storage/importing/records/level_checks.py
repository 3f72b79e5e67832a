"""Whether arriving flows are of their record's size, and if not, what else they look like.

All sizes are logarithms, so a difference is a ratio. Single odd days and zeros are left to the screening.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import exp, inf, log

import numpy as np

from wcdesk.model.imports import Held, Remedy
from wcdesk.model.language import N_, _
from wcdesk.model.problem import Problem, problem
from wcdesk.model.project import Project
from wcdesk.model.quantities import quantity
from wcdesk.model.series import DailySeries, after
from wcdesk.model.value import Floats
from wcdesk.storage.importing.records.arriving import Arriving, beside, only, without
from wcdesk.storage.importing.records.merge import Key

MIN_KNOWN, MAX_KNOWN = 14, 730
"""Days with flow from which a record's level is taken."""
NOTICEABLE, NOTICEABLE_SPREADS = log(1.1), 3
"""From here on, values are compared with the other plants'."""
FAR, FAR_SPREADS = log(1.3), 5
GROSS = log(100)
"""No weather does this, so even a few such days among good ones are held."""
MAX_STORM = log(5)
"""The most that rain or neighbours explain, unless the plant has been higher before."""
WET_MM, WET_DAYS = 10, 7
"""Rain on the days themselves and these before them that can keep a flow up."""
MAX_NEIGHBOURS = 20
UNIT_FACTORS = (10, 24, 60, 86.4, 100, 1000, 1440, 10_000, 86_400)

LEVEL = N_(
    "These values are {ratio} times the usual {usual}, and neither rain nor the other plants explain it."
)
UNIT = N_("These values are {ratio} times the usual {usual}. The unit is probably wrong: {operation} fits.")
OTHER_PLANT = N_("These values are {ratio} times the usual {usual}, and look like those of {other}.")
SWAPPED = N_("The columns of this point and of {other} seem to be swapped.")
UNFAMILIAR = N_(
    "The file has a new name, and its values are not this point's usual ones. Is it another plant's?"
)
RECHECKED = ("level", "other-plant")
"""Causes that rain, or other plants' files, may yet explain."""


@dataclass(frozen=True)
class Level:
    recent: float
    low: float
    high: float
    """The least and greatest of its medians over a week, four weeks and a year."""
    spread: float
    """The usual change from one week to the next."""
    wettest: float
    """The highest weekly median of a record that has seen a year."""

    @property
    def noticeable(self) -> float:
        return max(NOTICEABLE, NOTICEABLE_SPREADS * self.spread)

    @property
    def far(self) -> float:
        return max(FAR, FAR_SPREADS * self.spread)

    def excess(self, sizes: Floats) -> float:
        """How far three quarters of these lie above or below it. Even a week of storms has calmer days."""
        lower, upper = np.quantile(sizes, [0.25, 0.75])
        return float(max(lower - self.high, 0) + min(upper - self.low, 0))

    def distance(self, size: float) -> float:
        return max(size - self.high, self.low - size, 0) + 0.1 * abs(size - self.recent)


def _sizes(values: Floats) -> Floats:
    return np.log(values[values > 0])


def level_of(record: DailySeries, given: DailySeries) -> Level | None:
    """From the days before the given ones, or else any others: never from the values that they replace."""
    sizes = _sizes(record.until(after(given.start, -1)).values)[-MAX_KNOWN:]
    if len(sizes) < MIN_KNOWN:
        sizes = _sizes(without(record, given).values)[:MAX_KNOWN][::-1]
    if len(sizes) < MIN_KNOWN:
        return None
    medians = [float(np.median(sizes[-days:])) for days in (7, 28, 365)]
    weeks = np.median(sizes[len(sizes) % 7 :].reshape(-1, 7), axis=1)
    spread = 1.4826 * float(np.median(np.abs(np.diff(weeks))))
    return Level(medians[1], min(medians), max(medians), spread, weeks.max() if len(sizes) >= 365 else inf)


@dataclass(frozen=True, eq=False)
class Sample:
    """Fresh values that are judged together."""

    arriving: Arriving
    values: DailySeries
    level: Level

    @cached_property
    def size(self) -> float:
        return float(np.median(_sizes(self.values.values)))

    @cached_property
    def excess(self) -> float:
        return self.level.excess(_sizes(self.values.values))

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.values.values > 0))

    @property
    def step(self) -> float | None:
        """The change of level that it would be, if it is real. Only a plant's own reaches a forecast."""
        key, change = self.arriving.key, self.size - self.level.recent
        is_plant = key.quantity_in(self.arriving.nodes) == "discharge"
        return (
            exp(change)
            if is_plant and self.values.start > self.arriving.end and abs(change) < GROSS
            else None
        )

    def cause(self, code: str, message: str, **details: str) -> Problem:
        ratio = np.format_float_positional(exp(self.size - self.level.recent), 2, fractional=False, trim="-")
        usual = f"{exp(self.level.recent):,.0f}{_(quantity('discharge').unit)}"
        code = "unfamiliar" if self.arriving.unfamiliar else code
        return problem(code, message, ratio=ratio, usual=usual, **details)

    def moved(self, code: str, message: str, other: Key) -> Held:
        cause = self.cause(code, message, other=self.arriving.nodes[other.node].title(other.quantity))
        return self.arriving.held(self.values, cause, Remedy(node=other.node, quantity=other.quantity))


def misfits(project: Project, file: Sequence[Arriving]) -> Iterator[Held]:
    samples = [sample for arriving in file for sample in _samples(arriving)]
    odd = [sample for sample in samples if abs(sample.excess) > sample.level.noticeable]
    for sample in samples:
        found = None
        if sample in odd:
            found = _swapped(sample, odd, file) or (sample.count > 1 and _misfit(sample, project, file))
        if found := found or _gross_days(sample):
            yield found.but(step=sample.step) if found.cause.code in RECHECKED else found
    judged = {sample.arriving for sample in samples}
    for arriving in file:
        if arriving not in judged and (found := _rewrites_all(arriving) or _flow_as_rain(arriving)):
            yield found


def _samples(arriving: Arriving) -> Iterator[Sample]:
    """The days that extend the record are judged apart from those that correct it."""
    if not (arriving.established and arriving.is_flow and len(fresh := arriving.fresh)):
        return
    record = arriving.key.record_in(arriving.nodes).series
    later = fresh.days > np.datetime64(arriving.end)
    old, new = beside(fresh, arriving.known), fresh.values
    adjusted = (new > old / exp(NOTICEABLE)) & (new < old * exp(NOTICEABLE))
    for values in (only(fresh, later), only(fresh, ~later & ~adjusted)):
        if (values.values > 0).any() and (level := level_of(record, values)):
            yield Sample(arriving, values, level)


def _swapped(sample: Sample, odd: Sequence[Sample], file: Sequence[Arriving]) -> Held | None:
    def misfit(other: Sample) -> float:
        pairs = (sample, other), (other, sample)
        return max(b.level.distance(a.size) / a.level.distance(a.size) for a, b in pairs)

    partners = [other for other in odd if other.excess * sample.excess < 0 and misfit(other) < 0.4]
    if partners:
        return sample.moved("swapped", SWAPPED, min(partners, key=misfit).arriving.key)
    for rain in (arriving for arriving in file if _flow_as_rain(arriving)):
        if sample.level.distance(float(np.median(_sizes(rain.fresh.values)))) < sample.level.far:
            return sample.arriving.held(
                sample.values, sample.cause("swapped", SWAPPED, other=rain.nodes[rain.key.node].name)
            )
    return None


def _misfit(sample: Sample, project: Project, file: Sequence[Arriving]) -> Held | None:
    arriving, level = sample.arriving, sample.level
    measured = arriving.key.quantity_in(arriving.nodes)
    others = {
        Key.of(node, measured): node.record(measured).series
        for node in project.nodes
        if node.id != arriving.key.node and len(node.record(measured).raw)
    }
    for key, record in others.items():
        if np.count_nonzero(beside(sample.values, record) == sample.values.values) > max(sample.count / 2, 2):
            return sample.moved("copied", OTHER_PLANT, key)
    far = abs(sample.excess) > level.far
    if not (far or arriving.unfamiliar):
        return None
    explained = _rain_explains(sample, project, file) or _neighbours_explain(sample, others, file)
    if explained and not arriving.unfamiliar:
        return None
    levels = {key: found for key, record in others.items() if (found := level_of(record, sample.values))}
    distances = {key: found.distance(sample.size) for key, found in levels.items()}
    factor = _unit_factor(sample.size, level)
    rescaled = level.distance(sample.size + log(factor)) if factor else inf
    if alike := [key for key in levels if distances[key] < min(levels[key].noticeable, rescaled)]:
        return sample.moved("other-plant", OTHER_PLANT, min(alike, key=distances.__getitem__))
    if factor:
        return _rescaled(sample, factor)
    return arriving.held(sample.values, sample.cause("level", LEVEL if far else UNFAMILIAR))


def _unit_factor(size: float, level: Level) -> float | None:
    factors = [factor**sign for factor in UNIT_FACTORS for sign in (1, -1)]
    # Slips of a power of ten are much the commonest, so the others must fit better.
    best = min(
        factors, key=lambda f: level.distance(size + log(f)) + (NOTICEABLE if np.log10(f).round(6) % 1 else 0)
    )
    return (
        best
        if level.distance(size + log(best)) < 2 * level.far and abs(size - level.recent) > MAX_STORM
        else None
    )


def _rescaled(sample: Sample, factor: float) -> Held:
    operation, key = f"×{factor:,g}" if factor > 1 else f"÷{1 / factor:,g}", sample.arriving.key
    remedy = Remedy(node=key.node, quantity=key.quantity, factor=factor)
    return sample.arriving.held(sample.values, sample.cause("unit", UNIT, operation=operation), remedy)


def _gross_days(sample: Sample) -> Held | None:
    """Part of a file in another unit."""
    values = sample.values.values
    sizes = np.log(np.where(values > 0, values, np.nan))
    gross = only(sample.values, np.abs(sizes - sample.level.recent) > GROSS)
    part = Sample(sample.arriving, gross, sample.level)
    if part.count > 1 and (factor := _unit_factor(part.size, sample.level)):
        return _rescaled(part, factor)
    return None


def _with_arrivals(key: Key, record: DailySeries, days: DailySeries, file: Sequence[Arriving]) -> Floats:
    values = beside(days, record)
    for arriving in file:
        if arriving.key == key:
            values = np.where(np.isnan(new := beside(days, arriving.values)), values, new)
    return values


def _rain_explains(sample: Sample, project: Project, file: Sequence[Arriving]) -> bool:
    level, gauge = sample.level, project.rain_of(sample.arriving.nodes[sample.arriving.key.node])
    if gauge is None or sample.excess < 0:
        return False
    ceiling = level.wettest + level.far if level.wettest < inf else level.high + MAX_STORM
    days = DailySeries(
        start=after(sample.values.start, -WET_DAYS), values=np.zeros(len(sample.values) + WET_DAYS)
    )
    rain = gauge.quantity.valid(_with_arrivals(Key(gauge.id), gauge.series, days, file))
    return bool(np.nansum(rain) >= WET_MM and level.high + sample.excess <= ceiling)


def _neighbours_explain(sample: Sample, others: Mapping[Key, DailySeries], file: Sequence[Arriving]) -> bool:
    """Whether most of the other plants moved the same way, by a fair part of as much."""
    if abs(sample.excess) > max(MAX_STORM, min(sample.level.wettest - sample.level.high, GROSS / 2)):
        return False
    moves = []
    for key, record in list(others.items())[:MAX_NEIGHBOURS]:
        sizes = _sizes(_with_arrivals(key, record, sample.values, file))
        if 2 * len(sizes) >= sample.count and (level := level_of(record, sample.values)):
            moves.append(np.sign(sample.excess) * (np.median(sizes) - level.recent))
    return bool(moves and np.quantile(moves, 0.5, method="lower") > max(NOTICEABLE, abs(sample.excess) / 4))


def _rewrites_all(arriving: Arriving) -> Held | None:
    """A file of a new name that changes all of a record, so that there are no other days to check it by."""
    fresh = arriving.fresh
    changed = np.isfinite(beside(fresh, arriving.known) + fresh.values).sum()
    if arriving.unfamiliar and changed > 6 and level_of(arriving.known, fresh) is None:
        return arriving.held(fresh, problem("unfamiliar", UNFAMILIAR))
    return None


def _flow_as_rain(arriving: Arriving) -> Held | None:
    values = arriving.fresh.values[np.isfinite(arriving.fresh.values)]
    is_rain = arriving.key.quantity_in(arriving.nodes) == "rain"
    if is_rain and arriving.established and len(values) > 4 and values.min() >= 50:
        message = N_("These values are 50 mm or more on every day. Are they flows?")
        return arriving.held(arriving.fresh, problem("not-rain", message))
    return None
