"""The shipped weights on plants whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter

from wcdesk.analysis.return_flow.evaluation import quantiles
from wcdesk.analysis.return_flow.forecasters.network.features import CALENDAR_MARGIN, MAX_LEAD, Observations
from wcdesk.analysis.return_flow.forecasters.network.predictor import WEIGHTS, Predictor, day_ahead

DAYS = 500
WEEK = np.array([1.02, 1.02, 1.02, 1.02, 1.02, 0.98, 0.9])


@pytest.fixture(scope="module")
def plant():
    """1,000 m3/d in dry weather. A millimetre brings 15 m3 that day, and half as much each day after."""
    random = np.random.default_rng(1)
    rain = (random.random(DAYS) < 0.25) * random.gamma(0.8, 14, DAYS)
    rain[-15:] = 0
    flow = 1000 * WEEK[np.arange(DAYS) % 7] + lfilter([15], [1, -0.5], rain)
    return Observations(flow * random.lognormal(0, 0.02, DAYS), rain, np.zeros(DAYS + CALENDAR_MARGIN), 0)


def coming(seen, rain=(0,) * 7):
    return Predictor(seen).quantiles(np.array([len(seen.flow) - 1]), np.array([rain], float))[0]


def ending(plant, factors):
    flow = plant.flow.copy()
    flow[-len(factors) :] *= factors
    return replace(plant, flow=flow)


def test_it_learns_the_week_and_the_rain_response_from_the_record(plant):
    dry, wet = (quantiles.median(coming(plant, [0, mm, 0, 0, 0, 0, 0])) for mm in (0, 30))
    np.testing.assert_allclose(dry, 1000 * WEEK[np.arange(DAYS, DAYS + 7) % 7], rtol=0.025)
    np.testing.assert_allclose((wet - dry)[:5], [0, 450, 225, 112, 56], atol=50)


def test_unknown_rain_lifts_the_mean_above_the_median_and_volumes_are_unbiased(plant):
    origins = np.arange(100, DAYS - 22)
    forecast = Predictor(plant).quantiles(origins, np.full((len(origins), 7), np.nan))
    volume = plant.flow[origins[:, None] + np.arange(1, 8)].sum()
    assert quantiles.median(forecast).sum() < 0.97 * volume
    assert quantiles.expected(forecast).sum() == pytest.approx(volume, rel=0.03)


@pytest.mark.parametrize("slip", [10, 0.1])
def test_a_slipped_digit_on_the_last_day_is_not_believed(plant, slip):
    sound, typo = (quantiles.median(coming(seen)).mean() for seen in (plant, ending(plant, [slip])))
    assert typo == pytest.approx(sound, rel=0.03)


@pytest.mark.parametrize("step", [1.4, 0.6])
def test_a_step_is_followed_within_a_week(plant, step):
    before, after = (quantiles.median(coming(seen)).mean() for seen in (plant, ending(plant, [step] * 7)))
    assert np.log(after / before) == pytest.approx(np.log(step), rel=0.2)


def test_a_shut_plant_stays_shut_and_a_restarted_one_runs(plant):
    assert quantiles.median(coming(ending(plant, [0] * 10)))[0] == 0
    assert quantiles.median(coming(ending(plant, [0] * 40 + [1] * 3)))[0] == pytest.approx(1020, rel=0.1)


def test_the_unit_of_flow_does_not_matter(plant):
    np.testing.assert_allclose(coming(replace(plant, flow=plant.flow / 800)) * 800, coming(plant), rtol=1e-6)


@pytest.mark.parametrize("days", [20, 130, 400])
def test_later_days_change_nothing(plant, days):
    cut = replace(plant, flow=plant.flow[:days], rain=plant.rain[:days])
    np.testing.assert_allclose(day_ahead(cut), day_ahead(plant)[:days], rtol=1e-9)


@pytest.mark.parametrize(
    "flow",
    [
        [5.0] * 40,
        [0.0] * 20 + [7.0] * 20,
        [np.nan] * 30 + [3.0] + [np.nan] * 9,
        [0.0, 0.0, 90.0] * 13 + [0.0],
        [1e-3, 1e7, -4.0, np.nan] * 10,
    ],
)
def test_any_record_gives_ordered_quantiles_at_every_lead(flow):
    seen = Observations(np.array(flow), np.full(40, np.nan), np.zeros(40 + CALENDAR_MARGIN), 3)
    forecast = coming(seen, [2000] + [np.nan] * (MAX_LEAD - 1))
    assert np.isfinite(forecast).all() and (forecast >= 0).all() and (np.diff(forecast) >= 0).all()


def test_the_weights_are_small():
    assert WEIGHTS.stat().st_size < 10e6
