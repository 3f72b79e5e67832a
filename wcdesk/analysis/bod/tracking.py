"""`auto`: regressions whose coefficients drift, updated by each laboratory result as it arrives.

A bank of Kalman filters differs in how fast the plant is thought to change and in how much it may bend.
Their estimates are averaged by recent accuracy. One pass gives every day's estimate, past and present.
"""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from wcdesk.analysis.bod.samples import MIN_VALUES, Samples
from wcdesk.model.value import Floats, Ints

# Variances are relative to the noise of one result, and drifts are per day.
# A spell is a departure that lasts for a week or two, such as the aftermath of a storm.
LEVEL_DRIFTS_AND_SPELLS = ((1e-5, 0.01), (1e-3, 0.05), (1e-2, 0.05), (1e-4, 0.4))
SPELL_FADES = 0.9
SLOPE_DRIFTS = (0.0, 1e-3)
BENDS = (0.0, 0.05)
CARRY_OVERS = (0.0, 0.2)
WEEKDAY = 0.04
OUTLIER = 2.5  # Standard errors beyond which a result counts for less.
FARTHEST = 4.5  # Standard deviations at which an input is capped, so that a slip of the pen stays bounded.
MAX_CARRIED, MAX_BENDS = 6, 8
WARM_UP = 10
RANGE_RESULTS = 250


@dataclass(frozen=True)
class Tracked:
    """For every row of the samples, with the 95% range. NaN until enough results are known."""

    estimate: Floats
    lower: Floats
    upper: Floats


def track(samples: Samples) -> Tracked:
    samples = replace(samples, bod=samples.credible)
    # Scales come from the training rows alone, so that no scored day sees a later one.
    training = samples.bod[samples.training]
    shift = 0.05 * training.mean()  # Keeps a non-detect finite on the log scale.
    logged = np.log(samples.bod + shift)
    in_logs, variance_ratio = _filter_bank(samples, logged, logs=True)
    candidates = np.hstack([np.exp(in_logs) - shift, _filter_bank(samples, samples.bod, logs=False)[0]])
    estimate = np.maximum(_blend(samples, candidates), 0)
    centre = np.log(estimate + shift)
    errors = pd.Series((np.abs(logged - centre) / np.sqrt(variance_ratio))[samples.results[WARM_UP:]])
    quantile = errors.rolling(RANGE_RESULTS, min_periods=5).quantile(0.955, interpolation="higher")
    half = _as_known(samples, quantile.to_numpy()[:, None], np.nan)[:, 0] * np.sqrt(variance_ratio)
    return Tracked(estimate, np.maximum(np.exp(centre - half) - shift, 0), np.exp(centre + half) - shift)


def _as_known(samples: Samples, running: Floats, before: float) -> Floats:
    """Running figures, one row for each result after the warm-up, as they stood on each day."""
    arrived = np.searchsorted(samples.results[WARM_UP:], samples.known)
    return np.vstack([np.full(running.shape[1], before), running])[arrived]


def _smoothed(values: Floats, half_life: float) -> Floats:
    return pd.DataFrame(values).ewm(halflife=half_life, ignore_na=True).mean().to_numpy()


def _before(values: Floats) -> Floats:
    return np.nan_to_num(np.vstack([np.zeros(values.shape[1]), values[:-1]]))


def _blend(samples: Samples, candidates: Floats) -> Floats:
    rows = samples.results[WARM_UP:]
    count = _as_known(samples, np.arange(1.0, len(rows) + 1)[:, None], 0)
    # Logs and robust updates aim below the mean of a skewed BOD; most of that bias is taken back.
    bias = _as_known(samples, _smoothed(candidates[rows] - samples.bod[rows, None], 200), 0)
    candidates = candidates - 0.7 * count / (count + 30) * bias
    squared = _smoothed((candidates[rows] - samples.bod[rows, None]) ** 2, 90)
    loss = _as_known(samples, np.log(squared + 1e-12), 0)
    # A tempered likelihood: noisy results should move the weights slowly.
    weights = np.exp(-0.1 * np.minimum(count, 130) * (loss - loss.min(axis=1, keepdims=True)))
    return np.average(candidates, axis=1, weights=weights)


def _standardised(samples: Samples, logs: bool) -> Floats:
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
    return scaled.clip(-FARTHEST, FARTHEST)


def _imputed(inputs: Floats, bod: Floats, training: Ints) -> tuple[Floats, Floats, Floats]:
    """The inputs with blanks filled, each input's relevance, and each row's variance over a full row's.

    A blank is the input's recent level, moved as far as the day's other inputs suggest.
    """
    table = np.column_stack([inputs, bod])
    usual = _before(_smoothed(table, 20))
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


