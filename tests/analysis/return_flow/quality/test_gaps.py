import numpy as np
from scipy.signal import lfilter
from statsmodels.tsa.statespace.sarimax import SARIMAX

from wcdesk.analysis.return_flow.quality.gaps import fill_gaps, gap_statistics

DAYS, TRAINING = 600, 420


def test_gap_statistics():
    gaps = gap_statistics(np.array([1, np.nan, 2, np.nan, np.nan, np.nan, 3, 4]))
    assert (gaps.count, gaps.share, gaps.longest) == (4, 50, 3)


def test_gaps_are_filled_in_stages_and_only_forward_after_training():
    flow = 5000 + lfilter([1, -0.5], [1, -1], np.random.default_rng(2).normal(0, 50, DAYS))
    flow[[50, 200, 201, 202, 500]] = np.nan
    filled, methods = fill_gaps(flow, TRAINING, np.ones(DAYS, int))
    assert methods == {50: "linear", 200: "arima", 201: "arima", 202: "arima", 500: "last"}
    assert (filled[50], filled[500]) == ((flow[49] + flow[51]) / 2, flow[499])
    smoothed = (
        SARIMAX(flow[:TRAINING], order=(0, 1, 1)).smooth([-0.5, 2500]).smoother_results.smoothed_forecasts[0]
    )
    np.testing.assert_allclose(filled[200:203], smoothed[200:203], atol=10)


def test_a_gap_takes_the_last_value_where_the_residuals_are_not_white():
    flow = (
        5000
        + 400 * (np.arange(DAYS) % 5 == 0)
        + np.random.default_rng(0).normal(0, 150, DAYS) * (np.arange(DAYS) > 150)
    )
    flow[60:63] = np.nan
    filled, methods = fill_gaps(flow, TRAINING, np.ones(DAYS, int))
    assert set(methods.values()) == {"last"}
    assert (filled[60:63] == flow[59]).all()
