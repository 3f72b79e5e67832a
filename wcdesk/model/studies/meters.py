"""Remote meters' readings as their files gave them, and the settings for studying them.

An hour is a count of hours since 1970, and a day of days. Readings are packed in tiles of a band of meters
by a week, so that a new week, or one meter's chart, touches little of a county's record.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, PrivateAttr, model_validator

from wcdesk.model.language import N_
from wcdesk.model.mapping import Measure
from wcdesk.model.packed import Packed
from wcdesk.model.series import HOUR
from wcdesk.model.value import Floats, Ints, Numbers, Value, fingerprint

DAY_HOURS, WEEK_HOURS = 24, 168
BAND_METERS = 256
MAX_HOURS = 10 * 8784
WATER_UNIT = "㎥"
Method = Literal[
    "auto",
    "blend",
    "regression",
    "profile",
    "usual",
    "line",
    "lstm_forward",
    "lstm_backward",
    "lstm_bidirectional",
    "lstm_average",
    "gru",
]
METHOD_NAMES: dict[Method, str] = {
    "auto": N_("Automatic (recommended)"),
    "blend": N_("Boosted blend"),
    "regression": N_("Two-sided regression"),
    "profile": N_("Weekly profile and line"),
    "usual": N_("Usual week"),
    "line": N_("Straight line"),
    "lstm_forward": N_("Forward LSTM"),
    "lstm_backward": N_("Backward LSTM"),
    "lstm_bidirectional": N_("Bidirectional LSTM"),
    "lstm_average": N_("Forward-backward LSTM average"),
    "gru": N_("GRU"),
}
NETWORKS: tuple[Method, ...] = ("lstm_forward", "lstm_backward", "lstm_bidirectional", "lstm_average", "gru")
Scope = Literal["group", "meter"]
SCOPE_NAMES: dict[Scope, str] = {"group": N_("One for each group"), "meter": N_("One for each meter")}
Element = Literal["temperature", "rain", "humidity"]
ELEMENT_NAMES: dict[Element, str] = {
    "temperature": N_("Air temperature"),
    "rain": N_("Rainfall"),
    "humidity": N_("Humidity"),
}
Layer = Literal["readings", "seconds", "totals", "remarks"]
"""A register's reading, or the amount or mean rate of the hour that begins; how long after the hour the
register was read; a second column's running total once the hour is counted in; one of the remarks below."""
LAYERS: tuple[Layer, ...] = ("readings", "seconds", "totals", "remarks")
REPLACED, CLOSED = 1, 2
AlertKind = Literal["leak", "stuck", "slowing", "reversed", "silent"]
State = Literal["new", "checked", "repaired"]


