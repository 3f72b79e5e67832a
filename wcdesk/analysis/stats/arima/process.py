"""A seasonal ARIMA process at given parameters: its innovations, likelihood and forecasts.

After differencing and the AR polynomial, the data have a banded covariance (Ansley, 1979), which LAPACK
factors in time linear in the number of days.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from wcdesk.model.studies.diagnostics import SEASON, Order
from wcdesk.model.value import Floats, Ints


def difference(values: Floats, order: Order) -> Floats:
    """Along the last axis."""
    for step in [1] * order.d + [SEASON] * order.D:
        values = values[..., step:] - values[..., :-step]
    return values


def _polynomial(daily: Floats, weekly: Floats) -> Floats:
    product = np.zeros(len(daily) + SEASON * len(weekly) + 1)
    product[0], product[1 : len(daily) + 1] = 1, daily
    base = product[: len(daily) + 1].copy()
    for week, coefficient in enumerate(weekly, 1):
        product[week * SEASON : week * SEASON + len(base)] += coefficient * base
    return product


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
    ar: Floats
    ma: Floats
    weekly_ar: Floats
    weekly_ma: Floats

    @cached_property
    def _polynomials(self) -> tuple[Floats, Floats]:
        return _polynomial(-self.ar, -self.weekly_ar), _polynomial(self.ma, self.weekly_ma)

    def _factor(self, days: int) -> Floats:
        """The Cholesky factor in LAPACK's lower band storage: entry [k, j] is row j + k of column j."""
        ar, ma = self._polynomials
        p, q = len(ar) - 1, len(ma) - 1
        width = max(p, q + 1)
        moving = np.zeros(width)
        moving[: q + 1] = np.correlate(ma, ma, "full")[q:]
        band = np.empty((days, width))
        band[:] = moving
        if p:
            # The first p days cannot be filtered, so they keep the process's own covariance.
            response = lapack.dtbtrs(np.repeat(ar[:, None], q + 1, 1), ma, uplo="L")[0]
            mixed = np.zeros(max(p, q) + 1)
            mixed[: q + 1] = np.correlate(ma, response, "full")[q:]
            lags = np.arange(p + 1)
            cells = lags[:, None] * (p + 1) + np.abs(lags[:, None] - lags)
            equations = np.bincount(cells.ravel(), np.tile(ar, p + 1), (p + 1) ** 2).reshape(p + 1, -1)
            own = lapack.dgesv(equations, mixed[: p + 1])[2]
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
        for lag in np.flatnonzero(ar)[1:]:
            filtered[:, p:] += ar[lag] * differenced[:, p - lag : days - lag]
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
