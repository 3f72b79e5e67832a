"""Statistics that look only backwards and take time in proportion to the record. Days are the last axis."""

import numpy as np
from scipy.signal import lfilter

from wcdesk.model.value import Bools, Floats

YEAR = 365.25


def linear_reservoir(inflow: Floats, half_life: float, before: Floats | None = None) -> Floats:
    """The outflow of a store with unit gain. `before` is its outflow on the day before the first."""
    retained = 0.5 ** (1 / half_life)
    if before is None:
        return lfilter([1 - retained], [1, -retained], inflow)
    return lfilter([1 - retained], [1, -retained], inflow, zi=retained * before[..., None])[0]


def running_mean(values: Floats, half_life: float, prior: float = 0.0, prior_days: float = 1.0) -> Floats:
    """The exponentially weighted mean of the values that are not blank, shrunk towards a prior."""
    known = ~np.isnan(values)
    total, count = lfilter([1], [1, -(0.5 ** (1 / half_life))], [np.where(known, values, 0), known])
    return (total + prior * prior_days) / (count + prior_days)


def typical_size(values: Floats, half_life: float, prior: float = 0.04) -> Floats:
    """A running measure of absolute size that a few very large values hardly move."""
    return running_mean(np.sqrt(np.abs(values)), half_life, np.sqrt(prior), 1.5) ** 2 + 1e-3


def mean_so_far(values: Floats, half_life: float) -> Floats:
    """The exponentially weighted mean of values without blanks."""
    weight = 1 - 0.5 ** (np.arange(1, values.shape[-1] + 1) / half_life)
    return linear_reservoir(values, half_life) / weight


def lagged(values: Floats, days: int, fill: float = np.nan) -> Floats:
    shifted = np.full(values.shape, fill)
    shifted[..., days:] = values[..., : max(values.shape[-1] - days, 0)]
    return shifted


def earlier(values: Floats, days: int = 1) -> Floats:
    """As `lagged`, with the first value standing in before the record."""
    return values[np.maximum(np.arange(len(values)) - days, 0)]


def spread_out(values: Floats, present: Bools, fill: float) -> Floats:
    """Values that belong to the days marked present, each held until the next such day."""
    return np.concatenate([[fill], values])[np.cumsum(present)]


def weekday_mean(values: Floats, half_life_weeks: float, prior_weeks: float) -> Floats:
    """By day, the running mean of that day's weekday."""
    weeks = np.concatenate([values, np.full(-len(values) % 7, np.nan)]).reshape(-1, 7)
    return running_mean(weeks.T, half_life_weeks, 0, prior_weeks).T.ravel()[: len(values)]


def earlier_years(values: Floats, days: int, reach: int, years: int = 6) -> tuple[Floats, Floats]:
    """For each of `days` days, the mean of earlier years within `reach` days of its date, and their number.

    The newest value read is 365 - `reach` days old, so the answer may run on past the record's end.
    """
    known = ~np.isnan(values)
    totals = np.zeros((2, len(values) + 1))
    totals[:, 1:] = np.cumsum([np.where(known, values, 0), known], axis=1)
    centres = np.arange(days) - np.rint(YEAR * np.arange(1, min(years, days // 365 + 1) + 1))[:, None]
    first, end = (np.clip(centres + step, 0, len(values)).astype(int) for step in (-reach, reach + 1))
    total, count = (totals[:, end] - totals[:, first]).sum(axis=1)
    return total / np.maximum(count, 1), count / (2 * reach + 1)
