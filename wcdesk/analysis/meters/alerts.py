"""Leaks and faulty meters, from each meter's days."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wcdesk.analysis.meters.reviews import SAME_ALERT_DAYS
from wcdesk.analysis.meters.rises import LEVEL_DAYS, REFERENCE_DAYS, filled_both_ways, find_rises, nanmedian
from wcdesk.model.runs import spans
from wcdesk.model.series import after
from wcdesk.model.studies.meter_results import Alert, Days
from wcdesk.model.studies.meters import DAY_HOURS, AlertKind, Meter
from wcdesk.model.value import Bools, Floats

MAX_HOUSEHOLD_VOLUME = 5.0
"""m3 a day, besides any constant flow. A family uses under one."""
MIN_UNBROKEN_DAYS = 3
MIN_STUCK_DAYS, MIN_HOUSEHOLD_STUCK_DAYS = 3, 10  # A family may be away for a week.
MIN_REVERSED_DAYS = 2
SLOW_WEEKS, USUAL_WEEKS, MIN_USUAL_WEEKS = 3, 12, 4
SLOW_SHARE, HOUSEHOLD_SLOW_SHARE = 0.7, 0.5
RECOVERED_SHARE = 0.85
MIN_SETTLED_DAYS = 5
"""A leak is over when a week's flow is back by half, night and day, and so many of its days are known."""


def households(days: Days) -> Bools:
    used = np.where(days.volume > 0, days.volume - DAY_HOURS * np.nan_to_num(days.lowest), np.nan)
    return nanmedian(used) <= MAX_HOUSEHOLD_VOLUME


@dataclass(frozen=True)
class _Series:
    """The days of one meter or district."""

    name: str
    first_day: date
    days: Days
    household: bool = False
    district: bool = False

    @property
    def last(self) -> int:
        return int(np.flatnonzero(~np.isnan(self.days.night)).max(initial=0))

    def alert(self, kind: AlertKind, start: int, stop: int, wait: int, per_day: float, usual: float) -> Alert:
        return Alert(
            series=self.name,
            district=self.district,
            kind=kind,
            start=after(self.first_day, start),
            noticed=after(self.first_day, start + wait - 1),
            end=after(self.first_day, stop - 1) if stop <= self.last else None,
            per_day=None if np.isnan(per_day) else round(per_day, 4),
            usual=None if np.isnan(usual) else round(usual, 4),
        )

    def lasting(self, values: Floats, holds: Bools, least: int) -> list[tuple[int, int]]:
        """Runs in which something holds on at least so many days. A blank day breaks none."""
        known = np.flatnonzero(~np.isnan(values))
        return [(known[a], known[b - 1] + 1) for a, b in spans(holds[known]) if b - a >= least]


def meter_alerts(meters: Sequence[Meter], days: Days, closed: Sequence[int], first_day: date) -> list[Alert]:
    alerts, household, slow = [], households(days), _slow_weeks(days)
    served = days.hours > 0
    silent = served.any(axis=1) & ~served[:, -2:].any(axis=1) & ~np.isin(np.arange(len(meters)), closed)
    suspect = silent | (days.mean <= 0).any(axis=1) | days.rise.any(axis=1) | (slow > 0).any(axis=1)
    suspect |= household & ((days.lowest > 0).sum(axis=1) >= MIN_UNBROKEN_DAYS)
    for row in np.flatnonzero(suspect).tolist():
        series = _Series(meters[row].name, first_day, Days(*(each[row] for each in days)), household[row])
        if not meters[row].cubic_metres:
            continue
        faults = [*_stuck(series), *_reversed(series), *_slowing(series, slow[row])]
        unbroken = list(_unbroken_flows(series))
        # A meter that counts properly again shows a rise too.
        rises = [rise for rise in _rises(series) if not any(_follows(rise, a) for a in faults + unbroken)]
        alerts += [alert for alert in (*faults, *unbroken, *rises) if alert.end or row not in closed]
        if silent[row]:
            start = int(np.flatnonzero(served[row])[-1]) + 1
            alerts.append(series.alert("silent", start, len(served[row]), 2, np.nan, np.nan))
    return alerts


def district_alerts(name: str, flows: Floats, first_day: date, own: list[Alert]) -> list[Alert]:
    """Rises in a group's night flow, less the leaks of its `own` meters, where those explain under half."""
    night, mean = flows
    rises = find_rises(night[None], mean[None], night[None], np.array([False]))
    days = Days(mean * DAY_HOURS, night, night, night, *(each[0] for each in rises))

    alerts = []
    for rise in _rises(_Series(name, first_day, days, district=True)):
        near = [a for a in own if a.kind == "leak" and abs((a.start - rise.start).days) <= SAME_ALERT_DAYS]
        explained = sum(alert.per_day or 0 for alert in near)
        if (rest := (rise.per_day or 0) - explained) > explained:
            alerts.append(rise.but(per_day=round(rest, 4)))
    return alerts


def _follows(rise: Alert, other: Alert) -> bool:
    return (
        after(other.start, -SAME_ALERT_DAYS) <= rise.start <= after(other.end or rise.start, SAME_ALERT_DAYS)
    )


