"""Storm inflow (불명수) by year at equal rain, and whether a plant's sewers have got worse."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from wcdesk.analysis.return_flow.balance.flows import Flow
from wcdesk.analysis.return_flow.balance.ledger import Ledger
from wcdesk.analysis.return_flow.balance.periods import Period, month_numbers, year_to
from wcdesk.analysis.return_flow.balance.rain_response import Estimate, RainResponse
from wcdesk.analysis.stats.means import means_by
from wcdesk.analysis.stats.smoothing import YEAR
from wcdesk.model.series import DailySeries, after
from wcdesk.model.value import Bools, Floats

Trend = Literal["worse", "better", "no_evidence", "too_short", "no_response"]
MIN_COVERAGE_DAYS = 270
"""Sewers answer differently in each season, so a year is compared only if the record spans most of it."""
YEARLY_SCATTER = 0.04
"""Of the log strength at a plant that has not changed: storms differ in ways that no gauge shows."""
WETNESS_SCATTER = 0.35
"""The same, for each unit of log rain against the other years: soaked ground passes on more than modelled."""
WORSE_SCORE, BETTER_SCORE = 1.5, 2.0
"""In standard errors. False comfort costs more than a survey. All are set on the plants of `training`."""
ONE_YEAR_WEIGHT = 0.65
"""On the score of the last year alone, where the last two can be compared as well."""


@dataclass(frozen=True)
class PeriodComparison:
    recent: Period
    earlier: Period
    log_ratio: Estimate
    weight: float = 1

    @property
    def score(self) -> float:
        return self.weight * self.log_ratio.value / self.log_ratio.error


@dataclass(frozen=True)
class Extraneous:
    plant: Flow
    trend: Trend
    comparison: PeriodComparison | None
    per_mm: float
    """The m3 of storm inflow that a mm of rain brings, of late."""
    by_year: dict[int, Estimate]
    """The m3 of storm inflow that the sewers of that year would take in from the gauge's mean year."""


def yearly_rain(gauge: DailySeries) -> float | None:
    """The mean in mm, if every month of the year has been recorded."""
    total = YEAR * means_by(month_numbers(gauge.days) % 12, gauge.values, 12).mean()
    return None if np.isnan(total) else float(total)


def _scatter(response: RainResponse, days: Bools, reference: Bools, rise: float) -> float:
    """Of a rise in strength on these days, beyond its sampling error. More rain cannot explain a fall."""
    wetness = np.log(np.nanmean(response.rain[days]) / np.nanmean(response.rain[reference]))
    return float(np.hypot(YEARLY_SCATTER, WETNESS_SCATTER * max(np.sign(rise) * wetness, 0)))


def _compared(response: RainResponse, days: np.ndarray, recent: Period) -> PeriodComparison | None:
    earlier = Period(days[0].item(), after(recent.first, -1))
    late, early = recent.covers(days), earlier.covers(days)
    if min(np.isfinite(response.rain[part]).sum() for part in (late, early)) < MIN_COVERAGE_DAYS:
        return None
    now, then = response.strength(late), response.strength(early)
    if now is None or then is None:
        return None
    # A strength near zero has no logarithm to speak of, so each is taken as at least its own error.
    values = np.array([max(each.value, each.error, 1e-6) for each in (now, then)])
    rise = float(np.log(values[0] / values[1]))
    errors = [*(np.array([now.error, then.error]) / values), _scatter(response, late, early, rise)]
    return PeriodComparison(recent, earlier, Estimate(rise, float(np.linalg.norm(errors))))


def _trend(response: RainResponse, comparison: PeriodComparison | None) -> Trend:
    if not response.storm.any():
        return "no_response"
    if comparison is None:
        return "too_short"
    if comparison.score > WORSE_SCORE:
        return "worse"
    return "better" if comparison.score < -BETTER_SCORE else "no_evidence"


def extraneous(ledger: Ledger, plant: Flow) -> Extraneous | None:
    """The last year and the last two are each set against all before them, and the clearer one counts."""
    if (response := ledger.response(plant)) is None:
        return None
    span, gauged = plant.span, ~np.isnan(response.rain)
    days, last_year = ledger.days[plant.during(span)], year_to(span.last)
    two_years = Period(last_year.year_before.first, span.last)
    comparison, longer = (_compared(response, days, recent) for recent in (last_year, two_years))
    if longer:
        both = filter(None, (longer, comparison and replace(comparison, weight=ONE_YEAR_WEIGHT)))
        comparison = max(both, key=lambda found: abs(found.score))
    trend = _trend(response, comparison)

    per_mm = response.storm[gauged].sum() / response.rain[gauged].sum()
    by_year, normal = {}, yearly_rain(ledger.rain_of(plant))
    if normal:
        for year, strength in response.yearly_strengths.items():
            scatter = _scatter(response, response.years == year, gauged, strength.value - 1)
            error = float(np.hypot(strength.error, strength.value * scatter))
            by_year[year] = Estimate(max(strength.value, 0) * per_mm * normal, error * per_mm * normal)
    recent = comparison.recent if comparison and trend != "no_evidence" else two_years
    lately = response.strength(recent.covers(days))
    return Extraneous(plant, trend, comparison, per_mm * (max(lately.value, 0) if lately else 1), by_year)


def rain_parts(ledger: Ledger, plant: Flow) -> Floats:
    """Storm inflow and slow infiltration over the ledger's days, each year's at that year's strength.

    Blank where the plant, the rain or the response is unknown.
    """
    parts = np.full((2, len(ledger.days)), np.nan)
    if response := ledger.response(plant):
        storm = response.storm.copy()
        for year, strength in response.yearly_strengths.items():
            storm[response.years == year] *= max(strength.value, 0)
        parts[:, plant.during(plant.span)] = np.where(np.isnan(response.rain), np.nan, [storm, response.slow])
    return np.where(plant.exists, parts * (plant.values > 0), np.nan)
