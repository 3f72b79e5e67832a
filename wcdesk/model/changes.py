"""Lasting changes in a plant's flow: those that screening noticed, and what people say about them."""

from datetime import date
from typing import Literal

from pydantic import Field

from wcdesk.model.account import account
from wcdesk.model.language import N_
from wcdesk.model.value import Value

ChangeKind = Literal["step", "stop", "restart"]
CHANGE_NAMES: dict[ChangeKind, str] = {
    "step": N_("New level"),
    "stop": N_("Shutdown"),
    "restart": N_("Restart"),
}
MAX_FACTOR = 100.0
SAME_CHANGE_DAYS = 5
"""The day that a person names and the day that the record shows may differ by this much."""


class Change(Value):
    """As the record shows it."""

    kind: ChangeKind
    day: date
    """The first day of the new state."""
    last_day: date
    """The last day that is known to be in it."""
    before: float
    after: float
    """Both are typical daily flows."""


class ChangeDecision(Value):
    """A change that a person has announced, confirmed or denied. Its day may be still to come."""

    kind: ChangeKind
    day: date
    factor: float = Field(default=1.0, ge=1 / MAX_FACTOR, le=MAX_FACTOR)
    """Of a step: the new level over the old."""
    denied_through: date | None = None
    """Set on a denial. A denied step is taken to end on this day; a denied stop is a dead meter."""
    reason: str = ""
    made_on: date = Field(default_factory=date.today)
    account: str = Field(default_factory=account)

    @property
    def confirmed(self) -> bool:
        return self.denied_through is None

    def concerns(self, change: "Change | ChangeDecision") -> bool:
        return self.kind == change.kind and abs((self.day - change.day).days) <= SAME_CHANGE_DAYS
