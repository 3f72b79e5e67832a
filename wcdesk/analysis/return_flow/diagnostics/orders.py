"""Stationarity tests and the SARIMA order search."""

import warnings
from datetime import date

import numpy as np
from statsmodels.tsa.stattools import acf, adfuller, kpss, pacf

from wcdesk.analysis.return_flow.diagnostics.residuals import ljung_box_p, moments
from wcdesk.analysis.return_flow.quality.rules import weekly_stl
from wcdesk.analysis.stats.arima.fitting import Fit, fit
from wcdesk.analysis.stats.arima.starts import carried_over
from wcdesk.model.series import after
from wcdesk.model.studies.diagnostics import (
    SEASON,
    SIGNIFICANCE,
    Decomposition,
    Diagnostics,
    Order,
    OrderFit,
    Stationarity,
)
from wcdesk.model.value import Floats, rounded

SHOWN_LAGS = 4 * SEASON
AS_GOOD = 2.0
"""Orders within this much AIC fit equally well."""


def stationarity(values: Floats, d: int) -> Stationarity:
    differenced = np.diff(values, d)
    # They warn of a clipped p-value, and of collinear lags in a very smooth record.
    with warnings.catch_warnings(action="ignore"):
        adf = adfuller(differenced, maxlag=2 * SEASON, result_object=True)
        level = kpss(differenced, result_object=True)
    return Stationarity(d=d, adf=adf.statistic, adf_p=adf.pvalue, kpss=level.statistic, kpss_p=level.pvalue)


def _terms(order: Order) -> int:
    return order.p + order.q + order.P + order.Q


def _neighbours(order: Order) -> list[Order]:
    steps = [order._replace(p=order.p + step) for step in (-1, 1)]
    steps += [order._replace(q=order.q + step) for step in (-1, 1)]
    steps += [order._replace(P=1 - order.P), order._replace(Q=1 - order.Q)]
    return [step for step in steps if 0 <= step.p <= 2 and 0 <= step.q <= 2]


def search(values: Floats, d: int) -> list[Fit]:
    """Walk from (1,d,1)(0,1,1) to better neighbours by AIC, each fit starting from the best so far."""
    best = fit(values, Order(1, d, 1, 0, 1, 1))
    fits = {best.process.order: best}
    while untried := [order for order in _neighbours(best.process.order) if order not in fits]:
        for order in untried:
            fits[order] = fit(values, order, start=carried_over(best.free, best.process.order, order))
        best = min(fits.values(), key=lambda found: found.aic)
    return sorted(fits.values(), key=lambda found: found.aic)


def choose(candidates: list[OrderFit]) -> Order:
    """Of the five best by AIC, those with white residuals if any; of those, the simplest that is as good."""
    best = candidates[:5]
    white = [c for c in best if (c.ljung_box_p or 0) >= SIGNIFICANCE] or best
    return min((c.order for c in white if c.aic <= white[0].aic + AS_GOOD), key=_terms)


def _candidate(found: Fit) -> OrderFit:
    order, shape = found.process.order, moments(found.residuals)
    whiteness = ljung_box_p(found.residuals, fitted=_terms(order))
    return OrderFit(
        order=order, aic=found.aic, ljung_box_p=whiteness, skewness=shape.skewness, kurtosis=shape.kurtosis
    )


def diagnose(values: Floats, start: date) -> Diagnostics:
    tests = [stationarity(values, 0)]
    if not tests[0].stationary:
        tests.append(stationarity(values, 1))
    d = tests[-1].d
    candidates = [_candidate(found) for found in search(values, d)]
    trend, weekly, remainder = (rounded(part[-365:]) for part in weekly_stl(values, robust=True))
    differenced = np.diff(values, d)
    return Diagnostics(
        days=len(values),
        stationarity=tuple(tests),
        acf=acf(differenced, nlags=SHOWN_LAGS),
        pacf=pacf(differenced, nlags=SHOWN_LAGS, method="ldb"),
        decomposition=Decomposition(
            start=after(start, len(values) - len(trend)), trend=trend, weekly=weekly, remainder=remainder
        ),
        candidates=tuple(candidates),
        order=choose(candidates),
    )
