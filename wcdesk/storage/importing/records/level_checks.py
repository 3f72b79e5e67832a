"""Whether arriving flows are of their record's size, and if not, what else they look like.

All sizes are logarithms, so a difference is a ratio. Single odd days and zeros are left to the screening.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, product
from math import exp, inf, log
from statistics import median, median_low
from typing import NamedTuple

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
WET_MM, STORM_MM, WET_DAYS = 10, 50, 7
"""Rain on the days themselves and these before them that can keep a flow up."""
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
class UsualLevel:
    last: float
    recent: float
    low: float
    high: float
    """The least and greatest of its medians over a week, four weeks and a year."""
    spread: float
    """The usual change from one week to the next."""
    wettest: float
    """The highest weekly median."""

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


def level_of(record: DailySeries, given: DailySeries) -> UsualLevel | None:
    """From the days before the given ones, or else any others: never from the values that they replace."""
    sizes = _sizes(record.until(after(given.start, -1)).values)[-MAX_KNOWN:]
    if len(sizes) < MIN_KNOWN:
        sizes = _sizes(without(record, given).values)[:MAX_KNOWN][::-1]
    if len(sizes) < MIN_KNOWN:
        return None
    medians = [median(sizes[-days:].tolist()) for days in (7, 28, 365)]
    weeks = np.sort(sizes[len(sizes) % 7 :].reshape(-1, 7))[:, 3]
    spread = 1.4826 * median(np.abs(np.diff(weeks)).tolist())
    return UsualLevel(sizes[-1], medians[1], min(medians), max(medians), spread, weeks.max())


@dataclass(frozen=True, eq=False)
class Batch:
    """Fresh values that are judged together."""

    arriving: Arriving
    values: DailySeries
    level: UsualLevel

    @cached_property
    def size(self) -> float:
        return float(median(_sizes(self.values.values)))

    @cached_property
    def excess(self) -> float:
        return self.level.excess(_sizes(self.values.values))

    @property
    def is_odd(self) -> bool:
        return abs(self.excess) > self.level.noticeable

    @cached_property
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


class Peers(NamedTuple):
    """The records of one quantity that have a level, on a batch's days."""

    levels: dict[Key, UsualLevel]
    values: Floats
    """A row for each."""
    moves: Floats
    """Of each from its own recent level."""


@dataclass
class Surroundings:
    """The project's other records, with the file's values laid over them."""

    project: Project
    arrived: dict[Key, DailySeries]
    _peers: dict[object, Peers] = field(default_factory=dict)

    def values(self, key: Key, record: DailySeries, days: DailySeries) -> Floats:
        new = beside(days, self.arrived.get(key, record))
        return np.where(np.isnan(new), beside(days, record), new)

    def peers(self, batch: Batch) -> Peers:
        """In a storm every plant asks about the same days, so they are worked out once."""
        days = batch.values.but(values=np.zeros(len(batch.values)))
        measured = batch.arriving.key.quantity_in(batch.arriving.nodes)
        if (asked := (measured, days.start, len(days))) not in self._peers:
            self._peers[asked] = self._compared(measured, days)
        return self._peers[asked]

    def _compared(self, measured: str, days: DailySeries) -> Peers:
        records = {Key.of(node, measured): node.record(measured).series for node in self.project.nodes}
        levels = {key: level for key, record in records.items() if (level := level_of(record, days))}
        values = np.reshape([self.values(key, records[key], days) for key in levels], (-1, len(days)))
        sizes = [median(own) if own.size else np.nan for own in map(_sizes, values)]
        return Peers(levels, values, np.subtract(sizes, [level.recent for level in levels.values()]))


