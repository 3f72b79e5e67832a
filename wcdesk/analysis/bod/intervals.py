"""The range around any method's estimates, and the chance of passing a value, from its known errors.

The error of log BOD is taken as logistic, whose tails are heavier than the normal's, as laboratories' are.
"""

import numpy as np
import pandas as pd

from wcdesk.analysis.bod.inputs import variance_ratios
from wcdesk.analysis.bod.samples import SLIP, Samples
from wcdesk.model.value import Floats

HALF_LIFE = 80  # Results.
MIN_ERRORS = 5
HALF_WIDTH = np.log(0.975 / 0.025)  # Of the 95% range, in logistic scales.
MIN_SPREAD = 0.005


def interval(samples: Samples, estimates: Floats) -> tuple[Floats, Floats]:
    """Each row's 95% range. NaN where there is no estimate, or too few of its errors are known."""
    logged = np.log(np.maximum(estimates, samples.floor))
    widening = np.sqrt(variance_ratios(samples))
    errors = (np.log(np.maximum(samples.credible, samples.floor)) - logged).clip(-np.log(SLIP), np.log(SLIP))
    rows = np.flatnonzero(~np.isnan(errors))
    moments = pd.DataFrame({"mean": errors[rows], "square": (errors / widening)[rows] ** 2})
    running = moments.ewm(halflife=HALF_LIFE, min_periods=MIN_ERRORS).mean().to_numpy()
    bias, square = samples.as_known(rows, running, np.nan).T
    count = np.maximum(np.searchsorted(rows, samples.known), 1)
    # The last factor is about Student's t over the normal, for a spread from so few errors.
    spread = np.maximum(np.sqrt(square), MIN_SPREAD) * widening * (1 + 1.5 / count)
    half = HALF_WIDTH * spread * np.sqrt(3) / np.pi
    centre = logged + bias * count / (count + 30)
    return np.minimum(np.exp(centre - half), np.maximum(estimates, 0)), np.exp(centre + half)


def chance_above(threshold: Floats | float, lower: Floats, upper: Floats) -> Floats:
    """By the distribution that has this 95% range."""
    low, high = np.log(np.maximum(lower, upper / 1000)), np.log(upper)
    scales = (np.log(threshold) - (low + high) / 2) / (high - low) * 2 * HALF_WIDTH
    return (1 - np.tanh(scales / 2)) / 2
