"""The conditional multivariate normal, for many rows with any pattern of blanks at once."""

from dataclasses import dataclass

import numpy as np

from wcdesk.model.value import Bools, Floats, Ints


def square_root(covariance: Floats) -> Floats:
    """The symmetric root of one matrix or a stack. Unlike Cholesky's, it exists for singular ones."""
    values, vectors = np.linalg.eigh(covariance)
    return (vectors * np.sqrt(values.clip(0))[..., None, :]) @ vectors.swapaxes(-1, -2)


@dataclass(frozen=True)
class PatternGroup:
    """Rows with equally many blanks, so that their small systems are solved in one call."""

    rows: Ints
    patterns: Ints
    """The blank columns of each distinct pattern."""
    pattern_of: Ints

    @property
    def cells(self) -> tuple[Ints, Ints]:
        return self.rows[:, None], self.patterns[self.pattern_of]


class MissingPatterns:
    def __init__(self, mask: Bools) -> None:
        self.mask = mask
        counts = mask.sum(axis=1)
        self.recorded = mask.shape[1] - counts
        self.groups = []
        for count in np.unique(counts[counts > 0]):
            rows = np.flatnonzero(counts == count)
            packed = np.ascontiguousarray(np.packbits(mask[rows], axis=1))
            keys = packed.view(f"V{packed.shape[1]}").ravel()
            first, pattern_of = np.unique(keys, return_index=True, return_inverse=True)[1:]
            self.groups.append(
                PatternGroup(rows, np.nonzero(mask[rows[first]])[1].reshape(-1, count), pattern_of)
            )


class ConditionalNormal:
    """Each row's blanks given its recorded cells, under a normal distribution with mean zero.

    Working from the precision matrix leaves a system only as large as the row has blanks.
    """

    def __init__(self, covariance: Floats, residuals: Floats, blanks: MissingPatterns) -> None:
        self.blanks = blanks
        self.precision = np.linalg.inv(covariance)
        self.means = np.where(blanks.mask, 0.0, residuals)
        """The residuals, with conditional means in the blanks."""
        self.log_determinant = np.full(len(residuals), np.linalg.slogdet(covariance)[1])
        """Of the recorded cells' covariance."""
        self.covariances = []
        """Among the blanks, by pattern, for each of `blanks.groups`."""
        gradient = self.means @ self.precision
        for group in blanks.groups:
            block = self.precision[group.patterns[:, :, None], group.patterns[:, None, :]]
            inverse, cells = np.linalg.inv(block), group.cells
            self.means[cells] = -np.einsum("nij,nj->ni", inverse[group.pattern_of], gradient[cells])
            roots = np.einsum("nii->ni", np.linalg.cholesky(block))
            self.log_determinant[group.rows] += 2 * np.log(roots).sum(axis=1)[group.pattern_of]
            self.covariances.append(inverse)
        self.gradient = self.means @ self.precision
        self.distance = np.einsum("ni,ni->n", self.gradient, self.means)
        """The squared Mahalanobis distance of the recorded cells."""

    def summed_covariance(self, weights: Floats) -> Floats:
        """The weighted sum over rows of the blanks' covariance: what the means alone leave out."""
        size = len(self.precision)
        total = np.zeros(size * size)
        for group, covariance in zip(self.blanks.groups, self.covariances, strict=True):
            weighted = covariance * np.bincount(group.pattern_of, weights[group.rows])[:, None, None]
            places = group.patterns[:, :, None] * size + group.patterns[:, None, :]
            total += np.bincount(places.ravel(), weighted.ravel(), size * size)
        return total.reshape(size, size)

    def variance_of_sum(self, weights: Floats) -> Floats:
        """For each row, the variance of the weighted sum of its blanks."""
        variance = np.zeros(len(weights))
        for group, covariance in zip(self.blanks.groups, self.covariances, strict=True):
            part = weights[group.cells]
            variance[group.rows] = np.einsum("ni,nij,nj->n", part, covariance[group.pattern_of], part)
        return variance

    def noise(self, normals: Floats, less: Floats) -> Floats:
        """Standard normals, draws by rows by columns, given the blanks' covariance minus `less`."""
        noise = np.zeros(normals.shape)
        for group, covariance in zip(self.blanks.groups, self.covariances, strict=True):
            roots = square_root(covariance - less[group.patterns[:, :, None], group.patterns[:, None, :]])
            cells = (slice(None), *group.cells)
            noise[cells] = np.einsum("nij,knj->kni", roots[group.pattern_of], normals[cells])
        return noise

    def given_the_others(self) -> tuple[Floats, Floats]:
        """Every cell's mean and variance given the row's other recorded cells, be it blank or recorded."""
        precisions = np.tile(np.diag(self.precision), (len(self.means), 1))
        for group, covariance in zip(self.blanks.groups, self.covariances, strict=True):
            links = self.precision[group.patterns]
            precisions[group.rows] -= (covariance @ links * links).sum(axis=1)[group.pattern_of]
            precisions[group.cells] = 1 / np.einsum("nii->ni", covariance)[group.pattern_of]
        return self.means - self.gradient / precisions, 1 / precisions