def day_of(hour: int) -> date:
    return date(1970, 1, 1) + timedelta(int(hour) // DAY_HOURS)


class Meter(NamedTuple):
    name: str
    unit: str = ""
    measure: Measure = "amount"
    cubic_metres: float = 1
    """In an hour's usage of one unit. Zero for what is not water."""
    interval: int = HOUR
    """Seconds between its file's readings."""
    ending: bool = False
    """Its file stamps each hour at the end."""

    @property
    def scale(self) -> float:
        """From an hour's usage to `volume_unit`."""
        return self.cubic_metres or 1

    @property
    def volume_unit(self) -> str:
        if self.cubic_metres:
            return WATER_UNIT
        return f"{self.unit}h" if self.measure == "rate" else self.unit


class Tile(Value):
    layer: Layer
    band: int = Field(ge=0)
    week: int
    cells: Packed
    """Meters that were added later have no rows."""

    @model_validator(mode="after")
    def _a_week_wide(self) -> Self:
        if self.cells.shape[1:] != (WEEK_HOURS,) or self.cells.shape[0] > BAND_METERS:
            raise ValueError("a tile holds a week of one band of meters")
        return self


@dataclass(frozen=True)
class MeterBand:
    meters: Sequence[Meter]
    tiles: Sequence[Tile]
    record: range
    """The hours from the whole study's first reading to its last."""

    def layer(self, layer: Layer, hours: range, rows: Ints | slice = slice(None)) -> Floats:
        cells = np.full((len(self.meters), len(hours)), np.nan)
        for tile in self.tiles:
            start = tile.week * WEEK_HOURS
            first, stop = max(start, hours.start), min(start + WEEK_HOURS, hours.stop)
            if tile.layer == layer and first < stop:
                part = tile.cells.array[: len(cells), first - start : stop - start]
                cells[: len(part), first - hours.start : stop - hours.start] = part
        return cells[rows]


def tiles_of(layer: Layer, cells: Floats, first_week: int) -> list[Tile]:
    """`cells` has a row for every meter, and whole weeks. Blank tiles are left out."""
    parts = (
        (top, left, cells[top : top + BAND_METERS, left : left + WEEK_HOURS])
        for top in range(0, len(cells), BAND_METERS)
        for left in range(0, cells.shape[1], WEEK_HOURS)
    )
    return [
        Tile(
            layer=layer, band=top // BAND_METERS, week=first_week + left // WEEK_HOURS, cells=Packed.of(part)
        )
        for top, left, part in parts
        if not np.isnan(part).all()
    ]


class Weather(Value):
    start: datetime
    values: Numbers

    @property
    def hours(self) -> range:
        first = int(np.datetime64(self.start, "h").astype(int))
        return range(first, first + len(self.values))

    def during(self, hours: range) -> Floats:
        places = np.array(hours, int) - self.hours.start
        return np.r_[self.values, np.nan][np.where((places >= 0) & (places < len(self.values)), places, -1)]


class AlertReview(Value):
    """What a person has said of an alert."""

    series: str
    kind: AlertKind
    start: date
    state: State


class MeterStudy(Value):
    """The first six fields are the columns of a table of `Meter`."""

    names: tuple[str, ...] = ()
    units: tuple[str, ...] = ()
    measures: tuple[Measure, ...] = ()
    cubic_metres: tuple[float, ...] = ()
    intervals: tuple[int, ...] = ()
    endings: tuple[bool, ...] = ()
    tiles: tuple[Tile, ...] = ()
    first_hour: int = 0
    last_hour: int = 0
    """Of the first reading and the last."""
    weather: dict[Element, Weather] = {}
    groups: dict[str, str] = {}
    """The district, or any other grouping, by meter name."""
    categories: dict[str, str] = {}
    """The tariff class (업종), by meter name."""
    method: Method = "auto"
    scope: Scope = "group"
    reviews: tuple[AlertReview, ...] = ()
    _digest: str = PrivateAttr("")

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if any(len(column) != len(self.names) for column in self._columns):
            raise ValueError("every meter has a unit and a measure")
        if not 0 <= self.last_hour - self.first_hour < MAX_HOURS:
            raise ValueError("the readings span at most ten years")
        return self

    @property
    def _columns(self) -> tuple[tuple, ...]:
        return self.names, self.units, self.measures, self.cubic_metres, self.intervals, self.endings

    def meters(self, part: slice = slice(None)) -> list[Meter]:
        return list(map(Meter, *(column[part] for column in self._columns)))

    def meter(self, index: int) -> Meter:
        return Meter(*(column[index] for column in self._columns))

    def with_meters(self, meters: Sequence[Meter]) -> Self:
        fields = list(type(self).model_fields)[: len(Meter._fields)]
        return self.but(**{field: [meter[at] for meter in meters] for at, field in enumerate(fields)})

    @property
    def band_count(self) -> int:
        return -(-len(self.names) // BAND_METERS)

    def band(self, index: int) -> MeterBand:
        meters = self.meters(slice(index * BAND_METERS, (index + 1) * BAND_METERS))
        tiles = [tile for tile in self.tiles if tile.band == index]
        return MeterBand(meters, tiles, range(self.first_hour, self.last_hour + 1))

    @property
    def hours(self) -> range:
        """The whole days that hold the readings."""
        return range(self.first_hour // DAY_HOURS * DAY_HOURS, (self.last_hour // DAY_HOURS + 1) * DAY_HOURS)

    def peers_of(self, name: str) -> str:
        """The name of the meters that should behave alike."""
        return self.categories.get(name) or self.groups.get(name, "")

    @property
    def data_digest(self) -> str:
        """Remembered, since the page asks for it several times whenever it is drawn."""
        if not (known := self._digest):
            tiles = " ".join(f"{t.layer}{t.band}:{t.week}:{t.cells.digest}" for t in self.tiles)
            texts = self.names, self.units, self.measures, self.groups, self.categories
            joined = ["\0".join(each) for each in (*texts, self.groups.values(), self.categories.values())]
            numbers = np.array([self.cubic_metres, self.intervals, self.endings])
            known = fingerprint(joined, numbers, tiles, self.weather)
            self._digest = known
        return known

    @property
    def method_key(self) -> str:
        return f"{self.method} {self.scope}" if self.method in NETWORKS else self.method
