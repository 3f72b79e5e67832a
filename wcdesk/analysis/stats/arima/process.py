"""A seasonal ARIMA process at given parameters: its innovations, likelihood and forecasts.

After differencing and the AR polynomial, the data have a banded covariance (Ansley, 1979), which LAPACK
factors in time linear in the number of days.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.linalg import lapack

from wcdesk.model.studies.diagnostics import SEASON, Order
from wcdesk.model.value import Floats, Ints


def difference(values: Floats, order: Order) -> Floats:
    """Along the last axis."""
    for step in [1] * order.d + [SEASON] * order.D:
        values = values[..., step:] - values[..., :-step]
    return values


def _polynomial(daily: Sequence[float], weekly: Sequence[float], sign: int) -> Floats:
    """In plain Python, which for so few numbers is quicker."""
    product = [0.0] * (len(daily) + SEASON * len(weekly) + 1)
    for week, seasonal in enumerate([sign, *weekly]):
        for day, coefficient in enumerate([sign, *daily]):
            product[week * SEASON + day] += seasonal * coefficient
    return np.array(product)


@cache
def _yule_walker_pattern(p: int) -> Floats:
    """Times the AR polynomial, it gives the equations for the first p + 1 autocovariances."""
    lags = np.arange(p + 1)
    return (np.abs(lags[:, None, None] - lags) == lags[:, None]).astype(float)


def log_likelihood(innovations: Floats, log_determinant: float) -> float:
    """Gaussian, with the variance concentrated out."""
    days = len(innovations)
    return float(
        -days / 2 * (np.log(2 * np.pi * (innovations @ innovations) / days) + 1) - log_determinant / 2
    )


@dataclass(frozen=True)
class Process:
    """Signs follow statsmodels: y = ar[0] y(t-1) + ... + e + ma[0] e(t-1) + ..."""

    order: Order
    ar: Sequence[float]
    ma: Sequence[float]
    weekly_ar: Sequence[float]
    weekly_ma: Sequence[float]

    @cached_property
    def _polynomials(self) -> tuple[Floats, Floats]:
        return _polynomial(self.ar, self.weekly_ar, -1), _polynomial(self.ma, self.weekly_ma, 1)

    def _factor(self, days: int) -> Floats:
        """The Cholesky factor in LAPACK's lower band storage: entry [k, j] is row j + k of column j."""
        ar, ma = self._polynomials
        p, q = len(ar) - 1, len(ma) - 1
        width = max(p, q + 1)
        moving = np.zeros(width)
        moving[: q + 1] = np.correlate(ma, ma, "full")[q:]
        band = moving[None].repeat(days, 0)
        if p:
            # The first p days cannot be filtered, so they keep the process's own covariance.
            response = lapack.dtbtrs(ar[:, None].repeat(q + 1, 1), ma, uplo="L")[0]
            mixed = np.zeros(max(p, q) + 1)
            mixed[: q + 1] = np.correlate(ma, response, "full")[q:]
            own = lapack.dgesv(_yule_walker_pattern(p) @ ar, mixed[: p + 1])[2]
            band[:p] = mixed[:width]
            for day in range(p):
                band[day, : p - day] = own[: p - day]
        factor, failed = lapack.dpbtrf(band.T, lower=1, overwrite_ab=1)
        if failed:
            raise np.linalg.LinAlgError("the process is not stationary")
        return factor

    def _innovations(self, differenced: Floats, factor: Floats) -> Floats:
        ar = self._polynomials[0]
        p, days = len(ar) - 1, differenced.shape[1]
        filtered = differenced.copy()
        if p:
            for row in filtered:
                row[p:] = np.convolve(row, ar, "valid")
        return lapack.dtbtrs(factor[:, :days], filtered.T, uplo="L", overwrite_b=1)[0].T

    def whiten(self, differenced: Floats) -> tuple[Floats, float]:
        """The innovations of each row, and the log determinant of a row's covariance."""
        factor = self._factor(differenced.shape[1])
        return self._innovations(differenced, factor), 2 * float(np.log(factor[0]).sum())

    def forecast(self, values: Floats, origins: Ints, leads: int) -> Floats:
        """Origins by leads, each from the values up to its origin alone, all in one pass."""
        differenced = difference(values, self.order)
        lost = len(values) - len(differenced)
        factor = self._factor(len(differenced) + leads)
        innovations = self._innovations(differenced[None], factor)[0]
        ar = self._polynomials[0]
        for step in [1] * self.order.d + [SEASON] * self.order.D:
            ar = np.convolve(ar, np.r_[1, np.zeros(step - 1), -1])
        memory = len(ar) - 1
        path = np.zeros((len(origins), memory + leads))
        path[:, :memory] = values[origins[:, None] + np.arange(1 - memory, 1)]
        for lead in range(1, leads + 1):
            reach = np.arange(lead, len(factor))
            known = origins[:, None] - lost + lead - reach
            shocks = np.where(known >= 0, factor[reach, known] * innovations[known], 0).sum(axis=1)
            path[:, memory + lead - 1] = shocks - path[:, lead - 1 : memory + lead - 1] @ ar[:0:-1]
        return path[:, memory:]
