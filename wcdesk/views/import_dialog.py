"""The import dialog: the sheet and its layout above; its series, changes and skips below."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QPushButton, QSplitter, QTabWidget, QWidget

from wcdesk.model.language import _
from wcdesk.views.charts.chart import ChartView
from wcdesk.views.document import label
from wcdesk.views.form import Form
from wcdesk.views.import_sheet import SheetView, legend
from wcdesk.views.table import TableView
from wcdesk.views.widgets import button, column, panel, row, side_panel


class ImportDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Import"))
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self.layout_form, self.sheet = Form(), SheetView()
        self.first_date_button = button(_("Dates start at the selected cell"))
        self.guess_button = button(_("Guess again"))
        preview = column(self.sheet, row(legend(), None, self.first_date_button, self.guess_button))
        top = row(side_panel(column(self.layout_form, None), 330), preview, spacing=12)

        self.series, self.series_form, self.chart = TableView(), Form(), ChartView()
        self.chart.setFixedWidth(300)
        self.chart.setMinimumHeight(140)
        assigning = row(self.series, side_panel(column(self.series_form, None), 320), self.chart, spacing=12)
        self.assigning = panel(assigning, margin=6)
        self.changes, self.held = TableView(), TableView()
        self.skipped = QPlainTextEdit(readOnly=True)
        self.tabs = QTabWidget()
        for page in (self.assigning, self.changes, self.held, self.skipped):
            self.tabs.addTab(page, "")

        halves = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        halves.addWidget(panel(top))
        halves.addWidget(self.tabs)
        halves.setSizes([1000, 1000])
        self.summary = label("", "conclusion")
        self.import_button = button(_("Import"), kind="primary")
        self.help_button = button(_("Help"))
        foot = row(self.summary, self.help_button, self.import_button, button(_("Cancel"), self.reject))
        foot.setStretch(0, 1)
        whole = column(halves, foot)
        whole.setStretch(0, 1)
        whole.setContentsMargins(12, 12, 12, 12)
        self.setLayout(whole)
        # Enter ends the typing of a name, and must not also start the import.
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(False)
        self.resize(parent.window().size() * 0.96)

    def show_counts(self, series: int, changes: int, held: int, skips: int) -> None:
        self.tabs.setTabText(0, _("Series ({count})", count=series))
        self.tabs.setTabText(1, _("Changed values ({count})", count=changes))
        self.tabs.setTabText(2, _("Held ({count})", count=held))
        self.tabs.setTabText(3, _("Skipped ({count})", count=skips))

    def show_summary(self, text: str, sound: bool) -> None:
        self.summary.setText(text)
        self.summary.setProperty("kind", "conclusion" if sound else "warning")
        self.summary.style().polish(self.summary)


class HistoryDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Import history"))
        self.table = TableView()
        self.withdraw_button = button(_("Withdraw the selected imports"))
        self.withdraw_button.setAutoDefault(False)
        note = _("Withdrawing takes a file's values out, as if it had never come. Undo brings them back.")
        foot = row(label(note, "note"), self.withdraw_button, button(_("Close"), self.accept))
        foot.setStretch(0, 1)
        whole = column(self.table, foot)
        whole.setContentsMargins(12, 12, 12, 12)
        self.setLayout(whole)
        self.resize(parent.window().size() * 0.85)
