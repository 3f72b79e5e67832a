"""The report's preview, beside what the office puts on it."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from wcdesk.model.language import _
from wcdesk.views.form import Form
from wcdesk.views.pages.page import Page
from wcdesk.views.printing.preview import Preview
from wcdesk.views.widgets import button, caption, column, row, side_panel


class SaveButtons(QWidget):
    chosen = Signal(str)

    def __init__(self, *suffixes: str) -> None:
        super().__init__()
        names = {".pdf": "PDF…", ".hwpx": _("HWPX…"), ".docx": "Word…", ".xlsx": "Excel…"}
        self.setLayout(row(*(button(names[each], partial(self.chosen.emit, each)) for each in suffixes)))


class ReportPage(Page):
    def __init__(self) -> None:
        super().__init__(_("Report"))
        self.form = Form(stacked=True)
        self.preview = Preview()
        self.preview.setAccessibleName(_("Print preview"))
        self.page_count = caption("", "note")
        self.print_button = button(_("Print…"), kind="primary")
        self.save_buttons = SaveButtons(".pdf", ".hwpx", ".docx", ".xlsx")
        self.add_tools(self.page_count, self.save_buttons, self.print_button)
        self.suggest_button = button(_("Use the suggested plan"))
        self.reuse_button = button(_("Use my earlier plan"))
        side = column(self.form, self.suggest_button, self.reuse_button, None)
        self.body.addLayout(row(side_panel(side, 290), self.preview))

    def allow_output(self, allowed: bool) -> None:
        for made in (self.print_button, self.save_buttons):
            made.setEnabled(allowed)
