"""A table on paper: column widths that fit the page, and one strip for each row."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from wcdesk.reports.document.blocks import Column, Table
from wcdesk.reports.document.typography import HEADING_FILL, RULE_COLOUR, TableCell, table_cells
from wcdesk.views.lettering import CENTRE, LEFT, RIGHT, TextStyle, words
from wcdesk.views.theme import PANEL, TEXT

SIZES = (12, 11, 10)
SMALL = TextStyle(10)
PADDING, LEADING = 4, 1.25
NARROWEST_PROSE = 9
"""In characters' heights: a long text is wrapped, but no narrower than this."""
NARROWEST_NAME = 6
"""The first column is wrapped down to this before the table is cut in parts."""
MAX_LINES = 40
SIDES = {"left": LEFT, "centre": CENTRE, "right": RIGHT}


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
    columns: Sequence[Column], cells: list[list[TableCell]], letters: TextStyle
) -> tuple[list[float], list[float]]:
    """The least and the natural width of each column."""
    least, natural = [], []
    for at, column in enumerate(columns):
        lines = {(line, index > 0) for row in cells for index, line in enumerate(row[at].text.splitlines())}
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


def _lines(cell: TableCell, width: float, size: int) -> list[tuple[str, TextStyle]]:
    letters, (first, *rest) = TextStyle(size, cell.bold), cell.text.splitlines() or [""]
    styled = [(first, letters), *((line, SMALL if cell.stacked else letters) for line in rest)]
    lines = [(part, own) for line, own in styled for part in own.wrap(line, width - 2 * PADDING)]
    return lines if len(lines) <= MAX_LINES else [*lines[:MAX_LINES], ("…", letters)]


def _row(row: list[TableCell], widths: list[float], size: int, is_heading: bool = False) -> Strip:
    cells = [_lines(cell, width, size) for cell, width in zip(row, widths, strict=True)]
    heights = [sum(own.size * LEADING for _line, own in lines) for lines in cells]
    height = max(heights) + 6

    def paint(painter: QPainter) -> None:
        if row[0].bold:
            painter.fillRect(QRectF(0, 0.3, sum(widths), height - 0.3), HEADING_FILL if is_heading else PANEL)
        left = 0.0
        for lines, taken, width, cell in zip(cells, heights, widths, row, strict=True):
            shade, align = cell.shade, SIDES[cell.side]
            if shade.fill and not is_heading:
                painter.fillRect(QRectF(left, 0.3, width, height - 0.3), shade.fill)
            x, top = left + PADDING + align * (width - 2 * PADDING), (height - taken) / 2
            for line, own in lines:
                inked = own._replace(colour=shade.text, bold=True) if shade.text else own
                inked.draw(painter, line, x, top + own.size * LEADING / 2, align)
                top += own.size * LEADING
            if left:
                painter.fillRect(QRectF(left - 0.25, 0, 0.5, height), "#b9c0c8")
            left += width
        painter.fillRect(QRectF(0, height - 0.3, left, 0.6), RULE_COLOUR)
        if is_heading:
            painter.fillRect(QRectF(0, -0.5, left, 1.1), TEXT)

    return Strip(height, paint)


def table_strips(table: Table, width: float) -> Iterator[Strip]:
    if not table.columns:
        return
    headings, *cells = table_cells(table)
    for size in SIZES:
        least, natural = _widths(table.columns, cells, TextStyle(size, bold=True))
        if sum(least) <= width:
            break
    if NARROWEST_NAME * size <= (left_over := width - sum(least[1:]) - 1) < least[0]:
        least[0] = left_over
    for number, part in enumerate(_parts(least, width)):
        widths = _share([least[at] for at in part], [natural[at] for at in part], width)
        heading = _row([headings[at] for at in part], widths, size, is_heading=True)
        heading.before, heading.keep = 10 if number else 2, True
        yield heading
        for index, row in enumerate(cells):
            strip = _row([row[at] for at in part], widths, size)
            # A short table stays whole, and a long one leaves no row alone on a page.
            strip.keep = index < len(cells) - 1 and (len(cells) <= 8 or index in (0, len(cells) - 2))
            strip.heading = heading
            yield strip
