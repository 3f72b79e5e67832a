"""Samples that keep each day's own distribution and also add up rightly over days and plants.

Each row is a sample path: one draw of the coming rain, which all plants share, put through the plant's
forecaster, and an error from a Gaussian copula. A day's outcomes are then dealt to the rows in the order of
the paths (ensemble copula coupling), so the samples agree exactly with the printed range.
"""

from datetime import date

import numpy as np

from wcdesk.analysis.return_flow.evaluation.quantiles import SAMPLES, at_scores, outcomes
from wcdesk.model.value import Floats, fingerprint

PRIOR_ORIGINS = 30
"""How many backtest origins the usual correlation between leads is worth."""
USUAL_CORRELATION, DAILY_FADE = 0.5, 0.83
SHARED = 0.2
"""The correlation of two plants' errors once the rain is known, as measured on neighbouring real plants."""
SHARED_WITHOUT_GAUGE = 0.35


def lead_correlation(normal_scores: Floats) -> Floats:
    """Between the errors at any two leads, from a backtest's origins by leads."""
    leads = np.arange(normal_scores.shape[1])
    apart = np.abs(leads - leads[:, None])
    usual = np.where(apart == 0, 1, USUAL_CORRELATION * DAILY_FADE ** (apart - 1.0))
    scores = np.nan_to_num(normal_scores)
    products = scores.T @ scores + PRIOR_ORIGINS * usual
    deviations = np.sqrt(np.diag(products))
    return products / np.outer(deviations, deviations)


def error_scores(correlation: Floats, as_of: date, flows: Floats, gauged: bool) -> Floats:
    """Standard normals, samples by days. The date seeds the shared part and the first flows the rest."""
    seeds = [as_of.toordinal(), 0], [as_of.toordinal(), int(fingerprint(flows[:14]), 16)]
    shared, own = (np.random.default_rng(seed).standard_normal((len(correlation), SAMPLES)) for seed in seeds)
    share = SHARED if gauged else SHARED_WITHOUT_GAUGE
    return (np.linalg.cholesky(correlation) @ (np.sqrt(share) * shared + np.sqrt(1 - share) * own)).T


def joint_samples(quantiles: Floats, given_rain: Floats, scores: Floats) -> Floats:
    """Samples by days. The rows take in turn the cases of `given_rain`: the quantiles under each rain."""
    paths = at_scores(given_rain, scores.reshape(-1, *given_rain.shape[:2])).reshape(scores.shape)
    ranks = np.lexsort((scores, paths), axis=0).argsort(axis=0)
    return np.take_along_axis(outcomes(quantiles).T, ranks, axis=0)
