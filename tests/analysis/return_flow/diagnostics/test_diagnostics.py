from datetime import date

import numpy as np
import pytest
from scipy import stats
from scipy.signal import lfilter
from statsmodels.stats.diagnostic import acorr_ljungbox

from wcdesk.analysis.return_flow.diagnostics.lags import identify_lag
from wcdesk.analysis.return_flow.diagnostics.orders import choose, diagnose
from wcdesk.analysis.return_flow.diagnostics.residuals import jarque_bera_p, ljung_box_p
from wcdesk.analysis.stats.arima.fitting import fit
from wcdesk.model.studies.diagnostics import Order, OrderFit

START = date(2020, 1, 1)
WEEK = np.resize([3.0, 2, 2, 1, 0, -3, -5], 900)


def noise(seed):
    return np.random.default_rng(seed).standard_normal(900)


def test_a_wandering_record_is_differenced_and_its_order_found():
    values = 100 + WEEK + lfilter([1, -0.6], [1, -1], noise(0))
    found = diagnose(values, START)
    assert [test.stationary for test in found.stationarity] == [False, True]
    assert found.order == Order(0, 1, 1, 0, 1, 1)
    assert {(c.order.d, c.order.D) for c in found.candidates} == {(1, 1)}
    parts = found.decomposition
    np.testing.assert_allclose(parts.trend + parts.weekly + parts.remainder, values[-365:], atol=0.02)


def test_a_steady_record_is_not_differenced():
    assert diagnose(100 + WEEK + lfilter([1], [1, -0.5], noise(2)), START).order.d == 0


def test_whiteness_comes_before_aic_and_simplicity_breaks_near_ties():
    rows = [(2, 2, 100, 0.01), (2, 1, 101, 0.3), (1, 1, 102.5, 0.2), (0, 1, 104, 0.4)]
    candidates = [
        OrderFit(order=Order(p, 1, q), aic=aic, ljung_box_p=white, skewness=0, kurtosis=0)
        for p, q, aic, white in rows
    ]
    assert choose(candidates) == Order(1, 1, 1)


def test_residual_tests_equal_the_libraries():
    errors = noise(3)
    expected = acorr_ljungbox(errors, [14], model_df=2).lb_pvalue.item()
    assert ljung_box_p(errors, fitted=2) == pytest.approx(expected)
    assert jarque_bera_p(errors) == pytest.approx(stats.jarque_bera(errors).pvalue)
    assert ljung_box_p(np.ones(100)) is None


@pytest.mark.parametrize(("gain", "expected"), [(0.4, 17), (0, None)])
def test_a_lag_is_found_and_a_shared_trend_and_week_are_not_taken_for_one(gain, expected):
    shared = WEEK + np.linspace(0, 30, 900)
    supply = shared + lfilter([1], [1, -0.6], noise(4))
    flow = shared + gain * np.r_[np.zeros(17), supply[:-17]] + noise(5)
    lag = identify_lag("s", supply, fit(supply, Order(1, 1, 1, 0, 1, 1)).process, flow, [], supplies=1)
    assert lag.found == expected
    assert lag.raw.min() > 0.5
