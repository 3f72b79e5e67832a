"""From a file's time step and unit to one value a day, with flows in m3/d."""

import re
from datetime import date, datetime

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.mapping import Measure
from wcdesk.model.node import Role
from wcdesk.model.problem import Problem, problem, refusal
from wcdesk.model.series import DailySeries
from wcdesk.model.value import Floats
from wcdesk.storage.importing.cells.units import DAY, Flow, cubic_metres
from wcdesk.storage.importing.cells.words import folded
from wcdesk.storage.importing.layout.series import Series

ENOUGH_OF_A_DAY = 0.9
"""The share of a day's readings from which a rate is averaged. Amounts need them all."""
FLOWS: tuple[Role, ...] = ("supply", "discharge")
_WITHIN_A_DAY = ("minute", "hour")
Carried = tuple[datetime, float]


def guess_measure(series: Series, role: Role, unit: str | None = None) -> Measure:
    name, flow = folded(series.source.heading or series.name), cubic_metres(unit or series.unit)
    if role == "temperature":
        return "rate"
    if re.search(r"적산차|차분|지침차|diff", name):
        return "amount"
    if _restarts_daily(series):
        return "counter"
    steps = np.diff(series.values[np.isfinite(series.values)])
    rising = not steps.size or (steps >= 0).mean() >= 0.9
    # Operators also call a day's total 적산, so the word alone is not enough.
    if rising and re.search(r"적산|누적|누계|지침|cumul|totali[sz]er|counter", name):
        return "counter"
    logged_flow = series.step == "minute" and not flow and re.search("유량|flow", name)
    if role in FLOWS and ((flow and flow.seconds) or logged_flow or re.search("순시|instant", name)):
        return "rate"
    only_rises = len(steps) >= 20 and (steps >= 0).all() and (steps > 0).mean() > 0.5
    return "counter" if series.step in _WITHIN_A_DAY and only_rises else "amount"


