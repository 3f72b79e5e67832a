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
    known, hours = ~np.isnan(values), np.arange(len(values))
    usual = np.full(len(values), values[known].mean() if known.any() else 0.0)
    for period, caution in ((DAY, 0.1), (WEEK, 2.0)):
        slots = hours % period
        sums = np.bincount(slots[known], (values - usual)[known], period)
        usual += (sums / (np.bincount(slots[known], minlength=period) + caution))[slots]
    return usual


def around(values: Floats, shape: Floats) -> Floats:
    """A shape, joined to the readings on both sides of each gap by a straight line."""
    return shape + line(values - shape)


def near_weeks(values: Floats) -> Floats:
    """The same hour of the two weeks before and the two after."""
    weeks = mean_of_shifts(values, [-2 * WEEK, -WEEK, WEEK, 2 * WEEK])
    return np.where(np.isnan(weeks), usual_week(values), weeks)


def profile(values: Floats) -> Floats:
    return around(values, near_weeks(values))
