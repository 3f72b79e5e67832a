"""The network's forward pass, written once for NumPy (running) and PyTorch (training).

A trunk reads an origin. A head, shared by all leads, reads the trunk and one lead. Both are residual stacks
of gated linear units (Shazeer, 2020). The head answers with a weighted mean of the anchors, a correction to
it, and the positive gaps between neighbouring quantiles, which therefore never cross.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtri

LEVELS = np.array([0.002, 0.01, 0.025, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.975, 0.99, 0.998])
MEDIAN = len(LEVELS) // 2
GAPS = len(LEVELS) - 1
TRUNK_BLOCKS = 2
HEAD_BLOCKS = 3

Array = Any
"""A NumPy array or a PyTorch tensor."""


def _ladder() -> np.ndarray:
    """Gaps by levels: gaps of 1 times this are the quantiles of a standard normal."""
    above = np.arange(GAPS)[:, None] < np.arange(len(LEVELS))
    return np.diff(ndtri(LEVELS))[:, None] * (above.astype(float) - above[:, [MEDIAN]])


LADDER = _ladder()


@dataclass(frozen=True)
class Backend:
    """The functions that the two libraries spell differently."""

    relu: Callable[[Array], Array]
    exp: Callable[[Array], Array]
    asarray: Callable[[np.ndarray], Array]


def _relu(values: np.ndarray) -> np.ndarray:
    return np.maximum(values, 0)


NUMPY = Backend(_relu, np.exp, np.asarray)


@dataclass(frozen=True)
class Layers:
    weights: Mapping[str, Array]
    backend: Backend = NUMPY

    def _linear(self, name: str, values: Array) -> Array:
        return values @ self.weights[name] + self.weights[f"{name}_bias"]

    @staticmethod
    def _normalised(state: Array) -> Array:
        return state * ((state * state).mean(axis=-1, keepdims=True) + 1e-4) ** -0.5

    def _blocks(self, part: str, count: int, state: Array) -> Array:
        for block in range(count):
            normal = self._normalised(state)
            gate = self.backend.relu(self._linear(f"{part}{block}_gate", normal))
            gated = gate * (normal @ self.weights[f"{part}{block}_value"])
            state = state + gated @ self.weights[f"{part}{block}_out"]
        return state

    def quantiles(self, of_origin: Array, of_lead: Array, anchors: Array) -> Array:
        """Origins by leads by `LEVELS`, in the anchors' units."""
        origins, leads, count = anchors.shape
        trunk = self._blocks("trunk", TRUNK_BLOCKS, self._linear("origin", of_origin))
        lead = of_lead.reshape(origins * leads, -1) @ self.weights["lead"]
        state = lead.reshape(origins, leads, -1) + (trunk @ self.weights["bridge"])[:, None]
        state = self._blocks("head", HEAD_BLOCKS, state.reshape(origins * leads, -1))
        answer = self._linear("answer", self._normalised(state)).reshape(origins, leads, -1)
        shares, shape = self.backend.exp(answer[..., :count]), answer[..., count:]
        mixture = (shares * anchors).sum(axis=-1, keepdims=True) / shares.sum(axis=-1, keepdims=True)
        shift, log_spread, log_gaps = shape[..., :1], shape[..., 1:2], shape[..., 2:]
        spread = self.backend.exp(log_spread.clip(-8, 6))
        steps = self.backend.exp(log_gaps.clip(-10, 7)) @ self.backend.asarray(LADDER)
        return mixture + spread * (shift + steps)
