"""The monthly summary: a tab for each section, and the ways to print or save it."""

from collections.abc import Mapping

from wcdesk.model.language import _
from wcdesk.views.pages.tabbed import TabbedPage
from wcdesk.views.widgets import button


class SummaryPage(TabbedPage):
    def __init__(self, tabs: Mapping[str, str]) -> None:
        super().__init__(_("Monthly summary"), tabs)
        self.print_button = button(_("Print this tab…"), kind="primary")
        self.save_button = button(_("Save this tab…"))
        self.report_button = button(_("Save the whole report…"))
        self.buttons = self.print_button, self.save_button, self.report_button
        self.add_tools(*self.buttons)
