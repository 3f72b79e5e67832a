"""A plain table that needs no dates: one row of headings, and columns found by name."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, problem, refusal
from wcdesk.model.value import Floats, Ints
from wcdesk.storage.importing.cells import bare, folded, is_summary, near_names
from wcdesk.storage.importing.dates import WHOLE, part_named, read_dates, times_of
from wcdesk.storage.importing.files import load_grids
from wcdesk.storage.importing.grid import BLANK, DASH, NUMBER, QUANTITY, STAMP, TEXT, Grid, column_letters
from wcdesk.storage.importing.headings import column_labels, heading_of, is_note, unique_names
from wcdesk.storage.importing.skips import overlong_rows, summary_rows, unreadable_cells
from wcdesk.storage.importing.stamps import MONTH, UNKNOWN, YEAR
from wcdesk.storage.importing.units import is_unit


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

    def find(self, *aliases: str) -> str | None:
        """The heading that is one of these: exactly, in any case and spacing, or apart from its unit."""
        for form in (str, folded):
            known = {form(heading): heading for heading in reversed(self.columns)}
            if found := next((known[form(alias)] for alias in aliases if form(alias) in known), None):
                return found
        return next((h for alias in aliases for h in self.columns if bare(h) == folded(alias)), None)

    def require(self, *aliases: str) -> str:
        if found := self.find(*aliases):
            return found
        message = N_("There is no column named {name}. The table has: {names}")
        names = near_names(aliases[0], self.headings)
        raise refusal("no-column", message, name=" / ".join(aliases[:3]), names=names, **self.grid.place())

    def numbers(self, heading: str) -> Floats:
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
        return unreadable_cells(self.grid, self.rows, self.columns[heading])

    def place(self, row: int, heading: str) -> dict[str, str]:
        return self.grid.place(self.rows[row : row + 1], self.columns[heading])


def read_table(path: Path) -> PlainTable:
    """From the fullest sheet, without its titles, total rows and repeated headings."""
    grid, *others = sorted(load_grids(path), key=lambda g: (g.hidden, -np.count_nonzero(g.kinds)))
    filled = np.count_nonzero(grid.kinds, axis=1)
    lines = _heading_lines(grid, filled)
    rows = np.flatnonzero(filled)
    rows = rows[rows > lines[-1]]
    labels = column_labels(grid, lines, list(range(grid.kinds.shape[1])))
    used = [column for column, label in labels.items() if label or grid.kinds[rows, column].any()]
    names = unique_names([heading_of(labels[column]) or column_letters(column) for column in used])

    lead = grid.kinds[rows].astype(bool).argmax(axis=1)
    worded = np.flatnonzero(grid.kinds[rows, lead] == TEXT)
    words = {index: grid.text(rows[index], lead[index]) for index in worded}
    totals = [index for index, word in words.items() if is_summary(word)]
    repeats = [i for i, word in words.items() if word == grid.text(lines[0], lead[i])]
    notes = [i for i, word in words.items() if filled[rows[i]] == 1 < len(used) and is_note(word)]
    overlong, skipped = overlong_rows(grid, lines, rows)
    skipped += [*grid.problems, *summary_rows(grid, rows[totals], used[0])]
    message = N_("This sheet was left out; only the fullest sheet is read.")
    skipped += [problem("other-sheet", message, **other.place()) for other in others]
    overlong[totals + repeats + notes] = True
    if overlong.all():
        raise refusal(
            "not-a-table", N_("This is not a table: there are no rows under a heading."), file=grid.file
        )
    return PlainTable(grid, rows[~overlong], dict(zip(names, used, strict=True)), skipped)


def _heading_lines(grid: Grid, filled: Ints) -> list[int]:
    """The first row about as full as those below it, and a second row of headings or units if any."""
    usual = np.median(filled[filled > 0][:200])
    wide = np.flatnonzero(filled >= max(0.6 * usual, min(usual, 2)))
    numeric = np.isin(grid.kinds[wide[:20]], (NUMBER, QUANTITY)).any(axis=1)
    # A line such as "Office: A" above a narrow table is as full as its headings.
    first = next(
        (
            int(r)
            for r in wide[:20]
            if not any(is_note(grid.text(r, c)) for c in grid.kinds[r].nonzero()[0][:1])
        ),
        int(wide[0]),
    )
    if first + 2 >= len(filled) or not numeric.any():
        return [first]
    above, below = grid.kinds[first], grid.kinds[first + 1]
    texts = [grid.text(first + 1, column) for column in np.flatnonzero(below > DASH)]
    units = 2 * sum(map(is_unit, texts)) > len(texts)
    split = (
        bool(texts)
        and not np.isin(below, (NUMBER, QUANTITY)).any()
        and ((above == BLANK) & (below > DASH)).any()
    )
    return [first, first + 1] if units or split else [first]
