"""What goes wrong with a register: it is garbled, frozen, replaced, or rolls over.

Times are seconds since 1970 and rise. Readings have no blanks. A step runs from one reading to the next.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wcdesk.model.runs import runs
from wcdesk.model.series import DAY
from wcdesk.model.value import Bools, Floats, Ints

BUSY_QUANTILE = 0.9
MAX_RISE = 10
"""Times the rise of a busy step, and more for a meter whose steps vary widely."""
MIN_JUMP = 10
"""A tank or a garden may take this much at once, however little the meter usually counts."""
MIN_JUMP_OVER_NEIGHBOURS = 5
MAX_GARBLED = 3
"""Readings in a row, unless they leave by a jump and return by one, or are all the same."""
MIN_REVERSED_STEPS = 6
MAX_IDLE_SHARE = 0.05
"""A meter that stands still on no more of its steps than this should never stand still."""


class ScreenedRegister(NamedTuple):
    kept: Ints
    """The places of the readings that can be believed."""
    carried: Floats
    """What each of those lacks of the total, having rolled over."""
    broken: Bools
    """The steps between them that say nothing about usage."""


class _Pace(NamedTuple):
    """Rises a second."""

    busy: float
    limit: float


def screen(seconds: Ints, values: Floats, replaced: Sequence[int] = ()) -> ScreenedRegister:
    """`replaced` are the times of remarks that the meter was changed."""
    rates = np.sort(np.abs(np.diff(values)) / np.diff(seconds))
    rates, kept = rates[rates > 0], np.arange(len(values))
    if not rates.size:
        return ScreenedRegister(kept, np.zeros(len(values)), np.zeros(len(values) - 1, bool))
    busy = rates[int(BUSY_QUANTILE * (len(rates) - 1))]
    pace = _Pace(busy, MAX_RISE * busy**2 / rates[(len(rates) - 1) // 2])
    changed = _replacements(seconds, values, pace, replaced)
    kept = kept[~_garbled(seconds, values, pace, changed)]
    kept = kept[~_frozen(seconds[kept], values[kept])]
    seconds, values = seconds[kept], values[kept]
    changed = np.diff(np.r_[0, changed.cumsum()][kept]) > 0
    carried = np.r_[0, np.where(changed, 0, _rollovers(seconds, values, pace)).cumsum()]
    return ScreenedRegister(kept, carried, changed | _broken(seconds, values + carried, pace))


def suspects(rows: Ints, seconds: Ints, values: Floats, count: int) -> Bools:
    """Which of many registers `screen` might find a fault in. `rows` rise, and say whose each reading is."""
    own, later = np.diff(rows) == 0, rows[1:]
    steps, spans = np.where(own, np.diff(values), np.nan), np.diff(seconds).clip(1)
    rates, moved = steps / spans, steps > 0

    def summed(marks: Bools, weights: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(later[marks], None if weights is None else weights[marks], count)

    def reached(limits: Floats) -> Bools:
        """Whether each register's median rate, when it moves, is at its limit or over."""
        return 2 * summed(moved & (rates >= limits[later])) > summed(moved)

    suspect, jumps = summed(steps < 0) > 0, np.zeros(count)
    np.maximum.at(jumps, later[steps > MIN_JUMP], rates[steps > MIN_JUMP])
    suspect |= (jumps > 0) & ~reached(jumps / MAX_RISE)
    # A rest that ends in a rise may be a frozen spell, if it is long or the meter hardly ever rests.
    starts, stops = runs(steps == 0)
    resting, idle, longest = later[starts], seconds[stops] - seconds[starts], np.zeros(count)
    np.maximum.at(longest, resting, idle)
    restless = np.bincount(resting, idle, count) - longest <= MAX_IDLE_SHARE * summed(own, spans)
    ended = (restless[resting] | (idle >= DAY)) & np.append(moved, False)[stops]
    starts, stops, catching_up = starts[ended], stops[ended], np.zeros(count)
    np.maximum.at(catching_up, later[starts], 2 * steps[stops] / (seconds[stops + 1] - seconds[starts]))
    return suspect | ((catching_up > 0) & ~reached(catching_up * summed(own) / summed(moved).clip(1)))


def _plausible(rises: Floats | float, spans: Ints, pace: _Pace) -> Bools:
    return np.abs(rises) <= np.maximum(pace.limit * spans, MIN_JUMP)


