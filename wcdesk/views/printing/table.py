"""A table on paper: column widths that fit the page, and one strip for each row."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from wcdesk.reports.document.blocks import SHADES, Column, Shade, Table
from wcdesk.views.lettering import CENTRE, LEFT, RIGHT, Type, words
from wcdesk.views.theme import PANEL, TEXT

SIZES = (12, 11, 10)
SMALL = Type(10)
PADDING, LEADING = 4, 1.25
NARROWEST_PROSE = 9
"""In characters' heights: a long text is wrapped, but no narrower than this."""
NARROWEST_NAME = 6
"""The first column is wrapped down to this before the table is cut in parts."""
MAX_LINES = 40
SIDES = {"left": LEFT, "centre": CENTRE, "right": RIGHT}


class Slot(NamedTuple):
    width: float
    align: float
    stacked: bool = False
    shade: Shade = SHADES[0]


@dataclass
class Strip:
    """A slice of the page's full width that is never split. It paints with its top at 0."""

    height: float
    paint: Callable[[QPainter], None]
    before: float = 0
    """Space above it, except at the top of a page."""
    keep: bool = False
    """On the same page as the next."""
    heading: "Strip | None" = None
    """Repeated above it when it starts a page."""


def _widths(
    columns: Sequence[Column], cells: list[list[str]], letters: Type
) -> tuple[list[float], list[float]]:
    """The least and the natural width of each column."""
    least, natural = [], []
    for at, column in enumerate(columns):
        lines = {(line, index > 0) for row in cells for index, line in enumerate(row[at].splitlines())}
        longest = sorted(lines, key=lambda line: len(line[0]))[-40:]
        widest = max(
            ((SMALL if low and column.stacked else letters).width(t) for t, low in longest), default=0
        )
        parts = column.heading.splitlines() or [""]
        # A short heading, such as a date, stays whole.
        pieces = [word for part in parts for word in (words(part) if len(part) > 11 else [part])]
        narrowest = NARROWEST_PROSE * letters.size
        unbroken = widest if widest < 1.3 * narrowest else narrowest
        word = min(max(map(letters.width, pieces), default=0), narrowest)
        least.append(max(unbroken, word) + 2 * PADDING + 1)
        natural.append(max(widest, *map(letters.width, parts)) + 2 * PADDING + 1)
    return least, natural


def _share(least: list[float], natural: list[float], width: float) -> list[float]:
    if sum(natural) <= width:
        return [size + (width - sum(natural)) / len(natural) for size in natural]
    wanted = [min(high, width) - low for low, high in zip(least, natural, strict=True)]
    given = (width - sum(least)) / (sum(wanted) or 1)
    return [low + more * given for low, more in zip(least, wanted, strict=True)]


def _parts(least: list[float], width: float) -> list[list[int]]:
    """The columns of a table too wide for the page, in parts that each repeat the first."""
    parts = [[0]]
    for at in range(1, len(least)):
        if sum(least[column] for column in parts[-1]) + least[at] > width:
            parts.append([0])
        parts[-1].append(at)
    return parts


def _lines(text: str, slot: Slot, letters: Type) -> list[tuple[str, Type]]:
    first, *rest = text.splitlines() or [""]
    styled = [(first, letters), *((line, SMALL if slot.stacked else letters) for line in rest)]
    lines = [(part, own) for line, own in styled for part in own.wrap(line, slot.width - 2 * PADDING)]
    return lines if len(lines) <= MAX_LINES else [*lines[:MAX_LINES], ("…", letters)]


def _row(texts: list[str], slots: list[Slot], letters: Type, fill: str) -> Strip:
    cells = [_lines(text, slot, letters) for text, slot in zip(texts, slots, strict=True)]
    heights = [sum(own.size * LEADING for _line, own in lines) for lines in cells]
    height = max(heights) + 6

    def paint(painter: QPainter) -> None:
        if fill:
            painter.fillRect(QRectF(0, 0.3, sum(slot.width for slot in slots), height - 0.3), fill)
        left = 0.0
        for lines, taken, (width, align, _stacked, shade) in zip(cells, heights, slots, strict=True):
            if shade.fill:
                painter.fillRect(QRectF(left, 0.3, width, height - 0.3), shade.fill)
            x, top = left + PADDING + align * (width - 2 * PADDING), (height - taken) / 2
            for line, own in lines:
                inked = own._replace(colour=shade.text, bold=True) if shade.text else own
                inked.draw(painter, line, x, top + own.size * LEADING / 2, align)
                top += own.size * LEADING
            if left:
                painter.fillRect(QRectF(left - 0.25, 0, 0.5, height), "#b9c0c8")
            left += width
        painter.fillRect(QRectF(0, height - 0.3, left, 0.6), "#8d97a2")

    return Strip(height, paint)


def _heading(texts: list[str], widths: list[float], size: int) -> Strip:
    row = _row(texts, [Slot(width, CENTRE) for width in widths], Type(size, bold=True), "#e8ecf1")

    def paint(painter: QPainter) -> None:
        row.paint(painter)
        painter.fillRect(QRectF(0, -0.5, sum(widths), 1.1), TEXT)

    return Strip(row.height, paint, before=2, keep=True)


def table_strips(table: Table, width: float) -> Iterator[Strip]:
    if not table.columns:
        return
    headings = [column.heading for column in table.columns]
    cells = table.texts()
    for size in SIZES:
        least, natural = _widths(table.columns, cells, Type(size, bold=True))
        if sum(least) <= width:
            break
    if NARROWEST_NAME * size <= (left_over := width - sum(least[1:]) - 1) < least[0]:
        least[0] = left_over
    sides = table.alignments()
    for number, part in enumerate(_parts(least, width)):
        widths = _share([least[at] for at in part], [natural[at] for at in part], width)
        slots = [
            Slot(room, SIDES[sides[at]], table.columns[at].stacked)
            for at, room in zip(part, widths, strict=True)
        ]
        heading = _heading([headings[at] for at in part], widths, size)
        heading.before = 10 if number else 2
        yield heading
        for index, row in enumerate(cells):
            strong = index in table.strong_rows
            shaded = (
                [slot._replace(shade=table.shade(index, at)) for at, slot in zip(part, slots, strict=True)]
                if table.shades
                else slots
            )
            strip = _row([row[at] for at in part], shaded, Type(size, strong), PANEL if strong else "")
            # A short table stays whole, and a long one leaves no row alone on a page.
            strip.keep = index < len(cells) - 1 and (len(cells) <= 8 or index in (0, len(cells) - 2))
            strip.heading = heading
            yield strip
