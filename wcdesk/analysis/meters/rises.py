"""Lasting rises in flow: a step that adds the same to every hour, night and day, as a leak does.

Each day is tried as a start, against the four weeks before it and with no later day than those it waits for.
The night flow, the day's mean flow and its lowest hour, less their weekday pattern, are mixed with weights
that make the mix steadiest and still sum to one. That cancels weather and holidays, which move the day most.
The step is the generalised least-squares estimate in a local level model (a random walk plus noise), so that
a season's gradual climb counts for little.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wcdesk.model.runs import forward_filled
from wcdesk.model.value import Bools, Floats

REFERENCE_DAYS, MIN_REFERENCE_DAYS, LEVEL_DAYS = 28, 14, 14
MIN_SCORES = {7: 0.7, 4: 1.2}
"""By the days after its start at which a rise is judged. The score is the step against the geometric mean
of the meter's day-to-day deviation and its mean flow. See benchmarks/leaks.py."""
AFTER_WEIGHT = 0.4
"""Of the days since the start, in the variance. A leak is steady, and the watering of gardens is not."""
DRIFT = 0.1
"""The variance of the level's daily move, over that of the noise."""
WEEKDAY_SHRINKAGE, RIDGE = 0.8, 0.4
MIN_Z, MIN_HOUSEHOLD_Z = 2.5, 10.0
MIN_HOUSEHOLD_SHARE, MIN_HOUSEHOLD_RISE = 0.5, 0.02
"""Of its mean flow, and in m3/h. One more person in a house is a lasting rise too."""


class Rises(NamedTuple):
    """Meters by days of starting; zero where there is none."""

    size: Floats
    score: Floats
    wait: Floats


