"""The points on a map, beside a box for each one's position."""

from PySide6.QtWidgets import QWidget

from wcdesk.views.charts.chart import ChartView
from wcdesk.views.entry_dialog import EntryDialog
from wcdesk.views.widgets import row


class LocationDialog(EntryDialog):
    def __init__(self, parent: QWidget, title: str, hint: str, save: str) -> None:
        super().__init__(parent, title, hint, save)
        self.map = ChartView()
        self.map.setMinimumSize(520, 440)
        self.parts.removeWidget(self.boxes)
        self.parts.insertLayout(1, row(self.map, self.boxes, spacing=12), 1)
