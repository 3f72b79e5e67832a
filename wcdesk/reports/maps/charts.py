"""The maps themselves, and the charts that stand beside them."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wcdesk.analysis.maps.covariance import semivariance
from wcdesk.model.language import _, date_span
from wcdesk.model.quantities import quantity, quantity_name
from wcdesk.model.studies.maps import CrossValidation, KrigedMap, SumMetric
from wcdesk.model.value import Floats
from wcdesk.reports.document.blocks import Band, Chart, Ink, Layer, Line, Points, Surface
from wcdesk.reports.document.figures import decimals_for, number, round_step

LAGS_DRAWN: dict[int, Ink] = {0: "estimate", 1: "second", 7: "third"}
MAX_NAMED, MAX_FIGURED = 20, 80
MAX_BANDS = 12
FULL_PAGE, LARGE, MEDIUM, SMALL = 2.3, 1.65, 1.3, 0.72
"""Heights of a map."""


def figure(value: float, among: Floats) -> str:
    """To the decimals that suit the spread of the values it stands among."""
    return number(value, decimals_for(np.ptp(among) or abs(value)))


def _reading(value: float, among: Floats) -> str:
    """A clean well beside a very dirty one must not read 0."""
    text = figure(value, among)
    return text if abs(value) > np.ptp(among) / 100 else f"{value:,.3g}"


def quantity_label(found: KrigedMap) -> str:
    """With its unit, and whether it is a period's total or mean."""
    measured, name = quantity(found.quantity), quantity_name(found.quantity)
    summed = bool(found.since) and measured.over_time == "sum"
    if found.since:
        name = _("{quantity}, total", quantity=name) if summed else _("{quantity}, mean", quantity=name)
    unit = "㎥" if summed and measured.is_flow else measured.unit and _(measured.unit)
    return f"{name} ({unit})" if unit else name


def when(found: KrigedMap) -> str:
    return date_span(found.since or found.day, found.day) if found.day else ""


def levels_for(values: Floats) -> list[float]:
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    step = round_step(max(high - low, 1e-4 * abs(high), 1e-9) / MAX_BANDS)
    first = math.floor(low / step)
    return [
        float(f"{index * step:.10g}") for index in range(first, max(math.ceil(high / step), first + 1) + 1)
    ]


def _map(found: KrigedMap, title: str, surface: Surface, stations: Points | None, height: float) -> Chart:
    layers: list[Layer] = [replace(surface, outline=found.outline)]
    if found.outline is not None:
        layers.append(Line(found.outline[0], found.outline[1]))
    if stations:
        if found.plants:
            names = found.plant_names if len(found.plants) <= MAX_NAMED else ()
            layers.append(Points(found.plants.x, found.plants.y, _("Sewage plants"), "alert", names))
        # Stations far outside the boundary count in the estimate, but would shrink the picture.
        near = np.flatnonzero(found.grid.covers(found.stations))
        names = tuple(stations.names[index] for index in near.tolist()) if stations.names else ()
        values = None if stations.values is None else stations.values[near]
        layers.append(replace(stations, x=stations.x[near], y=stations.y[near], names=names, values=values))
    return Chart(title, layers, map=True, height=height)


def _titled(title: str, found: KrigedMap) -> str:
    return ", ".join(filter(None, (title, when(found))))


def estimate_map(found: KrigedMap, height: float = LARGE) -> Chart:
    grid, label, values = found.grid, quantity_label(found), found.values
    if not np.ptp(values):  # A colour bar would invent a range.
        flat = np.where(grid.inside, 0, np.nan)
        surface = Surface(grid.x, grid.y, flat, classes=[f"{label} {number(values[0])}"])
        return _map(found, _titled(label, found), surface, _stations(found, _("Stations")), height)
    # The odd station takes the end colour, and leaves the scale to the map.
    levels = levels_for(np.r_[grid.estimate[grid.inside], np.quantile(values, [0.1, 0.9])])
    names = [_reading(value, values) for value in values] if len(values) <= MAX_FIGURED else []
    if len(values) <= MAX_NAMED:
        names = [
            text if "," in name else f"{name} {text}" for name, text in zip(found.names, names, strict=True)
        ]
    stations = _stations(found, _("Stations, as measured"), names, values)
    surface = Surface(grid.x, grid.y, grid.estimate, label, levels=levels)
    return _map(found, _titled(quantity_name(found.quantity), found), surface, stations, height)


def _stations(
    found: KrigedMap, label: str, names: Sequence[str] = (), values: Floats | None = None
) -> Points:
    return Points(found.stations.x, found.stations.y, label, names=names, values=values)


