"""A table's rows in the order that the user has sorted them."""

from datetime import date
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from wcdesk.reports.document.blocks import Cell, Table, is_blank
from wcdesk.views.widgets import plain_tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
HEADING_SIDES = {
    "left": Qt.AlignmentFlag.AlignLeft,
    "centre": Qt.AlignmentFlag.AlignHCenter,
    "right": Qt.AlignmentFlag.AlignRight,
}


def _rank(cell: Cell) -> tuple[int, Any]:
    return (2, cell) if isinstance(cell, str) else (1, str(cell)) if isinstance(cell, date) else (0, cell)


class TableModel(QAbstractTableModel):
    table = Table("", [], [])
    order: list[int] = []
    """The table's row at each position."""

    def show_table(self, table: Table) -> None:
        self.beginResetModel()
        self.table, self.order = table, list(range(len(table.rows)))
        self.alignments = table.alignments()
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
                return HEADING_SIDES[self.alignments[section]] | Qt.AlignmentFlag.AlignVCenter
        return None

    def indented(self, column: int) -> bool:
        """Whether its text would otherwise touch the numbers to its left."""
        return column > 0 and self.alignments[column - 1 : column + 1] == ["right", "left"]

    def data(self, index: Index, role: int = 0) -> Any:
        if role == 0:  # The display role; comparing with the enumeration costs more than the rest.
            column = index.column()
            return self.table.columns[column].text(self.table.rows[self.order[index.row()]][column])
        if role == Role.ToolTipRole and len(text := self.data(index)) > 12:
            return plain_tip(text)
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
