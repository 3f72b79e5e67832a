"""The quality review: the record with its flags, the decisions, and what was done so far."""

from functools import cached_property

from PySide6.QtWidgets import QCheckBox, QSizePolicy, QTabWidget

from wcdesk.model.language import _
from wcdesk.views.charts.chart import ChartView
from wcdesk.views.document import DocumentView
from wcdesk.views.form import Form
from wcdesk.views.pages.page import Page
from wcdesk.views.pages.quality_changes import ChangesTab
from wcdesk.views.pages.quality_chart import RecordChart
from wcdesk.views.table import TableView
from wcdesk.views.widgets import TextBox, button, column, label, panel, row, side_panel

VALUES_TAB, CHANGES_TAB, GAPS_TAB, STATISTICS_TAB, LOG_TAB, NOTES_TAB = range(6)


class QualityPage(Page):
    def __init__(self) -> None:
        super().__init__(_("Quality review"))
        self.quantity = Form()
        self.quantity.setMinimumWidth(220)
        self.tools.addWidget(self.quantity)
        self.chart = RecordChart()
        self.queue = TableView()
        self.all_flags = QCheckBox(_("List settled values too"))
        self.selection = label("", "subheading")
        self.selection.setIndent(0)
        self.range = Form()
        self.reason = TextBox(_("Reason (optional)"))
        self.keep_button = button(_("Keep as measured"), kind="primary")
        self.refill_button = button("")
        self.value = TextBox(_("Type a value"))
        self.type_button = button(_("Apply"))
        self.value.returnPressed.connect(self.type_button.click)
        for part in (self.chart, self.queue):
            part.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.chart.setMinimumHeight(180)
        self.queue.setMinimumHeight(84)
        record = column((self.chart, 5), (self.queue, 3), spacing=4)
        typing = row(self.value, self.type_button)
        decide = column(
            self.selection,
            self.keep_button,
            self.refill_button,
            typing,
            self.reason,
            self.range,
            self.all_flags,
            None,
        )

        self._changes_frame = column()
        self.gap_map = ChartView()
        self.statistics = DocumentView()
        self.log = TableView()
        self.events = TableView()
        self.event_day = Form()
        self.event_text = TextBox(_("What happened, such as a meter change"))
        self.add_event_button = button(_("Add the note"))
        self.event_text.returnPressed.connect(self.add_event_button.click)
        self.remove_event_button = button(_("Delete"))
        noting = row(self.event_day, self.event_text, self.add_event_button, self.remove_event_button)

        self.tabs = QTabWidget()
        for name, layout in {
            _("Odd values"): row(record, side_panel(decide, 208), spacing=12),
            _("New levels and shutdowns"): self._changes_frame,
            _("Gap map"): column(self.gap_map, label(_("Click a day to review it."), "note")),
            _("Statistics"): column(self.statistics),
            _("Correction log"): column(self.log),
            _("Event notes"): column(noting, self.events),
        }.items():
            self.tabs.addTab(panel(layout), name)
            layout.setContentsMargins(0, 6, 0, 0)
        self.body.addWidget(self.tabs)
        # At the foot: above, it would push Keep under a pointer that has just pressed Replace.
        self.frame.addWidget(self.stale_banner)

    @cached_property
    def changes(self) -> ChangesTab:
        """Made when first wanted, as the whole page at once would stall the window."""
        self._changes_frame.addWidget(tab := ChangesTab())
        return tab
