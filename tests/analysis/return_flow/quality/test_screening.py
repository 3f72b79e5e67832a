from datetime import date

import numpy as np
import pytest
from scipy import stats
from scipy.signal import lfilter
from statsmodels.tsa.statespace.sarimax import SARIMAX

from wcdesk.analysis.return_flow.quality.gaps import fill_gaps, gap_statistics
from wcdesk.analysis.return_flow.quality.records import weather_quality
from wcdesk.analysis.return_flow.quality.screening import gather_evidence, screen
from wcdesk.model.series import DailySeries

DAYS, TRAINING = 600, 420
START = date(2020, 1, 1)


@pytest.fixture
def flow():
    return 5000 + np.random.default_rng(0).uniform(-100, 100, DAYS)


def screened(flow, rain=None, neighbours=(), decided=(), replace_all=False):
    evidence = gather_evidence(np.full(DAYS, np.nan) if rain is None else rain, neighbours)
    return screen(flow, TRAINING, evidence, np.isin(np.arange(DAYS), decided), replace_all)


def test_gap_statistics():
    gaps = gap_statistics(np.array([1, np.nan, 2, np.nan, np.nan, np.nan, 3, 4]))
    assert (gaps.count, gaps.share, gaps.longest) == (4, 50, 3)


def test_gaps_are_filled_in_stages_and_only_forward_after_training():
    flow = 5000 + lfilter([1, -0.5], [1, -1], np.random.default_rng(2).normal(0, 50, DAYS))
    flow[[50, 200, 201, 202, 500]] = np.nan
    filled, methods = fill_gaps(flow, TRAINING)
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
    filled, methods = fill_gaps(flow, TRAINING)
    assert set(methods.values()) == {"last"}
    assert (filled[60:63] == flow[59]).all()


@pytest.mark.parametrize("day", [200, 500])
@pytest.mark.parametrize("factor", [0.5, 2])
def test_one_spike_flags_one_day_and_is_kept_for_review(flow, day, factor):
    flow[day] *= factor
    result = screened(flow)
    assert result.outcomes == {day: "review"}
    assert result.filled[day] == flow[day]


@pytest.mark.parametrize("day", [200, 500])
def test_a_peak_is_explained_by_rain_or_neighbours_and_is_a_fault_without(flow, day):
    flow[day] *= 8
    dry, wet = np.zeros(DAYS), np.zeros(DAYS)
    wet[day - 1] = 60
    assert screened(flow, rain=wet, neighbours=[flow / 3]).outcomes == {day: "rain"}
    assert screened(flow, rain=wet).outcomes == {day: "review"}  # Far beyond any flow before it.
    assert screened(np.minimum(flow, 7000), rain=wet).outcomes == {day: "rain"}
    assert screened(flow, rain=dry, neighbours=[flow / 3]).outcomes == {day: "neighbours"}
    assert screened(flow).outcomes == {day: "review"}
    assert screened(flow, rain=dry).outcomes == {day: "replaced"}
    assert screened(flow, rain=dry, decided=[day]).outcomes == {day: "decided"}
    as_in_the_paper = screened(flow, rain=wet, replace_all=True)
    assert as_in_the_paper.filled[day] < 5100
    assert np.isnan(as_in_the_paper.measured[day])


def test_clear_faults_are_replaced(flow):
    flow[100], flow[150:153], flow[251:257], flow[500] = -6e6, 0, flow[250], 4e6
    result = screened(flow)
    replaced = {flag.day: flag.rules for flag in result.quality(START).flags if flag.outcome == "replaced"}
    assert list(replaced.values()) == [("negative",), *[("zero",)] * 3, *[("stuck",)] * 6, ("jump",)]
    assert 4800 < result.filled.min() < result.filled.max() < 5200


def test_a_batch_plants_zeros_and_a_coarse_meters_repeats_are_true(flow):
    batches = np.where(np.arange(DAYS) % 7 == 6, 0, flow)
    for values in (batches, (flow / 150).round() * 150):
        assert "replaced" not in screened(values).outcomes.values()


def test_statistics_before_and_after_equal_scipy(flow):
    flow[100] = -1000
    result = screened(flow)
    quality = result.quality(START)
    for moments, values in ((quality.before, flow), (quality.after, result.filled)):
        expected = values.mean(), values.std(ddof=1), stats.skew(values), stats.kurtosis(values)
        assert tuple(moments.model_dump().values()) == pytest.approx(expected)


def test_rain_is_neither_screened_nor_filled():
    quality = weather_quality("rain", DailySeries(start=START, values=[0, 0, 300, None, 0, -99]))
    assert [flag.value for flag in quality.flags] == [-99]
    assert (quality.gaps.count, quality.fills) == (1, ())
