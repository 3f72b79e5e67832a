"""Prediction ranges from a forecaster's own past errors.

Errors are log ratios, divided by how large an error was to be expected: more when wet, and more after a spell
of large ones. A range is the last year's quantiles of those, so it is as skewed as they are.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wcdesk.analysis.return_flow.forecasters.contract import History, Outlook
from wcdesk.analysis.stats.smoothing import store, trailing
from wcdesk.model.studies.forecast import BOUNDS
from wcdesk.model.value import Floats

SAMPLES = 365
SHORT_HALF_LIFE = 14
LONG_HALF_LIFE = 365


def _mean_so_far(values: Floats, half_life: float) -> Floats:
    return store(np.nan_to_num(values), half_life) / (store(~np.isnan(values), half_life) + 1e-300)


class Ranges:
    def __init__(self, history: History, outlook: Outlook, forecast: Floats) -> None:
        """From forecasts for consecutive origins. The first are there only to give the later ones a past."""
        self.history = history
        learned = history.flow[: history.training]
        self._offset = 0.05 * float(learned.mean())
        self._dry_flow = trailing(np.maximum(history.flow, 0), 60, 0.25)
        self._highest = np.maximum.accumulate(history.flow)
        origins, length = outlook.origins, len(history.flow)

        def by_target(by_origin: Floats) -> Floats:
            """Row t holds what became known on day t."""
            table = np.full((length + history.leads, history.leads), np.nan)
            table[history.targets(origins), np.arange(history.leads)] = by_origin
            return table[:length]

        errors = self._log(np.maximum(history.ahead(history.measured, origins), 0)) - self._log(forecast)
        wetness = self._wetness(outlook, forecast)
        size, wet = by_target(np.abs(errors)), by_target(np.where(np.isnan(errors), np.nan, wetness))
        mean_size, mean_wet, mean_product, mean_square = (
            _mean_so_far(values, LONG_HALF_LIFE) for values in (size, wet, size * wet, wet**2)
        )
        slope = np.maximum(mean_product - mean_size * mean_wet, 0) / (mean_square - mean_wet**2 + 0.002)
        self._calm = np.maximum(mean_size - slope * mean_wet, mean_size / 3) + 1e-4
        self._slope = slope
        surprise = size / (self._calm + slope * wet)
        self._spell = np.sqrt(
            0.1 + _mean_so_far(np.nan_to_num(np.minimum(surprise, 4), nan=1), SHORT_HALF_LIFE)
        )
        # The first errors are measured with the scale of the day the scoring starts, as they had none before.
        settled = np.maximum(origins, min(origins[0] + 60, history.training - 1))
        standard = by_target(errors / self._scale(settled, wetness))
        # After a gap, the errors of a year earlier are the latest there are.
        for start in range(SAMPLES, length, SAMPLES):
            year = standard[start : start + SAMPLES]
            np.copyto(year, standard[start - SAMPLES :][: len(year)], where=np.isnan(year))
        padded = np.vstack([np.full((SAMPLES - 1, history.leads), np.nan), standard]).astype(np.float32)
        self._last_year = sliding_window_view(np.ascontiguousarray(padded.T), SAMPLES, axis=1).transpose(
            1, 0, 2
        )

    def _log(self, flow: Floats) -> Floats:
        return np.log(flow + self._offset)

    def _wetness(self, outlook: Outlook, forecast: Floats) -> Floats:
        wetness = np.maximum(self._log(forecast) - self._log(self._dry_flow[outlook.origins, None]), 0)
        if rain := self.history.rain:
            path = outlook.path(rain, 2)
            path[:, 2:] *= outlook.rain_known
            wetness += 0.1 * np.sqrt(store(path.T, 1).T[:, 2:])
        return wetness

    def _scale(self, origins: np.ndarray, wetness: Floats) -> Floats:
        return (self._calm[origins] + self._slope[origins] * wetness) * self._spell[origins]

    def _outcomes(self, outlook: Outlook, forecast: Floats, errors: Floats) -> Floats:
        scale = self._scale(outlook.origins, self._wetness(outlook, forecast))
        outcomes = np.exp(self._log(forecast) + np.minimum(errors * scale, 20)) - self._offset
        # A sewer carries only so much, so a storm's large errors must not multiply an already high flow.
        most = np.maximum(1.25 * self._highest[outlook.origins, None], 1.5 * forecast)
        return np.clip(outcomes, 0, most)

    def bounds(self, outlook: Outlook, forecast: Floats) -> Floats:
        """`BOUNDS` by origins by leads."""
        ordered = np.sort(self._last_year[outlook.origins])
        counts = (~np.isnan(ordered)).sum(axis=-1, keepdims=True)
        shares = np.array(list(BOUNDS.values()))
        places = np.clip(np.rint(shares * (counts + 1)).astype(int) - 1, 0, np.maximum(counts - 1, 0))
        errors = np.nan_to_num(np.take_along_axis(ordered, places, -1)).astype(float)
        errors = np.where(shares < 0.5, np.minimum(errors, 0), np.maximum(errors, 0))
        return self._outcomes(outlook, forecast, errors.transpose(2, 0, 1))

    def samples(self, outlook: Outlook, forecast: Floats, date_number: int) -> Floats:
        """`SAMPLES` outcomes by leads for one origin, whose date has this ordinal.

        `forecast` has one row, or one for each sample. A past date's error always lands in the same row.
        """
        errors = self._last_year[outlook.origins[0]].astype(float)
        for lead in errors:
            blank = np.isnan(lead)
            lead[blank] = np.resize(lead[~blank], blank.sum())
        return self._outcomes(outlook, forecast, np.roll(errors.T, date_number, axis=0))
