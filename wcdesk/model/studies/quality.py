"""What screening found in one record."""

from datetime import date
from typing import Literal

from wcdesk.model.changes import Change
from wcdesk.model.language import N_
from wcdesk.model.staleness import Result
from wcdesk.model.value import Value

Rule = Literal[
    "iqr",
    "stl",
    "negative",
    "jump",
    "stuck",
    "dead",
    "high",
    "low",
    "zero",
    "accumulated",
    "downpour",
    "dry_gauge",
    "unanswered_rain",
    "unmeasured_rain",
]
RULE_NAMES: dict[Rule, str] = {
    "iqr": N_("Far above the usual range"),
    "stl": N_("Sudden change"),
    "negative": N_("Negative value"),
    "jump": N_("Impossible value"),
    "stuck": N_("Meter stuck on one value"),
    "dead": N_("Zero while the plant was running"),
    "high": N_("Many times what was expected"),
    "low": N_("A fraction of what was expected"),
    "zero": N_("Zero or nearly zero"),
    "accumulated": N_("Includes the blank days before it"),
    "downpour": N_("Implausibly heavy rain"),
    "dry_gauge": N_("No rain for too long in this season"),
    "unanswered_rain": N_("Heavy rain, but no plant rose"),
    "unmeasured_rain": N_("No rain, but the plants rose in storms"),
}
UNSCORED: tuple[Rule, ...] = ("negative", "jump", "dead")
"""What cannot have been the flow. Every other reported value is scored against, used or not."""
Outcome = Literal[
    "rain", "neighbours", "foreseen", "lasted", "review", "doubtful", "replaced", "spread", "decided"
]
OUTCOME_NAMES: dict[Outcome, str] = {
    "rain": N_("Kept: rain explains it"),
    "neighbours": N_("Kept: other plants rose too"),
    "foreseen": N_("Kept: not unusual for this point"),
    "lasted": N_("Kept: later days bear it out"),
    "review": N_("Kept: please check"),
    "doubtful": N_("Left out until you decide"),
    "replaced": N_("Replaced automatically"),
    "spread": N_("Spread over its days"),
    "decided": N_("Kept: you confirmed it"),
}
EXPLAINED: tuple[Outcome, ...] = ("rain", "neighbours", "foreseen", "lasted")
NOT_USED: tuple[Outcome, ...] = ("doubtful", "replaced", "spread")
FillMethod = Literal["linear", "arima", "last", "spread"]
FILL_NAMES: dict[FillMethod, str] = {
    "linear": N_("Straight line"),
    "arima": N_("ARIMA estimate"),
    "last": N_("Last known value"),
    "spread": N_("Share of a reading for several days"),
}


class Flag(Value):
    day: date
    value: float
    rules: tuple[Rule, ...]
    outcome: Outcome
    expected: float | None = None
    """The median that was forecast for the day."""


class Fill(Value):
    """The estimate that stands in for a missing or replaced day."""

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


class Quality(Result):
    gaps: Gaps
    last_day: date | None = None
    """Of a flow. Zeros after it only fill a sheet."""
    flags: tuple[Flag, ...] = ()
    fills: tuple[Fill, ...] = ()
    estimates: dict[date, float] = {}
    """Of a plant's unknown days, for volumes. Unlike the fills, they use the rain and the days after."""
    changes: tuple[Change, ...] = ()
    shut_days: tuple[date, ...] = ()
    """Those after the record on which, by people's decisions, the plant stands."""
    before: Moments = Moments()
    after: Moments = Moments()

    @property
    def corrected_days(self) -> dict[date, float | None]:
        """Lay these over `Node.series` for the corrected record."""
        return {fill.day: fill.value for fill in self.fills}

    @property
    def replaced_days(self) -> dict[date, float | None]:
        """Lay these over `Node.series` for the trustworthy measurements alone."""
        return dict.fromkeys(flag.day for flag in self.flags if flag.outcome in NOT_USED)
