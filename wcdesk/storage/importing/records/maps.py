"""Stations, target points and terrain from plain tables."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from wcdesk.analysis.maps import geography
from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, problem, refusal
from wcdesk.model.studies.maps import RAIN, Places, Readings
from wcdesk.model.value import Bools, Floats, Ints
from wcdesk.storage.importing.layout.plain_table import PlainTable, read_table
from wcdesk.storage.importing.layout.skips import doubtful

X = "x", "x좌표", "좌표x", "easting", "tm x"
Y = "y", "y좌표", "좌표y", "northing", "tm y"
LONGITUDE = "lon", "경도", "longitude", "long", "lng"
LATITUDE = "lat", "위도", "latitude"
ELEVATION = "elev", "고도", "elevation", "altitude", "표고", "해발고도", "노장해발고도"
STATION = (
    "station",
    "지점명",
    "관측소명",
    "측정소명",
    "지점",
    "관측소",
    "측정소",
    "name",
    "site",
    "이름",
    "id",
)
MAX_STATIONS, MAX_VALUES, TERRAIN_CELLS = 2000, 5_000_000, 200


@dataclass(frozen=True)
class Located:
    """Each row's position in metres, blank where it has none."""

    x: Floats
    y: Floats
    elevation: Floats
    system: str
    in_degrees: bool
    problems: list[Problem]

    @property
    def known(self) -> Bools:
        return np.isfinite(self.x + self.y)

    def places(self, rows: np.ndarray) -> Places:
        return Places(x=self.x[rows], y=self.y[rows], elevation=self.elevation[rows])


def _pair(table: PlainTable, first: tuple[str, ...], second: tuple[str, ...]) -> Floats | None:
    one, other = table.find(*first), table.find(*second)
    return np.array([table.numbers(one), table.numbers(other)]) if one and other else None


def _sound_degrees(degrees: Floats, file: str) -> tuple[Floats, list[Problem]]:
    """A latitude beyond 90 can only be the longitude, and 0, 0 is a blank."""
    swapped = (np.abs(degrees[1]) > 90) & (np.abs(degrees[0]) <= 90)
    degrees = np.where(swapped, degrees[::-1], degrees)
    if (np.abs(degrees) > [[360], [90]]).any():
        message = N_(
            "Longitude and latitude must be decimal degrees, such as 127.02 and 37.55. Name metres x and y."
        )
        raise refusal("map-not-degrees", message, file=file)
    message = N_("Longitude and latitude were swapped in {count} rows, and have been put right.")
    problems = [problem("map-swapped", message, count=swapped.sum(), file=file)] if swapped.any() else []
    return np.where((degrees == 0).all(axis=0), np.nan, degrees), problems


def _locate(table: PlainTable, among: Readings | None = None) -> Located:
    """In the metres of the stations that it goes `among`, or for stations in the file's own or ours."""
    file, metres, degrees = table.grid.file, _pair(table, X, Y), _pair(table, LONGITUDE, LATITUDE)
    if metres is not None and (geography.in_korea(*metres) | geography.in_korea(*metres[::-1])).mean() > 0.5:
        metres, degrees = None, metres
    given = metres if metres is not None else degrees
    if given is None or not np.isfinite(given.sum(axis=0)).any():
        message = N_("No positions were found. The table needs columns x and y in metres, or lon and lat.")
        raise refusal("map-no-coordinates", message, file=file)
    heading = table.find(*ELEVATION)
    elevation = table.numbers(heading) if heading else np.full(len(table), np.nan)
    problems = doubtful(table.skipped)
    if degrees is not None and (metres is None or (among and among.in_degrees)):
        degrees, swaps = _sound_degrees(degrees, file)
        known = degrees[:, np.isfinite(degrees.sum(axis=0))]
        system = among.system if among else geography.system_for(known[0], known[1])
        x, y = geography.projected(degrees[0], degrees[1], system)
        return Located(x, y, elevation, system, True, problems + swaps)
    system = ""
    if degrees is not None and (both := np.isfinite(degrees + given).all(axis=0)).any():
        system = geography.system_matching(*given[:, both][:, :20], *degrees[:, both][:, :20])
    return Located(given[0], given[1], elevation, system, False, problems)


def _days(table: PlainTable) -> np.ndarray | None:
    heading = table.date_heading()
    if heading is None and (named := table.find("date", "날짜", "일자", "일시")):
        message = N_("The dates could not be read. Write them like 2024-07-31.")
        raise refusal("map-dates", message, **table.place(0, named))
    return table.dates(heading).astype("datetime64[D]") if heading else None


def _quantities(table: PlainTable) -> list[str]:
    other = {table.find(name) for name in (*X, *Y, *LONGITUDE, *LATITUDE, *STATION)} | {table.date_heading()}
    found = [h for h in table.headings if h not in other and np.isfinite(table.numbers(h)).any()]
    if not found:
        raise refusal(
            "map-no-values", N_("The table has positions but no measured values."), file=table.grid.file
        )
    return sorted(found, key=lambda heading: (not RAIN.search(heading), heading == table.find(*ELEVATION)))


