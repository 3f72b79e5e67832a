"""Screening a node's record, by its role."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from wcdesk.analysis.return_flow.case import Case, Record
from wcdesk.analysis.return_flow.diagnostics.residuals import moments, varies
from wcdesk.analysis.return_flow.quality.gaps import gap_statistics
from wcdesk.analysis.return_flow.quality.screening import Screened, gather_evidence, screen
from wcdesk.model.language import N_
from wcdesk.model.node import Role
from wcdesk.model.problem import refusal
from wcdesk.model.quantities import quantity
from wcdesk.model.series import DailySeries, after
from wcdesk.model.studies.diagnostics import SEASON
from wcdesk.model.studies.quality import Flag, Quality
from wcdesk.model.value import Bools, Floats

MIN_TRAINING_DAYS = 120


def marked(days: Sequence[date], start: date, length: int) -> Bools:
    return np.isin(np.arange(length), [(day - start).days for day in days])


def weather_values(role: Role, values: Floats) -> Floats:
    """Weather is never screened like a flow. Only impossible readings, such as the code -99, are blanked."""
    return quantity(role).valid(values)


def weather_quality(role: Role, series: DailySeries) -> Quality:
    possible = weather_values(role, series.values)
    flags = (
        Flag(
            day=after(series.start, day),
            value=value,
            rules=("negative" if value < 0 else "jump",),
            outcome="replaced",
        )
        for day, value in enumerate(np.where(np.isnan(possible), series.values, np.nan).tolist())
        if value == value
    )
    return Quality(
        gaps=gap_statistics(series.values),
        flags=tuple(flags),
        before=moments(series.values),
        after=moments(possible),
    )


def require_variety(training_values: Floats) -> None:
    """Refuses training days from which nothing can be learned."""
    count = int((~np.isnan(training_values)).sum())
    if count < MIN_TRAINING_DAYS:
        message = N_(
            "Only {count} training days have a usable value, and {needed} are needed. Add daily data."
        )
        raise refusal("sparse", message, count=count, needed=MIN_TRAINING_DAYS)
    if not varies(training_values):
        message = N_("The values are constant, so there is nothing to learn. Check the meter or the column.")
        raise refusal("constant", message)
    weekly_changes = training_values[SEASON:] - training_values[:-SEASON]
    if not np.isnan(weekly_changes).all() and not varies(weekly_changes + np.nanmean(training_values)):
        message = N_(
            "The values follow an exact pattern, as if calculated and not measured. Check the column."
        )
        raise refusal("calculated", message)


def screen_record(case: Case, record: Record, training: int) -> Screened:
    """The case's own record or one of its supplies, over the days of the case's own."""
    start, length = case.record.series.start, len(case.record.series)
    values = record.series.window(start, length)
    require_variety(values[:training])
    if case.role == "discharge" and record is case.record:
        fallen = weather_values(
            "rain", (case.rain.series if case.rain else DailySeries()).window(start, length)
        )
        evidence = gather_evidence(fallen, [other.series.window(start, length) for other in case.neighbours])
    else:
        evidence = gather_evidence(np.zeros(length), [])  # No storm raises a supply.
    decided = marked(record.decided, start, length)
    return screen(values, training, evidence, decided, case.settings.replace_all_flags)