def _rises(series: _Series) -> Iterator[Alert]:
    days, starts = series.days, np.flatnonzero(series.days.rise)
    if not starts.size:
        return
    flows = np.array([days.night, days.mean])
    weeks = sliding_window_view(np.pad(flows, [(0, 0), (0, 6)], constant_values=np.nan), 7, axis=1)
    ahead, settled = nanmedian(weeks), np.isfinite(weeks[0]).sum(axis=1) >= MIN_SETTLED_DAYS
    for near in np.split(starts, np.flatnonzero(np.diff(starts) > SAME_ALERT_DAYS) + 1):
        start = near[days.score[near].argmax()]
        usual = nanmedian(flows[:, max(start - LEVEL_DAYS, 0) : start])
        left, half = ahead - usual[:, None], days.rise[start] / 2
        back = settled & (days.night < usual[0] + half) & ((left < half).all(axis=0) | (left[0] <= 0))
        back[: start + int(days.wait[start])] = False
        stop = int(back.argmax()) if back.any() else len(back)
        wait = int((near + days.wait[near]).min() - start)
        yield series.alert("leak", start, stop, max(wait, 1), DAY_HOURS * days.rise[start], usual[0])


def _unbroken_flows(series: _Series) -> Iterator[Alert]:
    """In a sound house the water stands still for an hour a day."""
    lowest = series.days.lowest
    for start, stop in series.lasting(lowest, lowest > 0, MIN_UNBROKEN_DAYS) if series.household else []:
        per_day = DAY_HOURS * float(nanmedian(lowest[start:stop]))
        yield series.alert("leak", start, stop, MIN_UNBROKEN_DAYS, per_day, np.nan)


def _stuck(series: _Series) -> Iterator[Alert]:
    volume = DAY_HOURS * series.days.mean
    least = MIN_HOUSEHOLD_STUCK_DAYS if series.household else MIN_STUCK_DAYS
    for start, stop in series.lasting(volume, volume == 0, least):
        before = volume[max(start - REFERENCE_DAYS, 0) : start]
        before = before[~np.isnan(before)]
        # A works that rests at weekends must stand still for longer than it has before.
        rests = max((b - a for a, b in spans(before == 0)), default=0)
        if len(before) >= 7 and (before > 0).mean() > 0.6 and stop - start >= least + 2 * rests:
            yield series.alert("stuck", start, stop, least + 2 * rests, before.mean(), before.mean())


def _reversed(series: _Series) -> Iterator[Alert]:
    volume = DAY_HOURS * series.days.mean
    for start, stop in series.lasting(volume, volume < 0, MIN_REVERSED_DAYS):
        per_day = -float(nanmedian(volume[start:stop]))
        yield series.alert("reversed", start, stop, MIN_REVERSED_DAYS, per_day, np.nan)


def _slow_weeks(days: Days) -> Floats:
    """For each week that ends a run of slow ones, the day's volume in the steady weeks before; else zero.

    A worn meter counts less of every hour. A mended leak takes only the night flow away, and is no fault.
    """
    rows, weeks = len(days.volume), days.volume.shape[1] // 7
    if weeks < MIN_USUAL_WEEKS + SLOW_WEEKS:
        return np.zeros((rows, weeks))
    flows = np.stack([days.mean, days.mean - days.night])[..., : 7 * weeks]
    flows = flows.reshape(2, rows, weeks, 7)
    weekly = np.where(np.isnan(flows).sum(axis=-1) <= 2, filled_both_ways(flows).mean(axis=-1), np.nan)
    padded = np.pad(weekly, [(0, 0), (0, 0), (USUAL_WEEKS + SLOW_WEEKS - 1, 0)], constant_values=np.nan)
    before, recent = np.split(sliding_window_view(padded, USUAL_WEEKS + SLOW_WEEKS, -1), [USUAL_WEEKS], -1)
    usual, swing = nanmedian(before)
    share = np.where(households(days), HOUSEHOLD_SLOW_SHARE, SLOW_SHARE)[:, None]
    slow = (recent[0].max(axis=-1) < share * usual) & (recent[0].min(axis=-1) > 0)
    slow &= (recent[1].mean(axis=-1) < (1 + share) / 2 * swing) | (swing < 0.05 * usual)
    steady = (np.abs(before[0] - usual[..., None]) < (1 - RECOVERED_SHARE) * usual[..., None]).sum(
        axis=-1
    ) >= MIN_USUAL_WEEKS
    return np.where(slow & steady, DAY_HOURS * usual, 0)


def _slowing(series: _Series, slow: Floats) -> Iterator[Alert]:
    stop, volume = 0, DAY_HOURS * series.days.mean
    for week in np.flatnonzero(slow).tolist():
        if (start := 7 * (week + 1 - SLOW_WEEKS)) >= stop:
            weeks = range(7 * (week + 1), len(volume) - 6, 7)
            mended = (day for day in weeks if nanmedian(volume[day : day + 7]) > RECOVERED_SHARE * slow[week])
            stop = next(mended, len(volume))
            first = start + int((volume[start:stop] < RECOVERED_SHARE * slow[week]).argmax())
            per_day = slow[week] - np.nanmean(volume[first:stop])
            yield series.alert("slowing", first, stop, 7 * (week + 1) - first, per_day, slow[week])
