"""How the series of an office's files were assigned to nodes, so that the next file needs no questions."""

from datetime import datetime
from enum import IntEnum
from typing import Literal

from pydantic import Field

from wcdesk.model.language import N_
from wcdesk.model.value import Value

Measure = Literal["rate", "amount", "counter"]
MEASURE_NAMES: dict[Measure, str] = {
    "rate": N_("Rate (averaged)"),
    "amount": N_("Amount (added up)"),
    "counter": N_("Running total"),
}
DateOrder = Literal["ymd", "mdy", "dmy"]
DATE_ORDER_NAMES: dict[DateOrder, str] = {
    "ymd": N_("Year, month, day"),
    "mdy": N_("Month, day, year"),
    "dmy": N_("Day, month, year"),
}
Direction = Literal["down", "across", "skip"]
DIRECTION_NAMES: dict[Direction, str] = {
    "down": N_("Dates run down"),
    "across": N_("Dates run across"),
    "skip": N_("Leave this sheet out"),
}


class Mark(IntEnum):
    """What a cell of a sheet was taken for."""

    UNUSED = 0
    DATE = 1
    NAME = 2
    VALUE = 3


class Hint(Value):
    """What the user has said about a sheet's layout. Whatever is left unset is guessed."""

    direction: Direction | None = None
    first_date: tuple[int, int] | None = None
    """Row and column, from 0."""
    heading_lines: int | None = Field(default=None, ge=1)
    order: DateOrder | None = None
    period: str = ""
    """The year or month, for a sheet that does not name it."""


NO_HINT = Hint()


class Source(Value):
    """What identifies a series from one month's file to the next. Dates are taken out of the last three."""

    heading: str
    facility: str = ""
    title: str = ""
    sheet: str = ""
    file: str = ""


class Mapping(Value):
    source: Source
    node: str | None
    """The node's id. None is a series that the user chose to leave out."""
    quantity: str = ""
    """Which of the node's records it feeds, if not its own."""
    unit: str | None = None
    measure: Measure | None = None
    """None goes by what each file says."""
    hint: Hint = Hint()
    last_readings: tuple[tuple[datetime, float], ...] = ()
    """What the next file needs to complete its first day, from before the project kept an import history."""


class Habit(Value):
    """The kind of content that a family of sheets has had, and the answers given about it."""

    family: tuple[str, str]
    """The undated names of the file and the sheet."""
    recognised: str
    """The kind that it looked like."""
    kind: str
    answers: dict[str, str] = {}
