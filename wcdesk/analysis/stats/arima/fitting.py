"""Maximum likelihood for a regression, or a transfer function, with seasonal ARIMA errors."""

from collections.abc import Sequence
from dataclasses import dataclass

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


def regress(rows: Floats) -> tuple[Floats, Floats]:
    """Least squares of the first row on the others: coefficients and residuals."""
    target, regressors = rows[0], rows[1:]
    if not len(regressors):
        return np.empty(0), target
    gram = regressors @ regressors.T
    # The slight ridge gives an input that never varies a coefficient of 0 instead of an error.
    gram.flat[:: len(gram) + 1] = gram.diagonal() * (1 + 1e-10) + 1e-100
    coefficients = lapack.dposv(gram, regressors @ target)[1]
    return coefficients, target - coefficients @ regressors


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
        self.rows = difference(rows[:, self.first :], order)
        self.decays = [0.0] * len(inputs)

    def set_decays(self, free: Floats) -> None:
        for index, angle in zip(self.decaying, free, strict=True):
            decay = MAX_DECAY * (1 + np.sin(angle)) / 2
            if decay != self.decays[index]:
                self.decays[index] = decay
                columns = difference(self.inputs[index].columns(decay)[:, self.first :], self.order)
                self.rows[self.edges[index] : self.edges[index + 1]] = columns

    def evaluate(self, free: Floats) -> tuple[Process, Floats, Floats, float]:
        self.set_decays(free[self.size :])
        process = from_free(self.order, free)
        whitened, log_determinant = process.whiten(self.rows)
        return process, *regress(whitened), log_determinant

    def __call__(self, free: Floats) -> Floats:
        try:
            residuals, log_determinant = self.evaluate(free)[2:]
        except np.linalg.LinAlgError:
            return np.full(self.rows.shape[1], 1e3 * np.abs(self.rows[0]).max())
        return residuals * np.exp(log_determinant / (2 * len(residuals)))

    def maximise(self, start: Floats) -> Fit:
        free, status = start, 1
        if len(start):
            # Stop when a step gains less than about 0.002 in log-likelihood.
            tolerance = 0.004 / self.rows.shape[1]
            # The offset keeps MINPACK's relative step sizes sensible for a parameter near 0.
            found = leastsq(
                lambda x: self(x - 10), start + 10, ftol=tolerance, factor=0.03, diag=np.ones(len(start)),
                epsfcn=1e-14, maxfev=60 * (len(start) + 1), full_output=True,
            )  # fmt: skip
            free, status = found[0] - 10, found[-1]
        process, coefficients, residuals, log_determinant = self.evaluate(free)
        *numerators, constant = np.split(coefficients, self.edges[1:] - 1)
        likelihood = log_likelihood(residuals, log_determinant)
        converged = status <= 4 and bool(np.isfinite(likelihood))
        return Fit(
            process, constant.sum(), numerators, list(self.decays), residuals, likelihood, converged, free
        )


def fit(values: Floats, order: Order, inputs: Sequence[Input] = (), start: Floats | None = None) -> Fit:
    """The best optimum from a few starting points, or from `start` alone. Values may have no blanks."""
    likelihood = _Likelihood(values, order, inputs)
    halfway = np.zeros(len(likelihood.decaying))
    if start is None:
        likelihood.set_decays(halfway)
        starts = starting_points(regress(likelihood.rows)[1], order)
    else:
        starts = [start]
    size = likelihood.size + len(halfway)
    fits = [likelihood.maximise(np.r_[point, halfway][:size]) for point in starts]
    return max(fits, key=lambda found: found.log_likelihood)
