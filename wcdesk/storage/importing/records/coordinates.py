"""The positions in a table: degrees however they are spelt, and metres whichever way round."""

import re
from dataclasses import dataclass, field

import numpy as np

from wcdesk.analysis.maps.geography import in_korea, inside, transformed
from wcdesk.model.angles import degrees_of
from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, problem, refusal
from wcdesk.model.studies.maps import DEGREES, KOREAN_SYSTEMS
from wcdesk.model.value import Floats
from wcdesk.storage.importing.cells.grid import NUMBER
from wcdesk.storage.importing.cells.words import bare, folded
from wcdesk.storage.importing.layout.plain_table import PlainTable

EAST, NORTH = ("easting", "east", "동거"), ("northing", "north", "북거")
X, Y = (
    (a, f"{a}좌표", f"좌표{a}", f"tm{a}", f"tm-{a}", f"{a}축", f"tm{a}좌표", f"좌표정보({a})", f"좌표({a})")
    for a in "xy"
)
LONGITUDE = "lon", "경도", "longitude", "long", "lng", "동경", "wgs84경도", "경도좌표"
LATITUDE = "lat", "위도", "latitude", "북위", "wgs84위도", "위도좌표"
ELEVATION = "elev", "고도", "elevation", "altitude", "표고", "해발고도", "노장해발고도"
NOT_VALUES = *X, *Y, *LONGITUDE, *LATITUDE, "번호", "연번", "순번"
X_NAMES = {"east": N_("East (as on maps)"), "north": N_("North (as in surveys)")}
SAME_PLACE = 30  # Metres.
MOST = 0.8
_MAINLAND = [
    *((126.0, 37.9), (127.0, 38.4), (128.35, 38.7), (129.15, 37.75), (129.55, 37.05), (129.55, 36.2)),
    *((129.68, 36.05), (129.5, 35.35), (129.2, 35.0), (128.7, 34.6), (127.2, 34.0), (126.0, 34.05)),
    *((125.85, 34.7), (126.3, 36.0), (126.0, 36.8)),
]
_ISLANDS = [
    [(west, south), (east, south), (east, north), (west, north)]
    for west, east, south, north in (
        (126.1, 127.05, 33.1, 33.65),
        (130.75, 131, 37.4, 37.6),
        (124.55, 124.85, 37.7, 38.05),
    )
]
LAND = np.vstack([[*ring, ring[0], (np.nan, np.nan)] for ring in (_MAINLAND, *_ISLANDS)]).T
"""South Korea with Jeju, Ulleung and Baengnyeong, drawn roughly and a little out to sea."""


@dataclass(frozen=True)
class Coordinates:
    """A row of x and a row of y each, blank where the table has none."""

    metres: Floats | None
    degrees: Floats | None
    elevation: Floats
    east_first: bool
    """The headings of the metres say so."""
    problems: list[Problem] = field(default_factory=list)


def _columns(table: PlainTable, names: tuple[str, ...]) -> list[str]:
    """One column, or those of degrees, minutes and seconds."""
    if parts := [
        heading
        for unit in ("도|deg(?:rees?)?|d", "분|min(?:utes?)?|m", "초|sec(?:onds?)?|s")
        for heading in table.headings
        if re.fullmatch(rf"(?:{'|'.join(names)})\W*(?:{unit})\W*", folded(heading))
    ]:
        return parts
    return [found] if (found := table.find(*names)) else []


def _pairs(table: PlainTable) -> tuple[list[list[str]], list[list[str]]]:
    """The columns of the metres and of the degrees, each empty unless both axes are there."""
    metres = [[found] if (found := table.find(*names)) else [] for names in (X + EAST, Y + NORTH)]
    degrees = [_columns(table, names) for names in (LONGITUDE, LATITUDE)]
    return metres if all(metres) else [], degrees if all(degrees) else []


def position_headings(table: PlainTable) -> list[str]:
    return [heading for pair in _pairs(table) for axis in pair for heading in axis]


def _figures(table: PlainTable, headings: list[str]) -> Floats:
    """Cells that are more than a number are read as angles."""
    total = np.zeros(len(table))
    for place, heading in enumerate(headings):
        kinds = table.grid.kinds[table.rows, table.columns[heading]]
        figures = table.numbers(heading)
        for row in np.flatnonzero((kinds > 0) & (kinds != NUMBER)):
            if not abs(figures[row]) > 360:
                figures[row] = degrees_of(table.grid.text(table.rows[row], table.columns[heading]))
        total += np.copysign(figures / 60**place, total) if place else figures
    return total


