"""Fill gaps with the values that minimise an autoregression's residuals inside and after them."""

import numpy as np
from scipy.sparse import csc_array, eye_array
from scipy.sparse.linalg import spsolve

from wcdesk.analysis.meters.baselines import line, usual_week
from wcdesk.analysis.meters.gaps import at
from wcdesk.model.studies.meters import DAY_HOURS
from wcdesk.model.value import Floats, Ints

LAGS = np.array([1, 2, 3, 4, 6, 12, 22, 23, 24, 25, 26, 47, 48, 49, 72, 144, 167, 168, 169])
RIDGE = 20.0
PULL_TO_USUAL = 2e-3  # Keeps a long gap at the end from drifting away.


def _lagged(values: Floats, lags: Ints) -> Floats:
    return np.nan_to_num(at(values, np.arange(len(values)) - lags[:, None]))


def regression(usage: Floats, others: Floats) -> tuple[Floats, Floats]:
    """The filled record, and each hour's residual.

    `others` has a row of departures from the usual week for each related meter and for the weather.
    """
    blank, usual = np.isnan(usage), usual_week(usage)
    hours, gaps = np.arange(len(usage)), np.flatnonzero(blank)
    departure, lags = line(usage - usual), LAGS[len(usage) > 3 * LAGS]
    outside = [_lagged(other, np.array([-1, 0, 1, 2, DAY_HOURS])) for other in others]
    inputs = np.vstack([_lagged(departure, lags), *outside, np.ones(len(usage))])
    robust_weights, clock = np.ones(len(usage)), hours % DAY_HOURS
    # A smooth record follows its last hour almost exactly, and shrinking must not take that away.
    roughness = min(np.abs(np.diff(departure)).mean() / (np.abs(departure).mean() + 1e-12), 1) ** 2 + 1e-6
    pull = PULL_TO_USUAL * roughness
    for _ in range(2):
        inputs[: len(lags)] = _lagged(departure, lags)
        weighted = inputs * (robust_weights * ~blank)
        gram = weighted @ inputs.T
        ridge = np.diag(np.diag(gram) * RIDGE * roughness / (~blank).sum() + 1e-9)
        weights = np.linalg.solve(gram + ridge, weighted @ departure)
        residual = departure - weights @ inputs
        # Night hours are steadier than the morning peak, and a burst should not set the coefficients.
        sizes = np.abs(residual[~blank]) + 1e-6
        counts = np.bincount(clock[~blank], minlength=DAY_HOURS)
        spread = ((np.bincount(clock[~blank], sizes, DAY_HOURS) + 10 * sizes.mean()) / (counts + 10))[clock]
        precision = sizes.mean() / spread
        robust_weights = precision**2 / (1 + (residual / spread) ** 2 / 8)
        if gaps.size:
            effect = _effect_of_gaps(gaps, np.r_[0, lags], np.r_[1, -weights[: len(lags)]], precision)
            normal = (effect.T @ effect + pull * eye_array(len(gaps))).tocsc()
            departure[gaps] -= spsolve(normal, effect.T @ (residual * precision) + pull * departure[gaps])
    return usual + departure, np.where(blank, np.nan, residual)


def _effect_of_gaps(gaps: Ints, lags: Ints, weights: Floats, precision: Floats) -> csc_array:
    """How each hour's weighted residual changes with each blank hour's value."""
    rows = gaps[:, None] + lags
    inside = rows < len(precision)
    entries = (weights * precision.take(rows, mode="clip"))[inside]
    starts = np.r_[0, inside.sum(axis=1).cumsum()]
    return csc_array((entries, rows[inside], starts), shape=(len(precision), len(gaps)))
