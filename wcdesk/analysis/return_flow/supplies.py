"""A supply point as an input to forecasters: screened, and itself forecast."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from wcdesk.analysis.return_flow.case import CaseRecord
from wcdesk.analysis.return_flow.quality.records import can_be_fitted, judge_alone, require_variety
from wcdesk.analysis.return_flow.quality.rules import usual_level
from wcdesk.analysis.return_flow.quality.screening import screen
from wcdesk.analysis.stats.arima.fitting import fit
from wcdesk.analysis.stats.arima.process import Process
from wcdesk.model.problem import Refusal
from wcdesk.model.settings import Settings
from wcdesk.model.studies.diagnostics import SEASON, Order
from wcdesk.model.value import Floats

MAX_SURGE = 1.5
GRACE_DAYS = 3
ORDER = Order(1, 1, 1, 0, 1, 1)


@dataclass(frozen=True)
class Supply:
    values: Floats
    process: Process
    expected: Floats
    """Days by leads."""
    is_late: bool


@lru_cache(32)
def fitted_supply(record: CaseRecord, training: int, leads: int, settings: Settings) -> Supply | None:
    """None if nothing can be learned from its training days. Cached, because many plants share one."""
    try:
        require_variety(record.series.values, training)
    except Refusal:
        return None
    screened = screen(judge_alone(record, settings), training, settings.replace_all_flags)
    if not can_be_fitted(screened.measured[:training]):
        return None
    # A surge that is only up for review would otherwise pass straight into the forecast.
    values = np.fmin(screened.filled, MAX_SURGE * usual_level(screened.filled))
    process = fit(values[:training], ORDER).process
    # The first weeks are never origins, and are too few to forecast from.
    expected = process.forecast(values, np.maximum(np.arange(len(values)), 3 * SEASON), leads)
    is_late = np.isnan(screened.measured[-GRACE_DAYS - 1 :]).all()
    return Supply(values, process, np.maximum(expected, 0), bool(is_late))
