"""The water balance, with the river manager's target beside its title."""

from wcdesk.model.language import _
from wcdesk.views.document import DocumentView
from wcdesk.views.form import Form
from wcdesk.views.pages.page import Page
from wcdesk.views.widgets import button


class BalancePage(Page):
    def __init__(self) -> None:
        super().__init__(_("Water balance"))
        self.form = Form()
        self.form.setMaximumWidth(290)
        self.export_button = button(_("Export…"))
        self.document = DocumentView()
        self.tools.addWidget(self.form)
        self.tools.addWidget(self.export_button)
        self.body.addWidget(self.document)
