"""The work on one band of meters: hours, fills, days and alerts, from the first week that changed."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from wcdesk.analysis.meters.alerts import households, meter_alerts
from wcdesk.analysis.meters.baselines import usual_week_estimates
from wcdesk.analysis.meters.hourly import Hourly, Window
from wcdesk.analysis.meters.matching import matched_to_totals
from wcdesk.analysis.meters.rises import MIN_SCORES, find_rises
from wcdesk.model.packed import Packed
from wcdesk.model.studies.meter_results import METHODS, Alert, BandResult, Days, Fills
from wcdesk.model.studies.meters import DAY_HOURS, WEEK_HOURS, Band
from wcdesk.model.value import Floats

CONTEXT_HOURS = 3 * WEEK_HOURS
"""Read before the hours that are done again, to learn each meter's habits from."""
NIGHT = slice(1, 5)
"""01:00 to 05:00."""
MIN_READINGS, MIN_READ_SHARE = 48, 0.1
STRAY_NEGATIVES = 0.01  # Of the readings. More than this is a flow that reverses.
FILL_DECIMALS, DAY_DECIMALS = 6, 4


@dataclass(frozen=True)
class BandJob:
    band: Band
    hours: range
    record: tuple[int, int]
    inputs: str
    weeks: dict[int, str]
    previous: BandResult | None
    since: int
    """What `previous` says of the hours before this one still holds."""
    estimates: Fills
    """From the methods that were tested, for the meters and hours that they were run on."""


class BandOutcome(NamedTuple):
    result: BandResult
    alerts: list[Alert]
    unfilled: dict[str, int]
    """The number of readings of each meter that has too few."""
    reversing: list[str]


def has_enough(hourly: Hourly) -> bool:
    return np.isfinite(hourly.usage).sum() >= max(MIN_READINGS, MIN_READ_SHARE * hourly.in_service.sum())


def context(hours: range, since: int) -> range:
    return range(max(hours.start, since - CONTEXT_HOURS), hours.stop)


def no_fills() -> Fills:
    return Fills(*(np.empty(0, kind) for kind in (int, int, float, float, int, bool)))


def joined(parts: list[Fills]) -> Fills:
    return Fills(*map(np.concatenate, zip(no_fills(), *parts, strict=True)))


def study_band(job: BandJob) -> BandOutcome:
    meters, hours = job.band.meters, job.hours
    window = Window(job.band, context(hours, job.since), job.record)
    whole = cache(lambda: Window(job.band, hours, job.record))
    kept = job.previous.fills if job.previous else no_fills()
    days = np.full((len(Days._fields), len(meters), len(hours) // DAY_HOURS), np.nan)
    if job.previous:
        earlier = np.array(job.previous.days)[..., : days.shape[-1]]
        days[..., : earlier.shape[-1]] = earlier
    parts, closed, unfilled, reversing, first_day = [], [], {}, [], days.shape[-1]
    for row, meter in enumerate(meters):
        hourly = window.hourly(row)
        if (since := _seam(hourly, job.since) if job.previous else hours.start) is None:
            hourly, since = whole().hourly(row), hours.start
        old, new = kept.of(row), _fills(hourly, row, since, job.estimates.of(row))
        parts.append(fills := joined([old.where(old.hours < since), new]))
        day, own = (since - hours.start) // DAY_HOURS, _days(hourly, fills)
        days[: len(own), row, day:] = own[:, (since - hourly.hours.start) // DAY_HOURS :]
        first_day = min(first_day, max(day - max(MIN_SCORES), 0))
        # One that closed before these hours is remembered.
        if hourly.closed or (job.previous and row in job.previous.closed and not hourly.in_service.any()):
            closed.append(row)
        read = int(np.count_nonzero(~np.isnan(hourly.usage)))
        if (
            hourly.gaps[since - hourly.hours.start :].sum() > len(new.hours)
            or not Days(*days).hours[row].any()
        ):
            unfilled[meter.name] = read
        if len(new.hours) and np.count_nonzero(hourly.usage < 0) > STRAY_NEGATIVES * read:
            reversing.append(meter.name)
    found = Days(*days)
    rises = find_rises(found.night, found.mean, households(found), first_day)
    days[-len(rises) :, :, first_day:] = np.array(rises)[..., first_day:]
    days[:] = days.round(DAY_DECIMALS)
    result = BandResult(
        inputs=job.inputs,
        weeks=job.weeks,
        closed=closed,
        packed_fills=list(map(Packed.of, joined(parts))),
        packed_days=list(map(Packed.of, days)),
    )
    alerts = meter_alerts(meters, found, closed, np.datetime64(hours.start // DAY_HOURS, "D").item())
    return BandOutcome(result, alerts, unfilled, reversing)


def _seam(hourly: Hourly, since: int) -> int | None:
    """Where new fills can join the old: after an hour of use, so that no gap or frozen spell is cut in two.

    None if the meter has woken from a rest that began before these hours.
    """
    used = np.flatnonzero(np.abs(hourly.usage) > 0) + hourly.hours.start
    if not used.size:
        return since
    return int(used[used < since][-1]) + 1 if used[0] < since else None


def _fills(hourly: Hourly, row: int, since: int, tested: Fills) -> Fills:
    gaps, enough = hourly.gaps, has_enough(hourly)
    if not gaps[since - hourly.hours.start :].any():
        return no_fills()
    usage, errors = np.zeros((2, len(gaps)))
    if enough:
        usage[gaps], errors[gaps] = usual_week_estimates(hourly.usage, gaps)
    methods = np.full(len(gaps), METHODS.index("usual" if enough else "line"))
    usage, errors, methods = (
        hourly.laid(tested, column, base)[gaps]
        for column, base in ((tested.usage, usage), (tested.errors, errors), (tested.methods, methods))
    )
    sharing = np.zeros(len(usage), int)
    if hourly.register:
        usage, sharing = matched_to_totals(hourly.usage, gaps, usage, hourly.register)
    errors = np.where(sharing == 1, 0, errors if enough else np.abs(usage))
    hours = np.flatnonzero(gaps) + hourly.hours.start
    usage, errors = usage.round(FILL_DECIMALS), errors.round(FILL_DECIMALS)
    fills = Fills(np.full(len(hours), row), hours, usage, errors, methods, sharing > 0)
    # With too few readings to learn from, only what a register vouches for is filled, evenly.
    return fills.where((hours >= since) & (enough | fills.matched))


def _days(hourly: Hourly, fills: Fills) -> Floats:
    """The first four of `Days`."""
    scale = hourly.meter.cubic_metres or 1
    filled, measured = (scale * each.reshape(-1, DAY_HOURS) for each in (hourly.filled(fills), hourly.usage))
    hours, read = np.count_nonzero(~np.isnan(filled), axis=1), ~np.isnan(measured)
    sound = (hours == DAY_HOURS) & (read.mean(axis=1) >= 0.5) & (read[:, NIGHT].mean(axis=1) >= 0.5)
    # Between readings at its own minute, an hour of standing still is shared out over two clock hours.
    lowest = np.where(hourly.still.reshape(-1, DAY_HOURS).any(axis=1), 0, np.fmin.reduce(measured, axis=1))
    return np.array(
        [
            np.where(hours, np.nansum(filled, axis=1), np.nan),
            hours,
            np.where(sound, filled[:, NIGHT].mean(axis=1), np.nan),
            np.where(sound & (not hourly.spread), lowest, np.nan),
        ]
    )
