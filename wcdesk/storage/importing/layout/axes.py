"""Date fields joined into time axes, one for each table of a sheet."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wcdesk.model.runs import last_present
from wcdesk.model.value import Bools, Ints
from wcdesk.storage.importing.cells.dates import DAY_OF_YEAR, MINUTE, is_dated, is_regular, usual_parts
from wcdesk.storage.importing.cells.grid import BLANK, STAMP, TEXT, Grid
from wcdesk.storage.importing.cells.stamps import SECOND, UNKNOWN
from wcdesk.storage.importing.layout.date_fields import DateField

_SECONDARY_DATE = re.compile(r"준공|설치|건립|개시|등록|수정|데이터기준|최[고저대소다]")
"""Headings of dates that describe a row without being its time."""


@dataclass(frozen=True, eq=False)
class Axis:
    anchor: DateField
    columns: list[int]
    """All that hold its dates or repeat a part of them."""
    parts: Ints
    """Of each of the anchor's rows; all unknown where a row has no date."""
    finest: int
    """The column that tells one row from the next."""
    by_day_of_year: bool = False

    @cached_property
    def dated(self) -> Bools:
        return is_dated(self.parts)

    @cached_property
    def regular(self) -> bool:
        return is_regular(self.parts)


def find_axes(grid: Grid, fields: list[DateField], chosen: tuple[int, int] | None) -> list[Axis]:
    """`chosen` is the cell of the first date, if the user has named it."""

    def rank(field: DateField) -> tuple[int, ...]:
        given = chosen is not None and field.column == chosen[1]
        return (
            given,
            not _SECONDARY_DATE.search(field.heading),
            not field.lone,
            not field.guessed,
            bool(field.known[:SECOND].any()),
            field.steps[0],
            field.named is not None,
            -field.column,
        )

    tops, bottoms = np.array([f.top for f in fields]), np.array([f.bottom for f in fields])
    axes: dict[DateField, Axis] = {}
    used: set[DateField] = set()
    for anchor in sorted(fields, key=rank, reverse=True):
        if anchor in used or anchor.named == MINUTE or not _has_figures(grid, anchor):
            continue
        level = np.flatnonzero((tops < anchor.bottom) & (bottoms > anchor.top))
        beside = [fields[at] for at in level if fields[at] is not anchor]
        rivals = [axes[field] for field in beside if field in axes]
        axis, members = _joined(grid, anchor, [field for field in beside if field not in used])
        if _SECONDARY_DATE.search(anchor.heading) and not axis.regular and not rank(anchor)[0]:
            continue
        if axis.dated.any() and all(_is_separate_table(grid, axis, rival) for rival in rivals):
            axes[anchor] = axis
            used.update(members)
    return sorted(axes.values(), key=lambda axis: (axis.anchor.top, axis.anchor.column))


def _has_figures(grid: Grid, field: DateField) -> bool:
    """False for a date in a title. The only date under a date heading may well have blanks beside it."""
    rows = field.top + np.flatnonzero(is_dated(field.parts))
    if field.named is not None or len(rows) > 2:
        return True
    return np.isfinite(grid.numbers[rows]).sum() > np.isfinite(grid.numbers[rows, field.column]).sum()


