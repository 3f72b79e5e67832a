"""The inputs on one scale, with their blanks filled."""

import numpy as np
import pandas as pd

from wcdesk.analysis.bod.samples import MIN_VALUES, Samples
from wcdesk.model.value import Floats, Ints

FARTHEST = 4.5  # Standard deviations at which an input is capped, so that a typing error stays bounded.


def smoothed(values: Floats, half_life: float) -> Floats:
    return pd.DataFrame(values).ewm(halflife=half_life, ignore_na=True).mean().to_numpy()


def previous(values: Floats) -> Floats:
    return np.nan_to_num(np.vstack([np.zeros(values.shape[1]), values[:-1]]))


def standardised(samples: Samples, logs: bool) -> Floats:
    """An input that began after the training rows is scaled by its first values, and used from then on."""
    scaled = np.full(samples.inputs.shape, np.nan)
    end = samples.training[-1] + 1
    for column, values in enumerate(samples.inputs.T):
        measured = np.flatnonzero(~np.isnan(values))
        varied = measured[np.argmax(values[measured] != values[measured[0]])]
        enough = max(end, measured[MIN_VALUES - 1] + 1, varied + 1)
        seen = values[measured[measured < enough]]
        if logs and seen.min() >= 0:
            shift = (0.05 if seen.min() > 0 else 0.5) * np.median(seen[seen > 0])
            values, seen = np.log(np.maximum(values, 0) + shift), np.log(seen + shift)
        if np.ptp(trimmed := seen.clip(*np.quantile(seen, [0.02, 0.98]))):
            seen = trimmed
        first = 0 if enough == end else enough
        scaled[first:, column] = (values[first:] - seen.mean()) / seen.std()
    # Logarithms already damp a spike. On its own scale, an input is eased towards the cap.
    return scaled.clip(-FARTHEST, FARTHEST) if logs else FARTHEST * np.tanh(scaled / FARTHEST)


def imputed(inputs: Floats, bod: Floats, training: Ints) -> tuple[Floats, Floats, Floats]:
    """The inputs with blanks filled, each input's relevance, and each row's variance over a full row's.

    A blank is the input's recent level, moved as far as the day's other inputs suggest.
    """
    table = np.column_stack([inputs, bod])
    usual = previous(smoothed(table, 20))
    departures = table - usual
    seen = np.nan_to_num(departures[training])
    seen /= np.sqrt(np.maximum((~np.isnan(departures[training])).sum(axis=0), 1))
    covariance = seen.T @ seen + 0.01 * np.eye(table.shape[1])
    relevance = covariance[-1, :-1] ** 2 / np.diag(covariance)[:-1]

    def given(present: np.ndarray) -> tuple[Floats, float]:
        slopes = np.linalg.solve(covariance[np.ix_(present, present)], covariance[present])
        return slopes, covariance[-1, -1] - covariance[present, -1] @ slopes[:, -1]

    filled, variance_ratio = inputs.copy(), np.ones(len(inputs))
    least = given(np.arange(inputs.shape[1]))[1]
    patterns, pattern_of = np.unique(np.isnan(inputs), axis=0, return_inverse=True)
    for index, blank in enumerate(patterns):
        rows, present, absent = np.flatnonzero(pattern_of == index), *map(np.flatnonzero, (~blank, blank))
        slopes, unexplained = given(present)
        moved = departures[np.ix_(rows, present)] @ slopes[:, absent]
        filled[np.ix_(rows, absent)] = usual[np.ix_(rows, absent)] + moved
        variance_ratio[rows] = unexplained / least
    # An input that the training rows never saw may turn out to matter as much as any.
    relevance = np.where(seen[:, :-1].any(axis=0), relevance / max(relevance.max(), 1e-12), 1.0)
    return filled, relevance + 0.05, variance_ratio


def variance_ratios(samples: Samples) -> Floats:
    """How many times the error variance of a full row each row has, for the inputs that it lacks."""
    if not samples.keys:
        return np.ones(len(samples.days))
    logged = np.log(samples.credible + samples.floor)
    target = (logged - logged[samples.training].mean()) / logged[samples.training].std()
    return imputed(standardised(samples, logs=True), target, samples.training)[2]
