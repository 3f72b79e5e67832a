"""Estimates, ranges and outliers within one window of years."""

from dataclasses import dataclass

import numpy as np

from wcdesk.analysis.monthly.boosting import learn_correction
from wcdesk.analysis.stats.joint.conditional import Conditional
from wcdesk.analysis.stats.joint.fitting import fit
from wcdesk.analysis.stats.joint.zeros import chance_of_zero
from wcdesk.model.value import Bools, Floats

LEVELS = np.array([0.5, 0.025, 0.975])
ROWS_AT_ONCE = 4000
GROSS_ERROR_RATIO = 5


@dataclass(frozen=True)
class YearWindow:
    values: Floats
    design: Floats
    weights: Floats
    """What turns each estimate into a volume; zero where none is wanted."""
    normal: bool = False


@dataclass(frozen=True)
class WindowEstimates:
    months: Floats
    """The estimated volumes, by site, month and level."""
    years: Floats
    """The bounds of their sums, by site and year."""
    suggested: Floats
    """What the other months suggest for an implausible record; blank elsewhere."""
    common: Floats
    """For each year, the covariance of the log errors that all sites share."""


def estimate(window: YearWindow) -> WindowEstimates:
    sites, count = window.values.shape
    found = WindowEstimates(
        np.zeros((sites, count, 3)),
        np.zeros((sites, count // 12, 2)),
        np.full((sites, count), np.nan),
        np.zeros((count // 12, 12, 12)),
    )
    if not (window.values > 0).any():
        return found
    joint, zeros = fit(window.values, window.design, window.normal), chance_of_zero(window.values)
    found.common[:] = (
        np.einsum("yayb->yab", joint.common.reshape(count // 12, 12, -1, 12)) * joint.inflation**2
    )
    gaps = window.weights > 0
    correction = (
        None if window.normal else learn_correction(joint, window.values, window.design, gaps, LEVELS)
    )
    for rows in (slice(start, start + ROWS_AT_ONCE) for start in range(0, sites, ROWS_AT_ONCE)):
        values, weights, months = window.values[rows], window.weights[rows].copy(), found.months[rows]
        given = Conditional(joint, values, window.design[rows])
        found.suggested[rows] = given.outliers()
        if not window.normal and (errors := _likely_errors(values, found.suggested[rows])).any():
            given = Conditional(joint, np.where(errors, np.nan, values), window.design[rows])
        wanted = gaps[rows]
        zero = zeros[rows][wanted, None]
        months[wanted] = given.quantiles(wanted, (LEVELS - zero) / np.maximum(1 - zero, 1e-9))
        if correction:
            weights[wanted] *= correction(given.values, wanted, months[wanted])
        months *= weights[..., None]
        for year in np.unique(np.nonzero(wanted)[1] // 12):
            for bound in (1, 2):
                counted = weights * (np.arange(count) // 12 == year) * (months[..., bound] > 0)
                found.years[rows, year, bound - 1] = given.sum_quantiles(counted, LEVELS[[bound]])[:, 0]
    return found


def _likely_errors(values: Floats, suggested: Floats) -> Bools:
    """Outliers that must not guide the estimates. The latest may be the start of a real change."""
    later = np.isfinite(values)[:, ::-1].cumsum(axis=1)[:, ::-1] > 1
    gross = (values > GROSS_ERROR_RATIO * suggested) | (suggested > GROSS_ERROR_RATIO * values)
    return np.isfinite(suggested) & (later | gross)