def _restarts_daily(series: Series) -> bool:
    """Whether it is the day's total so far: it builds up, and falls only after the reading at midnight."""
    known = np.isfinite(series.values)
    if series.step not in _WITHIN_A_DAY or not known.any():
        return False
    steps = np.diff(series.values[known])
    new_day = np.diff((series.times[known].astype(int) - 1) // DAY) > 0
    falls = steps < 0
    return bool(falls.any() and new_day[falls].all() and (steps > 0).sum() > 2 * falls.sum() > 2)


def _only_wet_days_written(rain: Series) -> bool:
    """A gauge that writes its zeros would have written some in two months."""
    blank = np.isnan(rain.values)
    return rain.step == "day" and len(blank) >= 60 and blank.mean() > 0.5 and not (rain.values == 0).any()


def to_daily(
    series: Series,
    role: Role,
    unit: str | None = None,
    measure: Measure | None = None,
    last_reading: Carried | None = None,
) -> tuple[DailySeries, list[Problem]]:
    """`unit` and `measure` replace what the file says. `last_reading` is from `left_over`."""
    place = {"name": series.name, "file": series.file, "sheet": series.sheet}
    if series.step in ("month", "year"):
        message = N_(
            "{name} has one value a month or a year, and a forecast needs one a day. "
            "Import daily records here; monthly ones belong on the Monthly usage page."
        )
        raise refusal("not-daily", message, **place)
    measure, unit = measure or guess_measure(series, role, unit), unit or series.unit
    flow = cubic_metres(unit) if role in FLOWS else Flow(1, None)
    # A lone letter in brackets, as in "Plant (A)", is no proof of amperes.
    if flow is None and unit in series.name and not re.fullmatch("[A-Za-z]?", unit):
        message = N_(
            "{name} is in {unit}, which is not a known unit of flow. "
            "Choose another series, or correct its unit."
        )
        raise refusal("not-a-flow", message, unit=unit, **place)
    known = np.isfinite(series.values)
    if not known.any():
        return DailySeries(), [
            problem("all-blank", N_("The column {name} is blank: it has no values."), **place)
        ]

    problems = []
    if role == "rain" and _only_wet_days_written(series):
        message = N_(
            "{name} never records 0 mm and is mostly blank, so its blank cells were read as dry days."
        )
        problems.append(problem("blank-is-dry", message, **place))
        known[:] = True
    seconds, values = series.times[known].astype(int), np.nan_to_num(series.values[known])
    hourly = series.step != "day"
    interval, ending = _pace(series)
    if measure == "counter" and _restarts_daily(series):
        days = np.unique((seconds - 1) // DAY)
        closing = dict(zip(seconds.tolist(), values.tolist(), strict=True))
        totals = np.array([closing.get((day + 1) * DAY, np.nan) for day in days.tolist()])
    elif measure == "counter":
        carried = last_reading and _second(last_reading) < seconds[0]
        if last_reading and carried:
            seconds, values = np.r_[_second(last_reading), seconds], np.r_[last_reading[1], values]
        days, totals = _differenced(seconds, values, interval, ending)
        if carried and not hourly:
            days, totals = days[1:], totals[1:]
    else:
        days, totals = _gathered(*_intervals(series, seconds, values, last_reading), interval, measure)
    if role in FLOWS:
        flow = flow or Flow(1, None)
        per = flow.seconds or (3600 if hourly else DAY)
        totals = totals * flow.volume * (DAY / per if measure == "rate" else 1)
    elif role == "temperature" and folded(unit) == "°f":
        totals = (totals - 32) / 1.8

    if (lost := days[np.isnan(totals)].astype("datetime64[D]")).size:
        message = N_("{name}: days that lack some readings were left blank ({count} in all, from {date}).")
        problems.append(problem("incomplete-days", message, count=len(lost), date=lost[0], **place))
    if not days.size:
        return DailySeries(), problems
    record = np.full(days[-1] - days[0] + 1, np.nan)
    record[days - days[0]] = totals
    start: date = np.datetime64(int(days[0]), "D").item()
    return DailySeries(start=start, values=record).trimmed(), problems


def left_over(series: Series, measure: Measure, earlier: Carried | None) -> Carried | None:
    """What the next file needs to complete its first day.

    Of a running total, that is its last closing reading. Of hourly values that stop within a day, it is the
    time up to which that day is whole and their sum so far.
    """
    known = np.isfinite(series.values)
    seconds, values = series.times[known].astype(int), series.values[known]
    if not known.any() or (measure != "counter" and series.step == "day"):
        return earlier
    if measure == "counter":
        midnights = np.flatnonzero(seconds % DAY == 0)
        at = midnights[-1] if midnights.size and series.step != "day" else -1
        until, value = seconds[at], values[at]
    else:
        interval = _pace(series)[0]
        starts, values = _intervals(series, seconds, values, earlier)
        today = starts // DAY == starts[-1] // DAY
        until, value = starts[-1] + interval, values[today].sum()
        if today.sum() * interval != until % DAY:
            return earlier
    own = np.datetime64(int(until), "s").item(), float(value)
    return earlier if earlier and earlier[0] > own[0] else own


def _second(carried: Carried) -> int:
    return int(np.datetime64(carried[0], "s").astype(int))


def _pace(series: Series) -> tuple[int, bool]:
    """The seconds between readings, and whether each is stamped at the end of its interval."""
    seconds = series.times.astype(int)
    if series.step == "day" or len(seconds) < 2:
        return DAY, series.ending
    interval = int(np.median(np.diff(seconds)))
    # A record from 01:00 to midnight is stamped like one with hour 24.
    return interval, series.ending or (seconds[0] % DAY == interval and seconds[-1] % DAY == 0)


def _intervals(
    series: Series, seconds: np.ndarray, values: Floats, earlier: Carried | None
) -> tuple[np.ndarray, Floats]:
    """When each value's interval starts, led by the part of the first day that an earlier file had."""
    interval, ending = _pace(series)
    if interval >= DAY:
        return seconds - ending, values
    starts = seconds - ending
    starts -= starts % DAY % interval
    until = _second(earlier) if earlier else 0
    midnight = until - until % DAY
    if not earlier or not midnight < starts[0] <= until:
        return starts, values
    before, later = np.arange(midnight, until, interval), starts >= until
    return np.r_[before, starts[later]], np.r_[np.full(len(before), earlier[1] / len(before)), values[later]]


def _gathered(
    seconds: np.ndarray, values: Floats, interval: int, measure: Measure
) -> tuple[np.ndarray, Floats]:
    days, index, counts = np.unique(seconds // DAY, return_inverse=True, return_counts=True)
    slots = np.unique(seconds // interval, return_index=True)[1]
    covered = np.bincount(index[slots], minlength=len(days)) / max(DAY // interval, 1)
    sums = np.bincount(index, values)
    if measure == "rate":
        return days, np.where(covered >= ENOUGH_OF_A_DAY, sums / counts, np.nan)
    return days, np.where(covered >= 1, sums, np.nan)


def _differenced(
    seconds: np.ndarray, values: Floats, interval: int, ending: bool
) -> tuple[np.ndarray, Floats]:
    """A day's amount is its closing reading less the day before's. A meter that went back gives none."""
    falls = np.r_[0, np.cumsum(np.diff(values) < 0)]
    if interval == DAY:
        closes = (seconds - ending) // DAY
        closing = np.flatnonzero(np.append(np.diff(closes) > 0, True))
    else:
        closes = (seconds + DAY // 2) // DAY - 1
        closing = np.flatnonzero(np.abs(seconds - (closes + 1) * DAY) < min(interval / 2, 600))
        closing = closing[np.unique(closes[closing], return_index=True)[1]]
    days = np.unique((seconds - (ending or interval < DAY)) // DAY)
    days = days[1:] if interval < DAY and seconds[0] % DAY == 0 else days
    totals = np.full(len(days), np.nan)
    sound = (np.diff(closes[closing]) == 1) & (np.diff(falls[closing]) == 0)
    totals[np.searchsorted(days, closes[closing][1:][sound])] = np.diff(values[closing])[sound]
    return days, totals