def uncertainty_map(found: KrigedMap, height: float = MEDIUM) -> Chart:
    grid = found.grid
    levels = levels_for(grid.sd[grid.inside])
    surface = Surface(grid.x, grid.y, grid.sd, quantity_label(found), levels=levels)
    return _map(found, _("Uncertainty (standard error)"), surface, _stations(found, _("Stations")), height)


def chance_above(estimate: Floats, sd: Floats, limit: float) -> Floats:
    """In percent, from the normal distribution that also gives the 95% range."""
    score = np.where((sd == 0) & (estimate == limit), np.inf, (limit - estimate) / np.maximum(sd, 1e-30))
    return 50 * np.vectorize(math.erfc)(score / math.sqrt(2))


def chance_map(found: KrigedMap, limit: float, height: float = LARGE) -> Chart:
    grid, over = found.grid, found.values > limit
    chances = chance_above(grid.estimate, grid.sd, limit)
    surface = Surface(grid.x, grid.y, chances, _("Chance (%)"), levels=list(range(0, 101, 10)))
    names = [_reading(value, found.values) if value > limit else "" for value in found.values]
    stations = _stations(
        found, _("Stations (dark: measured above the limit)"), names, np.where(over, 100.0, 0.0)
    )
    title = _("Chance that {quantity} is above {limit}", quantity=quantity_label(found), limit=f"{limit:,g}")
    return _map(found, _titled(title, found), surface, stations, height)


def method_maps(
    found: KrigedMap, compared: CrossValidation, rows: Sequence[int]
) -> tuple[list[Chart], list[float]]:
    """Some validations' previews, in one set of colours."""
    grids = [compared.previews[row] for row in rows]
    levels = levels_for(np.concatenate([grid.estimate[grid.inside] for grid in grids]))
    charts = []
    for row, grid in zip(rows, grids, strict=True):
        validation = compared.validations[row]
        title = f"{validation.method.upper()} {number(validation.rmse)}"
        charts.append(_map(found, title, Surface(grid.x, grid.y, grid.estimate, levels=levels), None, SMALL))
    return charts, levels


def daily_mean_chart(found: KrigedMap) -> Chart:
    series, label = found.daily_mean, quantity_label(found.but(since=None))
    known = np.isfinite(series.values)
    drawn = known | (known.mean() > 0.5)  # Sparse readings are joined, and gaps in daily ones are shown.
    days, values = series.days[drawn], series.values[drawn]
    mapped = (days >= np.datetime64(found.since or found.day)) & (days <= np.datetime64(found.day))
    layers: list[Layer] = [Line(days, values)]
    if found.since:
        low, high = (np.full(mapped.sum(), end) for end in (np.nanmin(values), np.nanmax(values)))
        layers.insert(0, Band(days[mapped], low, high, _("On the map")))
    else:
        layers.append(Points(days[mapped], values[mapped], _("On the map"), "alert"))
    return Chart(_("Daily mean of the stations"), layers, y_label=label, height=0.75)


def variogram_chart(found: KrigedMap) -> Chart:
    sample, model = found.sample, found.validation.variogram
    along = np.linspace(1e-6, 1, 60) * sample.distance.max()
    layers: list[Layer] = []
    if found.plausible:
        lower, upper = np.quantile(
            [semivariance(each, along, np.zeros(1)) for each in found.plausible], [0.1, 0.9], axis=0
        )
        layers.append(Band(along / 1000, lower, upper, _("80% range")))
    for lag, ink in LAGS_DRAWN.items():
        if (rows := sample.lag == lag).any():
            name = _("Lag {days} d", days=lag) if isinstance(model, SumMetric) else _("Fitted model")
            layers.append(Points(sample.distance[rows] / 1000, sample.gamma[rows], ink=ink))
            layers.append(Line(along / 1000, semivariance(model, along, np.full(1, lag)), name, ink))
    return Chart(_("Variogram"), layers, _("Distance (km)"), _("Semivariance"))


def correlation_map(found: KrigedMap, local: Floats) -> Chart:
    same, opposite = found.stations.only(local >= 0), found.stations.only(local < 0)
    layers: list[Layer] = [] if found.outline is None else [Line(found.outline[0], found.outline[1])]
    layers.append(Points(same.x, same.y, _("Like the day before"), "estimate"))
    layers.append(Points(opposite.x, opposite.y, _("Reversed"), "alert"))
    return Chart(_("Local correlation with the day before"), layers, map=True)
