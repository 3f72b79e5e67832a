"""Screening the flow records of a case."""

from dataclasses import replace

import numpy as np

from wcdesk.analysis.calendar import holiday_names
from wcdesk.analysis.return_flow.case import Case, CaseRecord
from wcdesk.analysis.return_flow.diagnostics.residuals import varies
from wcdesk.analysis.return_flow.quality.changes import DAYS_AHEAD
from wcdesk.analysis.return_flow.quality.evidence import gather_evidence
from wcdesk.analysis.return_flow.quality.screening import Judged, Screened, judge, screen
from wcdesk.model.language import N_
from wcdesk.model.problem import refusal
from wcdesk.model.quantities import quantity
from wcdesk.model.series import after, marked
from wcdesk.model.studies.diagnostics import MIN_TRAINING_DAYS, SEASON
from wcdesk.model.value import Floats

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


def judge_record(case: Case, record: CaseRecord) -> Judged:
    series = record.series
    start, length = series.start, len(series)
    holidays = holiday_names(case.settings, start, after(start, length + DAYS_AHEAD))
    holiday = marked(holidays, start, length + DAYS_AHEAD)
    # No storm raises a supply.
    gauge, neighbours = (case.rain, case.neighbours) if record is case.record else (None, ())
    # A downpour that the gauge's record doubts may still explain a flow: two instruments then agree.
    rain = quantity("rain").valid(gauge.series.window(start, length)) if gauge else np.full(length, np.nan)
    evidence = gather_evidence(rain, [other.series.window(start, length) for other in neighbours])
    return judge(record, evidence, holiday.astype(float))


def screen_record(case: Case, record: CaseRecord, training: int) -> Screened:
    """The case's own record or one of its supplies, over the days of the case's own."""
    own = case.record.series
    values = record.series.window(own.start, len(own))
    require_variety(values, training)
    if record is not case.record:
        record = replace(record, series=own.but(values=values))
    return screen(judge_record(case, record), training, case.settings.replace_all_flags)
