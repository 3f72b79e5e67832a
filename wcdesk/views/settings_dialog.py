"""The settings dialog: forms on tabs, and a year's holidays to tick."""

from collections.abc import Mapping
from datetime import date
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QTabWidget, QWidget

from wcdesk.model.language import _, long_date
from wcdesk.views.form import Field, Form
from wcdesk.views.widgets import Dialog, button, column, commit_typing, label, panel, row, show_text

DAY = Qt.ItemDataRole.UserRole


class SettingsDialog(Dialog):
    edited = Signal(str, object)
    holiday_ticked = Signal(object, bool)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.forms = {name: Form() for name in ("general", "models", "verdicts", "calendar", "new_day")}
        for form in self.forms.values():
            form.edited.connect(self._take)
        self._untaken: dict[str, str] = {}
        self.holidays = QListWidget()
        self.holidays.setAccessibleName(_("Holidays"))
        self.holidays.itemChanged.connect(self._tick)
        self.add_button, self.defaults_button = button(_("Add as a holiday")), button(_("Restore defaults"))
        self.warning = label("", "warning")
        self.warning.hide()
        holidays = column(
            self.forms["calendar"],
            label(_("Untick a day to treat it as a working day. Add a temporary holiday below."), "note"),
            self.holidays,
            row(self.forms["new_day"], self.add_button, None),
        )
        self.tabs = QTabWidget()
        for key, name in (
            ("general", _("General")),
            ("models", _("Models")),
            ("verdicts", _("Verdict limits")),
        ):
            self.tabs.addTab(panel(column(self.forms[key], None), margin=12), name)
        self.tabs.addTab(panel(holidays, margin=12), _("Holidays"))
        done, cancel = button(_("OK"), self._finish, "primary"), button(_("Cancel"), self.reject)
        self.fill(_("Settings"), self.tabs, self.warning, row(self.defaults_button, None, done, cancel))
        self.resize(600, 420)

    def show_fields(self, name: str, fields: list[Field]) -> None:
        form = self.forms[name]
        before = form.widgets
        form.show_fields(fields)
        for field in fields if form.widgets is not before else ():
            if isinstance(box := form.widgets[field.key], QLineEdit):
                box.textEdited.connect(partial(self._typing, field))

    def show_holidays(self, names: Mapping[date, str], removed: set[date]) -> None:
        with QSignalBlocker(self.holidays):
            self.holidays.clear()
            for day, name in names.items():
                item = QListWidgetItem(f"{long_date(day)}   {name}", self.holidays)
                item.setData(DAY, day.toordinal())
                item.setCheckState(Qt.CheckState.Unchecked if day in removed else Qt.CheckState.Checked)

    def warn(self, text: str) -> None:
        show_text(self.warning, text)

    def _typing(self, field: Field, text: str) -> None:
        self._untaken[field.key] = field.label

    def _take(self, key: str, value: object) -> None:
        self._untaken.pop(key, None)
        self.edited.emit(key, value)

    def _tick(self, item: QListWidgetItem) -> None:
        self.holiday_ticked.emit(date.fromordinal(item.data(DAY)), item.checkState() == Qt.CheckState.Checked)

    def _finish(self) -> None:
        """A form puts the old value back over one that it refuses, which must not pass unseen."""
        commit_typing()
        if self._untaken:
            names, self._untaken = ", ".join(self._untaken.values()), {}
            self.warn(_("What you typed is not allowed, and the old value is back: {names}", names=names))
        else:
            self.accept()
