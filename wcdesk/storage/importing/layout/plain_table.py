"""A plain table that needs no dates: one row of headings, and columns found by name."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, problem, refusal
from wcdesk.model.value import Floats, Ints
from wcdesk.storage.importing.cells.dates import WHOLE, part_named, read_dates, times_of
from wcdesk.storage.importing.cells.grid import (
    BLANK,
    DASH,
    NUMBER,
    QUANTITY,
    STAMP,
    TEXT,
    Grid,
    column_letters,
)
from wcdesk.storage.importing.cells.stamps import MONTH, UNKNOWN, YEAR
from wcdesk.storage.importing.cells.units import is_unit
from wcdesk.storage.importing.cells.words import bare, folded, is_summary, near_names, text_of
from wcdesk.storage.importing.files.loading import load_grids
from wcdesk.storage.importing.layout.headings import (
    column_labels,
    heading_of,
    is_laboratory,
    is_note,
    unique_names,
)
from wcdesk.storage.importing.layout.skips import overlong_rows, summary_rows, unreadable_cells


@dataclass(frozen=True)
class PlainTable:
    grid: Grid
    rows: Ints
    columns: dict[str, int]
    skipped: list[Problem]

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def headings(self) -> list[str]:
        return list(self.columns)

    @cached_property
    def _spellings(self) -> list[dict[str, str]]:
        """The first heading for each exact, folded and shortened spelling."""
        headings = self.headings[::-1]
        short = {bare(part): heading for heading in headings for part in (heading, heading.split(" / ")[-1])}
        return [{h: h for h in headings}, {folded(h): h for h in headings}, short]

    def find(self, *aliases: str) -> str | None:
        """The heading that is one of these: exactly, in any case and spacing, or without unit and group."""
        keys = aliases, (loose := tuple(map(folded, aliases))), loose
        found = (known.get(key) for known, own in zip(self._spellings, keys, strict=True) for key in own)
        return next(filter(None, found), None)

    def require(self, *aliases: str) -> str:
        if found := self.find(*aliases):
            return found
        message = N_("There is no column named {name}. The table has: {names}")
        names = near_names(aliases[0], self.headings)
        raise refusal("no-column", message, name=" / ".join(aliases[:3]), names=names, **self.grid.place())

    def numbers(self, heading: str) -> Floats:
        if is_laboratory(self.grid, heading):
            return self.grid.laboratory_numbers(self.rows, self.columns[heading])
        return self.grid.numbers[self.rows, self.columns[heading]]

    def texts(self, heading: str) -> list[str]:
        return self.grid.texts(self.rows, self.columns[heading])

    def dates(self, heading: str) -> np.ndarray:
        parts = read_dates(self.grid, self.rows, self.columns[heading], WHOLE)
        return np.where(
            (parts[:, [YEAR, MONTH]] != UNKNOWN).all(axis=1), times_of(parts), np.datetime64("NaT")
        )

    def date_heading(self) -> str | None:
        """The first column that mostly holds dates."""
        for heading, column in self.columns.items():
            likely = part_named(heading) is not None or (self.grid.kinds[self.rows, column] == STAMP).any()
            if likely and np.isnat(self.dates(heading)).mean() < 0.5:
                return heading
        return None

    def unreadable(self, heading: str) -> list[Problem]:
        return unreadable_cells(self.grid, self.rows[np.isnan(self.numbers(heading))], self.columns[heading])

    def place(self, row: int, heading: str) -> dict[str, str]:
        return self.grid.place(self.rows[row : row + 1], self.columns[heading])


def read_table(path: Path) -> PlainTable:
    """From the fullest sheet."""
    grid, *others = sorted(load_grids(path), key=lambda g: (g.hidden, -np.count_nonzero(g.kinds)))
    table, message = table_of(grid), N_("This sheet was left out; only the fullest sheet is read.")
    left_out = [problem("other-sheet", message, **other.place()) for other in others]
    return replace(table, skipped=table.skipped + left_out)


def table_of(grid: Grid) -> PlainTable:
    """Without its titles, total rows and repeated headings."""
    filled = np.count_nonzero(grid.kinds > DASH, axis=1)
    lines = _heading_lines(grid, filled)
    rows = np.flatnonzero(filled)
    rows = rows[rows > lines[-1]]
    labels = column_labels(grid, lines, list(range(grid.kinds.shape[1])))
    used = [column for column, label in labels.items() if label or grid.kinds[rows, column].any()]
    names = unique_names([heading_of(labels[column]) or column_letters(column) for column in used])

    lead = grid.kinds[rows].astype(bool).argmax(axis=1)
    worded = np.flatnonzero(grid.kinds[rows, lead] == TEXT)
    cells = grid.cells[rows[worded], lead[worded]].tolist()
    words = {cell: text_of(cell) for cell in set(cells)}
    headings = {grid.text(lines[0], column) for column in np.unique(lead)}
    # Of a long list's million rows, only a few start with such a word.
    telling = {cell for cell, word in words.items() if word in headings or is_summary(word) or is_note(word)}
    leads = {
        index: words[cell] for index, cell in zip(worded.tolist(), cells, strict=True) if cell in telling
    }
    totals = [index for index, word in leads.items() if is_summary(word)]
    repeats = [i for i, word in leads.items() if word == grid.text(lines[0], lead[i])]
    notes = [i for i, word in leads.items() if filled[rows[i]] == 1 < len(used) and is_note(word)]
    overlong, skipped = overlong_rows(grid, lines, rows)
    skipped += [*grid.problems, *summary_rows(grid, rows[totals], used[0])]
    overlong[totals + repeats + notes] = True
    if overlong.all():
        raise refusal(
            "not-a-table", N_("This is not a table: there are no rows under a heading."), file=grid.file
        )
    return PlainTable(grid, rows[~overlong], dict(zip(names, used, strict=True)), skipped)


def _heading_lines(grid: Grid, filled: Ints) -> list[int]:
    """The first row about as full as those below it, and a second row of headings or units if any."""
    if not filled.any():
        return [0]
    usual = np.median(filled[filled > 0][:200])
    wide = np.flatnonzero(filled >= max(0.6 * usual, min(usual, 2)))[:20].tolist()
    # A line such as "Office: A" above a narrow table is as full as its headings.
    first = next(
        (row for row in wide if not is_note(grid.text(row, (grid.kinds[row] > 0).argmax()))), wide[0]
    )
    if first + 2 >= len(filled):
        return [first]
    above, below = grid.kinds[first : first + 2]
    figured = np.isfinite(grid.numbers[first + 2 : first + 30]).sum(axis=0) > 0
    if np.isin(below, (NUMBER, QUANTITY, STAMP)).any() or not (figured & (below == TEXT)).any():
        return [first]
    units = any(is_unit(grid.text(first + 1, column)) for column in np.flatnonzero(figured))
    return [first, first + 1] if units or ((above == BLANK) & (below == TEXT)).any() else [first]
