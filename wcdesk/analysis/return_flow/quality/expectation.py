"""What the network expected of each day's flow, from the flows before it and the rain up to it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from wcdesk.analysis.return_flow.forecasters.network.features import Observations
from wcdesk.analysis.return_flow.forecasters.network.layers import LEVELS, MEDIAN
from wcdesk.analysis.return_flow.forecasters.network.predictor import day_ahead
from wcdesk.analysis.return_flow.quality.evidence import Evidence
from wcdesk.analysis.return_flow.quality.rules import WARM_UP_DAYS, usual_level
from wcdesk.model.value import Floats

WARM_UP_RANGE, WARM_UP_STORM = 3, 7
"""Multiples of their median within which a record's first days are expected: in general, and after rain."""


@dataclass(frozen=True)
class Expectation:
    """By day; blank before the first flow."""

    low: Floats
    median: Floats
    high: Floats
    """`low` and `high` are the network's outermost quantiles."""
    score: Floats
    """The normal score of the value that came."""


def expectation(values: Floats, evidence: Evidence, holiday: Floats, first_weekday: int) -> Expectation:
    early, usual = np.arange(len(values)) < WARM_UP_DAYS, usual_level(values)
    floor, ceiling = usual / WARM_UP_RANGE, usual * np.where(evidence.rained, WARM_UP_STORM, WARM_UP_RANGE)
    # Among the first days the network could not tell which of two readings has slipped a digit.
    odd = early & (values > 0) & ((values < floor) | (values > ceiling))
    quantiles = day_ahead(Observations(np.where(odd, np.nan, values), evidence.rain, holiday, first_weekday))
    edges = np.r_[0, LEVELS, 1]
    scores = ndtri((edges[:-1] + edges[1:]) / 2)[(quantiles < values[:, None]).sum(axis=1)]
    return Expectation(
        low=np.where(early, floor, quantiles[:, 0]),
        median=np.where(early, usual, quantiles[:, MEDIAN]),
        high=np.where(early, ceiling, quantiles[:, -1]),
        score=np.where(early | np.isnan(values + quantiles[:, 0]), 0, scores),
    )
