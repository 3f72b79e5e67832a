"""The list of open questions, under the answers that fit the selected ones."""

from collections.abc import Mapping

from PySide6.QtWidgets import QSizePolicy, QWidget

from wcdesk.model.imports import Verdict
from wcdesk.model.language import _
from wcdesk.reports.return_flow.questions import ANSWER_NAMES
from wcdesk.views.table import TableView
from wcdesk.views.widgets import button, column, label, row


class QuestionList(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.table = TableView()
        self.detail = label()
        self.detail.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.answers = {verdict: button(_(name)) for verdict, name in ANSWER_NAMES.items()}
        self.chart_button = button(_("See it in the record"))
        self.history_button = button(_("Import history…"))
        buttons = row(*self.answers.values(), None, self.chart_button, self.history_button)
        self.setLayout(column(self.detail, buttons, self.table))

    def show_answers(self, detail: str, names: Mapping[Verdict, str]) -> None:
        self.detail.setText(detail)
        self.chart_button.setEnabled(bool(names))
        for verdict, each in self.answers.items():
            each.setVisible(verdict in names)
            each.setText(names.get(verdict, ""))
