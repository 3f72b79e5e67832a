"""What screening found in one record."""

from datetime import date
from typing import Literal

from wcdesk.model.language import N_
from wcdesk.model.value import Value

Rule = Literal["iqr", "stl", "negative", "zero", "stuck", "jump"]
RULE_NAMES: dict[Rule, str] = {
    "iqr": N_("Far above the usual range"),
    "stl": N_("Sudden change"),
    "negative": N_("Negative value"),
    "zero": N_("Zero or nearly zero"),
    "stuck": N_("Meter stuck on one value"),
    "jump": N_("Impossible jump"),
}
Outcome = Literal["rain", "neighbours", "review", "replaced", "decided"]
OUTCOME_NAMES: dict[Outcome, str] = {
    "rain": N_("Kept: rain explains it"),
    "neighbours": N_("Kept: other plants rose too"),
    "review": N_("Kept: please check"),
    "replaced": N_("Replaced automatically"),
    "decided": N_("Kept: you confirmed it"),
}
FillMethod = Literal["linear", "arima", "last"]
FILL_NAMES: dict[FillMethod, str] = {
    "linear": N_("Straight line"),
    "arima": N_("ARIMA estimate"),
    "last": N_("Last known value"),
}


class Flag(Value):
    day: date
    value: float
    rules: tuple[Rule, ...]
    outcome: Outcome


class Fill(Value):
    """The estimate that stands in for a missing or replaced day. It is never scored against."""

    day: date
    value: float
    method: FillMethod


class Gaps(Value):
    count: int
    share: float
    """In percent of the record's days."""
    longest: int


class Moments(Value):
    """Kurtosis is the excess over a normal distribution's. None where a record is too flat or short."""

    mean: float | None = None
    sd: float | None = None
    skewness: float | None = None
    kurtosis: float | None = None


class Quality(Value):
    gaps: Gaps
    flags: tuple[Flag, ...] = ()
    fills: tuple[Fill, ...] = ()
    before: Moments = Moments()
    after: Moments = Moments()

    @property
    def corrected_days(self) -> dict[date, float | None]:
        """Lay these over `Node.series` for the corrected record."""
        return {fill.day: fill.value for fill in self.fills}

    @property
    def replaced_days(self) -> dict[date, float | None]:
        """Lay these over `Node.series` for the trustworthy measurements alone."""
        return dict.fromkeys(flag.day for flag in self.flags if flag.outcome == "replaced")
