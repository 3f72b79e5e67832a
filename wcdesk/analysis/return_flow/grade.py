"""The one grade of a forecast: from how wide its own ranges are, and whether the last one missed."""

from collections.abc import Sequence

from wcdesk.analysis.return_flow.issuing import NOT_SCORED, Outcome
from wcdesk.model.settings import Thresholds
from wcdesk.model.studies.forecast import ForecastDay, Verdict

RANGE_PER_ERROR = 1.6
"""Half the 80% range of a normal error, over its mean absolute size."""


def spread(days: Sequence[ForecastDay]) -> float:
    """Half the width of the days' 80% ranges, in percent of their flow."""
    width = sum(day.upper80 - day.lower80 for day in days)
    return 50 * width / max(sum(day.expected for day in days), 1e-9)


def missed(last: Outcome, limits: Thresholds) -> bool:
    """By much, and by more than its own ranges had allowed for."""
    return (last.wmape or 0) > limits.trend_wmape and 2 * last.inside <= last.days


def grade(days: Sequence[ForecastDay], limits: Thresholds, last: Outcome = NOT_SCORED) -> Verdict:
    error = spread(days) / RANGE_PER_ERROR
    if error <= limits.wmape:
        return "trend" if missed(last, limits) else "usable"
    return "trend" if error <= limits.trend_wmape and not missed(last, limits) else "unusable"
