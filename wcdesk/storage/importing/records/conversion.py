"""From a file's unit, time step and blanks to those of the table of quantities."""

import re
from dataclasses import replace
from datetime import datetime

import numpy as np

from wcdesk.analysis.registers import is_register
from wcdesk.analysis.resampling import Period, Resampled, reading_interval, resample
from wcdesk.model.language import N_, _
from wcdesk.model.mapping import Measure
from wcdesk.model.problem import Problem, problem, refusal
from wcdesk.model.quantities import Quantity
from wcdesk.model.runs import spans
from wcdesk.model.series import DAY, HOUR, DailySeries
from wcdesk.model.value import Floats, Ints
from wcdesk.storage.importing.cells.units import conversion, cubic_metres
from wcdesk.storage.importing.cells.words import folded
from wcdesk.storage.importing.layout.series import Series, latest
from wcdesk.storage.importing.records.naming import measured_as, own_unit

LastReadings = tuple[tuple[datetime, float], ...]
MAX_DRY_DAYS = 62
"""A longer blank is an outage, whatever the file's habit."""
_DAILY = re.compile(r"/(?:일|d)|^1?일일?(?:평균|처리|방류|유입|공급|사용|유량)|daily(?:flow|volume)")
"""A heading that says that its values are a day's."""


def guess_measure(
    series: Series, quantity: str, unit: str | None = None, earlier: LastReadings = ()
) -> Measure:
    """`earlier` is the last file's `left_over`."""
    measured = measured_as(series, quantity, unit)
    if measured.over_time == "mean":
        return "rate"
    name, unit = folded(series.source.heading or series.name), unit or own_unit(series, measured)
    if re.search(r"적산차|차분|지침차|diff", name):
        return "amount"
    whole, flow = _continuing(series, earlier), cubic_metres(unit)
    known = np.isfinite(whole.values)
    seconds, values = whole.times[known].astype(int), whole.values[known]
    per_time = (flow and flow.seconds) or re.fullmatch(r"[km]?w|mm/hr?", folded(unit))
    rises = np.diff(values)
    rising = np.count_nonzero(rises < 0) <= 0.1 * len(values)
    worded = re.search(r"적산|누적|누계|지침|지시[수값]|검침값|cumul|totali[sz]er|counter|register", name)
    if series.within_a_day:
        so_far = re.search("일강수|금일", name) and (rises > 0).any()
        is_counter = (rising and (worded or so_far)) or is_register(seconds, values)
    elif whole is not series and rising and (np.diff(seconds) > DAY / 2).all():
        is_counter = True  # Of daily values, only a register's are left over.
    elif worded:  # Operators also call a day's total 적산, so the word alone is not enough.
        is_counter = rising and (not _DAILY.search(name) or is_register(seconds, values))
    elif per_time or _DAILY.search(name) or not rising:
        is_counter = False
    else:  # Water is never used so evenly that a register rises by the same amount each day.
        is_counter = is_register(seconds, values) and np.ptp(rises) > 1e-6
    if is_counter:
        return "counter"
    logged = not unit and series.step == "minute" and re.search("유량|flow", name)
    averaged = re.search("순시|instant", name) or (series.step == "month" and re.search("일평균|1일", name))
    return "rate" if per_time or logged or averaged or _level_ignores_pace(seconds, values) else "amount"


def _level_ignores_pace(seconds: Ints, values: Floats) -> bool:
    """Where a logger changes pace, amounts change size with it and rates do not."""
    gaps = np.diff(seconds)
    if len(gaps) < 48 or gaps.max() < 4 * gaps.min():
        return False
    steady = np.r_[False, np.abs(np.diff(gaps)) < 0.1 * gaps[1:]]
    paces, counts = np.unique(gaps[steady], return_counts=True)
    if len(paces := paces[counts >= 24]) < 2 or paces[-1] < 4 * paces[0]:
        return False
    fine, coarse = (values[:-1][steady & (gaps == pace)].mean() for pace in paces[[0, -1]])
    return bool(0 < coarse < fine * np.sqrt(paces[-1] / paces[0]) and np.median(values) > 0)


