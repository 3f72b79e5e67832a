"""Noticing shutdowns, restarts and lasting steps in a record, and what people's word on them does."""

from collections.abc import Sequence
from datetime import date

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wcdesk.analysis.return_flow.forecasters.network.features import MAX_LEAD
from wcdesk.analysis.return_flow.quality.doubtful import BATCH_DAYS, MIN_BATCH_RUNS
from wcdesk.model.changes import SAME_CHANGE_DAYS, Change, ChangeDecision, ChangeKind
from wcdesk.model.runs import spans
from wcdesk.model.series import after
from wcdesk.model.value import Bools, Floats

MIN_STOP_DAYS, BATCH_STOP_FACTOR = 2, 3
BEFORE_DAYS, AFTER_DAYS, LASTING_DAYS = 14, 5, 21
"""Readings that give the old level, that show a step, and over which it must not have gone back."""
MIN_STEP = 1.2
MIN_STEP_SCORE = 2.5
MIN_OLD_SHARE = 0.75
"""Of the readings before a step, those that must be nearer to the old level."""
GRACE_DAYS = 2
"""For this long an announced shutdown is believed over readings that still show a flow."""


def _idle_spells(values: Floats, idle: Bools) -> list[tuple[int, int]]:
    """First day, and the first with flow again or else the record's end. A blank does not end a spell."""
    read = np.r_[np.flatnonzero(~np.isnan(values)), len(values)]
    return [(int(read[start]), int(read[end])) for start, end in spans(idle[read[:-1]])]


def _stops(values: Floats, idle: Bools, level: Floats, start: date) -> list[Change]:
    def change(kind: ChangeKind, first: int, last: int, before: float, then: float) -> Change:
        return Change(
            kind=kind, day=after(start, first), last_day=after(start, last), before=before, after=then
        )

    spells = np.array(_idle_spells(values, idle), int).reshape(-1, 2)
    lengths = np.array([idle[first:end].sum() for first, end in spells])
    found = []
    for (first, end), length in zip(spells.tolist(), lengths, strict=True):
        near = (
            (spells[:, 1] > first - BATCH_DAYS) & (spells[:, 0] < end + BATCH_DAYS) & (spells[:, 0] != first)
        )
        # A plant that discharges in batches has stopped only when it stands far longer than it usually does.
        usual = np.sort(lengths[near])[-MIN_BATCH_RUNS] if near.sum() >= MIN_BATCH_RUNS else 0
        if length >= max(MIN_STOP_DAYS, BATCH_STOP_FACTOR * usual + 1) and level[first] > 0:
            found.append(change("stop", first, np.flatnonzero(idle[:end])[-1], level[first], 0))
            if end < len(values):
                since = values[end : end + AFTER_DAYS]
                found.append(change("restart", end, end + len(since) - 1, 0, np.nanmedian(since)))
    return found


def _steps(values: Floats, scores: Floats, start: date) -> list[Change]:
    """Where the readings left their old level for good, and the forecast, told the rain, was surprised."""
    days = np.flatnonzero(values > 0)
    if len(days) < BEFORE_DAYS + AFTER_DAYS:
        return []
    logs = np.log(values[days])
    windows = sliding_window_view(logs, BEFORE_DAYS + AFTER_DAYS)
    old, new = windows[:, :BEFORE_DAYS], windows[:, BEFORE_DAYS:]
    before = np.median(old, axis=1)
    size = np.median(new, axis=1) - before
    sign, midpoint = np.sign(size)[:, None], (before + size / 2)[:, None]
    apart = (sign * (new - midpoint) > 0).all(axis=1) & (
        (sign * (old - midpoint) < 0).mean(axis=1) >= MIN_OLD_SHARE
    )
    # The forecast adapts within days, so the sum of its normal scores is taken where it is most significant.
    sums = np.cumsum(sign * sliding_window_view(scores[days][BEFORE_DAYS:], AFTER_DAYS), axis=1)
    surprise = (sums / np.sqrt(np.arange(1, AFTER_DAYS + 1)))[:, 1:].max(axis=1)
    found: list[Change] = []
    free = 0
    candidates = apart & (np.abs(size) > np.log(MIN_STEP)) & (surprise > MIN_STEP_SCORE)
    for at in np.flatnonzero(candidates).tolist():
        first = at + BEFORE_DAYS
        since = logs[first : first + LASTING_DAYS] - before[at]
        lasting, latest = np.median(since), np.median(since[-AFTER_DAYS:])
        if first < free or sign[at] * lasting < np.log(MIN_STEP) or latest / size[at] < 0.5:
            continue
        last = first + np.argmax(np.cumsum(sign[at] * (logs[first:] - before[at] - lasting / 2)))
        levels = np.exp([before[at], before[at] + lasting])
        span = {"day": after(start, days[first]), "last_day": after(start, days[last])}
        found.append(Change(kind="step", before=levels[0], after=levels[1], **span))
        free = first + BEFORE_DAYS
    return found


def noticed_changes(
    values: Floats, idle: Bools, level: Floats, scores: Floats, start: date
) -> tuple[Change, ...]:
    """They are only named. No forecast reads them until a person has decided."""
    found = _stops(values, idle, level, start) + _steps(np.where(idle, np.nan, values), scores, start)
    return tuple(sorted(found, key=lambda change: change.day))


def _spell_at(spells: Sequence[tuple[int, int]], day: int) -> tuple[int, int] | None:
    """The longest spell that a stop on this day can mean."""
    near = [(first, end) for first, end in spells if first <= day + SAME_CHANGE_DAYS and end > day]
    return max(near, key=lambda spell: spell[1] - spell[0], default=None)


def dead_meter_days(values: Floats, idle: Bools, decisions: Sequence[ChangeDecision], start: date) -> Bools:
    """The idle days of the shutdowns that a person has denied."""
    dead, spells = np.zeros(len(values), bool), _idle_spells(values, idle)
    for decision in decisions:
        denied = decision.kind == "stop" and not decision.confirmed
        if denied and (spell := _spell_at(spells, (decision.day - start).days)):
            dead[slice(*spell)] = True
    return dead & idle


def level_factor(
    values: Floats, idle: Bools, decisions: Sequence[ChangeDecision], start: date, ahead: int = MAX_LEAD
) -> Floats:
    """By day, what people's decisions multiply the flow by; 0 is shut. Readings overrule a person's dates."""
    length, spells = len(values), _idle_spells(values, idle)
    days = np.arange(length + ahead)
    factor = np.ones(len(days))
    restarts = sorted((d.day - start).days for d in decisions if d.kind == "restart" and d.confirmed)
    for decision in decisions:
        day = (decision.day - start).days
        if decision.kind == "step":
            through = (decision.denied_through - start).days if decision.denied_through else len(days)
            factor[(day <= days) & (days <= through)] *= decision.factor
        elif decision.kind == "stop" and decision.confirmed:
            first, end = _spell_at(spells, day) or (max(day, length), length)
            if end == length and (first < length or length <= day + GRACE_DAYS):
                end = next((restart for restart in restarts if restart > day), len(days))
            factor[(first <= days) & (days < end)] = 0
    if spells and spells[-1][1] == length:
        # To announce a restart is to say that the plant now stands.
        first = spells[-1][0]
        stops = [(d.day - start).days for d in decisions if d.kind == "stop" and d.confirmed]
        restart = next((day for day in restarts if day >= length), None)
        if restart and not any(length <= stop < restart for stop in stops):
            factor[first:restart] = 0
    return factor
