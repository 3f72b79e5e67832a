"""Small pieces that every page uses. All of them treat their text as plain."""

import html
import json
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QEnterEvent, QGuiApplication, QIcon, QKeyEvent, QKeySequence, QPixmap
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QDialog,
    QFileDialog,
    QFrame,
    QLabel,
    QLayout,
    QLineEdit,
    QMessageBox,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QTabBar,
    QWidget,
)

from wcdesk.model.language import _
from wcdesk.model.resources import RESOURCES
from wcdesk.views.theme import MUTED

Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""None is a stretch, and a pair is a part with its share of the spare room."""
ICON_SIZES = 18, 27, 36, 112


@cache
def _outlines() -> dict[str, str]:
    outlines: dict[str, str] = json.loads((RESOURCES / "icons" / "outlines.json").read_bytes())
    return outlines


@cache
def icon(name: str, colour: str = MUTED) -> QIcon:
    """By its Material Design name."""
    made, shape = QIcon(), f'<path fill="{colour}" d="{_outlines()[name]}"/>'
    for size in ICON_SIZES:
        frame = f'xmlns="http://www.w3.org/2000/svg" width="{size}" height="{size}" viewBox="0 0 512 512"'
        picture = QPixmap()
        picture.loadFromData(f"<svg {frame}>{shape}</svg>".encode())
        made.addPixmap(picture)
    return made


class _Label(QLabel):
    def enterEvent(self, event: QEnterEvent) -> None:
        """Text that can be selected takes twice as long to lay out, so that waits for the pointer."""
        if self.wordWrap():
            self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)


def label(text: str = "", kind: str = "body") -> QLabel:
    """Wrapped plain text in one of the theme's looks."""
    made = _Label(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    made.setProperty("kind", kind)
    made.setMinimumWidth(40)
    return made


def caption(text: str = "", kind: str = "body") -> QLabel:
    """A label that stays on one line."""
    made = label(text, kind)
    made.setWordWrap(False)
    made.setMinimumWidth(0)
    return made


class TextBox(QLineEdit):
    """Leaves undo and redo to the project unless something is being typed."""

    def __init__(self, hint: str = "") -> None:
        super().__init__(placeholderText=hint)
        self.setAccessibleName(hint)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            keys = QKeySequence.StandardKey
            if (event.matches(keys.Undo) or event.matches(keys.Redo)) and not self.isModified():
                return False
        return super().event(event)


class TabBar(QTabBar):
    """Tabs known by their keys."""

    def __init__(self, names: Mapping[str, str]) -> None:
        super().__init__(expanding=False, drawBase=False)
        self._keys = list(names)
        for name in names.values():
            self.addTab(name)

    @property
    def key(self) -> str:
        return self._keys[self.currentIndex()]

    def turn_to(self, key: str) -> None:
        self.setCurrentIndex(self._keys.index(key))


def plain_tip(text: str) -> str:
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""


def button(text: str, on_click: Callable[[], object] | None = None, kind: str = "") -> QPushButton:
    made = QPushButton(text.replace("&", "&&"))
    made.setProperty("kind", kind)
    if on_click:
        made.clicked.connect(lambda: on_click())
    return made


def restyle(widget: QWidget, kind: str) -> None:
    """Another of the theme's looks, once the widget has been shown."""
    if widget.property("kind") != kind:
        widget.setProperty("kind", kind)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def _box(direction: QBoxLayout.Direction, parts: Iterable[Part], spacing: int) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(0, 0, 0, 0)
    box.setSpacing(spacing)
    for part in parts:
        item, share = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, share)
        else:
            box.addWidget(item, share)
    return box


def row(*parts: Part, spacing: int = 8) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, parts, spacing)


def column(*parts: Part, spacing: int = 8) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, spacing)


def panel(layout: QLayout, kind: str = "", margin: int = 0) -> QFrame:
    made = QFrame()
    made.setProperty("kind", kind)
    layout.setContentsMargins(margin, margin, margin, margin)
    made.setLayout(layout)
    return made


def scrolling(widget: QWidget) -> QScrollArea:
    """The widget fills it, and scrolls only below its minimum size."""
    made = QScrollArea(widgetResizable=True)
    made.setFrameShape(QFrame.Shape.NoFrame)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setWidget(widget)
    return made


def side_panel(layout: QLayout, width: int = 250) -> QScrollArea:
    """A narrow column that scrolls on a small screen."""
    made = scrolling(panel(layout))
    made.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    layout.setContentsMargins(0, 0, 4, 0)
    made.setFixedWidth(width)
    return made


def show_text(made: QLabel, text: str) -> None:
    """A label that takes no room while it has nothing to say."""
    made.setText(text)
    made.setVisible(bool(text))


def commit_typing() -> None:
    """Take what is still being typed, the last Hangul syllable included."""
    QGuiApplication.inputMethod().commit()
    if widget := QApplication.focusWidget():
        widget.clearFocus()
        widget.setFocus()


def ask(parent: QWidget, text: str, *answers: str, details: str = "") -> str | None:
    """The answer clicked. The first is the default, and Esc gives the last."""
    box = QMessageBox(QMessageBox.Icon.Warning, "wcdesk", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDetailedText(details)
    buttons = {button(answer, kind="" if at else "primary"): answer for at, answer in enumerate(answers)}
    for made in buttons:
        box.addButton(made, QMessageBox.ButtonRole.ActionRole)
    if buttons:
        box.setDefaultButton(next(iter(buttons)))
        box.setEscapeButton(next(reversed(buttons)))
    box.exec()
    box.deleteLater()
    return next((answer for made, answer in buttons.items() if made is box.clickedButton()), None)


class Dialog(QDialog):
    def fill(self, title: str, *parts: Part) -> None:
        """In a column. Enter ends the typing in a box, and presses no button but an explicit default."""
        self.setWindowTitle(title)
        self.parts = column(*parts)
        self.parts.setContentsMargins(12, 12, 12, 12)
        self.setLayout(self.parts)
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(False)


def show_list(parent: QWidget, title: str, lines: Iterable[object]) -> None:
    dialog = Dialog(parent)
    text = QPlainTextEdit("\n".join(f"• {line}" for line in lines), readOnly=True)
    close = button(_("Close"), dialog.accept, "primary")
    close.setDefault(True)
    dialog.fill(title, text, row(None, close))
    dialog.resize(680, 380)
    dialog.exec()
    dialog.deleteLater()


def choose_to_open(parent: QWidget, title: str, kinds: str, folder: str = "") -> Path | None:
    name = QFileDialog.getOpenFileName(parent, title, folder, kinds)[0]
    return Path(name) if name else None


def choose_to_save(parent: QWidget, title: str, suggested: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` names each suffix. A name typed without one gets that of the chosen kind."""
    filters = {f"{name} (*{suffix})": suffix for suffix, name in kinds.items()}
    name, chosen = QFileDialog.getSaveFileName(parent, title, suggested, ";;".join(filters))
    if not name or Path(name).suffix.lower() in kinds:
        return Path(name) if name else None
    path = Path(name + filters.get(chosen, next(iter(kinds))))
    # The dialog has asked about replacing only the name as it was typed.
    question = _("{file} already exists. Replace it?", file=path.name)
    return (
        None if path.exists() and ask(parent, question, _("Replace"), _("Cancel")) != _("Replace") else path
    )
