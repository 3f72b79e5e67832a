"""A chart laid out in a rectangle. The screen, the printer, PDF and Word all draw this one."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from wcdesk.model.value import Floats
from wcdesk.reports.document.blocks import Band, Bars, Chart, Layer, Level, Points, Surface
from wcdesk.reports.document.figures import round_step
from wcdesk.views.charts import axes, maps, marks
from wcdesk.views.charts.axes import Span, Ticks, hangs, numbers
from wcdesk.views.lettering import CENTRE, RIGHT, TextStyle
from wcdesk.views.theme import GRID, MUTED, PAPER, RULE

SWATCH = 26
HANGING_SHARE = 0.25


class Drawing:
    def __init__(
        self, chart: Chart, width: float, height: float, size: int, shown: tuple[Span, Span] | None = None
    ) -> None:
        """`size` is the lettering's. `shown` zooms in; only a map keeps its second span."""
        self.chart, self.width, self.height = chart, width, height
        self.small, self.plain, self.strong = (
            TextStyle(size, colour=MUTED),
            TextStyle(size),
            TextStyle(size + 2, bold=True),
        )
        self.x_span = shown[0] if shown else axes.x_span(chart)
        self.y_span = shown[1] if shown and chart.map else axes.y_span(chart, self.x_span)
        self.surfaces = [s for s in chart.layers if isinstance(s, Surface) and np.size(s.values)]
        self.ramped = next((s for s in self.surfaces if not s.classes and (s.label or not s.levels)), None)
        self.standing = [layer for layer in chart.layers if isinstance(layer, Bars) and not layer.hanging]
        self.hanging = [layer for layer in chart.layers if isinstance(layer, Bars) and layer.hanging]
        self.title = self.strong.wrap(chart.title, width - 32)[:3] if chart.title else []
        self.legend = list(self._place_legend())
        self.area = self._place_area()
        if chart.map:
            self._equalise_scales()

    def _place_legend(self) -> Iterator[tuple[Layer, int, str, float, int]]:
        """Each entry's layer, class, text, left edge and row. The rows go under the plot, clear of data."""
        entries: dict[str, tuple[Layer, int]] = {}
        for layer in self.chart.layers:
            for index, name in enumerate(layer.classes if isinstance(layer, Surface) else [layer.label]):
                entries.setdefault(name, (layer, index))
        left, row = 0.0, 0
        for name, (layer, index) in entries.items():
            if text := self.plain.elided(name, self.width - SWATCH - 20):
                room = SWATCH + self.plain.width(text) + 16
                left, row = (0.0, row + 1) if left and left + room > self.width else (left, row)
                yield layer, index, text, left, row
                left += room

    def _place_area(self) -> QRectF:
        chart, line = self.chart, self.small.leading
        captioned = (chart.y_label and not chart.map) or self.hanging or self.ramped
        top = len(self.title) * self.strong.leading + (line + 7 if captioned else 8)
        self.legend_top = self.height - (self.legend[-1][-1] + 1 if self.legend else 0) * (line + 2) - 2
        below = 6 if chart.map else line * (1 + bool(chart.x_label)) + 8
        self.y_ticks = self._y_ticks(max(self.legend_top - below - top, 10))
        left = max((self.small.width(text) for _at, text in self.y_ticks), default=-6) + 9
        right = 76 if self.ramped else 34 if self.hanging else 12
        width = max(self.width - left - right, 10)
        self.x_ticks = self._x_ticks(width)
        below += line * (max((len(lines) for _at, lines in self.x_ticks), default=1) - 1)
        return QRectF(left, top, width, max(self.legend_top - below - top, 10))

    def _y_ticks(self, height: float) -> Ticks:
        if self.chart.y_names:
            ticks = axes.name_ticks(self.chart.y_names, self.y_span, height / (self.small.size + 1))
            return [(at, self.small.elided(name, self.width / 4)) for at, name in ticks]
        return [] if self.chart.map else axes.number_ticks(self.y_span, height / (2.1 * self.small.size))

    def _x_ticks(self, width: float) -> list[tuple[float, list[str]]]:
        chart, size = self.chart, self.small.size
        if chart.x_names:
            widest = min(max(map(self.small.width, chart.x_names)), 4 * size)
            ticks = axes.name_ticks(chart.x_names, self.x_span, width / (widest + 6))
            room = width / max(len(ticks), 1) - 4
            wrapped = [(at, self.small.wrap(name, room)) for at, name in ticks]
            return [
                (at, [*lines[:2], self.small.elided(" ".join(lines[2:]), room)][: len(lines)])
                for at, lines in wrapped
            ]
        if axes.is_dated(chart):
            ticks = axes.time_ticks(self.x_span, width / (5.8 * size))
        else:
            whole = not any(
                np.nansum(numbers(layer.x) % 1) for layer in chart.layers if not isinstance(layer, Level)
            )
            room = self.small.width(f"{max(map(abs, self.x_span)):,.1f}") + 1.5 * size
            ticks = [] if chart.map else axes.number_ticks(self.x_span, width / room, whole)
        return [(at, [text]) for at, text in ticks]

    def _equalise_scales(self) -> None:
        sides = (self.x_span, self.area.width()), (self.y_span, self.area.height())
        metres = max((high - low) / length for (low, high), length in sides)
        self.x_span, self.y_span = (
            ((low + high - metres * length) / 2, (low + high + metres * length) / 2)
            for (low, high), length in sides
        )

    def across(self, x: np.ndarray | float) -> Floats:
        low, high = self.x_span
        return self.area.left() + (numbers(np.asarray(x)) - low) / (high - low) * self.area.width()

    def down(self, y: np.ndarray | float) -> Floats:
        low, high = self.y_span
        return self.area.bottom() - (numbers(np.asarray(y)) - low) / (high - low) * self.area.height()

    def paint(self, painter: QPainter) -> None:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.strong.draw_lines(painter, self.title, 2, 0)
        self._paint_axes(painter)
        self._paint_legend(painter)
        if self.ramped:
            self._paint_colour_bar(painter, self.ramped)
        if self.hanging:
            self._paint_hanging(painter)
        painter.setClipRect(self.area)
        for layer in sorted(self.chart.layers, key=lambda layer: not isinstance(layer, Surface | Band)):
            if not hangs(layer):
                self._paint_layer(painter, layer)
        self._paint_names(painter)
        if self.chart.map:
            maps.draw_scale_bar(painter, self.area, self.x_span[1] - self.x_span[0], self.plain)
        painter.restore()

    def image(self, scale: float) -> QImage:
        image = QImage(round(self.width * scale), round(self.height * scale), QImage.Format.Format_RGB32)
        image.fill(QColor(PAPER))
        with QPainter(image) as painter:
            painter.scale(scale, scale)
            self.paint(painter)
        image.setDevicePixelRatio(scale)
        return image

    def _paint_axes(self, painter: QPainter) -> None:
        chart, area, small = self.chart, self.area, self.small
        if chart.map:
            painter.setPen(marks.pen(RULE))
            painter.drawRect(area)
            return
        for at, text in self.y_ticks:
            y = float(self.down(at))
            painter.fillRect(QRectF(area.left(), y - 0.5, area.width(), 1), GRID)
            small.draw(painter, text, area.left() - 6, y, RIGHT)
        for at, lines in self.x_ticks:
            x, half = float(self.across(at)), max(map(small.width, lines)) / 2
            painter.fillRect(QRectF(x - 0.4, area.bottom(), 0.8, 4), MUTED)
            small.draw_lines(painter, lines, min(max(x, half), self.width - half), area.bottom() + 4, CENTRE)
        painter.fillRect(QRectF(area.left(), area.bottom(), area.width(), 0.8), MUTED)
        small.draw(painter, small.elided(chart.y_label, self.width * 0.6), 2, area.top() - small.size - 1)
        middle = self.legend_top - small.size
        small.draw(painter, small.elided(chart.x_label, area.width()), area.center().x(), middle, CENTRE)

    def _paint_legend(self, painter: QPainter) -> None:
        for layer, index, text, left, row in self.legend:
            y = self.legend_top + (row + 0.5) * (self.small.leading + 2)
            x, ys = np.array([left + 2, left + SWATCH - 4]), np.array([y, y])
            if isinstance(layer, Surface):
                colour = marks.CLASS_COLOURS[index % len(marks.CLASS_COLOURS)]
                painter.fillRect(QRectF(x[0], y - 5, x[1] - x[0], 10), colour)
            elif isinstance(layer, Band):
                for _overlap in range(self._depth(layer)):
                    marks.draw_band(painter, x, ys + 5, ys - 5, layer.ink)
            elif isinstance(layer, Bars):
                hatched = len(self.standing) > 1 and not layer.hanging
                marks.draw_bars(painter, x[:1] + 10, ys[:1] - 5, y + 5, 14, layer.ink, hatched)
            elif isinstance(layer, Points) and layer.values is not None:
                maps.draw_stations(painter, x[:1] + 10, ys[:1], np.zeros(1), (0, 1))
            elif isinstance(layer, Points):
                marks.draw_points(painter, x[:1] + 10, ys[:1], layer.ink)
            else:
                marks.draw_line(painter, x, ys, layer.ink)
            self.plain.draw(painter, text, left + SWATCH, y)

    def _depth(self, band: Band) -> int:
        """How many bands lie over each other where this one is, so that its swatch is as dark."""
        return sum(
            np.array_equal(other.x, band.x)
            and not np.any((other.lower > band.lower) | (other.upper < band.upper))
            for other in self.chart.layers
            if isinstance(other, Band)
        )

    def _paint_side_caption(self, painter: QPainter, text: str) -> None:
        room = self.width * (0.38 if self.chart.y_label and not self.chart.map else 0.95)
        middle = self.area.top() - self.small.size - 1
        self.small.draw(painter, self.small.elided(text, room), self.width - 2, middle, RIGHT)

    def _paint_colour_bar(self, painter: QPainter, surface: Surface) -> None:
        bar = QRectF(self.area.right() + 10, self.area.top(), 12, self.area.height())
        painter.drawImage(bar, marks.ramp_image(surface.levels))
        low, high = axes.extent([np.ravel(surface.levels or surface.values)])
        for at, text in axes.number_ticks((low, high), bar.height() / 36):
            y = bar.bottom() - (at - low) / (high - low) * bar.height()
            painter.fillRect(QRectF(bar.right(), y - 0.4, 3, 0.8), MUTED)
            self.small.draw(painter, text, bar.right() + 6, y)
        self._paint_side_caption(painter, surface.label)

    def _near(self, x: Floats) -> np.ndarray:
        """Which points are in view, or next to one that is."""
        left, right = x < self.area.left(), x > self.area.right()
        return ~np.any(
            [side & np.r_[True, side[:-1]] & np.r_[side[1:], True] for side in (left, right)], axis=0
        )

    def _paint_hanging(self, painter: QPainter) -> None:
        area, depth = self.area, self.area.height() * HANGING_SHARE
        placed = [(self.across(bars.x), numbers(bars.y), bars.ink) for bars in self.hanging if len(bars.x)]
        highest = axes.extent([np.array([0, 5]), *(y[self._near(x)] for x, y, _ink in placed)])[1]
        step = round_step(highest / 10)
        most = np.ceil(highest / step) * step
        for text, y in (("0", area.top() + 3), (f"{most:,.0f}", area.top() + depth)):
            self.small.draw(painter, text, area.right() + 6, y)
        painter.fillRect(QRectF(area.right(), area.top(), 0.8, depth), MUTED)
        self._paint_side_caption(painter, self.hanging[0].label)
        painter.save()
        painter.setClipRect(area)
        for x, heights, ink in placed:
            near, width = self._near(x), min(axes.spacing(x) * 0.7, 24) if len(x) > 1 else 6
            ends = area.top() + heights[near] / most * depth
            marks.draw_bars(painter, x[near], ends, area.top(), width, ink, False)
        painter.restore()

    def _paint_layer(self, painter: QPainter, layer: Layer) -> None:
        if isinstance(layer, Level):
            ends = np.array([self.area.left(), self.area.right()])
            marks.draw_line(painter, ends, self.down(np.full(2, layer.y)), layer.ink)
        elif not len(layer.x):
            return
        elif isinstance(layer, Surface):
            self._paint_surface(painter, layer)
        elif isinstance(layer, Band):
            near = self._near(x := self.across(layer.x))
            marks.draw_band(
                painter, x[near], self.down(layer.lower)[near], self.down(layer.upper)[near], layer.ink
            )
        elif isinstance(layer, Bars):
            self._paint_bars(painter, layer)
        else:
            near = self._near(x := self.across(layer.x))
            x, y = x[near], self.down(layer.y)[near]
            if isinstance(layer, Points) and layer.values is not None and self.ramped:
                maps.draw_stations(painter, x, y, layer.values[near], self.ramped.levels)
            elif isinstance(layer, Points):
                marks.draw_points(painter, x, y, layer.ink, rim=bool(self.surfaces))
            else:
                marks.draw_line(painter, x, y, layer.ink)

    def _paint_surface(self, painter: QPainter, surface: Surface) -> None:
        if not np.size(surface.values):
            return
        if surface.levels:
            maps.draw_contours(painter, surface, self)
            return
        x, y = self.across(axes.cell_edges(surface.x)), self.down(axes.cell_edges(surface.y))
        painter.save()
        painter.translate(x[0], y[0])
        painter.scale(np.sign(x[1] - x[0]), np.sign(y[1] - y[0]))
        painter.drawImage(QRectF(0, 0, abs(x[1] - x[0]), abs(y[1] - y[0])), marks.surface_image(surface))
        painter.restore()

    def _paint_bars(self, painter: QPainter, bars: Bars) -> None:
        """Layers over the same positions stand side by side."""
        group = [other for other in self.standing if np.array_equal(other.x, bars.x)] or [bars]
        place = next(index for index, other in enumerate(group) if other is bars)
        every = np.concatenate([self.across(other.x) for other in self.standing])
        width = min(axes.spacing(every) * 0.72 / len(group), 48) if np.ptp(every) else 48
        near = self._near(x := self.across(bars.x) + (place - (len(group) - 1) / 2) * width)
        base = float(self.down(0))
        marks.draw_bars(
            painter, x[near], self.down(bars.y)[near], base, width, bars.ink, len(self.standing) > 1
        )

    def _paint_names(self, painter: QPainter) -> None:
        """Beside their points, wherever there is room. A name with no room is left to the hover text."""
        taken: list[QRectF] = []
        for layer in self.chart.layers:
            if not isinstance(layer, Points):
                continue
            for name, x, y in zip(layer.names, self.across(layer.x), self.down(layer.y), strict=False):
                if not name or not self.area.contains(QPointF(x, y)) or len(taken) > 150:
                    continue
                text = self.plain.elided(name, 140)
                width, height = self.plain.width(text) + 4, self.plain.size + 3
                for left in (x + 6, x - 6 - width):
                    box = QRectF(left, y - height / 2, width, height)
                    if self.area.contains(box) and not any(map(box.intersects, taken)):
                        taken.append(box)
                        painter.fillRect(box, QColor(255, 255, 255, 170))
                        self.plain.draw(painter, text, left + 2, y)
                        break
