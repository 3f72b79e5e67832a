"""A point of the water-cycle system, its records and what people have decided about them."""

from datetime import date
from typing import Literal
from uuid import uuid4

from pydantic import Field

from wcdesk.model.account import account
from wcdesk.model.changes import ChangeDecision
from wcdesk.model.language import N_, _
from wcdesk.model.quantities import Quantity, quantity
from wcdesk.model.series import DailySeries
from wcdesk.model.value import Value

Role = Literal["supply", "discharge", "rain", "temperature", "station"]
"""What a node is in the system for. All but the last name a quantity."""
ROLE_NAMES: dict[Role, str] = {
    "supply": N_("Supply point"),
    "discharge": N_("Discharge point"),
    "rain": N_("Rain gauge"),
    "temperature": N_("Temperature station"),
    "station": N_("Monitoring station"),
}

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
    account: str = Field(default_factory=account)


class Event(Value):
    """A note on a day, such as a meter change."""

    day: date
    text: str


class Record(Value):
    """One quantity at one place, a value a day."""

    raw: DailySeries = DailySeries()
    corrections: tuple[Correction, ...] = ()
    unit: str = ""
    """Of a quantity that is not in the table."""

    @property
    def decisions(self) -> dict[date, Correction]:
        return {correction.day: correction for correction in self.corrections}

    @property
    def series(self) -> DailySeries:
        """The record with its corrections laid over it, from its first value to its last."""
        return self.raw.with_values({day: c.new for day, c in self.decisions.items()}).trimmed()


class Node(Record):
    """A place. Its own record is of the quantity that its role names, and it may hold any others."""

    id: str = Field(default_factory=lambda: "n" + uuid4().hex[:8])
    name: str
    role: Role
    others: dict[str, Record] = {}
    """By quantity."""
    events: tuple[Event, ...] = ()
    changes: tuple[ChangeDecision, ...] = ()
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
    def quantity(self) -> Quantity:
        return quantity(self.role)

    @property
    def records(self) -> dict[str, Record]:
        """Every quantity that it holds."""
        own: dict[str, Record] = {self.role: self} if len(self.raw) or self.corrections else {}
        return own | self.others

    def title(self, key: str) -> str:
        """What to call its record of that quantity."""
        return f"{self.name} {_(quantity(key).name)}" if key and key != self.role else self.name

    def record(self, quantity: str) -> Record:
        """Empty if it holds none."""
        return self if quantity == self.role else self.others.get(quantity, Record())

    def with_record(self, quantity: str, record: Record) -> "Node":
        own = {field: getattr(record, field) for field in Record.model_fields}
        if quantity == self.role:
            return self.but(**own)
        return self.but(others=self.others | {quantity: Record(**own)})