def misfits(project: Project, file: Sequence[Arriving]) -> Iterator[Held]:
    around = Surroundings(project, {arriving.key: arriving.values for arriving in file})
    not_rain = {arriving: found for arriving in file if (found := _flow_as_rain(arriving))}
    batches = [batch for arriving in file for batch in _batches(arriving)]
    partners = _swapped_pairs(batches)
    for batch in batches:
        found = None
        if batch in partners:
            found = batch.moved("swapped", SWAPPED, partners[batch].arriving.key)
        elif batch.is_odd and batch.count > 1:
            found = _swapped_with_rain(batch, not_rain) or _misfit(batch, around)
        if found := found or _gross_days(batch):
            yield found.but(step=batch.step) if found.cause.code in RECHECKED else found
    judged = {batch.arriving for batch in batches}
    for arriving in file:
        if arriving not in judged and (found := _rewrites_all(arriving) or not_rain.get(arriving)):
            yield found


def _batches(arriving: Arriving) -> Iterator[Batch]:
    """The days that extend the record are judged apart from those that correct it."""
    if not (arriving.established and arriving.is_flow and len(fresh := arriving.fresh)):
        return
    record = arriving.key.record_in(arriving.nodes).series
    later = fresh.days > np.datetime64(arriving.end)
    old, new = beside(fresh, arriving.known), fresh.values
    adjusted = (new > old / exp(NOTICEABLE)) & (new < old * exp(NOTICEABLE))
    for values in (only(fresh, later), only(fresh, ~later & ~adjusted)):
        if (values.values > 0).any() and (level := level_of(record, values)):
            batch, replaced = Batch(arriving, values, level), _sizes(beside(values, arriving.known))
            # What replaces worse values is a repair, however odd it is itself.
            if not replaced.size or level.distance(batch.size) > level.distance(float(np.median(replaced))):
                yield batch


def _swapped_pairs(batches: Sequence[Batch]) -> dict[Batch, Batch]:
    """Two that have moved in opposite ways, and each of which is much nearer the other's level."""
    pairs, risen = [], [batch for batch in batches if batch.excess > NOTICEABLE]
    for one, other in product(risen, (batch for batch in batches if batch.excess < -NOTICEABLE)):
        if one.is_odd or other.is_odd:
            own = [batch.level.distance(batch.size) for batch in (one, other)]
            crossed = [other.level.distance(one.size), one.level.distance(other.size)]
            if sum(crossed) < 0.4 * sum(own) and np.less(crossed, own).all():
                pairs.append((sum(crossed), one, other))
    partners: dict[Batch, Batch] = {}
    for _distance, one, other in sorted(pairs, key=lambda pair: pair[0]):
        if one not in partners and other not in partners:
            partners |= {one: other, other: one}
    return partners


def _swapped_with_rain(batch: Batch, not_rain: Iterable[Arriving]) -> Held | None:
    for rain in not_rain:
        if batch.level.distance(float(np.median(_sizes(rain.fresh.values)))) < batch.level.far:
            cause = batch.cause("swapped", SWAPPED, other=rain.nodes[rain.key.node].name)
            return batch.arriving.held(batch.values, cause)
    return None


def _misfit(batch: Batch, around: Surroundings) -> Held | None:
    arriving, level, excess = batch.arriving, batch.level, abs(batch.excess)
    peers, factor, own = around.peers(batch), _unit_factor(batch.size, level), level.distance(batch.size)
    rescaled = level.distance(batch.size + log(factor)) if factor else inf
    others = np.array([key != arriving.key for key in peers.levels], bool)
    same = np.count_nonzero(peers.values == batch.values.values, axis=1) > max(batch.count / 2, 2)
    for key in compress(peers.levels, same & others):
        if peers.levels[key].distance(batch.size) < own:
            return batch.moved("copied", OTHER_PLANT, key)
    if excess <= FAR and not arriving.unfamiliar:
        return None
    # How far each of those that have reported these days moved the same way.
    reported = 2 * np.count_nonzero(peers.values > 0, axis=1) >= batch.count
    moves = np.sort(np.sign(batch.excess) * peers.moves[others & reported]).tolist()
    is_possible = excess < max(MAX_STORM, level.wettest - level.high)
    if is_possible and moves and median_low(moves) > max(NOTICEABLE, excess / 4):
        return None
    distances = {key: peers.levels[key].distance(batch.size) for key in compress(peers.levels, others)}
    alike = [k for k in distances if distances[k] < min(peers.levels[k].noticeable, excess / 2, rescaled)]
    if is_possible:
        # Values that look foreign need more than a wet week: a storm builds up from the level before it.
        foreign = arriving.unfamiliar or (alike and moves and max(moves) < max(NOTICEABLE, excess / 4))
        builds_up = _sizes(batch.values.values).min() < max(level.high, level.last) + FAR
        if _rain_explains(batch, around) and (builds_up or not foreign):
            return None
    if alike:
        return batch.moved("other-plant", OTHER_PLANT, min(alike, key=distances.__getitem__))
    if factor:
        return _rescaled(batch, factor)
    if excess > level.far or arriving.unfamiliar:
        return arriving.held(batch.values, batch.cause("level", UNFAMILIAR if arriving.unfamiliar else LEVEL))
    return None


