"""The stretches of a grid's columns that hold dates, or parts of dates."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from wcdesk.model.mapping import Hint
from wcdesk.model.problem import Refusal
from wcdesk.model.runs import last_present
from wcdesk.model.value import Bools, Floats, Ints
from wcdesk.storage.importing.cells.dates import (
    WHOLE,
    are_years,
    even_steps,
    is_dated,
    no_parts,
    part_named,
    read_dates,
    usual_parts,
)
from wcdesk.storage.importing.cells.grid import NUMBER, STAMP, TEXT, Grid
from wcdesk.storage.importing.cells.stamps import DAY, MONTH, NO_STAMP, SECOND, UNKNOWN, YEAR, mentioned
from wcdesk.storage.importing.cells.words import bare, is_summary, text_of
from wcdesk.storage.importing.layout.headings import is_corner, is_identifier, is_measured

MAX_DATE_COLUMNS = 1000
_BESIDE = 12
_SERIALS = 30_000, 60_000
"""Excel's numbers for the days of 1982 to 2064."""


@dataclass(frozen=True, eq=False)
class DateField:
    column: int
    top: int
    """The row of the first date."""
    parts: Ints
    """Of each row from `top` to the next heading."""
    heading: str
    named: int | None
    counter: bool
    """Just 1, 2, 3 and so on. It is taken for days until the rest of the sheet says otherwise."""
    worded: bool = False
    """Its dates are within longer texts, as in `1월 사용량`."""

    @property
    def bottom(self) -> int:
        return self.top + len(self.parts)

    @property
    def guessed(self) -> bool:
        """Nothing but its counting suggests dates."""
        return self.counter and self.named is None

    @cached_property
    def lone(self) -> bool:
        """It has one date only, as a title has."""
        return bool((self.parts[1:] == UNKNOWN).all())

    @cached_property
    def known(self) -> Bools:
        return usual_parts(self.parts)

    @cached_property
    def steps(self) -> tuple[int, int]:
        return even_steps(self.parts)

    def over(self, top: int, bottom: int) -> Ints:
        parts = no_parts(bottom - top)
        first, last = max(top, self.top), min(bottom, self.bottom)
        parts[first - top : last - top] = self.parts[first - self.top : last - self.top]
        return parts


def worded_dates(texts: list[str]) -> Ints | None:
    """The dates within headings, if at least three different ones and most of the headings have one."""
    stamps = [found[0] if len(set(found := mentioned(text))) == 1 else NO_STAMP for text in texts]
    enough = len(set(stamps) - {NO_STAMP}) > 2 and 2 * stamps.count(NO_STAMP) < len(stamps)
    return np.array(stamps) if enough else None


def find_fields(grid: Grid, hint: Hint) -> list[DateField]:
    corners = np.zeros(grid.kinds.shape, bool)
    texts = grid.kinds == TEXT
    corners[texts] = list(map(cache(lambda cell: is_corner(text_of(cell))), grid.cells[texts]))
    # Headings stand near the top of a sheet, which is the left of a turned one.
    columns = slice(200 if grid.across else None)
    marked = (corners | (grid.kinds == STAMP))[:, columns].any(axis=0)
    likely = marked | _may_be_dates(grid.numbers[:, columns])
    fields: list[DateField] = []
    tried = 0
    for column in range(len(likely)):
        given = hint.first_date[0] if hint.first_date and hint.first_date[1] == column else None
        found: list[DateField] = []
        if likely[column] or given is not None:
            found, tried = list(_fields_in(grid, column, corners[:, column], hint, given)), tried + 1
        fields += found or (_worded_field(grid, column) if grid.across and column < 20 else [])
        if tried == MAX_DATE_COLUMNS:
            break
    return fields


def _worded_field(grid: Grid, column: int) -> list[DateField]:
    rows = np.flatnonzero(grid.kinds[:, column] == TEXT)
    if not 2 < len(rows) < 5000 or (found := worded_dates(grid.texts(rows, column))) is None:
        return []
    parts = no_parts(len(grid.kinds))
    parts[rows] = found
    top = int(is_dated(parts).argmax())
    return [DateField(column, top, parts[top:], "", None, counter=False, worded=True)]


def _counts_up(numbers: Floats, low: float, high: float) -> bool:
    numbers = numbers[np.isfinite(numbers)]
    steps = np.abs(np.diff(numbers))
    inside = (numbers >= low) & (numbers <= high)
    steps = steps[steps > 0]
    return len(steps) > 1 and inside.mean() > 0.7 and (steps <= 1).mean() > (0.8 if len(steps) > 9 else 0.99)


def is_counter(numbers: Floats) -> bool:
    return _counts_up(numbers, 0, 31) and (numbers[np.isfinite(numbers)] % 1 == 0).mean() > 0.9


def _may_be_dates(numbers: Floats) -> Bools:
    """A quick look at the first figures of each column, so that only a few are read as dates."""
    first = np.take_along_axis(numbers, np.isnan(numbers).argsort(axis=0, kind="stable")[:300], axis=0)
    count = np.isfinite(first).sum(axis=0)
    leading = first / 10 ** np.floor(np.log10(np.maximum(first, 1)) - 3)  # 20240315 leads with 2024.03.
    dated = are_years(np.floor(leading)) & (leading % 1 < 0.13) & (first >= 1900)
    likely: Bools = dated.sum(axis=0) > 0.7 * count
    for column in np.flatnonzero(~likely & ((np.abs(np.diff(first, axis=0)) <= 1).sum(axis=0) > count / 2)):
        likely[column] = is_counter(first[:, column]) or _counts_up(first[:, column], *_SERIALS)
    return likely


