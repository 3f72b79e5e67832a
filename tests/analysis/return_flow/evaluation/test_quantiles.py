from datetime import date

import numpy as np
import pytest
from scipy.stats import lognorm, norm

from wcdesk.analysis.return_flow.evaluation import quantiles
from wcdesk.analysis.return_flow.forecasters.network.layers import LEVELS
from wcdesk.analysis.return_flow.joint import SHARED, error_scores, joint_samples, lead_correlation

SKEWED = lognorm(0.5, scale=1000)


def test_a_log_normals_mean_and_bounds_are_read_from_its_quantiles():
    levels = SKEWED.ppf(LEVELS)
    assert quantiles.expected(levels) == pytest.approx(SKEWED.mean(), rel=0.006)
    assert quantiles.median(levels) == pytest.approx(1000)
    np.testing.assert_allclose(quantiles.bounds(levels), SKEWED.ppf([0.1, 0.9, 0.025, 0.975]))


def test_normal_scores_and_their_inverse():
    levels, scores = norm(50, 4).ppf(LEVELS), np.array([-2.2, 0, 0.4, 1.9])
    np.testing.assert_allclose(quantiles.at_scores(levels, scores), 50 + 4 * scores)
    np.testing.assert_allclose(quantiles.normal_scores(levels, 50 + 4 * scores), scores, atol=1e-9)


def test_a_mixture_of_normals_with_normal_means_adds_their_variances():
    means = norm(50, 3).ppf((np.arange(200) + 0.5) / 200)
    mixed = quantiles.mixture(means[:, None, None] + norm(0, 4).ppf(LEVELS))
    np.testing.assert_allclose(
        quantiles.bounds(mixed[0]), norm(50, 5).ppf([0.1, 0.9, 0.025, 0.975]), atol=0.1
    )


@pytest.mark.parametrize("correlation", [0.0, 0.8])
def test_a_weeks_sum_spreads_as_the_plants_own_errors_hang_together(correlation):
    truth = correlation + (1 - correlation) * np.eye(7)
    past = np.random.default_rng(0).multivariate_normal(np.zeros(7), truth, 3000)
    days = np.tile(norm(100, 10).ppf(LEVELS), (7, 1))
    scores = error_scores(lead_correlation(past), date(2024, 6, 1), np.ones(14), gauged=True)
    samples = joint_samples(days, days[None], scores)
    np.testing.assert_allclose(np.sort(samples[:, 3]), quantiles.outcomes(days[3]))
    assert samples.sum(axis=1).std() == pytest.approx(10 * np.sqrt(truth.sum()), rel=0.1)


def test_two_plants_share_part_of_their_errors():
    one, other = (error_scores(np.eye(7), date(2024, 6, 1), np.full(14, flow), True) for flow in (1.0, 2.0))
    assert np.corrcoef(one.ravel(), other.ravel())[0, 1] == pytest.approx(SHARED, abs=0.06)
