"""A small form, described by its fields. It shows values and reports what the user commits."""

import dataclasses
import math
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Any, cast

from PySide6.QtCore import QDate, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDateEdit,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QToolTip,
    QVBoxLayout,
    QWidget,
)

from wcdesk.model.language import _, language
from wcdesk.views.widgets import TextBox, caption, column, label, plain_tip, row

Commit = Callable[[Any], None]


@dataclass(frozen=True)
class Field:
    key: str
    label: str
    value: Any
    tip: str = dataclasses.field(default="", kw_only=True)

    def build(self, commit: Commit) -> QWidget:
        raise NotImplementedError

    def show(self, widget: Any) -> None:
        raise NotImplementedError


@dataclass(frozen=True)
class Check(Field):
    def build(self, commit: Commit) -> QWidget:
        box = QCheckBox(self.label.replace("&", "&&"))
        box.toggled.connect(lambda ticked: commit(ticked))
        return box

    def show(self, widget: QCheckBox) -> None:
        widget.setChecked(self.value)


class _DropDown(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling past a setting must not change it."""
        event.ignore()


@dataclass(frozen=True)
class Choice(Field):
    options: Mapping[Any, str]
    """Each value and its name."""

    def build(self, commit: Commit) -> QWidget:
        box = _DropDown(minimumContentsLength=10, maxVisibleItems=20)
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.addItems(list(self.options.values()))
        box.currentIndexChanged.connect(lambda index: commit(list(self.options)[index]))
        return box

    def show(self, widget: QComboBox) -> None:
        widget.setCurrentIndex(list(self.options).index(self.value) if self.value in self.options else -1)


@dataclass(frozen=True)
class Several(Field):
    """Tick boxes. The value is a tuple, in the order of the options."""

    options: Mapping[Any, str]

    def build(self, commit: Commit) -> QWidget:
        box = QListWidget()
        for name in self.options.values():
            item = QListWidgetItem(name, box)
            item.setCheckState(Qt.CheckState.Unchecked)
            item.setSizeHint(QSize(0, 22))
        box.setFixedHeight(min(max(len(self.options), 1), 10) * 22 + 6)

        def ticked() -> None:
            states = [box.item(at).checkState() == Qt.CheckState.Checked for at in range(box.count())]
            commit(tuple(option for option, state in zip(self.options, states, strict=True) if state))

        box.itemChanged.connect(ticked)
        return box

    def show(self, widget: QListWidget) -> None:
        for at, option in enumerate(self.options):
            state = Qt.CheckState.Checked if option in self.value else Qt.CheckState.Unchecked
            widget.item(at).setCheckState(state)


def typed_number(text: str) -> float:
    """NaN if it is not one. Thousands separators and full-width digits are fine, but 1,5 is not 15."""
    try:
        number = float(re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", unicodedata.normalize("NFKC", text)))
    except ValueError:
        return math.nan
    return number if math.isfinite(number) else math.nan


def _on_typed(box: QLineEdit, take: Callable[[str], None]) -> QLineEdit:
    def finished() -> None:
        if box.isModified():
            box.setModified(False)
            take(unicodedata.normalize("NFC", box.text().strip()))

    box.editingFinished.connect(finished)
    return box


def _show_text(box: QLineEdit, text: str) -> None:
    """Tab selects a box's text, and that must survive a refresh, or typing would add to the old value."""
    if not box.isModified() and box.text() != text:
        box.setText(text)
        box.setCursorPosition(0)
        if box.hasFocus():
            box.selectAll()


@dataclass(frozen=True)
class Number(Field):
    """An int if it has no decimals."""

    low: float = 0
    high: float = 1e9
    decimals: int = 0
    blank: str = ""
    """What an empty box means. If it is given, the value may be None."""

    def build(self, commit: Commit) -> QWidget:
        box = TextBox(self.blank)

        def finished(text: str) -> None:
            number = round(typed_number(text), self.decimals)
            if self.blank and not text:
                commit(None)
            elif self.low <= number <= self.high:
                commit(number if self.decimals else int(number))
            else:
                box.setText(box.property("shown"))
                low, high = self._text(self.low), self._text(self.high)
                message = _("Type a number from {low} to {high}.", low=low, high=high)
                QToolTip.showText(box.mapToGlobal(box.rect().bottomLeft()), message, box)

        return _on_typed(box, finished)

    def show(self, widget: QLineEdit) -> None:
        widget.setProperty("shown", self._text(self.value))
        _show_text(widget, self._text(self.value))

    def _text(self, number: float | None) -> str:
        text = "" if number is None else f"{number:,.{self.decimals}f}"
        return text.rstrip("0").rstrip(".") if "." in text else text


@dataclass(frozen=True)
class Words(Field):
    blank: str = ""

    def build(self, commit: Commit) -> QWidget:
        return _on_typed(TextBox(self.blank), commit)

    def show(self, widget: QLineEdit) -> None:
        _show_text(widget, self.value)


class _NotesBox(QPlainTextEdit):
    left = Signal(str)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if self.document().isModified():
            self.document().setModified(False)
            self.left.emit(unicodedata.normalize("NFC", self.toPlainText()))


@dataclass(frozen=True)
class Notes(Field):
    lines: int = 3

    def build(self, commit: Commit) -> QWidget:
        box = _NotesBox(tabChangesFocus=True)
        box.setFixedHeight(self.lines * box.fontMetrics().lineSpacing() + 18)
        box.left.connect(commit)
        return box

    def show(self, widget: QPlainTextEdit) -> None:
        if not widget.document().isModified() and widget.toPlainText() != self.value:
            widget.setPlainText(self.value)


@dataclass(frozen=True)
class Day(Field):
    def build(self, commit: Commit) -> QWidget:
        box = QDateEdit()
        box.setCalendarPopup(True)
        box.setKeyboardTracking(False)
        box.setDisplayFormat("yyyy. M. d." if language() == "ko" else "yyyy-MM-dd")
        box.dateChanged.connect(lambda day: commit(cast(date, day.toPython())))
        return box

    def show(self, widget: QDateEdit) -> None:
        widget.setDate(QDate(self.value.year, self.value.month, self.value.day))


class Form(QWidget):
    edited = Signal(str, object)
    """A field's key and its new value."""

    def __init__(self, fields: Sequence[Field] = (), stacked: bool = False, across: bool = False) -> None:
        """`stacked` puts each label above its box, for a narrow side panel. `across` sets them in a row."""
        super().__init__()
        self.widgets: dict[str, Any] = {}
        self.values: dict[str, Any] = {}
        self._stacked, self._across = stacked, across
        self._shape: list[Field] = []
        self._rows = QWidget()
        self._frame = QVBoxLayout(self)
        self._frame.setContentsMargins(0, 0, 0, 0)
        self._frame.addWidget(self._rows)
        self.show_fields(fields)

    def show_fields(self, fields: Sequence[Field]) -> None:
        """The boxes, and so the keyboard focus, stay as long as only the values differ."""
        if (shape := [replace(field, value=None) for field in fields]) != self._shape:
            self._shape = shape
            self._build()
        self.values = {field.key: field.value for field in fields}
        for field in fields:
            with QSignalBlocker(self.widgets[field.key]):
                field.show(self.widgets[field.key])

    def _build(self) -> None:
        for widget in self.widgets.values():
            widget.blockSignals(True)
        self._rows.hide()
        self._rows.deleteLater()
        self._rows = QWidget()
        rows = QFormLayout(self._rows, verticalSpacing=8, horizontalSpacing=12)
        rows.setContentsMargins(0, 0, 0, 0)
        self.widgets = {field.key: field.build(partial(self._commit, field.key)) for field in self._shape}
        strip = row(spacing=6)
        if self._across:
            rows.addRow(strip)
        for field in self._shape:
            widget = self.widgets[field.key]
            widget.setAccessibleName(field.label)
            widget.setToolTip(plain_tip(field.tip))
            if self._across:
                strip.addLayout(column(caption(field.label, "note"), widget, spacing=0), 1)
            elif isinstance(field, Check):
                rows.addRow(widget)
            elif self._stacked:
                rows.addRow(column(label(field.label, "note"), widget, spacing=2))
            else:
                rows.addRow(caption(field.label), widget)
        self._frame.addWidget(self._rows)

    def _commit(self, key: str, value: object) -> None:
        self.values[key] = value
        self.edited.emit(key, value)
