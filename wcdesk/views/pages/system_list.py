"""The list of points, in which names and capacities are typed or pasted."""

import csv
import io
import unicodedata
from typing import Any

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication

from wcdesk.model.language import _
from wcdesk.reports.return_flow.system import EDITABLE_COLUMNS
from wcdesk.views.table import TableView
from wcdesk.views.table_model import Index, Role, TableModel


class _EditableModel(TableModel):
    typed = Signal(object, str)

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() < len(EDITABLE_COLUMNS) else flags

    def data(self, index: Index, role: int = 0) -> Any:
        if role != Role.EditRole:
            return super().data(index, role)
        cell = self.table.rows[self.order[index.row()]][index.column()]
        return f"{cell:.10g}" if isinstance(cell, float) else cell or ""

    def setData(self, index: Index, value: Any, role: int = 2) -> bool:
        self.typed.emit(index, value)
        return True


class PointList(TableView):
    entered = Signal(object, int, object)
    """The table's rows from the first that is meant on, the first column, and the rows of text."""

    def __init__(self) -> None:
        super().__init__(model=(model := _EditableModel()))
        model.typed.connect(lambda index, text: self._enter(index, [[text]]))
        self.setEditTriggers(self.editTriggers() | self.EditTrigger.SelectedClicked)
        self.addAction(_("Paste"), self.paste)

    def paste(self) -> None:
        rows = csv.reader(io.StringIO(QApplication.clipboard().text(), newline=""), dialect="excel-tab")
        self._enter(self.currentIndex(), [row for row in rows if row])

    def _enter(self, index: Index, rows: list[list[str]]) -> None:
        texts = [[unicodedata.normalize("NFC", text).strip() for text in row] for row in rows]
        self.entered.emit(self._model.order[max(index.row(), 0) :], max(index.column(), 0), texts)

    def event(self, event: QEvent) -> bool:
        """Elsewhere in the window, Ctrl+V imports a table."""
        if isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Paste):
            if event.type() == QEvent.Type.KeyPress:
                self.paste()
            event.accept()
            return True
        return super().event(event)
