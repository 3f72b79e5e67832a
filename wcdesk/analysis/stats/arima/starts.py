"""The optimiser's parameters, and where it starts.

Each polynomial is written as partial autocorrelations, and each of those as a free number, so that every
point the optimiser tries is stationary and invertible.
"""

import math
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wcdesk.analysis.stats.arima.process import Process
from wcdesk.model.studies.diagnostics import SEASON, Order
from wcdesk.model.value import Floats

PARTS = ("p", "q", "P", "Q")
LONG_AR = 3 * SEASON


def _coefficients(angles: list[float], sign: int) -> list[float]:
    found: list[float] = []
    for angle in angles:
        # A sine reaches the edge of the region, where the MA part of over-differenced data has its optimum.
        partial = 0.9999 * math.sin(angle)
        found = [a - partial * b for a, b in zip(found, found[::-1], strict=True)] + [partial]
    return [sign * value for value in found]


def _partials(coefficients: Floats) -> list[float]:
    partials: list[float] = []
    while len(coefficients):
        partial = float(np.clip(coefficients[-1], -0.95, 0.95))
        coefficients = (coefficients[:-1] + partial * coefficients[-2::-1]) / (1 - partial**2)
        partials.insert(0, partial)
    return partials


def _split(order: Order, free: Floats) -> list[list[float]]:
    p, q, weekly_p, weekly_q = order.p, order.q, order.P, order.Q
    edges = (0, p, p + q, p + q + weekly_p, p + q + weekly_p + weekly_q)
    numbers = free.tolist()
    return [numbers[first:end] for first, end in pairwise(edges)]


def from_free(order: Order, free: Floats) -> Process:
    return Process(order, *map(_coefficients, _split(order, free), (1, -1, 1, -1)))


def carried_over(free: Floats, old: Order, new: Order) -> Floats:
    """A start for one order from the optimum of another: a new term starts at 0, so nothing is lost."""
    parts = zip(PARTS, _split(old, free), strict=True)
    kept = [np.r_[numbers, np.zeros(getattr(new, part))][: getattr(new, part)] for part, numbers in parts]
    return np.clip(np.arcsin(np.sin(np.concatenate(kept))), -1.4, 1.4)


def _hannan_rissanen(noise: Floats, order: Order) -> Floats:
    """Regress on past values and on the residuals of a long autoregression."""
    memory = min(LONG_AR, len(noise) // 4)
    windows = sliding_window_view(noise, memory + 1)
    past, present = windows[:, :-1], windows[:, -1]
    shocks = np.r_[np.zeros(memory), present - past @ np.linalg.lstsq(past.T @ past, past.T @ present)[0]]
    sources = (
        (noise, order.p, 1),
        (-shocks, order.q, 1),
        (noise, order.P, SEASON),
        (-shocks, order.Q, SEASON),
    )
    lagged = [
        np.roll(series, step * lag)[memory:] for series, count, step in sources for lag in range(1, count + 1)
    ]
    estimates = np.linalg.lstsq(np.transpose(lagged), present)[0].astype(float)
    return np.arcsin(np.concatenate([_partials(np.array(part)) for part in _split(order, estimates)]))


def starting_points(noise: Floats, order: Order) -> list[Floats]:
    """A mixed process has several optima, often where an AR root nearly cancels an MA root."""
    if not any(getattr(order, part) for part in PARTS):
        return [np.empty(0)]
    points = [_hannan_rissanen(noise, order)]
    if order.p and order.q:
        mixed = Order(1, 0, 1, 0, 0, 1)
        weekly = 1.1 if order.D else 0.0
        points += [
            carried_over(np.array([*pair, weekly]), mixed, order) for pair in ((0.6, 1.2), (-0.5, -0.3))
        ]
    return points
