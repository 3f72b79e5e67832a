"""Gap statistics and staged filling."""

from itertools import product

import numpy as np

from wcdesk.analysis.return_flow.diagnostics.residuals import ljung_box_p, varies
from wcdesk.analysis.stats.arima.fitting import Fit, fit, regress
from wcdesk.analysis.stats.arima.process import difference
from wcdesk.model.runs import forward_filled, spans
from wcdesk.model.studies.diagnostics import SEASON, SIGNIFICANCE, Order
from wcdesk.model.studies.quality import FillMethod, Gaps
from wcdesk.model.value import Floats, Ints

CONTEXT_DAYS = 42
LONGEST_ARIMA_GAP = 366


def gap_statistics(values: Floats) -> Gaps:
    lengths = [end - start for start, end in spans(np.isnan(values))]
    return Gaps(
        count=sum(lengths), share=100 * sum(lengths) / max(len(values), 1), longest=max(lengths, default=0)
    )


def _gap_model(values: Floats) -> Fit | None:
    """ARIMA(p,1,q) by AIC, on the day-to-day changes that were measured."""
    changes = np.diff(values)
    joined = np.r_[0, np.cumsum(changes[~np.isnan(changes)])]
    if len(joined) < CONTEXT_DAYS or not varies(joined):
        return None
    fits = [
        fit(joined, Order(p, 1, q), start=np.r_[[0.3] * p, [0.6] * q]) for p, q in product(range(3), repeat=2)
    ]
    return min((found for found in fits if found.converged), key=lambda found: found.aic, default=None)


def _arima_fill(values: Floats, start: int, end: int, model: Fit) -> Floats | None:
    """Each blank nearby is a dummy regressor whose coefficient is its fill. None if the residuals fail."""
    first = max(start - CONTEXT_DAYS, 0)
    window = values[first : end + CONTEXT_DAYS]
    blanks = np.flatnonzero(np.isnan(window))
    rows = np.vstack([np.nan_to_num(window), -np.eye(len(window))[blanks]])
    fills, residuals = regress(model.process.whiten(difference(rows, model.process.order))[0])
    # The model has no season, so it answers only for the lags within a week.
    whiteness = ljung_box_p(np.where(np.isnan(window[1:]), np.nan, residuals), lags=SEASON - 1)
    if whiteness is None or whiteness < SIGNIFICANCE:
        return None
    return np.maximum(fills[(blanks >= start - first) & (blanks < end - first)], 0)


def fill_gaps(values: Floats, training: int, held: Ints) -> tuple[Floats, dict[int, FillMethod]]:
    """The first `training` days from both sides and the rest forward only, so history is never revised.

    `held` says how many days each value stands for.
    """
    values = values.copy()
    methods: dict[int, FillMethod] = dict.fromkeys(np.flatnonzero(np.isnan(values)).tolist(), "last")
    for day in np.flatnonzero((held > 1)[:training] & ~np.isnan(values[:training])):
        days = range(max(day + 1 - held[day], 0), day)
        values[days] = values[day]
        methods |= dict.fromkeys(days, "spread")
    early = values[:training]
    filled = forward_filled(values)
    enclosed = [(start, end) for start, end in spans(np.isnan(early)) if start > 0 and end < training]
    model = _gap_model(early) if any(end - start > 1 for start, end in enclosed) else None
    for start, end in enclosed:
        if end - start == 1:
            filled[start], methods[start] = (early[start - 1] + early[end]) / 2, "linear"
        elif model and end - start <= LONGEST_ARIMA_GAP:
            fills = _arima_fill(early, start, end, model)
            if fills is not None:
                filled[start:end] = fills
                methods |= dict.fromkeys(range(start, end), "arima")
    first = np.argmax(~np.isnan(filled))
    filled[:first] = filled[first]
    return filled, methods
