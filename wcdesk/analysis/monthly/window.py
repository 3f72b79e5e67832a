"""Estimates, ranges, totals and doubts for the years of one window of months."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from wcdesk.analysis.monthly.joint import HEAVY_TAILS, SHRINKAGE, THIN_TAILS, Joint, Posterior, learn
from wcdesk.analysis.monthly.normal import Blanks
from wcdesk.analysis.monthly.zeros import chance_of_zero
from wcdesk.model.value import Bools, Floats

LEVELS = np.array([0.5, 0.025, 0.975])
MAX_KINDS, SITES_A_KIND = 6, 40
MAX_LEARNED_FROM = 4000
ROWS_AT_ONCE = 4000
HALVINGS = 10
DOUBT_SPREADS = 6.0
DOUBT_RATIO = 1.5  # However steady a site is, a smaller departure is not worth anyone's time.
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


def logarithms(values: Floats) -> Floats:
    return np.log(np.where(values > 0, values, np.nan))


def learned(values: Floats, design: Floats, plain: bool) -> Joint:
    rows = np.flatnonzero((values > 0).any(axis=1))
    rows = np.sort(np.random.default_rng(0).permutation(rows)[:MAX_LEARNED_FROM])
    if plain:
        return learn(logarithms(values[rows]), design[rows], 1, THIN_TAILS, ridge=0.1)
    kinds = int(np.clip(len(rows) // SITES_A_KIND, 1, MAX_KINDS))
    return learn(logarithms(values[rows]), design[rows], kinds, HEAVY_TAILS, ridge=3)


def answer(window: Window) -> Answers:
    values = window.values
    if not (values > 0).any():
        rows = int(window.wanted.sum())
        return Answers(np.zeros((rows, 12, 3)), np.zeros((rows, 3)), np.full((rows, 12), np.nan))
    joint, zeros = learned(values, window.design, window.plain), chance_of_zero(values)
    # A fit flatters the rows it was made from, the more so the fewer they are.
    sites = min(len(values), MAX_LEARNED_FROM)
    caution = 1 + 2 * values.shape[1] / (sites + SHRINKAGE) + 0.8 / sites**0.5
    parts = [
        _answer_rows(window, rows, joint, zeros[rows], caution)
        for rows in (slice(start, start + ROWS_AT_ONCE) for start in range(0, len(values), ROWS_AT_ONCE))
    ]
    return Answers(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def _answer_rows(
    window: Window, rows: slice, joint: Joint, zeros: Floats, caution: float
) -> tuple[Floats, Floats, Floats]:
    values, wanted, days = window.values[rows], window.wanted[rows], window.days[rows]
    logs = logarithms(values)
    posterior, means, variances = _given(joint, logs, window.design[rows])
    suggested = _suggestions(posterior, logs, means, variances, caution)
    if not window.plain and (slips := _slips(values, suggested)).any():
        posterior, means, variances = _given(joint, np.where(slips, np.nan, logs), window.design[rows])
    scale = posterior.spread / posterior.freedom * caution**2

    blank = np.isnan(values) & wanted.repeat(12, axis=1)
    sites = np.nonzero(blank)[0]
    months = values[..., None].repeat(3, axis=2)
    levels = (LEVELS - zeros[blank, None]) / np.maximum(1 - zeros[blank, None], 1e-9)
    spreads = np.sqrt(variances[:, blank] * scale[:, sites])
    months[blank] = _quantiles(posterior, sites, means[:, blank], spreads, levels)

    totals = np.empty((*wanted.shape, 3))
    for year in range(wanted.shape[1]):
        inside = np.arange(values.shape[1]) // 12 == year
        totals[:, year] = np.einsum("nml,nm->nl", months[:, inside], days[:, inside])
        recorded = np.nansum((values * days)[:, inside], axis=1)
        for bound in (1, 2):
            counted = days * (blank & inside & (months[..., bound] > 0))
            some = np.flatnonzero(counted.any(axis=1))
            centre, spread = _log_of_sum(posterior, means, variances, scale, counted)
            level = np.full((len(some), 1), LEVELS[bound])
            added = _quantiles(posterior, some, centre[:, some], spread[:, some], level)[:, 0]
            totals[some, year, bound] = recorded[some] + added
    totals[..., 1], totals[..., 2] = totals[..., :2].min(axis=2), totals[..., ::2].max(axis=2)

    by_year = (*wanted.shape, 12)
    return months.reshape(*by_year, 3)[wanted], totals[wanted], suggested.reshape(by_year)[wanted]


def _given(joint: Joint, logs: Floats, design: Floats) -> tuple[Posterior, Floats, Floats]:
    """With each cell's mean and variance given the others, by kind."""
    posterior = Posterior(joint, logs, design, Blanks(np.isnan(logs)))
    means, variances = np.array([each.given_the_others() for each in posterior.conditionals]).swapaxes(0, 1)
    return posterior, means + np.array(posterior.centres), variances