def nanmedian(values: Floats) -> Floats:
    """Along the last axis; several times quicker than NumPy's on short rows, and silent on blank ones."""
    ordered, count = np.sort(values), np.count_nonzero(~np.isnan(values), axis=-1, keepdims=True)
    middle = [np.take_along_axis(ordered, place, -1)[..., 0] for place in ((count - 1) // 2, count // 2)]
    return (middle[0] + middle[1]) / 2


def filled_both_ways(values: Floats) -> Floats:
    """Along the last axis, a blank takes the value before it, and blanks at the start the first value."""
    return forward_filled(forward_filled(values)[..., ::-1])[..., ::-1]


@cache
def _step_weights(wait: int) -> tuple[Floats, float]:
    """With the step's standard error, in units of the standard deviation of day-to-day changes."""
    days = np.arange(LEVEL_DAYS + wait)
    precision = np.linalg.inv(np.eye(len(days)) + DRIFT * np.minimum.outer(days, days))
    design = np.column_stack([np.ones(len(days)), days >= LEVEL_DAYS])
    covariance = np.linalg.inv(design.T @ precision @ design)
    return (covariance @ design.T @ precision)[1], float(np.sqrt(covariance[1, 1] / (2 + DRIFT)))


def _steadiest_mix(windows: Floats) -> tuple[Floats, Floats]:
    """Of windows by kinds of flow by days: the mix, and the deviation of its day-to-day changes."""
    weeks = windows[..., :REFERENCE_DAYS].reshape(*windows.shape[:2], -1, 7)
    weekdays = np.nan_to_num(nanmedian((weeks - nanmedian(weeks)[..., None]).swapaxes(-1, -2)))
    windows = windows - WEEKDAY_SHRINKAGE * np.tile(weekdays, windows.shape[-1] // 7)
    changes = np.diff(windows[..., :REFERENCE_DAYS])
    count = np.count_nonzero(~np.isnan(changes[:, 0]), axis=-1).clip(MIN_REFERENCE_DAYS - 1) + 1
    limit = 3 * 1.48 * nanmedian(np.abs(changes))[..., None]
    changes = np.nan_to_num(changes.clip(-limit, limit))
    # A weekday pattern from fewer weeks fits them too well, and the next one worse.
    overfit = (count + 7) / (count - 7) * (REFERENCE_DAYS - 7) / (REFERENCE_DAYS + 7)
    covariance = changes @ changes.swapaxes(-1, -2) * (overfit / count)[:, None, None]
    diagonal = np.eye(windows.shape[1])
    covariance = covariance * (1 + RIDGE * diagonal) + 1e-12 * diagonal
    weights = np.linalg.solve(covariance, np.ones((len(diagonal), 1)))
    total = weights.sum(axis=1)
    return filled_both_ways((weights * windows).sum(axis=1) / total), total[:, 0] ** -0.5


def find_rises(night: Floats, mean: Floats, lowest: Floats, household: Bools, first: int = 0) -> Rises:
    """The flows are meters by days, the first two blank on the same days. Starts are tried from `first`."""
    found, skipped = Rises(*np.zeros((3, *night.shape))), max(first - REFERENCE_DAYS, 0)
    padded = np.stack([night, mean, lowest], axis=1)[..., skipped:]
    padded = np.pad(padded, [(0, 0), (0, 0), (REFERENCE_DAYS, 6)], constant_values=np.nan)
    every = sliding_window_view(padded, REFERENCE_DAYS + 7, axis=-1).swapaxes(1, 2)[:, first - skipped :]
    known, means = ~np.isnan(every[:, :, 0]), np.nan_to_num(every[:, :, 1])
    counts = known[..., :REFERENCE_DAYS].sum(axis=-1)
    flow = np.abs(means[..., :REFERENCE_DAYS].sum(axis=-1)) / counts.clip(1) + 1e-9
    least = np.maximum(MIN_HOUSEHOLD_SHARE * flow, MIN_HOUSEHOLD_RISE)
    # Most of a county's meters are households whose mean flow has plainly not risen.
    higher = means[..., REFERENCE_DAYS : REFERENCE_DAYS + min(MIN_SCORES)].max(axis=-1) > flow + least / 2
    usable = known[..., REFERENCE_DAYS] & (counts >= MIN_REFERENCE_DAYS) & (higher | ~household[:, None])
    if not usable.any():
        return found
    (rows, starts), windows = np.nonzero(usable), every[usable]
    starts, flow, least = starts + first, flow[usable], least[usable]
    # The lowest hour says nothing of a meter that has stood still, or is not read every hour.
    untelling = ((windows[:, 2] > 0) != known[usable])[:, :REFERENCE_DAYS].any(axis=-1)
    windows[:, 2] = np.where(untelling[:, None] | np.isnan(windows[:, 2]), windows[:, 0], windows[:, 2])
    mix, before = _steadiest_mix(windows)
    for wait, min_score in MIN_SCORES.items():
        weights, error = _step_weights(wait)
        days = mix[:, REFERENCE_DAYS - LEVEL_DAYS : REFERENCE_DAYS + wait]
        level = -days[:, :LEVEL_DAYS] @ weights[:LEVEL_DAYS]
        # A leak is there on every one of the days.
        step = np.minimum(days @ weights, 1.5 * (days[:, LEVEL_DAYS:].min(axis=-1) - level))
        after = np.mean(np.diff(days[:, LEVEL_DAYS + 1 :]) ** 2, axis=-1)  # The first may be a part day.
        deviation = np.sqrt((1 - AFTER_WEIGHT) * before**2 + AFTER_WEIGHT * after)
        z, score = step / (error * deviation), step / (error * np.sqrt(deviation * flow))
        clear = np.where(household[rows], (z > MIN_HOUSEHOLD_Z) & (step > least), z > MIN_Z)
        seen = known[usable][:, REFERENCE_DAYS : REFERENCE_DAYS + wait]
        risen = clear & (score > min_score) & seen[:, -1] & (seen.mean(axis=-1) > 0.7)
        at = rows[risen], starts[risen]
        found.size[at] = np.where(found.size[at] > 0, found.size[at], step[risen])
        found.score[at], found.wait[at] = np.maximum(found.score[at], score[risen]), wait
    return found
