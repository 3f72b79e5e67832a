"""Trends by tree ensembles. Both keep, for every station, a version of themselves that never saw it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from wcdesk.analysis.stats.boosting import REPEATABLE
from wcdesk.model.value import Floats, Ints

TRIAL_TREES, FOREST_TREES = 40, 250
RATE, DEPTHS, STEP, FOLDS = 0.01, (3, 4, 5), 100, 5


@dataclass(frozen=True)
class TreeTrend:
    at: Callable[[Floats], Floats]
    without: Callable[[int], Floats]
    """The trend at every training row, learnt without one station."""
    tuning: dict[str, float]


def forest(features: Floats, values: Floats, station: Ints) -> TreeTrend:
    """Whole stations are bagged, so a station's out-of-bag trees are a forest refitted without it."""
    from sklearn.tree import DecisionTreeRegressor

    rows = np.ascontiguousarray(features, dtype=np.float32)
    stations = station.max() + 1

    def grow(count: int, leaf: int, share: float) -> tuple[list[Any], Floats, np.ndarray]:
        random = np.random.RandomState(0)
        bags = random.multinomial(stations, np.full(stations, 1 / stations), size=count)
        trees = [
            DecisionTreeRegressor(min_samples_leaf=leaf, max_features=share, random_state=random).fit(
                rows, values, sample_weight=bag[station].astype(float), check_input=False
            )
            for bag in bags
        ]
        return trees, np.array([tree.predict(rows, check_input=False) for tree in trees]), bags == 0

    def out_of_bag_error(choice: tuple[int, float]) -> float:
        _, fits, out = grow(TRIAL_TREES, *choice)
        return float(np.mean(((fits - values) * out[:, station]).sum(axis=0) ** 2 / counted(out) ** 2))

    def counted(out: np.ndarray) -> Ints:
        return np.maximum(out.sum(axis=0), 1)[station]

    leaf, share = min(product((1, 3, 8), (0.5, 1.0)), key=out_of_bag_error)
    trees, fits, out = grow(FOREST_TREES, leaf, share)

    def at(targets: Floats) -> Floats:
        targets = np.ascontiguousarray(targets, dtype=np.float32)
        return sum((tree.predict(targets, check_input=False) for tree in trees), np.zeros(1)) / len(trees)

    return TreeTrend(at, lambda left: fits[out[:, left]].mean(axis=0), {"leaf": leaf, "share": share})


def boosting(features: Floats, values: Floats, station: Ints, most_trees: int) -> TreeTrend:
    """Depth and trees by five folds of whole stations. The search stops once more trees no longer help."""
    import lightgbm

    fold_of = np.random.default_rng(0).permutation(station.max() + 1) % FOLDS
    folds = [fold_of[station] == fold for fold in range(FOLDS)]
    # LightGBM's labels have single precision.
    mean, spread = values.mean(), values.std() or 1.0

    def booster(rows: np.ndarray | slice, depth: int) -> Any:
        settings = REPEATABLE | {
            "objective": "l2",
            "learning_rate": RATE,
            "max_depth": depth,
            "num_leaves": 2**depth,
            "min_data_in_leaf": int(np.clip(len(values) // 15, 2, 10)),
            "min_data_in_bin": 1,
            "max_bin": 127,
        }
        labels = (values[rows] - mean) / spread
        return lightgbm.Booster(settings, lightgbm.Dataset(features[rows], labels, params=settings))

    def grown(model: Any, count: int, rows: np.ndarray | slice) -> Floats | float:
        """What the new trees add at these rows."""
        before = model.current_iteration()
        for _ in range(count):
            model.update()
        if model.current_iteration() == before:
            return 0
        return spread * model.predict(features[rows], start_iteration=before, num_threads=1)

    tried = []
    for depth in DEPTHS:
        models, held_out = [booster(~fold, depth) for fold in folds], np.full(len(values), mean)
        errors: list[float] = []
        while len(errors) * STEP < most_trees and (len(errors) < 3 or errors[-1] < 0.99 * errors[-3]):
            for model, fold in zip(models, folds, strict=True):
                held_out[fold] += grown(model, STEP, fold)
            errors.append(np.mean((held_out - values) ** 2))
            tried.append((errors[-1], depth, len(errors) * STEP, models))
    _, depth, count, best = min(tried, key=lambda entry: entry[0])
    final = booster(slice(None), depth)
    grown(final, count, slice(1))

    def trend(model: Any, targets: Floats) -> Floats:
        return mean + spread * model.predict(targets, num_iteration=count, num_threads=1)

    unseen = [trend(model, features) for model in best]
    return TreeTrend(
        partial(trend, final), lambda left: unseen[fold_of[left]], {"depth": depth, "trees": count}
    )
