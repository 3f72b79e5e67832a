"""The system editor: the diagram, the timeline and the list, beside the selected point's form."""

from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QMenu, QTabWidget

from wcdesk.model.language import _
from wcdesk.model.node import ROLE_NAMES
from wcdesk.reports.return_flow.system import Diagram
from wcdesk.views.charts.chart import ChartView
from wcdesk.views.form import Form
from wcdesk.views.pages.page import Page
from wcdesk.views.pages.system_diagram import DiagramView
from wcdesk.views.pages.system_list import PointList
from wcdesk.views.widgets import button, column, label, panel, row, scrolling, side_panel

DIAGRAM_TAB, PERIODS_TAB = 0, 1


class SystemPage(Page):
    add_wanted = Signal(str)

    def __init__(self) -> None:
        super().__init__(_("System diagram"))
        self.import_button = button(_("Import files…"))
        self.add_button = button(_("Add a point"))
        self.arrange_button = button(_("Arrange"))
        self.map_button = button(_("Location map…"))
        roles = QMenu(self)
        for role, name in ROLE_NAMES.items():
            roles.addAction(_(name), partial(self.add_wanted.emit, role))
        self.add_button.setMenu(roles)
        self.add_tools(self.import_button, self.add_button, self.arrange_button, self.map_button)

        self.diagram = DiagramView()
        self._canvas = scrolling(self.diagram)
        self._in_view = ""
        legend = _("Solid line: the lag found. Dashed: none found yet. Drag from ○ to a plant to link them.")
        self.timeline = ChartView()
        self.list = PointList()
        self.tabs = QTabWidget()
        self.tabs.addTab(panel(column(self._canvas, label(legend, "note"), spacing=2)), _("Diagram"))
        self.tabs.addTab(panel(column(self.timeline), margin=6), _("Record periods"))
        editing = _("Double-click a name or capacity to change it, or paste them from Excel with Ctrl+V.")
        self.tabs.addTab(panel(column(self.list, label(editing, "note")), margin=6), _("List"))

        self.form = Form(stacked=True)
        self.hint = label(_("Click a point to see and change its details."), "note")
        self.delete_button = button(_("Delete this point"))
        side = side_panel(column(self.hint, self.form, self.delete_button, None), 232)
        self.body.addLayout(row(self.tabs, side, spacing=12))
        self.diagram.rename_wanted.connect(self.start_renaming)

    def show_diagram(self, diagram: Diagram, selected: str) -> None:
        self.diagram.show_diagram(diagram, selected)
        if selected != self._in_view:
            self._in_view = selected
            QTimer.singleShot(0, self, self._scroll_to_selected)  # Once the canvas has its new size.

    def start_renaming(self) -> None:
        if box := self.form.widgets.get("name"):
            box.setFocus(Qt.FocusReason.TabFocusReason)

    def _scroll_to_selected(self) -> None:
        members = [card.key for card in self.diagram.cards.values() if card.inside == self._in_view != ""]
        for key in [*members[:3], self._in_view]:
            if key in self.diagram.cards:
                place = self.diagram.place_of(key)
                centre = place.center()
                self._canvas.ensureVisible(centre.x(), centre.y(), place.width() // 2, place.height() // 2)
