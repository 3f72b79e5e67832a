"""The random numbers and random processes from which a simulated plant is made."""

import math

import numpy as np
from scipy.signal import lfilter

from wcdesk.analysis.stats.smoothing import YEAR
from wcdesk.model.value import Floats


class Draws:
    """A seeded source of settings, and of series that are `days` long."""

    def __init__(self, generator: np.random.Generator, days: int) -> None:
        self.generator, self.days = generator, days
        self.day = np.arange(days)

    def chance(self, probability: float) -> bool:
        return self.generator.random() < probability

    def uniform(self, low: float, high: float) -> float:
        return low + (high - low) * self.generator.random()

    def log_uniform(self, low: float, high: float) -> float:
        return low * (high / low) ** self.generator.random()

    def normal(self, deviation: float = 1.0) -> float:
        return deviation * self.generator.standard_normal()

    def white_noise(self) -> Floats:
        return self.generator.standard_normal(self.days)

    def red_noise(self, half_life: float) -> Floats:
        """A stationary first-order autoregression of unit variance."""
        retained = 0.5 ** (1 / half_life)
        start = [retained * self.normal()]
        return lfilter([math.sqrt(1 - retained**2)], [1, -retained], self.white_noise(), zi=start)[0]

    def days_with(self, probability: float | Floats) -> np.ndarray:
        return self.generator.random(self.days) < probability

    def spells(self, per_year: float, shortest: float, longest: float) -> list[slice]:
        """Stretches that begin at random, with log-uniform lengths."""
        starts = self.generator.integers(self.days, size=self.generator.poisson(per_year * self.days / YEAR))
        return [slice(start, start + round(self.log_uniform(shortest, longest))) for start in starts]
