"""A page of tabs over one document, so that only the tab in view is ever built."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy

from wcdesk.views.document import DocumentView
from wcdesk.views.form import Choice, Form
from wcdesk.views.pages.page import Page
from wcdesk.views.widgets import TabBar, column, row


class TabbedPage(Page):
    """`across` holds the tabs' column, and anything that a page puts beside it."""

    option_edited = Signal(str, object)

    def __init__(self, title: str, tabs: Mapping[str, str]) -> None:
        super().__init__(title)
        self.tabs = TabBar(tabs)
        self.document = DocumentView()
        self.options: dict[str, Form] = {}
        self._option_row = row(spacing=20)
        main = column(self.tabs, row(self._option_row, None), self.document, spacing=6)
        self.across = row((main, 1), spacing=14)
        self.body.addLayout(self.across)
        self.tabs.currentChanged.connect(self._turn)

    def show_options(self, choices: Sequence[Choice]) -> None:
        """Drop-down lists in a line under the tabs."""
        for choice in choices:
            if choice.key not in self.options:
                self.options[choice.key] = form = Form()
                form.edited.connect(self.option_edited)
                form.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
                self._option_row.addWidget(form)
            self.options[choice.key].show_fields([choice])
            box = self.options[choice.key].widgets[choice.key]
            widest = max(map(self.fontMetrics().horizontalAdvance, choice.options.values()))
            box.setMinimumWidth(min(widest + 44, 280))
        for key, form in self.options.items():
            form.setVisible(any(choice.key == key for choice in choices))

    def _turn(self) -> None:
        self.document.verticalScrollBar().setValue(0)
