"""The dialog in which one day's measurements are typed."""

from collections.abc import Mapping
from datetime import date

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QWidget

from wcdesk.model.language import _
from wcdesk.views.document import label
from wcdesk.views.form import Day, Form, Words
from wcdesk.views.widgets import button, column, commit_typing, row, side_panel


class DayDialog(QDialog):
    day_chosen = Signal(object)
    saved = Signal()

    def __init__(self, parent: QWidget, day: date) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Type a day's measurements"))
        self.date = Form([Day("day", _("Sampling date"), day)])
        self.date.edited.connect(self._choose)
        self.form = Form()
        self.error = label("", "warning")
        self.error.hide()
        self.save_button = button(_("Save and estimate"), self._save, "primary")
        self.save_button.setDefault(True)
        hint = _("Leave blank what was not measured. Type a laboratory BOD on the date of its sample.")
        buttons = row(None, self.save_button, button(_("Cancel"), self.reject))
        layout = column(
            label(hint, "note"), self.date, side_panel(column(self.form, None), 400), self.error, buttons
        )
        layout.setContentsMargins(14, 14, 14, 14)
        self.setLayout(layout)

    @property
    def day(self) -> date:
        chosen: date = self.date.values["day"]
        return chosen

    def show_values(self, labels: Mapping[str, str], texts: Mapping[str, str]) -> None:
        self.form.show_fields([Words(name, text, texts[name]) for name, text in labels.items()])

    def show_error(self, text: str) -> None:
        self.error.setText(text)
        self.error.show()

    def _choose(self, key: str, day: date) -> None:
        self.day_chosen.emit(day)

    def _save(self) -> None:
        commit_typing()
        self.saved.emit()
