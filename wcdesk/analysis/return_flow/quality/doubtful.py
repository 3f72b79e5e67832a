"""Values so far from their forecast that a slipped digit or a dead meter is the likelier cause."""

from dataclasses import dataclass

import numpy as np

from wcdesk.analysis.return_flow.quality.evidence import Evidence
from wcdesk.analysis.return_flow.quality.expectation import Expectation
from wcdesk.analysis.return_flow.quality.rules import WARM_UP_DAYS
from wcdesk.analysis.stats.smoothing import earlier
from wcdesk.model.runs import forward_filled, runs
from wcdesk.model.studies.quality import Rule
from wcdesk.model.value import Bools, Floats, Ints

SLIP_FACTOR = 4.0
"""A doubtful value is at least this many times its forecast, or as many times less."""
SAME_LEVEL = 2.0
BATCH_DAYS, MIN_BATCH_RUNS = 60, 2
MAX_WITHHELD: dict[Rule, float] = {"high": 14, "low": 2, "zero": 1}
"""Days in a row. Plants do stop, or nearly, overnight; they hardly ever grow tenfold."""
MAX_WITHHELD_SUPPLY: dict[Rule, float] = MAX_WITHHELD | {"low": 14, "zero": np.inf}
"""Where a supply reads nothing, its meter is dead or another source serves the town."""


@dataclass(frozen=True)
class Doubtful:
    flagged: dict[Rule, Bools]
    lasted: Bools
    """Doubtful on their day, and borne out since. For the report only, because it looks ahead."""

    @property
    def days(self) -> Bools:
        return np.any(list(self.flagged.values()), axis=0)


def _idle_runs(idle: Bools, first: Ints, end: Ints) -> Ints:
    """How many runs of idle days start in each span of days."""
    starts = runs(idle)[0]
    return np.searchsorted(starts, end) - np.searchsorted(starts, first)


def _limits(
    values: Floats, expected: Expectation, level: Floats, evidence: Evidence
) -> tuple[Floats, Floats]:
    # After a shutdown the forecast is near zero, and a return to the working level is no fault.
    centre = np.fmax(expected.median, level)
    # Where the gauge missed a storm, the neighbours did not. Some plants answer twice as steeply as others.
    storm = np.fmax(earlier(forward_filled(values)), level) * np.where(evidence.jump > 1, evidence.jump**2, 0)
    high = np.fmax(np.fmax(SLIP_FACTOR * centre, expected.high), storm)
    return np.fmin(expected.median / SLIP_FACTOR, expected.low), high


def doubtful_days(
    values: Floats,
    expected: Expectation,
    level: Floats,
    idle: Bools,
    evidence: Evidence,
    trusted: Bools,
    max_withheld: dict[Rule, float],
) -> Doubtful:
    """Each day is judged by the days up to it. `trusted` marks those that a person has vouched for."""
    days = np.arange(len(values))
    low, high = _limits(values, expected, level, evidence)
    batches = (_idle_runs(idle, days - BATCH_DAYS, days) >= MIN_BATCH_RUNS) | (days < WARM_UP_DAYS)
    flagged = {rule: np.zeros(len(values), bool) for rule in max_withheld}
    lasted = np.zeros(len(values), bool)
    run: list[int] = []
    accepted: int | None = None

    def alike(day: int, other: int) -> bool:
        if idle[day] or idle[other]:
            return bool(idle[day] and idle[other])
        return bool(1 / SAME_LEVEL < values[day] / values[other] < SAME_LEVEL)

    def rule_of(day: int, limits_of: int) -> Rule | None:
        if idle[day]:
            return None if batches[limits_of] else "zero"
        return "high" if values[day] > high[limits_of] else "low" if values[day] < low[limits_of] else None

    for day in np.flatnonzero(~np.isnan(values)).tolist():
        # The forecast has seen the withheld values, so while they go on the limits of their first day hold.
        run = run if run and alike(day, run[0]) else []
        rule = rule_of(day, run[0] if run else day)
        vouched = trusted[day] or (accepted is not None and alike(day, accepted))
        if rule and len(run) < max_withheld[rule] and not vouched:
            flagged[rule][day] = True
            run.append(day)
        else:
            lasted[run] = True
            run, accepted = [], day
    lasted |= flagged["zero"] & (_idle_runs(idle, days + 1, days + BATCH_DAYS) >= MIN_BATCH_RUNS)
    return Doubtful(flagged, lasted)
