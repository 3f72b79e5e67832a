"""Screening the flow records of a case."""

from functools import lru_cache

import numpy as np

from wcdesk.analysis.return_flow.case import Case, CaseRecord
from wcdesk.analysis.return_flow.diagnostics.residuals import varies
from wcdesk.analysis.return_flow.quality.evidence import gather_evidence
from wcdesk.analysis.return_flow.quality.screening import FlaggedRecord, judge
from wcdesk.model.language import N_
from wcdesk.model.problem import refusal
from wcdesk.model.quantities import quantity
from wcdesk.model.series import DailySeries
from wcdesk.model.settings import Settings
from wcdesk.model.studies.diagnostics import MIN_TRAINING_DAYS, SEASON
from wcdesk.model.value import Floats

CACHED_SUPPLIES = 32
MIN_USABLE_DAYS = 10
"""Training days with a value: two weeks of weekday readings."""


def require_variety(values: Floats, training: int) -> None:
    """Refuses a record from which nothing can be learned."""
    count = int((~np.isnan(values[:training])).sum())
    if count < MIN_USABLE_DAYS:
        message = N_(
            "Only {count} training days have a usable value, and {needed} are needed. Add daily data."
        )
        raise refusal("sparse", message, count=count, needed=MIN_USABLE_DAYS)
    if not varies(values):
        message = N_("The values are constant, so there is nothing to learn. Check the meter or the column.")
        raise refusal("constant", message)
    weekly_changes = values[SEASON:] - values[:-SEASON]
    if (~np.isnan(weekly_changes)).sum() > 1 and not varies(weekly_changes + np.nanmean(values)):
        message = N_(
            "The values follow an exact pattern, as if calculated and not measured. Check the column."
        )
        raise refusal("calculated", message)


def can_be_fitted(training_values: Floats) -> bool:
    return bool((~np.isnan(training_values)).sum() >= MIN_TRAINING_DAYS) and varies(training_values)


def judge_record(case: Case) -> FlaggedRecord:
    record = case.record
    if not case.rain and not case.neighbours:
        return judge_alone(record, case.settings)
    start, length = record.series.start, len(record.series)
    # A downpour that the gauge's record doubts may still explain a flow: two instruments then agree.
    rain = (case.rain.series if case.rain else DailySeries()).window(start, length)
    flows = [other.series.window(start, length) for other in case.neighbours]
    return judge(record, gather_evidence(quantity("rain").valid(rain), flows), case.settings)


@lru_cache(CACHED_SUPPLIES)
def judge_alone(record: CaseRecord, settings: Settings) -> FlaggedRecord:
    """As a supply is, which no storm raises. Cached, because many plants share one."""
    return judge(record, gather_evidence(np.full(len(record.series), np.nan), []), settings)
