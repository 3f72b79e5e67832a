"""What every forecaster is given and what it answers.

Days are indices into the plant's record. A forecaster may read `History` at an origin and before it, the
calendar at any day, and anything else about later days only through the `Outlook`.
"""

from dataclasses import dataclass, replace
from typing import Protocol, Self, runtime_checkable

import numpy as np

from wcdesk.model.studies.diagnostics import Order
from wcdesk.model.studies.forecast import Insight
from wcdesk.model.value import Bools, Floats, Ints


@dataclass(frozen=True)
class Driver:
    """An input's values by day, and by origin and lead what was expected of it."""

    id: str
    values: Floats
    expected: Floats
    lag: int = 0


@dataclass(frozen=True)
class Calendar:
    """By day, running on past the record's end."""

    weekday: Ints
    season: Floats
    """The time of year as an angle."""
    holiday: Floats
    festival: Floats
    """Three or more holidays in a row, as at Seollal and Chuseok."""


@dataclass(frozen=True, eq=False)
class History:
    flow: Floats
    """Screened and filled as of each day."""
    measured: Floats
    """Blank where `flow` is a fill."""
    scored: Floats
    """What errors are stated against: also the reported values that screening withholds."""
    gauge: Floats
    """The rain as measured, and blank where it was not."""
    training: int
    horizon: int
    order: Order | None
    """None when the record is too short for anything to be fitted."""
    calendar: Calendar
    supplies: tuple[Driver, ...] = ()
    rain: Driver | None = None
    temperature: Driver | None = None
    late: int = 0

    @property
    def leads(self) -> int:
        return self.horizon + self.late

    @property
    def gauged(self) -> bool:
        return not np.isnan(self.gauge).all()

    @property
    def drivers(self) -> list[Driver]:
        return [*self.supplies, *(driver for driver in (self.rain, self.temperature) if driver)]

    def targets(self, origins: Ints) -> Ints:
        return origins[:, None] + np.arange(1, self.leads + 1)

    def ahead(self, values: Floats, origins: Ints) -> Floats:
        """What then happened, by origin and lead; blank past the record. Only for learning and scoring."""
        return np.r_[values, np.full(self.leads, np.nan)][self.targets(origins)]

    def outlook(self, origins: Ints) -> "Outlook":
        """Nothing known of the coming days."""
        return self.outlook_with_rain(origins, np.full((len(origins), self.leads), np.nan))

    def outlook_with_rain(self, origins: Ints, rain: Floats | None = None) -> "Outlook":
        """The coming rain known where it is not blank: these amounts, or else those that fell."""
        rain = self.ahead(self.gauge, origins) if rain is None else rain
        inputs = {driver.id: driver.expected[origins] for driver in self.drivers}
        if self.rain:
            inputs[self.rain.id] = np.where(np.isnan(rain), inputs[self.rain.id], rain)
        return Outlook(origins, inputs, rain)

    def backtest_outlook(self, origins: Ints, rain_known: bool) -> "Outlook":
        return self.outlook_with_rain(origins) if rain_known else self.outlook(origins)


@dataclass(frozen=True)
class Outlook:
    """The question put to a forecaster. An origin may repeat, with other inputs."""

    origins: Ints
    inputs: dict[str, Floats]
    """By driver id: origins by leads."""
    rain: Floats
    """Origins by leads; blank where it is unknown."""

    @property
    def rain_known(self) -> Bools:
        return ~np.isnan(self.rain)

    def path(self, driver: Driver, back: int) -> Floats:
        """The last `back` days up to each origin, followed by the coming ones."""
        return np.hstack([recent(driver.values, self.origins, back), self.inputs[driver.id]])

    def scaled(self, driver: str, factors: Floats) -> "Outlook":
        inputs = {
            name: values * factors if name == driver else values for name, values in self.inputs.items()
        }
        return replace(self, inputs=inputs)

    def rows(self, chosen: Bools) -> "Outlook":
        inputs = {name: values[chosen] for name, values in self.inputs.items()}
        return Outlook(self.origins[chosen], inputs, self.rain[chosen])


def recent(values: Floats, origins: Ints, days: int) -> Floats:
    """The days up to each origin, oldest first. The first value stands in for days before the record."""
    return values[np.maximum(origins[:, None] + np.arange(1 - days, 1), 0)]


class Forecaster(Protocol):
    """Made from a `History`, of which it learns the training days."""

    first_origin: int
    """The earliest origin for which it has learned nothing later."""

    def forecast(self, outlook: Outlook) -> Floats:
        """Origins by leads, never negative."""

    def refitted(self) -> Self:
        """Having learned all the days, for the live forecast."""

    def insight(self) -> Insight: ...


@runtime_checkable
class Probabilistic(Forecaster, Protocol):
    """One that states its own uncertainty. The others' ranges come from their past errors."""

    def quantiles(self, outlook: Outlook) -> Floats:
        """Origins by leads by `LEVELS`."""
