"""The simple fills that every other method must beat."""

import numpy as np

from wcdesk.analysis.meters.gaps import at, sides
from wcdesk.analysis.meters.rises import nanmedian
from wcdesk.model.studies.meters import DAY_HOURS, WEEK_HOURS
from wcdesk.model.value import Bools, Floats

LEVEL_HOURS = 72
DAY_PRIOR, WEEK_PRIOR = 0.1, 2.0
"""The readings' worth by which an hour of the day, and of the week, is shrunk toward the coarser pattern."""


def line(values: Floats) -> Floats:
    """Straight across each gap, and level at either end."""
    known = np.flatnonzero(~np.isnan(values))
    return np.interp(np.arange(len(values)), known, values[known]) if known.size else np.zeros(len(values))


def mean_of_shifts(values: Floats, shifts: list[int]) -> Floats:
    shifted = at(values, np.arange(len(values)) + np.array(shifts)[:, None])
    counts = np.isfinite(shifted).sum(axis=0)
    return np.nansum(shifted, axis=0) / np.where(counts, counts, np.nan)


def usual_week(values: Floats) -> Floats:
    """Along the last axis: each hour's mean over all weeks, leaning on all days where weeks are few."""
    *rows, length = values.shape
    weeks = np.concatenate([values, np.full((*rows, -length % WEEK_HOURS), np.nan)], axis=-1)
    weeks = weeks.reshape(*rows, -1, WEEK_HOURS)
    blank = np.isnan(weeks)
    counts = weeks.shape[-2] - blank.sum(axis=-2, keepdims=True)
    top_decile = blank.sum(axis=(-2, -1))[..., None] + counts.sum(axis=-1) * 9 // 10

    def by_clock(week: np.ndarray) -> np.ndarray:
        return week.reshape(*rows, 7, DAY_HOURS).sum(axis=-2, keepdims=True)

    def departures(usual: Floats, winsorised: bool = True) -> Floats:
        """Winsorised, since a burst or a false zero must not become part of every week."""
        rest = np.where(blank, 0, weeks - usual)
        if winsorised:
            sizes = np.sort(np.abs(rest).reshape(*rows, -1))
            limit = 2 * np.take_along_axis(sizes, top_decile.clip(max=sizes.shape[-1] - 1), -1)[..., None]
            rest = rest.clip(-limit, limit)
        return rest.sum(axis=-2, keepdims=True)

    usual = np.nan_to_num(nanmedian(values))[..., None, None]
    for winsorised in (False, True, True):
        usual = usual + np.tile(by_clock(departures(usual, winsorised)) / (by_clock(counts) + DAY_PRIOR), 7)
    usual = usual + departures(usual) / (counts + WEEK_PRIOR)
    return np.tile(usual[..., 0, :], weeks.shape[-2])[..., :length]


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

    Rows are meters. What is left is taken for an AR(1) process, and bridged from both sides of each gap.
    """
    blank, usual, length = np.isnan(values), usual_week(values), values.shape[1]
    rest, read = np.where(blank, 0, values - usual), length - blank.sum(axis=1)
    overall = (rest.sum(axis=1) / read)[:, None]
    usual += (_sums_around(rest) + DAY_HOURS * overall) / (_sums_around(~blank) + DAY_HOURS)
    rest = np.where(blank, 0, values - usual)
    correlation = np.clip(np.vecdot(rest[:, 1:], rest[:, :-1]) / (np.vecdot(rest, rest) + 1e-12), 0, 0.99)
    (rows, hours), (before, after) = np.nonzero(wanted), (side[wanted[blank]] for side in sides(blank))
    left = np.where(before >= 0, correlation[rows] ** (hours - before), 0)
    right = np.where(after < length, correlation[rows] ** (after - hours), 0)
    weights = np.array([left * (1 - right**2), right * (1 - left**2)]) / (1 - (left * right) ** 2)
    bridge = (weights * rest[rows, np.clip([before, after], 0, length - 1)]).sum(axis=0)
    unexplained = 1 - (weights * [left, right]).sum(axis=0)
    # Each reading has helped to make the usual week that it is compared with.
    errors = (1 + 1 / (2 + read / WEEK_HOURS)) * np.abs(rest).sum(axis=1) / read
    return np.maximum(usual[wanted] + bridge, 0), errors[rows] * np.sqrt(unexplained)


def _sums_around(values: np.ndarray) -> Floats:
    sums = np.pad(values, [(0, 0), (LEVEL_HOURS + 1, LEVEL_HOURS)]).cumsum(axis=1)
    return sums[:, 2 * LEVEL_HOURS + 1 :] - sums[:, : values.shape[1]]
