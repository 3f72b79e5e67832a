"""`auto`: regressions whose coefficients drift, updated by each laboratory result as it arrives.

These are dynamic linear models (West and Harrison 1997). A bank of Kalman filters differs
in how fast the plant is thought to change and in how much it may bend.
Their estimates are averaged by recent accuracy. One pass gives every day's estimate, past and present.
"""

from itertools import product

import numpy as np

from wcdesk.analysis.bod.inputs import FARTHEST, imputed, previous, smoothed, standardised
from wcdesk.analysis.bod.samples import WARM_UP, Samples
from wcdesk.model.value import Floats, Ints

# Variances are relative to the noise of one result, and drifts are per day.
# A spell is a departure that lasts for a week or two, such as the aftermath of a storm.
LEVEL_DRIFTS_AND_SPELLS = ((1e-5, 0.01), (1e-3, 0.05), (1e-2, 0.05), (1e-4, 0.4))
SPELL_FADES = 0.9
SLOPE_DRIFTS = (0.0, 1e-3)
BENDS = (0.0, 0.05)
CARRY_OVERS = (0.0, 0.05)
WEEKDAY = 0.06
OUTLIER = 2.5  # Standard errors beyond which a result counts for less.
MAX_CARRIED, MAX_BENDS = 6, 8
BIAS_REMOVED = 0.5
MEMORY = 200  # Half-life, in results, of the filters' biases and errors.


def track(samples: Samples) -> Floats:
    """An estimate for every row. Scales come from the training rows, so no scored day sees a later one."""
    bod, shift = samples.credible, samples.floor
    in_logs = np.exp(_filter_bank(samples, np.log(bod + shift), logs=True)) - shift
    return np.maximum(_blend(samples, np.hstack([in_logs, _filter_bank(samples, bod, logs=False)])), 0)


def _blend(samples: Samples, candidates: Floats) -> Floats:
    rows = samples.results[WARM_UP:]
    count = samples.as_known(rows, np.arange(1.0, len(rows) + 1)[:, None], 0)
    # Logs and robust updates aim below the mean of a skewed BOD; part of that bias is taken back.
    bias = samples.as_known(rows, smoothed(candidates[rows] - samples.credible[rows, None], MEMORY), 0)
    candidates = candidates - BIAS_REMOVED * count / (count + 30) * bias
    squared = smoothed((candidates[rows] - samples.credible[rows, None]) ** 2, MEMORY)
    loss = samples.as_known(rows, np.log(squared + 1e-12), 0)
    # A tempered likelihood: noisy results should move the weights slowly.
    weights = np.exp(-0.1 * np.minimum(count, 130) * (loss - loss.min(axis=1, keepdims=True)))
    return np.average(candidates, axis=1, weights=weights)


def _nonlinear_terms(inputs: Floats, strongest: Floats, bod: Floats, training: Ints) -> tuple[Floats, Floats]:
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


def _filter_bank(samples: Samples, bod: Floats, logs: bool) -> Floats:
    """Each filter's estimate of each row."""
    mean, spread = bod[samples.training].mean(), bod[samples.training].std()
    target = (bod - mean) / spread
    inputs, relevance, variance_ratio = imputed(standardised(samples, logs), target, samples.training)
    days = samples.days.astype(np.int64)
    leading = np.argsort(-relevance)[:MAX_CARRIED]
    strongest = inputs[:, leading]
    bends, bent = _nonlinear_terms(inputs, strongest[:, :1], target, samples.training)
    terms = np.hstack(
        [np.ones((len(days), 2)), inputs, previous(smoothed(strongest, 1)), np.eye(7)[days % 7], bends]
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
    return np.einsum("rft,rt->rf", states[arrived], terms) * spread + mean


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
        covariance -= np.einsum("fi,fj->fij", shared, gain)
        states[index + 1] = state
    return states
