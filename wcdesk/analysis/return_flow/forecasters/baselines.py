"""The two forecasts that need no model, and that any model must beat."""

from typing import Self

import numpy as np

from wcdesk.analysis.return_flow.forecasters.contract import History, Outlook, recent
from wcdesk.model.studies.diagnostics import SEASON
from wcdesk.model.studies.forecast import Insight
from wcdesk.model.value import Floats


class Persistence:
    """Repeats the last `period` days."""

    period = 1
    first_origin = 0

    def __init__(self, history: History) -> None:
        self.history = history

    def forecast(self, outlook: Outlook) -> Floats:
        last = recent(self.history.flow, outlook.origins, self.period)
        return np.maximum(last[:, np.arange(self.history.leads) % self.period], 0)

    def refitted(self) -> Self:
        return self

    def insight(self) -> Insight:
        return Insight()


class LastWeek(Persistence):
    period = SEASON
