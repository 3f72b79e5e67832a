"""What a chart's axes span and where their ticks go. Time is in seconds since 1970, with no time zone."""

import math
from collections.abc import Sequence
from datetime import date, datetime

import numpy as np

from wcdesk.model.language import language
from wcdesk.model.value import Floats
from wcdesk.reports.document.blocks import Band, Bars, Chart, Layer, Level, Surface
from wcdesk.reports.document.figures import round_step

Span = tuple[float, float]
Ticks = list[tuple[float, str]]
DAY = 86_400
TIME_STEPS = (
    *(("h", count, count * 3600) for count in (1, 3, 6, 12)),
    *(("D", count, count * DAY) for count in (1, 2, 7, 14)),
    *(("M", count, count * 30 * DAY) for count in (1, 2, 3, 6)),
    *(("Y", count, count * 365 * DAY) for count in (1, 2, 5, 10, 50, 1000)),
)


def numbers(values: np.ndarray) -> Floats:
    values = np.asarray(values)
    if values.dtype.kind == "M":
        return (values - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    return values.astype(float, copy=False)


def x_of(day: date) -> float:
    return float(np.datetime64(day, "s").astype(float))


def time_at(x: float) -> datetime:
    return np.datetime64(round(x), "s").astype(datetime)


def day_at(x: float) -> date:
    """The nearest day."""
    return time_at(x + DAY / 2).date()


def is_dated(chart: Chart) -> bool:
    return any(
        np.asarray(layer.x).dtype.kind == "M" for layer in chart.layers if not isinstance(layer, Level)
    )


def hangs(layer: Layer) -> bool:
    return isinstance(layer, Bars) and layer.hanging


def spacing(x: Floats) -> float:
    steps = np.diff(np.unique(x[np.isfinite(x)]))
    return float(np.quantile(steps, 0.25, method="lower")) if steps.size else 1.0


def cell_edges(centres: np.ndarray) -> Floats:
    """The outer edges of evenly spaced cells, in the cells' own order."""
    at = numbers(centres)
    half = (at[-1] - at[0]) / (len(at) - 1) / 2 if len(at) > 1 else 0.5
    return np.array([at[0] - half, at[-1] + half])


def extent(parts: Sequence[Floats]) -> Span:
    values = np.concatenate([np.empty(0), *parts])
    values = values[np.isfinite(values)]
    if not values.size:
        return 0.0, 1.0
    low, high = float(values.min()), float(values.max())
    room = 0.0 if high - low > 1e-9 * abs(high) else min(abs(high) * 0.1, DAY) or 1.0
    return low - room, high + room


def _padded(span: Span, share: float) -> Span:
    room = (span[1] - span[0]) * share
    return span[0] - room, span[1] + room


def x_span(chart: Chart) -> Span:
    parts = [np.array([-0.5, len(chart.x_names) - 0.5])] if chart.x_names else []
    for layer in chart.layers:
        if isinstance(layer, Level) or not len(layer.x):
            continue
        x = numbers(layer.x)
        if isinstance(layer, Bars):
            x = np.concatenate([x - spacing(x) / 2, x + spacing(x) / 2])
        parts.append(cell_edges(x) if isinstance(layer, Surface) else x)
    if any(isinstance(layer, Surface) for layer in chart.layers):
        return _padded(extent(parts), 0.015 if chart.map else 0)
    return _padded(extent(parts), 0.04 if chart.map else 0.015)


def y_span(chart: Chart, shown: Span) -> Span:
    """Fits what lies within `shown`, and leaves the top free for hanging bars. Names run downwards."""
    if chart.y_names:
        return len(chart.y_names) - 0.5, -0.5
    parts = []
    for layer in chart.layers:
        if isinstance(layer, Level):
            parts.append(np.array([layer.y]))
        elif isinstance(layer, Surface):
            parts.append(cell_edges(layer.y) if len(layer.y) else np.empty(0))
        elif not hangs(layer):
            x = numbers(layer.x)
            inside = (x >= shown[0]) & (x <= shown[1])
            heights = (layer.lower, layer.upper) if isinstance(layer, Band) else (layer.y,)
            parts += [numbers(y)[inside] for y in heights] + [np.zeros(int(isinstance(layer, Bars)))]
    tight = extent(parts)
    if any(isinstance(layer, Surface) for layer in chart.layers):
        return _padded(tight, 0.015) if chart.map else tight
    low, high = _padded(tight, 0.06)
    low = max(low, 0.0) if tight[0] >= 0 and not chart.map else low
    return low, high + (high - low) * 0.33 * any(map(hangs, chart.layers))


def number_ticks(span: Span, most: float, whole: bool = False) -> Ticks:
    step = max(round_step((span[1] - span[0]) / max(most, 2.5)), float(whole))
    decimals = max(0, -math.floor(math.log10(step) + 1e-9))
    # Whole numbers in this range along the bottom are years, which take no separator.
    comma = "" if whole and span[0] > 1900 and span[1] < 2200 else ","
    steps = range(math.ceil(span[0] / step), math.floor(span[1] / step) + 1)
    return [(index * step, f"{index * step:z{comma}.{decimals}f}") for index in steps]


def name_ticks(names: Sequence[str], span: Span, most: float) -> Ticks:
    shown = [(float(at), name) for at, name in enumerate(names) if min(span) <= at <= max(span)]
    return shown[:: max(math.ceil(len(shown) / max(most, 1)), 1)]


def _time_name(time: datetime, unit: str, with_year: bool) -> str:
    korean = language() == "ko"
    if unit == "h" and time.hour:
        return f"{time:%H:%M}"
    if unit == "Y":
        return f"{time.year}년" if korean else str(time.year)
    if unit == "M":
        return f"{time.year}. {time.month}." if korean else f"{time:%Y-%m}"
    if korean:
        return f"{time.year}. {time.month}. {time.day}." if with_year else f"{time.month}. {time.day}."
    return f"{time:%Y-%m-%d}" if with_year else f"{time:%m-%d}"


def time_ticks(span: Span, most: float) -> Ticks:
    least = (span[1] - span[0]) / max(most, 2)
    unit, count, _seconds = next((step for step in TIME_STEPS if step[2] >= least), TIME_STEPS[-1])
    first, last = (np.datetime64(round(x), "s").astype(f"M8[{unit}]").astype(int) for x in span)
    # Weeks start on Mondays, and years are counted from 0 instead of 1970.
    offset = {"D": 3, "Y": 1970}.get(unit, 0)
    steps = np.arange(first - (first + offset) % count, last + 1, count).astype(f"M8[{unit}]")
    times = [time_at(x) for x in numbers(steps.astype("M8[s]")) if span[0] <= x <= span[1]]
    return [
        (x_of(time), _time_name(time, unit, index == 0 or time.year != times[index - 1].year))
        for index, time in enumerate(times)
    ]
