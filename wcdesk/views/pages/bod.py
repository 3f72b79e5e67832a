"""The page of BOD and effluent results, and the dialog in which one day's measurements are typed."""

from datetime import date

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabBar, QWidget

from wcdesk.model.language import _
from wcdesk.views.entry_dialog import EntryDialog
from wcdesk.views.form import Day, Form
from wcdesk.views.pages.analysis import AnalysisPage


class BodPage(AnalysisPage):
    def __init__(self) -> None:
        super().__init__(_("BOD and effluent"))
        self._tabs = {
            "estimates": _("Today's BOD"),
            "effluent": _("Effluent and removal"),
            "comparison": _("Methods"),
            "record": _("Whole record"),
            "plants": _("All plants"),
        }
        self.tabs = QTabBar(expanding=False, drawBase=False)
        for name in self._tabs.values():
            self.tabs.addTab(name)
        self.main.insertWidget(0, self.tabs)

    @property
    def tab(self) -> str:
        return list(self._tabs)[self.tabs.currentIndex()]

    def show_tab(self, key: str) -> None:
        self.tabs.setCurrentIndex(list(self._tabs).index(key))


class DayDialog(EntryDialog):
    day_chosen = Signal(object)

    def __init__(self, parent: QWidget, day: date) -> None:
        hint = _("Leave blank what was not measured. Type a laboratory BOD on the date of its sample.")
        super().__init__(parent, _("Type a day's measurements"), hint, _("Save and estimate"))
        self.date = Form([Day("day", _("Sampling date"), day)])
        self.date.edited.connect(self._choose)
        self.parts.insertWidget(1, self.date)

    @property
    def day(self) -> date:
        chosen: date = self.date.values["day"]
        return chosen

    def _choose(self, key: str, day: date) -> None:
        self.day_chosen.emit(day)
