"""The covariance that few sites are shrunk towards: a sum of the plain ways in which usage varies."""

import numpy as np

from wcdesk.model.value import Bools, Floats, Ints

PRIOR_WEIGHT = 0.5  # Each part's prior variance counts as this many observations, to steady a short record.


class VarianceComponents:
    """Over some months, counted from a January."""

    def __init__(self, months: Ints) -> None:
        apart = np.abs(months[:, None] - months)
        same_month = apart % 12 == 0
        same_season = np.exp(-4 * np.sin(np.pi * apart / 12) ** 2)
        fading = 0.7 ** (apart / 12)
        parts = [
            (np.ones(apart.shape), 1.0),  # the site's level
            (apart == 0, 0.002),  # noise
            (0.5**apart, 0.002),  # spells of a month or two
            (0.85**apart, 0.002),  # spells of half a year
            (0.98**apart, 0.01),  # drift
            (same_month, 0.002),  # the site's own seasons, sharp or smooth, lasting or fading
            (same_season, 0.02),
            (same_month * fading, 0.001),
            (same_season * fading, 0.002),
        ]
        self.shapes = np.array([shape for shape, variance in parts], dtype=float)
        self.prior = np.array([variance for shape, variance in parts])

    def covariance(self, variances: Floats) -> Floats:
        return np.tensordot(variances, self.shapes, 1)

    def fitted(self, scatter: Floats, sites: float, start: Floats, rounds: int = 20) -> Floats:
        """The parts' variances for a sample covariance, by the MM algorithm for variance components."""
        variances, shapes = start, self.shapes.reshape(len(start), -1)
        for _ in range(rounds):
            precision = np.linalg.inv(self.covariance(variances))
            seen, expected = shapes @ (precision @ scatter @ precision).ravel(), shapes @ precision.ravel()
            weight = PRIOR_WEIGHT / sites / variances
            variances = variances * np.sqrt((seen + weight * self.prior / variances) / (expected + weight))
        return variances

    def extrapolation(self, variances: Floats, known: Bools) -> tuple[Floats, Floats]:
        """The matrix that carries the known months over to all months, and the covariance left over."""
        covariance = self.covariance(variances)
        carry: np.ndarray = np.linalg.solve(covariance[np.ix_(known, known)], covariance[known])
        return carry, covariance - covariance[:, known] @ carry
