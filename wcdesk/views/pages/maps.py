"""The slider that steps a map through its dates."""

from collections.abc import Sequence
from datetime import date

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QSlider, QWidget

from wcdesk.model.language import _, long_date
from wcdesk.views.widgets import caption, row

REST_MS = 250


class DateSlider(QWidget):
    chosen = Signal(object)
    """A date, once the slider has come to rest on it."""

    def __init__(self) -> None:
        super().__init__()
        self._days: Sequence[date] = ()
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setPageStep(7)
        self.slider.setAccessibleName(_("Date"))
        self.text = caption("", "subheading")
        self.text.setMinimumWidth(135)
        self._rest = QTimer(self, singleShot=True, interval=REST_MS)
        self._rest.timeout.connect(self._choose)
        self.slider.valueChanged.connect(self._moved)
        self.slider.sliderReleased.connect(self._rest.start)
        self.setLayout(row(self.text, self.slider))

    def show_days(self, days: Sequence[date], shown: date | None) -> None:
        self.setVisible(len(days) > 1)
        if self.slider.isSliderDown() or self._rest.isActive():
            return
        self._days = days
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, max(len(days) - 1, 0))
            self.slider.setValue(days.index(shown) if shown in days else len(days))
        self.text.setText(long_date(shown) if shown else "")

    def _moved(self, index: int) -> None:
        self.text.setText(long_date(self._days[index]))
        self._rest.start()

    def _choose(self) -> None:
        if not self.slider.isSliderDown():
            self.chosen.emit(self._days[self.slider.value()])
