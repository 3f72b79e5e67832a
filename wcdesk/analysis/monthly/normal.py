"""The conditional multivariate normal, for many rows with any pattern of blanks at once."""

from dataclasses import dataclass

import numpy as np

from wcdesk.model.value import Bools, Floats, Ints


@dataclass(frozen=True)
class Holes:
    """Rows with equally many blanks, so that their small systems are solved in one call."""

    rows: Ints
    patterns: Ints
    """The blank columns of each distinct pattern."""
    pattern_of: Ints

    @property
    def cells(self) -> tuple[Ints, Ints]:
        return self.rows[:, None], self.patterns[self.pattern_of]


class Blanks:
    def __init__(self, mask: Bools) -> None:
        self.mask = mask
        counts = mask.sum(axis=1)
        self.recorded = mask.shape[1] - counts
        self.holes = []
        for count in np.unique(counts[counts > 0]):
            rows = np.flatnonzero(counts == count)
            packed = np.ascontiguousarray(np.packbits(mask[rows], axis=1))
            keys = packed.view(f"V{packed.shape[1]}").ravel()
            first, pattern_of = np.unique(keys, return_index=True, return_inverse=True)[1:]
            self.holes.append(Holes(rows, np.nonzero(mask[rows[first]])[1].reshape(-1, count), pattern_of))


class Conditional:
    """Each row's blanks given its recorded cells, under a normal distribution with mean zero.

    Working from the precision matrix leaves a system only as large as the row has blanks.
    """

    def __init__(self, covariance: Floats, residuals: Floats, blanks: Blanks) -> None:
        self.blanks = blanks
        self.precision = np.linalg.inv(covariance)
        self.means = np.where(blanks.mask, 0.0, residuals)
        """The residuals, with conditional means in the blanks."""
        self.log_determinant = np.full(len(residuals), np.linalg.slogdet(covariance)[1])
        """Of the recorded cells' covariance."""
        self.covariances = []
        """Among the blanks, by pattern, for each of `blanks.holes`."""
        pull = self.means @ self.precision
        for holes in blanks.holes:
            block = self.precision[holes.patterns[:, :, None], holes.patterns[:, None, :]]
            inverse, cells = np.linalg.inv(block), holes.cells
            self.means[cells] = -np.einsum("nij,nj->ni", inverse[holes.pattern_of], pull[cells])
            roots = np.einsum("nii->ni", np.linalg.cholesky(block))
            self.log_determinant[holes.rows] += 2 * np.log(roots).sum(axis=1)[holes.pattern_of]
            self.covariances.append(inverse)
        self.pull = self.means @ self.precision
        self.distance = np.einsum("ni,ni->n", self.pull, self.means)
        """The squared Mahalanobis distance of the recorded cells."""

    def summed_covariance(self, weights: Floats) -> Floats:
        """The weighted sum over rows of the blanks' covariance: what the means alone leave out."""
        size = len(self.precision)
        total = np.zeros(size * size)
        for holes, covariance in zip(self.blanks.holes, self.covariances, strict=True):
            weighted = covariance * np.bincount(holes.pattern_of, weights[holes.rows])[:, None, None]
            places = holes.patterns[:, :, None] * size + holes.patterns[:, None, :]
            total += np.bincount(places.ravel(), weighted.ravel(), size * size)
        return total.reshape(size, size)

    def variance_of_sum(self, weights: Floats) -> Floats:
        """For each row, the variance of the weighted sum of its blanks."""
        variance = np.zeros(len(weights))
        for holes, covariance in zip(self.blanks.holes, self.covariances, strict=True):
            part = weights[holes.cells]
            variance[holes.rows] = np.einsum("ni,nij,nj->n", part, covariance[holes.pattern_of], part)
        return variance

    def given_the_others(self) -> tuple[Floats, Floats]:
        """Every cell's mean and variance given the row's other recorded cells, be it blank or recorded."""
        sharpness = np.tile(np.diag(self.precision), (len(self.means), 1))
        for holes, covariance in zip(self.blanks.holes, self.covariances, strict=True):
            links = self.precision[holes.patterns]
            sharpness[holes.rows] -= (covariance @ links * links).sum(axis=1)[holes.pattern_of]
            sharpness[holes.cells] = 1 / np.einsum("nii->ni", covariance)[holes.pattern_of]
        return self.means - self.pull / sharpness, 1 / sharpness
