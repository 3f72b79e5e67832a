"""Whether `1.046` is a thousand and more, in a table whose figures never show it by a second dot."""

import re
from dataclasses import replace

import numpy as np

from wcdesk.storage.importing.layout.plain_table import PlainTable

_GROUPED = re.compile(r" *-?[1-9]\d{0,2}\.\d{3} *")
_MONEY = re.compile(r"요금|금액|\(원\)")
SAMPLE = 100
MIN_EACH = 3
"""Figures with a dot, and without. Of real decimals one in a thousand is whole, and one in ten shorter."""


def with_dots_read(table: PlainTable) -> PlainTable:
    """Dots group thousands in a column of won, or where all others in a column are whole and under 1,000."""
    grid, grouped, shown = table.grid, {}, False
    for heading, column in table.columns.items():
        numbers = grid.numbers[table.rows, column]
        cells = grid.cells[table.rows, column]
        decimals = cells[numbers % 1 > 0][:SAMPLE]
        if not (
            decimals.size and all(isinstance(cell, str) and _GROUPED.fullmatch(cell) for cell in decimals)
        ):
            continue
        dotted = np.array([isinstance(cell, str) and bool(_GROUPED.fullmatch(cell)) for cell in cells])
        plain = ~dotted & (numbers > 0)
        if all("." not in str(cell) for cell in cells[plain]) and not (numbers[plain] >= 1000).any():
            grouped[column] = table.rows[dotted]
            shown |= bool(_MONEY.search(heading)) or min(dotted.sum(), plain.sum()) >= MIN_EACH
    if not shown:
        return table
    numbers = grid.numbers.copy()
    for column, rows in grouped.items():
        numbers[rows, column] = np.round(1000 * numbers[rows, column])
    return replace(table, grid=replace(grid, numbers=numbers))