def ends_intervals(series: Series) -> bool:
    """A record from 01:00 to midnight is stamped like one with hour 24, as is one at 00:59, 01:59..."""
    if series.ending or not series.within_a_day:
        return series.ending
    seconds, interval = series.times.astype(int), reading_interval(series.times)
    just_before = interval > 60 and (seconds % interval >= interval - 60).all()
    return bool(just_before or (seconds[0] % DAY == interval and seconds[-1] % DAY == 0))


def _omits_zeros(series: Series, measured: Quantity) -> bool:
    """A gauge that writes its zeros would have written some in two months."""
    blank = np.isnan(series.values)
    if measured.blank != "zero" or series.step not in ("hour", "day") or blank.all():
        return False
    long_enough = np.ptp(series.times).astype(int) >= 59 * DAY
    return bool(long_enough and blank.mean() > 0.5 and not (series.values == 0).any())


def _with_zeros(series: Series, measured: Quantity) -> Series:
    """With zeros where its kind of file leaves them out, as blank cells or as rows."""
    if not (series.omits_dry_rows or _omits_zeros(series, measured)):
        return series
    times, values, interval = series.times, series.values.copy(), HOUR if series.within_a_day else DAY
    if series.omits_dry_rows:  # Within each download, since the time between two was not asked for.
        every = np.concatenate([_all_times(piece.times, interval) for piece in series.pieces or [series]])
        times, values = latest(np.r_[every, times], np.r_[np.full(len(every), np.nan), values])
    for start, end in spans(np.isnan(values)):
        if (end - start) * interval <= MAX_DRY_DAYS * DAY:
            values[start:end] = 0
    return replace(series, times=times, values=values)


def _all_times(times: np.ndarray, interval: int) -> np.ndarray:
    first, last = times[[0, -1]].astype(int)
    if interval == HOUR and 2 * len(times) * HOUR < last - first:  # Only wet hours, of whole days.
        first, last = (first - 1) // DAY * DAY + HOUR, -(-last // DAY) * DAY
    return np.arange(first, last + 1, interval).astype(times.dtype)


def to_step(
    series: Series, quantity: str, step: Period, unit: str | None = None, measure: Measure | None = None
) -> Resampled:
    """In the quantity's own unit, so a flow is a mean in m3/d at any step.

    `unit` and `measure` replace what the file says.
    """
    measured, place = measured_as(series, quantity, unit), series.location
    if series.step == "year" or (series.step == "month" and step != "month"):
        message = N_(
            "{name} has one value a month or a year, and a forecast needs one a day. "
            "Import daily records here; monthly ones belong on the Monthly usage page."
        )
        raise refusal("not-daily", message, **place)
    measure, unit = measure or guess_measure(series, quantity, unit), unit or own_unit(series, measured)
    converter = conversion(unit, measured.unit) if unit and unit != measured.unit else (1, 0)
    if converter is None:
        message = N_(
            "{name} is in {unit}, which is not a known unit of flow. "
            "Choose another series, or correct its unit."
        )
        if not measured.is_flow:
            message = N_(
                "{name} is in {unit}, which cannot be converted to {target}. "
                "Choose another series, or correct its unit."
            )
        raise refusal("unknown-unit", message, unit=unit, target=_(measured.unit), **place)
    series = _with_zeros(series, measured)
    if series.weekly and measure != "counter":
        shares = series.values.repeat(7) / (7 if measure == "amount" else 1)
        days, shares = latest((series.times[:, None] + DAY * np.arange(7)).ravel(), shares)
        series = replace(series, times=days, values=shares)
    values = series.values * converter[0] + converter[1]
    if series.within_a_day and not measured.is_flow and measure != "counter":
        values = measured.valid(values)  # In a day's sum or mean, nobody would see them.
    if series.step == "month":
        found = _by_month(series.times, values, measure)
    else:
        coverage = 0 if measured.sampled else None
        found = resample(
            series.times, values, measure, step, ending=ends_intervals(series), coverage=coverage
        )
    if measured.over_time == "mean":
        return found
    periods = found.start + np.arange(len(found.values) + 1)
    lengths = np.diff(periods.astype("datetime64[s]")).astype(int)
    flow = cubic_metres(unit)
    given_per = (flow and flow.seconds) or (HOUR if series.within_a_day else DAY)
    factor = (DAY if measured.is_flow else lengths) / (given_per if measure == "rate" else lengths)
    return Resampled(found.start, found.values * factor)


