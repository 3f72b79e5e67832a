"""The week at a glance, with its files in at the top, its open questions and the record of issues."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QPushButton, QSizePolicy, QTabWidget, QWidget

from wcdesk.model.language import _
from wcdesk.reports.document.blocks import Block, Heading, Text
from wcdesk.reports.return_flow.weekly import WeeklySummary
from wcdesk.views.charts.chart import ChartView
from wcdesk.views.document import DocumentView
from wcdesk.views.pages.forecast import rain_hint
from wcdesk.views.pages.page import Page
from wcdesk.views.pages.questions import QuestionList
from wcdesk.views.pages.report import SaveButtons
from wcdesk.views.table import TableView
from wcdesk.views.widgets import button, caption, column, label, panel, plain_tip, restyle, row

NOTES_WIDTH = 300
LEAST_CHART_HEIGHT = 130


class _FillingChart(ChartView):
    def sizeHint(self) -> QSize:
        """It takes the height that the grid leaves."""
        return self.minimumSize()


class WeeklyPage(Page):
    def __init__(self, rain_entry: QWidget) -> None:
        super().__init__(_("Weekly run"))
        self.source = caption(kind="note")
        self.source.setMaximumWidth(330)
        self.clear_button = button(_("Clear"))
        self.files_button = button(_("Files…"))
        self.folder_button = button(_("Folder…"))
        self.go_button = button(_("Forecast this week"))
        self.report_button = button(_("Open the report"))
        inlet = self.source, self.clear_button, self.files_button, self.folder_button
        self.add_tools(*inlet, self.go_button, self.report_button)

        self.questions = QuestionList()
        self.tabs = QTabWidget()
        self.tabs.addTab(self._glance(rain_entry), _("Outlook"))
        self.tabs.addTab(panel(column(self.questions), margin=4), "")
        self.tabs.addTab(self._record(), _("Issued forecasts"))
        self.body.addWidget(self.tabs)
        self.questions_button.clicked.connect(lambda: self.tabs.setCurrentIndex(1))

    def _glance(self, rain_entry: QWidget) -> QWidget:
        self.chart, self.grid, self.legend = _FillingChart(), TableView(), label(kind="note")
        self.chart.setMinimumHeight(LEAST_CHART_HEIGHT)
        self.grid.setSortingEnabled(False)
        self.grid.setWordWrap(False)
        self.grid.setSelectionMode(TableView.SelectionMode.NoSelection)  # It would hide the shading.
        self.grid.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.grid.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Maximum)
        self.figures = panel(column((self.chart, 1), self.grid, self.legend, spacing=3))
        self.invitation = label(
            _("Type the rain outlook if you have one, and press “Forecast this week”."), "empty"
        )
        self.invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        hint = caption(_("Rain outlook\n(mm or %)"), "subheading")
        self.rain_panel = panel(row(hint, rain_entry))
        self.rain_panel.setToolTip(plain_tip(rain_hint()))

        self.questions_button = button("")
        self.compare_button = button(_("Run the full comparison"))
        self.compare_button.setToolTip(plain_tip(_("The models were last compared over three months ago.")))
        self.notes = DocumentView()
        side = panel(column(self.questions_button, self.notes, self.compare_button))
        side.setFixedWidth(NOTES_WIDTH)
        main = column(self.rain_panel, (self.figures, 1), (self.invitation, 1), spacing=4)
        for part in (self.figures, self.questions_button, self.compare_button):
            part.hide()
        return panel(row(main, side, spacing=14), margin=4)

    def _record(self) -> QWidget:
        self.history, self.scores = TableView(), TableView()
        self.reprint_button = button(_("Print again…"))
        self.copy_buttons = SaveButtons(".pdf", ".hwpx", ".docx")
        note = caption(_("An issued report prints again exactly as it was."), "note")
        head = row(note, None, self.copy_buttons, self.reprint_button)
        return panel(column(head, (self.history, 3), (self.scores, 2)), margin=4)

    def show_glance(self, glance: WeeklySummary | None) -> None:
        self.figures.setVisible(glance is not None)
        self.invitation.setVisible(glance is None)
        if glance:
            self.chart.show_chart(glance.chart)
            self.legend.setText(glance.legend)
        self.notes.show_blocks(_notes(glance) if glance else [])

    def show_question_count(self, count: int, pressing: int) -> None:
        self.tabs.setTabText(1, _("Open questions ({count})", count=count))
        self.questions_button.setText(_("Decide before signing: {count}", count=pressing))
        self.questions_button.setVisible(pressing > 0)

    def offer(self, step: QPushButton) -> None:
        """The next step is the one button that stands out."""
        for each in (self.go_button, self.questions_button, self.report_button):
            restyle(each, "primary" if each is step else "")


def _notes(glance: WeeklySummary) -> Sequence[Block]:
    return [
        *(Text(text, "warning") for text in glance.cautions),
        *(Text(text, "point") for text in glance.points),
        Heading(_("Action plan"), 2),
        *(Text(text, "point") for text in glance.actions),
    ]