def _bends(inputs: Floats, strongest: Floats, bod: Floats, training: Ints) -> tuple[Floats, Floats]:
    """The curved terms that best explain what straight lines leave in training, and how clearly they do."""
    curves = np.hstack([np.abs(inputs) - 0.8, inputs * strongest / 2])
    straight = np.column_stack([np.ones(len(training)), inputs[training]])
    table = np.column_stack([curves, bod])[training]
    residuals = table - straight @ np.linalg.lstsq(straight, table)[0]
    residuals /= np.linalg.norm(residuals, axis=0) + 1e-6
    evidence = len(training) * (residuals[:, -1] @ residuals[:, :-1]) ** 2  # About 1 by chance.
    best = np.argsort(-evidence)[:MAX_BENDS]
    return curves[:, best], np.minimum(evidence[best] / 30, 5)


def _slope_variances(inputs: Floats, bod: Floats, relevance: Floats) -> Floats:
    """A few rounds of EM, so that an input that only echoes the others gets little weight."""
    inputs, bod = inputs - inputs.mean(axis=0), (bod - bod.mean()).clip(-FARTHEST, FARTHEST)
    variances = relevance / 2
    for _ in range(5):
        covariance = np.linalg.inv(inputs.T @ inputs + np.diag(1 / variances))
        slopes = covariance @ inputs.T @ bod
        variances = slopes**2 / (np.mean((bod - inputs @ slopes) ** 2) + 1e-4) + np.diag(covariance)
    return variances


def _filter_bank(samples: Samples, bod: Floats, logs: bool) -> tuple[Floats, Floats]:
    """Each filter's estimate of each row, and each row's variance ratio."""
    mean, spread = bod[samples.training].mean(), bod[samples.training].std()
    target = (bod - mean) / spread
    inputs, relevance, variance_ratio = _imputed(_standardised(samples, logs), target, samples.training)
    days = samples.days.astype(np.int64)
    leading = np.argsort(-relevance)[:MAX_CARRIED]
    strongest = inputs[:, leading]
    bends, bent = _bends(inputs, strongest[:, :1], target, samples.training)
    terms = np.hstack(
        [np.ones((len(days), 2)), inputs, _before(_smoothed(strongest, 1)), np.eye(7)[days % 7], bends]
    )
    slopes = _slope_variances(inputs[samples.training], target[samples.training], relevance)
    bank = list(product(LEVEL_DRIFTS_AND_SPELLS, SLOPE_DRIFTS, BENDS, CARRY_OVERS))
    priors = [
        np.r_[spell, 10, slopes, carry * relevance[leading], [WEEKDAY] * 7, bend * bent]
        for (_, spell), _, bend, carry in bank
    ]
    drifts = np.zeros((len(bank), terms.shape[1]))
    shares = relevance / relevance.sum()
    drifts[:, 1 : 2 + len(shares)] = [np.r_[level, slope * shares] for (level, _), slope, _, _ in bank]
    rows = samples.results
    states = _filter(terms[rows], target[rows], variance_ratio[rows], days[rows], np.array(priors), drifts)
    arrived = np.searchsorted(rows, samples.known)
    terms[:, 0] = SPELL_FADES ** np.maximum(days - days[rows[np.maximum(arrived - 1, 0)]], 0)
    return np.einsum("rft,rt->rf", states[arrived], terms) * spread + mean, variance_ratio


def _filter(
    terms: Floats, target: Floats, variance_ratio: Floats, days: Ints, priors: Floats, drifts: Floats
) -> Floats:
    """Every filter's coefficients before any result and after each. The first term is the fading spell."""
    states = np.zeros((len(target) + 1, *priors.shape))
    state, noise = np.zeros(priors.shape), np.full(len(priors), 0.5)
    covariance = priors[:, :, None] * np.eye(priors.shape[1])
    variances = np.einsum("ftt->ft", covariance)  # A view.
    for index, (row, gap) in enumerate(zip(terms, np.diff(days, prepend=days[0]), strict=True)):
        fade = SPELL_FADES**gap
        state[:, 0] *= fade
        covariance[:, 0] *= fade
        covariance[:, :, 0] *= fade
        variances += drifts * gap
        variances[:, 0] += priors[:, 0] * (1 - fade**2)
        shared = covariance @ row
        expected = shared @ row + variance_ratio[index]
        error = target[index] - state @ row
        residual = np.abs(error) / np.sqrt(noise * expected)
        gain = shared / (expected * np.maximum(residual / OUTLIER, 1))[:, None]
        noise += noise * (np.minimum(residual, 3) ** 2 - 1) / min(index + 3, 60)
        noise = np.maximum(noise, 1e-8)
        state += gain * error[:, None]
        covariance -= shared[:, :, None] * gain[:, None, :]
        states[index + 1] = state
    return states
