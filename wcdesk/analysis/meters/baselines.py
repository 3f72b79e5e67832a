"""The simple fills that every other method must beat."""

import numpy as np

from wcdesk.analysis.meters.gaps import at
from wcdesk.model.value import Floats

DAY, WEEK = 24, 168


def line(values: Floats) -> Floats:
    """Straight across each gap, and level at either end."""
    known = np.flatnonzero(~np.isnan(values))
    return np.interp(np.arange(len(values)), known, values[known]) if known.size else np.zeros(len(values))


def mean_of_shifts(values: Floats, shifts: list[int]) -> Floats:
    shifted = at(values, np.arange(len(values)) + np.array(shifts)[:, None])
    counts = np.isfinite(shifted).sum(axis=0)
    return np.nansum(shifted, axis=0) / np.where(counts, counts, np.nan)


def usual_week(values: Floats) -> Floats:
    """Each hour's mean over all weeks, leaning on the same hour of all days where weeks are few."""
    known = np.flatnonzero(~np.isnan(values))
    if not known.size:
        return np.zeros(len(values))
    read = values[known]
    usual = np.full(WEEK, np.median(read))
    for period, caution, tamed in ((DAY, 0.1, False), (DAY, 0.1, True), (DAY, 0.1, True), (WEEK, 2.0, True)):
        rest = read - usual[known % WEEK]
        if tamed:  # A burst or a false zero must not become part of every week.
            limit = 2 * np.sort(np.abs(rest))[len(rest) * 9 // 10]
            rest = rest.clip(-limit, limit)
        counts = np.bincount(known % period, minlength=period) + caution
        usual += np.resize(np.bincount(known % period, rest, period) / counts, WEEK)
    return np.resize(usual, len(values))


def around(values: Floats, shape: Floats) -> Floats:
    """A shape, joined to the readings on both sides of each gap by a straight line."""
    return shape + line(values - shape)


def near_weeks(values: Floats) -> Floats:
    """The same hour of the two weeks before and the two after."""
    weeks = mean_of_shifts(values, [-2 * WEEK, -WEEK, WEEK, 2 * WEEK])
    return np.where(np.isnan(weeks), usual_week(values), weeks)


def profile(values: Floats) -> Floats:
    return around(values, near_weeks(values))
