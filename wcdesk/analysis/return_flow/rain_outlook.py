"""The coming days' rain as samples: from what the user typed, and from the season where nothing is known."""

from collections.abc import Sequence
from datetime import date

import numpy as np
from scipy.signal import lfilter
from scipy.special import ndtri

from wcdesk.model.series import DailySeries
from wcdesk.model.settings import RainDay
from wcdesk.model.value import Floats

SEASON_DAYS = 30
DAY_TO_DAY = 0.3
"""The correlation between one day's rain and the next, on the normal scale."""
AMOUNT_ERROR = 0.5
"""A forecast amount is taken to be off by this SD in its logarithm. An assumption, not a measurement."""
SOME_RAIN_MM = 0.1
STORM_SHAPE = 0.7
"""Of the gamma distribution of a wet day's rain. It says how unevenly a total falls over its days."""


def in_season(gauge: DailySeries, day: date) -> Floats:
    """The gauge's readings at this time of year; all of them if the record has not seen this season."""
    apart = np.abs((np.arange(len(gauge)) - (day - gauge.start).days + 182.6) % 365.25 - 182.6)
    known = gauge.values >= 0
    near = known & (apart <= SEASON_DAYS)
    return gauge.values[near if near.sum() >= SEASON_DAYS else known]


def _amounts(typed: RainDay | None, season: Floats, rank: Floats) -> Floats:
    """The quantiles at these ranks, which lie between 0 and 1."""
    if typed is None:
        return np.quantile(season, rank)
    if typed.kind == "probability":
        wet, chance = season[season >= SOME_RAIN_MM], max(typed.value / 100, 1e-12)
        within = (rank - 1 + chance) / chance
        return np.where(within > 0, np.quantile(wet if wet.size else [SOME_RAIN_MM], within.clip(0, 1)), 0)
    high = typed.high if typed.kind == "range" and typed.high is not None else typed.value
    return (typed.value + (high - typed.value) * rank) * np.exp(AMOUNT_ERROR * ndtri(rank))


def rain_samples(gauge: DailySeries, typed: Sequence[RainDay], first: date, last: date, count: int) -> Floats:
    """Samples by days. A day that the gauge has already measured is certain.

    The draws depend on the dates alone, so every plant's row i has the same weather.
    """
    length, random = (last - first).days + 1, np.random.default_rng(last.toordinal())
    draws = random.standard_normal((length + 5, count))
    correlated = lfilter([1], [1, -DAY_TO_DAY], draws, axis=0)[:4:-1]
    # A Latin hypercube: each day's ranks are spread evenly, so that few samples stand for all.
    ranks = (correlated.argsort().argsort() + 0.5) / count
    measured, season = gauge.window(first, length), in_season(gauge, last)
    samples = _amounts(None, season, ranks).T
    for entry in typed:
        fallen = gauge.window(entry.day, entry.days)
        open_days = (entry.day - first).days + np.flatnonzero(~(fallen >= 0))
        inside = (open_days >= 0) & (open_days < length)
        if inside.any():
            total = np.maximum(_amounts(entry, season, ranks[open_days[inside][0]]) - np.nansum(fallen), 0)
            shares = random.dirichlet([STORM_SHAPE] * len(open_days), count)
            samples[:, open_days[inside]] = total[:, None] * shares[:, inside]
    return np.where(measured >= 0, measured, samples)