def _joined(grid: Grid, anchor: DateField, others: list[DateField]) -> tuple[Axis, list[DateField]]:
    rows = slice(anchor.top, anchor.bottom)
    members, extras = [anchor], list[DateField]()
    known = anchor.known.copy()
    for field in sorted(others, key=lambda field: abs(field.column - anchor.column)):
        nearest = min((f.column for f in members + extras), key=lambda column: abs(column - field.column))
        between = slice(min(nearest, field.column) + 1, max(nearest, field.column))
        if abs(nearest - field.column) > 12 or field.guessed or _SECONDARY_DATE.search(field.heading):
            continue
        if not grid.kinds[max(anchor.top - 3, 0) : anchor.bottom, between].any(axis=0).all():
            continue
        adjacent = not np.isfinite(grid.numbers[rows, between]).any()
        new = not (field.known & known)[:SECOND].any() and (field.known & ~known).any()
        if field.named == MINUTE:
            wanted = adjacent and known[SECOND]
        elif field.known[:SECOND].any():
            wanted = new and (adjacent or field.named is not None)
        else:
            # The hour of the day's peak is no part of its date.
            repeats = is_dated(anchor.parts).sum() > anchor.steps[1] + 1
            sparse = (grid.kinds[rows, anchor.column] == BLANK).mean() > 0.3
            midnights = known[SECOND] and anchor.parts[:, SECOND].max() <= 0
            wanted = adjacent and (new or midnights) and (repeats or sparse)
        if wanted:
            members.append(field)
            known |= field.known
        elif adjacent and field.named is not None and field.known[:SECOND].any():
            extras.append(field)
    finest = max(members, key=lambda field: (field.named == MINUTE, *field.known[::-1], field is not anchor))
    columns = sorted({field.column for field in members + extras})
    ordinal = any(field.named == DAY_OF_YEAR for field in members)
    axis = Axis(anchor, columns, _parts(grid, anchor, members, finest), finest.column, ordinal)
    return axis, members + extras


def _parts(grid: Grid, anchor: DateField, members: list[DateField], finest: DateField) -> Ints:
    rows = slice(anchor.top, anchor.bottom)
    parts = np.full_like(anchor.parts, UNKNOWN)
    complete = np.ones(len(parts), bool)
    for field in members:
        own = field.over(anchor.top, anchor.bottom)
        blank = grid.kinds[rows, field.column] == BLANK
        # A merged year spans its months, and a merged date spans the named rows of its day.
        named_rows = np.isin(grid.kinds[rows, field.column + 1 : field.column + 3], (TEXT, STAMP)).any(axis=1)
        if field is not finest:
            top = min(field.top, anchor.top)  # A year may start with its total.
            written = last_present(grid.kinds[top : anchor.bottom, field.column] != BLANK)
            own = field.over(top, anchor.bottom)[written[anchor.top - top :]]
            own = field.parts[[0] * len(own)] if field.lone else own
        elif (blank & named_rows).sum() >= max(0.3 * named_rows.sum(), 0.5 * (~blank).sum()):
            own = own[last_present(~(blank & named_rows))]
        complete &= is_dated(own)
        if field.named == MINUTE:
            own[:, SECOND] += parts[:, SECOND]
        parts = np.where(own == UNKNOWN, parts, own)
    complete &= (parts[:, :SECOND] != UNKNOWN)[:, usual_parts(parts[complete])[:SECOND]].all(axis=1)
    parts[~complete] = UNKNOWN
    return parts


def gap_before(grid: Grid, left: Axis, right: Axis) -> int | None:
    """The last empty column between two axes."""
    rows = slice(max(right.anchor.top - 1, 0), right.anchor.bottom)
    first = left.columns[-1] + 1
    empty = np.flatnonzero(~grid.kinds[rows, first : right.columns[0]].any(axis=0))
    return first + int(empty[-1]) if empty.size else None


def _is_separate_table(grid: Grid, axis: Axis, rival: Axis) -> bool:
    """Whether `axis` starts a table of its own, or is only a column of dates in its rival's table."""
    left, right = sorted((axis, rival), key=lambda each: each.columns[0])
    if right.columns[0] - left.columns[-1] < 2 or grid.across:
        return False
    if axis.anchor.heading and axis.anchor.heading == rival.anchor.heading:
        return True
    if gap_before(grid, left, right) is not None:
        return axis.regular or axis.anchor.named is not None
    fewer, more = sorted((axis.dated.sum(), rival.dated.sum()))
    return axis.regular and rival.regular and axis.anchor.named is not None and fewer < 0.9 * more
