"""The points on a map, beside a box for each one's position."""

from PySide6.QtWidgets import QBoxLayout, QWidget

from wcdesk.views.charts.chart import ChartView
from wcdesk.views.entry_dialog import EntryDialog
from wcdesk.views.widgets import row


class LocationDialog(EntryDialog):
    def __init__(self, parent: QWidget, title: str, hint: str, save: str) -> None:
        super().__init__(parent, title, hint, save)
        self.map = ChartView()
        self.map.setMinimumSize(520, 440)
        across: QBoxLayout = row(self.map, spacing=12)
        across.addItem(self.parts.takeAt(1))
        self.parts.insertLayout(1, across, 1)
