"""The kriging equations, factored once for any number of targets and for validation."""

from functools import cached_property

import numpy as np
from scipy.linalg import cholesky
from scipy.linalg.blas import dtrmm
from scipy.linalg.lapack import dtrtri

from wcdesk.analysis.maps.covariance import Model, between, total_sill
from wcdesk.model.value import Floats, Ints

COVARIANCES_AT_ONCE = 60_000  # Small enough to stay in the processor's cache.


class Kriging:
    """Ordinary kriging, or universal kriging when `drift` has a column for each term of a trend."""

    def __init__(self, model: Model, points: Floats, drift: Floats | None = None) -> None:
        self.model, self.points = model, points
        self._whiten = dtrtri(cholesky(between(model, points, points), lower=True), lower=True)[0]
        # An orthonormal basis of the whitened drift, without the terms that the stations cannot tell apart.
        basis, strengths, axes = np.linalg.svd(
            self._whiten @ _or_constant(drift, points), full_matrices=False
        )
        kept = strengths > 1e-10 * strengths[0]
        self._basis, self._to_basis = basis[:, kept], axes[kept].T / strengths[kept]

    def predict(self, values: Floats, targets: Floats, drift: Floats | None = None) -> tuple[Floats, Floats]:
        """Estimates and their variances. `values` may have a column for each of several data sets."""
        white, terms = self._whiten @ values, _or_constant(drift, targets) @ self._to_basis
        trend = self._basis.T @ white
        estimates, variances = [], []
        step = max(COVARIANCES_AT_ONCE // len(self.points), 128)
        for start in range(0, len(targets), step):
            near = between(self.model, targets[start : start + step], self.points)
            near = dtrmm(1.0, self._whiten, near.T, lower=True, overwrite_b=True).T
            unmet = terms[start : start + step] - near @ self._basis
            estimates.append(near @ white + unmet @ trend)
            variances.append(np.einsum("ij,ij->i", unmet, unmet) - np.einsum("ij,ij->i", near, near))
        return np.concatenate(estimates), np.maximum(total_sill(self.model) + np.concatenate(variances), 0)

    @cached_property
    def _precision(self) -> Floats:
        lost = self._whiten.T @ self._basis
        return self._whiten.T @ self._whiten - lost @ lost.T

    def leave_one_out(self, values: Floats) -> tuple[Floats, Floats]:
        """Each value's error when estimated from the others, and its variance, in closed form (Dubrule 1983).

        `values` has one row, or a row for each point to be used when that point is left out.
        """
        variances = 1 / np.diag(self._precision)
        return -variances * (self._precision * values).sum(axis=1), variances

    def leave_out(self, values: Floats, rows: Ints) -> tuple[Floats, Floats]:
        """Estimates and variances of rows left out together. The drift is refitted without them."""
        spread = np.linalg.pinv(self._precision[np.ix_(rows, rows)], hermitian=True)
        return values[rows] - spread @ (self._precision[rows] @ values), np.diag(spread)


def _or_constant(drift: Floats | None, points: Floats) -> Floats:
    return np.ones((len(points), 1)) if drift is None else drift
