"""A record's chart on which days are selected by a click or a drag. Shift and drag pans instead."""

from datetime import date

from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from wcdesk.views.charts.axes import DAY, day_at, x_of
from wcdesk.views.charts.chart import ChartView
from wcdesk.views.theme import ACCENT

DAYS_AROUND = 45


class RecordChart(ChartView):
    days_selected = Signal(object, object)
    _anchor: date | None = None
    _stretches: list[tuple[date, date]] = []

    def show_selection(self, stretches: list[tuple[date, date]]) -> None:
        self._stretches = stretches
        self.viewport().update()

    def show_around(self, day: date, first: date, last: date) -> None:
        """Near either end of the record the view slides inward, and shows no empty weeks."""
        start, end = x_of(min(first, day)) - DAY, x_of(max(last, day)) + DAY
        low = max(min(x_of(day) - DAYS_AROUND * DAY, end - 2 * DAYS_AROUND * DAY), start)
        self.show_span(low, min(low + 2 * DAYS_AROUND * DAY, end))

    def _stretch_to(self, event: QMouseEvent) -> tuple[date, date]:
        assert self.drawing
        area, (low, high) = self.drawing.area, self.drawing.x_span
        share = min(max((event.position().x() - area.left()) / area.width(), 0), 1)
        day = day_at(low + share * (high - low))
        self._anchor = self._anchor or day
        self.show_selection([(min(day, self._anchor), max(day, self._anchor))])
        return self._stretches[0]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        plain = event.button() == Qt.MouseButton.LeftButton and not event.modifiers()
        if plain and self.drawing and self.drawing.area.contains(event.position()):
            self._stretch_to(event)
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._anchor:
            self._stretch_to(event)
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._anchor:
            stretch, self._anchor = self._stretch_to(event), None
            self.days_selected.emit(*stretch)
        else:
            super().mouseReleaseEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.show_all()

    def drawForeground(self, painter: QPainter, exposed: QRectF | QRect) -> None:
        colour = QColor(ACCENT)
        colour.setAlpha(60)
        if drawing := self.drawing:
            for first, last in self._stretches:
                left, right = (
                    float(drawing.across(x)) for x in (x_of(first) - DAY / 2, x_of(last) + DAY / 2)
                )
                band = QRectF(left - 1, drawing.area.top(), right - left + 2, drawing.area.height())
                painter.fillRect(band & drawing.area, colour)
        super().drawForeground(painter, exposed)
