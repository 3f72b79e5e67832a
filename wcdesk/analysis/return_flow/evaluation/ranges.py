"""Quantiles for a forecaster that gives one number, from its own past errors.

Errors are differences of square roots, divided by how large an error was to be expected: more when wet, and
more after a spell of large ones. The quantiles are the last year's of those, so they are as skewed as the
errors are.
"""

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from wcdesk.analysis.return_flow.forecasters.contract import History, Outlook
from wcdesk.analysis.return_flow.forecasters.network.layers import LEVELS
from wcdesk.analysis.stats.smoothing import linear_reservoir, running_mean
from wcdesk.model.studies.diagnostics import SEASON
from wcdesk.model.value import Floats, Ints

ERROR_DAYS = 365
SHORT_HALF_LIFE = 14
LONG_HALF_LIFE = 365
KNEE = 3.0
"""Beyond this many usual errors lies a storm out of the blue, which is no larger after a wet spell."""


def _mean_so_far(by_day: Floats, half_life: float) -> Floats:
    return running_mean(by_day.T, half_life, prior_days=1e-9).T


def _stretched(errors: Floats, factor: Floats, knee: Floats | float) -> Floats:
    """Multiplied up to the knee, and only shifted beyond it."""
    within = np.clip(errors, -knee, knee)
    return within * factor + errors - within


class ErrorRanges:
    def __init__(self, history: History, outlook: Outlook, forecast: Floats) -> None:
        """From forecasts for consecutive origins. The first are there only to give the later ones a past."""
        self.history = history
        self._size = float(np.abs(history.flow[: history.training]).mean()) or 1.0
        self._dry_flow = pd.Series(np.maximum(history.flow, 0)).rolling(60, 1).quantile(0.25).to_numpy()
        origins, length = outlook.origins, len(history.flow)

        def by_target(by_origin: Floats) -> Floats:
            """Row t holds what became known on day t."""
            table = np.full((length + history.leads, history.leads), np.nan)
            table[history.targets(origins), np.arange(history.leads)] = by_origin
            return table[:length]

        errors = self._root(history.ahead(history.measured, origins)) - self._root(forecast)
        wetness = self._wetness(outlook, forecast)
        size, wet = by_target(np.abs(errors)), by_target(np.where(np.isnan(errors), np.nan, wetness))
        mean_size, mean_wet, mean_product, mean_square = (
            _mean_so_far(values, LONG_HALF_LIFE) for values in (size, wet, size * wet, wet**2)
        )
        slope = np.maximum(mean_product - mean_size * mean_wet, 0) / (mean_square - mean_wet**2 + 0.002)
        self._calm = np.maximum(mean_size - slope * mean_wet, mean_size / 3) + 1e-4
        self._slope, self._usual = slope, mean_size + 1e-4
        ratio = np.nan_to_num(np.minimum(size / (self._calm + slope * wet), 4), nan=1)
        self._spell = np.sqrt(0.1 + _mean_so_far(ratio, SHORT_HALF_LIFE))
        # The first errors are measured with the scale of the day the scoring starts, as they had none before.
        settled = np.maximum(origins, min(origins[0] + 60, history.training - 1))
        scale = self._scale(settled, wetness)
        standard = by_target(_stretched(errors / self._usual[settled], 1 / scale, KNEE * scale))
        # After a gap, the errors of a year earlier are the latest there are.
        for start in range(ERROR_DAYS, length, ERROR_DAYS):
            year = standard[start : start + ERROR_DAYS]
            np.copyto(year, standard[start - ERROR_DAYS :][: len(year)], where=np.isnan(year))
        padded = np.vstack([np.full((ERROR_DAYS - 1, history.leads), np.nan), standard]).astype(np.float32)
        by_lead = sliding_window_view(np.ascontiguousarray(padded.T), ERROR_DAYS, axis=1)
        self._last_year = by_lead.transpose(1, 0, 2)

    def _root(self, flow: Floats) -> Floats:
        return np.sqrt(np.maximum(flow, 0) / self._size)

    def _wetness(self, outlook: Outlook, forecast: Floats) -> Floats:
        wetness = 2 * np.maximum(self._root(forecast) - self._root(self._dry_flow[outlook.origins, None]), 0)
        if rain := self.history.rain:
            path = outlook.path(rain, 2)
            path[:, 2:] *= outlook.rain_known
            wetness += 0.1 * np.sqrt(linear_reservoir(path, 1)[:, 2:])
        return wetness

    def _scale(self, origins: Ints, wetness: Floats) -> Floats:
        """The size of error to be expected, over the usual one."""
        return (
            (self._calm[origins] + self._slope[origins] * wetness)
            * self._spell[origins]
            / self._usual[origins]
        )

    def quantiles(self, outlook: Outlook, forecast: Floats) -> Floats:
        """Origins by leads by `LEVELS`, with the forecast as their median."""
        # A year's errors hardly change in a week, so a long record has them sorted once a week.
        weekly = outlook.origins - outlook.origins % SEASON * (outlook.origins > ERROR_DAYS)
        origins, rows = np.unique(weekly, return_inverse=True)
        ordered = np.sort(self._last_year[origins])
        counts = (~np.isnan(ordered)).sum(axis=-1, keepdims=True)
        places = np.clip(np.rint(LEVELS * (counts + 1)).astype(int) - 1, 0, np.maximum(counts - 1, 0))
        errors = np.nan_to_num(np.take_along_axis(ordered, places, -1)).astype(float)[rows]
        side = np.sign(LEVELS - 0.5)
        scale = self._scale(outlook.origins, self._wetness(outlook, forecast))[..., None]
        root = self._root(forecast)[..., None]
        moved = np.maximum(
            root
            + _stretched(side * np.maximum(side * errors, 0), scale, KNEE)
            * self._usual[outlook.origins, :, None],
            0,
        )
        return np.maximum(forecast[..., None] + self._size * (moved**2 - root**2), 0)
