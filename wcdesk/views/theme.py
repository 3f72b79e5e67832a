"""The one application, with the font, colours and inks that every page and printout inherits.

A widget takes one of the looks in the style sheet with `setProperty("kind", ...)`.
"""

import sys
from functools import lru_cache
from threading import get_ident
from typing import NamedTuple

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, Qt, QTranslator
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from wcdesk.model.language import language
from wcdesk.model.resources import RESOURCES
from wcdesk.reports.document.blocks import Ink

FAMILY = "Pretendard"
OWN_FONT_ON_WINDOWS = ("QMenuBar", "QMenu", "QMessageBox", "QTipLabel", "QStatusBar", "QAbstractItemView")
TEXT, MUTED, RULE, GRID = "#1c2733", "#566474", "#cfd7e0", "#e9edf2"
PAPER, PANEL, ACCENT, TINT, SELECTED = "#ffffff", "#f4f6f9", "#1660ab", "#e6f0fa", "#cfe3f7"
ALERT, ALERT_TINT, WARNING, WARNING_TINT = "#c0362c", "#fdecea", "#6f4600", "#fdf4dd"


class Stroke(NamedTuple):
    colour: str
    dashes: tuple[float, ...]
    corners: int
    """Of its symbol; 0 is a circle."""
    hollow: bool
    hatch: tuple[int, ...] = ()
    """The slopes of the lines across its bars, where bars of several inks stand together."""


INKS: dict[Ink, Stroke] = {
    "measured": Stroke("#27384a", (), 0, False),
    "estimate": Stroke("#1a6fc4", (4, 1.6), 0, True, (1,)),
    "faint": Stroke("#a3aebb", (), 4, False),
    "rain": Stroke("#62b0d9", (1, 1.5), 6, False),
    "alert": Stroke(ALERT, (7, 2, 1.5, 2), 3, False, (1, -1)),
    "second": Stroke("#d07a12", (1.2, 1.6), 4, True, (-1,)),
    "third": Stroke("#1f8a63", (8, 2.5), 3, True, (0,)),
    "fourth": Stroke("#8152b5", (5, 1.6, 1.2, 1.6, 1.2, 1.6), 5, False, (0, 1)),
    "fifth": Stroke("#b5507f", (2.5, 3), 5, True, (0, -1)),
}

STYLE = f"""
QToolTip {{ color: {TEXT}; background: {PAPER}; border: 1px solid {RULE}; padding: 5px; }}
QPushButton {{ background: {PAPER}; border: 1px solid {RULE}; border-radius: 6px; padding: 6px 14px; }}
QPushButton:hover, QPushButton:checked {{ background: {TINT}; }}
QPushButton:pressed {{ background: {RULE}; }}
QPushButton:focus {{ border-color: {ACCENT}; }}
QPushButton[kind="primary"] {{
    background: {ACCENT}; border-color: {ACCENT}; color: white; font-weight: bold; }}
QPushButton[kind="primary"]:hover, QPushButton[kind="primary"]:focus {{ background: #104c89; }}
QPushButton:disabled {{ background: {PANEL}; border-color: {GRID}; color: #98a3af; }}
QPushButton[kind="primary"]:disabled {{ background: #a9bdd3; border-color: #a9bdd3; color: white; }}
QToolButton {{ border: 1px solid transparent; border-radius: 5px; padding: 4px; }}
QToolButton:hover, QToolButton:focus {{ background: {TINT}; }}
QToolButton[kind="details"] {{ color: {ACCENT}; font-weight: bold; }}
QLineEdit, QPlainTextEdit {{ border: 1px solid {RULE}; border-radius: 5px; padding: 4px; }}
QLineEdit:focus, QPlainTextEdit:focus {{ border-color: {ACCENT}; }}
QAbstractItemView QLineEdit {{ border-radius: 0; padding: 0; }}
QComboBox, QAbstractSpinBox {{ min-height: 26px; }}
QTabWidget::pane {{ border: 0; border-top: 1px solid {RULE}; }}
QTabBar::tab {{ padding: 7px 14px; color: {MUTED}; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {ACCENT}; border-bottom-color: {ACCENT}; }}
QTableView {{ border: 1px solid {RULE}; gridline-color: {GRID};
    selection-background-color: {SELECTED}; selection-color: {TEXT}; }}
QHeaderView::section {{ background: {PANEL}; color: {MUTED}; border: 0; border-right: 1px solid {GRID};
    border-bottom: 1px solid {RULE}; padding: 4px 6px; }}
QProgressBar {{ background: {GRID}; border: 0; border-radius: 4px; text-align: center; }}
QProgressBar::chunk {{ background: #6aa5de; border-radius: 4px; }}
QScrollBar {{ background: transparent; }}
QScrollBar:vertical {{ width: 12px; }}
QScrollBar:horizontal {{ height: 12px; }}
QScrollBar::handle {{ background: #bcc6d1; border-radius: 4px; margin: 2px; }}
QScrollBar::handle:vertical {{ min-height: 28px; }}
QScrollBar::handle:horizontal {{ min-width: 28px; }}
QScrollBar::handle:hover {{ background: #93a0ae; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QLabel[kind="title"] {{ font-size: 21px; font-weight: bold; }}
QLabel[kind="heading"] {{ font-size: 16px; font-weight: bold; padding-top: 8px; }}
QLabel[kind="subheading"] {{ font-weight: bold; padding-top: 4px; }}
QLabel[kind="note"] {{ color: {MUTED}; font-size: 13px; }}
QLabel[kind="subpoint"] {{ padding-left: 14px; }}
QLabel[kind="conclusion"] {{ background: {TINT}; border-radius: 6px; padding: 10px 8px; font-size: 15px; }}
QLabel[kind="alarm"] {{ background: {ALERT_TINT}; border: 2px solid {ALERT}; border-radius: 6px;
    padding: 8px 6px; font-size: 15px; font-weight: bold; }}
QLabel[kind="warning"] {{ background: {WARNING_TINT}; color: {WARNING}; border-radius: 6px; padding: 7px; }}
QFrame[kind="drop"] {{ background: {PANEL}; border: 1px dashed #93a0ae; border-radius: 8px; }}
QFrame[kind="sidebar"] {{ background: {PANEL}; border-right: 1px solid {GRID}; }}
QListWidget#pages {{ background: transparent; border: 0; outline: 0; }}
QListWidget#pages::item {{ border-radius: 6px; padding-left: 8px; color: {TEXT};
    border: 1px solid transparent; }}
QListWidget#pages::item:hover {{ background: {GRID}; }}
QListWidget#pages::item:selected {{ background: #d8e7f7; color: {ACCENT}; }}
QListWidget#pages::item:focus {{ border-color: #9dbfe3; }}
QListWidget#pages::item:disabled {{ background: transparent; color: {MUTED}; }}
QMenuBar, QStatusBar {{ background: {PANEL}; }}
QMenuBar {{ border-bottom: 1px solid {GRID}; }}
QStatusBar {{ border-top: 1px solid {GRID}; color: {MUTED}; }}
QStatusBar::item {{ border: 0; }}
QStatusBar QPushButton, QFrame[kind="banner"] QPushButton {{ padding: 3px 12px; }}
QFrame[kind="banner"] {{ background: {WARNING_TINT}; border-radius: 6px; }}
QFrame[kind="banner"] QLabel {{ color: {WARNING}; }}
QFrame[kind="card"] {{ border: 1px solid {RULE}; border-radius: 8px; }}
QLabel[kind="badge"] {{ background: {WARNING_TINT}; color: {WARNING}; border: 1px solid #e3c77f;
    border-radius: 9px; padding: 1px 6px; font-size: 12px; font-weight: bold; }}
QLabel[kind="empty"] {{ color: {MUTED}; font-size: 15px; }}
"""


