"""The page of a further analysis: files and settings at the side, and the results as a document."""

from PySide6.QtWidgets import QMenu

from wcdesk.model.language import _
from wcdesk.views.document import DocumentView
from wcdesk.views.form import Form
from wcdesk.views.pages.page import Page
from wcdesk.views.widgets import button, column, label, row, side_panel


class AnalysisPage(Page):
    """A page may add controls of its own to `side`, under the form, or to `main`, around the document."""

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.load_button = button(_("Load a file"))
        self.export_button = button(_("Export"))
        self.load_menu, self.export_menu = QMenu(self), QMenu(self)
        self.load_button.setMenu(self.load_menu)
        self.export_button.setMenu(self.export_menu)
        self.add_tools(self.load_button, self.export_button)
        self.form = Form(stacked=True)
        self.document = DocumentView()
        self.side = column(label(_("Settings"), "subheading"), self.form)
        self.main = column(self.document)
        self.body.addLayout(row((self.main, 1), side_panel(column(self.side, None), 240), spacing=12))
