"""A point of the water-cycle system, its record and what people have decided about that record."""

from datetime import date
from typing import Literal
from uuid import uuid4

from pydantic import Field

from wcdesk.model.language import N_
from wcdesk.model.series import DailySeries
from wcdesk.model.value import Value

Role = Literal["supply", "discharge", "rain", "temperature"]
ROLE_NAMES: dict[Role, str] = {
    "supply": N_("Supply point"),
    "discharge": N_("Discharge point"),
    "rain": N_("Rain gauge"),
    "temperature": N_("Air temperature"),
}
UNITS: dict[Role, str] = {"supply": N_("㎥/d"), "discharge": N_("㎥/d"), "rain": "mm", "temperature": "℃"}

CorrectionKind = Literal["keep", "refill", "typed", "workbook", "source", "estimate"]
CORRECTION_NAMES: dict[CorrectionKind, str] = {
    "keep": N_("Kept as measured"),
    "refill": N_("Replaced by an estimate"),
    "typed": N_("Typed in"),
    "workbook": N_("Edited in Excel"),
    "source": N_("Corrected at the source"),
    "estimate": N_("Completed from hourly readings"),
}


class Correction(Value):
    """A decision laid over one raw value. The latest one for a day counts."""

    day: date
    kind: CorrectionKind
    old: float | None
    new: float | None
    """None blanks the day, so that it is filled like any gap."""
    reason: str = ""
    made_on: date = Field(default_factory=date.today)


class Event(Value):
    """A note on a day, such as a meter change."""

    day: date
    text: str


class Node(Value):
    id: str = Field(default_factory=lambda: "n" + uuid4().hex[:8])
    name: str
    role: Role
    raw: DailySeries = DailySeries()
    corrections: tuple[Correction, ...] = ()
    events: tuple[Event, ...] = ()
    included: bool = True
    group: str = ""
    notes: str = ""
    position: tuple[float, float] | None = None
    """In the diagram; None until the user or the automatic arrangement places it."""
    location: tuple[float, float] | None = None
    """Longitude and latitude."""
    capacity: float | None = Field(default=None, gt=0)
    supply_share: float = Field(default=1.0, gt=0, le=1)
    """The part of a shared supply plant's output that serves this system."""
    supplies: tuple[str, ...] | None = None
    """Ids of the supply points linked to this discharge point; None links them all."""
    rain_gauge: str | None = None
    """Id of this discharge point's gauge; None takes the first."""
    lags: dict[str, int] = {}
    """Lags that the user has set, in days, by supply id."""
    pinned: str | None = None
    """The forecaster that the report leads with instead of `auto`."""

    @property
    def decisions(self) -> dict[date, Correction]:
        return {correction.day: correction for correction in self.corrections}

    @property
    def series(self) -> DailySeries:
        """The record with its corrections laid over it, from its first value to its last."""
        return self.raw.with_values({day: c.new for day, c in self.decisions.items()}).trimmed()
