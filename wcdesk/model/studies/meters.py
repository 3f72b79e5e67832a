"""Hourly meter readings, the settings for filling them, and what was filled."""

from datetime import datetime
from typing import Literal, Self

import numpy as np
from pydantic import PrivateAttr, model_validator

from wcdesk.model.language import N_
from wcdesk.model.mapping import Measure
from wcdesk.model.problem import Problem
from wcdesk.model.value import Floats, Numbers, Value, fingerprint

Method = Literal[
    "auto",
    "blend",
    "regression",
    "profile",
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


class Meter(Value):
    name: str
    unit: str = ""
    measure: Measure = "amount"
    values: Numbers
    """One for each hour of the study, in the file's own terms: a running total stays one."""
    totals: Numbers = np.empty(0)
    """From a second column: the running total once each hour's value is counted in."""
    parts: int = 1
    """How many of the file's readings make an hour."""
    ending: bool = False
    """Each time is the end of its hour."""
    _fingerprint: str = PrivateAttr("")

    @property
    def fingerprint(self) -> str:
        """Remembered, since the page asks for every meter's several times whenever it is drawn."""
        if not (known := self._fingerprint):
            known = fingerprint(self.name, self.measure == "counter", self.values, self.totals)
            self._fingerprint = known
        return known

    def read_as(self, measure: Measure) -> Self:
        """An hour is the sum of its amounts, but the mean of its rates."""
        factor = self.parts ** ((measure == "amount") - (self.measure == "amount"))
        return self.but(measure=measure, values=self.values * factor)

    @property
    def running(self) -> Floats:
        if self.measure != "counter":
            return self.totals
        # Loggers write zero when they lose a counter, and the way back up is no usage.
        return np.where((self.values == 0) & (np.fmax.accumulate(self.values) > 0), np.nan, self.values)

    @property
    def usage(self) -> Floats:
        """A running total's usage is its rise since the hour before, unknown where it went back."""
        if self.measure != "counter":
            return self.values
        rises = np.diff(self.running, prepend=np.nan)
        return np.where(rises >= 0, rises, np.nan)


class Weather(Value):
    start: datetime
    values: Numbers


class MeterFill(Value):
    method: Method
    usage: Numbers
    """For each of the meter's blank hours, in order."""
    errors: Numbers
    """The mean absolute error to expect of each."""
    matched: Numbers
    """The blank hours that were made to add up to a running total."""
    tested: dict[Method, float] = {}
    """Mean absolute errors on readings that were hidden for the test."""


class Likeness(Value):
    """Correlations; None where there is too little to correlate."""

    day_before: float | None
    group: float | None
    weather: dict[Element, float | None] = {}


class Filling(Value):
    fingerprint: str
    fills: dict[str, MeterFill]
    likeness: dict[str, Likeness]
    problems: tuple[Problem, ...] = ()


class Contest(Value):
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


class Comparison(Value):
    fingerprint: str
    meters: tuple[str, ...]
    contests: tuple[Contest, ...]


class MeterStudy(Value):
    source: str = ""
    start: datetime = datetime(2000, 1, 1)
    meters: tuple[Meter, ...] = ()
    weather: dict[Element, Weather] = {}
    groups: dict[str, str] = {}
    """By meter name. Meters without one form a group together."""
    method: Method = "auto"
    scope: Scope = "group"
    result: Filling | None = None
    comparison: Comparison | None = None

    @model_validator(mode="after")
    def _same_hours(self) -> Self:
        if any(m.values.shape != (self.hours,) or len(m.totals) not in (0, self.hours) for m in self.meters):
            raise ValueError("all meters cover the same hours")
        return self

    @property
    def hours(self) -> int:
        return len(self.meters[0].values) if self.meters else 0

    @property
    def times(self) -> np.ndarray:
        return np.datetime64(self.start, "s") + np.arange(self.hours) * np.timedelta64(1, "h")

    def hourly(self, element: Element) -> Floats:
        """The weather in each hour of the study, blank where it is unknown."""
        if (weather := self.weather.get(element)) is None:
            return np.full(self.hours, np.nan)
        places = np.arange(self.hours) + round((self.start - weather.start).total_seconds() / 3600)
        inside = (places >= 0) & (places < len(weather.values))
        return np.where(inside, weather.values.take(places, mode="clip"), np.nan)

    @property
    def data_fingerprint(self) -> str:
        readings = "".join(meter.fingerprint for meter in self.meters)
        return fingerprint(self.start, readings, self.weather, repr(sorted(self.groups.items())))

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.data_fingerprint, self.method, self.method in NETWORKS and self.scope)

    @property
    def current(self) -> Filling | None:
        return self.result if self.result and self.result.fingerprint == self.fingerprint else None
