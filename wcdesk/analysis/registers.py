"""Registers (totalisers): telling them from other readings, and the usage between two times.

Times are seconds since 1970 and rise. Readings have no blanks.
"""

import numpy as np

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
    if not 2 <= len(falls) < np.count_nonzero(steps > 0) / 2:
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


def usage(seconds: Ints, values: Floats, edges: Ints, intervals: Ints) -> Floats:
    """The rise from each edge to the next. `intervals` say when each reading's successor is due.

    An edge between two consecutive readings is interpolated. One in a gap is unknown, as is a fall.
    """
    if (clock := daily_restart(seconds, values)) is None:
        broken = np.diff(values) < 0
    else:
        seconds, values, intervals, broken = _running_on(seconds, values, intervals, clock)
    consecutive = np.diff(seconds) <= 1.5 * intervals[:-1]
    before = np.clip(np.searchsorted(seconds, edges, "right") - 1, 0, None)
    readable = (seconds[before] == edges) | (
        (seconds[before] < edges) & np.append(consecutive, False)[before]
    )
    levels = np.where(readable, np.interp(edges, seconds, values), np.nan)
    breaks = np.interp(edges, seconds, np.r_[0, np.cumsum(broken)])
    return np.where(np.diff(breaks) == 0, np.diff(levels), np.nan)


def _running_on(
    seconds: Ints, values: Floats, intervals: Ints, clock: int
) -> tuple[Ints, Floats, Ints, Bools]:
    """A day's total so far as a total that runs on, and the steps over which it is unknown."""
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
    return seconds, values + np.r_[0, np.cumsum(carried)], intervals, broken