def font(size: int, bold: bool = False, shaped: bool = True) -> QFont:
    """Unhinted and in pixels, so that a line is as long on any printer as it was measured."""
    return _font(size, bold, shaped, get_ident())


@lru_cache
def _font(size: int, bold: bool, shaped: bool, thread: int) -> QFont:
    """Qt's fonts may be used in any thread, but not shared between threads."""
    made = QFont(FAMILY)
    made.setPixelSize(size)
    made.setBold(bold)
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    if not shaped:
        made.setStyleStrategy(QFont.StyleStrategy.PreferNoShaping)
    return made


def _palette() -> QPalette:
    palette, role = QPalette(QColor(PANEL), QColor(PAPER)), QPalette.ColorRole
    for part in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(part, QColor(TEXT))
        palette.setColor(QPalette.ColorGroup.Disabled, part, QColor("#98a3af"))
    for part in (role.Highlight, role.Accent, role.Link):
        palette.setColor(part, QColor(ACCENT))
    palette.setColor(role.HighlightedText, QColor(PAPER))
    palette.setColor(role.AlternateBase, QColor("#f9fafc"))
    palette.setColor(role.PlaceholderText, QColor("#7c8896"))
    return palette


def application(screen: bool = True) -> QApplication:
    """Made on the first call, from the main thread; call it again after the language changes."""
    # Offscreen, Qt finds none of Windows' own fonts, which have the Hanja that ours lacks.
    offscreen = [] if screen or sys.platform == "win32" else ["-platform", "offscreen"]
    app = QCoreApplication.instance() or QApplication(["wcdesk", *offscreen])
    assert isinstance(app, QApplication)
    translator = app.findChild(QTranslator)
    if translator is None:
        translator = QTranslator(app)
        translator.load("qtbase_ko", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath))
        for path in sorted((RESOURCES / "fonts").glob("*.ttf")):
            QFontDatabase.addApplicationFont(str(path))
        app.setApplicationName("wcdesk")
        app.styleHints().setColorScheme(Qt.ColorScheme.Light)
        app.setStyle("Fusion")
        app.setPalette(_palette())
        app.setFont(font(14))
        for kind in OWN_FONT_ON_WINDOWS:
            app.setFont(font(14), kind)  # type: ignore[arg-type]
        app.setStyleSheet(STYLE)
    if app.property("language") != language():
        app.setProperty("language", language())
        QLocale.setDefault(QLocale("ko_KR" if language() == "ko" else "en_GB"))
        (app.installTranslator if language() == "ko" else app.removeTranslator)(translator)
    return app
