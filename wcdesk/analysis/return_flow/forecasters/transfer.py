"""The paper's two statistical models: inputs acting on discharge, with seasonal ARIMA errors."""

from dataclasses import replace
from functools import lru_cache
from typing import Self

import numpy as np
from scipy.signal import lfilter

from wcdesk.analysis.return_flow.forecasters import terms
from wcdesk.analysis.return_flow.forecasters.contract import Driver, History, Outlook
from wcdesk.analysis.stats.arima.fitting import Input, fit
from wcdesk.model.settings import MAX_LAG
from wcdesk.model.studies.forecast import Insight, Term
from wcdesk.model.value import Floats


class TransferFunction:
    """Each supply and the rain act through (ω0 + ω1 B) B^b / (1 - δB)."""

    supply_terms = 2
    rain_terms = 2
    decays = True

    def __init__(self, history: History, days: int | None = None, start: Floats | None = None) -> None:
        self.history = history
        days = days or history.training
        self.first_origin = days - 1
        self.inputs = [self._input(driver) for driver in history.drivers]
        self.days_off = np.array([history.calendar.holiday, history.calendar.festival])
        learned = [replace(source, values=source.values[:days]) for source in self.inputs]
        learned += [Input(kind[:days]) for kind in self.days_off]
        assert history.order, "the record is too short for this forecaster"
        self.fit = fit(history.flow[:days], history.order, learned, start)

    def _input(self, driver: Driver) -> Input:
        if driver is self.history.temperature:
            return Input(driver.values)
        count = self.rain_terms if driver is self.history.rain else self.supply_terms
        return Input(driver.values, driver.lag, count, self.decays)

    def effect(self, index: int) -> Floats:
        """By day, the discharge that one driver brings."""
        return self.fit.numerators[index] @ self.inputs[index].columns(self.fit.decays[index])

    def effect_ahead(self, index: int, outlook: Outlook) -> Floats:
        source, decay = self.inputs[index], self.fit.decays[index]
        path = outlook.path(self.history.drivers[index], source.delay + source.terms - 1)
        pushes = lfilter(self.fit.numerators[index], [1], path)[:, source.terms - 1 :][
            :, : self.history.leads
        ]
        return lfilter([1], [1, -decay], pushes, zi=decay * self.effect(index)[outlook.origins, None])[0]

    def forecast(self, outlook: Outlook) -> Floats:
        history, drivers = self.history, range(len(self.inputs))
        fixed = self.fit.constant + np.concatenate(self.fit.numerators[-2:]) @ self.days_off
        noise = history.flow - fixed[: len(history.flow)] - sum(map(self.effect, drivers))
        ahead = self.fit.process.forecast(noise, outlook.origins, history.leads)
        ahead += fixed[history.targets(outlook.origins)] + sum(self.effect_ahead(d, outlook) for d in drivers)
        return np.maximum(ahead, 0)

    def refitted(self) -> Self:
        return type(self)(self.history, len(self.history.flow), self.fit.free)

    def insight(self) -> Insight:
        found, process = self.fit, self.fit.process
        shown, impulses = [], {}
        for driver, weights, decay in zip(self.history.drivers, found.numerators, found.decays, strict=False):
            shown += [
                Term(name=terms.DRIVER, node=driver.id, lag=lag, value=weight)
                for lag, weight in enumerate(weights, driver.lag)
            ]
            if decay:
                shown.append(Term(name=terms.DECAY, node=driver.id, value=decay))
            if driver is not self.history.temperature:
                impulses[driver.id] = tuple(lfilter(weights, [1, -decay], np.eye(MAX_LAG + 8)[driver.lag]))
        for name, weights in zip((terms.HOLIDAY, terms.FESTIVAL), found.numerators[-2:], strict=True):
            shown += [Term(name=name, value=weight) for weight in weights if weight]
        noise = (process.ar, process.ma, process.weekly_ar, process.weekly_ma)
        for name, part in zip(terms.NOISE, noise, strict=True):
            shown += [Term(name=name, lag=lag, value=weight) for lag, weight in enumerate(part, 1)]
        return Insight(coefficients=tuple(shown), impulses=impulses)


class DynamicRegression(TransferFunction):
    """The same inputs as finite distributed lags."""

    supply_terms = 3
    rain_terms = 5
    decays = False


@lru_cache(maxsize=1)
def transfer_function(history: History) -> TransferFunction:
    """Fitted once for a plant, because `auto` builds on it too."""
    return TransferFunction(history)
