"""A column of dates, read one way throughout."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress
from typing import Literal

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.mapping import DateOrder
from wcdesk.model.problem import refusal
from wcdesk.model.value import Bools, Floats, Ints
from wcdesk.storage.importing.cells.grid import NUMBER, STAMP, Grid, factorize
from wcdesk.storage.importing.cells.stamps import (
    DAY,
    DAY_SECONDS,
    MONTH,
    SECOND,
    UNKNOWN,
    YEAR,
    Stamp,
    iso_stamps,
    stamp_of,
)
from wcdesk.storage.importing.cells.words import bare, text_of

Step = Literal["minute", "hour", "day", "month", "year"]
MINUTE, QUARTER, WHOLE, DAY_OF_YEAR = 4, 5, 6, 7
_HEADINGS = {
    YEAR: r"(?:기준|측정|조사|관측)?[년연]별?|[가-힣]{0,4}[년연]도별?|year|yr|yyyy",
    MONTH: r"(?:[가-힣]{2,4})?[년연]?(?<![개전금당이동])월별?|month|mon?|yyyymm",
    DAY: r"일별?|day|dd|dy",
    SECOND: r"(?:측정|관측)?시|[가-힣]{0,4}(?<!가동|운전|일조|계속|체류)(?:시간|시각|시간대)|hour|hr|hh|time",
    MINUTE: r"분|minute",
    DAY_OF_YEAR: r"doy|dayofyear|julianday|jday|연중일수?",
    QUARTER: r"분기|quarter",
    WHOLE: r".*(?:날짜|일자|일시|월일|시점|date|datetime|timestamp)|기간|period|ymdh?|ds|dt|tm|(?:yy)?yymmdd"
    r"|(?:측정|관측|기준|조사|채수|검침|운영|공급|검사|채취|발생|처리|사용)일",
}
_TIME_HEADING = re.compile("|".join(f"(?P<p{part}>{words})" for part, words in _HEADINGS.items()))
LEAP_NEW_YEAR = np.datetime64("2000-01-01T00:00:00")
_RANGES = {YEAR: (0, 2999), MONTH: (1, 12), DAY: (1, 31), QUARTER: (1, 4)}


@lru_cache(maxsize=4096)
def part_named(heading: str) -> int | None:
    """The part of a date that a heading announces, or `WHOLE`."""
    found = _TIME_HEADING.fullmatch(bare(heading)) if len(heading) < 40 else None
    return int(found.lastgroup[1:]) if found and found.lastgroup else None


def are_years(numbers: Floats) -> Bools:
    return (numbers >= 1900) & (numbers < 2100) & (numbers % 1 == 0)


def no_parts(count: int) -> Ints:
    """Parts are rows of year, month, day and second."""
    return np.full((count, 4), UNKNOWN)


def is_dated(parts: Ints) -> Bools:
    return (parts != UNKNOWN).any(axis=1)


def usual_parts(parts: Ints) -> Bools:
    """Which parts most of the stamps have. A date alone among times is midnight."""
    patterns = (parts[:, :SECOND] != UNKNOWN) @ [1, 2, 4]
    timed = parts[:, SECOND] != UNKNOWN
    counts = np.bincount(patterns[(patterns > 0) | timed], minlength=8)
    usual = 7 - int(counts[::-1].argmax()) if counts.any() else 0
    return np.array([usual & 1, usual & 2, usual & 4, timed[patterns == usual].any()], bool)


def times_of(parts: Ints) -> np.ndarray:
    """NaT for a day that its month lacks. Unknown parts count from the start of a leap year."""
    year, month, day, second = np.moveaxis(np.where(parts == UNKNOWN, [2000, 1, 1, 0], parts), -1, 0)
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1)
    return np.where(days < months + 1, days.astype("datetime64[s]") + second, np.datetime64("NaT"))


def even_steps(parts: Ints) -> tuple[int, int]:
    """How many steps between distinct stamps are up to a day, a week, a month or a year; of how many."""
    times = times_of(parts[is_dated(parts)])
    days = np.diff(np.unique(times[~np.isnat(times)])).astype(int) / DAY_SECONDS
    kinds = [days <= 1, days == 7, (days >= 28) & (days <= 31)]
    if not usual_parts(parts)[DAY] or (parts[:, DAY] <= 1).all() or (parts[:, MONTH] == 12).all():
        kinds.append((days >= 365) & (days <= 366))
    return max(int(kind.sum()) for kind in kinds), len(days)


def is_regular(parts: Ints) -> bool:
    even, steps = even_steps(parts)
    return steps > 0 and even >= 0.6 * steps


def step_of(times: np.ndarray, known: Bools) -> Step:
    if not known[DAY]:
        return "month" if known[MONTH] else "year"
    gaps = np.diff(times).astype(int)
    if not gaps.size or DAY_SECONDS <= gaps.min() < 28 * DAY_SECONDS:
        return "day"
    # Samples taken once a day, at whatever hour, are still daily.
    if (usual := np.median(gaps)) <= 43_200:
        return "minute" if usual < 3000 else "hour"
    days = times.astype("datetime64[D]")
    if any((edge == edge.astype("datetime64[M]")).all() for edge in (days, days + 1)):
        return "year" if gaps.min() >= 365 * DAY_SECONDS else "month"
    return "day"


def read_dates(
    grid: Grid, rows: Ints, column: int, named: int | None = None, order: DateOrder | None = None
) -> Ints:
    """The parts of each cell. `named` is the part that the heading announces, which bare numbers then are."""
    kinds, numbers = grid.kinds[rows, column], grid.numbers[rows, column]
    written, numeric = kinds == STAMP, kinds == NUMBER
    cells = grid.cells[rows, column]
    parts = no_parts(len(rows))
    # Among written dates, a number is a date only if it is a whole one.
    chosen = written | (numeric & (numbers >= 1900))
    small = numeric & (numbers < 100) & (numbers % 1 > 0)
    chosen[small] = [str(cell)[0] in "'‘’`" for cell in cells[small]]  # As in '24.3.
    parts[chosen] = _in_one_order(cells[chosen].tolist(), order, grid.place(rows[written][:1], column))
    # Excel takes 24:00, and a day's number in a cell meant for dates, for a day of January 1900.
    counted = (parts[:, YEAR] == 1900) & (parts[:, MONTH] == 1) & (parts[:, SECOND] <= 0)
    if counted.any() and (parts[~counted, DAY] == UNKNOWN).all():
        midnight = (parts[:, SECOND] > 0).any() & counted & (parts[:, DAY] == 1)
        parts[counted, :DAY] = UNKNOWN
        parts[midnight] = Stamp(second=DAY_SECONDS)
    if named is None:
        return _with_octobers(parts, cells, numeric)
    whole = numeric & (numbers % 1 == 0)
    if named == DAY_OF_YEAR:  # As in a leap year, until the year is known.
        fitting = whole & (numbers >= 1) & (numbers <= 366)
        days = LEAP_NEW_YEAR + (numbers[fitting].astype(int) - 1) * DAY_SECONDS
        parts[fitting, MONTH:SECOND] = _parts_of(days)[:, MONTH:SECOND]
        return parts
    if named == WHOLE and (ordinal := whole & (numbers > 19e5) & (numbers < 21e5)).sum() > len(rows) / 2:
        parts[ordinal] = [stamp_of("{}-{:03}".format(*divmod(int(n), 1000))) for n in numbers[ordinal]]
    serial = numeric & (numbers >= 10_000) & (numbers < 120_000) & (named not in (YEAR, MINUTE))
    seconds = np.round(numbers[serial] * 1440).astype(int) * 60
    parts[serial] = _parts_of(np.datetime64(grid.epoch, "s") + seconds)
    if not (seconds % DAY_SECONDS).any():
        parts[serial, SECOND] = UNKNOWN
    if named != WHOLE and serial.any() and not is_regular(parts[serial]):
        parts[serial] = UNKNOWN
    yymmdd = whole & (numbers >= 100_101) & (numbers < 991_232) & (named in (WHOLE, DAY))
    if yymmdd.any() and (parts[yymmdd, YEAR] == UNKNOWN).mean() > 0.2:
        parts[yymmdd] = [stamp_of(".".join(re.findall("..", f"{n:.0f}"))) for n in numbers[yymmdd]]
    mmdd = whole & (numbers >= 101) & (numbers <= 1231) & (named == WHOLE)
    if mmdd.sum() > 0.9 * numeric.sum() > written.sum():
        parts[mmdd] = [stamp_of("{}.{}".format(*divmod(int(n), 100)), "mdy") for n in numbers[mmdd]]
    if named in (WHOLE, MONTH) and (dotted := numeric & ~whole & (numbers < 100) & (numbers > 1)).any():
        # Among 1.01 and 1.09, 1.1 is what Excel made of 1.10.
        padded = any(".0" in text_of(number) for number in numbers[dotted].tolist())
        texts = [f"{n:.2f}" for n in numbers[dotted]] if padded else cells[dotted].tolist()
        parts[dotted] = _in_one_order(texts, order, grid.place(rows[dotted][:1], column))
    if named in (SECOND, MINUTE):
        return _with_clock(parts, numbers, numeric, named)
    part = DAY if named == WHOLE else named
    if named != WHOLE or is_dated(parts).sum() < whole.sum() / 2:
        low, high = _RANGES[part]
        fitting = whole & (numbers >= low) & (numbers <= high) & ~is_dated(parts)
        counts = numbers[fitting]
        if part == QUARTER:
            part, counts = MONTH, 3 * counts - 2
        parts[fitting, part] = counts + (2000 * (counts < 100) if part == YEAR else 0)
    return _with_octobers(parts, cells, numeric)


def _with_clock(parts: Ints, numbers: np.ndarray, numeric: Bools, named: int) -> Ints:
    """Bare numbers as minutes, hours, `hhmm`, `hhmmss` or fractions of a day, if they tick like a clock."""
    small = numeric & (numbers >= 0) & (numbers <= 240_000)
    values = numbers[small]
    if not values.size:
        return parts
    if named == MINUTE:
        seconds = values * 60
    elif values.max() <= 1 and (values % 1).any():
        seconds = np.round(values * 1440) * 60
    elif values.max() <= 24:
        seconds = values * 3600
    else:
        clock = values * 100 if values.max() <= 2400 else values
        seconds = clock // 10_000 * 3600 + clock // 100 % 100 * 60 + clock % 100
    ticks = np.diff(seconds) % (3600 if named == MINUTE else DAY_SECONDS)
    usual = np.unique(ticks[ticks > 0], return_counts=True)[1].max(initial=0)
    # Hours of running or of sunshine stand under much the same headings.
    if usual >= 0.7 * np.count_nonzero(ticks) > 0 and seconds.max() <= DAY_SECONDS:
        parts[small] = UNKNOWN
        parts[small, SECOND] = seconds
    return parts


def _parts_of(times: np.ndarray) -> Ints:
    months, days = times.astype("datetime64[M]"), times.astype("datetime64[D]")
    year, month = np.divmod(months.astype(int), 12)
    return np.column_stack(
        [year + 1970, month + 1, (days - months).astype(int) + 1, (times - days).astype(int)]
    )


def _with_octobers(parts: Ints, cells: np.ndarray, numeric: Bools) -> Ints:
    """Excel turns `2024.10` into `2024.1`, which only its neighbours can tell from January."""
    months = np.flatnonzero(numeric & (parts[:, MONTH] != UNKNOWN) & (parts[:, DAY] == UNKNOWN))
    for run in np.split(np.arange(len(months)), np.flatnonzero(np.diff(parts[months, MONTH])) + 1):
        if run.size and text_of(cells[months[run[0]]]).endswith(".1"):
            beside = parts[months[[max(run[0] - 1, 0), min(run[-1] + 1, len(months) - 1)]], MONTH]
            if np.isin(beside, (9, 11)).any():
                parts[months[run], MONTH] = 10
    return parts


def _in_one_order(cells: Sequence[object], order: DateOrder | None, place: dict[str, str]) -> Ints:
    """By the order that reads most cells and, of those, gives the most even steps."""
    if not cells:
        return no_parts(0)
    codes, distinct = factorize(cells)
    clocked = iso_stamps(distinct)
    unread = list(compress(distinct, ~is_dated(clocked)))
    open_to_order = any(isinstance(c, str | float) and not re.match(r"\W*\d{4}", str(c)) for c in unread)
    orders: list[DateOrder] = [order] if order else ["ymd", "mdy", "dmy"] if open_to_order else ["ymd"]
    readings = {each: clocked.copy() for each in orders}
    for each, parts in readings.items():
        parts[~is_dated(clocked)] = np.reshape([stamp_of(cell, each) for cell in unread], (-1, 4))

    def score(candidate: DateOrder) -> tuple[int, int]:
        parts = readings[candidate]
        if not (dated := is_dated(parts)).any():
            return 0, 0
        return int((dated & ~np.isnat(times_of(parts))).sum()), even_steps(parts)[0]

    best = max(orders, key=score) if len(orders) > 1 else orders[0]
    # Year first, and month before day, are Korean custom. With the year last there is no custom to go by.
    if len(orders) > 1 and best == "mdy" and score("dmy") == score("mdy"):
        differing = (readings["mdy"] != readings["dmy"]).any(axis=1) & (readings["mdy"][:, YEAR] != UNKNOWN)
        if differing.any():
            message = N_(
                "The date {text} is ambiguous: the day or the month could come first. "
                "Choose the date order, or write the dates as 2024-01-31."
            )
            raise refusal("ambiguous-dates", message, text=distinct[differing.argmax()], **place)
    return readings[best][codes]
