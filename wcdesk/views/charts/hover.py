"""The values under the pointer, as lines of text."""

import numpy as np
from PySide6.QtCore import QPointF

from wcdesk.reports.document.blocks import Band, Chart, Column, Level, Points, Surface
from wcdesk.views.charts.axes import DAY, day_at, hangs, is_dated, numbers, spacing, time_at
from wcdesk.views.charts.drawing import Drawing

REACH = 14


def _number(value: float) -> str:
    return f"{value:z,.0f}" if abs(value) >= 1000 else f"{value:z.4g}"


def _place(chart: Chart, x: float) -> str:
    if is_dated(chart):
        return Column("").text(time_at(x) if x % DAY else day_at(x))
    if 0 <= round(x) < len(chart.x_names):
        return chart.x_names[round(x)]
    return "" if chart.map else f"{chart.x_label} {_number(x)}".strip()


def _labelled(label: str, text: str) -> str:
    return f"{label}: {text}" if label else text


def _nearest(distances: np.ndarray) -> int:
    return int(np.nan_to_num(distances, nan=np.inf).argmin())


def _symbol_under(drawing: Drawing, at: QPointF) -> list[str]:
    chart = drawing.chart
    for layer in reversed(chart.layers):
        if isinstance(layer, Points) and len(layer.x):
            apart = np.hypot(drawing.across(layer.x) - at.x(), drawing.down(layer.y) - at.y())
            if apart[index := _nearest(apart)] <= REACH / 2:
                name = layer.names[index] if index < len(layer.names) else layer.label
                value = name if chart.map else _labelled(name, _number(layer.y[index]))
                return [_place(chart, numbers(layer.x)[index]), value]
    return []


def _cell_under(drawing: Drawing, surface: Surface, at: QPointF) -> list[str]:
    cell = []
    for centres, target in ((drawing.down(surface.y), at.y()), (drawing.across(surface.x), at.x())):
        cell.append(index := _nearest(abs(centres - target)))
        if len(centres) > 1 and abs(centres[index] - target) > spacing(centres):
            return []
    row, column = cell
    if np.isnan(value := float(surface.values[row, column])):
        return []
    names = drawing.chart.y_names
    return [
        _place(drawing.chart, numbers(surface.x)[column]),
        names[row] if row < len(names) else "",
        surface.classes[int(value)] if surface.classes else _labelled(surface.label, _number(value)),
    ]


def _values_at(drawing: Drawing, at: QPointF) -> tuple[float | None, list[str]]:
    chart = drawing.chart
    layers = [layer for layer in chart.layers if not isinstance(layer, Level | Surface) and len(layer.x)]
    if not layers or chart.map:
        return None, []
    every = np.concatenate([numbers(layer.x) for layer in layers])
    x = every[_nearest(abs(drawing.across(every) - at.x()))]
    lines = []
    for layer in layers:
        for index in np.flatnonzero(numbers(layer.x) == x)[:1]:
            ends = (layer.lower, layer.upper) if isinstance(layer, Band) else (layer.y,)
            if np.isfinite([end[index] for end in ends]).all():
                unit = f" {chart.y_label}" if len(chart.y_label) < 8 and not hangs(layer) else ""
                lines.append(_labelled(layer.label, " ~ ".join(_number(end[index]) for end in ends) + unit))
    return float(drawing.across(x)), [_place(chart, x), *dict.fromkeys(lines)] if lines else []


def hover(drawing: Drawing, at: QPointF) -> tuple[float | None, list[str]]:
    """Where to rule a line down the plot, if anywhere, and what to write beside the pointer."""
    if not drawing.area.contains(at):
        return None, []
    rule, lines = None, [] if is_dated(drawing.chart) else _symbol_under(drawing, at)
    for surface in drawing.surfaces:
        lines += _cell_under(drawing, surface, at)
    if not lines:
        rule, lines = _values_at(drawing, at)
    return rule, [line for line in lines if line]
