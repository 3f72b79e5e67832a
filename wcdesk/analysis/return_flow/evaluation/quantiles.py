"""A forecast's distribution, held as its quantiles at `LEVELS` along the last axis.

Between two levels the flow is linear in the normal score, so the quantiles of a normal give that normal.
"""

import numpy as np
from scipy.special import ndtri

from wcdesk.analysis.return_flow.forecasters.network.layers import LEVELS, MEDIAN
from wcdesk.model.studies.forecast import BOUNDS
from wcdesk.model.value import Floats

SAMPLES = 365
"""Odd, so that the middle sample is the median."""
SCORES = ndtri(LEVELS)
_SAMPLE_SCORES = ndtri((np.arange(SAMPLES) + 0.5) / SAMPLES)
_INTERPOLATION = np.array([np.interp(_SAMPLE_SCORES, SCORES, level) for level in np.eye(len(LEVELS))])


def median(quantiles: Floats) -> Floats:
    return quantiles[..., MEDIAN]


def bounds(quantiles: Floats) -> Floats:
    """With `BOUNDS` as the first axis."""
    return np.moveaxis(quantiles[..., np.searchsorted(LEVELS, list(BOUNDS.values()))], -1, 0)


def outcomes(quantiles: Floats) -> Floats:
    """`SAMPLES` equally likely flows, in rising order."""
    return quantiles @ _INTERPOLATION


def expected(quantiles: Floats) -> Floats:
    """The mean of the outcomes."""
    return quantiles @ _INTERPOLATION.mean(axis=1)


def mixture(quantiles: Floats) -> Floats:
    """Leads by levels, from equally likely cases by leads by levels."""
    if (quantiles == quantiles[0]).all():
        return quantiles[0]
    places = (LEVELS * len(quantiles) * SAMPLES).astype(int)
    return np.array([np.sort(outcomes(lead), axis=None)[places] for lead in quantiles.transpose(1, 0, 2)])


def at_scores(quantiles: Floats, scores: Floats) -> Floats:
    """The flows at these normal scores, one for each distribution."""
    passed = np.clip((scores[..., None] - SCORES[:-1]) / np.diff(SCORES), 0, 1)
    return quantiles[..., 0] + (passed * np.diff(quantiles)).sum(axis=-1)


def normal_scores(quantiles: Floats, flows: Floats) -> Floats:
    """Where each flow lies in its own distribution; blank for a blank flow."""
    passed = np.clip((flows[..., None] - quantiles[..., :-1]) / (np.diff(quantiles) + 1e-12), 0, 1)
    return SCORES[0] + passed @ np.diff(SCORES)
