"""Screening the flow records of a case."""

from dataclasses import replace
from datetime import date
from functools import lru_cache

import numpy as np

from wcdesk.analysis.calendar import holiday_names
from wcdesk.analysis.return_flow.case import Case, CaseRecord
from wcdesk.analysis.return_flow.diagnostics.residuals import varies
from wcdesk.analysis.return_flow.forecasters.network.features import CALENDAR_MARGIN
from wcdesk.analysis.return_flow.quality.evidence import gather_evidence
from wcdesk.analysis.return_flow.quality.screening import Judged, Screened, judge, screen
from wcdesk.model.language import N_
from wcdesk.model.problem import refusal
from wcdesk.model.quantities import quantity
from wcdesk.model.series import DailySeries, after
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


def _holidays(case: Case, series: DailySeries) -> tuple[date, ...]:
    return tuple(holiday_names(case.settings, series.start, after(series.end, CALENDAR_MARGIN)))


def judge_record(case: Case) -> Judged:
    record = case.record
    if not case.rain and not case.neighbours:
        return _judge_alone(record, _holidays(case, record.series))
    start, length = record.series.start, len(record.series)
    # A downpour that the gauge's record doubts may still explain a flow: two instruments then agree.
    rain = (case.rain.series if case.rain else DailySeries()).window(start, length)
    flows = [other.series.window(start, length) for other in case.neighbours]
    return judge(record, gather_evidence(quantity("rain").valid(rain), flows), _holidays(case, record.series))


def screen_record(case: Case, record: CaseRecord, training: int) -> Screened:
    """The case's own record or one of its supplies, over the days of the case's own."""
    own = case.record.series
    values = record.series.window(own.start, len(own))
    require_variety(values, training)
    if record is case.record:
        judged = judge_record(case)
    else:
        judged = _judge_alone(replace(record, series=own.but(values=values)), _holidays(case, own))
    return screen(judged, training, case.settings.replace_all_flags)


@lru_cache(CACHED_SUPPLIES)
def _judge_alone(record: CaseRecord, holidays: tuple[date, ...]) -> Judged:
    """As a supply is, which no storm raises. Cached, because many plants share one."""
    return judge(record, gather_evidence(np.full(len(record.series), np.nan), []), holidays)
