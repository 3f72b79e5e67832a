"""The report's preview, beside what the office puts on it."""

from wcdesk.model.language import _
from wcdesk.views.form import Form
from wcdesk.views.pages.page import Page
from wcdesk.views.printing.preview import Preview
from wcdesk.views.widgets import button, caption, column, row, side_panel


class ReportPage(Page):
    def __init__(self) -> None:
        super().__init__(_("Report"))
        self.form = Form(stacked=True)
        self.preview = Preview()
        self.preview.setAccessibleName(_("Print preview"))
        self.page_count = caption("", "note")
        self.print_button = button(_("Print…"), kind="primary")
        self.save_buttons = {
            ".pdf": button("PDF…"),
            ".hwpx": button(_("HWPX…")),
            ".docx": button("Word…"),
            ".xlsx": button("Excel…"),
        }
        self.add_tools(self.page_count, *self.save_buttons.values(), self.print_button)
        self.suggest_button = button(_("Use the suggested plan"))
        self.reuse_button = button(_("Use my earlier plan"))
        side = column(self.form, self.suggest_button, self.reuse_button, None)
        self.body.addLayout(row(side_panel(side, 290), self.preview))

    def allow_output(self, allowed: bool) -> None:
        for made in (self.print_button, *self.save_buttons.values()):
            made.setEnabled(allowed)
