"""Filters that look only backwards, so each day's value was known on that day."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from wcdesk.model.value import Floats


def retention(half_life: float) -> float:
    return float(0.5 ** (1 / half_life))


def store(values: Floats, half_life: float) -> Floats:
    """The outflow of a linear store that starts empty. Days run along the first axis."""
    kept = retention(half_life)
    return lfilter([1 - kept], [1, -kept], values, axis=0)


def smoothed(values: Floats, half_life: float) -> Floats:
    """An exponentially weighted mean that starts at the first value."""
    return store(values - values[0], half_life) + values[0]


def earlier(values: Floats, days: int = 1) -> Floats:
    """Each day gets the value from `days` before; the first value stands in before the record."""
    return values[np.maximum(np.arange(len(values)) - days, 0)]


def trailing(values: Floats, days: int, quantile: float = 0.5) -> Floats:
    return pd.Series(values).rolling(days, min_periods=1).quantile(quantile).to_numpy()
