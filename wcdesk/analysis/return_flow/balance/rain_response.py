"""A plant's flow split into dry-weather flow, storm inflow and slow infiltration.

The model is the one that the forecast's reasons read: the additive fit of `network.response`, as it stands
at the end of the record. That fit aims at the median day, so its two parts are rescaled to hold volumes.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from wcdesk.analysis.calendar import holiday_marks
from wcdesk.analysis.return_flow.forecasters.network.features import CALENDAR_MARGIN, Features, Observations
from wcdesk.analysis.return_flow.forecasters.network.response import RAIN_FORMS, RAIN_TERMS, departures
from wcdesk.analysis.stats.normal_scores import Z80
from wcdesk.model.series import DailySeries
from wcdesk.model.settings import WET_DAY_MM, Settings
from wcdesk.model.value import Bools, Floats, Ints

MIN_DAYS, MIN_WET_DAYS = 60, 10
CLUSTER_DAYS = 21
"""Errors hang together within a storm and its recession, so standard errors count spells of this length."""
ERROR_INFLATION = 1.4
"""The jackknife holds the robust weights fixed, which flatters the fit."""
MIN_EVIDENCE = 1.5
"""In standard errors."""
STORM_SCATTER = 6.0
"""A day's error grows with its storm inflow: by this much of the usual error, per usual flow."""
SMOOTHING_DAYS = 3
"""A gauge's day and a plant's seldom end at the same hour."""
REWEIGHTINGS, OUTLIER_ERRORS = 4, 2.5


class Estimate(NamedTuple):
    value: float
    error: float

    @property
    def range80(self) -> tuple[float, float]:
        return self.value - Z80 * self.error, self.value + Z80 * self.error


@dataclass(frozen=True)
class _Regression:
    """Weighted departures from the recent level, on the days that say something about rain."""

    days: np.ndarray
    terms: Floats
    target: Floats

    def fitted(self) -> list[Estimate]:
        """By iteratively reweighted least squares, with the errors of a jackknife over spells of days.

        A shower that the gauge missed, or that fell on the gauge alone, then counts for little.
        """
        weights = np.ones(len(self.days))
        for _round in range(REWEIGHTINGS):
            weighted = self.terms * weights
            errors = (
                self.target - np.linalg.pinv(weighted @ self.terms.T) @ weighted @ self.target @ self.terms
            )
            weights = 1 / np.hypot(1, errors / (OUTLIER_ERRORS * np.median(np.abs(errors)) + 1e-9))
        spell = np.unique(self.days // CLUSTER_DAYS, return_inverse=True)[1]
        count, rows = spell.max() + 1, np.vstack([self.terms, self.target])
        sums = np.array([[np.bincount(spell, weights * term * row) for row in rows] for term in self.terms])
        whole = sums.sum(axis=-1, keepdims=True)
        systems = np.moveaxis(np.concatenate([whole, whole - sums], axis=-1), -1, 0)
        solutions = (np.linalg.pinv(systems[..., :-1]) @ systems[..., -1:])[..., 0]
        errors = ERROR_INFLATION * solutions[1:].std(axis=0) * np.sqrt(count - 1)
        return list(map(Estimate, solutions[0].tolist(), errors.tolist()))


@dataclass(frozen=True)
class RainResponse:
    """The arrays are over the days of the record that it was fitted to. Flows are in m3/d."""

    weights: Floats
    """Of `Catchment.additive_terms`."""
    years: Ints
    rain: Floats
    storm: Floats
    """What comes and goes within about two weeks."""
    slow: Floats
    """What follows the rain of the last months."""
    _storms: _Regression

    def strength(self, chosen: Bools) -> Estimate | None:
        """The storm inflow of these days over what the model gives for their rain."""
        fit = self._storms
        rows = chosen[fit.days]
        if (self.rain[fit.days[rows]] >= WET_DAY_MM).sum() < MIN_WET_DAYS or not self.storm.any():
            return None
        return _Regression(fit.days[rows], fit.terms[:, rows], fit.target[rows]).fitted()[0]

    @cached_property
    def yearly_strengths(self) -> dict[int, Estimate]:
        """Of the years that have enough wet days."""
        found = {year: self.strength(self.years == year) for year in np.unique(self.years).tolist()}
        return {year: strength for year, strength in found.items() if strength}


def rain_response(flow: DailySeries, gauge: DailySeries, settings: Settings) -> RainResponse | None:
    """None if there are too few days with both, or too little rain."""
    start, length = flow.start, len(flow)
    rain = gauge.window(start, length)
    usable = (flow.values > 0) & ~np.isnan(rain)
    if usable.sum() < MIN_DAYS or (rain[usable] >= WET_DAY_MM).sum() < MIN_WET_DAYS:
        return None
    holiday = holiday_marks(settings, start, length + CALENDAR_MARGIN)
    plant = Features(Observations(flow.values, rain, holiday, start.weekday()))
    response, size = plant.response, plant.size[-1]

    weights = np.tile(response.additive.coefficients[-1] * size, (2, 1))
    weights[0, -RAIN_FORMS:], weights[1, :-RAIN_FORMS] = 0, 0  # The last route is the slow store.
    parts = weights @ response.additive_terms
    calendar = response.proportional.coefficients[-1, RAIN_TERMS:] @ response.proportional_terms[RAIN_TERMS:]
    days = np.flatnonzero(usable & (plant.idle == 0))
    if len(days) < MIN_DAYS:
        return None
    rows = departures(np.vstack([parts, flow.values / np.exp(calendar)])[:, days])
    rows = uniform_filter1d(rows - rows.mean(axis=1, keepdims=True), SMOOTHING_DAYS)
    rows /= np.hypot(size, STORM_SCATTER * uniform_filter1d(parts[0, days], SMOOTHING_DAYS))

    scales = np.zeros(2)
    for kept in ([0, 1], [0]):
        found = _Regression(days, rows[kept], rows[2]).fitted()
        if all(scale.value > MIN_EVIDENCE * scale.error for scale in found):
            scales[kept] = [scale.value for scale in found]
            break
    storms = _Regression(days, scales[0] * rows[:1], rows[2] - scales[1] * rows[1])
    years = flow.days.astype("M8[Y]").astype(np.int64) + 1970
    return RainResponse(scales @ weights, years, rain, scales[0] * parts[0], scales[1] * parts[1], storms)
