import numpy as np
import pytest

from wcdesk.analysis.stats.joint.conditional import Conditional
from wcdesk.analysis.stats.joint.fitting import fit


def sites_with_a_common_course(sites):
    """Three recorded years, a gap and a year that no site has."""
    random = np.random.default_rng(0)
    course = 0.3 * np.cos(np.arange(48) * np.pi / 6) + random.normal(0, 0.1, 48)
    values = np.exp(random.normal(6, 1, (sites, 1)) + course + random.normal(0, 0.05, (sites, 48)))
    values[:, 36:] = values[0, 20:23] = np.nan
    return values


@pytest.mark.parametrize("sites", [1, 90])
def test_draws_keep_the_records_and_agree_with_the_quantiles(sites):
    values = sites_with_a_common_course(sites)
    given, levels = Conditional(fit(values), values[:3]), np.array([0.1, 0.5, 0.9])
    draws, blank = given.draws(4000), np.isnan(values[:3])
    assert (draws[:, ~blank] == values[:3][~blank]).all()
    assert (
        pytest.approx(given.quantiles(blank, levels), rel=0.03)
        == np.quantile(draws[:, blank], levels, axis=0).T
    )
    assert (
        pytest.approx(given.sum_quantiles(blank * 1.0, levels), rel=0.03)
        == np.quantile((draws * blank).sum(axis=2), levels, axis=0).T
    )


def test_sites_move_together_in_months_that_none_has_recorded():
    values = sites_with_a_common_course(30)
    logs = np.log(Conditional(fit(values), values).draws(500))
    assert np.corrcoef(logs[:, 1, 40], logs[:, 2, 40])[0, 1] > 0.5
