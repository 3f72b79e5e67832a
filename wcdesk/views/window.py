"""The main window: the list of pages with the Run button, the page in view, and progress."""

from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QMainWindow,
    QMenu,
    QProgressBar,
    QScrollArea,
    QStackedWidget,
    QWidget,
)
from shiboken6 import isValid

from wcdesk.model.language import _
from wcdesk.views.lettering import TextStyle
from wcdesk.views.theme import ACCENT, MUTED, font
from wcdesk.views.widgets import button, caption, column, icon, panel, plain_tip, row, scrolling

NAME = Qt.ItemDataRole.UserRole

COMPACT = """
QLabel[kind="title"] { font-size: 17px; }
QLabel[kind="conclusion"] { font-size: 13px; padding: 5px 4px; }
QFrame[kind="banner"] QLabel { font-size: 13px; }
QTabBar::tab { padding: 4px 9px; }
QPushButton { padding: 4px 10px; }
"""
COMPACT_BELOW = 580
"""A window this low is on a small screen at 125% or 150% scaling."""


class PageEntry(NamedTuple):
    name: str
    title: str
    section: str
    icon: str
    minor: bool


class MainWindow(QMainWindow):
    page_chosen = Signal(str)
    dropped = Signal(object)

    def __init__(self, pages: Sequence[PageEntry], may_close: Callable[[], bool]) -> None:
        super().__init__()
        self._may_close = may_close
        self._focus: QWidget | None = None
        self._frames: dict[str, QScrollArea] = {}
        self.setAcceptDrops(True)
        self.run_button = button(_("Run"), kind="primary")
        self.run_button.setIcon(icon("play", "white"))
        self.run_button.setMinimumHeight(38)
        self.run_button.setToolTip(plain_tip(_("Calculate what has changed (F5)")))
        self.page_list = self._list_pages(pages)
        self._stack = QStackedWidget()
        sidebar = panel(column(self.run_button, self.page_list), "sidebar", 8)
        widest = max(TextStyle(13 if page.minor else 14, bold=True).width(_(page.title)) for page in pages)
        sidebar.setFixedWidth(round(widest) + 74)
        self._centre = panel(row(sidebar, self._stack, spacing=0))
        self.setCentralWidget(self._centre)

        self.step = caption()
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedSize(200, 10)
        self.cancel_button = button(_("Cancel"))
        self.cancel_button.setFixedWidth(80)
        self.progress = panel(row(None, self.step, self.bar, self.cancel_button))
        self.statusBar().addPermanentWidget(self.progress)
        self.statusBar().setFixedHeight(30)
        self.progress.hide()

    def _list_pages(self, entries: Sequence[PageEntry]) -> QListWidget:
        pages = QListWidget()
        pages.setObjectName("pages")
        pages.setIconSize(QSize(18, 18))
        pages.setAccessibleName(_("Pages"))
        pages.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._items: dict[str, QListWidgetItem] = {}
        for section, members in groupby(entries, lambda entry: entry.section):
            if section:
                heading = QListWidgetItem(_(section), pages)
                heading.setFlags(Qt.ItemFlag.NoItemFlags)
                heading.setFont(font(12))
                heading.setSizeHint(QSize(0, 32))
                heading.setTextAlignment(Qt.AlignmentFlag.AlignBottom)
            for page in members:
                item = QListWidgetItem(icon(page.icon, MUTED if page.minor else ACCENT), _(page.title), pages)
                item.setData(NAME, page.name)
                item.setFont(font(13) if page.minor else font(14, bold=True))
                item.setSizeHint(QSize(0, 28 if page.minor else 34))
                self._items[page.name] = item
        pages.currentItemChanged.connect(self._chosen)
        return pages

    def add_menu(self, title: str, entries: Sequence[QAction | QMenu | None]) -> None:
        menu = self.menuBar().addMenu(title)
        for entry in entries:
            if entry is None:
                menu.addSeparator()
            elif isinstance(entry, QMenu):
                menu.addMenu(entry)
            else:
                menu.addAction(entry)

    def action(self, text: str, slot: Callable[[], object], *keys: str) -> QAction:
        made = QAction(text, self)
        made.setShortcuts([QKeySequence(key) for key in keys])
        made.triggered.connect(lambda: slot())
        return made

    def add_page(self, name: str, page: QWidget) -> None:
        if name not in self._frames:
            self._frames[name] = scrolling(page)
            self._stack.addWidget(self._frames[name])

    def show_page(self, name: str) -> None:
        self._stack.setCurrentWidget(self._frames[name])
        self.page_list.setCurrentItem(self._items[name])

    def show_progress(self, step: str, done: int, total: int) -> None:
        text = f"{step} ({done}/{total})" if total > 1 else step
        self.step.setText(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, 420))
        self.bar.setRange(0, total if total > 1 else 0)
        self.bar.setValue(done)

    def hold(self, held: bool) -> None:
        """Take no input for a moment, then give the keyboard back to where it was."""
        if held:
            self._focus = self.focusWidget()
        self._centre.setEnabled(not held)
        self.menuBar().setEnabled(not held)
        self.setAcceptDrops(not held)
        if not held and self._focus and isValid(self._focus) and self._focus.isVisible():
            self._focus.setFocus()

    def tell(self, text: str) -> None:
        self.statusBar().showMessage(text, 8000)

    def _chosen(self, item: QListWidgetItem | None) -> None:
        if item and item.data(NAME):
            self.page_chosen.emit(item.data(NAME))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if (style := COMPACT if self.height() < COMPACT_BELOW else "") != self.styleSheet():
            self.setStyleSheet(style)
        super().resizeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.dropped.emit([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self._may_close())
