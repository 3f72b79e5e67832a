"""statsmodels is the oracle."""

import warnings

import numpy as np
import pytest
from scipy.signal import lfilter
from statsmodels.tsa.statespace.sarimax import SARIMAX

from wcdesk.analysis.return_flow.simulation import simulate
from wcdesk.analysis.stats.arima.fitting import Input, fit
from wcdesk.analysis.stats.arima.process import difference, log_likelihood
from wcdesk.analysis.stats.arima.starts import from_free
from wcdesk.model.studies.diagnostics import Order

ORDERS = [
    Order(0, 1, 0),
    Order(2, 0, 0),
    Order(0, 1, 2),
    Order(1, 1, 2, 0, 1, 1),
    Order(2, 0, 1, 1, 1, 0),
    Order(2, 1, 2, 1, 1, 1),
]


@pytest.fixture(scope="module")
def flow():
    return simulate(days=300).supplies[1] / 300 - 26


def oracle(values, order, **options):
    return SARIMAX(values, order=order[:3], seasonal_order=(*order[3:], 7), **options)


def some_process(order):
    process = from_free(order, np.random.default_rng(1).uniform(-1, 1, 6))
    return process, np.r_[process.ar, process.ma, process.weekly_ar, process.weekly_ma]


@pytest.mark.parametrize("order", ORDERS[1:], ids=str)
def test_likelihood_equals_statsmodels(flow, order):
    process, numbers = some_process(order)
    whitened, log_determinant = process.whiten(difference(flow, order)[None])
    expected = oracle(flow, order, simple_differencing=True, concentrate_scale=True).loglike(numbers)
    assert log_likelihood(whitened[0], log_determinant) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("order", ORDERS, ids=str)
def test_forecasts_of_every_origin_equal_statsmodels(flow, order):
    process, numbers = some_process(order)
    origins = np.array([40, 171, 299])
    expected = [oracle(flow[: origin + 1], order).filter([*numbers, 1]).forecast(10) for origin in origins]
    np.testing.assert_allclose(process.forecast(flow, origins, 10), expected, atol=1e-4)


@pytest.mark.parametrize("order", ORDERS[1:], ids=str)
def test_optimum_is_as_good_as_statsmodels(flow, order):
    trend = "c" if order.d + order.D == 0 else None
    with warnings.catch_warnings(record=True):
        theirs = oracle(flow, order, simple_differencing=True, trend=trend).fit(disp=False)
    ours = fit(flow, order)
    assert ours.converged
    assert ours.log_likelihood > theirs.llf - 0.5
    assert ours.aic + 2 * ours.log_likelihood == pytest.approx(theirs.aic + 2 * theirs.llf)


def test_a_rational_transfer_function_is_recovered():
    random = np.random.default_rng(0)
    gas = lfilter([1], [1, -0.8], random.standard_normal(2000))
    noise = lfilter([1], [1, -1.53, 0.63], random.normal(0, 0.24, 2000))
    output = 53 + lfilter([0, 0, 0, -0.53, -0.37, -0.51], [1, -0.56], gas) + noise
    found = fit(output, Order(2, 0, 0), [Input(gas, delay=3, terms=3, decays=True)])
    np.testing.assert_allclose(found.numerators[0], [-0.53, -0.37, -0.51], atol=0.02)
    np.testing.assert_allclose([*found.decays, *found.process.ar], [0.56, 1.53, -0.63], atol=0.04)
    assert found.constant == pytest.approx(53, abs=0.2)


def test_an_input_that_never_varies_gets_no_weight(flow):
    order = Order(1, 1, 1)
    found = fit(flow, order, [Input(np.zeros(len(flow)))])
    assert found.numerators[0] == 0
    assert found.log_likelihood == pytest.approx(fit(flow, order).log_likelihood)
