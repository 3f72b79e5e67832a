"""Lines, symbols, bars, bands and surfaces, in page coordinates so that they keep their weight on paper."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPolygonF
from shiboken6 import VoidPtr

from wcdesk.model.runs import runs
from wcdesk.model.value import Floats
from wcdesk.reports.document.blocks import Ink, Surface
from wcdesk.views.charts.axes import extent
from wcdesk.views.theme import INKS, PAPER

# Both darken steadily, so a monochrome page keeps their order.
RAMP = ("#fbf8d9", "#c5e6b4", "#6cc3b9", "#2b93bf", "#25549f", "#14235c")
CLASS_COLOURS = ("#e9eff5", "#f2c46b", "#62b0d9", "#cf5a4e", "#1f7355", "#4b2f7a", "#14202c")
MANY_POINTS = 400


def pen(colour: str, width: float = 1.0, dashes: tuple[float, ...] = ()) -> QPen:
    made = QPen(QColor(colour), width, c=Qt.PenCapStyle.FlatCap, j=Qt.PenJoinStyle.RoundJoin)
    if dashes:
        made.setDashPattern(dashes)
    return made


def _points(x: Floats, y: Floats) -> list[QPointF]:
    return list(map(QPointF, x.tolist(), y.tolist()))


def _polygon(x: Floats, y: Floats) -> QPolygonF:
    """Filled through its memory, as pyqtgraph does, since a contour has thousands of points."""
    polygon = QPolygonF()
    polygon.resize(len(x))
    memory: Any = VoidPtr(polygon.data(), 2 * len(x) * np.dtype(float).itemsize, True)  # type: ignore
    np.frombuffer(memory, float).reshape(-1, 2)[:] = np.column_stack([x, y])
    return polygon


def _runs(*values: Floats) -> Iterator[slice]:
    """The stretches in which nothing is blank."""
    return map(slice, *runs(np.logical_and.reduce(np.isfinite(values))))


def _columns(x: Floats, lower: Floats, upper: Floats) -> tuple[Floats, Floats, Floats]:
    """The extremes within each pixel, so that a spike survives however long the record."""
    starts = np.flatnonzero(np.diff(np.floor(x), prepend=-np.inf))
    return x[starts], np.fmin.reduceat(lower, starts), np.fmax.reduceat(upper, starts)


def _crowded(x: Floats) -> bool:
    return len(x) > 100 and len(x) > 2 * (x[-1] - x[0]) and bool((np.diff(x) >= 0).all())


def draw_line(painter: QPainter, x: Floats, y: Floats, ink: Ink) -> None:
    stroke = INKS[ink]
    dense = len(x) > 100 and 0 < x[-1] - x[0] < 2.5 * len(x)
    if _crowded(x):
        x, low, high = _columns(x, y, y)
        x, y = x.repeat(2), np.column_stack([low, high]).ravel()
    painter.setPen(pen(stroke.colour, 1.0 if dense else 1.2 if ink == "faint" else 1.7, stroke.dashes))
    for run in _runs(x, y):
        points = _points(x[run], y[run])
        if len(points) == 1:
            painter.fillRect(QRectF(points[0].x() - 1.2, points[0].y() - 1.2, 2.4, 2.4), stroke.colour)
        # Qt's time to stroke a jagged line grows much faster than its length.
        for start in range(0, len(points) - 1, 32):
            painter.drawPolyline(points[start : start + 33])


@cache
def _symbol(corners: int, large: bool) -> QPainterPath:
    path = QPainterPath()
    if corners:
        angles = np.arange(corners) * 2 * np.pi / corners
        radius = (5 if large else 3) + 4 / corners
        path.addPolygon(QPolygonF(_points(radius * np.sin(angles), -radius * np.cos(angles))))
        path.closeSubpath()
    else:
        path.addEllipse(QPointF(), 2.8, 2.8)
    return path


def draw_points(painter: QPainter, x: Floats, y: Floats, ink: Ink, rim: bool = False) -> None:
    """A rim keeps dark symbols visible over a dark surface, where those with corners are larger too."""
    stroke = INKS[ink]
    places = np.unique(np.round((x + 1j * y)[np.isfinite(x + y)] * 2) / 2)
    points = _points(places.real, places.imag)
    if len(points) > MANY_POINTS:
        painter.setPen(QPen(QColor(stroke.colour), 2.6, c=Qt.PenCapStyle.RoundCap))
        painter.drawPoints(points)
        return
    painter.setPen(pen(PAPER if rim and not stroke.hollow else stroke.colour, 1.3 if stroke.hollow else 0.8))
    painter.setBrush(QColor(PAPER if stroke.hollow else stroke.colour))
    for point in points:
        painter.drawPath(_symbol(stroke.corners, rim).translated(point))


def draw_band(painter: QPainter, x: Floats, lower: Floats, upper: Floats, ink: Ink) -> None:
    if _crowded(x):
        x, lower, upper = _columns(x, np.minimum(lower, upper), np.maximum(lower, upper))
    colour = QColor(INKS[ink].colour)
    colour.setAlpha(48)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    for run in _runs(x, lower, upper):
        if run.stop - run.start == 1:
            at = run.start
            painter.drawRect(QRectF(x[at] - 3, upper[at], 6, lower[at] - upper[at]))
        else:
            painter.drawPolygon(_points(x[run], upper[run]) + _points(x[run], lower[run])[::-1])


def _hatch(painter: QPainter, bar: QRectF, slopes: tuple[int, ...]) -> None:
    """Drawn as lines, because a pattern brush turns into a coarse picture in a PDF."""
    painter.save()
    painter.setClipRect(bar, Qt.ClipOperation.IntersectClip)
    painter.setPen(pen(PAPER, 0.9))
    heights = np.arange(bar.top() - bar.width(), bar.bottom() + bar.width(), 5)
    for slope in slopes:
        painter.drawLines([QLineF(bar.left(), y, bar.right(), y - slope * bar.width()) for y in heights])
    painter.restore()


def draw_bars(
    painter: QPainter, x: Floats, y: Floats, base: float, width: float, ink: Ink, hatched: bool
) -> None:
    shown = np.isfinite(x + y) & (y != base)
    x, top, bottom = x[shown], np.minimum(y[shown], base), np.maximum(y[shown], base)
    if width < 1 and len(x):
        (x, top, bottom), width = _columns(x, top, bottom), 1.0
    for at, start, end in zip(x.tolist(), top.tolist(), bottom.tolist(), strict=True):
        bar = QRectF(at - width / 2, start, width, end - start)
        painter.fillRect(bar, INKS[ink].colour)
        if hatched and width > 4:
            _hatch(painter, bar, INKS[ink].hatch)


def _channels(colours: tuple[str, ...]) -> np.ndarray:
    return np.array([QColor(colour).getRgb() for colour in colours], dtype=np.uint8)


def _image(pixels: np.ndarray) -> QImage:
    rows, columns = pixels.shape[:2]
    return QImage(pixels.tobytes(), columns, rows, 4 * columns, QImage.Format.Format_RGBA8888).copy()


def _ramp() -> np.ndarray:
    stops = np.linspace(0, 255, len(RAMP))
    return np.column_stack([np.interp(np.arange(256), stops, c) for c in _channels(RAMP).T]).astype(np.uint8)


def band_colours(levels: Sequence[float]) -> np.ndarray:
    """Of the bands between these levels. The darkest blue is left out, so that lines show on every band."""
    return _ramp()[np.linspace(0, 195, len(levels) - 1).astype(int)]


def ramp_image(levels: Sequence[float]) -> QImage:
    return _image((band_colours(levels).repeat(40, axis=0) if levels else _ramp())[::-1, None])


def rings_path(x: Floats, y: Floats) -> QPainterPath:
    """Rings within rings are holes."""
    path = QPainterPath()
    for run in _runs(x, y):
        path.addPolygon(_polygon(x[run], y[run]))
    return path


def surface_image(surface: Surface) -> QImage:
    values = np.asarray(surface.values, dtype=float)
    blank = ~np.isfinite(values)
    if surface.classes:
        pixels = _channels(CLASS_COLOURS)[np.where(blank, 0, values).astype(int) % len(CLASS_COLOURS)]
    else:
        low, high = extent([values.ravel()])
        pixels = _ramp()[(np.where(blank, 0, values - low) / (high - low) * 255).astype(int)]
    pixels[blank] = 0
    # PDF readers blur a small picture, and with it the borders between its cells.
    for axis in (0, 1):
        pixels = pixels.repeat(max(400 // pixels.shape[axis], 1), axis)
    return _image(pixels)
