"""All the series in some files, and all that was skipped."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.mapping import NO_HINT, Hint
from wcdesk.model.problem import Problem, Refusal, problem
from wcdesk.storage.importing.cells.grid import Grid
from wcdesk.storage.importing.files.loading import files_in, load_grids
from wcdesk.storage.importing.layout.extract import Extraction
from wcdesk.storage.importing.layout.headings import with_headings_aligned
from wcdesk.storage.importing.layout.joining import join
from wcdesk.storage.importing.layout.periods import dated_by_title
from wcdesk.storage.importing.layout.pieces import pieces_of
from wcdesk.storage.importing.layout.series import Series
from wcdesk.storage.importing.layout.skips import ROUTINE, doubtful
from wcdesk.storage.importing.layout.tables import find_layouts
from wcdesk.storage.importing.layout.timing import NO_DATES


@dataclass(frozen=True)
class SheetReading:
    grid: Grid
    tables: list[Extraction]
    series: list[Series]
    skipped: list[Problem]


@dataclass(frozen=True)
class Reading:
    series: list[Series]
    skipped: list[Problem]


def read_sheet(grid: Grid, hint: Hint) -> SheetReading:
    if hint.direction == "skip":
        left_out = problem("other-sheet", N_("This sheet was left out, as you chose."), **grid.place())
        return SheetReading(grid, [], [], [left_out])
    grid = with_headings_aligned(grid)
    sheet = _read_tables(grid, hint)
    undated = not sheet.series and all(found.code == "no-dates" for found in sheet.skipped)
    if undated and (dated := dated_by_title(grid, hint.period)):
        report = _read_tables(dated, hint)
        return report if report.series else sheet
    return sheet


def _read_tables(grid: Grid, hint: Hint) -> SheetReading:
    try:
        layouts = find_layouts(grid, hint)
    except Refusal as refused:
        return SheetReading(grid, [], [], [refused.problem])
    tables, series, skipped = [], list[Series](), [*grid.problems]
    for layout in layouts:
        try:
            tables.append(table := Extraction(layout, hint))
            series += pieces_of(table)
            skipped += table.problems
        except Refusal as refused:
            skipped.append(refused.problem)
    if series:
        skipped += _figures_outside(grid, tables)
    elif not doubtful(skipped):
        skipped = [_why_nothing(grid)]
    return SheetReading(grid, tables, series, skipped)


def _why_nothing(grid: Grid) -> Problem:
    if np.isfinite(grid.numbers).any():
        return problem("no-dates", NO_DATES, **grid.place())
    message = N_("This is not a table of measurements: it has no rows with a date and figures.")
    return problem("no-figures", message, **grid.place())


def _figures_outside(grid: Grid, tables: list[Extraction]) -> list[Problem]:
    outside = np.isfinite(grid.numbers)
    for table in tables:
        layout, columns = table.layout, [*table.headings, *table.layout.axis.columns]
        own = outside.T if layout.grid.across else outside
        first = layout.rows[0]
        top = first if layout.grid.across else max(min(layout.lines, default=first), layout.ceiling)
        own[top : layout.rows[-1] + 1, columns] = own[np.ix_(layout.lines, columns)] = False
    if not outside.any():
        return []
    row, column = np.unravel_index(outside.argmax(), outside.shape)
    message = N_("Figures outside the dated tables were left out ({count} in all).")
    return [problem("outside", message, count=f"{outside.sum():,}", **grid.place([int(row)], int(column)))]


def reading_of(sheets: Sequence[SheetReading], skipped: Sequence[Problem] = ()) -> Reading:
    series, clashes = join([series for sheet in sheets for series in sheet.series])
    found = [*skipped, *(found for sheet in sheets for found in sheet.skipped), *clashes]
    return Reading(series, list({str(each): each for each in found}.values()))


def likeliest(causes: list[Problem]) -> Problem:
    """Why nothing was read. A cover sheet's lack of dates is the least of it."""
    return min(causes, key=lambda c: (c.code == "no-figures", c.code in ROUTINE, c.code == "no-dates"))


def read_file(path: Path, hint: Hint = NO_HINT) -> Reading:
    """Every sheet of a file, or of a folder's readable files. With no series at all, the likeliest cause."""
    sheets, unread = [], []
    for file in files_in(path):
        try:
            sheets += [read_sheet(grid, hint) for grid in load_grids(file)]
        except Refusal as refused:
            unread.append(refused.problem)
    if not any(sheet.series for sheet in sheets):
        raise Refusal(likeliest([*(found for sheet in sheets for found in sheet.skipped), *unread]))
    return reading_of(sheets, unread)