def _broken(seconds: Ints, values: Floats, pace: _Pace) -> Bools:
    """A lone jump, or a fall. A burst goes on for several steps, and so does a meter that runs backwards."""
    steps, spans = np.diff(values), np.diff(seconds)
    wild, falls = ~_plausible(steps, spans, pace), steps < 0
    if not (wild.any() or falls.any()):
        return wild
    rates = np.r_[0, steps / spans, 0]
    alone = rates[1:-1] > MIN_JUMP_OVER_NEIGHBOURS * np.maximum(rates[:-2], rates[2:])
    since_a_rise = np.cumsum(steps > 0)
    backwards = np.bincount(since_a_rise, falls)[since_a_rise] >= MIN_REVERSED_STEPS
    return np.where(falls, wild | ~backwards, wild & alone)


def _replacements(seconds: Ints, values: Floats, pace: _Pace, remarks: Sequence[int]) -> Bools:
    """The oddest step within a day of each remark, which may be on the old meter's row or the new one's."""
    changed = np.zeros(len(values) - 1, bool)
    for second in remarks:
        near = np.flatnonzero((seconds[1:] >= second - DAY) & (seconds[:-1] <= second + DAY))
        rates = (values[near + 1] - values[near]) / (seconds[near + 1] - seconds[near])
        odd = np.where((rates < 0) | (rates > 2 * pace.busy), np.abs(rates), 0)
        if odd.any():
            changed[near[odd.argmax()]] = True
    return changed


def _garbled(seconds: Ints, values: Floats, pace: _Pace, changed: Bools) -> Bools:
    """Readings after which the register goes on from where it was before them."""
    garbled = np.zeros(len(values), bool)
    breaks = np.flatnonzero(_broken(seconds, values, pace) & ~changed)

    def goes_on(before: int, after: int) -> bool:
        if before < 0 or after >= len(values) or garbled[before] or changed[before:after].any():
            return False
        rise = values[after] - values[before]
        excess = max(rise - pace.busy * (seconds[after] - seconds[before]), 0)
        return bool(rise >= 0 and _plausible(excess, seconds[after] - seconds[after - 1], pace))

    for index, step in enumerate(breaks.tolist()):
        if garbled[step] or garbled[step + 1]:
            continue
        ends = [*range(step + 2, step + 2 + MAX_GARBLED)]
        ends += [step + 1 + int((values[step + 1 :] != values[step + 1]).argmax())]
        ends += _returns(values, step, breaks[index + 1 : index + 1 + MAX_GARBLED])
        # A fall follows a reading that was too high, or leads to one that is too low.
        if (end := next((e for e in sorted(ends) if e > step + 1 and goes_on(step, e)), None)) is not None:
            garbled[step + 1 : end] = True
        if values[step + 1] < values[step] and (end is None or end == step + 2):
            earlier = range(step - 1, step - 1 - MAX_GARBLED, -1)
            start = next((before for before in earlier if goes_on(before, step + 1)), step)
            garbled[start + 1 : step + 1] = True
    return garbled


def _returns(values: Floats, step: int, later: Ints) -> list[int]:
    """The readings after those later steps that go the other way."""
    away = np.sign(values[step + 1] - values[step])
    return [int(each) + 1 for each in later if np.sign(values[each + 1] - values[each]) == -away]


def _frozen(seconds: Ints, values: Floats) -> Bools:
    """Repeats of one reading, for longer than this meter ever rests, that end in what was used meanwhile."""
    frozen, steps = np.zeros(len(values), bool), np.diff(values)
    starts, stops = runs(steps == 0)
    if not starts.size or not (steps > 0).any():
        return frozen
    idle = seconds[stops] - seconds[starts]
    shorter = np.sort(idle)[:-1]
    if shorter.sum() <= MAX_IDLE_SHARE * (seconds[-1] - seconds[0] - idle.max()):
        longest_rest = 0
    else:
        longest_rest = max(DAY, 3 * shorter[int(BUSY_QUANTILE * (len(shorter) - 1))])
    usual = np.median(steps[steps > 0] / np.diff(seconds)[steps > 0]) * (steps > 0).mean()
    for start, stop in zip(starts[idle >= longest_rest], stops[idle >= longest_rest], strict=True):
        if stop < len(steps):
            due = usual * (seconds[stop + 1] - seconds[start])
            frozen[start + 1 : stop + 1] = steps[stop] > max(due / 2, 1.5 * steps[stop + 1 : stop + 2].sum())
    return frozen


def _rollovers(seconds: Ints, values: Floats, pace: _Pace) -> Floats:
    """For each step, the power of ten that the register has passed in it, or zero."""
    passed = np.zeros(len(values) - 1)
    falls = np.flatnonzero((np.diff(values) < 0) & (values[:-1] > 0) & (values[1:] >= 0))
    capacity = 10 ** (np.floor(np.log10(values[falls])) + 1)
    rises = values[falls + 1] + capacity - values[falls]
    fits = (rises <= 3 * pace.busy * np.diff(seconds)[falls]) & (rises < capacity / 10)
    passed[falls[fits]] = capacity[fits]
    return passed