def _unpacked(figures: Floats) -> Floats:
    """1270112.3 is 127°01′12.3″, if that is a place in Korea."""
    minutes, seconds = figures // 100 % 100, figures % 100
    degrees = figures // 10_000 + minutes / 60 + seconds / 3600
    known = np.isfinite(figures).all(axis=0)
    sound = in_korea(*degrees) & (minutes < 60).all(axis=0) & (seconds <= 60).all(axis=0)
    return degrees if sound[known].all() else figures


def read_coordinates(table: PlainTable) -> Coordinates:
    file, problems, pairs = table.grid.file, list[Problem](), _pairs(table)
    metres, degrees = (np.array([_figures(table, axis) for axis in pair]) if pair else None for pair in pairs)
    metres, degrees = (
        xy if xy is not None and np.isfinite(xy).all(axis=0).any() else None for xy in (metres, degrees)
    )
    if metres is not None:
        known = metres[:, np.isfinite(metres).all(axis=0)]
        if (in_korea(*known) | in_korea(*known[::-1])).mean() > 0.5:
            metres, degrees = None, metres
    if metres is None and degrees is None:
        message = N_("No positions were found. The table needs columns x and y in metres, or lon and lat.")
        raise refusal("map-no-coordinates", message, file=file)
    if degrees is not None:
        degrees = _unpacked(np.where((degrees == 0).all(axis=0), np.nan, degrees))
        # A latitude beyond 90 can only be the longitude.
        swapped = (np.abs(degrees[1]) > 90) & (np.abs(degrees[0]) <= 90)
        degrees = np.where(swapped, degrees[::-1], degrees)
        if (np.abs(degrees) > [[360], [90]]).any():
            message = N_(
                "Longitude and latitude must be degrees, such as 127.02 or 127°01′12″. Name metres x and y."
            )
            if metres is None:
                raise refusal("map-not-degrees", message, file=file)
            degrees = None
        elif swapped.any() and pairs[1]:
            message = N_("Longitude and latitude were swapped in {count} rows, and have been put right.")
            problems.append(problem("map-swapped", message, count=swapped.sum(), file=file))
    elevation = table.numbers(named) if (named := table.find(*ELEVATION)) else np.full(len(table), np.nan)
    return Coordinates(metres, degrees, elevation, bool(pairs[0]) and bare(pairs[0][0][0]) in EAST, problems)


def times_in(table: PlainTable) -> np.ndarray | None:
    heading = table.date_heading()
    if heading is None and (named := table.find("date", "날짜", "일자", "일시")):
        message = N_("The dates could not be read. Write them like 2024-07-31.")
        raise refusal("map-dates", message, **table.place(0, named))
    return table.dates(heading).astype("datetime64[s]") if heading else None


def east_first(metres: Floats, x_is: str) -> Floats:
    return metres[::-1] if x_is == "north" else metres


def system_matching(metres: Floats, degrees: Floats) -> tuple[str, str]:
    """The Korean system and the meaning of x with which these are the same places; empty if there is none."""
    both = np.flatnonzero(np.isfinite(metres + degrees).all(axis=0))[:20]
    for system in KOREAN_SYSTEMS if both.size else ():
        expected = transformed(degrees[:, both], DEGREES, system)
        for x_is in X_NAMES:
            if np.median(np.hypot(*(east_first(metres[:, both], x_is) - expected))) < SAME_PLACE:
                return system, x_is
    return "", ""


def axis_order(metres: Floats, system: str) -> str | Problem:
    """What x means, from where the points then fall; or else what to ask."""
    from pyproj import CRS

    points = np.unique(metres[:, np.isfinite(metres).all(axis=0)], axis=1)[:, :: metres.shape[1] // 5000 + 1]
    falls = {x_is: transformed(east_first(points, x_is), system, DEGREES) for x_is in X_NAMES}
    west, south, east, north = CRS(system).area_of_use.bounds  # type: ignore[union-attr]
    in_zone = [
        x_is
        for x_is, (x, y) in falls.items()
        if ((x > west) & (x < east) & (y > south) & (y < north)).mean() >= MOST
    ]
    plausible = [x_is for x_is, place in falls.items() if inside(place.T, LAND).mean() >= MOST] or in_zone
    # Maps of the whole country use the central belt beyond its zone. Surveys keep to their own.
    if "east" in plausible and in_zone == ["east"]:
        return "east"
    if len(plausible) == 1:
        return plausible[0]
    where = {x_is: "{:.1f}°E {:.1f}°N".format(*np.median(place, axis=1)) for x_is, place in falls.items()}
    message = N_(
        "In {system} the stations lie at {east} if X is east, and at {north} if X is north. "
        "Say which it is (on the command line: --x-is)."
    )
    if not plausible:
        message = N_(
            "In {system} the stations lie outside Korea: at {east} if X is east, "
            "and at {north} if X is north. Choose another coordinate system."
        )
    return problem("map-axes", message, system=system, **where)
