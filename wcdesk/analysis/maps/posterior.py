"""Kriging averaged over all the variograms that the stations allow (Bayesian kriging; Diggle and Ribeiro).

    values ~ N(drift b, s2 ((1 - g) R(range) + g I))

With a flat prior on b and 1/s2 on s2, both integrate out and leave the restricted likelihood (REML) of the
range and the nugget's share g, which is evaluated on a grid. In the eigenvectors of R every g is a diagonal
matrix, so a range costs one decomposition. Leaving a station out changes the likelihood by a known factor,
so validation refits the variogram exactly at no further cost.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import softmax

from wcdesk.analysis.maps.covariance import correlation, distances
from wcdesk.model.studies.maps import Shape, Variogram
from wcdesk.model.value import Floats

RANGES = 14
NUGGET_SHARES = np.array([0.0002, 0.002, 0.01, 0.025, 0.05, *np.arange(0.1, 0.99, 0.1), 0.98])
SHARE_PRIOR = np.gradient(NUGGET_SHARES)  # Uniform from 0 to 1.
PRACTICAL_RANGE = {"spherical": 1.0, "exponential": 3.0, "gaussian": 3**0.5}
"""Where the correlation has fallen to 5% or less, in ranges."""
USUAL_REACH, REACH_SPREAD = 2.0, 1.0
"""The practical range's log-normal prior: its median in median distances between stations, and its sigma."""
MAX_SCREENED, RANGES_KEPT = 300, 2
"""A larger network tries every range on this many of its stations, and keeps the likeliest."""
NEGLIGIBLE = 1e-3
CELLS_AT_ONCE = 500


@dataclass(frozen=True)
class _Range:
    """One range under every nugget share. From `weights` on, the first axis is the share's."""

    metres: float
    vectors: Floats
    weights: Floats
    """The inverse eigenvalues of the correlation matrix."""
    factor: Floats
    """Times its transpose, the covariance of the drift's coefficients."""
    gain: Floats
    """Takes rotated values to the drift's coefficients, in units of `factor`."""
    log_weight: Floats
    """The prior, and the part of the likelihood that does not depend on the values."""

    def squares(self, rotated: Floats) -> Floats:
        """The residual sum of squares, for each share and each row of `rotated`."""
        return np.maximum(self.weights @ rotated.T**2 - ((rotated @ self.gain) ** 2).sum(axis=2), 1e-200)


@lru_cache(maxsize=RANGES + RANGES_KEPT)
def _eigen(places: bytes, shape: Shape, metres: float) -> tuple[Floats, Floats]:
    """Cached, because a network's dates and trends all need the same ones."""
    xy = np.frombuffer(places).reshape(-1, 2)
    roots, vectors = np.linalg.eigh(correlation(shape, distances(xy, xy) / metres))
    return np.maximum(roots, 0), vectors


def _range_prior(xy: Floats, shape: Shape) -> dict[float, float]:
    """Log-probabilities by range, from the stations' spacing to well beyond their extent."""
    apart = distances(xy, xy)
    usual = USUAL_REACH * np.median(apart[np.triu_indices(len(xy), 1)])
    reaches = np.geomspace(np.median(np.sort(apart)[:, 1]), 8 * usual, RANGES)
    return {r / PRACTICAL_RANGE[shape]: -0.5 * (np.log(r / usual) / REACH_SPREAD) ** 2 for r in reaches}


