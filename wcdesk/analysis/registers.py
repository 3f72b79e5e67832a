"""Registers (totalisers): telling them from other readings, and the usage between two times.

Times are seconds since 1970 and rise. Readings have no blanks.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wcdesk.analysis.register_faults import screen
from wcdesk.model.series import DAY
from wcdesk.model.value import Bools, Floats, Ints

MAX_FALLS = 0.05
"""The share of a register's moves that may be falls: resets, and readings that were lost."""
MIN_MOVES, MIN_DAILY_MOVES = 20, 60
"""A flow may rise for weeks, but not for so long."""


def is_register(seconds: Ints, values: Floats) -> bool:
    """Whether the readings alone show a running total."""
    steps = np.diff(values)
    if (moves := np.count_nonzero(steps)) >= MIN_MOVES and np.count_nonzero(steps < 0) <= MAX_FALLS * moves:
        return bool(moves >= MIN_DAILY_MOVES or np.median(np.diff(seconds)) <= DAY / 2)
    return daily_restart(seconds, values) is not None


def daily_restart(seconds: Ints, values: Floats) -> int | None:
    """Of a day's total so far, the second of the day at which it has its last reading."""
    steps = np.diff(values)
    falls = np.flatnonzero(steps < 0)
    # A day's rain may rise only once, and then stands until midnight.
    stands = len(falls) > 1 and (seconds[falls] % DAY == 0).all() and (steps[falls - 1] == 0).mean() >= 0.5
    if not (stands or 2 <= len(falls) < np.count_nonzero(steps > 0) / 2):
        return None
    if np.median(values[falls + 1] / values[falls].clip(1e-9)) > 0.5:
        return None
    clocks, counts = np.unique((seconds[falls] + 30) // 60 * 60 % DAY, return_counts=True)
    clock = int(clocks[counts.argmax()])
    restarts = np.diff(_days_from(clock, seconds)) > 0
    daily = 2 * len(falls) > np.count_nonzero(values[:-1][restarts]) and restarts.mean() < 0.5
    return clock if daily and restarts[falls].mean() >= 1 - MAX_FALLS else None


def _days_from(clock: int, seconds: Ints) -> Ints:
    return (seconds - clock - 31) // DAY


class Levels(NamedTuple):
    """A register at each edge of some periods. It is blank at an edge that lies in a gap."""

    shown: Floats
    totals: Floats
    """Running on where the register rolled over or restarted."""
    breaks: Floats
    """Between two edges that have the same count of these, the difference of the totals is the usage."""

    @property
    def usage(self) -> Floats:
        return np.where(np.diff(self.breaks) == 0, np.diff(self.totals), np.nan)


def levels_at(
    seconds: Ints, values: Floats, edges: Ints, intervals: Ints, replaced: Sequence[int] = ()
) -> Levels:
    """An edge between two consecutive readings is interpolated. `intervals` say when each next is due."""
    if (clock := daily_restart(seconds, values)) is None:
        kept, carried, broken = screen(seconds, values, replaced)
        seconds, values, intervals = seconds[kept], values[kept], intervals[kept]
    else:
        seconds, values, intervals, carried, broken = _running_on(seconds, values, intervals, clock)
    consecutive = (np.diff(seconds) <= 1.5 * intervals[:-1]) & ~broken
    totals = interpolated(seconds, values + carried, consecutive, edges)
    before = np.clip(np.searchsorted(seconds, edges, "right") - 1, 0, None)
    return Levels(totals - carried[before], totals, np.interp(edges, seconds, np.r_[0, np.cumsum(broken)]))


def interpolated(seconds: Ints, values: Floats, consecutive: Bools, edges: Ints) -> Floats:
    """Blank at an edge that is neither at a reading nor within one of the consecutive steps."""
    # Gaps get a blank in the middle, which spoils the line across them.
    after = np.flatnonzero(~consecutive) + 1
    times = np.insert(seconds.astype(float), after, (seconds[after - 1] + seconds[after]) / 2)
    return np.interp(edges, times, np.insert(values.astype(float), after, np.nan), np.nan, np.nan)


def _running_on(
    seconds: Ints, values: Floats, intervals: Ints, clock: int
) -> tuple[Ints, Floats, Ints, Floats, Bools]:
    """A day's total so far, with what the earlier days add to it and the steps over which it is unknown."""
    interval = intervals[0]
    if (seconds[0] - interval - clock) % DAY == 0:
        seconds, values, intervals = (
            np.r_[seconds[0] - interval, seconds],
            np.r_[0, values],
            np.r_[interval, intervals],
        )
    steps, restarts = np.diff(values), np.diff(_days_from(clock, seconds)) > 0
    broken = np.where(restarts, np.diff(seconds) > 1.5 * intervals[:-1], steps < 0)
    carried = np.where(restarts, values[:-1], 0)
    if not values[1:][restarts].any() and np.median(steps) > 0:
        # It is cleared before its last interval is logged. The one before stands in for that.
        carried += np.where(restarts, np.r_[0, steps[:-1]].clip(0), 0)
    elif (
        clock + interval == DAY
    ):  # The row for 23:00 holds the whole day, so rows are stamped at their start.
        seconds = seconds + interval
    return seconds, values, intervals, np.r_[0, np.cumsum(carried)], broken
