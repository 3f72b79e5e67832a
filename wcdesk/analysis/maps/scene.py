"""The readings that one date's map may use: that date's and, in space-time, earlier ones. Never later."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np

from wcdesk.analysis.maps.readings import Readings
from wcdesk.model.language import N_
from wcdesk.model.problem import refusal
from wcdesk.model.studies.maps import MIN_STATIONS, Places
from wcdesk.model.value import Floats, Ints

HISTORY_DAYS = 30
MIN_DAYS = 5
MAX_LEARNT = 6000  # Readings; a large network needs fewer days.


@dataclass(frozen=True)
class Scene:
    day: date | None
    stations: Places
    table: Floats
    """A row for each consecutive day, the mapped one last. Every station has a reading in it."""
    with_elevation: bool
    never_negative: bool

    @cached_property
    def cells(self) -> tuple[Ints, Ints]:
        """Each reading's row and station, in order of time."""
        row, station = np.nonzero(~np.isnan(self.table))
        return row, station

    @property
    def values(self) -> Floats:
        return self.table[self.cells]

    @property
    def points(self) -> Floats:
        """Each reading's x, y, day (0 is the mapped one) and elevation."""
        row, station = self.cells
        return points_of(self.stations.only(station), row - len(self.table) + 1)

    @property
    def last_day(self) -> "Scene":
        seen = ~np.isnan(self.table[-1])
        return replace(self, stations=self.stations.only(seen), table=self.table[-1:, seen])

    def spread(self, values: Floats) -> Floats:
        """One value for each reading, laid out like the table."""
        table = self.table.copy()
        table[self.cells] = values
        return table


def points_of(places: Places, days: Ints | int = 0) -> Floats:
    return np.column_stack([places.x, places.y, np.broadcast_to(days, len(places)), places.elevation])


def values_on(readings: Readings, day: date | None) -> Floats:
    values = readings.on(day)
    if (count := int((~np.isnan(values)).sum())) < MIN_STATIONS:
        message = N_(
            "Only {count} stations have a value, and a map needs {fewest}. Add stations or change the date."
        )
        raise refusal("map-few-stations", message, count=count, fewest=MIN_STATIONS, day=day or "")
    return values


def scene_of(readings: Readings, day: date | None, in_time: bool, with_elevation: bool) -> Scene:
    table = values_on(readings, day)[None]
    if in_time:
        back = np.array([(day - earlier).days for earlier in readings.days] if day else [], dtype=int)
        rows = np.flatnonzero((back >= 0) & (back < HISTORY_DAYS))
        rows = rows[-max(MAX_LEARNT // len(readings.names), MIN_DAYS) :]
        if len(rows) < MIN_DAYS:
            message = N_(
                "Space-time kriging needs readings on {fewest} of the {days} days up to the mapped date."
            )
            raise refusal("map-few-days", message, fewest=MIN_DAYS, days=HISTORY_DAYS)
        table = np.full((back[rows[0]] + 1, len(readings.names)), np.nan)
        table[-1 - back[rows]] = readings.values[rows]
    seen = np.flatnonzero(~np.isnan(table).all(axis=0))
    return Scene(day, readings.stations.only(seen), table[:, seen], with_elevation, readings.never_negative)
