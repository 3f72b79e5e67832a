"""The water balance, under the choice of its period and the river manager's target."""

from wcdesk.model.language import _
from wcdesk.views.document import DocumentView
from wcdesk.views.form import Form
from wcdesk.views.pages.page import Page
from wcdesk.views.widgets import button, column


class BalancePage(Page):
    def __init__(self) -> None:
        super().__init__(_("Water balance"))
        self.form, self.document = Form(across=True), DocumentView()
        self.print_button, self.export_button = button(_("Print…")), button(_("Export…"))
        self.add_tools(self.print_button, self.export_button)
        self.body.addLayout(column(self.form, (self.document, 1)))
