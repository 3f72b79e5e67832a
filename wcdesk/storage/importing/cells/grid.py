"""A sheet as a rectangle of cells, whatever kind of file it came from."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import chain, compress, count
from pathlib import PurePath
from typing import TypeVar

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.mapping import DateOrder
from wcdesk.model.problem import Problem, refusal
from wcdesk.model.quantities import WATER_QUALITY
from wcdesk.model.value import Floats, Ints
from wcdesk.storage.importing.cells.stamps import NO_STAMP, UNKNOWN, iso_stamps, stamp_of, undated
from wcdesk.storage.importing.cells.words import (
    laboratory_number,
    means_no_value,
    names_a_fault,
    number_and_unit,
    plain,
    text_of,
)

T = TypeVar("T")
MAX_CELLS = 20_000_000
_ABSURD = 1e30  # Loggers write the largest number they have for a failed reading.
NO_RESULT = "#UNCALCULATED"
"""Stands for a formula without a stored value."""
BLANK, DASH, FAULT, NUMBER, QUANTITY, STAMP, TEXT = range(7)
"""A dash says there is no value, a fault says why, and a quantity is a number with its unit."""


def check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        message = N_(
            "The file spans more than {limit} cells. "
            "Delete stray cells far from the table, or split the file."
        )
        raise refusal("too-many-cells", message, limit=f"{MAX_CELLS:,}")


def column_letters(column: int) -> str:
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


@dataclass(frozen=True, eq=False)
class Grid:
    file: str
    sheet: str
    cells: np.ndarray
    kinds: np.ndarray
    numbers: Floats
    widths: Ints | None = None
    """The number of fields on each line of a text file."""
    folder: str = ""
    tabs: tuple[str, ...] = ()
    """The names of all its workbook's sheets."""
    epoch: str = "1899-12-30"
    """The day that a date's serial number counts from."""
    hidden: bool = False
    across: bool = False
    """Turned, so that the sheet's rows are the columns here."""
    problems: tuple[Problem, ...] = ()

    @cached_property
    def family(self) -> tuple[str, str]:
        """The names of its file and its sheet without their dates, which next month's will share."""
        return undated(PurePath(self.file).stem), undated(self.sheet)

    def turned(self) -> "Grid":
        turned = {"cells": self.cells.T, "kinds": self.kinds.T, "numbers": self.numbers.T}
        return replace(self, **turned, widths=None, across=not self.across)  # type: ignore[arg-type]

    @cached_property
    def mentions_water_quality(self) -> bool:
        words = set(self.cells[:200, :200][self.kinds[:200, :200] == TEXT].tolist()) | {self.sheet, self.file}
        return any(re.search(WATER_QUALITY, plain(str(word)).lower().replace("_", " ")) for word in words)

    def laboratory_numbers(self, rows: Ints, column: int) -> Floats:
        """With results such as `불검출` and `<0.5` as numbers."""
        numbers, worded = self.numbers[rows, column], np.isin(self.kinds[rows, column], (FAULT, TEXT))
        numbers[worded] = list(map(cache(laboratory_number), self.texts(rows[worded], column)))
        return numbers

    def text(self, row: int | np.integer, column: int | np.integer) -> str:
        return text_of(self.cells[row, column]) if self.kinds[row, column] else ""

    def texts(self, rows: slice | Ints, column: int) -> list[str]:
        return list(map(cache(text_of), self.cells[rows, column]))

    def address(self, row: int, column: int) -> str:
        row, column = (column, row) if self.across else (row, column)
        return f"{column_letters(column)}{row + 1}"

    def place(self, rows: Sequence[int] | Ints = (), column: int = 0) -> dict[str, str]:
        """For a problem with some cells of one column: the first few, and how many more."""
        cells = ", ".join(self.address(row, column) for row in rows[:5])
        more = f" (+{len(rows) - 5:,})" if len(rows) > 5 else ""
        return {"file": self.file, "sheet": self.sheet, "cell": cells + more}


def factorize(cells: Iterable[T]) -> tuple[Ints, list[T]]:
    """Each cell's number among the distinct ones, and those in the order in which they first come."""
    numbers: dict[T, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, cells), int), list(numbers)


