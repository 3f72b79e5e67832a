"""A plant's own response to rain and the calendar, by regressions that are refitted every week.

Rain is routed through a bank of linear reservoirs, so that any unit hydrograph is a weighted sum of their
outflows. Two regressions find the weights: an additive one, whose weights cannot be negative, and a
proportional one on the logarithm, which also holds weekdays and holidays. The network decides what to
believe.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.signal import lfilter

from wcdesk.analysis.stats.smoothing import (
    YEAR,
    lagged,
    linear_reservoir,
    mean_so_far,
    typical_size,
)
from wcdesk.model.value import Floats, Ints

WETNESS_HALF_LIVES = (4, 22)
STORE_HALF_LIVES = (1.5, 5, 25)
ROUTES = 2 + len(STORE_HALF_LIVES)
"""The same day, the next day, and the stores."""
RAIN_FORMS = 4
REFIT_DAYS = 7
MEMORY_HALF_LIFE = 500

# Prior standard deviations of the weights. Additive: share of the plant's size for each mm/d, by route.
ADDITIVE_PRIOR = np.repeat([0.03, 0.025, 0.05, 0.06, 0.08], RAIN_FORMS)
RAIN_TERMS = 15
PROPORTIONAL_PRIOR = np.array([*[0.22] * 10, *[0.03] * 3, *[0.04] * 2, *[0.04] * 7, 0.05, 0.06, 0.02])
BEND_MM = np.array([15.0, 15.0, 6.0, 4.0, 3.0])
"""By route, the outflow from which the proportional response flattens."""
GRADIENT_STEPS = 30


def effective_rain(rain: Floats, wetness: Floats) -> Floats:
    """Four forms of a day's rain: its first flush, its bulk, and what ground wet lately or long passes on."""
    bulk, lately, long = rain / (1 + rain / 120), wetness[0], wetness[1] ** 2
    return np.array([rain / (1 + rain / 10), bulk, bulk * lately / (lately + 6), bulk * long / (long + 16)])


@dataclass(frozen=True)
class Catchment:
    """The reservoir bank in mm/d, with days as the last axis."""

    wetness: Floats
    routed: Floats
    """Routes by forms of rain by days."""

    @classmethod
    def of(cls, rain: Floats) -> Self:
        return cls(np.full(2, 1.5), np.zeros((ROUTES, RAIN_FORMS))).after(rain)

    def on(self, days: Ints) -> Self:
        return type(self)(self.wetness[..., days], self.routed[..., days])

    def after(self, rain: Floats) -> Self:
        """From the state of one day, the states of the days that follow with this rain."""
        soils = zip(WETNESS_HALF_LIVES, self.wetness, strict=True)
        wetness = np.array([linear_reservoir(rain, life, np.asarray(state)) for life, state in soils])
        today = effective_rain(rain, wetness)
        yesterday = np.concatenate([self.routed[0][..., None], today[..., :-1]], axis=-1)
        stores = zip(STORE_HALF_LIVES, self.routed[2:], strict=True)
        outflows = [linear_reservoir(yesterday, life, state) for life, state in stores]
        return type(self)(wetness, np.array([today, yesterday, *outflows]))

    def additive_terms(self) -> Floats:
        return self.routed.reshape(ROUTES * RAIN_FORMS, *self.routed.shape[2:])

    def proportional_terms(self, days: Ints) -> Floats:
        bend = BEND_MM.reshape(-1, *[1] * days.ndim)
        bulk, soaked = np.log1p(self.routed[:, 1] / bend), np.log1p(2 * self.routed[:, 3] / bend)
        storm, season = bulk[:3].sum(axis=0), 2 * np.pi * days / YEAR
        return np.array([*bulk, *soaked, *self.routed[:3, 0], storm * np.cos(season), storm * np.sin(season)])


def calendar_terms(weekday: Ints, holiday: Floats) -> Floats:
    """Weekdays, a holiday on a working day, one of several holidays in a row, and the day after."""
    before, after = lagged(holiday, 1, 0), np.append(holiday[1:], 0)
    festival = holiday * (before + after) / 2
    return np.array([*np.eye(7)[:, weekday], holiday * (weekday < 5), festival, before * (1 - holiday)])


def departures(values: Floats) -> Floats:
    """Less the level before them. Applied to both sides, it frees a regression from a wandering level."""
    level = 0.3 * mean_so_far(values, 1.5) + 0.7 * mean_so_far(values, 15)
    return values - np.concatenate([values[..., :1], level[..., :-1]], axis=-1)


