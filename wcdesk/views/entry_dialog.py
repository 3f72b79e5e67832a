"""A dialog with a box of text for each of several things. It stays open until its controller accepts."""

from collections.abc import Mapping

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from wcdesk.model.language import _
from wcdesk.views.form import Form, Words
from wcdesk.views.widgets import Dialog, button, column, commit_typing, label, row, show_text, side_panel

ROWS_IN_VIEW = 10


class EntryDialog(Dialog):
    saved = Signal()

    def __init__(
        self, parent: QWidget, title: str, hint: str, save: str, beside: QWidget | None = None
    ) -> None:
        super().__init__(parent)
        self.form = Form()
        self.error = label("", "warning")
        self.error.hide()
        self.save_button = button(save, self._save, "primary")
        self.save_button.setDefault(True)
        buttons = row(None, self.save_button, button(_("Cancel"), self.reject))
        self.boxes = side_panel(column(self.form, None), 440)
        middle = row(beside, self.boxes, spacing=12) if beside else self.boxes
        self.fill(title, label(hint, "note"), (middle, 1), self.error, buttons)

    def show_values(self, labels: Mapping[str, str], texts: Mapping[str, str]) -> None:
        self.form.show_fields([Words(key, text, texts[key]) for key, text in labels.items()])
        if labels and not self.isVisible():
            first = next(iter(self.form.widgets.values()))
            first.setFocus()
            rows = min(len(labels), ROWS_IN_VIEW) * (first.sizeHint().height() + 9)
            self.resize(self.sizeHint().width(), min(rows + 160, self.screen().availableSize().height() - 60))

    def show_error(self, text: str) -> None:
        show_text(self.error, text)

    def _save(self) -> None:
        commit_typing()
        self.saved.emit()
