"""The stations' readings over time: their daily mean, a day worth showing, and a period's total or mean."""

from dataclasses import replace
from datetime import date

import numpy as np

from wcdesk.analysis.maps.readings import Readings
from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, problem
from wcdesk.model.quantities import quantity
from wcdesk.model.series import DailySeries, after
from wcdesk.model.studies.maps import MIN_STATIONS
from wcdesk.model.value import Floats

RECENT_DAYS = 92
WELL_REPORTED = 0.7
"""The share of the stations whose mean can stand for all of them."""
NEARLY_COMPLETE = 0.9


def daily_mean(readings: Readings) -> DailySeries:
    """On the days that can be mapped."""
    enough = np.isfinite(readings.values).sum(axis=1) >= MIN_STATIONS
    means = {
        day: np.nanmean(row)
        for day, row, ok in zip(readings.days, readings.values, enough, strict=False)
        if ok
    }
    return DailySeries().with_values(means)


def telling_day(readings: Readings) -> date | None:
    """The well reported day with the highest mean in the last three months, or before if they were dry."""
    counts = np.isfinite(readings.values).sum(axis=1)
    rows = np.flatnonzero(counts >= MIN_STATIONS)
    if not (readings.days and rows.size):
        return None
    first = after(readings.days[rows[-1]], -RECENT_DAYS)
    varied = [row for row in rows if np.nanstd(readings.values[row]) > 0] or [rows[-1]]
    recent = [row for row in varied if readings.days[row] > first] or varied[-RECENT_DAYS:]
    full = [row for row in recent if counts[row] >= WELL_REPORTED * counts[recent].max()]
    return readings.days[max(full, key=lambda row: np.nanmean(readings.values[row]))]


def over_period(readings: Readings, first: date, last: date) -> tuple[Readings, list[Problem]]:
    """As a survey without dates. A station's missing days are made up from how the others read on them."""
    table = np.ma.masked_invalid(readings.values[[first <= day <= last for day in readings.days]])
    counts, problems = table.count(axis=0), []
    if not table.count():
        values = np.full(len(counts), np.nan)
    elif quantity(readings.quantity).over_time == "sum":
        filled = np.where(table.mask, table.mean(axis=1, keepdims=True), table.data)
        values = np.where(counts >= NEARLY_COMPLETE * len(table), filled.sum(axis=0), np.nan)
        if (gaps := (last - first).days + 1 - len(table)) > 0:
            message = N_("No station reported on {count} days of the period, and the totals lack those days.")
            problems.append(problem("map-period-gaps", message, count=gaps))
        if (short := (counts > 0) & (counts < len(table))).any():
            message = N_(
                "{filled} stations lack a few days, which were filled with the other stations' mean. "
                "{dropped} lack over a tenth of the days and are left out."
            )
            dropped = int((short & np.isnan(values)).sum())
            problems.append(
                problem("map-period-short", message, filled=short.sum() - dropped, dropped=dropped)
            )
    else:
        # On a day when only some were sampled, their mean says where they are, and not what the day was like.
        common = table.count(axis=1) >= WELL_REPORTED * np.count_nonzero(counts)
        level = table.mean(axis=1).filled(np.nan)
        swing = np.where(common, level - (level[common].mean() if common.any() else 0), 0)
        values = (table - swing[:, None]).mean(axis=0).filled(np.nan)
    return replace(readings, days=(), values=values[None]), problems


def local_correlation(readings: Readings, day: date | None) -> Floats | None:
    """Lee's local Pearson correlation with the day before, by station; blank unless it has both days."""
    if day is None or not readings.days:
        return None
    pair = np.array([readings.on(day), readings.on(after(day, -1))])
    both = ~np.isnan(pair).any(axis=0)
    if both.sum() < MIN_STATIONS or not np.ptp(pair[:, both], axis=1).all():
        return None
    mean, spread = pair[:, both].mean(axis=1, keepdims=True), pair[:, both].std(axis=1, keepdims=True)
    return ((pair - mean) / spread).prod(axis=0)
