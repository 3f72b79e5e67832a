"""Reports of what a table held and the importer did not use."""

import re
from collections.abc import Iterable

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, problem
from wcdesk.model.value import Bools, Ints
from wcdesk.storage.importing.cells.grid import FAULT, NO_RESULT, STAMP, TEXT, Grid

ROUTINE = frozenset(
    {"summary", "text-column", "other-sheet", "dry-days", "repeated", "outside", "no-figures"}
)
"""Codes of the skips that are expected in a sound file."""


def doubtful(problems: Iterable[Problem]) -> list[Problem]:
    """Those that the user should hear of."""
    return [found for found in problems if found.code not in ROUTINE]


def skipped(code: str, message: str, grid: Grid, rows: Ints, column: int, **details: object) -> list[Problem]:
    """One problem for some cells of a column, quoting the first few as `{text}`; none for no cells."""
    if not len(rows):
        return []
    text = ", ".join(list(dict.fromkeys(text[:30] for text in grid.texts(rows[:50], column)))[:3])
    return [problem(code, message, text=text, **details, **grid.place(rows, column))]


def unreadable_cells(grid: Grid, rows: Ints, column: int) -> list[Problem]:
    rows = rows[np.isin(grid.kinds[rows, column], (FAULT, STAMP, TEXT))]
    rows = rows[grid.cells[rows, column] != NO_RESULT]  # The workbook's reader reports these.
    return skipped("not-a-number", N_("Not a number, so left blank: {text}"), grid, rows, column)


def summary_rows(grid: Grid, rows: Ints, column: int) -> list[Problem]:
    return skipped("summary", N_("Totals and averages were left out: {text}"), grid, rows, column)


def overlong_rows(grid: Grid, heading_rows: list[int], rows: Ints) -> tuple[Bools, list[Problem]]:
    """Lines of a text file whose numbers run past its headings, as when `1,234` is not in quotes."""
    if grid.widths is None or not heading_rows:
        return np.zeros(len(rows), bool), []
    width = grid.widths[heading_rows].max()
    overlong = np.isfinite(grid.numbers[rows, width:]).sum(axis=1) > 0
    # Some downloads lack a comma in their heading line. Their rows are all as long, and no number is cut.
    lines = (",".join(grid.cells[row]) for row in rows[overlong][:50])
    cut = [bool(re.search(r",-?\d+,(?:\d+$|\d{3}(?:\.\d+)?(?:,|$))", line)) for line in lines]
    if overlong.size and overlong.mean() > 0.5 and np.mean(cut) < 0.9:
        return np.zeros(len(rows), bool), []
    message = N_(
        "The line has more fields than there are headings, so it was left out. "
        "Look for a comma inside a number, or a missing heading."
    )
    return overlong, skipped("overlong", message, grid, rows[overlong], 0)
