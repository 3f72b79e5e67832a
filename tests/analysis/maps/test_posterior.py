"""Kriging over the variogram's posterior, against the slow and plain way."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import softmax

from wcdesk.analysis.maps.kriging import Kriging
from wcdesk.analysis.maps.posterior import NUGGET_SHARES, SHARE_PRIOR, Posterior
from wcdesk.model.studies.maps import Variogram

PRIOR = {800.0: -1.0, 2500.0: 0.0, 9000.0: -0.5}


def field(count, seed, reach=3000, nugget=0.2):
    random = np.random.default_rng(seed)
    xy = random.random((count, 2)) * 9000
    covariance = np.exp(-cdist(xy, xy) / reach) + nugget * np.eye(count)
    return xy, 40 + 3 * np.linalg.cholesky(covariance) @ random.normal(size=count)


def terms(xy, degree=0):
    return np.c_[np.ones(len(xy)), xy[:, : 2 * degree] / 1000]


@pytest.mark.parametrize("degree", [0, 1])
def test_it_is_the_mixture_of_krigings_weighted_by_restricted_likelihood(degree):
    xy, values = field(25, 0)
    xy, values, targets, drift = xy[:20], values[:20], xy[20:], terms(xy[:20], degree)
    freedom, logs, moments = 20 - drift.shape[1], [], []
    for reach, log_prior in PRIOR.items():
        for share, odds in zip(NUGGET_SHARES, SHARE_PRIOR, strict=True):
            inverse = np.linalg.inv((1 - share) * np.exp(-cdist(xy, xy) / reach) + share * np.eye(20))
            normal = drift.T @ inverse @ drift
            rest = values - drift @ np.linalg.solve(normal, drift.T @ inverse @ values)
            squares = rest @ inverse @ rest
            determinants = np.linalg.slogdet(inverse)[1] - np.linalg.slogdet(normal)[1]
            logs.append(log_prior + np.log(odds) + (determinants - freedom * np.log(squares)) / 2)
            model = Variogram(shape="exponential", nugget=share, sill=1 - share, range=reach)
            mean, variance = Kriging(model, xy, drift).predict(values, targets, terms(targets, degree))
            moments.append([mean, mean**2 + variance * squares / (freedom - 2)])
    mean, second = np.tensordot(softmax(logs), moments, 1)
    found = Posterior(xy, values, drift, "exponential", PRIOR).predict(targets, terms(targets, degree))
    assert np.array(found) == pytest.approx(np.array([mean, second - mean**2]), rel=2e-3)


@pytest.mark.parametrize("degree", [0, 1])
def test_validation_is_a_fit_without_the_station(degree):
    xy, values = field(15, 1)
    drift = terms(xy, degree)
    rows = values + np.random.default_rng(2).normal(size=(15, 15))
    errors, variances = Posterior(xy, values, drift, "spherical", PRIOR).leave_one_out(rows)
    for left, row in enumerate(rows):
        rest = np.arange(15) != left
        refitted = Posterior(xy[rest], row[rest], drift[rest], "spherical", PRIOR)
        estimate, variance = refitted.predict(xy[[left]], drift[[left]])
        assert (errors[left], variances[left]) == pytest.approx(
            (estimate[0] - row[left], variance[0]), abs=0.03
        )


def test_ten_stations_give_intervals_that_hold():
    held = []
    for seed in range(60):
        xy, values = field(40, seed, reach=500 * (1 + seed % 10))
        posterior = Posterior(xy[:10], values[:10], terms(xy[:10]), "spherical")
        estimate, variance = posterior.predict(xy[10:], terms(xy[10:]))
        held.append(np.abs(estimate - values[10:]) <= 1.96 * np.sqrt(variance))
    assert 0.92 <= np.mean(held) <= 0.98


def test_a_large_network_finds_its_variogram_and_a_station_keeps_its_reading():
    xy, values = field(400, 3, reach=700, nugget=0.25)
    posterior = Posterior(xy, values, terms(xy), "exponential")
    found = posterior.likeliest
    assert (found.nugget, found.sill, found.range) == pytest.approx((2.25, 9, 700), rel=0.4)
    assert np.array_equal(posterior.predict(xy[:3], terms(xy[:3])), [values[:3], np.zeros(3)])
