"""The one resampler: readings at any pace to one value an hour, a day or a month."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from wcdesk.analysis.registers import Levels, levels_at
from wcdesk.model.mapping import Measure
from wcdesk.model.series import DAY, HOUR, DailySeries
from wcdesk.model.value import Floats, Ints

Period = Literal["hour", "day", "month"]
MIN_COVERAGE: dict[Period, float] = {"hour": 0.5, "day": 0.9, "month": 0.8}
"""The share of a period from which a rate is averaged. An amount needs all of it."""
CLOCK_SLACK = 300
"""Seconds by which a logger's clock may be off, though never more than a twelfth of its interval."""
MIN_RUN = 12
"""So many equal gaps in a row, over half a day or more, are a pace of their own and not dropped readings."""
_DATE_UNITS: dict[Period, str] = {"hour": "datetime64[h]", "day": "datetime64[D]", "month": "datetime64[M]"}
_PACES = np.array([pace for unit in (1, 60) for pace in unit * np.array([1, 2, 3, 5, 6, 10, 12, 15, 20, 30])])
_PACES = np.r_[_PACES, HOUR * np.array([1, 2, 3, 4, 6, 8, 12, 24, 48])]
_BETWEEN_PACES = np.sqrt(_PACES[1:] * _PACES[:-1])


@dataclass(frozen=True, eq=False)
class Resampled:
    """Consecutive periods. Each value belongs to the period that begins at its time."""

    start: np.datetime64
    values: Floats
    register: Levels | None = None
    """Of a running total, from the start of the first period to the end of the last."""

    @property
    def periods(self) -> np.ndarray:
        return self.start + np.arange(len(self.values))

    def as_days(self) -> DailySeries:
        return DailySeries(start=self.start.item(), values=self.values).trimmed()


def resample(
    times: np.ndarray,
    values: Floats,
    measure: Measure,
    step: Period,
    *,
    ending: bool = False,
    coverage: float | None = None,
    replaced: Sequence[int] = (),
) -> Resampled:
    """A rate's mean over time, an amount's sum or a register's rise, from the first value to the last.

    `times` rise, and are the ends of their intervals if `ending`. `coverage` replaces the share of a period
    that readings must cover; with 0 they are samples, and count alike. `replaced` are the seconds since 1970
    around which a register is said to have been changed.
    """
    known, unit = np.isfinite(values), _DATE_UNITS[step]
    if not known.any():
        return Resampled(np.zeros(1, unit)[0], np.empty(0))
    seconds, values = times.astype("datetime64[s]").astype(np.int64)[known], values[known]
    backward = ending and measure != "counter"
    widths = _intervals(seconds, reading_interval(times), backward)
    daily, slack = widths == DAY, np.minimum(widths // 12, CLOCK_SLACK)
    # One reading a day stands for its calendar day, at whatever hour it was taken.
    midnights = (seconds - ending) // DAY * DAY
    if measure == "counter":
        hours = (seconds + HOUR // 2) // HOUR * HOUR
        seconds = np.where(daily, midnights + DAY, np.where(np.abs(seconds - hours) <= slack, hours, seconds))
        last = np.append(seconds[:-1] < np.minimum.accumulate(seconds[::-1])[::-1][1:], True)
        periods, edges = _periods(seconds[0], max(seconds[-1] - 1, seconds[0]), unit)
        register = levels_at(seconds[last], values[last], edges, widths[last], replaced)
        return Resampled(periods[0], register.usage, register)

    starts = np.where(daily, midnights, seconds - widths * backward + slack)
    if step == "hour" and widths.max() > HOUR:
        starts, values, widths = _spread_over_hours(starts, values, widths, measure)
    periods, edges = _periods(starts.min(), starts.max(), unit)
    index = np.searchsorted(edges, starts, "right") - 1
    covered = np.bincount(index, widths)
    if coverage is None:
        coverage = 1 if measure == "amount" else MIN_COVERAGE[step]
    enough = (covered > 0) & (covered >= coverage * np.diff(edges))
    if measure == "amount":
        return Resampled(periods[0], np.where(enough, np.bincount(index, values), np.nan))
    weights = widths / widths.max() if coverage else np.ones(len(widths))
    total_weights = np.where(enough, np.bincount(index, weights), np.nan)
    return Resampled(periods[0], np.bincount(index, values * weights) / total_weights)


def reading_interval(times: np.ndarray) -> int:
    """The usual seconds between readings, at most a day. The short gaps count, since rows get dropped."""
    gaps = np.sort(np.diff(times.astype("datetime64[s]").astype(np.int64)))
    if not gaps.size or gaps[len(gaps) // 2] > DAY // 2:
        return DAY
    return int(_nearest_pace(gaps[len(gaps) // 4]))


def _nearest_pace(gaps: Ints) -> Ints:
    return _PACES[np.searchsorted(_BETWEEN_PACES, gaps)]


def _intervals(seconds: Ints, usual: int, backward: bool) -> Ints:
    """The seconds that each reading stands for, in a record whose pace may change."""
    if backward:
        return _intervals(-seconds[::-1], usual, False)[::-1]
    gaps = np.diff(seconds)
    paces = _nearest_pace(gaps)
    if (paces == usual).all():
        return np.full(len(seconds), usual)
    if usual < DAY and (np.abs(gaps / usual - np.round(gaps / usual)) > 0.25).mean() > 0.3:
        # Logged on change, not by the clock: a reading holds until the next, short of an outage.
        return np.minimum(np.append(gaps, usual), min(5 * int(np.median(gaps)), DAY // 2))
    firsts = np.flatnonzero(np.diff(paces, prepend=0))
    counts, run_paces = np.diff(firsts, append=len(paces)), paces[firsts]
    steady = (counts >= MIN_RUN) & (counts * run_paces >= DAY // 2) & (run_paces <= DAY)
    # Between steady runs, the pace is that of the last one.
    in_force = np.r_[usual, run_paces[steady]][
        np.searchsorted(firsts[steady], np.arange(len(seconds)), "right")
    ]
    return np.where(in_force == DAY, DAY, np.minimum(in_force, np.append(paces, DAY)))


def _periods(first: int, last: int, unit: str) -> tuple[np.ndarray, Ints]:
    """The periods that hold these two seconds and all between, and their edges in seconds."""
    start, end = np.array([first, last], "datetime64[s]").astype(unit)
    edges = np.arange(start, end + 2)
    return edges[:-1], edges.astype("datetime64[s]").astype(np.int64)


def _spread_over_hours(
    starts: Ints, values: Floats, widths: Ints, measure: Measure
) -> tuple[Ints, Floats, Ints]:
    parts = np.maximum(widths // HOUR, 1)
    within = np.arange(parts.sum()) - np.repeat(np.cumsum(parts) - parts, parts)
    shares = values / parts if measure == "amount" else values
    return starts.repeat(parts) + within * HOUR, shares.repeat(parts), np.minimum(widths, HOUR).repeat(parts)
