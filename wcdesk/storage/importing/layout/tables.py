"""Where a sheet's tables are, and what each row and column of them means.

There is one layout. A value's time is put together from its row, its column's headings and the sheet's
titles; its name, from its row's keys and the rest of its headings. Time across is that on a turned grid.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from wcdesk.model.mapping import Hint
from wcdesk.model.problem import Refusal
from wcdesk.model.value import Bools, Ints
from wcdesk.storage.importing.cells.dates import is_dated, no_parts, read_dates, usual_parts
from wcdesk.storage.importing.cells.grid import NUMBER, TEXT, Grid
from wcdesk.storage.importing.cells.stamps import DAY, MONTH, SECOND, UNKNOWN, YEAR, mentioned, undated
from wcdesk.storage.importing.cells.words import is_summary
from wcdesk.storage.importing.layout.axes import Axis, find_axes, gap_before
from wcdesk.storage.importing.layout.date_fields import find_fields, is_counter, worded_dates
from wcdesk.storage.importing.layout.headings import heading_cells, heading_rows, is_corner, labels_of


@dataclass(frozen=True, eq=False)
class Layout:
    grid: Grid
    axis: Axis
    lines: list[int]
    """The heading rows."""
    time_lines: list[int]
    """Those of them that hold times."""
    labels: dict[int, list[str]]
    """The headings of each column beside the dates, without those that are times."""
    column_parts: Ints
    """The times in those columns' headings, which only a cross table has."""
    titles: Sequence[str] = ()
    """The rows above the headings, nearest first."""
    ceiling: int = 0
    """The first row after the table above."""

    @property
    def rows(self) -> Ints:
        return np.arange(self.axis.anchor.top, self.axis.anchor.bottom)

    @cached_property
    def crossed(self) -> bool:
        return bool((self.column_parts != UNKNOWN).any())

    @property
    def score(self) -> float:
        """The figures that it gives a date, discounted if the dates are doubtful."""
        figures = np.isfinite(self.grid.numbers[self.rows[self.axis.dated, None], list(self.labels)]).sum()
        anchor = self.axis.anchor
        penalties = anchor.worded + (
            0 if self.crossed else anchor.guessed + (not self.axis.regular) + (anchor.steps[1] < 2)
        )
        return float(figures * 0.45**penalties)


def find_layouts(grid: Grid, hint: Hint) -> list[Layout]:
    down = [] if hint.direction == "across" else _layouts(grid, hint)
    score = sum(layout.score for layout in down)
    dates = sum(
        np.count_nonzero(grid.kinds[each.rows[:, None], each.axis.columns] == NUMBER) for each in down
    )
    if hint.direction == "down" or 2 * score > np.count_nonzero(grid.kinds == NUMBER) - dates:
        return down
    try:
        across = _turned_layouts(grid, hint)
    except Refusal:  # Seen from the side, each date of a column stands alone, and may then be ambiguous.
        if any(not layout.axis.anchor.guessed for layout in down):
            return down
        raise
    return across if not down or sum(layout.score for layout in across) > score else down


def _turned_layouts(grid: Grid, hint: Hint) -> list[Layout]:
    """Tables one below another each have a row of dates, so they are turned one at a time."""
    turned = grid.turned()
    hint = hint.but(first_date=hint.first_date and hint.first_date[::-1])
    fields = find_fields(turned, hint)
    figures = np.isfinite(turned.numbers).sum(axis=0) > 0
    figures[[field.column for field in fields]] = False
    passed = np.cumsum(figures)
    leaders = [f for f in fields if (f.steps[0] > 1 and not f.guessed)] or fields
    starts = sorted(
        {int(np.searchsorted(passed, passed[f.column])) + bool(passed[f.column]) for f in leaders}
    )
    layouts: list[Layout] = []
    for start, end in pairwise([0, *starts[1:], len(figures)]):
        own = [field for field in fields if start <= field.column < end]
        for axis in find_axes(turned, own, hint.first_date)[:1]:
            below = np.isfinite(turned.numbers[axis.anchor.top :, axis.columns[-1] + 1 : end]).any(axis=1)
            if axis.dated.sum() < max(2, below.sum() / 3) and not hint.first_date:
                continue  # A date in a title.
            layout = _layout(turned, axis, 0, range(max(start, axis.columns[0] - 1), end), hint)
            above = _titles(grid, range(start, axis.columns[0]), slice(None))
            corner = [turned.text(row, axis.columns[0]) for row in range(min(axis.anchor.top, 9))]
            inherited = layouts[-1].titles[-9:] if layouts else ()
            layouts.append(replace(layout, titles=[*above, *filter(None, corner), *inherited]))
    return layouts


