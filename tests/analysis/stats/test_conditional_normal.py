import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

from wcdesk.analysis.stats.joint.normal import ConditionalNormal, MissingPatterns


@given(st.integers(0, 1000), st.floats(0, 0.9))
def test_any_pattern_of_blanks_gives_the_textbook_conditional(seed, share):
    random = np.random.default_rng(seed)
    root = random.normal(size=(12, 14))
    covariance, rows, blank = root @ root.T, random.normal(size=(6, 12)), random.random((6, 12)) < share
    blank[:, :2], blank[1] = False, blank[0] & (np.arange(12) > 1)
    found = ConditionalNormal(covariance, np.where(blank, np.nan, rows), MissingPatterns(blank))
    (means, variances), weights = found.given_the_others(), random.random((6, 12))

    def textbook(row, wanted, known):
        gain = covariance[np.ix_(wanted, known)] @ np.linalg.inv(covariance[np.ix_(known, known)])
        return gain @ row[known], covariance[np.ix_(wanted, wanted)] - gain @ covariance[
            np.ix_(known, wanted)
        ]

    summed = np.zeros((12, 12))
    for at, (row, gone) in enumerate(zip(rows, blank, strict=True)):
        mean, spread = textbook(row, gone, ~gone)
        summed[np.ix_(gone, gone)] += weights[at, 0] * spread
        assert means[at, gone] == pytest.approx(mean)
        assert variances[at, gone] == pytest.approx(np.diag(spread))
        assert found.variance_of_sum(weights)[at] == pytest.approx(
            weights[at, gone] @ spread @ weights[at, gone]
        )
        first = np.arange(12) == 0
        mean, spread = textbook(row, first, ~gone & ~first)
        assert (means[at, 0], variances[at, 0]) == pytest.approx((mean[0], spread[0, 0]))
        density = multivariate_normal(cov=covariance[np.ix_(~gone, ~gone)]).logpdf(row[~gone])
        terms = found.distance[at] + found.log_determinant[at] + (~gone).sum() * np.log(2 * np.pi)
        assert -terms / 2 == pytest.approx(density)
    assert found.summed_covariance(weights[:, 0]) == pytest.approx(summed)
