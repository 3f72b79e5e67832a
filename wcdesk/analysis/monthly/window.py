"""Estimates, ranges, totals and doubts for the years of one window of months."""

from dataclasses import dataclass

import numpy as np

from wcdesk.analysis.stats.joint.conditional import Conditional
from wcdesk.analysis.stats.joint.fitting import JointDistribution, fit
from wcdesk.analysis.stats.joint.zeros import chance_of_zero
from wcdesk.model.value import Bools, Floats

LEVELS = np.array([0.5, 0.025, 0.975])
ROWS_AT_ONCE = 4000
SLIP_RATIO = 5


@dataclass(frozen=True)
class Window:
    values: Floats
    """Sites by whole years of months."""
    design: Floats
    wanted: Bools
    """Sites by years."""
    days: Floats
    """What each value is multiplied by in its year's total."""
    plain: bool = False
    """One normal distribution instead of kinds with heavy tails."""


@dataclass(frozen=True)
class Answers:
    """A row for each wanted site and year."""

    months: Floats
    """By month, then median, lower and upper bound."""
    totals: Floats
    suggested: Floats
    """By month: what the other months suggest for an implausible record, blank elsewhere."""


def answer(window: Window) -> Answers:
    values = window.values
    if not (values > 0).any():
        rows = int(window.wanted.sum())
        return Answers(np.zeros((rows, 12, 3)), np.zeros((rows, 3)), np.full((rows, 12), np.nan))
    joint, zeros = fit(values, window.design, window.plain), chance_of_zero(values)
    parts = [
        _answer_rows(window, rows, joint, zeros[rows])
        for rows in (slice(start, start + ROWS_AT_ONCE) for start in range(0, len(values), ROWS_AT_ONCE))
    ]
    return Answers(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def _answer_rows(
    window: Window, rows: slice, joint: JointDistribution, zeros: Floats
) -> tuple[Floats, Floats, Floats]:
    values, wanted, days = window.values[rows], window.wanted[rows], window.days[rows]
    given = Conditional(joint, values, window.design[rows])
    suggested = given.outliers()
    if not window.plain and (slips := _slips(values, suggested)).any():
        given = Conditional(joint, np.where(slips, np.nan, values), window.design[rows])

    blank = np.isnan(values) & wanted.repeat(12, axis=1)
    months = values[..., None].repeat(3, axis=2)
    months[blank] = given.quantiles(
        blank, (LEVELS - zeros[blank, None]) / np.maximum(1 - zeros[blank, None], 1e-9)
    )

    totals = np.empty((*wanted.shape, 3))
    for year in range(wanted.shape[1]):
        inside = np.arange(values.shape[1]) // 12 == year
        totals[:, year] = np.einsum("nml,nm->nl", months[:, inside], days[:, inside])
        recorded = np.nansum((values * days)[:, inside], axis=1)
        for bound in (1, 2):
            counted = days * (blank & inside & (months[..., bound] > 0))
            totals[:, year, bound] = recorded + given.sum_quantiles(counted, LEVELS[[bound]])[:, 0]
    totals[..., 1], totals[..., 2] = totals[..., :2].min(axis=2), totals[..., ::2].max(axis=2)

    by_year = (*wanted.shape, 12)
    return months.reshape(*by_year, 3)[wanted], totals[wanted], suggested.reshape(by_year)[wanted]


def _slips(values: Floats, suggested: Floats) -> Bools:
    """Doubted records that must not guide the estimates. The latest may be the start of a real change."""
    later = np.isfinite(values)[:, ::-1].cumsum(axis=1)[:, ::-1] > 1
    wild = (values > SLIP_RATIO * suggested) | (suggested > SLIP_RATIO * values)
    return np.isfinite(suggested) & (later | wild)
