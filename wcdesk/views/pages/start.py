"""The first page: drop files, go back to a project, or look at the example."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QFrame, QLabel, QListWidget, QListWidgetItem

from wcdesk.model.language import _
from wcdesk.views.pages.page import Page
from wcdesk.views.theme import ACCENT, TEXT, TINT
from wcdesk.views.widgets import button, column, icon, label, panel, plain_tip, row


class StartPage(Page):
    recent_chosen = Signal(object)
    page_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__(_("Start"))
        self.import_button = button(_("Import files…"), kind="primary")
        self.open_button = button(_("Open a project…"))
        self.example_button = button(_("Open the example"))
        picture = QLabel()
        picture.setPixmap(icon("tray-arrow-down", ACCENT).pixmap(48))
        texts = [
            picture,
            label(_("Drop your files here"), "title"),
            label(
                _("Daily discharge, supply and rainfall, in Excel or CSV, just as you received them."), "note"
            ),
        ]
        for text in texts:
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        drop = panel(column(None, *texts, row(None, self.import_button, None), None, spacing=10), "drop", 14)

        self._paths: Sequence[Path] = ()
        self.recent = QListWidget()
        self.recent.setIconSize(QSize(22, 22))
        self.recent.setAccessibleName(_("Recent projects"))
        self.recent.setFrameShape(QFrame.Shape.NoFrame)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.setMinimumHeight(50)
        self.recent.setStyleSheet(
            f"::item {{ padding: 4px; border-radius: 6px; color: {TEXT}; }}"
            f"::item:hover, ::item:selected {{ background: {TINT}; }}"
        )
        self.recent.itemClicked.connect(self._choose)
        self.recent.itemActivated.connect(self._choose)
        self._none_yet = label(
            _("None yet. New to wcdesk? The example shows every page with a simulated county."), "note"
        )
        self._none_yet.setAlignment(Qt.AlignmentFlag.AlignTop)
        opening = row(self.open_button, self.example_button, None)
        projects = column(
            label(_("Recent projects"), "subheading"), (self._none_yet, 1), self.recent, opening
        )
        top = row((drop, 1), (panel(projects, "card", 14), 1), spacing=14)

        steps = [
            self._step(1, "system", _("System diagram"), _("Check which points supply which plant.")),
            self._step(
                2, "quality", _("Quality review"), _("Look at odd values, then keep or replace them.")
            ),
            self._step(3, "forecast", _("Forecast"), _("Press Run, and read the coming week.")),
            self._step(4, "report", _("Report"), _("Print one page and have it signed.")),
        ]
        self.body.addLayout(column((top, 1), row(*((step, 1) for step in steps), spacing=14), spacing=14))
        self.body.addSpacing(4)

    def _step(self, number: int, page: str, title: str, text: str) -> QFrame:
        link = button(f"{number}. {title}", lambda: self.page_chosen.emit(page))
        link.setStyleSheet(
            f"* {{ border: 0; padding: 2px; text-align: left; font-weight: bold; color: {ACCENT}; }}"
            f":focus {{ background: {TINT}; }}"
        )
        link.setCursor(Qt.CursorShape.PointingHandCursor)
        return panel(column(link, label(text, "note"), None, spacing=4), "card", 12)

    def show_recent(self, paths: Sequence[Path]) -> None:
        self._paths = paths
        self.recent.clear()
        for path in paths:
            item = QListWidgetItem(icon("file-document-outline"), f"{path.name}\n{path.parent}", self.recent)
            item.setToolTip(plain_tip(str(path)))
        self.recent.setVisible(bool(paths))
        self._none_yet.setVisible(not paths)

    def _choose(self, item: QListWidgetItem) -> None:
        self.recent_chosen.emit(self._paths[self.recent.row(item)])
