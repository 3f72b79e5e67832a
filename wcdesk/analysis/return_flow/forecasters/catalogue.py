"""Every forecaster by its id. Their names are in `model.settings.FORECASTER_NAMES`."""

from collections.abc import Callable

from wcdesk.analysis.return_flow.forecasters.auto import Auto
from wcdesk.analysis.return_flow.forecasters.baselines import LastWeek, Persistence
from wcdesk.analysis.return_flow.forecasters.contract import Forecaster, History
from wcdesk.analysis.return_flow.forecasters.learners import GradientBoosting, RandomForest, Ridge
from wcdesk.analysis.return_flow.forecasters.transfer import DynamicRegression, transfer_function

FORECASTERS: dict[str, Callable[[History], Forecaster]] = {
    "auto": Auto,
    "tfm": transfer_function,
    "drm": DynamicRegression,
    "gbr": GradientBoosting,
    "rf": RandomForest,
    "ridge": Ridge,
    "persistence": Persistence,
    "last_week": LastWeek,
}