def _layouts(grid: Grid, hint: Hint) -> list[Layout]:
    axes = find_axes(grid, find_fields(grid, hint), hint.first_date)
    tops = np.array([axis.anchor.top for axis in axes])
    bottoms = np.array([axis.anchor.bottom for axis in axes])
    layouts: list[Layout] = []
    above: dict[int, Layout] = {}
    for axis in axes:
        level = np.flatnonzero((tops < axis.anchor.bottom) & (bottoms > axis.anchor.top))
        row = sorted((axes[index] for index in level), key=lambda each: each.columns[0])
        at = row.index(axis)
        first = _first_column(grid, row[at - 1], axis) if at else 0
        end = _first_column(grid, axis, row[at + 1]) if at + 1 < len(row) else grid.kinds.shape[1]
        earlier = above.get(axis.anchor.column)
        after_last_date = int(earlier.rows[earlier.axis.dated][-1]) + 1 if earlier else 0
        layout = _layout(grid, axis, after_last_date, range(first, end), hint)
        if earlier and _continues(layout, earlier):
            layout = replace(earlier, axis=axis)
        ceiling = earlier.axis.anchor.bottom if earlier else 0
        rows = range(ceiling, axis.anchor.top)[-30:]
        worded = [r for r in rows if r not in layout.lines and r <= max(layout.lines, default=r)]
        subtitles = [r for r in rows if r not in (*layout.lines, *worded) and np.isnan(grid.numbers[r]).all()]
        titles = _titles(grid, worded + subtitles, slice(first, end))
        # Above its own titles, the sheet's hold for it too.
        shared = [r for r in worded if not grid.kinds[r, first:end].any()]
        titles += _titles(grid, shared, slice(None))
        titles += _corner(layout) + list(earlier.titles[-9:] if earlier else [])
        layouts.append(replace(layout, titles=titles, ceiling=ceiling))
        above[axis.anchor.column] = layouts[-1]
    return layouts


def _corner(layout: Layout) -> list[str]:
    texts = (layout.grid.text(line, column) for line in layout.lines for column in layout.axis.columns)
    return list(filter(None, texts))


def _continues(layout: Layout, earlier: Layout) -> bool:
    """Whether what stands between the two is only a note or a subtitle, and not new headings."""
    if layout.crossed or any(map(is_corner, _corner(layout))):
        return False
    headed = sum(map(bool, layout.labels.values()))
    return 2 * headed <= len(layout.labels) or bool(_corner(earlier) and not _corner(layout))


def _first_column(grid: Grid, left: Axis, right: Axis) -> int:
    gap = gap_before(grid, left, right)
    return right.columns[0] if gap is None else gap + 1


def _titles(grid: Grid, rows: Sequence[int], columns: slice) -> list[str]:
    lines = []
    for row in rows[-30:][::-1]:
        filled = np.arange(grid.kinds.shape[1])[columns][grid.kinds[row, columns] > 0]
        if 0 < len(filled) <= 12:
            lines.append("  ".join(grid.text(row, column) for column in filled))
    return lines


