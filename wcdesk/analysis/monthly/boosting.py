"""A correction of the joint distribution's estimates, learned by hiding known months of other sites.

The distribution is linear in logarithms. Boosted trees learn what it misses, such as a recent step.
"""

from collections.abc import Callable

import numpy as np

from wcdesk.analysis.stats.boosting import REPEATABLE
from wcdesk.analysis.stats.joint.conditional import Conditional
from wcdesk.analysis.stats.joint.fitting import JointDistribution, logarithms
from wcdesk.model.value import Bools, Floats

MIN_CASES, TRAINING_CASES, MAX_TRAINING_ROWS = 3000, 10_000, 5000
TREES = 100
SETTINGS = {"objective": "l1", "num_leaves": 15, "learning_rate": 0.06, "min_data_in_leaf": 40, "max_bin": 63}
NEAR, YEARS_BEFORE = np.array([-4, -3, -2, -1, 1, 2]), np.array([-24, -13, -12, -11, 12])
BiasCorrection = Callable[[Floats, Bools, Floats], Floats]
"""From some sites' values, the cells wanted and their median and bounds, a factor for each cell."""


def learn_correction(
    joint: JointDistribution, values: Floats, design: Floats, wanted: Bools, levels: Floats
) -> BiasCorrection | None:
    """Sites are given the gaps that others really have. None if there are too few to learn from."""
    random, recorded = np.random.default_rng(0), (values > 0).sum(axis=0) > 0
    gaps = (wanted & recorded)[(wanted & recorded).any(axis=1)]
    if not len(gaps):
        return None
    rows = random.permutation(len(values))[:MAX_TRAINING_ROWS]
    hidden = gaps[random.integers(len(gaps), size=len(rows))] & (values[rows] > 0)
    usable = hidden.any(axis=1) & (hidden.sum(axis=1).cumsum() <= TRAINING_CASES)
    rows, hidden = rows[usable], hidden[usable]
    if hidden.sum() < MIN_CASES:
        return None
    import lightgbm

    holed = np.where(hidden, np.nan, values[rows])
    features, medians, widths = _features(
        holed, hidden, Conditional(joint, holed, design[rows]).quantiles(hidden, levels)
    )
    residuals = (np.log(values[rows][hidden]) - medians) / widths
    trees = lightgbm.train(SETTINGS | REPEATABLE, lightgbm.Dataset(features, residuals), TREES)

    def factors(values: Floats, cells: Bools, quantiles: Floats) -> Floats:
        suited, within = cells & recorded, recorded[np.nonzero(cells)[1]]
        features, _medians, widths = _features(values, suited, quantiles[within])
        logs = np.zeros(len(quantiles))
        if suited.any():
            logs[within] = np.nan_to_num(widths * trees.predict(features, num_threads=1))
        return np.exp(logs)

    return factors


def _features(values: Floats, cells: Bools, quantiles: Floats) -> tuple[Floats, Floats, Floats]:
    """Simple estimates from nearby months and years, as departures from the median in widths of its range."""
    margin = -YEARS_BEFORE.min()
    logs = np.pad(logarithms(values), [(0, 0), (margin, margin)], constant_values=np.nan)
    sites, columns = (each[:, None] for each in np.nonzero(cells))
    medians, lower, upper = logarithms(quantiles).T
    widths = np.maximum(upper - lower, 1e-6)

    def at(offsets: np.ndarray) -> Floats:
        return logs[sites, margin + columns + offsets]

    carried = at(NEAR) - at(NEAR - 12) + at(np.array([-12]))
    departures = (np.column_stack([at(NEAR), at(YEARS_BEFORE), carried]) - medians[:, None]) / widths[:, None]
    skew = (lower + upper - 2 * medians) / widths
    return np.column_stack([departures, medians, widths, skew, columns]), medians, widths
