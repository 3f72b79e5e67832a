"""The rain that the coming months may bring, put together from a gauge's record by a block bootstrap."""

from dataclasses import dataclass

import numpy as np

from wcdesk.analysis.return_flow.balance.periods import month_numbers
from wcdesk.analysis.return_flow.forecasters.network.response import Catchment
from wcdesk.analysis.stats.smoothing import YEAR
from wcdesk.model.series import DailySeries
from wcdesk.model.value import Floats

RAIN_DRAWS = 200
MAX_YEARS, SHIFT_DAYS = 20, 25
"""A month's rain is that of as many days in an earlier year, up to `SHIFT_DAYS` sooner or later in it."""
MIN_RECORDED = 0.8
YEARLY_SCATTER = 0.15
"""Of the log of a year's rain, beyond that of its months: a few years do not show the driest or wettest."""


@dataclass(frozen=True)
class Climate:
    """Over the months of the days that it was drawn for."""

    rain: Floats
    """Draws by months, in mm."""
    terms: Floats
    """The monthly means of `Catchment.additive_terms`: terms by draws by months."""


def _blocks(gauge: DailySeries, days: np.ndarray, random: np.random.Generator) -> Floats | None:
    """Draws by these days. All gauges take the same stretches if they can, to be wet together."""
    back = np.rint(YEAR * np.arange(1, MAX_YEARS + 1))[:, None] + np.arange(-SHIFT_DAYS, SHIFT_DAYS + 1)
    preference = random.random((RAIN_DRAWS, back.size), dtype=np.float32)
    places = (days - np.datetime64(gauge.start)).astype(int) - back.astype(int).reshape(-1, 1)
    stretches = np.r_[gauge.values, np.nan][np.where((places >= 0) & (places < len(gauge)), places, -1)]
    usable = np.flatnonzero(np.isfinite(stretches).mean(axis=1) >= MIN_RECORDED)
    if not usable.size:
        return None
    stretches = stretches[usable]
    stretches = np.where(np.isnan(stretches), np.nanmean(stretches), stretches)
    return stretches[preference[:, usable].argmax(axis=1)]


def climate(gauge: DailySeries, days: np.ndarray) -> Climate | None:
    """For the days after the cut-off. None unless the gauge has recorded every season."""
    random, months = np.random.default_rng(0), month_numbers(days)
    starts = np.flatnonzero(np.diff(months, prepend=-1))
    blocks = []
    for month in np.split(days, starts[1:]):
        if (block := _blocks(gauge, month, random)) is None:
            return None
        blocks.append(block)
    years = months // 12 - months[0] // 12
    scales = random.lognormal(0, YEARLY_SCATTER, (RAIN_DRAWS, years[-1] + 1))
    rain = np.hstack(blocks) * (scales / scales.mean(axis=0))[:, years]
    recent = np.nan_to_num(gauge.window((days[0] - 365).item(), 365))
    terms = Catchment.of(recent).on(np.full(RAIN_DRAWS, -1)).after(rain).additive_terms()
    lengths = np.diff(starts, append=len(days))
    return Climate(np.add.reduceat(rain, starts, axis=-1), np.add.reduceat(terms, starts, axis=-1) / lengths)
