"""The work on one band of meters: hours, fills, days and alerts, from the first week that changed."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wcdesk.analysis.meters.alerts import households, meter_alerts
from wcdesk.analysis.meters.baselines import usual_week_estimates
from wcdesk.analysis.meters.hourly import HourlyBand, last_true
from wcdesk.analysis.meters.matching import matched_to_totals
from wcdesk.analysis.meters.rises import MIN_SCORES, find_rises
from wcdesk.model.packed import Packed
from wcdesk.model.studies.meter_results import METHODS, Alert, BandResult, Days, Fills
from wcdesk.model.studies.meters import DAY_HOURS, WEEK_HOURS, MeterBand, day_of
from wcdesk.model.value import Floats, Ints

CONTEXT_HOURS = 2 * WEEK_HOURS
"""Read before the hours that are done again, to learn each meter's habits from."""
NIGHT = slice(1, 5)
"""01:00 to 05:00."""
STRAY_NEGATIVES = 0.01  # Of the readings. More than this is a flow that reverses.
FILL_DECIMALS, DAY_DECIMALS = 6, 4


@dataclass(frozen=True)
class BandJob:
    band: MeterBand
    hours: range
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


def context(hours: range, since: int) -> range:
    return range(max(hours.start, since - CONTEXT_HOURS), hours.stop)


def study_band(job: BandJob) -> BandOutcome:
    meters, hours, previous = job.band.meters, job.hours, job.previous
    recent = HourlyBand(job.band, context(hours, job.since))
    days = np.full((len(Days._fields), len(meters), len(hours) // DAY_HOURS), np.nan)
    fills, closed, parts = Fills.joined([]), recent.closed, [(recent, np.full(len(meters), hours.start))]
    if previous:
        fills, earlier = previous.fills, np.array(previous.days)[..., : days.shape[-1]]
        days[..., : earlier.shape[-1]] = earlier
        # One that closed before these hours is remembered.
        closed = closed | (np.isin(recent.rows, previous.closed) & ~recent.in_service.any(axis=1))
        parts = _parts_to_redo(job, recent)
    redone_from, readings, wanted = np.zeros((3, len(meters)), int)
    for hourly, since in parts:
        redone_from[hourly.rows], readings[hourly.rows] = since, hourly.readings
        stale = np.isin(fills.rows, hourly.rows) & (fills.hours >= redone_from[fills.rows])
        redone = np.array(hourly.hours) >= since[:, None]
        fills = Fills.joined([fills.where(~stale), _fills(hourly, redone, job.estimates)])
        wanted[hourly.rows] = (hourly.gaps & redone).sum(axis=1)
        own, first = _days(hourly, fills), (hourly.hours.start - hours.start) // DAY_HOURS
        cells = slice(len(own)), hourly.rows, slice(first, None)
        days[cells] = np.where(redone[:, DAY_HOURS - 1 :: DAY_HOURS], own, days[cells])

    found, first_day = Days(*days), max((redone_from.min() - hours.start) // DAY_HOURS - max(MIN_SCORES), 0)
    rises = find_rises(found.night, found.mean, found.lowest, households(found), first_day)
    days[-len(rises) :, :, first_day:] = np.array(rises)[..., first_day:]
    days[:] = days.round(DAY_DECIMALS)
    result = BandResult(
        inputs=job.inputs,
        weeks=job.weeks,
        closed=np.flatnonzero(closed).tolist(),
        packed_fills=list(map(Packed.of, fills)),
        packed_days=list(map(Packed.of, days)),
    )
    filled = np.bincount(fills.rows[fills.hours >= redone_from[fills.rows]], minlength=len(meters))
    unfilled = np.flatnonzero((filled < wanted) | ~found.hours.any(axis=1))
    reversing = np.flatnonzero((filled > 0) & ((recent.usage < 0).sum(axis=1) > STRAY_NEGATIVES * readings))
    return BandOutcome(
        result,
        meter_alerts(meters, found, result.closed, day_of(hours.start)),
        {meters[row].name: int(readings[row]) for row in unfilled.tolist()},
        [meters[row].name for row in reversing.tolist()],
    )


def _parts_to_redo(job: BandJob, recent: HourlyBand) -> list[tuple[HourlyBand, Ints]]:
    """With each meter's first hour. It follows an hour of use, so that no gap or frozen spell is cut in two.

    A meter that has woken from a rest that began before the recent hours is then redone whole.
    """
    used = np.abs(recent.usage) > 0
    last_used = last_true(used[:, : job.since - recent.hours.start])
    parts = [(recent, np.where(last_used < 0, job.since, recent.hours.start + last_used + 1))]
    if (woken := np.flatnonzero((last_used < 0) & used.any(axis=1))).size:
        parts.append((HourlyBand(job.band, job.hours, woken), np.full(len(woken), job.hours.start)))
    return parts


def _fills(hourly: HourlyBand, redone: np.ndarray, tested: Fills) -> Fills:
    gaps, learned = hourly.gaps, hourly.enough & (hourly.gaps & redone).any(axis=1)
    places, hours = np.nonzero(gaps)
    (usage, errors), enough = np.zeros((2, *gaps.shape)), hourly.enough[places]
    if learned.any():
        cells = gaps & learned[:, None]
        usage[cells], errors[cells] = usual_week_estimates(hourly.usage[learned], gaps[learned])
    methods = np.where(hourly.enough, METHODS.index("usual"), METHODS.index("line"))[:, None]
    usage, errors, methods = (
        hourly.laid(tested, column, base)[gaps]
        for column, base in ((tested.usage, usage), (tested.errors, errors), (tested.methods, methods))
    )
    usage, sharing = matched_to_totals(hourly.usage, gaps, usage, hourly.register)
    errors = np.where(sharing == 1, 0, np.where(enough, errors, np.abs(usage)))
    usage, errors = usage.round(FILL_DECIMALS), errors.round(FILL_DECIMALS)
    fills = Fills(hourly.rows[places], hours + hourly.hours.start, usage, errors, methods, sharing > 0)
    # With too few readings to learn from, only what a register vouches for is filled, evenly.
    return fills.where(redone[gaps] & (enough | fills.matched))


def _days(hourly: HourlyBand, fills: Fills) -> Floats:
    """The first four of `Days`."""
    shape, scales = (len(hourly.rows), -1, DAY_HOURS), np.array([[meter.scale] for meter in hourly.meters])
    filled, measured = hourly.filled(fills).reshape(shape), hourly.usage.reshape(shape)
    hours, read = np.count_nonzero(~np.isnan(filled), axis=-1), ~np.isnan(measured)
    sound = (hours == DAY_HOURS) & (read.mean(axis=-1) >= 0.5) & (read[..., NIGHT].mean(axis=-1) >= 0.5)
    # Between readings at its own minute, an hour of standing still is shared out over two clock hours.
    lowest = np.where(hourly.still.reshape(shape).any(axis=-1), 0, np.fmin.reduce(measured, axis=-1))
    return np.array(
        [
            np.where(hours, scales * np.nansum(filled, axis=-1), np.nan),
            hours,
            np.where(sound, scales * filled[..., NIGHT].mean(axis=-1), np.nan),
            np.where(sound & ~hourly.spread[:, None], scales * lowest, np.nan),
        ]
    )
