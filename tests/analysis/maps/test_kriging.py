"""The equations and variograms against the textbook's slow ways."""

from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import curve_fit
from scipy.spatial.distance import cdist

from wcdesk.analysis.maps.kriging import Kriging
from wcdesk.analysis.maps.variogram import fit_sum_metric, fit_variogram, sample_variogram
from wcdesk.model.studies.maps import SampleVariogram, SumMetric, Variogram

RANDOM = np.random.default_rng(0)
XY, TARGETS = RANDOM.random((30, 2)) * 9000, RANDOM.random((200, 2)) * 9000
VALUES = RANDOM.normal(size=30) + np.sin(XY[:, 0] / 1500)
RISES = {
    "spherical": lambda h: np.where(h < 1, 1.5 * h - 0.5 * h**3, 1),
    "exponential": lambda h: 1 - np.exp(-h),
    "gaussian": lambda h: 1 - np.exp(-(h**2)),
}
SUM_METRIC = SumMetric(
    space=Variogram(sill=2, range=3000),
    time=Variogram(sill=9, range=4),
    joint=Variogram(sill=3, range=6000),
    nugget=0.5,
    metres_per_day=1500,
)


def sum_metric(h, u):
    rise = RISES["spherical"]
    return 2 * rise(h / 3000) + 9 * rise(u / 4) + 3 * rise(np.hypot(h, 1500 * u) / 6000) + 0.5 * (h + u > 0)


def textbook(gamma, points, values, targets, terms=lambda at: np.ones((len(at), 1))):
    """The bordered system in semivariances, with Lagrange multipliers."""
    border = terms(points)
    left = np.block([[gamma(points, points), border], [border.T, np.zeros((border.shape[1],) * 2)]])
    right = np.vstack([gamma(points, targets), terms(targets).T])
    weights = np.linalg.solve(left, right)
    return np.array([values @ weights[: len(points)], (weights * right).sum(axis=0)])


@pytest.mark.parametrize("shape", RISES)
@pytest.mark.parametrize("degree", [0, 1])
def test_space(shape, degree):
    def gamma(a, b):
        return 0.2 * (cdist(a, b) > 0) + 1.5 * RISES[shape](cdist(a, b) / 2500)

    def terms(at):
        return np.c_[np.ones(len(at)), at[:, : 2 * degree] / 1000]

    kriging = Kriging(Variogram(shape=shape, nugget=0.2, sill=1.5, range=2500), XY, terms(XY))
    targets = np.vstack([TARGETS, XY[:2]])
    expected = textbook(gamma, XY, VALUES, targets, terms)
    assert np.array(kriging.predict(VALUES, targets, terms(targets))) == pytest.approx(expected, abs=1e-9)
    alone = [textbook(gamma, np.delete(XY, k, 0), np.delete(VALUES, k), XY[[k]], terms) for k in range(30)]
    errors, variances = kriging.leave_one_out(VALUES)
    assert np.array([VALUES + errors, variances]) == pytest.approx(np.hstack(alone), abs=1e-9)


def test_space_time_with_a_whole_station_left_out():
    def gamma(a, b):
        return sum_metric(cdist(a[:, :2], b[:, :2]), cdist(a[:, 2:], b[:, 2:]))

    points = np.c_[np.tile(XY, (4, 1)), np.repeat(range(4), 30)]
    values, targets = np.random.default_rng(1).normal(size=120), np.c_[TARGETS, np.full(200, 2)]
    kriging = Kriging(SUM_METRIC, points)
    assert np.array(kriging.predict(values, targets)) == pytest.approx(
        textbook(gamma, points, values, targets)
    )
    own = np.arange(7, 120, 30)
    expected = textbook(gamma, np.delete(points, own, 0), np.delete(values, own), points[own])
    assert np.array(kriging.leave_out(values, own)) == pytest.approx(expected)


def test_the_sample_variogram_counts_every_pair_once():
    table = np.random.default_rng(2).normal(size=(3, 30))
    table[1, 4] = np.nan
    width, squares = 0.33333 * np.hypot(*np.ptp(XY, axis=0)) / 15, {}
    for (day, one), (later, other) in combinations(np.argwhere(~np.isnan(table)), 2):
        if (band := np.ceil(np.hypot(*(XY[one] - XY[other])) / width)) <= 15:
            squares.setdefault((later - day, band), []).append((table[day, one] - table[later, other]) ** 2)
    sample = sample_variogram(XY, table, most_lag=14)
    assert list(sample.pairs) == [len(squares[key]) for key in sorted(squares)]
    assert sample.gamma == pytest.approx([np.mean(squares[key]) / 2 for key in sorted(squares)])


@pytest.mark.parametrize("shape", RISES)
def test_the_fit_is_weighted_least_squares(shape):
    def curve(h, nugget, sill, reach):
        return nugget + sill * RISES[shape](h / reach)

    distance, pairs = np.arange(1, 16) * 100.0, np.arange(50, 500, 30)
    gamma = curve(distance, 0.1, 0.6, 600) + np.random.default_rng(3).normal(0, 0.01, 15)
    found = fit_variogram(
        SampleVariogram(lag=np.zeros(15), distance=distance, gamma=gamma, pairs=pairs), shape
    )
    expected = curve_fit(curve, distance, gamma, (0.1, 0.6, 600), sigma=distance / np.sqrt(pairs))[0]
    assert (found.nugget, found.sill, found.range) == pytest.approx(expected, rel=1e-3)


def test_a_sum_metric_model_is_recovered():
    lag, distance = (axis.ravel()[1:] for axis in np.meshgrid(np.arange(15.0), np.arange(16) * 500.0))
    sample = SampleVariogram(lag=lag, distance=distance, gamma=sum_metric(distance, lag), pairs=np.ones(239))
    found = fit_sum_metric(sample, "spherical")
    ours = found.nugget, found.space.sill, found.time.sill, found.time.range, found.metres_per_day
    assert ours == pytest.approx((0.5, 2, 9, 4, 1500), rel=0.05)