def grid_of(rows: Sequence[Sequence[object]], file: str, sheet: str = "") -> Grid:
    width = max(map(len, rows), default=0)
    check_size(len(rows) * width)
    padded = (row if len(row) == width else [*row, *[""] * (width - len(row))] for row in rows)
    cells = np.fromiter(chain.from_iterable(padded), object, len(rows) * width)
    numbers = np.fromiter(map(_plain_number, cells), float, len(cells))
    kinds = np.where(np.abs(numbers) < _ABSURD, NUMBER, BLANK).astype(np.int8)
    numbers[kinds == BLANK] = np.nan
    rest = np.flatnonzero(kinds == BLANK)
    rest = rest[cells[rest] != ""]
    codes, distinct = factorize(cells[rest].tolist())
    read, pending = np.tile([STAMP, math.nan], (len(distinct), 1)), iso_stamps(distinct)[:, 0] == UNKNOWN
    unread = list(compress(distinct, pending))
    read[pending] = np.reshape([_read(cell) for cell in unread], (-1, 2))
    kinds[rest], numbers[rest] = read[codes].T
    if any(isinstance(cell, str) and _DECIMAL_COMMA.fullmatch(cell) for cell in unread):
        _read_decimal_commas(cells, kinds, numbers)
    shape = len(rows), width
    return Grid(file, sheet, cells.reshape(shape), kinds.reshape(shape), numbers.reshape(shape))


def _plain_number(cell: object) -> float:
    if type(cell) is float or type(cell) is int:
        return cell
    if type(cell) is str and "" < cell[:1] <= "9" and "_" not in cell:
        try:
            return float(cell)
        except ValueError:
            pass
    return math.nan


def _read(cell: object) -> tuple[int, float]:
    if not isinstance(cell, str):
        return TEXT if isinstance(cell, bool | float) else STAMP, math.nan
    if len(cell) > 60:
        return TEXT if cell.strip() else BLANK, math.nan
    number, unit = number_and_unit(cell)
    if not math.isnan(number):
        return QUANTITY if unit else NUMBER, number
    if means_no_value(cell):
        return DASH if plain(cell) else BLANK, math.nan
    if names_a_fault(cell):
        return FAULT, math.nan
    # No order of day and month makes a date of five digits in a row, as in a county's customer numbers.
    orders: tuple[DateOrder, ...] = ("ymd",) if re.search(r"\d{5}", cell) else ("ymd", "mdy", "dmy")
    dated = any(stamp_of(cell, order) != NO_STAMP for order in orders)
    return STAMP if dated else TEXT, math.nan


_DECIMAL_COMMA = re.compile(
    r" *-?(?:\d+,(?:\d\d?|\d{4,})|(?:0|\d{4,}|\d{1,3}(?:[. \xa0\u202f]\d{3})+),\d+) *"
)
_DECIMAL_POINT = re.compile(r" *-?(?:[\d,]+\.(?:\d\d?|\d{4,})|(?:0|\d{4,}|\d+(?:,\d{3})+)\.\d+) *")


def _read_decimal_commas(cells: np.ndarray, kinds: np.ndarray, numbers: Floats) -> None:
    """Where commas are plainly the sheet's decimal marks, `1,234` and `1.234` change meaning too."""
    texts = {index: cell for index, cell in enumerate(cells) if isinstance(cell, str) and kinds[index]}
    commas = sum(bool(_DECIMAL_COMMA.fullmatch(text)) for text in texts.values())
    points = sum(bool(_DECIMAL_POINT.fullmatch(text)) for text in texts.values())
    thousands = sum(bool(re.fullmatch(r"\d{1,3}(,\d{3})+", text)) for text in texts.values())
    # One mistyped `1,23` among many a `1,234` proves nothing.
    if commas <= points or 10 * commas < thousands:
        return
    for index, text in texts.items():
        number, unit = number_and_unit(text.translate({ord(","): ".", ord("."): ","}))
        if not math.isnan(number):
            kinds[index], numbers[index] = QUANTITY if unit else NUMBER, number
