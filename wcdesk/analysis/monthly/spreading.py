"""Periods of any length, spread over calendar months.

Each keeps its volume, and the daily rate is made smooth by Tobler's (1979) pycnophylactic iteration.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wcdesk.analysis.monthly.records import Periods
from wcdesk.model.studies.monthly import first_days, months_at, months_of
from wcdesk.model.value import Floats, Ints

SMOOTHING_ROUNDS = 4
MIN_SHARE = 1 / 3
"""Of a month, from which the rest of it is taken at the same rate."""
SPLIT_SPREAD = 0.75
"""Half a split's 95% range, over its customer's roughness."""
HIDDEN_VARIATION = 1.5
"""The same for an estimated month, over a split's. Both were set on real months, merged into bills."""
MAX_LOG_STEP, PRIOR_STEPS, PRIOR_ROUGHNESS, MIN_ROUGHNESS = 1.5, 3, 0.3, 0.02


@dataclass(frozen=True)
class KnownMonths:
    first_year: int
    volumes: Floats
    """What the periods put in each month; blank where none reaches."""
    whole: Floats
    """The same for a whole month at that rate; blank where too little of it is covered."""
    missing: Floats
    """The share of each month that is within its site's life, but in no period."""
    month_margins: Floats
    year_margins: Floats
    """Half the 95% range that comes from not knowing when within its period a volume was used."""
    hidden_variation: Floats
    """For each site, the same as a share of any month: spread months are smoother than real ones."""


class Pieces(NamedTuple):
    """One for each month that each period touches."""

    periods: Ints
    months: Ints
    days: Ints


def pieces_of(periods: Periods) -> Pieces:
    firsts = months_at(periods.starts)
    counts = months_at(periods.ends - 1) - firsts + 1
    index = np.repeat(np.arange(len(counts)), counts)
    months = np.arange(len(index)) - np.repeat(counts.cumsum() - counts - firsts, counts)
    edges = first_days(np.arange(months.min(), months.max() + 2))
    starts, ends = edges[months - months.min()], edges[months - months.min() + 1]
    return Pieces(
        index, months, np.minimum(ends, periods.ends[index]) - np.maximum(starts, periods.starts[index])
    )


def spread(periods: Periods) -> KnownMonths:
    lives = periods.lives[np.diff(periods.lives)[:, 0] > 0]
    first_year, last_year = (1970 + months_at(np.array([lives.min(), lives.max() - 1])) // 12).tolist()
    shape = len(periods.lives), 12 * (last_year - first_year + 1)
    edges, pieces = first_days(months_of(first_year, shape[1] + 1)), pieces_of(periods)
    cells = periods.sites[pieces.periods] * shape[1] + pieces.months - 12 * (first_year - 1970)

    def laid(values: np.ndarray, at: Ints = cells, per: int = 1) -> np.ndarray:
        return np.bincount(at // per, values, shape[0] * shape[1] // per).reshape(shape[0], -1)

    def shared_by(weights: Floats) -> Floats:
        return weights / np.bincount(pieces.periods, weights)[pieces.periods]

    covered, totals = laid(pieces.days), periods.volumes[pieces.periods]
    shares = shared_by(pieces.days.astype(float))
    for _ in range(SMOOTHING_ROUNDS if len(shares) > len(periods.sites) else 0):
        rates = laid(totals * shares) / covered.clip(1)
        seasons = _seasons(_smoothed(rates, covered > 0), covered > 0)
        rates = seasons * _smoothed(rates / seasons, covered > 0)
        shares = shared_by(pieces.days * (rates.flat[cells] + 1e-9))
    volumes, lengths = np.where(covered > 0, laid(totals * shares), np.nan), np.diff(edges)
    whole = np.where(covered >= MIN_SHARE * lengths, volumes * (lengths / covered.clip(1)), np.nan)
    alive = (np.minimum(edges[1:], periods.lives[:, 1:]) - np.maximum(edges[:-1], periods.lives[:, :1])).clip(
        0
    )
    missing = (alive - covered).clip(0) / lengths
    rest, roughness = np.nan_to_num(whole) * missing, SPLIT_SPREAD * _roughness(periods)[:, None]

    # Like a Brownian bridge, a share f of a period is least sure when it is a half.
    new_year = np.flatnonzero(np.diff(cells // 12, prepend=-1) | np.diff(pieces.periods, prepend=-1))
    in_year = np.add.reduceat(shares, new_year).round(12)
    month_variances = laid(totals**2 * shares * (1 - shares)) + rest**2
    year_variances = laid(totals[new_year] ** 2 * in_year * (1 - in_year), cells[new_year], per=12)
    year_variances += (rest**2).reshape(shape[0], -1, 12).sum(axis=2)
    by_month, by_year = (roughness * np.sqrt(each.clip(0)) for each in (month_variances, year_variances))
    cuts = (np.diff(pieces.periods, prepend=-1) == 0).astype(float)
    cuts = laid(cuts).sum(axis=1) / np.bincount(periods.sites, minlength=shape[0]).clip(1)
    return KnownMonths(
        first_year,
        volumes + rest,
        whole,
        missing,
        by_month,
        by_year,
        HIDDEN_VARIATION * roughness * np.sqrt(cuts)[:, None],
    )


def _smoothed(rates: Floats, known: np.ndarray) -> Floats:
    """With weights of 1, 2 and 1. A month without a rate counts as its neighbour."""
    total = 2 * rates
    total[:, 1:] += np.where(known[:, :-1], rates[:, :-1], rates[:, 1:])
    total[:, :-1] += np.where(known[:, 1:], rates[:, 1:], rates[:, :-1])
    total[:, [0, -1]] += rates[:, [0, -1]]
    return total / 4


def _seasons(rates: Floats, known: np.ndarray) -> Floats:
    """What all sites share in each calendar month. It gives the slope at either end of the record."""
    levels = (rates * known).sum(axis=1, keepdims=True) / known.sum(axis=1, keepdims=True).clip(1)
    counted = known & (levels > 0)
    sums, counts = (
        each.reshape(-1, 12).sum(axis=0) for each in (counted * rates / levels.clip(1e-9), counted)
    )
    return np.tile((sums + 1) / (counts + 1), rates.shape[1] // 12)


def _roughness(periods: Periods) -> Floats:
    """For each site, the root mean square change of its log rate from one period to the next."""
    logs, count = np.log(periods.volumes / (periods.ends - periods.starts) + 1e-9), len(periods.lives)
    own = np.diff(periods.sites) == 0
    squares, sites = np.diff(logs)[own].clip(-MAX_LOG_STEP, MAX_LOG_STEP) ** 2, periods.sites[1:][own]
    sums, steps = np.bincount(sites, squares, count), np.bincount(sites, None, count)
    usual = np.median(sums[steps > 0] / steps[steps > 0]) if own.any() else PRIOR_ROUGHNESS**2
    return np.sqrt((sums + PRIOR_STEPS * usual) / (steps + PRIOR_STEPS)).clip(MIN_ROUGHNESS)
