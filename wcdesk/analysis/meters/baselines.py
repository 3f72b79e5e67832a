"""The simple fills that every other method must beat."""

import numpy as np

from wcdesk.analysis.meters.gaps import at, sides
from wcdesk.model.studies.meters import DAY_HOURS, WEEK_HOURS
from wcdesk.model.value import Bools, Floats

LEVEL_HOURS = 72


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
    usual = np.full(WEEK_HOURS, np.median(read))
    for period, shrinkage, tamed in (
        (DAY_HOURS, 0.1, False),
        (DAY_HOURS, 0.1, True),
        (DAY_HOURS, 0.1, True),
        (WEEK_HOURS, 2.0, True),
    ):
        rest = read - usual[known % WEEK_HOURS]
        if tamed:  # A burst or a false zero must not become part of every week.
            limit = 2 * np.sort(np.abs(rest))[len(rest) * 9 // 10]
            rest = rest.clip(-limit, limit)
        counts = np.bincount(known % period, minlength=period) + shrinkage
        usual += np.resize(np.bincount(known % period, rest, period) / counts, WEEK_HOURS)
    return np.resize(usual, len(values))


def around(values: Floats, shape: Floats) -> Floats:
    """A shape, joined to the readings on both sides of each gap by a straight line."""
    return shape + line(values - shape)


def near_weeks(values: Floats) -> Floats:
    """The same hour of the two weeks before and the two after."""
    weeks = mean_of_shifts(values, [-2 * WEEK_HOURS, -WEEK_HOURS, WEEK_HOURS, 2 * WEEK_HOURS])
    return np.where(np.isnan(weeks), usual_week(values), weeks)


def profile(values: Floats) -> Floats:
    return around(values, near_weeks(values))


def usual_week_estimates(values: Floats, wanted: Bools) -> tuple[Floats, Floats]:
    """The usual week at the level of the days around, and the mean absolute error to expect of it.

    What is left is taken for an AR(1) process, and bridged from the readings on both sides of each gap.
    """
    blank, usual, window = np.isnan(values), usual_week(values), np.ones(2 * LEVEL_HOURS + 1)
    rest = np.nan_to_num(values - usual)
    overall = rest[~blank].mean()
    sums, counts = (np.convolve(each, window)[LEVEL_HOURS:-LEVEL_HOURS] for each in (rest, ~blank))
    usual += (sums + DAY_HOURS * overall) / (counts + DAY_HOURS)
    rest = np.nan_to_num(values - usual)
    correlation = np.clip(rest[1:] @ rest[:-1] / (rest @ rest + 1e-12), 0, 0.99)
    hours, (before, after) = np.flatnonzero(wanted), (side[wanted[blank]] for side in sides(blank))
    left = np.where(before >= 0, correlation ** (hours - before), 0)
    right = np.where(after < len(values), correlation ** (after - hours), 0)
    weights = np.array([left * (1 - right**2), right * (1 - left**2)]) / (1 - (left * right) ** 2)
    bridge = (weights * rest.take([before, after], mode="clip")).sum(axis=0)
    unexplained = 1 - (weights * [left, right]).sum(axis=0)
    # Each reading has helped to make the usual week that it is compared with.
    overfit = 1 + 1 / (2 + (~blank).sum() / WEEK_HOURS)
    return np.maximum(usual[hours] + bridge, 0), overfit * np.abs(rest[~blank]).mean() * np.sqrt(unexplained)
