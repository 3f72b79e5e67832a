"""A table on the screen: it sorts, copies into Excel and 한글, and formats only the rows in view."""

import csv
import io
from datetime import date

import numpy as np
from PySide6.QtCore import (
    QMimeData,
    QModelIndex,
    QRect,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QAction, QKeySequence, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from wcdesk.model.language import _
from wcdesk.reports.document.blocks import Cell, Column, Table, is_blank
from wcdesk.reports.document.csv_file import as_text
from wcdesk.reports.document.html_table import html_table
from wcdesk.views.lettering import CENTRE, LEFT, RIGHT, TextStyle
from wcdesk.views.table_model import TableModel
from wcdesk.views.theme import ACCENT, GRID, PAPER, SELECTED, TEXT, font

LETTERS = TextStyle(13)
ROW_HEIGHT, LINE_HEIGHT, PADDING, WIDEST = 27, 17, 18, 420
SNUG, SNUG_HEADING, INDENT, MARGIN = 10, 14, 8, 4
CUT_PROSE, WRAPPED_PROSE = 170, 60
ROWS_IN_VIEW = 14
SIDES = {"left": LEFT, "centre": CENTRE, "right": RIGHT}


def _for_excel(column: Column, cell: Cell) -> str:
    if is_blank(cell):
        return ""
    if isinstance(cell, str):
        return as_text(cell)
    return str(cell) if isinstance(cell, date) else column.text(cell).replace(",", "")


class TableView(QTableView):
    """Row numbers in its signals and methods are the table's own, however the user has sorted it."""

    row_selected = Signal(int)
    """The first selected row, or -1."""
    row_activated = Signal(int)

    def __init__(self, model: TableModel | None = None) -> None:
        super().__init__()
        self._model = model or TableModel()
        self._model.setParent(self)
        self._widths: list[list[float]] = []
        self._texts: list[set[str]] = []
        self._letters = LETTERS
        self.setModel(self._model)
        self.setFont(font(LETTERS.size))
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header = self.horizontalHeader()
        header.setFont(font(LETTERS.size))
        header.setHighlightSections(False)
        header.setMinimumSectionSize(SNUG_HEADING)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        self.setSortingEnabled(True)
        copy = QAction(_("Copy for Excel or a word processor"), self)
        copy.setShortcut(QKeySequence.StandardKey.Copy)
        copy.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        copy.triggered.connect(self.copy)
        self.addAction(copy)
        self.addAction(_("Copy the whole table"), self._copy_all)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.selectionModel().selectionChanged.connect(self._selected)
        self.activated.connect(self._activated)

    @property
    def table(self) -> Table:
        return self._model.table

    def show_table(self, table: Table) -> None:
        header = self.horizontalHeader()
        if list(table.columns) != list(self.table.columns):
            header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._model.show_table(table)
        self._model.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
        self.setAccessibleName(table.title)
        self._measure()
        self._fit()
        self.updateGeometry()

    def selected_rows(self) -> list[int]:
        spans = self.selectionModel().selection()
        positions = {at for span in spans for at in range(span.top(), span.bottom() + 1)}  # type: ignore[attr-defined]
        return [self._model.order[at] for at in sorted(positions)]

    def select_row(self, row: int) -> None:
        self.selectRow(self._model.order.index(row))

    def copy(self) -> None:
        """The selected rows, or all of them, under their headings."""
        self._copy(self.selected_rows() or self._model.order)

    def _copy_all(self) -> None:
        self._copy(self._model.order)

    def _copy(self, rows: list[int]) -> None:
        columns, text = self.table.columns, io.StringIO()
        writer = csv.writer(text, dialect="excel-tab", lineterminator="\n")
        writer.writerow(as_text(" ".join(column.heading.split())) for column in columns)
        writer.writerows(map(_for_excel, columns, self.table.rows[row]) for row in rows)
        data = QMimeData()
        data.setText(text.getvalue())
        data.setHtml(html_table(self.table, rows))  # 한글 and Word paste this one, as a table.
        QApplication.clipboard().setMimeData(data)

    def _selected(self) -> None:
        self.row_selected.emit(next(iter(self.selected_rows()), -1))

    def _activated(self, index: QModelIndex) -> None:
        self.row_activated.emit(self._model.order[index.row()])

    def _measure(self) -> None:
        """The columns' widths from a sample of the rows: roomy, snug, with prose cut short, and wrapped."""
        rows = self.table.rows
        sample = [*rows[:: len(rows) // 60 + 1], *rows[-1:]]
        self._letters, sides = LETTERS._replace(bold=bool(self.table.strong_rows)), self._model.alignments
        self._widths, self._texts = [], []
        for at, column in enumerate(self.table.columns):
            texts = {column.text(row[at]) for row in sample}
            heading = max(map(LETTERS.width, column.heading.split("\n")))
            longest = sorted((line for text in texts for line in text.splitlines()), key=len)[-8:]
            wraps = any(isinstance(row[at], str) for row in sample)
            pieces = [piece for line in longest for piece in line.split()] if wraps else longest
            full, word = (
                min(max(map(self._letters.width, parts), default=0), WIDEST)
                + INDENT * self._model.indented(at)
                for parts in (longest, pieces)
            )
            cut = min(full, CUT_PROSE) if sides[at] == "left" else full
            wrapped = min(cut, max(word, WRAPPED_PROSE)) if sides[at] == "left" else word
            tight = (max(width + SNUG, heading + SNUG_HEADING) for width in (full, cut, wrapped))
            self._widths.append([max(full, heading) + PADDING, *tight])
            self._texts.append(texts)

    def _fit(self) -> None:
        """Share out the spare width, or tighten only as far as it takes. Scrolling is the last resort."""
        if not self._widths:
            return
        room, steps = self.viewport().width(), np.array(self._widths).T
        fitting = next((at for at, step in enumerate(steps) if step.sum() <= room), None)
        if fitting is None:
            widths = steps[-2]
        else:
            give = steps[fitting - 1] - steps[fitting] if fitting else np.ones(len(self._widths))
            widths = steps[fitting] + give * (room - steps[fitting].sum()) / give.sum()
        lines = 1
        for at, width in enumerate(np.diff(widths.cumsum().round(), prepend=0)):
            self.setColumnWidth(at, int(width))
            wrapping = self.wordWrap() and fitting == len(steps) - 1 and steps[-1, at] < steps[-2, at]
            for text in self._texts[at]:
                lines = max(
                    lines, len(self._letters.wrap(text, width - SNUG) if wrapping else text.splitlines())
                )
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT + LINE_HEIGHT * (min(lines, 4) - 1))

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt's own painting asks Python ten questions a cell, and waits for a busy thread at each."""
        area, chosen, order = event.rect(), set(self.selected_rows()), self._model.order
        height, columns = self.verticalHeader().defaultSectionSize(), range(len(self.table.columns))
        spans = [(self.columnViewportPosition(at), self.columnWidth(at)) for at in columns]
        if (first := self.rowAt(area.top())) < 0:
            return
        with QPainter(self.viewport()) as painter:
            for position in range(first, min(first + area.height() // height + 2, len(order))):
                top = self.rowViewportPosition(position)
                for at, (left, width) in enumerate(spans):
                    if area.intersects(cell := QRect(left, top, width, height)):
                        self._paint_cell(painter, cell, order[position], at, order[position] in chosen)
            if self.hasFocus() and chosen:
                painter.setPen(ACCENT)
                painter.drawRect(self.visualRect(self.currentIndex()).adjusted(0, 0, -1, -1))

    def _paint_cell(self, painter: QPainter, cell: QRect, row: int, at: int, chosen: bool) -> None:
        table = self.table
        fill, colour = (SELECTED, TEXT) if chosen else table.shade(row, at)
        painter.fillRect(cell, GRID)
        painter.fillRect(cell.adjusted(0, 0, -1, -1), fill or PAPER)
        letters = TextStyle(LETTERS.size, row in table.strong_rows, colour or TEXT)
        indent = INDENT if self._model.indented(at) else 0
        text, room = table.columns[at].text(table.rows[row][at]), cell.width() - indent - 2 * MARGIN
        lines = letters.wrap(text, room) if self.wordWrap() else text.splitlines()
        last = (cell.height() - ROW_HEIGHT) // LINE_HEIGHT
        if len(lines) > last + 1:
            lines[last:] = [text if last == 0 else " ".join(lines[last:])]
        side = SIDES[self._model.alignments[at]]
        x, y = (
            cell.left() + indent + MARGIN + side * room,
            cell.center().y() - (len(lines) - 1) * LINE_HEIGHT / 2,
        )
        for number, line in enumerate(lines):
            shown = line if letters.width(line) <= room else letters.elided(line, room)
            letters.draw(painter, shown, x, y + number * LINE_HEIGHT, side)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        super().resizeEvent(event)
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        rows = min(len(self.table.rows), ROWS_IN_VIEW) * self.verticalHeader().defaultSectionSize()
        bar = 12 * (self.horizontalHeader().length() > self.viewport().width())
        return QSize(480, self.horizontalHeader().sizeHint().height() + rows + bar + 2)

    def minimumSizeHint(self) -> QSize:
        return QSize(120, min(self.sizeHint().height(), 90))
