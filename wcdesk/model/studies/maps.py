"""Station measurements, the settings for mapping them, and the map."""

import re
from datetime import date
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from wcdesk.model.language import N_
from wcdesk.model.problem import Problem
from wcdesk.model.value import Floats, Numbers, Value, fingerprint

METHOD_NAMES = {
    "mean": N_("Plain mean of the stations"),
    "osk": N_("Ordinary kriging (OSK)"),
    "prsk": N_("Polynomial trend and kriging (PRSK)"),
    "rfsk": N_("Random forest and kriging (RFSK)"),
    "btsk": N_("Boosting and kriging (BTSK)"),
    "ostk": N_("Space-time kriging (OSTK)"),
    "prstk": N_("Polynomial trend and space-time kriging (PRSTK)"),
    "rfstk": N_("Random forest and space-time kriging (RFSTK)"),
    "btstk": N_("Boosting and space-time kriging (BTSTK)"),
}
Shape = Literal["spherical", "exponential", "gaussian"]
SHAPE_NAMES: dict[Shape, str] = {
    "spherical": N_("Spherical"),
    "exponential": N_("Exponential"),
    "gaussian": N_("Gaussian"),
}
KOREAN_SYSTEMS = {
    "EPSG:5179": N_("UTM-K (EPSG:5179)"),
    "EPSG:5186": N_("Central belt 2010 (EPSG:5186)"),
    "EPSG:5185": N_("West belt 2010 (EPSG:5185)"),
    "EPSG:5187": N_("East belt 2010 (EPSG:5187)"),
    "EPSG:5188": N_("East Sea belt 2010 (EPSG:5188)"),
    "EPSG:5181": N_("Central belt (EPSG:5181)"),
    "EPSG:5174": N_("Old central belt, Bessel (EPSG:5174)"),
    "EPSG:32652": N_("UTM zone 52N (EPSG:32652)"),
}
MIN_STATIONS = 5
RAIN = re.compile(r"(?<![a-z])(rain|precip|prcp)|강수량|강우량|^(일?강수|일?강우|우량)\b", re.IGNORECASE)


class Places(Value):
    """Points in metres, east and north. An elevation may be blank."""

    x: Numbers
    y: Numbers
    elevation: Numbers

    @model_validator(mode="after")
    def _matched(self) -> Self:
        if not self.x.shape == self.y.shape == self.elevation.shape or np.isnan(self.x + self.y).any():
            raise ValueError("every place has an x, a y and an elevation or a blank")
        return self

    def __len__(self) -> int:
        return len(self.x)

    @property
    def xy(self) -> Floats:
        return np.column_stack([self.x, self.y])

    def only(self, rows: np.ndarray | slice) -> "Places":
        return Places(x=self.x[rows], y=self.y[rows], elevation=self.elevation[rows])


class Readings(Value):
    quantity: str
    names: tuple[str, ...]
    stations: Places
    days: tuple[date, ...] = ()
    """In order; empty for a survey without dates."""
    values: Numbers
    """A row for each day, or one row; a column for each station."""
    system: str = ""
    """The coordinate system of the metres; empty if the file did not say."""
    in_degrees: bool = False
    """The file gave longitude and latitude, so the system is ours and not the user's to set."""

    @model_validator(mode="after")
    def _matched(self) -> Self:
        shape = max(len(self.days), 1), len(self.names)
        if self.values.shape != shape or len(self.stations) != len(self.names):
            raise ValueError("the values have a row for each day and a column for each station")
        return self

    @property
    def mappable_days(self) -> list[date]:
        counts = (~np.isnan(self.values)).sum(axis=1)
        return [day for day, count in zip(self.days, counts, strict=False) if count >= MIN_STATIONS]

    def on(self, day: date | None) -> Floats:
        if not self.days:
            return self.values[0]
        return self.values[self.days.index(day)] if day in self.days else np.full(len(self.names), np.nan)


