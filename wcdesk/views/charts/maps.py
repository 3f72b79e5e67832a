"""What only a map has: bands of colour between contours, stations coloured alike, and a scale bar."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath

from wcdesk.model.value import Floats
from wcdesk.reports.document.blocks import Points, Surface
from wcdesk.reports.document.figures import round_step
from wcdesk.views.charts import marks
from wcdesk.views.lettering import CENTRE, TextStyle
from wcdesk.views.theme import INKS, PAPER

if TYPE_CHECKING:
    from wcdesk.views.charts.drawing import Drawing

INK = INKS["measured"].colour
VEIL = QColor(255, 255, 255, 200)
LABELLED_HEIGHT, LABELLED_LENGTH = 260, 110
"""A smaller map, or a shorter contour, has no room for figures."""
THUMBNAIL = 180
"""A smaller map has neither contour lines nor a scale bar."""
MANY_STATIONS = 150


def draw_contours(painter: QPainter, surface: Surface, drawing: "Drawing") -> None:
    """From the lowest band up, each is painted over all the ground that reaches it."""
    from contourpy import contour_generator

    across, down, area = drawing.across, drawing.down, drawing.area
    x, y = across(surface.x), down(surface.y)
    ground = contour_generator(x, y, surface.values, fill_type="OuterOffset", line_type="Separate")
    shown = QPainterPath()
    shown.addRect(QRectF(QPointF(x[0], y[-1]), QPointF(x[-1], y[0])).adjusted(0.5, 0.5, -0.5, -0.5))
    if surface.outline is not None:
        shown = marks.rings_path(across(surface.outline[0]), down(surface.outline[1]))
    painter.save()
    painter.setClipPath(shown, Qt.ClipOperation.IntersectClip)
    painter.setPen(marks.pen(INK, 0.45) if area.height() >= THUMBNAIL else Qt.PenStyle.NoPen)
    for level, colour in zip(
        [-np.inf, *surface.levels[1:-1]], marks.band_colours(surface.levels), strict=True
    ):
        painter.setBrush(QColor(*colour.tolist()))
        for points, offsets in zip(*ground.filled(level, np.inf), strict=True):
            painter.drawPath(marks.rings_path(*np.insert(points, offsets[1:].astype(int), np.nan, axis=0).T))
    painter.restore()
    if area.height() >= LABELLED_HEIGHT:
        contours = [
            (level, np.asarray(line)) for level in surface.levels[1:-1] for line in ground.lines(level)
        ]
        points = [layer for layer in drawing.chart.layers if isinstance(layer, Points)]
        spots = [spot for layer in points for spot in zip(across(layer.x), down(layer.y), strict=True)]
        taken = [QRectF(x - 8, y - 8, 42, 16) for x, y in spots] if len(spots) <= MANY_STATIONS else []
        _label(painter, contours, shown, taken, drawing.plain)


def _label(
    painter: QPainter,
    contours: list[tuple[float, Floats]],
    shown: QPainterPath,
    taken: list[QRectF],
    letters: TextStyle,
) -> None:
    """Once on each long contour, at the first of a few places that is free."""
    for level, line in contours:
        if np.hypot(*np.diff(line, axis=0).T).sum() < LABELLED_LENGTH:
            continue
        text = f"{level:,g}"
        width, height = letters.width(text) + 4, letters.size + 2
        for x, y in line[(len(line) * np.array([0.5, 0.3, 0.7, 0.4, 0.6, 0.2, 0.8, 0.1, 0.9])).astype(int)]:
            box = QRectF(x - width / 2, y - height / 2, width, height)
            if (
                shown.contains(box.topLeft())
                and shown.contains(box.bottomRight())
                and not any(map(box.intersects, taken))
            ):
                taken.append(box.adjusted(-20, -14, 20, 14))
                painter.fillRect(box, VEIL)
                letters.draw(painter, text, x, y, CENTRE)
                break


def draw_stations(painter: QPainter, x: Floats, y: Floats, values: Floats, levels: Sequence[float]) -> None:
    """A station that stands out from the ground around it reads higher or lower than its neighbours."""
    colours = marks.band_colours(levels)[np.searchsorted(levels[1:-1], values)]
    radius = 2.5 if len(x) > MANY_STATIONS else 4.6
    for east, north, colour in zip(x.tolist(), y.tolist(), colours.tolist(), strict=True):
        painter.setBrush(QColor(*colour))
        for pen in (marks.pen(PAPER, radius / 2), marks.pen(INK, radius / 4.5)):
            painter.setPen(pen)
            painter.drawEllipse(QPointF(east, north), radius, radius)


def draw_scale_bar(painter: QPainter, area: QRectF, metres_across: float, letters: TextStyle) -> None:
    if area.width() < THUMBNAIL:
        return
    metres = round_step(metres_across / 14)
    text = f"{metres / 1000:,g} km" if metres >= 1000 else f"{metres:g} m"
    left, y, length = area.left() + 12, area.bottom() - 13, metres / metres_across * area.width()
    painter.fillRect(QRectF(left - 5, y - 9, length + letters.width(text) + 16, 18), VEIL)
    painter.setPen(marks.pen(INK, 1.4))
    ends = [QLineF(x, y - 4, x, y + 4) for x in (left, left + length)]
    painter.drawLines([QLineF(left, y, left + length, y), *ends])
    letters.draw(painter, text, left + length + 6, y)
    if area.height() >= LABELLED_HEIGHT:
        x, tip = area.left() + 18, area.top() + 24
        painter.setPen(marks.pen(INK, 1.4))
        painter.drawLines(
            [QLineF(x, tip, x + across, tip + down) for across, down in ((0, 24), (-4, 9), (4, 9))]
        )
        letters.draw(painter, "N", x, tip - 10, CENTRE)