class Posterior:
    def __init__(
        self, xy: Floats, values: Floats, drift: Floats, shape: Shape, prior: dict[float, float] | None = None
    ) -> None:
        """`drift` has a column for each term of the trend, and one of them is constant."""
        self.xy, self.values, self.shape = xy, values, shape
        basis, strengths, axes = np.linalg.svd(drift, full_matrices=False)
        kept = strengths > 1e-8 * strengths[0]  # Stations in a row cannot tell every term apart.
        self._to_basis, self._freedom = axes[kept].T / strengths[kept], len(xy) - kept.sum()
        prior = prior or _range_prior(xy, shape)
        if len(xy) > MAX_SCREENED:
            some = np.random.default_rng(0).permutation(len(xy))[:MAX_SCREENED]
            odds = Posterior(xy[some], values[some], drift[some], shape, prior).probability.sum(axis=1)
            likeliest = np.array(list(prior))[np.argsort(odds)[-RANGES_KEPT:]]
            prior = {metres: prior[metres] for metres in likeliest}
        self._ranges = [self._range(metres, log_prior, basis[:, kept]) for metres, log_prior in prior.items()]
        self._centred = values - values.mean()
        self._squares = np.array([r.squares(self._centred[None] @ r.vectors)[:, 0] for r in self._ranges])
        log_weight = np.array([each.log_weight for each in self._ranges])
        self.probability: Floats = softmax(log_weight - self._freedom / 2 * np.log(self._squares))
        """By range and nugget share."""

    def _range(self, metres: float, log_prior: float, basis: Floats) -> _Range:
        roots, vectors = _eigen(np.asarray(self.xy, float).tobytes(), self.shape, metres)
        weights = 1 / (np.outer(1 - NUGGET_SHARES, roots) + NUGGET_SHARES[:, None])
        drift = vectors.T @ basis
        weighted = weights[:, :, None] * drift
        root = np.linalg.cholesky(drift.T @ weighted)
        factor = np.linalg.inv(root).mT
        log_weight = np.log(weights).sum(axis=1) / 2 - np.log(np.diagonal(root, 0, 1, 2)).sum(axis=1)
        log_weight += log_prior + np.log(SHARE_PRIOR)
        return _Range(metres, vectors, weights, factor, weighted @ factor, log_weight)

    def _variogram(self, index: int, chi_square: float) -> Variogram:
        row, share = divmod(index, len(NUGGET_SHARES))
        variance, nugget = self._squares[row, share] / chi_square, NUGGET_SHARES[share]
        metres = self._ranges[row].metres
        return Variogram(
            shape=self.shape, nugget=variance * nugget, sill=variance * (1 - nugget), range=metres
        )

    @property
    def likeliest(self) -> Variogram:
        return self._variogram(int((self.probability / SHARE_PRIOR).argmax()), self._freedom)

    def draws(self, count: int) -> list[Variogram]:
        random = np.random.default_rng(0)
        picks = random.choice(self.probability.size, count, p=self.probability.ravel())
        return list(map(self._variogram, picks, random.chisquare(self._freedom, count)))

    def predict(self, targets: Floats, drift: Floats) -> tuple[Floats, Floats]:
        """The mean and variance of the mixture of Student's t distributions. A station keeps its reading."""
        parts = [
            self._predict(targets[start : start + CELLS_AT_ONCE], drift[start : start + CELLS_AT_ONCE])
            for start in range(0, len(targets), CELLS_AT_ONCE)
        ]
        estimates, variances = np.hstack(parts)
        return estimates, variances

    def _predict(self, targets: Floats, drift: Floats) -> Floats:
        apart, terms = distances(targets, self.xy), drift @ self._to_basis
        likely = self.probability > NEGLIGIBLE * self.probability.max()
        means, variances = [], []
        for row in np.flatnonzero(likely.any(axis=1)):
            each = self._ranges[row]
            near = correlation(self.shape, apart / each.metres) @ each.vectors
            rotated, shares = self._centred @ each.vectors, likely[row]
            sill, weights, gain = 1 - NUGGET_SHARES[shares, None], each.weights[shares], each.gain[shares]
            unmet = terms @ each.factor[shares] - sill[:, :, None] * (near @ gain)
            means.append(
                sill * ((weights * rotated) @ near.T) + np.einsum("gtp,gp->gt", unmet, rotated @ gain)
            )
            left = 1 - sill**2 * (weights @ near.T**2) + (unmet**2).sum(axis=2)
            variances.append(left * self._squares[row, shares, None] / (self._freedom - 2))
        odds = self.probability[likely][:, None]
        estimate, variance = _mixed(odds / odds.sum(), np.vstack(means), np.vstack(variances))
        on_station, reading = apart.min(axis=1) == 0, self.values[apart.argmin(axis=1)]
        return np.where(on_station, [reading, 0 * reading], [estimate + self.values.mean(), variance])

    def leave_one_out(self, values: Floats) -> tuple[Floats, Floats]:
        """Each station's error and variance, with the variogram and the drift fitted to the others.

        `values` has one row, or a row for each station to be used when that station is left out.
        """
        centred, errors, variances, log_odds = values - values.mean(), [], [], []
        for each in self._ranges:
            rotated = centred @ each.vectors
            squares, scores, leverage = each.squares(rotated), rotated @ each.gain, each.vectors @ each.gain
            precision = np.maximum(each.weights @ each.vectors.T**2 - (leverage**2).sum(axis=2), 1e-12)
            pull = each.weights @ (each.vectors * rotated).T - (leverage * scores).sum(axis=2)
            rest = np.maximum(squares - pull**2 / precision, 1e-12 * squares)
            errors.append(-pull / precision)
            variances.append(rest / precision / (self._freedom - 3))
            log_odds.append(
                each.log_weight[:, None] - (np.log(precision) + (self._freedom - 1) * np.log(rest)) / 2
            )
        return _mixed(softmax(np.vstack(log_odds), axis=0), np.vstack(errors), np.vstack(variances))


def _mixed(probability: Floats, means: Floats, variances: Floats) -> tuple[Floats, Floats]:
    mean = (probability * means).sum(axis=0)
    return mean, (probability * (np.maximum(variances, 0) + (means - mean) ** 2)).sum(axis=0)
