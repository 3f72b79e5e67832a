"""Maximum likelihood for a regression, or a transfer function, with seasonal ARIMA errors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import leastsq
from scipy.signal import lfilter

from wcdesk.analysis.stats.arima.process import Process, difference, log_likelihood
from wcdesk.analysis.stats.arima.starts import PARTS, from_free, starting_points
from wcdesk.model.studies.diagnostics import Order
from wcdesk.model.value import Floats

MAX_DECAY = 0.98
EARLY_DAYS = 28
SETTLING_DAYS = 10
STEP = 1e-6
ROUGH_GAIN, FINE_GAIN = 1.0, 0.002
"""In log-likelihood: enough to tell which starting point leads to the best optimum, and to reach that."""


@dataclass(frozen=True)
class Input:
    """An input that acts after `delay` days through `terms` numerator weights and, if it decays, 1 - δB."""

    values: Floats
    delay: int = 0
    terms: int = 1
    decays: bool = False

    def columns(self, decay: float) -> Floats:
        """One regressor a term. Before the record the input is taken to have stood at its early mean."""
        padding, before = self.delay + self.terms - 1, self.values[:EARLY_DAYS].mean()
        padded = np.concatenate([np.full(padding, before), self.values])
        if decay:
            padded = lfilter([1], [1, -decay], padded - before) + before / (1 - decay)
        return np.array([padded[start : start + len(self.values)] for start in range(self.terms)][::-1])


@dataclass(frozen=True)
class Fit:
    process: Process
    constant: float
    """The mean of the errors; 0 when they are differenced."""
    numerators: list[Floats]
    decays: list[float]
    """Both by input."""
    residuals: Floats
    log_likelihood: float
    converged: bool
    free: Floats
    """The optimiser's own parameters, from which a later fit can start."""

    @property
    def aic(self) -> float:
        order = self.process.order
        linear = sum(map(len, self.numerators)) + (order.d + order.D == 0)
        return 2 * (len(self.free) + linear + 1 - self.log_likelihood)


def _coefficients(targets: Floats, regressors: Floats) -> Floats:
    if not len(regressors):
        return np.empty((0, *targets.shape[1:]))
    gram = regressors @ regressors.T
    # The slight ridge gives an input that never varies a coefficient of 0 instead of an error.
    gram.flat[:: len(gram) + 1] = gram.diagonal() * (1 + 1e-10) + 1e-100
    return lapack.dposv(gram, regressors @ targets)[1]


def regress(rows: Floats) -> tuple[Floats, Floats]:
    """Least squares of the first row on the others: coefficients and residuals."""
    coefficients = _coefficients(rows[0], rows[1:])
    return coefficients, rows[0] - coefficients @ rows[1:]


def _decay(angle: float) -> float:
    return MAX_DECAY * (1 + math.sin(angle)) / 2


class _Point(NamedTuple):
    """The likelihood's parts at one set of parameters."""

    free: Floats
    process: Process
    rows: Floats
    """The values and then the regressors, differenced."""
    whitened: Floats
    coefficients: Floats
    residuals: Floats
    log_determinant: float


def _scaled(residuals: Floats, log_determinant: float) -> Floats:
    """So that the least sum of squares is the greatest likelihood."""
    return residuals * math.exp(log_determinant / (2 * residuals.shape[-1]))


