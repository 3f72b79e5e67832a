"""A table on the screen: it sorts, copies into Excel and 한글, and formats only the rows in view."""

import csv
import html
import io
from datetime import date
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QMimeData,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QAction, QColor, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView, QWidget

from wcdesk.model.language import _
from wcdesk.reports.document.blocks import Cell, Column, Table, is_blank
from wcdesk.reports.document.csv_file import as_text
from wcdesk.reports.document.html_table import html_table
from wcdesk.views.lettering import Type
from wcdesk.views.theme import font

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
LETTERS = Type(13)
ROW_HEIGHT, PADDING, WIDEST = 27, 18, 420
SNUG, SNUG_HEADING, INDENT = 9, 14, 8
CUT_PROSE, WRAPPED_PROSE = 170, 60
ROWS_IN_VIEW = 14
SIDES = {
    "left": Qt.AlignmentFlag.AlignLeft,
    "centre": Qt.AlignmentFlag.AlignHCenter,
    "right": Qt.AlignmentFlag.AlignRight,
}


def _rank(cell: Cell) -> tuple[int, Any]:
    return (2, cell) if isinstance(cell, str) else (1, str(cell)) if isinstance(cell, date) else (0, cell)


def _for_excel(column: Column, cell: Cell) -> str:
    if is_blank(cell):
        return ""
    if isinstance(cell, str):
        return as_text(cell)
    return str(cell) if isinstance(cell, date) else column.text(cell).replace(",", "")


class TableModel(QAbstractTableModel):
    table = Table("", [], [])
    order: list[int] = []
    """The table's row at each position."""

    def show_table(self, table: Table) -> None:
        self.beginResetModel()
        self.table, self.order = table, list(range(len(table.rows)))
        self._alignments = table.alignments()
        self.endResetModel()

    def rowCount(self, parent: Index = QModelIndex()) -> int:
        return len(self.order)

    def columnCount(self, parent: Index = QModelIndex()) -> int:
        return len(self.table.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Horizontal and section < len(self.table.columns):
            if role == Role.DisplayRole:
                return self.table.columns[section].heading
            if role == Role.TextAlignmentRole:
                return self._alignment(section)
        return None

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        return SIDES[self._alignments[column]] | Qt.AlignmentFlag.AlignVCenter

    def indented(self, column: int) -> bool:
        """Whether its text would otherwise touch the numbers to its left."""
        return column > 0 and self._alignments[column - 1 : column + 1] == ["right", "left"]

    def data(self, index: Index, role: int = 0) -> Any:
        if role == 0:  # The display role; comparing with the enumeration costs more than the rest.
            column = index.column()
            return self.table.columns[column].text(self.table.rows[self.order[index.row()]][column])
        if role == Role.TextAlignmentRole:
            return self._alignment(index.column())
        if role == 1 and self.indented(index.column()):  # The decoration role: an unseen icon is the indent.
            return QColor(Qt.GlobalColor.transparent)
        if role == Role.FontRole and self.order[index.row()] in self.table.strong_rows:
            return font(LETTERS.size, bold=True)
        if role in (Role.BackgroundRole, Role.ForegroundRole) and self.table.shades:
            shade = self.table.shade(self.order[index.row()], index.column())
            colour = shade.fill if role == Role.BackgroundRole else shade.text
            return QColor(colour) if colour else None
        if role == Role.ToolTipRole and len(text := self.data(index)) > 12:
            return f"<p>{html.escape(text)}</p>"
        return None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """Blanks go last either way. No column restores the table's own order."""
        self.layoutAboutToBeChanged.emit()
        before, rows = self.order, self.table.rows
        self.order = list(range(len(rows)))
        if 0 <= column < len(self.table.columns):
            filled = [row for row in self.order if not is_blank(rows[row][column])]
            filled.sort(key=lambda row: _rank(rows[row][column]), reverse=order == order.DescendingOrder)
            self.order = filled + sorted(set(self.order) - set(filled))
        if held := self.persistentIndexList():
            position = {row: at for at, row in enumerate(self.order)}
            self.changePersistentIndexList(
                held, [self.index(position[before[i.row()]], i.column()) for i in held]
            )
        self.layoutChanged.emit()


class TableView(QTableView):
    """Row numbers in its signals and methods are the table's own, however the user has sorted it."""

    row_selected = Signal(int)
    """The first selected row, or -1."""
    row_activated = Signal(int)

    def __init__(self, parent: QWidget | None = None, model: TableModel | None = None) -> None:
        super().__init__(parent)
        self._model = model or TableModel()
        self._model.setParent(self)
        self._widths: list[list[float]] = []
        self._texts: list[set[str]] = []
        self._letters = LETTERS
        self.setModel(self._model)
        self.setFont(font(LETTERS.size))
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setIconSize(QSize(1, 1))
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
        self._letters, sides = LETTERS._replace(bold=bool(self.table.strong_rows)), self.table.alignments()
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
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT + 17 * (min(lines, 4) - 1))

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
