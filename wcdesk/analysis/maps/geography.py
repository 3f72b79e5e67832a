"""Coordinate systems, the grid that a map is drawn on, its boundary and its terrain."""

from functools import cache
from typing import Any

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.problem import Refusal, problem
from wcdesk.model.studies.maps import KOREAN_SYSTEMS, Outline, Places, Readings
from wcdesk.model.value import Bools, Floats

DEGREES = "EPSG:4326"
CELLS = 100
NO_SYSTEM = problem(
    "map-no-system",
    N_("Longitude and latitude cannot be placed among the stations until their coordinate system is chosen."),
)


@cache
def _transformer(source: str, target: str) -> Any:
    from pyproj import Transformer

    return Transformer.from_crs(source, target, always_xy=True)


def projected(longitude: Floats, latitude: Floats, system: str) -> tuple[Floats, Floats]:
    if not system:
        raise Refusal(NO_SYSTEM)
    x, y = _transformer(DEGREES, system).transform(longitude.tolist(), latitude.tolist())
    return np.array(x), np.array(y)


def in_degrees(x: Floats, y: Floats, system: str) -> tuple[Floats, Floats]:
    longitude, latitude = _transformer(system, DEGREES).transform(x.tolist(), y.tolist())
    return np.array(longitude), np.array(latitude)


def in_korea(longitude: Floats, latitude: Floats) -> Bools:
    return (np.abs(longitude - 128) <= 4.5) & (np.abs(latitude - 37.5) <= 5.5)


def system_for(longitude: Floats, latitude: Floats) -> str:
    """UTM-K in Korea; elsewhere a projection centred on the stations, which keeps their distances."""
    if in_korea(longitude, latitude).mean() > 0.5:
        return "EPSG:5179"
    east = np.degrees(np.angle(np.exp(1j * np.radians(longitude)).mean()))
    return f"+proj=aeqd +lon_0={east:.0f} +lat_0={np.median(latitude):.0f} +datum=WGS84"


def system_matching(x: Floats, y: Floats, longitude: Floats, latitude: Floats) -> str:
    """The Korean system in which these are the same places; empty if there is none."""

    def miss(system: str) -> float:
        east, north = projected(longitude, latitude, system)
        return float(np.median(np.hypot(east - x, north - y)))

    return next((system for system in KOREAN_SYSTEMS if miss(system) < 30), "")


def outline_in(outline: Outline, system: str) -> tuple[Floats, Floats]:
    if not outline.in_degrees:
        return outline.x, outline.y
    x, y = projected(outline.x, outline.y, system)
    return np.where(np.isfinite(x), x, np.nan), np.where(np.isfinite(y), y, np.nan)


def near_stations(x: Floats, y: Floats, stations: Places) -> Bools:
    """No farther from the middle of the stations than twice the network is wide."""
    width = np.hypot(*np.ptp(stations.xy, axis=0))
    return np.hypot(x - np.median(stations.x), y - np.median(stations.y)) <= 2 * width


def grid_for(readings: Readings, boundary: Outline | None) -> tuple[Floats, Floats, Bools]:
    """Square cells over the boundary, or else the stations, and which of them are inside."""
    x, y = outline_in(boundary, readings.system) if boundary else readings.stations.xy.T
    if boundary and not near_stations(x, y, readings.stations).any():
        message = N_("The boundary is far from the stations. Check the file and the coordinate system.")
        raise Refusal(problem("map-far-boundary", message))
    low, high = np.nanmin([x, y], axis=1), np.nanmax([x, y], axis=1)
    margin = (high - low).max() * (0.005 if boundary else 0.05)
    step = ((high - low).max() + 2 * margin) / (CELLS - 1)
    counts = np.minimum(np.ceil((high - low + 2 * margin) / step) + 1, CELLS)
    east, north = (
        (a + b) / 2 + (np.arange(n) - (n - 1) / 2) * step for a, b, n in zip(low, high, counts, strict=True)
    )
    inside = [_inside(east, row, x, y) if boundary else np.ones(len(east), bool) for row in north]
    return east, north, np.array(inside)


def _inside(east: Floats, north: float, x: Floats, y: Floats) -> Bools:
    """By the even-odd rule, so that holes stay holes."""
    edges = np.flatnonzero(((y[:-1] <= north) & (y[1:] > north)) | ((y[:-1] > north) & (y[1:] <= north)))
    crossings = x[edges] + (north - y[edges]) / (y[edges + 1] - y[edges]) * (x[edges + 1] - x[edges])
    return np.searchsorted(np.sort(crossings), east) % 2 == 1


def elevations(terrain: Places | None, xy: Floats) -> Floats:
    """Of the nearest point of the terrain; blank beyond its edge."""
    if terrain is None:
        return np.full(len(xy), np.nan)
    from scipy.spatial import KDTree

    tree = KDTree(terrain.xy)
    spacing = np.median(tree.query(terrain.xy[:: len(terrain) // 500 + 1], k=2)[0][:, 1])
    distance, nearest = tree.query(xy)
    return np.where(distance <= 2 * spacing, terrain.elevation[nearest], np.nan)
