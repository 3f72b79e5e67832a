"""The two members that learn what the parts miss. Both minimise absolute error, as WMAPE does."""

import lightgbm
import numpy as np
from scipy.linalg import solveh_banded

from wcdesk.analysis.stats.boosting import REPEATABLE
from wcdesk.model.value import Floats

SHRINKAGE = 40.0
SMOOTHNESS = 20.0
TREES = 30
MAX_TREE_ROWS = 4000
TREE_SETTINGS = REPEATABLE | {
    "objective": "l1",
    "learning_rate": 0.16,
    "num_leaves": 12,
    "min_data_in_leaf": 70,
    "feature_fraction": 0.4,
    "max_bin": 31,
    "bin_construct_sample_cnt": 1000,
    "enable_bundle": False,
}


class MedianRegression:
    """One ridge regression a lead, with neighbouring leads' coefficients held close to each other."""

    def __init__(self, features: Floats, misses: Floats, weights: Floats) -> None:
        """Origins by leads, and by inputs for `features`. A weight of 0 leaves a case out."""
        x, y, w = np.ascontiguousarray(features.transpose(1, 0, 2)), misses.T, weights.T
        leads, count = x.shape[0], x.shape[2]
        typical = max(float(np.median(np.abs(y[w > 0]))), 1e-4)
        strength = 0.05 * (typical / 0.05) ** 0.3
        ties = strength * SMOOTHNESS * np.arange(leads) ** 2
        rows, columns = np.tril_indices(count)
        errors, floor = y, typical
        for _round in range(3):
            weighted = x * (w / np.maximum(np.abs(errors), floor))[..., None]
            band = np.zeros((count + 1, leads, count))
            band[rows - columns, :, columns] = (weighted.transpose(0, 2, 1) @ x)[:, rows, columns].T
            band[0] += (strength * SHRINKAGE + ties + np.r_[ties[1:], 0])[:, None]
            band[count, :-1] = -ties[1:, None]
            solved = solveh_banded(band.reshape(count + 1, -1), (y[:, None] @ weighted).ravel(), lower=True)
            self.coefficients = solved.reshape(leads, count)
            errors, floor = y - (x @ self.coefficients[..., None])[..., 0], 0.15 * typical

    def predict(self, features: Floats) -> Floats:
        return np.einsum("olk,lk->ol", features, self.coefficients)


class Trees:
    """One boosted model for all leads, so that they learn from each other."""

    def __init__(self, features: Floats, misses: Floats, weights: Floats) -> None:
        # Neighbouring origins and leads say much the same, so a sample drawn by weight loses little.
        used = np.random.default_rng(0).random(misses.shape) < weights * MAX_TREE_ROWS / weights.sum()
        rows = lightgbm.Dataset(features[used].astype(np.float32), misses[used])
        self.booster = lightgbm.train(TREE_SETTINGS, rows, TREES)

    def predict(self, features: Floats) -> Floats:
        rows = features.reshape(-1, features.shape[-1])
        return np.reshape(self.booster.predict(rows, num_threads=1), features.shape[:2])
