"""Whether the dates of arriving values continue their record."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

import numpy as np
import pandas as pd

from wcdesk.model.imports import Held, Remedy
from wcdesk.model.language import N_
from wcdesk.model.problem import problem
from wcdesk.model.series import DailySeries, after
from wcdesk.storage.importing.records.arriving import Arriving, only
from wcdesk.storage.importing.records.inbox import is_correction

MAX_ROW_GAP = 7
"""Days between the rows of one run. Longer than any holiday."""
MAX_STRAY_ROWS = 3
MAX_LEAP = 20
"""Days by which a file may start after all else has ended. A mistyped month leaps at least 21."""

DATE_CAUSES = ("future", "stray-date", "leap")
FUTURE = N_("{day} has not come yet. Check the date in the file, and this computer's clock.")
STRAY = N_("{day} stands apart from the file's other dates. Check it in the file.")
LEAP = N_(
    "The values start on {day}, but the record ends on {end}. Import the days between, or accept the gap."
)
MISDATED = N_("{day} is out of sequence. It is probably {likely}.")


def misdated(arriving: Arriving, latest: date | None, today: date) -> Iterator[Held]:
    """`latest` is the last day of any flow in the project."""
    rows = arriving.rows
    breaks = (rows[1:] - rows[:-1] > MAX_ROW_GAP).nonzero()[0] + 1
    if not (breaks.size or arriving.established) and arriving.values.end <= today:
        return
    runs = np.split(rows, breaks)
    main = max(reversed(runs), key=len)
    in_sequence = breaks.size and len(main) > MAX_STRAY_ROWS and np.median(np.diff(main).astype(int)) == 1
    left = arriving.fresh
    for run in runs:
        values = only(left, np.isin(left.days, run))
        if not len(values):
            continue
        if run is main or not in_sequence:
            found = _leap(arriving, values, run[0].item(), latest) or _rewrite(arriving, values)
        else:
            found = _stray(arriving, values, run, main)
        if found:
            left = only(left, ~np.isin(left.days, run))
            yield from _month_by_month(arriving, found, run)
    if len(future := only(left, left.days > np.datetime64(today))):
        yield arriving.held(future, problem("future", FUTURE, day=future.start))


def _month_by_month(arriving: Arriving, found: Held, run: np.ndarray) -> list[Held]:
    """Under a wrong month, rows that cross a month's end skip a day, so each month must move by itself."""
    if found.remedy is None or (np.diff(run).astype(int) == 1).all():
        return [found]
    months, first = run.astype("datetime64[M]"), run[0] + found.remedy.days
    meant = months + (first.astype("datetime64[M]") - months[0]) + (run - months)
    if not np.array_equal(meant, first + np.arange(len(run))):
        return [found]
    likely = dict(zip(run.tolist(), meant.tolist(), strict=True))
    parts = (
        only(found.values, found.values.days.astype("datetime64[M]") == each) for each in np.unique(months)
    )
    return [_moved(arriving, found.cause.code, part, likely[part.start]) for part in parts if len(part)]


def on_the_same_rows(file: Sequence[Arriving], held: Sequence[Held]) -> list[Held]:
    """Only flows show that a date is wrong, but it is wrong for the rain beside them too."""
    slips = {(each.values.start, each.values.end): each for each in held if each.remedy}
    found = []
    for arriving in (arriving for arriving in file if not arriving.is_flow):
        left = arriving.values
        for (first, last), slip in slips.items():
            among = (left.days >= np.datetime64(first)) & (left.days <= np.datetime64(last))
            if slip.remedy and len(values := only(left, among)):
                found.append(_moved(arriving, slip.cause.code, values, after(values.start, slip.remedy.days)))
                left = only(left, ~among)
    return found


def _slips(day: date) -> list[date]:
    """What may have been meant: another month, another year, a ten in the day, or month and day exchanged."""
    months = [sign * count for count in (*range(1, 13), 24, 120) for sign in (-1, 1)]
    moved = [(pd.Timestamp(day) + pd.DateOffset(months=count)).date() for count in months]
    if after(day, 1).day == 1:  # A shorter month has no room for the last days of a longer one.
        moved += [
            later for other in moved[:2] for n in (1, 2, 3) if (later := after(other, n)).month == other.month
        ]
    tens = [other for step in (-10, 10, -20, 20) if (other := after(day, step)).month == day.month]
    return moved + tens + ([date(day.year, day.day, day.month)] if day.day <= 12 else [])


def _moved(arriving: Arriving, code: str, values: DailySeries, likely: date) -> Held:
    remedy = Remedy(node=arriving.key.node, quantity=arriving.key.quantity, days=(likely - values.start).days)
    return arriving.held(values, problem(code, MISDATED, day=values.start, likely=likely), remedy)


def _stray(arriving: Arriving, values: DailySeries, run: np.ndarray, main: np.ndarray) -> Held | None:
    """A few rows away from the rest. One in the past may be a correction, unless the rest lack its like."""
    if len(run) > MAX_STRAY_ROWS:
        return None
    wanting = np.setdiff1d(np.arange(main[0] - len(run), main[-1] + len(run) + 1), main)
    known = arriving.known.days[np.isfinite(arriving.known.values) & (arriving.known.values != 0)]
    for likely in _slips(values.start):
        moved = run + (likely - values.start).days
        if np.isin(moved, wanting).all() and not np.isin(moved, known).any():
            return _moved(arriving, "stray-date", values, likely)
    if arriving.established and arriving.is_flow and run[0] > main[-1] and values.start > arriving.end:
        return arriving.held(values, problem("stray-date", STRAY, day=values.start))
    return None


def _continuing(arriving: Arriving, day: date) -> date | None:
    """The slip of this day that follows on from the record, allowing for a weekend."""
    return next((slip for slip in _slips(day) if 0 < (slip - arriving.end).days <= 3), None)


def _leap(arriving: Arriving, values: DailySeries, first_row: date, latest: date | None) -> Held | None:
    """Blank rows count, since they show that the plant had nothing to report and no file is missing."""
    if not (arriving.established and arriving.is_flow and latest) or (first_row - latest).days <= MAX_LEAP:
        return None
    if likely := _continuing(arriving, values.start):
        return _moved(arriving, "leap", values, likely)
    return arriving.held(values, problem("leap", LEAP, day=values.start, end=arriving.end))


def _rewrite(arriving: Arriving, values: DailySeries) -> Held | None:
    """New values under the dates of an old form: they change every day, and would follow on a month later."""
    if not (arriving.established and arriving.is_flow) or is_correction(arriving.file):
        return None
    given, changed = np.isfinite(arriving.values.values).sum(), np.isfinite(values.values).sum()
    if changed <= max(MAX_STRAY_ROWS, 0.8 * given) or values.end > arriving.end:
        return None
    likely = _continuing(arriving, values.start)
    if likely is None or (likely - values.start).days <= MAX_LEAP:
        return None
    # The latest days may be sent again to repair them. Then only the file's name can tell.
    month = rf"(?<!\d)0?{likely.month} ?월|{likely.year}[-._ ]?{likely.month:02}"
    if (arriving.end - values.end).days > MAX_ROW_GAP or re.search(month, arriving.file):
        return _moved(arriving, "stray-date", values, likely)
    return None
