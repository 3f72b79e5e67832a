"""The water balance, under the choice of its period and the river manager's target."""

from collections.abc import Sequence

from PySide6.QtCore import Signal

from wcdesk.model.language import _
from wcdesk.views.document import DocumentView
from wcdesk.views.form import Field, Form
from wcdesk.views.pages.page import Page
from wcdesk.views.widgets import button, row

FIELD_WIDTHS = {"period": 340, "first": 195, "last": 195, "target": 290}


class BalancePage(Page):
    edited = Signal(str, object)

    def __init__(self) -> None:
        super().__init__(_("Water balance"))
        self.forms = {key: Form() for key in FIELD_WIDTHS}
        for key, form in self.forms.items():
            form.setFixedWidth(FIELD_WIDTHS[key])
            form.edited.connect(self.edited)
        self.print_button, self.export_button = button(_("Print…")), button(_("Export…"))
        self.document = DocumentView()
        self.add_tools(self.print_button, self.export_button)
        self.body.addLayout(row(*self.forms.values(), None, spacing=16))
        self.body.addWidget(self.document, 1)

    def show_fields(self, fields: Sequence[Field]) -> None:
        """Side by side."""
        for field in fields:
            self.forms[field.key].show_fields([field])
