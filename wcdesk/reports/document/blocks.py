"""The vocabulary of documents. One description feeds the screen, the printer, PDF, Word and Excel.

All text is plain and already in the user's language; no renderer may read it as markup or a formula.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from wcdesk.model.language import Language, _, language, long_date
from wcdesk.reports.document.figures import number

Cell = str | int | float | date | None
Alignment = Literal["left", "centre", "right"]
Ink = Literal["measured", "estimate", "faint", "rain", "alert", "second", "third", "fourth", "fifth"]
"""A meaning, not a colour. Each ink has its own dash and symbol too, so a monochrome page keeps it."""


class Shade(NamedTuple):
    fill: str
    text: str
    """Colours; an empty one is the usual."""


SHADES = (Shade("", ""), Shade("#fdeecb", ""), Shade("#f2b072", ""), Shade("#a82a21", "#ffffff"))
"""Darker by steps that a black-and-white printer keeps apart."""


def is_blank(cell: Cell) -> bool:
    return cell is None or cell != cell


@dataclass(frozen=True)
class Title:
    text: str
    subtitle: str = ""
    approvers: Sequence[str] = ()
    footer: str = ""
    """Printed at the foot of every page, so that a loose sheet still says what it is."""
    language: Language = field(default_factory=language)
    """Of the whole document: its dates and notes are set in it when it is printed again."""


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1


@dataclass(frozen=True)
class Text:
    text: str
    style: Literal["body", "conclusion", "alarm", "note", "warning", "point", "subpoint"] = "body"
    """An alarm is a conclusion with bad news. Point and subpoint are the ○ and - of an official outline."""

    @property
    def bullet(self) -> str:
        return {"point": "○", "subpoint": "-", "warning": "※"}.get(self.style, "")


@dataclass(frozen=True)
class Column:
    heading: str
    decimals: int = 0
    stacked: bool = False
    """On paper, the lines under a cell's first are set small."""

    def text(self, cell: Cell) -> str:
        if cell is None or is_blank(cell):
            return "-"
        if isinstance(cell, datetime):
            return f"{long_date(cell)} {cell:%H:%M}"
        if isinstance(cell, date):
            return long_date(cell)
        return cell if isinstance(cell, str) else number(cell, self.decimals)


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    unit: str = ""
    strong_rows: frozenset[int] = frozenset()
    shades: Sequence[Sequence[int]] = field(default_factory=list)
    """For each row, if any cell is shaded: each cell's place in `SHADES`."""

    def shade(self, row: int, column: int) -> "Shade":
        return SHADES[self.shades[row][column] if self.shades else 0]

    def only(self, columns: slice) -> "Table":
        return replace(self, columns=self.columns[columns], rows=[row[columns] for row in self.rows])

    def stressing(self, strong: Iterable[object]) -> "Table":
        """With those rows in bold for which `strong` is true."""
        return replace(self, strong_rows=frozenset(at for at, flag in enumerate(strong) if flag))

    def texts(self) -> list[list[str]]:
        return [
            [column.text(cell) for column, cell in zip(self.columns, row, strict=True)] for row in self.rows
        ]

    @property
    def unit_note(self) -> str:
        return _("(Unit: {unit})", unit=self.unit) if self.unit else ""

    def alignments(self) -> list[Alignment]:
        """Numbers go right, names and prose left, and short words and dates in the middle."""
        rows = self.rows[:: len(self.rows) // 200 + 1]

        def side(at: int) -> Alignment:
            cells = [row[at] for row in rows if row[at] is not None]
            if not cells or any(not isinstance(cell, str | date) or str(cell)[:2] == "< " for cell in cells):
                return "right"
            lines = (line for cell in cells for line in str(cell).splitlines())
            return "left" if at == 0 or any(len(line) > 20 for line in lines) else "centre"

        return [side(at) for at in range(len(self.columns))]


Item = TypeVar("Item")


def tabulate(
    title: str, items: Iterable[Item], *fields: tuple[str | Column, Callable[[Item], Cell]], unit: str = ""
) -> Table:
    """A row for each item. Each field is a column, or just its heading, with the way to its cell."""
    columns = [Column(column) if isinstance(column, str) else column for column, _cell in fields]
    return Table(title, columns, [tuple(cell(item) for _column, cell in fields) for item in items], unit)


@dataclass(frozen=True)
class Line:
    """`x` holds numbers or datetime64 in every layer. NaN breaks a line. No label, no legend entry."""

    x: np.ndarray
    y: np.ndarray
    label: str = ""
    ink: Ink = "measured"


@dataclass(frozen=True)
class Points(Line):
    names: Sequence[str] = ()
    """Written beside the points."""
    values: np.ndarray | None = None
    """Colour the points as the chart's surface would be coloured."""


@dataclass(frozen=True)
class Bars(Line):
    hanging: bool = False
    """Hang from the top on an axis of their own at the right, as rain does on a hydrograph."""


def histogram(values: np.ndarray, bins: int) -> Bars:
    counts, edges = np.histogram(values, bins)
    return Bars((edges[:-1] + edges[1:]) / 2, counts, ink="estimate")


@dataclass(frozen=True)
class Band:
    x: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    label: str = ""
    ink: Ink = "estimate"


@dataclass(frozen=True)
class Level:
    y: float
    label: str = ""
    ink: Ink = "alert"


@dataclass(frozen=True)
class Surface:
    """Values on an even grid, rows along `y`, with a colour bar. NaN is left clear."""

    x: np.ndarray
    y: np.ndarray
    values: np.ndarray
    label: str = ""
    classes: Sequence[str] = ()
    """Names for the values 0, 1, 2..., shown as a legend instead of the colour bar."""
    levels: Sequence[float] = ()
    """Draw bands of colour between labelled contours at these values, instead of cells.

    With no label, there is no colour bar.
    """
    outline: np.ndarray | None = None
    """The x and y of closed rings, each ended by a blank. The bands are cut to them."""


Layer = Line | Points | Bars | Band | Level | Surface


@dataclass(frozen=True)
class Chart:
    title: str
    layers: Sequence[Layer]
    x_label: str = ""
    y_label: str = ""
    x_names: Sequence[str] = ()
    y_names: Sequence[str] = ()
    """Names for the positions 0, 1, 2... instead of numbers."""
    map: bool = False
    """Metres on both axes at one scale, with a scale bar."""
    height: float = 1.0
    """Relative to a usual chart."""


@dataclass(frozen=True)
class Row:
    """Charts side by side."""

    charts: Sequence[Chart]


def in_pairs(charts: Sequence[Chart]) -> list[Row]:
    return [Row(charts[start : start + 2]) for start in range(0, len(charts), 2)]


@dataclass(frozen=True)
class Details:
    """Statistics one click away on screen; printed like any section."""

    title: str
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class PageBreak:
    pass


Block = Title | Heading | Text | Table | Chart | Row | Details | PageBreak


def unfolded(blocks: Iterable[Block]) -> Iterator[Block]:
    """With every `Details` opened into a heading and its blocks."""
    for block in blocks:
        if isinstance(block, Details):
            yield Heading(block.title, 2)
            yield from unfolded(block.blocks)
        else:
            yield block


def title_of(blocks: Iterable[Block]) -> Title:
    return next((block for block in blocks if isinstance(block, Title)), Title(""))