class Outline(Value):
    """Closed rings, each ended by a blank: longitude and latitude, or the stations' metres."""

    x: Numbers
    y: Numbers
    in_degrees: bool


class Variogram(Value):
    shape: Shape = "spherical"
    nugget: float = Field(default=0, ge=0)
    sill: float = Field(ge=0)
    """The partial sill."""
    range: float = Field(gt=0)
    """As gstat has it: the divisor of distance, which an exponential or Gaussian model reaches beyond."""


class SumMetric(Value):
    """The simple sum-metric model: three parts without nuggets, and one nugget for all."""

    space: Variogram
    time: Variogram
    joint: Variogram
    nugget: float = Field(ge=0)
    metres_per_day: float = Field(gt=0)


class SampleVariogram(Value):
    """One entry for each class of distance and time lag."""

    lag: Numbers
    distance: Numbers
    gamma: Numbers
    pairs: Numbers


class MapSettings(Value):
    quantity: str = ""
    day: date | None = None
    """The date on the map; None is the latest with enough stations."""
    dates: tuple[date, ...] = ()
    """The methods are compared on these; with none, on the date that is on the map at the time."""
    method: str = "auto"
    shape: Shape = "spherical"
    rain: bool = False
    """Daily rain: never negative, and usable as a plant's input."""
    variogram: Variogram | None = None
    """Used in space instead of a fitted one."""


class Validation(Value):
    """One method on one date, each station estimated with all of its own readings left out."""

    method: str
    day: date | None
    errors: Numbers
    variogram: Variogram | SumMetric
    tuning: dict[str, float] = {}

    @property
    def rmse(self) -> float:
        return float(np.sqrt(np.mean(self.errors**2)))


class Contest(Value):
    fingerprint: str
    validations: tuple[Validation, ...]
    winner: str
    problems: tuple[Problem, ...] = ()


class Picture(Value):
    """One date on an even grid, rows along `y`."""

    fingerprint: str
    x: Numbers
    y: Numbers
    estimate: Numbers
    sd: Numbers
    validation: Validation
    sample: SampleVariogram
    problems: tuple[Problem, ...] = ()


class MapStudy(Value):
    quantities: tuple[Readings, ...] = ()
    from_gauges: bool = False
    """The readings were taken from the project's rain gauges, and are taken afresh for each run."""
    boundary: Outline | None = None
    terrain: Places | None = None
    settings: MapSettings = MapSettings()
    contest: Contest | None = None
    picture: Picture | None = None

    @property
    def readings(self) -> Readings | None:
        return next((found for found in self.quantities if found.quantity == self.settings.quantity), None)

    @property
    def day(self) -> date | None:
        """The date on the map."""
        if not (self.readings and self.readings.days):
            return None
        return self.settings.day or (self.readings.mappable_days or self.readings.days)[-1]

    def showing(self, quantity: str) -> "MapStudy":
        """Its name says whether it is rain, until the user says otherwise."""
        rain = self.from_gauges or bool(RAIN.search(quantity))
        return self.but(settings=self.settings.but(quantity=quantity, rain=rain, day=None, dates=()))

    @property
    def contest_fingerprint(self) -> str:
        settings = self.settings.but(day=None, method="auto")
        return fingerprint(self.readings, self.terrain, settings)

    @property
    def picture_fingerprint(self) -> str:
        contest = self.current_contest if self.settings.method == "auto" else None
        settings = self.settings.but(day=None, dates=())
        return fingerprint(self.readings, self.terrain, self.boundary, settings, contest and contest.winner)

    @property
    def current_contest(self) -> Contest | None:
        found = self.contest
        return found if found and found.fingerprint == self.contest_fingerprint else None

    @property
    def current_picture(self) -> Picture | None:
        found = self.picture
        current = found and found.fingerprint == self.picture_fingerprint
        return found if found and current and found.validation.day == self.day else None
