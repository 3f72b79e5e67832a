"""Running the trained network on a record."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from wcdesk.analysis.return_flow.forecasters.network.features import Features, Observations
from wcdesk.analysis.return_flow.forecasters.network.layers import LEVELS, Layers
from wcdesk.model.resources import RESOURCES
from wcdesk.model.value import Floats, Ints

WEIGHTS = RESOURCES / "forecaster" / "weights.npz"
NO_FLOW = 0.02
"""Of the plant's size. The network can only come near zero, and a shut plant's range has to hold it."""
BATCH = 800
"""Origins times leads answered at once: few enough to stay in the processor's cache."""


@cache
def trained_weights() -> Mapping[str, Floats]:
    """In double precision, so that no processor's rounding shows in a printed figure."""
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(float) for name in stored.files}


class Predictor:
    def __init__(self, seen: Observations, weights: Mapping[str, Floats] | None = None) -> None:
        self.features, self.layers = Features(seen), Layers(weights or trained_weights())

    def quantiles(self, origins: Ints, coming_rain: Floats) -> Floats:
        """Origins by leads by `LEVELS`. `coming_rain` is origins by leads, and blank where it is unknown."""
        result = np.empty((*coming_rain.shape, len(LEVELS)))
        count = BATCH // coming_rain.shape[1]
        for rows in (slice(first, first + count) for first in range(0, len(origins), count)):
            inputs = self.features.inputs(origins[rows], coming_rain[rows])
            answers = self.layers.quantiles(inputs.of_origin, inputs.of_lead, inputs.anchors)
            result[rows] = inputs.centre[:, None, None] + inputs.unit[:, None, None] * answers
        return np.where(result < NO_FLOW * self.features.size[origins, None, None], 0, result)


def day_ahead(seen: Observations) -> Floats:
    """Days by `LEVELS`: each day's flow as the earlier flows and the rain up to that day foretell it.

    Blank until a day with discharge has been seen.
    """
    result = np.full((len(seen.flow), len(LEVELS)), np.nan)
    origins = np.flatnonzero(np.maximum.accumulate(seen.flow > 0)[:-1])
    predictor = Predictor(seen)
    result[origins + 1] = predictor.quantiles(origins, predictor.features.rain[origins + 1, None])[:, 0]
    return result
