"""Coordinate systems, the grid that a map is drawn on, its boundary and its terrain."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.problem import Refusal, problem, refusal
from wcdesk.model.studies.maps import DEGREES, Outline, Places, Site
from wcdesk.model.value import Bools, Floats

NO_SYSTEM = problem(
    "map-no-system",
    N_(
        "Choose the stations' coordinate system, so that places given by longitude and latitude can"
        " be mapped with them."
    ),
)


@cache
def _transformer(source: str, target: str) -> Any:
    from pyproj import Transformer

    return Transformer.from_crs(source, target, always_xy=True)


def transformed(xy: Floats, source: str, target: str) -> Floats:
    """`xy` is a row of x and a row of y. Blanks stay blank."""
    if source == target:
        return xy
    if not (source and target):
        raise Refusal(NO_SYSTEM)
    moved = np.array(_transformer(source, target).transform(*xy.tolist()))
    return np.where(np.isfinite(moved), moved, np.nan)


def in_korea(longitude: Floats, latitude: Floats) -> Bools:
    return (np.abs(longitude - 128) <= 4.5) & (np.abs(latitude - 37.5) <= 5.5)


def system_for(longitude: Floats, latitude: Floats) -> str:
    """UTM-K in Korea; elsewhere a projection centred on the stations, which keeps their distances."""
    if in_korea(longitude, latitude).mean() > 0.5:
        return "EPSG:5179"
    east = np.degrees(np.angle(np.exp(1j * np.radians(longitude)).mean()))
    return f"+proj=aeqd +lon_0={east:.0f} +lat_0={np.median(latitude):.0f} +datum=WGS84"


def places_of(sites: Sequence[Site], system: str | None = None) -> Places:
    """By default in the metres that they all share, or else in a projection that suits them."""
    xy, systems = np.array([(site.x, site.y) for site in sites]).T, np.array([site.system for site in sites])

    def all_in(target: str) -> Floats:
        moved = xy.copy()
        for source in np.unique(systems).tolist():
            moved[:, systems == source] = transformed(xy[:, systems == source], source, target)
        return moved

    if system is None:
        shared = len(set(systems)) == 1 and systems[0] != DEGREES
        system = str(systems[0]) if shared else system_for(*all_in(DEGREES))
    x, y = all_in(system)
    return Places(x=x, y=y, elevation=[site.elevation for site in sites], system=system)


def outline_among(outline: Outline, stations: Places) -> Floats:
    xy = np.array([outline.x, outline.y])
    xy = transformed(xy, DEGREES, stations.system) if outline.in_degrees else xy
    if not (near_stations(xy[0], xy[1], stations).any() or inside(stations.xy, xy).any()):
        message = N_("The boundary is far from the stations. Check the file and the coordinate system.")
        raise refusal("map-far-boundary", message)
    return xy


def near_stations(x: Floats, y: Floats, stations: Places) -> Bools:
    """No farther from the middle of the stations than twice the network is wide."""
    width = np.hypot(*np.ptp(stations.xy, axis=0))
    return np.hypot(x - np.median(stations.x), y - np.median(stations.y)) <= 2 * width


def grid_for(stations: Places, outline: Floats | None, cells: int) -> tuple[Floats, Floats]:
    """The centres of square cells over the outline, or else the stations, so many on the longer side."""
    xy = stations.xy.T if outline is None else outline
    low, high = np.nanmin(xy, axis=1), np.nanmax(xy, axis=1)
    margin = (high - low).max() * (0.05 if outline is None else 0.005)
    step = ((high - low).max() + 2 * margin) / (cells - 1)
    counts = np.minimum(np.ceil((high - low + 2 * margin) / step) + 1, cells)
    east, north = (
        (a + b) / 2 + (np.arange(n) - (n - 1) / 2) * step for a, b, n in zip(low, high, counts, strict=True)
    )
    return east, north


def cells_of(x: Floats, y: Floats) -> Floats:
    """Each cell's x and y, along the last axis."""
    return np.stack(np.meshgrid(x, y), axis=-1)


def inside(points: Floats, outline: Floats | None) -> Bools:
    """By the even-odd rule, so that holes stay holes. The points' last axis is x and y."""
    found = np.ones(points.shape[:-1], bool)
    if outline is None:
        return found
    x, y = outline
    for north in np.unique(points[..., 1]):
        edges = np.flatnonzero(((y[:-1] <= north) & (y[1:] > north)) | ((y[:-1] > north) & (y[1:] <= north)))
        crossings = x[edges] + (north - y[edges]) / (y[edges + 1] - y[edges]) * (x[edges + 1] - x[edges])
        row = points[..., 1] == north
        found[row] = np.searchsorted(np.sort(crossings), points[row][:, 0]) % 2 == 1
    return found


def elevations(terrain: Places | None, xy: Floats) -> Floats:
    """Of the nearest point of the terrain; blank beyond its edge."""
    if terrain is None:
        return np.full(len(xy), np.nan)
    from scipy.spatial import KDTree

    tree = KDTree(terrain.xy)
    spacing = np.median(tree.query(terrain.xy[:: len(terrain) // 500 + 1], k=2)[0][:, 1])
    distance, nearest = tree.query(xy)
    return np.where(distance <= 2 * spacing, terrain.elevation[nearest], np.nan)
