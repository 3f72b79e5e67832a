"""A small conceptual model of how rain reaches a sewage plant.

Wet ground passes on more of the rain. What is passed on arrives the same day, the next day, or through three
linear stores, and the sewer's capacity bounds the sum.
"""

import numpy as np
from scipy.optimize import leastsq

from wcdesk.analysis.stats.smoothing import earlier, retention, smoothed, store
from wcdesk.model.value import Floats, Ints

WETNESS_HALF_LIVES = (3, 25)
STORE_HALF_LIVES = (1, 4, 16)
STORE_SIZES = np.array([1, 3, 9])
# Powers of the rain and the two wetnesses; log gains of the five routes; log of the capacity's pinch.
PRIOR = np.array([1.15, 0.2, 0.45, -3, -3, -3, -3, -3, -1.5])
PRIOR_WEIGHTS = np.array([0.7, 0.7, 0.7, 0.02, 0.02, 0.02, 0.02, 0.02, 1])
SMALL_ERROR = 0.05


def _drivers(rain: Floats, wetness: Floats) -> Floats:
    return np.vstack([np.log(rain / 10 + 1e-9), np.log1p(wetness / 3)])


def _rise(numbers: Floats, today: Floats, yesterday: Floats, stores: Floats) -> Floats:
    gains = np.exp(np.minimum(numbers[3:], 5))
    arriving = gains[0] * today + gains[1] * yesterday + (gains[2:5] * STORE_SIZES) @ stores
    return np.log1p(arriving / (1 + gains[5] * arriving))


def _route(numbers: Floats, drivers: Floats) -> tuple[Floats, Floats, Floats]:
    passed = np.exp(np.minimum(numbers[:3] @ drivers, 10))
    before = earlier(passed)
    stores = np.array([store(before, half_life) for half_life in STORE_HALF_LIVES])
    return passed, stores, _rise(numbers, passed, before, stores)


class Runoff:
    """`rise` is by day the log of the flow over what it would be without rain."""

    def __init__(self, rain: Floats, log_flow: Floats, trusted: Floats, start: Floats = PRIOR) -> None:
        """Learns from as many days as `log_flow` has."""
        self._wetness = np.array([store(rain, half_life) for half_life in WETNESS_HALF_LIVES])
        drivers = _drivers(rain, earlier(self._wetness.T).T)

        def errors(numbers: Floats) -> Floats:
            rest = log_flow - _route(numbers, drivers[:, : len(log_flow)])[2]
            # The dry-weather level wanders, so only surprises against its recent value count.
            surprise = (rest - earlier(smoothed(rest, 6))) * trusted
            robust = surprise * np.sqrt(2 / (1 + np.hypot(1, surprise / SMALL_ERROR)))
            return np.concatenate([robust, PRIOR_WEIGHTS * (numbers - PRIOR)])

        self.numbers = leastsq(errors, start, ftol=1e-3, maxfev=150, factor=1, full_output=True)[0]
        self._passed, self._stores, self.rise = _route(self.numbers, drivers)

    def ahead(self, origins: Ints, rain: Floats) -> Floats:
        """The rise by origin and lead, given the coming rain."""
        wetness, stores, before = self._wetness[:, origins], self._stores[:, origins], self._passed[origins]
        wet_kept, stored_kept = (
            np.array([[retention(half_life)] for half_life in half_lives])
            for half_lives in (WETNESS_HALF_LIVES, STORE_HALF_LIVES)
        )
        rises = []
        for today in rain.T:
            passed = np.exp(np.minimum(self.numbers[:3] @ _drivers(today, wetness), 10))
            stores = stored_kept * stores + (1 - stored_kept) * before
            rises.append(_rise(self.numbers, passed, before, stores))
            wetness, before = wet_kept * wetness + (1 - wet_kept) * today, passed
        return np.transpose(rises)
