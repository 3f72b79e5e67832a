"""The page of BOD and effluent results, and the dialog in which one day's measurements are typed."""

from datetime import date

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from wcdesk.model.language import _
from wcdesk.views.entry_dialog import EntryDialog
from wcdesk.views.form import Day, Form
from wcdesk.views.pages.analysis import AnalysisPage
from wcdesk.views.widgets import TabBar


class BodPage(AnalysisPage):
    def __init__(self) -> None:
        super().__init__(_("BOD and effluent"))
        names = {
            "estimates": _("Today's BOD"),
            "effluent": _("Effluent and removal"),
            "comparison": _("Methods"),
            "record": _("Whole record"),
            "plants": _("All plants"),
        }
        self.tabs = TabBar(names)
        self.main.insertWidget(0, self.tabs)


class DayDialog(EntryDialog):
    day_chosen = Signal(object)

    def __init__(self, parent: QWidget, day: date) -> None:
        hint = _("Leave blank what was not measured. Type a laboratory BOD on the date of its sample.")
        super().__init__(parent, _("Type a day's measurements"), hint, _("Save and estimate"))
        self.date = Form([Day("day", _("Sampling date"), day)])
        self.date.edited.connect(lambda key, day: self.day_chosen.emit(day))
        self.parts.insertWidget(1, self.date)

    @property
    def day(self) -> date:
        chosen: date = self.date.values["day"]
        return chosen
