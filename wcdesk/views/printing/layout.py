"""Blocks set on A4 pages. Lengths are in 1/96 inch, whatever the device."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from wcdesk.reports.document.blocks import (
    Block,
    Chart,
    Heading,
    PageBreak,
    Row,
    Table,
    Text,
    Title,
    title_of,
    unfolded,
)
from wcdesk.views.charts.drawing import Drawing
from wcdesk.views.charts.marks import pen
from wcdesk.views.lettering import CENTRE, RIGHT, TextStyle
from wcdesk.views.printing.table import Strip, table_strips
from wcdesk.views.theme import ACCENT, ALERT, ALERT_TINT, MUTED, TEXT

PAGE_WIDTH, PAGE_HEIGHT = 794, 1123
SIDE, TOP, BOTTOM = 62, 54, 66
WIDTH, HEIGHT = PAGE_WIDTH - 2 * SIDE, PAGE_HEIGHT - TOP - BOTTOM
CHART_HEIGHT, CHART_GAP = 245, 14
SIGNED_SCALES, APPENDIX_SCALES = (0.95, 0.9, 0.86, 0.82), (0.95, 0.9)
SHORT_SECTION = 4
NOTE = TextStyle(11, colour="#414d5a")
STYLES = {
    "body": (TextStyle(13), 0),
    "conclusion": (TextStyle(14, bold=True), 10),
    "note": (NOTE, 0),
    "warning": (TextStyle(12, bold=True), 8),
    "point": (TextStyle(13), 8),
    "subpoint": (TextStyle(12), 24),
}


@dataclass(frozen=True)
class PrintedPage:
    strips: list[tuple[float, Strip]]
    number: str = ""
    footer: str = ""
    scale: float = 1

    def paint(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for top, strip in self.strips:
            painter.save()
            painter.translate(SIDE, TOP + top * self.scale)
            painter.scale(self.scale, self.scale)
            strip.paint(painter)
            painter.restore()
        letters, middle = TextStyle(10, colour=MUTED), PAGE_HEIGHT - BOTTOM + 24
        letters.draw(painter, letters.elided(self.footer, WIDTH - 60), SIDE, middle)
        letters.draw(painter, self.number, SIDE + WIDTH, middle, RIGHT)


def _lines(
    text: str, letters: TextStyle, indent: float, bullet: str, before: float, width: float
) -> list[Strip]:
    start = indent + (letters.width(bullet) + 5 if bullet else 0)
    lines = letters.wrap(text, width - start)

    def paint(index: int, painter: QPainter) -> None:
        if bullet and not index:
            letters.draw_lines(painter, [bullet], indent, 0)
        letters.draw_lines(painter, [lines[index]], start, 0)

    last = len(lines) - 1
    return [
        Strip(letters.leading, partial(paint, at), 0 if at else before, at < last and at in (0, last - 1))
        for at in range(len(lines))
    ]


def _conclusion(text: str, alarm: bool, width: float) -> Strip:
    letters, inset = STYLES["conclusion"]
    lines = letters.wrap(text, width - 2 * inset)
    height = len(lines) * letters.leading + 14

    def paint(painter: QPainter) -> None:
        painter.fillRect(QRectF(0, 0, width, height), ALERT_TINT if alarm else "#eef3f9")
        painter.fillRect(QRectF(0, 0, 3, height), ALERT if alarm else ACCENT)
        if alarm:  # A frame, which a black-and-white printer keeps.
            painter.setPen(pen(ALERT, 2))
            painter.drawRect(QRectF(1, 0, width - 2, height))
        letters.draw_lines(painter, lines, inset + 2, 7)

    return Strip(height, paint, before=5)


def _title(title: Title, width: float) -> Strip:
    big, small, post = TextStyle(23, bold=True), TextStyle(12), TextStyle(11)
    cell = min(62.0, width / 2 / max(len(title.approvers), 1))
    box = cell * len(title.approvers)
    posts = [post.wrap(name, cell - 6) for name in title.approvers]
    band = max(map(len, posts), default=0) * post.leading + 5
    lines = big.wrap(title.text, width - box - 12)
    notes = small.wrap(title.subtitle, width - box - 12) if title.subtitle else []
    height = max(len(lines) * big.leading + len(notes) * small.leading + 2, band + 46 if box else 0) + 8

    def paint(painter: QPainter) -> None:
        big.draw_lines(painter, lines, 0, 0)
        small.draw_lines(painter, notes, 0, len(lines) * big.leading + 2)
        for index, name in enumerate(posts):
            left = width - box + index * cell
            post.draw_lines(painter, name, left + cell / 2, (band - len(name) * post.leading) / 2, CENTRE)
            painter.setPen(pen(TEXT, 0.8))
            painter.drawRects([QRectF(left, 0, cell, band), QRectF(left, band, cell, 46)])
        painter.fillRect(QRectF(0, height - 1.6, width, 1.6), TEXT)

    return Strip(height, paint, before=14, keep=True)


def _caption(table: Table, width: float) -> Strip:
    letters, unit = TextStyle(12, bold=True), table.unit_note
    lines = letters.wrap(table.title, width - NOTE.width(unit) - 12) if table.title or unit else []

    def paint(painter: QPainter) -> None:
        letters.draw_lines(painter, lines, 0, 0)
        NOTE.draw(painter, unit, width, (len(lines) - 0.5) * letters.leading, RIGHT)

    return Strip(len(lines) * letters.leading, paint, before=7 if table.title else 3, keep=True)


def chart_on_paper(chart: Chart, across: int = 1, width: float = WIDTH) -> Drawing:
    width = (width - CHART_GAP * (across - 1)) / across
    return Drawing(chart, width, min(CHART_HEIGHT * chart.height, HEIGHT - 120), 10)


def _charts(charts: Sequence[Chart], width: float) -> Strip:
    drawings = [chart_on_paper(chart, len(charts), width) for chart in charts]

    def paint(painter: QPainter) -> None:
        for drawing in drawings:
            drawing.paint(painter)
            painter.translate(drawing.width + CHART_GAP, 0)

    return Strip(max((drawing.height for drawing in drawings), default=0), paint, before=9)


def _strips(block: Block, width: float) -> Iterator[Strip]:
    match block:
        case Title():
            yield _title(block, width)
        case Heading():
            size, bullet, before = (15, "□", 13) if block.level == 1 else (13, "", 11)
            yield from (
                replace(strip, keep=True)
                for strip in _lines(block.text, TextStyle(size, True), 0, bullet, before, width)
            )
        case Text(style="conclusion" | "alarm"):
            yield _conclusion(block.text, block.style == "alarm", width)
        case Text():
            yield from _lines(block.text, *STYLES[block.style], block.bullet, 4, width)
        case Table():
            yield _caption(block, width)
            yield from table_strips(block, width)
        case Chart():
            yield _charts([block], width)
        case Row():
            yield _charts(block.charts, width)


def _flow(strips: list[Strip], height: float) -> Iterator[PrintedPage]:
    placed: list[tuple[float, Strip]] = []
    top = 0.0
    for index, strip in enumerate(strips):
        needed, last = strip.before + strip.height, index
        if not index or not strips[index - 1].keep:
            while strips[last].keep and last + 1 < len(strips) and needed < height / 2:
                last += 1
                needed += strips[last].before + strips[last].height
        if placed and top + needed > height:
            yield PrintedPage(placed)
            placed, top = ([(0.0, strip.heading)], strip.heading.height) if strip.heading else ([], 0.0)
        top += strip.before if placed else 0
        placed.append((top, strip))
        top += strip.height
    if placed:
        yield PrintedPage(placed)


def _set(blocks: list[Block], width: float) -> list[Strip]:
    strips: list[Strip] = []
    for block in blocks:
        own = list(_strips(block, width))
        if isinstance(block, Text) and block.style == "note" and strips:
            # A note stays with what it explains; under a heading, both stay with what follows.
            own[-1].keep, strips[-1].keep = strips[-1].keep, True
        elif isinstance(block, Table) and not block.title and strips:
            strips[-1].keep = True  # What is above it says what it is.
        strips += own
    return strips


def _pages(blocks: list[Block], scales: Sequence[float]) -> list[PrintedPage]:
    """A short section is set a little smaller if that saves a page."""
    pages = list(_flow(_set(blocks, WIDTH), HEIGHT))
    for scale in scales if 1 < len(pages) <= SHORT_SECTION else ():
        if len(smaller := list(_flow(_set(blocks, WIDTH / scale), HEIGHT / scale))) < len(pages):
            return [replace(page, scale=scale) for page in smaller]
    return pages


def lay_out(blocks: Sequence[Block]) -> list[PrintedPage]:
    sections: list[list[Block]] = [[]]
    for block in unfolded(blocks):
        if isinstance(block, PageBreak):
            sections.append([])
        else:
            sections[-1].append(block)
    pages = _pages(sections[0], SIGNED_SCALES)
    pages += [page for section in sections[1:] for page in _pages(section, APPENDIX_SCALES)]
    pages, footer = pages or [PrintedPage([])], title_of(blocks).footer
    return [replace(page, number=f"{at} / {len(pages)}", footer=footer) for at, page in enumerate(pages, 1)]