def _by_month(times: np.ndarray, values: Floats, measure: Measure) -> Resampled:
    months = times.astype("datetime64[M]")
    laid = np.full(np.ptp(months).astype(int) + 1, np.nan)
    laid[(months - months[0]).astype(int)] = values
    if measure == "counter":
        rises = np.diff(laid, prepend=np.nan)
        laid = np.where(rises >= 0, rises, np.nan)
    return Resampled(months[0], laid)


def to_daily(
    series: Series,
    quantity: str,
    unit: str | None = None,
    measure: Measure | None = None,
    earlier: LastReadings = (),
) -> tuple[DailySeries, list[Problem]]:
    """`to_step` by the day, with the reason for each blank. `earlier` is the last file's `left_over`."""
    place, problems = series.location, []
    if series.is_blank:
        return DailySeries(), [all_blank(series)]
    if _omits_zeros(series, measured_as(series, quantity, unit)):
        message = N_(
            "{name} never records 0 mm and is mostly blank, so its blank cells were read as dry days."
        )
        problems.append(problem("blank-is-dry", message, **place))
    whole = _continuing(series, earlier)
    measure = measure or guess_measure(series, quantity, unit, earlier)
    days = to_step(whole, quantity, "day", unit, measure)
    is_counter = measure == "counter"
    read = days_read(series, ends_intervals(whole) or (is_counter and whole.within_a_day))
    if whole is not series:  # The earlier file's days are not new, but for one that a register closes.
        days = Resampled(days.start, np.where(days.periods >= read[0] - is_counter, days.values, np.nan))
    lost = days.periods[np.isnan(days.values)]
    lost = lost[np.isin(lost, read)]
    record = days.as_days()
    if not len(record):
        message = N_(
            "{name} gives no daily value: no day has all the readings that it needs, "
            "within the possible range. Check whether its values are rates, amounts or a running total."
        )
        problems.append(problem("no-whole-day", message, **place))
    elif lost.size:
        message = N_("{name}: days that lack some readings were left blank ({count} in all, from {date}).")
        problems.append(problem("incomplete-days", message, count=len(lost), date=lost[0], **place))
    return record, problems


def all_blank(series: Series) -> Problem:
    return problem("all-blank", N_("The column {name} is blank: it has no values."), **series.location)


def days_read(series: Series, ending: bool) -> np.ndarray:
    """The day of each of its values. A midnight that is `ending` an interval belongs to the day before."""
    return (series.times[np.isfinite(series.values)] - ending).astype("datetime64[D]")


def _continuing(series: Series, earlier: LastReadings) -> Series:
    """Led by the earlier readings, if it follows on from them."""
    if not earlier:
        return series
    times = np.array([time for time, _value in earlier], "datetime64[s]")
    before = (times < series.times[0]) & (times >= series.times[0] - 2 * DAY)
    if not before.any():
        return series
    return replace(
        series,
        times=np.r_[times[before], series.times],
        values=np.r_[np.array([value for _time, value in earlier])[before], series.values],
        ending=ends_intervals(series),
    )


def left_over(series: Series, earlier: LastReadings = ()) -> LastReadings:
    """The readings of its last day, which the next file may complete, and those that completed its first."""
    passed = earlier and earlier[-1][0] > series.times[-1].item()
    if passed or series.is_blank or series.step in ("month", "year"):
        return earlier
    whole = _continuing(series, earlier)
    known = np.isfinite(whole.values)
    times, values = whole.times[known], whole.values[known]
    kept = times < series.times[0]
    kept[max(np.searchsorted(times, times[-1].astype("datetime64[D]")) - series.within_a_day, 0) :] = True
    return tuple(zip(times[kept].tolist(), values[kept].tolist(), strict=True))
