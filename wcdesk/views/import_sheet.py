"""A sheet as Excel shows it, tinted by what the importer took each cell for."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QBoxLayout, QHeaderView, QTableView

from wcdesk.model.language import N_, _
from wcdesk.model.mapping import Mark
from wcdesk.views.table_model import Index, Role
from wcdesk.views.theme import MUTED, PAPER, RULE, font
from wcdesk.views.widgets import caption, plain_tip, row

TINTS = {Mark.DATE: "#fde9c4", Mark.NAME: "#d9efdc", Mark.VALUE: "#e1edfa", Mark.UNUSED: PAPER}
MARK_NAMES = {
    Mark.DATE: N_("Dates"),
    Mark.NAME: N_("Names"),
    Mark.VALUE: N_("Values"),
    Mark.UNUSED: N_("Not used"),
}


class _Cells(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.marks = np.zeros((0, 0), np.int8)
        self.text: Callable[[int, int], str] = lambda row, column: ""
        self.letters: Callable[[int], str] = str

    def rowCount(self, parent: Index = QModelIndex()) -> int:
        return int(self.marks.shape[0])

    def columnCount(self, parent: Index = QModelIndex()) -> int:
        return int(self.marks.shape[1])

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role != 0:
            return None
        return self.letters(section) if orientation == Qt.Orientation.Horizontal else section + 1

    def data(self, index: Index, role: int = 0) -> Any:
        at = index.row(), index.column()
        if role == 0:
            return self.text(*at)[:200]
        if role == Role.BackgroundRole:
            return QColor(TINTS[self.marks[at]])
        if role == Role.ForegroundRole and not self.marks[at]:
            return QColor(MUTED)
        return plain_tip(self.text(*at)[:500]) if role == Role.ToolTipRole else None


class SheetView(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.cells = _Cells(self)
        self.setModel(self.cells)
        self.setAccessibleName(_("Sheet"))
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        for widget in (self, self.horizontalHeader(), self.verticalHeader()):
            widget.setFont(font(12))
        self.horizontalHeader().setDefaultSectionSize(108)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(23)

    def show_cells(
        self, marks: np.ndarray, text: Callable[[int, int], str], letters: Callable[[int], str]
    ) -> None:
        self.cells.beginResetModel()
        self.cells.marks, self.cells.text, self.cells.letters = marks, text, letters
        self.cells.endResetModel()

    def chosen_cell(self) -> tuple[int, int] | None:
        return next(((index.row(), index.column()) for index in self.selectedIndexes()), None)


def legend() -> QBoxLayout:
    swatches = [caption(_(name), "note") for name in MARK_NAMES.values()]
    for mark, swatch in zip(MARK_NAMES, swatches, strict=True):
        swatch.setStyleSheet(f"background: {TINTS[mark]}; border: 1px solid {RULE}; padding: 2px 8px;")
    return row(*swatches, spacing=4)