class _Likelihood:
    """The likelihood as a sum of squares, with the linear coefficients concentrated out."""

    def __init__(self, values: Floats, order: Order, inputs: Sequence[Input]) -> None:
        self.order, self.inputs = order, inputs
        self.size = sum(getattr(order, part) for part in PARTS)
        self.decaying = [index for index, source in enumerate(inputs) if source.decays]
        self.edges = np.cumsum([1, *(source.terms for source in inputs)])
        constant = [np.ones(len(values))] * (order.d + order.D == 0)
        # The first days answer to inputs from before the record, so they are left out.
        self.first = max((s.delay + s.terms - 1 + SETTLING_DAYS * s.decays for s in inputs), default=0)
        rows = np.vstack([values, *(source.columns(0) for source in inputs), *constant])
        self._rows = difference(rows[:, self.first :], order)
        self._last: _Point | None = None

    def _columns(self, index: int, angle: float) -> Floats:
        return difference(self.inputs[index].columns(_decay(angle))[:, self.first :], self.order)

    def rows(self, angles: Floats) -> Floats:
        rows = self._rows.copy()
        for index, angle in zip(self.decaying, angles, strict=True):
            rows[self.edges[index] : self.edges[index + 1]] = self._columns(index, angle)
        return rows

    def at(self, free: Floats) -> _Point:
        if self._last is None or (self._last.free != free).any():
            process, rows = from_free(self.order, free), self.rows(free[self.size :])
            whitened, log_determinant = process.whiten(rows)
            self._last = _Point(free, process, rows, whitened, *regress(whitened), log_determinant)
        return self._last

    def residuals(self, free: Floats) -> Floats:
        try:
            point = self.at(free)
        except np.linalg.LinAlgError:
            return np.full(self._rows.shape[1], 1e3 * np.abs(self._rows[0]).max())
        return _scaled(point.residuals, point.log_determinant)

    def jacobian(self, free: Floats) -> Floats:
        """By variable projection (Kaufman, 1975): each difference whitens one row, not every regressor."""
        point, moved = self.at(free), []
        noise = point.rows[:1] - point.coefficients @ point.rows[1:]
        for step in STEP * np.eye(self.size, len(free)):
            moved.append(_scaled(*from_free(self.order, free + step).whiten(noise)))
        if self.decaying:
            changed = []
            for index, angle in zip(self.decaying, free[self.size :], strict=True):
                own = slice(self.edges[index], self.edges[index + 1])
                weights = point.coefficients[own.start - 1 : own.stop - 1]
                changed.append(noise[0] - weights @ (self._columns(index, angle + STEP) - point.rows[own]))
            moved.append(_scaled(*point.process.whiten(np.array(changed))))
        slopes = (np.vstack(moved) - _scaled(point.residuals, point.log_determinant)) / STEP
        return slopes - _coefficients(slopes.T, point.whitened[1:]).T @ point.whitened[1:]

    def maximise(self, start: Floats, least_gain: float) -> Fit:
        """Levenberg-Marquardt, until a step gains less than that in log-likelihood."""
        free, status = start, 1
        if len(start):
            # The offset keeps MINPACK's first step, which is relative, sensible for a parameter near 0.
            found = leastsq(
                lambda x: self.residuals(x - 10), start + 10, Dfun=lambda x: self.jacobian(x - 10),
                col_deriv=True, ftol=2 * least_gain / self._rows.shape[1], factor=0.03,
                diag=np.ones(len(start)), maxfev=60, full_output=True,
            )  # fmt: skip
            free, status = found[0] - 10, found[-1]
        point = self.at(free)
        *numerators, constant = np.split(point.coefficients, self.edges[1:] - 1)
        angles = dict(zip(self.decaying, free[self.size :], strict=True))
        decays = [_decay(angles[index]) if index in angles else 0.0 for index in range(len(self.inputs))]
        likelihood = log_likelihood(point.residuals, point.log_determinant)
        converged = status <= 4 and bool(np.isfinite(likelihood))
        return Fit(
            point.process, constant.sum(), numerators, decays, point.residuals, likelihood, converged, free
        )


def fit(values: Floats, order: Order, inputs: Sequence[Input] = (), start: Floats | None = None) -> Fit:
    """The best optimum from a few starting points, or from `start` alone. Values may have no blanks."""
    likelihood = _Likelihood(values, order, inputs)
    halfway = np.zeros(len(likelihood.decaying))
    if start is None:
        starts = starting_points(regress(likelihood.rows(halfway))[1], order)
        rough = [likelihood.maximise(np.r_[point, halfway], ROUGH_GAIN) for point in starts]
        start = max(rough, key=lambda found: found.log_likelihood).free
    return likelihood.maximise(np.r_[start, halfway][: likelihood.size + len(halfway)], FINE_GAIN)