def _column_parts(grid: Grid, rows: Ints, column: int, named: int | None, hint: Hint, parts: Ints) -> None:
    """Reads these rows into `parts`. An ambiguous date matters only if it dates figures, as no stamp does."""
    try:
        parts[rows] = read_dates(grid, rows, column, named, hint.order)
    except Refusal:
        figured = np.isfinite(grid.numbers).sum(axis=1) > 0
        rows = rows[figured[rows]]
        if np.count_nonzero(grid.kinds[rows, column]) >= min(3, figured.sum() / 2):
            parts[rows] = read_dates(grid, rows, column, named, hint.order)


def _fields_in(grid: Grid, column: int, corners: Bools, hint: Hint, given: int | None) -> Iterator[DateField]:
    rows, heads, parts = np.arange(len(corners)), last_present(corners), no_parts(len(corners))
    names = {at: part_named(grid.text(at, column)) if corners[at] else None for at in np.unique(heads)}
    if given is not None:
        names = {head: WHOLE if named is None else named for head, named in names.items()}
    for named in set(names.values()):
        under = np.isin(heads, [head for head in names if names[head] == named])
        _column_parts(grid, rows[under & (rows >= (given or 0))], column, named, hint, parts)
    filled = np.isin(grid.kinds[:, column], (NUMBER, STAMP))
    for start, end in pairwise([0, *np.flatnonzero(corners | _is_heading(grid, column, parts)), len(rows)]):
        if not filled[start:end].any():
            continue
        named, stretch, numbers = names[heads[start]], parts[start:end], grid.numbers[start:end, column]
        first = start + int(filled[start:end].argmax())
        above = [start] if corners[start] else range(first - 1, max(first - 4, -1), -1)
        heading = next(filter(None, (grid.text(row, column) for row in above)), "")
        counter = named in (None, WHOLE) and is_counter(numbers)
        serial = named is None and _counts_up(numbers, *_SERIALS)
        if named is None and (grid.kinds[start:end, column] == STAMP).sum() < np.isfinite(numbers).sum():
            # Only in the corner of a cross table does a quantity's name stand over dates.
            measured = is_measured(heading) and np.isin(grid.kinds[first:end, :column], (NUMBER, STAMP)).any()
            leftmost = grid.across or not grid.kinds[start:end, :column].any()
            if not grid.across and (is_identifier(heading) or measured):
                continue
            if counter and np.nanmax(numbers) == 12 and _follows_years(grid, slice(start, end), column):
                named, counter = MONTH, False
            if counter or serial or named == MONTH:
                stretch = read_dates(grid, rows[start:end], column, named or DAY, hint.order)
            elif not _look_like_dates(_completed(stretch), numbers, leftmost):
                continue
        if counter:
            stretch[numbers == 0, DAY] = 0
        stretch = _completed(stretch)
        if (dated := is_dated(stretch)).any():
            top = int(dated.argmax())
            yield DateField(column, start + top, stretch[top:], bare(heading), named, counter or serial)


def _follows_years(grid: Grid, rows: slice, column: int) -> bool:
    before = grid.numbers[rows, max(column - 1, 0)]
    years = before[np.isfinite(before)]
    return bool(years.size and are_years(years).all() and (np.diff(years) <= 1).all())


def _is_heading(grid: Grid, column: int, parts: Ints) -> Bools:
    """Undated rows with words and no figures beside them: titles, headings and notes."""
    if grid.across:
        return np.zeros(len(parts), bool)
    beside = slice(column + 1, column + 1 + _BESIDE)
    if not np.isfinite(grid.numbers[:, beside]).any():
        beside = slice(max(column - _BESIDE, 0), column)
    figures = np.isfinite(grid.numbers[:, beside])
    words = np.isin(grid.kinds[:, beside], (TEXT, STAMP))
    undated = ~is_dated(parts) & (grid.kinds[:, column] != NUMBER)
    numeric = figures.sum(axis=0) > words.sum(axis=0)
    worded = words[:, numeric].any(axis=1) | (grid.kinds[:, column] == TEXT)
    heading = undated & worded & ~figures[:, numeric].any(axis=1)
    for row in np.flatnonzero(heading & ~words[:, numeric].any(axis=1)):
        heading[row] = not is_summary(grid.text(row, column))
    return heading


def _look_like_dates(parts: Ints, numbers: Floats, leftmost: bool) -> bool:
    """Whether figures under no date heading are dates, and not flows that happen to be near 2,000."""
    # Yearbooks put a few years before the months, so not every figure need be of the usual precision.
    years = np.count_nonzero(are_years(numbers) & (parts[:, YEAR] == UNKNOWN))
    if is_dated(parts).sum() + years * leftmost < 0.8 * np.isfinite(numbers).sum():
        return False
    even, steps = even_steps(parts)
    if usual_parts(parts)[DAY]:
        return leftmost or steps > 1
    moves = np.sign(np.diff(numbers[np.isfinite(numbers)]))
    ordered = abs(moves.sum()) >= 0.5 * np.count_nonzero(moves)
    return even >= 0.6 * steps and (steps >= 1 if leftmost else steps >= 3 and ordered)


def _completed(parts: Ints) -> Ints:
    """Only the stamps of the usual precision, with a year or month that is named once carried down."""
    usual = np.flatnonzero(usual_parts(parts)[:SECOND])
    if not usual.size:
        return np.where(parts[:, SECOND:] == UNKNOWN, UNKNOWN, parts)
    finest, parts = usual[-1], parts.copy()
    precise = (parts[:, finest] != UNKNOWN) & (parts[:, finest + 1 : SECOND] == UNKNOWN).all(axis=1)
    for part in range(finest):
        parts[:, part] = parts[last_present(parts[:, part] != UNKNOWN), part]
    parts[~precise] = UNKNOWN
    return parts