def read_stations(path: Path, value: str = "") -> tuple[tuple[Readings, ...], list[Problem]]:
    """The column named `value`, or every column of numbers. A station is a position."""
    table = read_table(path)
    located, days, file = _locate(table), _days(table), table.grid.file
    headings = [table.require(value)] if value else _quantities(table)
    named = table.find(*STATION)
    rows = pd.DataFrame({"x": located.x, "y": located.y, "elevation": located.elevation})
    rows["name"] = table.texts(named) if named else ""
    # People write a station's position only on its first row.
    rows.update(rows[rows.name != ""].groupby("name").transform("first"), overwrite=False)
    usable = np.isfinite(rows.x + rows.y).to_numpy() & (True if days is None else ~np.isnat(days))
    problems = list(located.problems)
    if not usable.all():
        message = N_("{count} rows without a position or a date were left out.")
        place = table.place(int(usable.argmin()), table.headings[0])
        problems.append(problem("map-unplaced", message, count=(~usable).sum(), **place))
    rows = rows[usable]
    site = rows.groupby([rows.x.round(), rows.y.round()], sort=False).ngroup().to_numpy()
    sites = rows.groupby(site).first()
    dates, day = np.unique(np.zeros(len(rows)) if days is None else days[usable], return_inverse=True)
    if len(sites) > MAX_STATIONS or len(sites) * len(dates) * len(headings) > MAX_VALUES:
        message = N_("The table is too large: at most {stations} stations and {values} values can be mapped.")
        raise refusal(
            "map-too-large", message, stations=f"{MAX_STATIONS:,}", values=f"{MAX_VALUES:,}", file=file
        )
    sharing = rows.name.groupby(site).unique()
    names = tuple(" / ".join(filter(None, found)) or str(index + 1) for index, found in sharing.items())
    stations = Places(x=sites.x, y=sites.y, elevation=sites.elevation)
    quantities = []
    for heading in headings:
        values, notes = _gathered(table.numbers(heading)[usable], day, site, names, heading, rows.name)
        problems += [note.at(file=file) for note in notes] + table.unreadable(heading)
        # Elevation cannot help to estimate itself.
        unaided = stations.but(elevation=np.full(len(sites), np.nan))
        quantities.append(
            Readings(
                quantity=heading,
                names=names,
                stations=unaided if heading == table.find(*ELEVATION) else stations,
                days=() if days is None else tuple(dates.tolist()),
                values=values,
                system=located.system,
                in_degrees=located.in_degrees,
            )
        )
    return tuple(quantities), problems + _strays(stations, names)


def _gathered(
    numbers: Floats, day: Ints, site: Ints, names: tuple[str, ...], heading: str, labels: pd.Series
) -> tuple[Floats, list[Problem]]:
    """A row for each day and a column for each station, with repeated readings averaged."""
    readings = pd.DataFrame({"day": day, "site": site, "label": labels.to_numpy(), "value": numbers}).dropna()
    cells = readings.groupby(["day", "site"]).value.agg(["mean", "size"]).reset_index()
    values = np.full((day.max(initial=0) + 1, len(names)), np.nan)
    values[cells.day, cells.site] = cells["mean"]
    problems = []
    if len(repeated := cells.site[cells["size"] > 1].unique()):
        details = {"name": heading, "stations": ", ".join(names[index] for index in repeated[:5])}
        if RAIN.search(heading) and readings.groupby(["day", "site", "label"]).size().max() > 3:
            message = N_("{name} has many readings a day at {stations}. Give one total for each day.")
            raise refusal("map-hourly-rain", message, **details)
        message = N_("{name}: readings at one place on one date were averaged, at {stations}.")
        problems.append(problem("map-same-place", message, **details))
    if RAIN.search(heading) and (blank := len(numbers) - len(readings)):
        message = N_("{name}: {count} blank cells were taken as not measured. Write 0 for a dry day.")
        problems.append(problem("map-blank-rain", message, name=heading, count=blank))
    return values, problems


def _strays(stations: Places, names: tuple[str, ...]) -> list[Problem]:
    away = np.hypot(*(stations.xy - np.median(stations.xy, axis=0)).T) if len(stations) else np.zeros(1)
    far = ", ".join(names[index] for index in np.flatnonzero(away > 20 * np.median(away))[:5])
    message = N_("These stations lie very far from the rest. Check their positions: {stations}")
    return [problem("map-stray", message, stations=far)] if far else []


def read_targets(path: Path, among: Readings) -> tuple[Places, np.ndarray | None, list[Problem]]:
    """Every row, in order, and its date if the table and the stations have dates."""
    table = read_table(path)
    located, days = _locate(table, among), _days(table) if among.days else None
    if not (usable := located.known & (True if days is None else ~np.isnat(days))).all():
        place = table.place(int(usable.argmin()), table.headings[0])
        raise refusal(
            "map-unplaced", N_("This row has no position or no date. Complete it or delete it."), **place
        )
    problems = located.problems
    if far := int((~geography.near_stations(located.x, located.y, among.stations)).sum()):
        message = N_(
            "{count} points lie far from all the stations. Check that both use the same coordinates."
        )
        problems = [*problems, problem("map-far-points", message, count=far, file=table.grid.file)]
    return located.places(usable), days, problems


def read_terrain(path: Path, among: Readings) -> tuple[Places, list[Problem]]:
    """An elevation grid, cut to the stations' surroundings and thinned to what a map can show."""
    table = read_table(path)
    table.require(*ELEVATION)
    located = _locate(table, among)
    near = geography.near_stations(located.x, located.y, among.stations)
    terrain = located.places(near & (located.elevation > -500))  # Below that it is a code for no data.
    step = np.ptp(among.stations.xy, axis=0).max() / TERRAIN_CELLS or 1
    terrain = terrain.only(np.unique(terrain.xy // step, axis=0, return_index=True)[1])
    if len(terrain) < 4:
        message = N_(
            "The elevation grid does not cover the stations. Check that both use the same coordinates."
        )
        raise refusal("map-far-terrain", message, file=table.grid.file)
    return terrain, located.problems
