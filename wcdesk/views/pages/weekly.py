"""The week's routine on one page: files in, one button, the open questions, the forecast and the record."""

from PySide6.QtWidgets import QSizePolicy, QTabWidget, QWidget

from wcdesk.model.language import _
from wcdesk.views.document import DocumentView, label
from wcdesk.views.pages.page import Page
from wcdesk.views.pages.questions import QuestionList
from wcdesk.views.table import TableView
from wcdesk.views.widgets import button, column, panel, row, side_panel


class WeeklyPage(Page):
    def __init__(self, rain_entry: QWidget) -> None:
        super().__init__(_("Weekly run"))
        self.source = label()
        self.source.setMargin(4)
        self.source.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.files_button = button(_("Files…"))
        self.folder_button = button(_("Folder…"))
        self.clear_button = button(_("Clear"))
        self.go_button = button(_("Forecast this week"), kind="primary")
        inlet = row(self.source, self.clear_button, self.files_button, self.folder_button, self.go_button)
        self.inlet = panel(inlet, "drop", 5)
        self.frame.insertWidget(1, self.inlet)
        self.compare_button = button(_("Run the full comparison"))
        self.report_button = button(_("Open the report"))
        for part in (self.compare_button, self.report_button):
            self.tools.addWidget(part)
        self.compare_button.hide()

        self.forecast = DocumentView()
        hint = label(_("12 or 5~20 (mm), 60%, or 0 for dry."), "note")
        self.rain_panel = side_panel(
            column(label(_("Rain outlook"), "subheading"), hint, rain_entry, None, spacing=4), 210
        )
        self.questions = QuestionList()
        self.history, self.scores = TableView(), TableView()
        self.reprint_button = button(_("Print again…"))
        self.copy_buttons = {".pdf": button("PDF…"), ".docx": button("Word…")}
        history_note = label(_("An issued report prints again exactly as it was."), "note")
        history_note.setSizePolicy(self.source.sizePolicy())

        self.tabs = QTabWidget()
        record = column(row(history_note, *self.copy_buttons.values(), self.reprint_button))
        record.addWidget(self.history, 3)
        record.addWidget(self.scores, 2)
        self.tabs.addTab(panel(row(self.forecast, self.rain_panel), margin=4), _("Outlook"))
        self.tabs.addTab(panel(column(self.questions), margin=4), "")
        self.tabs.addTab(panel(record, margin=4), _("Issued forecasts"))
        self.body.addWidget(self.tabs)

    def show_question_count(self, count: int) -> None:
        self.tabs.setTabText(1, _("Open questions ({count})", count=count))
