"""The paper's three machine-learning models: one step ahead on the same inputs, applied recursively."""

from typing import Any, Self

import lightgbm
import numpy as np
from sklearn.linear_model import RidgeCV

from wcdesk.analysis.return_flow.forecasters import terms
from wcdesk.analysis.return_flow.forecasters.contract import Driver, History, Outlook, recent
from wcdesk.analysis.stats.boosting import REPEATABLE
from wcdesk.model.studies.diagnostics import SEASON
from wcdesk.model.studies.forecast import Insight, Term
from wcdesk.model.value import Floats, Ints

MEMORY = 14
OWN_LAGS = np.array([1, 2, 3, 4, 5, 6, 7, 14])


class Recursive:
    """Learns tomorrow's departure from the last two weeks' mean, so that trees can follow a drift."""

    def __init__(self, history: History, days: int | None = None) -> None:
        self.history = history
        days = days or history.training
        self.first_origin = days - 1
        targets = np.flatnonzero(~np.isnan(history.measured[:days]))
        targets = targets[targets >= MEMORY]
        past = recent(history.flow, targets - 1, MEMORY)
        drivers = [recent(driver.values, targets, driver.lag + MEMORY) for driver in history.drivers]
        self.learn(self._features(past, drivers, targets), history.flow[targets] - past.mean(axis=1))

    def learn(self, features: Floats, changes: Floats) -> None:
        raise NotImplementedError

    def predict(self, features: Floats) -> Floats:
        raise NotImplementedError

    def _count(self, driver: Driver) -> int:
        return 1 if driver is self.history.temperature else 3

    def _features(self, past: Floats, drivers: list[Floats], targets: Ints) -> Floats:
        """Each driver's window ends on the target day, so its first `MEMORY` days end at its lag."""
        calendar = self.history.calendar
        columns = [past[:, -OWN_LAGS] - past.mean(axis=1, keepdims=True)]
        for driver, window in zip(self.history.drivers, drivers, strict=True):
            usual = 0 if driver is self.history.rain else window[:, :MEMORY].mean(axis=1, keepdims=True)
            columns.append(window[:, MEMORY - 1 - np.arange(self._count(driver))] - usual)
        weekday = np.eye(SEASON)[calendar.weekday[targets]]
        return np.column_stack([*columns, calendar.holiday[targets], calendar.festival[targets], weekday])

    def _terms(self, values: Floats) -> tuple[Term, ...]:
        names = [(terms.OWN_PAST, "", int(lag)) for lag in OWN_LAGS]
        names += [
            (terms.DRIVER, d.id, d.lag + k) for d in self.history.drivers for k in range(self._count(d))
        ]
        names += [(name, "", 0) for name in (terms.HOLIDAY, terms.FESTIVAL, *terms.WEEKDAYS)]
        pairs = zip(names, values, strict=True)
        return tuple(
            Term(name=name, node=node, lag=lag, value=value) for (name, node, lag), value in pairs if value
        )

    def forecast(self, outlook: Outlook) -> Floats:
        history = self.history
        path = recent(history.flow, outlook.origins, MEMORY)
        driver_paths = [outlook.path(driver, driver.lag + MEMORY - 1) for driver in history.drivers]
        for step in range(history.leads):
            past, windows = path[:, step:], [values[:, step:] for values in driver_paths]
            change = self.predict(self._features(past, windows, outlook.origins + step + 1))
            path = np.column_stack([path, np.maximum(past.mean(axis=1) + change, 0)])
        return path[:, MEMORY:]

    def refitted(self) -> Self:
        return type(self)(self.history, len(self.history.flow))


class Ridge(Recursive):
    def learn(self, features: Floats, changes: Floats) -> None:
        spread = np.where(np.ptp(features, axis=0) > 0, features.std(axis=0), np.inf)
        model = RidgeCV(alphas=np.logspace(-1, 3, 9)).fit(features / spread, changes)
        self.weights, self.constant = model.coef_ / spread, model.intercept_

    def predict(self, features: Floats) -> Floats:
        return features @ self.weights + self.constant

    def insight(self) -> Insight:
        return Insight(coefficients=self._terms(self.weights))


class GradientBoosting(Recursive):
    trees = 60
    settings: dict[str, Any] = {"learning_rate": 0.1, "num_leaves": 8, "min_data_in_leaf": 10}

    def learn(self, features: Floats, changes: Floats) -> None:
        settings = REPEATABLE | {"max_bin": 63} | self.settings
        self.booster = lightgbm.train(settings, lightgbm.Dataset(features, changes), self.trees)

    def predict(self, features: Floats) -> Floats:
        return np.asarray(self.booster.predict(features, num_threads=1))

    def insight(self) -> Insight:
        gains = self.booster.feature_importance("gain")
        return Insight(importances=self._terms(gains / (gains.sum() or 1)))


class RandomForest(GradientBoosting):
    trees = 40
    settings: dict[str, Any] = {
        "boosting": "rf",
        "bagging_fraction": 0.632,
        "bagging_freq": 1,
        "feature_fraction_bynode": 0.5,
        "num_leaves": 40,
        "min_data_in_leaf": 5,
    }
