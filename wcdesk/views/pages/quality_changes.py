"""The quality page's tab for new levels, shutdowns and restarts."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from wcdesk.model.language import _
from wcdesk.views.form import Form
from wcdesk.views.pages.quality_chart import RecordChart
from wcdesk.views.table import TableView
from wcdesk.views.widgets import TextBox, button, column, label, row, side_panel


class ChangesTab(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.chart = RecordChart()
        self.table = TableView()
        self.confirm_button = button("", kind="primary")
        self.deny_button = button("")
        self.withdraw_button = button(_("Withdraw the decision"))
        self.announcement = Form(stacked=True)
        self.reason = TextBox(_("Reason (optional)"))
        self.announce_button = button(_("Enter the change"))
        for part in (self.chart, self.table):
            part.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.chart.setMinimumHeight(150)
        self.table.setMinimumHeight(84)
        answers = row(self.confirm_button, self.deny_button, self.withdraw_button, None)
        listing = column((self.chart, 5), (self.table, 3), answers, spacing=4)
        heading = label(_("A change you know of"), "subheading")
        heading.setIndent(0)
        hint = label(_("You can also enter a future date."), "note")
        entry = column(heading, hint, self.announcement, self.reason, self.announce_button, None)
        self.setLayout(row(listing, side_panel(entry, 208), spacing=12))
