"""What a map takes beside its stations: a boundary, the terrain, and points to estimate."""

import io
import json
import struct
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from wcdesk.analysis.maps.geography import near_stations, transformed
from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, problem, refusal
from wcdesk.model.studies.maps import DEGREES, Outline, Places
from wcdesk.model.value import Floats
from wcdesk.storage.importing.layout.plain_table import PlainTable, read_table
from wcdesk.storage.importing.records.coordinates import ELEVATION, east_first, read_coordinates, times_in

TERRAIN_CELLS = 200
NO_DATA = -500
"""An elevation below this is a code."""
DETAIL = 1500
"""Steps across the whole boundary. Finer wiggles cannot be seen, and would swell the project file."""


def read_boundary(path: Path) -> Outline:
    """Every polygon in the file. Korean agencies often write metres, with or without naming their system."""
    from pyproj.exceptions import ProjError
    from shapefile import ShapefileException

    try:
        document, system = _geojson(path) if path.suffix.lower() not in (".shp", ".zip") else _shapefile(path)
        rings = [np.array([point[:2] for point in ring], dtype=float) for ring in _rings(document)]
        every = np.vstack(rings)
        step = np.ptp(every, axis=0).max() / DETAIL
        if not 0 < step < np.inf:
            raise ValueError("the polygons have no extent")
        xy = np.vstack([_closed(ring, step) for ring in rings]).T
        degrees = bool(np.abs(every).max() <= 360)
        x, y = transformed(xy, system, DEGREES) if system and not degrees else xy
    except (
        *(ValueError, TypeError, LookupError, AttributeError, RecursionError, ProjError),
        *(ShapefileException, struct.error, zipfile.BadZipFile, zlib.error, Warning),
    ) as error:
        message = N_("This is not a GeoJSON file or a shapefile with polygons in a known coordinate system.")
        raise refusal("not-a-boundary", message, file=path.name) from error
    if degrees and np.nanmax(np.abs(y)) > 90:
        x, y = y, x
    return Outline(x=x, y=y, in_degrees=degrees or bool(system))


def _geojson(path: Path) -> tuple[Any, str]:
    # Only the coordinates matter, so the encoding of the place names does not.
    document = json.loads(path.read_text(encoding="utf-8-sig", errors="replace"))
    return document, document["crs"]["properties"]["name"] if document.get("crs") else ""


def _shapefile(path: Path) -> tuple[Any, str]:
    """A `.shp` with its `.prj` beside it, or both in a ZIP as the portals give them."""
    from shapefile import CorruptShpRecord, Reader

    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            names = {name.lower(): name for name in archive.namelist()}
            first = min(name for name in names if name.endswith(".shp"))
            shapes, prj = archive.read(names[first]), names.get(first[:-3] + "prj")
            system = archive.read(prj) if prj else b""
    else:
        beside = [path.with_suffix(suffix) for suffix in (".prj", ".PRJ")]
        shapes, system = path.read_bytes(), next((file.read_bytes() for file in beside if file.exists()), b"")
    with warnings.catch_warnings(action="ignore"):
        warnings.simplefilter("error", CorruptShpRecord)  # It would go on with half a boundary.
        polygons = [s for s in Reader(shp=io.BytesIO(shapes)).shapes() if "POLYGON" in s.shapeTypeName]
    rings = [ring for shape in polygons for ring in np.split(np.array(shape.points), shape.parts[1:])]
    return {"type": "Polygon", "coordinates": rings}, system.decode(errors="replace")


def _rings(part: Any) -> Iterator[Any]:
    if part.get("type") == "Polygon":
        yield from part["coordinates"]
    elif part.get("type") == "MultiPolygon":
        yield from (ring for polygon in part["coordinates"] for ring in polygon)
    for inner in filter(None, [*part.get("features", ()), *part.get("geometries", ()), part.get("geometry")]):
        yield from _rings(inner)


def _closed(ring: Floats, step: float) -> Floats:
    kept = ring[np.r_[True, np.diff(ring // step, axis=0).any(axis=1)]]
    return np.vstack([kept, kept[:1], [[np.nan, np.nan]]])


def _located(table: PlainTable, stations: Places, x_is: str) -> tuple[Floats, Floats, list[Problem]]:
    """Rows of x and y in the stations' metres, by whichever reading of the table puts most among them."""
    found, readings = read_coordinates(table), []
    if found.metres is not None:
        orders = (
            ["east"] if found.east_first or not stations.system else [x_is] if x_is else ["east", "north"]
        )
        readings += [east_first(found.metres, order) for order in orders]
    if found.degrees is not None and (stations.system or not readings):
        readings.append(transformed(found.degrees, DEGREES, stations.system))
    likeliest = max(readings, key=lambda xy: near_stations(xy[0], xy[1], stations).sum())
    return likeliest, found.elevation, found.problems


def read_targets(
    path: Path, stations: Places, dated: bool, x_is: str = ""
) -> tuple[Places, np.ndarray | None, list[Problem]]:
    """Every row, in order, and its date if the table has dates and so have the stations."""
    table = read_table(path)
    (x, y), elevation, problems = _located(table, stations, x_is)
    times = times_in(table) if dated else None
    if not (usable := np.isfinite(x + y) & (times is None or ~np.isnat(times))).all():
        message = N_("This row has no position or no date. Complete it or delete it.")
        raise refusal("map-unplaced", message, **table.place(int(usable.argmin()), table.headings[0]))
    if far := int((~near_stations(x, y, stations)).sum()):
        message = N_(
            "{count} points lie far from all the stations. Check that both use the same coordinates."
        )
        problems = [*problems, problem("map-far-points", message, count=far, file=table.grid.file)]
    days = None if times is None else times.astype("datetime64[D]")
    return Places(x=x, y=y, elevation=elevation, system=stations.system), days, problems


def read_terrain(path: Path, stations: Places, x_is: str = "") -> tuple[Places, list[Problem]]:
    """An elevation grid, cut to the stations' surroundings and thinned to what a map can show."""
    table = read_table(path)
    table.require(*ELEVATION)
    (x, y), elevation, problems = _located(table, stations, x_is)
    near = near_stations(x, y, stations) & (elevation > NO_DATA)
    terrain = Places(x=x[near], y=y[near], elevation=elevation[near], system=stations.system)
    step = np.ptp(stations.xy, axis=0).max() / TERRAIN_CELLS or 1
    terrain = terrain.only(np.unique(terrain.xy // step, axis=0, return_index=True)[1])
    if len(terrain) < 4:
        message = N_(
            "The elevation grid does not cover the stations. Check that both use the same coordinates."
        )
        raise refusal("map-far-terrain", message, file=table.grid.file)
    return terrain, problems
