"""Whether `1.046` is a thousand and more, in a table without decimal commas to show it."""

import re
from dataclasses import replace

import numpy as np

from wcdesk.model.value import Bools, Floats
from wcdesk.storage.importing.cells.grid import NUMBER, TEXT
from wcdesk.storage.importing.layout.headings import is_identifier
from wcdesk.storage.importing.layout.plain_table import PlainTable

_GROUPED = re.compile(r" *-?[1-9]\d{0,2}\.\d{3} *")
_MILLIONS = re.compile(r" *-?[1-9]\d{0,2}(?:\.\d{3}){2,} *")
_AMOUNT = re.compile(r"요금|금액|\(원\)|지침|지시[값수]|량|(?i:usage|volume|reading|charge)")
"""Under any other heading, a figure with two dots is a customer's number or an address."""
_MONEY = re.compile(r"요금|금액|\(원\)")
SAMPLE = 100
NEAR_THOUSAND = 500, 2
"""A customer who goes from over 500 to under 2 and three decimals has passed a thousand."""


def with_dots_read(table: PlainTable) -> PlainTable:
    """Dots group thousands in a column of won, or where a customer is seen to pass a thousand."""
    grid, grouped, millions = table.grid, {}, _millions(table)
    shown = bool(millions)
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
            shown |= bool(_MONEY.search(heading)) or _passes_a_thousand(table, numbers, dotted)
    if not shown:
        return table
    numbers, kinds = grid.numbers.copy(), grid.kinds.copy()
    for column, rows in grouped.items():
        numbers[rows, column] = np.round(1000 * numbers[rows, column])
    for cell in millions:
        numbers[cell], kinds[cell] = float(grid.cells[cell].replace(".", "")), NUMBER
    return replace(table, grid=replace(grid, numbers=numbers, kinds=kinds))


def _passes_a_thousand(table: PlainTable, numbers: Floats, dotted: Bools) -> bool:
    """Whole figures beside dotted ones prove nothing by themselves: some meters are read remotely."""
    high, low = ~dotted & (numbers > NEAR_THOUSAND[0]), dotted & (numbers < NEAR_THOUSAND[1])
    owners = (
        table.grid.cells[table.rows, c] for heading, c in table.columns.items() if is_identifier(heading)
    )
    return any(set(owner[high]) & set(owner[low]) for owner in owners)


def _millions(table: PlainTable) -> list[tuple[int, int]]:
    """The cells of amounts that have two dots or more."""
    grid, rows = table.grid, table.rows
    return [
        (row, column)
        for heading, column in table.columns.items()
        if _AMOUNT.search(heading) and not is_identifier(heading)
        for row in rows[grid.kinds[rows, column] == TEXT].tolist()
        if _MILLIONS.fullmatch(str(grid.cells[row, column]))
    ]
