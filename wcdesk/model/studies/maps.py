"""Where the stations are, the settings for mapping what they measure, and the map."""

from datetime import date
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from wcdesk.model.language import N_
from wcdesk.model.packed import Packed
from wcdesk.model.problem import Problem
from wcdesk.model.series import DailySeries
from wcdesk.model.staleness import Result
from wcdesk.model.value import Bools, Floats, Numbers, Value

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
DEGREES = "EPSG:4326"
STATION_ID = "station-"
"""A station's node has this id, followed by the name that its files give it."""
KRIGED_ID = "kriged-"
"""A plant's kriged rain has this id, followed by the plant's."""


class Places(Value):
    """Points in metres, east and north. An elevation may be blank."""

    x: Numbers
    y: Numbers
    elevation: Numbers
    system: str = ""
    """Empty if nobody has said."""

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
        return self.but(x=self.x[rows], y=self.y[rows], elevation=self.elevation[rows])


class Site(Value):
    """A position that a file gave."""

    x: float
    y: float
    system: str
    """`DEGREES` for longitude and latitude. Empty for metres in a system that nobody has named."""
    elevation: float | None = None
    alias: str = ""
    """The number that the station has beside its name."""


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
    """Empty is the first that there is."""
    day: date | None = None
    """The date on the map; None is the most telling recent one."""
    since: date | None = None
    """Map the total or the mean from this date to `day`."""
    dates: tuple[date, ...] = ()
    """The methods are compared on these; with none, on the date that is on the map at the time."""
    method: str = "auto"
    shape: Shape = "spherical"
    never_negative: bool | None = None
    """None leaves it to the quantity and its readings."""
    variogram: Variogram | None = None
    """Used in space instead of a fitted one."""


class MapStudy(Value):
    """Dated readings are the records of the project's nodes."""

    sites: dict[str, Site] = {}
    """By name."""
    surveys: dict[str, dict[str, float]] = {}
    """Readings without a date, by quantity and site."""
    boundary: Outline | None = None
    terrain: Places | None = None
    limits: dict[str, float] = {}
    """By quantity: the chance of passing it is mapped too."""
    settings: MapSettings = MapSettings()


class Validation(Value):
    """One method on one date, each station estimated with all of its own readings left out."""

    method: str
    day: date | None
    errors: Numbers
    """Of the stations that reported. Blank for those outside the boundary."""
    variogram: Variogram | SumMetric
    tuning: dict[str, float] = {}
    coverage: float | None = None
    """The share of these stations within their 95% range."""

    @property
    def rmse(self) -> float:
        return float(np.sqrt(np.nanmean(self.errors**2)))

    @property
    def stations(self) -> int:
        return int(np.isfinite(self.errors).sum())


class MapGrid(Value):
    """Square cells, rows along `y`. They reach a little beyond the outline, and are blank farther out."""

    x: Numbers
    y: Numbers
    estimate: Numbers
    sd: Numbers = np.empty(0)
    margin: Packed | None = None
    """Marks the cells beyond the outline."""

    @property
    def inside(self) -> Bools:
        known = np.isfinite(self.estimate)
        return known & ~self.margin.array if self.margin else known

    def covers(self, places: Places) -> Bools:
        across = (self.x[0] <= places.x) & (places.x <= self.x[-1])
        return across & (self.y[0] <= places.y) & (places.y <= self.y[-1])


class CrossValidation(Result):
    validations: tuple[Validation, ...]
    winner: str
    previews: tuple[MapGrid, ...] = ()
    """A coarse map for each validation."""
    problems: tuple[Problem, ...] = ()


class KrigedMap(Result):
    """One date or period, with all that is needed to show it."""

    quantity: str
    day: date | None
    since: date | None = None
    grid: MapGrid
    outline: Numbers | None = None
    """The boundary's x and y, in the stations' metres."""
    stations: Places
    names: tuple[str, ...]
    values: Numbers
    """Of the stations that reported."""
    plants: Places | None = None
    plant_names: tuple[str, ...] = ()
    daily_mean: DailySeries = DailySeries()
    """Over the stations, on the days that can be mapped."""
    local_correlation: Numbers | None = None
    """With the day before, by station (Lee 2001)."""
    validation: Validation
    sample: SampleVariogram
    plausible: tuple[Variogram, ...] = ()
    """Draws that show how uncertain the variogram is."""
    problems: tuple[Problem, ...] = ()


def plain_rmse(values: Floats, validation: Validation) -> float:
    """Of the mean of the other stations, which a map has to beat, at the stations that were validated."""
    values = values[~np.isnan(values)]
    errors = (values - values.mean()) * len(values) / (len(values) - 1)
    return float(np.sqrt(np.mean(errors[np.isfinite(validation.errors)] ** 2)))