def _slips(values: Floats, suggested: Floats) -> Bools:
    """Doubted records that must not guide the estimates. The latest may be the start of a real change."""
    later = np.isfinite(values)[:, ::-1].cumsum(axis=1)[:, ::-1] > 1
    wild = (values > SLIP_RATIO * suggested) | (suggested > SLIP_RATIO * values)
    return np.isfinite(suggested) & (later | wild)


def _quantiles(
    posterior: Posterior, sites: np.ndarray, means: Floats, spreads: Floats, levels: Floats
) -> Floats:
    """Of mixtures of t distributions of logarithms, as usage. A level below zero lies among true zeros."""
    chances, freedom = posterior.chances[:, sites, None], posterior.freedom[sites, None]
    means, spreads, inside = means[..., None], spreads[..., None], levels.clip(1e-6, 1 - 1e-6)
    # Wallace's formula turns a t into a normal score, for a tenth of the exact function's time.
    stretch = (8 * freedom + 1) / (8 * freedom + 3)
    scores = np.sign(inside - 0.5) * np.sqrt(freedom * np.expm1((ndtri(inside) / stretch) ** 2 / freedom))
    each = means + spreads * scores
    low, high = each.min(axis=0), each.max(axis=0)
    for _ in range(HALVINGS if len(each) > 1 else 0):
        middle = (low + high) / 2
        scores = (middle - means) / spreads
        normal = np.copysign(stretch * np.sqrt(freedom * np.log1p(scores**2 / freedom)), scores)
        below = (chances * ndtr(normal)).sum(axis=0) < inside
        low, high = np.where(below, middle, low), np.where(below, high, middle)
    return np.where(levels > 0, np.exp((low + high) / 2), 0.0)


def _log_of_sum(
    posterior: Posterior, means: Floats, variances: Floats, scale: Floats, counted: Floats
) -> tuple[Floats, Floats]:
    """A sum of log-normal months is nearly log-normal: its centre and spread, for each kind and site."""
    amounts = np.exp(means) * counted
    total = np.maximum(amounts.sum(axis=2), 1e-300)
    shares = amounts / total[..., None]
    together = np.array(
        [each.variance_of_sum(part) for each, part in zip(posterior.conditionals, shares, strict=True)]
    )
    apart = (shares * variances).sum(axis=2)
    return np.log(total) + scale * (apart - together) / 2, np.sqrt(scale * together)


def _suggestions(
    posterior: Posterior, logs: Floats, means: Floats, variances: Floats, caution: float
) -> Floats:
    # A record is judged without its own part in how erratic its site seems.
    others = np.maximum(posterior.spread[..., None] - (logs - means) ** 2 / variances, 1e-9)
    spreads = np.sqrt(variances * others / (posterior.freedom[:, None] - 1)) * caution
    centre, spread = (np.einsum("kn,knd->nd", posterior.chances, each) for each in (means, spreads))
    departure = np.abs(logs - centre)
    odd = (departure > DOUBT_SPREADS * spread) & (departure > np.log(DOUBT_RATIO))
    return np.where(odd, np.exp(centre), np.nan)
