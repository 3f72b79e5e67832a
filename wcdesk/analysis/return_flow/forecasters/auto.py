"""`auto`: the trained network, with the transfer function's part for supplies that matter."""

from typing import Self

import numpy as np
from scipy.special import ndtri

from wcdesk.analysis.return_flow.forecasters.contract import History, Outlook
from wcdesk.analysis.return_flow.forecasters.network.features import STANDARD_STORM_MM, Observations
from wcdesk.analysis.return_flow.forecasters.network.layers import LEVELS, MEDIAN
from wcdesk.analysis.return_flow.forecasters.network.predictor import Predictor
from wcdesk.analysis.return_flow.forecasters.transfer import transfer_function
from wcdesk.model.settings import MAX_LAG
from wcdesk.model.studies.diagnostics import SEASON
from wcdesk.model.studies.forecast import Insight
from wcdesk.model.value import Floats


class SupplyPart:
    """The discharge that the supplies bring, as a departure from its median over the training days."""

    def __init__(self, history: History) -> None:
        self.history, self.transfer = history, transfer_function(history)
        brought = np.sum([self.transfer.effect(index) for index in range(len(history.supplies))], axis=0)
        self._median = np.median(brought[: history.training])
        self.by_day = brought - self._median
        self._size = np.median(history.flow[: history.training])
        origins = np.arange(3 * SEASON, history.training - history.leads)
        self._error = (self.ahead(history.outlook(origins)) - history.ahead(self.by_day, origins)).std(axis=0)

    def ahead(self, outlook: Outlook) -> Floats:
        effects = [self.transfer.effect_ahead(index, outlook) for index in range(len(self.history.supplies))]
        return np.sum(effects, axis=0) - self._median

    def removed(self, flow: Floats) -> Floats:
        """A day without discharge stays one, and no other becomes one."""
        return np.where(flow > 0, np.maximum(flow - self.by_day, 0.1 * flow), flow)

    def restored(self, quantiles: Floats, outlook: Outlook) -> Floats:
        """The supplies are themselves forecast, so their error widens the range. A shut plant gets none."""
        median = quantiles[..., [MEDIAN]]
        running = np.minimum(median / (0.3 * self._size + 1e-9), 1)
        apart = np.hypot(quantiles - median, running * self._error[:, None] * ndtri(LEVELS))
        return np.maximum(
            median + running * self.ahead(outlook)[..., None] + np.sign(LEVELS - 0.5) * apart, 0
        )


class Auto:
    def __init__(self, history: History) -> None:
        self.history, calendar = history, history.calendar
        self.supply = SupplyPart(history) if history.supplies else None
        self.first_origin = history.training - 1 if self.supply else 0
        flow = self.supply.removed(history.measured) if self.supply else history.measured
        self.network = Predictor(Observations(flow, history.gauge, calendar.holiday, calendar.weekday[0]))

    def quantiles(self, outlook: Outlook) -> Floats:
        quantiles = self.network.quantiles(outlook.origins, outlook.rain)
        return self.supply.restored(quantiles, outlook) if self.supply else quantiles

    def forecast(self, outlook: Outlook) -> Floats:
        return self.quantiles(outlook)[..., MEDIAN]

    def explain(self, origin: int) -> Floats:
        """In m3/d by lead: the dry-weather level, then what the calendar, past rain and supply add to it."""
        usual, calendar, rain = self.network.features.parts(origin, self.history.leads)
        supply = np.zeros(self.history.leads)
        if self.supply and usual.any():
            lately = self.supply.by_day[origin - 2 * SEASON + 1 : origin + 1].mean()
            usual, supply = (
                usual + lately,
                self.supply.ahead(self.history.outlook(np.array([origin])))[0] - lately,
            )
        return np.array([usual, calendar, rain, supply])

    def refitted(self) -> Self:
        """The network reads every day up to an origin as it is."""
        return self

    def insight(self) -> Insight:
        """The supplies' impulse responses, and that of a storm on the ground as wet as it now is."""
        history, impulses = self.history, {}
        if self.supply:
            fitted = self.supply.transfer.insight().impulses
            impulses = {supply.id: fitted[supply.id] for supply in history.supplies}
        if history.rain:
            rain = np.zeros((2, MAX_LAG))
            rain[1, 0] = STANDARD_STORM_MM
            dry, wet = self.network.quantiles(np.full(2, len(history.flow) - 1), rain)[..., MEDIAN]
            impulses[history.rain.id] = tuple((wet - dry) / STANDARD_STORM_MM)
        return Insight(impulses=impulses)