def _layout(grid: Grid, axis: Axis, ceiling: int, span: range, hint: Hint) -> Layout:
    top, bottom = axis.anchor.top, axis.anchor.bottom
    beside = np.setdiff1d(np.array(span, int), axis.columns)
    dated = top + np.flatnonzero(axis.dated)
    figured = beside[np.isfinite(grid.numbers[np.ix_(dated, beside)]).any(axis=0)]
    figured = figured if figured.size else beside
    lines = heading_rows(grid, range(ceiling, top), axis.columns, beside, figured, hint.heading_lines)
    used = grid.kinds[np.ix_(np.array([*lines, *range(top, bottom)]), beside)].any(axis=0)
    columns: list[int] = beside[used].tolist()
    everything = sorted(columns + axis.columns)
    owners = heading_cells(grid, lines, everything)[:, np.isin(everything, columns)]

    parts, known = no_parts(len(columns)), usual_parts(axis.parts)
    labels, time_lines = labels_of(grid, lines, columns, owners), []
    for line, heads in zip(lines, owners, strict=True):
        found = _heading_times(grid, line, heads, np.isin(columns, figured), known, axis, hint)
        if found is not None:
            time_lines.append(line)
            parts = np.where(found == UNKNOWN, parts, found)
            known = known | usual_parts(found)
            for index in np.flatnonzero(is_dated(found)):
                text, own = grid.text(line, heads[index]), labels[columns[index]]
                worded = grid.kinds[line, heads[index]] == TEXT and mentioned(text)
                rest = undated(text) if worded else ""
                own[:] = filter(None, (rest if label == text else label for label in own))
    whole = (parts != UNKNOWN)[:, usual_parts(parts)].all(axis=1)
    return Layout(grid, axis, lines, time_lines, labels, np.where(whole[:, None], parts, UNKNOWN))


def _lettered(texts: list[str]) -> Ints:
    """H01 to H24 are hours and D01 to D31 are days. Any other number of them are names."""
    parts = no_parts(len(texts))
    for letter, part, count, scale in (("h", SECOND, 24, 3600), ("d", DAY, 31, 1)):
        found = [re.fullmatch(rf"(?i){letter}_?(\d\d?)", text) for text in texts]
        numbers = [int(match[1]) for match in found if match]
        if len(numbers) == count >= max(numbers):
            parts[[bool(match) for match in found], part] = scale * np.array(numbers)
    return parts


def _heading_times(
    grid: Grid, line: int, heads: Ints, figured: Bools, known: Bools, axis: Axis, hint: Hint
) -> Ints | None:
    """The times in one row of headings, if they are a part that the rows' dates lack."""
    headed = np.flatnonzero(heads >= 0)
    if not headed.size:
        return None
    cells = heads[headed]
    numbers = grid.numbers[line, cells]
    named = None
    if is_counter(numbers):
        top = np.nanmax(numbers)
        if known[DAY] and len(np.unique(numbers[numbers <= 24])) == 24 and top <= 24:
            named = SECOND
        elif not known[DAY] and (known[MONTH] or known[SECOND]):
            named = DAY
        elif not known[MONTH] and top <= 12:
            named = MONTH
    elif known[:SECOND].all() and np.isfinite(numbers).any():
        return None
    turned, parts = grid.turned(), no_parts(len(heads))
    parts[headed] = read_dates(turned, cells, line, named, hint.order)
    if (parts == UNKNOWN).all() and len(cells) >= 24:
        parts[headed] = _lettered(turned.texts(cells, line))
    if (parts == UNKNOWN).all() and not known[:SECOND].all():
        worded = worded_dates(turned.texts(cells, line))
        parts[headed] = UNKNOWN if worded is None else worded
    if known[DAY] and not known[MONTH] and (parts[:, DAY] <= 1).all():
        # Excel stores the heading "Jul-22" as the first of that month.
        parts[:, DAY:] = UNKNOWN
    timed, own = is_dated(parts), usual_parts(parts)
    others = [i for i in headed if figured[i] and not timed[i] and not is_summary(grid.text(line, heads[i]))]
    if axis.anchor.counter and own[DAY] and not own[SECOND] and axis.parts[:, DAY].max() <= 24:
        known = known & [True, True, False, False]
        if not (own[MONTH] or axis.parts[:, DAY].max() <= 12) or (own[YEAR] and len(axis.parts) < 24):
            return None
    if timed.sum() <= len(others) or (own & known).any():
        return None
    parts[(parts[:, :SECOND] != UNKNOWN)[:, ~own[:SECOND]].any(axis=1)] = UNKNOWN
    return parts
