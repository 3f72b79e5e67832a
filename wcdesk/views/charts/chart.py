"""A chart on the screen. pyqtgraph pans and zooms over the shared drawing."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QImage, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QMenu, QToolButton

from wcdesk.model.language import _
from wcdesk.reports.document.blocks import Chart
from wcdesk.views.charts.axes import DAY, Span, is_dated, x_span
from wcdesk.views.charts.drawing import Drawing
from wcdesk.views.charts.hover import hover
from wcdesk.views.charts.marks import pen
from wcdesk.views.lettering import TextStyle
from wcdesk.views.theme import MUTED, PAPER, RULE
from wcdesk.views.widgets import ask, choose_to_save

USUAL_HEIGHT = 290
LETTERING = 12


class ChartView(pg.GraphicsView):
    """A bare view box: a whole `PlotWidget` takes ten times as long to make, for axes that are not used."""

    clicked = Signal(float, float)
    """In the chart's own units; `axes.x_of` and `day_at` convert its dates."""
    drawing: Drawing | None = None

    def __init__(self) -> None:
        super().__init__(background=PAPER)
        self.chart = Chart("", [])
        self._box = pg.ViewBox(enableMenu=False)
        self.addItem(self._box)
        self._box.disableAutoRange()
        self._box.sigRangeChanged.connect(self._moved)
        self.scene().sigMouseClicked.connect(self._click)
        self._shown: tuple[Span, Span] | None = None
        self._placing = False
        self._picture: QImage | None = None
        self._pointer: QPointF | None = None
        self._more = QToolButton(self)
        self._more.setText("···")
        self._more.setAccessibleName(_("Zoom or save the chart"))
        self._more.setToolTip(_("Zoom or save the chart"))
        self._more.clicked.connect(self._open_menu)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setMinimumHeight(150)

    def show_chart(self, chart: Chart, keep_zoom: bool = False) -> None:
        self.chart, self._shown = chart, self._shown if keep_zoom else None
        low, high = x_span(chart)
        self._placing = True
        self._box.setMouseEnabled(x=True, y=chart.map)
        self._box.invertY(bool(chart.y_names))
        least = min(DAY if is_dated(chart) else (high - low) / 1000, high - low)
        limits = (None, None) if chart.map else (low, high)
        self._box.setLimits(xMin=limits[0], xMax=limits[1], minXRange=least)
        self.setAccessibleName(chart.title)
        self._place()
        self.updateGeometry()

    def show_span(self, low: float, high: float) -> None:
        self._box.setXRange(low, high, padding=0)

    def zoom(self, factor: float) -> None:
        self._box.scaleBy(x=1 / factor, y=1 / factor if self.chart.map else None)

    def show_all(self) -> None:
        self._shown = None
        self._place()

    def image(self) -> QImage:
        return Drawing(self.chart, self.width(), self.height(), LETTERING, self._shown).image(2)

    def save_image(self) -> None:
        path = choose_to_save(self, _("Save as image…"), "chart.png", {".png": "PNG"})
        if path and not self.image().save(str(path)):
            ask(self, _("The image could not be saved. Choose another folder."))

    def _moved(self) -> None:
        if not self._placing:
            x, y = self._box.viewRange()
            self._shown = tuple(x), tuple(y)
            self._place()

    def _place(self) -> None:
        """Lay the chart out afresh, and put pyqtgraph's view exactly over its plot area."""
        self._placing, self._picture = True, None
        self.drawing = drawing = Drawing(self.chart, self.width(), self.height(), LETTERING, self._shown)
        self._box.setGeometry(drawing.area)
        self._box.setRange(xRange=drawing.x_span, yRange=sorted(drawing.y_span), padding=0)
        beside_legend = drawing.legend and not drawing.title
        self._more.setGeometry(self.width() - 30, self.height() - 20 if beside_legend else 0, 30, 20)
        self._placing = False
        self.viewport().update()

    def _click(self, event: pg.GraphicsScene) -> None:
        if event.double():
            self.show_all()
        elif event.button() == Qt.MouseButton.LeftButton and self._box.sceneBoundingRect().contains(
            event.scenePos()
        ):
            self.clicked.emit(*self._box.mapSceneToView(event.scenePos()).toTuple())

    def _menu(self) -> QMenu:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction(_("Zoom in (Ctrl + wheel)"), lambda: self.zoom(2))
        menu.addAction(_("Zoom out"), lambda: self.zoom(0.5))
        menu.addAction(_("Show all (double-click)"), self.show_all)
        menu.addSeparator()
        menu.addAction(_("Copy as image"), lambda: QApplication.clipboard().setImage(self.image()))
        menu.addAction(_("Save as image…"), self.save_image)
        return menu

    def _open_menu(self) -> None:
        self._menu().popup(self.mapToGlobal(self._more.geometry().bottomLeft()))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._menu().popup(event.globalPos())

    def sizeHint(self) -> QSize:
        return QSize(480, round(USUAL_HEIGHT * self.chart.height))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._placing = True
        super().resizeEvent(event)
        if self.drawing:
            self._place()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """The bare wheel is left to scroll the page."""
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            super().wheelEvent(event)
        else:
            event.ignore()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._pointer = event.position() if event.buttons() == Qt.MouseButton.NoButton else None
        self.viewport().update()

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._pointer = None
        self.viewport().update()

    def drawBackground(self, painter: QPainter, exposed: QRectF | QRect) -> None:
        if self.drawing:
            self._picture = self._picture or self.drawing.image(self.devicePixelRatioF())
            painter.drawImage(QPointF(), self._picture)

    def drawForeground(self, painter: QPainter, exposed: QRectF | QRect) -> None:
        if self._pointer is None or self.drawing is None:
            return
        at, area, letters = self._pointer, self.drawing.area, TextStyle(LETTERING)
        rule, lines = hover(self.drawing, at)
        if not lines:
            return
        if rule is not None:
            painter.fillRect(QRectF(rule, area.top(), 1, area.height()), MUTED)
        lines = [letters.elided(line, self.width() / 2) for line in lines]
        width, height = max(map(letters.width, lines)) + 16, len(lines) * letters.leading + 10
        left = at.x() + 14 if at.x() + 14 + width < self.width() else max(at.x() - 14 - width, 0)
        top = max(min(at.y() + 10, self.height() - height - 1), 0)
        painter.setPen(pen(RULE))
        painter.setBrush(QColor(255, 255, 255, 240))
        painter.drawRect(QRectF(left, top, width, height))
        letters.draw_lines(painter, lines, left + 8, top + 5)