def _unit_factor(size: float, level: UsualLevel) -> float | None:
    def misfit(factor: float) -> float:
        """Slips of a power of ten are much the commonest, so the others must fit better."""
        return level.distance(size + log(factor)) + (NOTICEABLE if np.log10(factor).round(6) % 1 else 0)

    best = min((factor**sign for factor in UNIT_FACTORS for sign in (1, -1)), key=misfit)
    return best if abs(size - level.recent) > MAX_STORM and misfit(best) < 2 * level.far else None


def _rescaled(batch: Batch, factor: float) -> Held:
    operation, key = f"×{factor:,g}" if factor > 1 else f"÷{1 / factor:,g}", batch.arriving.key
    remedy = Remedy(node=key.node, quantity=key.quantity, factor=factor)
    return batch.arriving.held(batch.values, batch.cause("unit", UNIT, operation=operation), remedy)


def _gross_days(batch: Batch) -> Held | None:
    """Part of a file in another unit, or the one day of a daily report."""
    values = batch.values.values
    sizes = np.log(np.where(values > 0, values, np.nan))
    gross = only(batch.values, np.abs(sizes - batch.level.recent) > GROSS)
    part = Batch(batch.arriving, gross, batch.level)
    enough = part.count > 1 or part.count == batch.count
    if enough and (factor := _unit_factor(part.size, batch.level)):
        return _rescaled(part, factor)
    return None


def _rain_explains(batch: Batch, around: Surroundings) -> bool:
    gauge = around.project.rain_of(batch.arriving.nodes[batch.arriving.key.node])
    if gauge is None or batch.excess < 0:
        return False
    days = DailySeries(
        start=after(batch.values.start, -WET_DAYS), values=np.zeros(len(batch.values) + WET_DAYS)
    )
    rain = np.nansum(gauge.quantity.valid(around.values(Key(gauge.id), gauge.series, days)))
    # A plant that has never answered rain like this needs a real storm to do so now.
    unheard_of = batch.level.high + batch.excess > batch.level.wettest + batch.level.far
    return bool(rain >= (STORM_MM if unheard_of else WET_MM))


def _rewrites_all(arriving: Arriving) -> Held | None:
    """A file of a new name that changes all of a record, so that there are no other days to check it by."""
    if not arriving.unfamiliar:
        return None
    fresh = arriving.fresh
    changed = np.isfinite(beside(fresh, arriving.known) + fresh.values).sum()
    if changed > 6 and level_of(arriving.known, fresh) is None:
        return arriving.held(fresh, problem("unfamiliar", UNFAMILIAR))
    return None


def _flow_as_rain(arriving: Arriving) -> Held | None:
    if not arriving.established or arriving.key.quantity_in(arriving.nodes) != "rain":
        return None
    values = arriving.fresh.values[np.isfinite(arriving.fresh.values)]
    message = N_("These values are 50 mm or more on every day. Are they flows?")
    are_flows = len(values) > 4 and values.min() >= 50
    return arriving.held(arriving.fresh, problem("not-rain", message)) if are_flows else None
