"""Sample variograms, and models fitted to them by weighted least squares."""

from itertools import product

import numpy as np
from scipy.optimize import minimize, minimize_scalar, nnls

from wcdesk.analysis.maps.covariance import correlation, distances
from wcdesk.model.studies.maps import SampleVariogram, Shape, SumMetric, Variogram
from wcdesk.model.value import Floats

CLASSES = 15
MIN_PAIRS = 60
MAX_LAG = 14
LEAST_NUGGET = {"spherical": 1e-8, "exponential": 1e-8, "gaussian": 1e-4}
"""Of the sill. Without it, stations close together make the equations singular."""


def sample_variogram(xy: Floats, values: Floats, most_lag: int = 0) -> SampleVariogram:
    """`values` has a row for each consecutive day and a column for each station; all days are pooled.

    As in gstat, 15 classes reach a third of the stations' diagonal; farther, if that holds too few pairs.
    """
    apart = distances(xy, xy)
    ordered = np.sort(apart[np.triu_indices(len(xy), 1)])
    cutoff = max(0.33333 * np.hypot(*np.ptp(xy, axis=0)), ordered[:MIN_PAIRS][-1] * (1 + 1e-9))
    near = apart <= cutoff
    classes = np.ceil(apart[near] / cutoff * CLASSES).astype(int)  # Class 0 is a station with itself.
    present = (~np.isnan(values)).astype(float)
    centred = np.nan_to_num(values - np.nanmean(values))
    entries = []
    for lag in range(min(most_lag + 1, len(values))):
        now, then = slice(lag, None), slice(len(values) - lag)
        counts = present[now].T @ present[then]
        squares = (centred[now] ** 2).T @ present[then] + present[now].T @ centred[then] ** 2
        squares -= 2 * centred[now].T @ centred[then]
        if lag == 0:
            counts, squares = np.triu(counts, 1), np.triu(squares, 1)
        pairs, metres, squared = (
            np.bincount(classes, part[near]) for part in (counts, counts * apart, squares)
        )
        entries += [
            (lag, metres[k] / pairs[k], max(squared[k], 0) / pairs[k] / 2, pairs[k])
            for k in np.flatnonzero(pairs)
        ]
    lags, distance, gamma, pairs = np.reshape(entries, (-1, 4)).T
    return SampleVariogram(lag=lags, distance=distance, gamma=gamma, pairs=pairs)


def _sills(parts: list[Floats], sample: SampleVariogram, weighing: Floats) -> tuple[Floats, float]:
    """The best nugget and partial sills for given ranges, and the misfit. Only the ranges need searching."""
    design = np.column_stack([np.ones(len(weighing)), *(1 - part for part in parts)])
    unit = sample.gamma.max() or 1.0
    sills, misfit = nnls(weighing @ design, weighing @ sample.gamma / unit)
    return sills * unit, misfit


def _nugget(sills: Floats, shape: Shape) -> float:
    return float(max(sills[0], LEAST_NUGGET[shape] * sills.sum(), 1e-30))


def fit_variogram(sample: SampleVariogram, shape: Shape) -> Variogram:
    """With gstat's weights, pairs over distance squared."""
    # One chance pair of near twins must not outweigh all the rest.
    weights = sample.pairs / np.maximum(sample.distance, sample.distance.max() / CLASSES / 2) ** 2
    weighing = np.diag(np.sqrt(weights / weights.sum()))

    def fitted(log_range: float) -> tuple[Floats, float]:
        return _sills([correlation(shape, sample.distance / np.exp(log_range))], sample, weighing)

    trials = np.linspace(np.log(sample.distance.min() / 2), np.log(sample.distance.max() * 6), 40)
    best = int(np.argmin([fitted(trial)[1] for trial in trials]))
    around = trials[max(best - 1, 0)], trials[min(best + 1, len(trials) - 1)]
    log_range = minimize_scalar(lambda trial: fitted(trial)[1], bounds=around, method="bounded").x
    sills, reach = fitted(log_range)[0], float(np.exp(log_range))
    if correlation(shape, sample.distance.min(keepdims=True) / reach)[0] * sills[1] <= 0.01 * sills.sum():
        sills = np.array([sills.sum(), 0])  # Nothing is correlated even at the shortest distance seen.
    return Variogram(shape=shape, nugget=_nugget(sills, shape), sill=sills[1], range=reach)


def fit_sum_metric(sample: SampleVariogram, shape: Shape) -> SumMetric:
    """A misfit that a whole time lag shares counts for little.

    It comes from the few swings between days, and would otherwise drown the spatial part.
    """
    farthest = sample.distance.max()
    lag = sample.lag
    weights = sample.pairs / ((sample.distance + farthest / CLASSES) * (1 + lag)) ** 2
    alike = (lag[:, None] == lag) * weights
    shared = alike / alike.sum(axis=1, keepdims=True) * (lag > 0)
    weighing = np.sqrt(weights / weights.sum())[:, None] * (np.eye(len(lag)) - 0.98 * shared)

    def fitted(logs: Floats) -> tuple[Floats, float]:
        space, time, joint, joint_days = np.exp(logs)
        scaled = sample.distance / space, lag / time, np.hypot(sample.distance / joint, lag / joint_days)
        return _sills([correlation(shape, part) for part in scaled], sample, weighing)

    metres, days = np.log(farthest * np.array([0.2, 0.6, 2])), np.log([1.5, 4, 12])
    start = min(map(np.array, product(metres, days, metres, days)), key=lambda logs: fitted(logs)[1])
    bounds = np.log([(farthest / 30, farthest * 6), (0.5, 6 * MAX_LAG)] * 2)
    options = {"xatol": 0.01, "fatol": 1e-7, "maxfev": 400}
    logs = minimize(
        lambda trial: fitted(trial)[1], start, method="Nelder-Mead", bounds=bounds, options=options
    ).x
    sills, ranges = fitted(logs)[0], np.exp(logs)
    space, time, joint = (Variogram(shape=shape, sill=sills[k + 1], range=ranges[k]) for k in range(3))
    nugget = _nugget(sills, shape)
    return SumMetric(space=space, time=time, joint=joint, nugget=nugget, metres_per_day=ranges[2] / ranges[3])
