"""What a study of the meters finds: fills, days, totals and alerts."""

from collections.abc import Sequence
from datetime import date
from typing import Literal, NamedTuple

import numpy as np
from pydantic import PrivateAttr

from wcdesk.model.packed import Packed
from wcdesk.model.problem import Problem
from wcdesk.model.staleness import Result, current, digest_of
from wcdesk.model.studies.meters import (
    BAND_METERS,
    DAY_HOURS,
    METHOD_NAMES,
    AlertKind,
    Element,
    MeterStudy,
    Method,
    Scope,
)
from wcdesk.model.value import Bools, Floats, Ints, Numbers, Value

METHODS = tuple(METHOD_NAMES)
TotalLevel = Literal["all", "group", "category", "meter"]
Period = Literal["day", "month"]


class Fills(NamedTuple):
    """Filled hours, in order of meter and time, and in each meter's own unit."""

    rows: Ints
    """Each meter's place in its band."""
    hours: Ints
    usage: Floats
    errors: Floats
    """The mean absolute error to expect."""
    methods: Ints
    """Places in `METHODS`."""
    matched: Bools
    """Made to add up to a running total."""

    @staticmethod
    def by(method: Method, row: int, hours: Ints, usage: Floats, errors: Floats) -> "Fills":
        rows, methods, matched = (np.full(len(hours), each) for each in (row, METHODS.index(method), False))
        return Fills(rows, hours, usage, errors, methods, matched)

    @staticmethod
    def joined(parts: Sequence["Fills"]) -> "Fills":
        kinds = (np.empty(0, kind) for kind in (int, int, float, float, int, bool))
        fills = Fills(*map(np.concatenate, zip(kinds, *parts, strict=True)))
        return fills.where(np.argsort(fills.rows, kind="stable"))

    def where(self, chosen: Bools | Ints | slice) -> "Fills":
        columns: list[np.ndarray] = [column[chosen] for column in self]
        return Fills(*columns)

    def of(self, row: int) -> "Fills":
        return self.where(slice(*np.searchsorted(self.rows, [row, row + 1])))

    @property
    def gaps(self) -> Ints:
        """A number for each hour, which the hours of one gap share."""
        follows = (np.diff(self.hours) == 1) & (np.diff(self.rows) == 0) & ~np.diff(self.matched)
        return np.r_[0, np.cumsum(~follows)][: len(self.hours)]


class Days(NamedTuple):
    """Meters by days, in m3 for water."""

    volume: Floats
    """Fills included."""
    hours: Floats
    """How many have a value."""
    night: Floats
    """The mean of the night's hours. This and the next are blank on a day that is mostly estimated."""
    lowest: Floats
    """The least that was measured in an hour."""
    rise: Floats
    """The hourly size of a lasting rise that may have begun on the day, or zero."""
    score: Floats
    wait: Floats
    """The days that it took to show."""

    @property
    def mean(self) -> Floats:
        """The mean hourly flow, on the days that have a night flow."""
        return np.where(np.isnan(self.night), np.nan, self.volume / DAY_HOURS)


class BandResult(Value):
    inputs: str
    """The digest of its meters and the settings."""
    weeks: dict[int, str]
    """The digest of each week's readings and weather."""
    closed: tuple[int, ...]
    """The rows of the meters that a remark has closed."""
    packed_fills: tuple[Packed, Packed, Packed, Packed, Packed, Packed]
    packed_days: tuple[Packed, Packed, Packed, Packed, Packed, Packed, Packed]

    @property
    def fills(self) -> Fills:
        return Fills(*(packed.array for packed in self.packed_fills))

    @property
    def days(self) -> Days:
        return Days(*(packed.array for packed in self.packed_days))


class Alert(Value):
    series: str
    district: bool = False
    """The series is a group of meters."""
    kind: AlertKind
    start: date
    noticed: date
    """The first day whose readings showed it."""
    end: date | None = None
    """Its last day, if it is over."""
    per_day: float | None = None
    """The m3 lost or not metered."""
    usual: float | None = None
    """What it is measured from: the night flow for a leak, otherwise a day's volume."""


class GroupVolumes(Value):
    """Some meters together. Days and months have the rows of `totals.Volumes`."""

    level: TotalLevel
    name: str
    unit: str
    meters: int
    days: Packed
    months: Packed
    flows: Packed
    """The night flow and the mean flow of each day."""


class GapSummary(Value):
    meter: str
    hours: int
    longest: int
    method: Method
    error: float
    mean: float
    matched: int


class Likeness(Value):
    """Correlations; None where there is too little to correlate."""

    day_before: float | None
    group: float | None
    weather: dict[Element, float | None] = {}


class MeterResult(Result):
    names: tuple[str, ...] = ()
    first_day: date = date(2000, 1, 1)
    last_day: date = date(2000, 1, 1)
    last_hour: int = 0
    bands: tuple[BandResult, ...] = ()
    alerts: tuple[Alert, ...] = ()
    totals: tuple[GroupVolumes, ...] = ()
    filled_hours: int = 0
    filled_meters: int = 0
    gaps: tuple[GapSummary, ...] = ()
    """Of the meters with the most hours filled."""
    tested: dict[str, dict[Method, float]] = {}
    """Mean absolute errors on hidden readings, for the meters that were tested."""
    likeness: dict[str, Likeness] = {}
    problems: tuple[Problem, ...] = ()
    _last_fills: tuple[str, Fills] | None = PrivateAttr(None)

    @property
    def days(self) -> np.ndarray:
        return np.arange(np.datetime64(self.first_day), np.datetime64(self.last_day) + 1)

    def days_of(self, meter: str) -> Days:
        band, row = divmod(self.names.index(meter), BAND_METERS)
        return Days(*(each[row] for each in self.bands[band].days))

    def fills_of(self, meter: str) -> Fills:
        """The last is remembered, since the page asks several times whenever it is drawn."""
        if (last := self._last_fills) is None or last[0] != meter:
            band, row = divmod(self.names.index(meter), BAND_METERS)
            last = self._last_fills = meter, self.bands[band].fills.of(row)
        return last[1]

    def periods(self, period: Period) -> np.ndarray:
        return self.days if period == "day" else np.unique(self.days.astype("datetime64[M]"))


class MethodScores(Value):
    """One method on the test days. Arrays have a row for each meter and a column for gaps of 1, 2 and 3 h."""

    method: Method
    scope: Scope | None
    r2: Numbers
    mae: Numbers
    mse: Numbers
    """In units of each meter's variance."""
    pooled_r2: Numbers
    seconds: float
    """Of processor time spent learning."""


class Example(Value):
    """One meter's test days, with each hour predicted while it was hidden."""

    meter: str
    actual: Numbers
    methods: tuple[Method, ...]
    predicted: Numbers
    """A row for each method."""


class Comparison(Result):
    meters: tuple[str, ...]
    scores: tuple[MethodScores, ...]
    example: Example | None = None


def result_inputs(study: MeterStudy) -> str:
    return digest_of(study.data_digest, study.method_key)


def current_result(study: MeterStudy, result: MeterResult | None) -> MeterResult | None:
    return current(result, result_inputs(study)) if study.names else None


def current_comparison(study: MeterStudy, comparison: Comparison | None) -> Comparison | None:
    return current(comparison, digest_of(study.data_digest))
