"""The import dialog: the sheet and its layout above; its series, changes and skips below."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit, QSplitter, QTabWidget, QWidget

from wcdesk.model.language import _
from wcdesk.views.charts.chart import ChartView
from wcdesk.views.form import Form
from wcdesk.views.import_sheet import SheetView, legend
from wcdesk.views.table import TableView
from wcdesk.views.widgets import Dialog, button, column, label, panel, restyle, row, side_panel


class ImportDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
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
        cancel = button(_("Cancel"), self.reject)
        self.fill(
            _("Import"), (halves, 1), row((self.summary, 1), self.help_button, self.import_button, cancel)
        )
        self.resize(parent.window().size() * 0.96)

    def show_counts(self, series: int, changes: int, held: int, skips: int) -> None:
        self.tabs.setTabText(0, _("Series ({count})", count=series))
        self.tabs.setTabText(1, _("Changed values ({count})", count=changes))
        self.tabs.setTabText(2, _("Held ({count})", count=held))
        self.tabs.setTabText(3, _("Skipped ({count})", count=skips))

    def show_summary(self, text: str, sound: bool) -> None:
        self.summary.setText(text)
        restyle(self.summary, "conclusion" if sound else "warning")


class HistoryDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.table = TableView()
        self.withdraw_button = button(_("Withdraw the selected imports"))
        note = _("Withdrawing takes a file's values out, as if it had never come. Undo brings them back.")
        foot = row((label(note, "note"), 1), self.withdraw_button, button(_("Close"), self.accept))
        self.fill(_("Import history"), self.table, foot)
        self.resize(parent.window().size() * 0.85)
