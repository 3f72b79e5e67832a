"""The import history: what each file gave, and what of it waits for a person."""

from datetime import date, datetime
from typing import Literal

import numpy as np
from pydantic import Field

from wcdesk.model.account import account
from wcdesk.model.changes import MAX_FACTOR
from wcdesk.model.mapping import Source
from wcdesk.model.problem import Problem
from wcdesk.model.series import DailySeries, after
from wcdesk.model.value import Value

OWN = ""
"""In place of a quantity: the node's own record, which stays so when its role is changed."""


class Footprint(Value):
    """Which cells of a table an import gave, and the values that it replaced. It holds no other data."""

    kind: str
    table: str
    packed: str


class Remedy(Value):
    """How held values would fit the record."""

    node: str
    quantity: str = OWN
    factor: float = 1
    days: int = 0
    """By how many days they move."""


Verdict = Literal["accept", "lasting", "remedy", "discard"]


class Held(Value):
    """Values that did not fit their point's record. They are in no result."""

    node: str
    quantity: str = OWN
    values: DailySeries
    cause: Problem
    remedy: Remedy | None = None
    step: float | None = Field(default=None, ge=1 / MAX_FACTOR, le=MAX_FACTOR)
    """If they may be a plant's new level: that level over the old."""
    discarded: bool = False
    superseded: tuple[date, ...] = ()
    """The days that a later file has given."""

    @property
    def verdicts(self) -> list[Verdict]:
        """The answers that a person can give."""
        possible: dict[Verdict, object] = {
            "accept": True,
            "lasting": self.step,
            "remedy": self.remedy,
            "discard": True,
        }
        return [verdict for verdict in possible if possible[verdict]]

    @property
    def waiting(self) -> DailySeries:
        return self.values.with_values(dict.fromkeys(self.superseded)).trimmed()

    @property
    def remedied(self) -> DailySeries:
        assert self.remedy
        values = self.waiting
        return DailySeries(
            start=after(values.start, self.remedy.days), values=values.values * self.remedy.factor
        )


class Import(Value):
    """One file. Its number is its place in the history, from 1."""

    file: str
    digest: str
    rank: float = 0
    """Of two files in a folder, the one that ranks higher is right."""
    made: datetime = Field(default_factory=lambda: datetime.now().replace(microsecond=0))
    account: str = Field(default_factory=account)
    kinds: tuple[str, ...] = ()
    """Their names, in English."""
    places: str = ""
    added: int = 0
    changed: int = 0
    footprints: tuple[Footprint, ...] = ()
    held: tuple[Held, ...] = ()
    created: tuple[str, ...] = ()
    """The ids of the nodes that it brought."""
    taught: tuple[Source, ...] = ()
    """The series whose mapping it set."""
    notices: tuple[str, ...] = ()
    """The kinds of skipped cell that the user saw here first, and need not see again."""
    last_readings: dict[str, tuple[tuple[datetime, float], ...]] = {}
    """By record: what the next file needs to complete its first day."""
    withdrawn: datetime | None = None
    withdrawn_by: str = ""

    @property
    def open_held(self) -> list[Held]:
        return [held for held in self.held if not held.discarded and np.isfinite(held.waiting.values).any()]