def _non_negative(gram: Floats, moment: Floats) -> Floats:
    """Accelerated projected gradient descent (Beck and Teboulle's FISTA), for all the weeks at once."""
    norm = np.sqrt(np.einsum("wkk->wk", gram))[..., None]
    gram, moment = gram / (norm * norm.transpose(0, 2, 1)), moment / norm
    rate = 1 / np.abs(gram).sum(axis=-1, keepdims=True)
    keep, push = np.eye(gram.shape[-1]) - rate * gram, rate * moment
    solution = ahead = np.zeros_like(moment)
    for step in range(GRADIENT_STEPS):
        earlier, solution = solution, np.maximum(keep @ ahead + push, 0)
        ahead = solution + step / (step + 3) * (solution - earlier)
    return solution / norm


@dataclass(frozen=True)
class WeeklyFit:
    """A ridge regression as it stood at the end of each week."""

    coefficients: Floats
    """Row w has learned the first w weeks."""

    @classmethod
    def of(cls, terms: Floats, target: Floats, weights: Floats, prior: Floats, signed: bool = True) -> Self:
        """`terms` is terms by days. A day of weight 0 is left out."""
        count, weeks = len(terms), len(target) // REFIT_DAYS
        rows = (np.vstack([terms, target]) * np.sqrt(weights)).T[: weeks * REFIT_DAYS]
        rows = np.ascontiguousarray(rows).reshape(weeks, REFIT_DAYS, count + 1)
        products = np.zeros((weeks + 1, count, count + 1))
        products[1:] = np.ascontiguousarray(rows[..., :count].transpose(0, 2, 1)) @ rows
        products = lfilter([1], [1, -(0.5 ** (REFIT_DAYS / MEMORY_HALF_LIFE))], products, axis=0)
        gram, moment = products[..., :count] + np.diag(prior**-2.0), products[..., count:]
        return cls((np.linalg.solve(gram, moment) if signed else _non_negative(gram, moment))[..., 0])

    def known_on(self, days: Ints) -> Floats:
        """Days by terms."""
        return self.coefficients[(days + 1) // REFIT_DAYS]

    def foreseen(self, terms: Floats, first: int = 0) -> Floats:
        """By day, the sum of the terms from `first` on, with the coefficients known the day before."""
        coefficients = self.known_on(np.arange(terms.shape[1]) - 1)
        return np.einsum("kd,dk->d", terms[first:], coefficients[:, first:])


class Response:
    """Both regressions of one record. Their errors are those of a day ahead, and blank on days left out."""

    def __init__(self, flow: Floats, size: Floats, rain: Floats, calendar: Floats) -> None:
        """`flow` is positive or blank."""
        days, self._used = np.arange(len(flow)), ~np.isnan(flow)
        self.catchment = Catchment.of(np.nan_to_num(rain))
        self.additive_terms = self.catchment.additive_terms()
        self.proportional_terms = np.vstack([self.catchment.proportional_terms(days), calendar[:, days]])
        # A day without a gauge reading may hide a storm.
        gauged = ~np.isnan(rain + lagged(rain, 1))
        self._trust = self._used * np.where(gauged | ~np.maximum.accumulate(gauged), 1, 0.2)

        terms, change = self._departures(self.proportional_terms), self._departures(np.log(flow))
        error = change
        for _round in range(2):
            self.proportional = WeeklyFit.of(terms, change, self._weights(error), PROPORTIONAL_PRIOR)
            error = change - self.proportional.foreseen(terms)
        self.change, self.proportional_error = self._blanked(change), self._blanked(error)
        self.log_residual = np.log(flow) - self.proportional.foreseen(self.proportional_terms)

        ordinary = flow / np.exp(self.proportional.foreseen(self.proportional_terms, RAIN_TERMS))
        terms, change = self._departures(self.additive_terms), self._departures(ordinary) / size
        weights = self._weights(error * np.nan_to_num(np.maximum(flow / size, 1)))
        self.additive = WeeklyFit.of(terms, change, weights, ADDITIVE_PRIOR, signed=False)
        self.foreseen_rise = self._blanked(self.additive.foreseen(terms))
        self.additive_error = change - self.foreseen_rise

    def _departures(self, values: Floats) -> Floats:
        result = np.zeros(values.shape)
        if self._used.any():
            result[..., self._used] = departures(values[..., self._used])
        return result

    def _blanked(self, values: Floats) -> Floats:
        return np.where(self._used, values, np.nan)

    def _weights(self, error: Floats) -> Floats:
        """Those of iteratively reweighted least squares, which bring the fit close to a median regression."""
        usual = typical_size(self._blanked(error), 200) + 0.004
        return 0.6 * self._trust / (usual * (usual + np.abs(error)))
