"""The calendar and slider that step a map through its dates."""

from collections.abc import Sequence
from datetime import date

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QSlider, QWidget

from wcdesk.model.language import _
from wcdesk.views.form import Day
from wcdesk.views.widgets import button, row

REST_MS = 250


class DatePicker(QWidget):
    chosen = Signal(object)
    """A date, once the slider has come to rest on it, or None for the highest recent one."""

    def __init__(self) -> None:
        super().__init__()
        self._days: Sequence[date] = ()
        self.calendar = Day("day", "", None).build(self._typed)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setPageStep(7)
        for widget in (self.calendar, self.slider):
            widget.setAccessibleName(_("Date"))
        self.highest = button(_("Highest recent day"), lambda: self.chosen.emit(None))
        self._rest = QTimer(self, singleShot=True, interval=REST_MS)
        self._rest.timeout.connect(self._choose)
        self.slider.valueChanged.connect(self._moved)
        self.slider.sliderReleased.connect(self._rest.start)
        self.setLayout(row(self.calendar, self.slider, self.highest))

    def show_days(self, days: Sequence[date], shown: date | None) -> None:
        self.setVisible(len(days) > 1)
        if self.slider.isSliderDown() or self._rest.isActive() or not (days and shown):
            return
        self._days = days
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, len(days) - 1)
            self.slider.setValue(self._nearest(shown))
        self._show(shown)

    def _nearest(self, day: date) -> int:
        return min(range(len(self._days)), key=lambda index: abs(self._days[index] - day))

    def _show(self, day: date) -> None:
        with QSignalBlocker(self.calendar):
            Day("day", "", day).show(self.calendar)  # type: ignore[arg-type]

    def _typed(self, day: date) -> None:
        """A date without readings gives way to the nearest that has them."""
        self.slider.setValue(index := self._nearest(day))
        self._moved(index)

    def _moved(self, index: int) -> None:
        self._show(self._days[index])
        self._rest.start()

    def _choose(self) -> None:
        if not self.slider.isSliderDown():
            self.chosen.emit(self._days[self.slider.value()])
