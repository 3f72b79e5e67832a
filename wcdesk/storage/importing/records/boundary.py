"""A map's boundary from a GeoJSON file."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from wcdesk.analysis.maps.geography import in_degrees
from wcdesk.model.language import N_
from wcdesk.model.problem import refusal
from wcdesk.model.studies.maps import Outline
from wcdesk.model.value import Floats

DETAIL = 1500
"""Steps across the whole boundary. Finer wiggles cannot be seen, and would swell the project file."""


def read_boundary(path: Path) -> Outline:
    """Every polygon in the file. Korean agencies often write metres, with or without naming their system."""
    from pyproj.exceptions import ProjError

    # Only the coordinates matter, so the encoding of the place names does not.
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    try:
        document = json.loads(text)
        rings = [np.array([point[:2] for point in ring], dtype=float) for ring in _rings(document)]
        every = np.vstack(rings)
        step = np.ptp(every, axis=0).max() / DETAIL
        if not 0 < step < np.inf:
            raise ValueError("the polygons have no extent")
        x, y = np.vstack([_closed(ring, step) for ring in rings]).T
        degrees = bool(np.abs(every).max() <= 360)
        if not degrees and document.get("crs"):
            (x, y), degrees = in_degrees(x, y, document["crs"]["properties"]["name"]), True
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError, ProjError) as error:
        message = N_("This is not a GeoJSON file with polygons in a known coordinate system.")
        raise refusal("not-geojson", message, file=path.name) from error
    if degrees and np.nanmax(np.abs(y)) > 90:
        x, y = y, x
    return Outline(x=x, y=y, in_degrees=degrees)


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
