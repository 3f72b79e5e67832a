"""The time of every cell of a layout."""

from dataclasses import dataclass

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.mapping import Hint
from wcdesk.model.problem import Problem, refusal
from wcdesk.model.value import Bools, Ints
from wcdesk.storage.importing.cells.dates import LEAP_NEW_YEAR, is_dated, times_of, usual_parts
from wcdesk.storage.importing.cells.stamps import DAY, DAY_SECONDS, MONTH, SECOND, UNKNOWN, YEAR
from wcdesk.storage.importing.layout.periods import period_of, wraparounds
from wcdesk.storage.importing.layout.tables import Layout

NO_DATES = N_(
    "No date column was found. A table needs dates such as 2024-01-31 down one column or along one row, "
    "with figures beside them."
)
_YEAR = 365 * DAY_SECONDS


@dataclass(frozen=True)
class Timing:
    times: np.ndarray
    """Rows by columns, or by one column unless it is a cross table. NaT for a cell with no real date."""
    known: Bools
    ending: bool
    problems: list[Problem]


def timing_of(layout: Layout, hint: Hint) -> Timing:
    rows = layout.axis.parts.copy()
    columns = layout.column_parts.copy() if layout.crossed else np.full((1, 4), UNKNOWN)
    dated = layout.axis.dated[:, None] & (is_dated(columns) | (not layout.crossed))
    if layout.axis.anchor.counter and (rows[:, MONTH] == UNKNOWN).all():
        part = _counted_part(layout, rows[:, DAY], hint)
        rows[:, [DAY, part]] = rows[:, [part, DAY]]
        rows[layout.axis.dated, SECOND] *= 3600 if part == SECOND else 1
    known = usual_parts(rows) | usual_parts(columns)
    missing = [part for part in range(np.flatnonzero(known)[-1]) if not known[part]]
    problems: list[Problem] = []
    turns = np.zeros(len(rows), int)
    if missing:
        period, problems = period_of(layout.grid, layout.titles, hint.period, missing[-1])
        if any(period[part] == UNKNOWN for part in missing):
            place = layout.grid.place(layout.rows[:1], layout.axis.anchor.column)
            if layout.axis.anchor.guessed and not layout.crossed:
                raise refusal("no-dates", NO_DATES, **layout.grid.place())
            message = N_(
                "The dates do not say which year or month they are in. "
                "Put it in the title or the name of the sheet or file, such as 2024-03."
            )
            raise refusal("no-period", message, **place)
        for parts in (rows, columns):
            if usual_parts(parts)[MONTH] and YEAR in missing:
                parts[:, YEAR] = period.year + wraparounds(parts[:, MONTH], 12)
                missing.remove(YEAR)
        if missing == [YEAR, MONTH]:
            turns = wraparounds(rows[:, DAY], 31)
        if DAY in missing:
            _run_past_midnight(rows[:, SECOND])
        rows[:, missing] = [period[part] for part in missing]
        known[: np.flatnonzero(known)[-1]] = True
    if turns.any():
        rows[:, YEAR], month = np.divmod(rows[:, YEAR] * 12 + rows[:, MONTH] - 1 + turns, 12)
        rows[:, MONTH] = month + 1
    parts = np.where(columns[None] == UNKNOWN, rows[:, None], columns[None])
    times = times_of(parts)
    if layout.axis.by_day_of_year:
        new_years = times_of(np.where([True, False, False, False], parts, UNKNOWN))
        times = new_years + (times_of(np.where([False, True, True, True], parts, UNKNOWN)) - LEAP_NEW_YEAR)
    times = np.where(dated, times, np.datetime64("NaT"))
    return Timing(times, known, bool(parts[..., SECOND].max() == DAY_SECONDS), problems)


def _run_past_midnight(seconds: Ints) -> None:
    """A day's log from 09:00 to 08:00 ends on the next day."""
    timed = np.flatnonzero(seconds != UNKNOWN)
    falls = np.flatnonzero(np.diff(seconds[timed]) < 0)
    if len(falls) == 1 and len(timed) > 3 and seconds[timed[-1]] <= seconds[timed[0]]:
        seconds[timed[falls[0] + 1 :]] += DAY_SECONDS


def _counted_part(layout: Layout, counts: Ints, hint: Hint) -> int:
    """Whether 1, 2, 3 and so on are months, days or hours."""
    across = usual_parts(layout.column_parts)
    if (counts == 0).any() or (across[DAY] and counts.max() > 12):
        return SECOND if counts.max() <= 24 else DAY
    if across[MONTH]:
        return SECOND if across[DAY] else DAY
    if counts.max() <= 12 and across[[YEAR, DAY]].any():
        return MONTH
    if layout.axis.anchor.named is None:
        period = period_of(layout.grid, layout.titles, hint.period, MONTH)[0]
        if counts.max() == 12 and period.month == UNKNOWN:
            return MONTH
        if counts.max() == 24 and period.day != UNKNOWN:
            return SECOND
    return DAY


def without_drift(times: np.ndarray) -> np.ndarray:
    """Readings within a day whose stamps wander a few seconds around round times, at those times."""
    seconds = times.astype(int)
    if not np.count_nonzero((seconds - seconds[0]) % 60) or len(times) < 3 or np.isnat(times).any():
        return times
    for grain, most in ((600, 59), (60, 15)):
        rounded = (seconds + grain // 2) // grain * grain
        near = np.abs(seconds - rounded) <= most
        if near.mean() >= 0.9 and 0.9 * grain <= np.median(np.diff(np.unique(seconds))) <= 43_200:
            return np.where(near, rounded, seconds).astype(times.dtype)
    return times


def stray_dates(times: np.ndarray) -> Bools:
    """Mistyped dates: a few that lie years from all the rest, or a year away and out of order."""
    years = times.astype("datetime64[Y]").astype(int) + 1970
    stray = ~np.isnat(times) & ((years <= 1900) | (years >= 2100))
    distinct = np.unique(times[~np.isnat(times) & ~stray])
    gaps = np.diff(distinct).astype(int)
    if len(gaps) < 3:
        return stray
    breaks = np.flatnonzero(gaps > max(0.8 * _YEAR, 30 * np.median(gaps)))
    if not breaks.size:
        return stray
    clusters = np.split(distinct, breaks + 1)
    few = [len(cluster) <= max(1, len(distinct) // 200) for cluster in clusters]
    main = np.concatenate(
        [cluster for cluster, small in zip(clusters, few, strict=True) if not small] or [distinct]
    )
    away = np.maximum(main[0] - times, times - main[-1]).astype(int)
    inner = np.flatnonzero((away <= 0) & ~np.isnat(times))
    amid = (np.arange(len(times)) > inner[0]) & (np.arange(len(times)) < inner[-1])
    return stray | (~np.isnat(times) & ((away > 5 * _YEAR) | ((away > 0) & amid)))
