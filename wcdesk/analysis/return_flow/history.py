"""From a plant's case to the as-of history that its forecasters see."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

from wcdesk.analysis.calendar import holiday_marks
from wcdesk.analysis.return_flow.case import Case, CaseRecord
from wcdesk.analysis.return_flow.diagnostics.lags import identify_lag
from wcdesk.analysis.return_flow.forecasters.contract import Calendar, Driver, History
from wcdesk.analysis.return_flow.forecasters.network.features import CALENDAR_MARGIN
from wcdesk.analysis.return_flow.quality.records import can_be_fitted
from wcdesk.analysis.return_flow.quality.screening import Screened
from wcdesk.analysis.return_flow.quality.weather import usable_weather
from wcdesk.analysis.return_flow.supplies import fitted_supply
from wcdesk.analysis.stats.arima.fitting import Input
from wcdesk.analysis.stats.smoothing import mean_so_far
from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, problem
from wcdesk.model.runs import forward_filled, spans
from wcdesk.model.series import DailySeries
from wcdesk.model.settings import Settings
from wcdesk.model.studies.diagnostics import Lag, Order
from wcdesk.model.value import Floats

MAX_SUPPLIES = 3
SHORT_SUPPLY = N_(
    "A linked supply point is not used: its values in this plant's training period are too few or constant."
)
LATE_SUPPLY = N_(
    "A supply point has had no usable value for some days, so its last value is used for those days."
)
SHORT_RAIN = N_("The rain gauge has too few values in this plant's training period, so only auto uses rain.")
NO_RAIN = N_("The rain gauge has no values on this plant's days, so rain is not used.")


def calendar(settings: Settings, start: date, days: int) -> Calendar:
    dates = pd.date_range(start, periods=days)
    holiday = holiday_marks(settings, start, days)
    festival = np.zeros(days)
    for first, end in spans(holiday > 0):
        festival[first:end] = end - first >= 3
    season = 2 * np.pi * dates.day_of_year.to_numpy() / 365.25
    return Calendar(dates.day_of_week.to_numpy().astype(int), season, holiday, festival)


class HistoryBuilder:
    """Whatever is learned here is learned on the training days; later days are only carried forward."""

    def __init__(self, case: Case, screened: Screened, training: int, late: int = 0) -> None:
        self.case, self.screened, self.training, self.late = case, screened, training, late
        self.leads = case.settings.horizon + late
        self.start, self.length = case.record.series.start, len(case.record.series)
        self.calendar = calendar(case.settings, self.start, self.length + CALENDAR_MARGIN)
        self.notes: list[Problem] = []
        self.lags: list[Lag] = []

    def _enough(self, values: Floats) -> bool:
        return can_be_fitted(values[: self.training])

    def _complete(self, values: Floats) -> Floats:
        carried = forward_filled(values)
        return np.where(np.isnan(carried), np.nanmedian(values[: self.training]), carried)

    def _rain(self, gauge_id: str, rain: Floats) -> Driver | None:
        if not self._enough(rain):
            self.notes.append(problem("short-rain", SHORT_RAIN))
            return None
        # An unknown day is not dry: it is expected to bring the season's mean.
        season, known = self.calendar.season, np.flatnonzero(~np.isnan(rain[: self.training]))
        waves = np.column_stack([np.ones(len(season)), np.sin(season), np.cos(season)])
        normal = waves[known].T @ waves[known] + np.diag([0, 30, 30])
        mean = np.maximum(waves @ np.linalg.solve(normal, rain[known] @ waves[known]), 0)
        targets = np.arange(self.length)[:, None] + np.arange(1, self.leads + 1)
        return Driver(gauge_id, np.where(np.isnan(rain), mean[: self.length], rain), mean[targets])

    def _temperature(self, record: CaseRecord) -> Driver | None:
        values = usable_weather(record).window(self.start, self.length)
        if not self._enough(values):
            return None
        values = self._complete(values)
        return Driver(record.id, values, np.repeat(mean_so_far(values, 3)[:, None], self.leads, axis=1))

    def _supply(self, record: CaseRecord, user_lag: int | None, rain: Driver | None) -> Driver | None:
        training, earlier = self.training, self.case.earlier_study
        lag = next((lag for lag in earlier.lags if lag.supply == record.id), None) if earlier else None
        if lag and lag.found is None and user_lag is None:
            self.lags.append(lag)
            return None
        series = DailySeries(start=self.start, values=record.series.window(self.start, self.length))
        supply = fitted_supply(replace(record, series=series), training, self.leads, self.case.settings)
        if supply is None:
            self.notes.append(problem("short-supply", SHORT_SUPPLY))
            return None
        if lag is None:
            shared = [Input(self.calendar.holiday[:training]), Input(self.calendar.festival[:training])]
            if rain:
                shared += [
                    Input(rain.values[:training], terms=3),
                    Input(rain.values[:training], 3, decays=True),
                ]
            flow, tried = self.screened.filled[:training], len(self.case.supplies)
            lag = identify_lag(record.id, supply.values[:training], supply.process, flow, shared, tried)
        lag = lag.but(chosen=lag.found if user_lag is None else user_lag)
        self.lags.append(lag)
        if lag.chosen is None:
            return None
        if supply.is_late:
            self.notes.append(problem("late-supply", LATE_SUPPLY))
        return Driver(record.id, supply.values, supply.expected, lag.chosen)

    def _supplies(self, rain: Driver | None) -> tuple[Driver, ...]:
        """The strongest, and any whose lag the user has set."""
        pairs = list(zip(self.case.supplies, self.case.user_lags, strict=True))
        linked = [self._supply(record, lag, rain) for record, lag in pairs]
        significant = sorted((lag for lag in self.lags if lag.found is not None), key=lambda lag: lag.p_value)
        used = {record.id for record, lag in pairs if lag is not None}
        used |= {lag.supply for lag in significant[:MAX_SUPPLIES]}
        self.lags = [lag if lag.supply in used else lag.but(chosen=None) for lag in self.lags]
        return tuple(supply for supply in linked if supply and supply.id in used)

    def build(self, order: Order | None) -> History:
        """Without an order nothing is fitted, so there are no drivers either."""
        case, screened, gauge = self.case, self.screened, np.full(self.length, np.nan)
        if case.rain:
            gauge = usable_weather(case.rain).window(self.start, self.length)
        history = History(
            flow=screened.filled,
            measured=screened.measured,
            scored=screened.scored,
            gauge=gauge,
            training=self.training,
            horizon=case.settings.horizon,
            late=self.late,
            order=order,
            calendar=self.calendar,
        )
        if case.rain and not history.gauged:
            self.notes.append(problem("short-rain", NO_RAIN))
        if order is None:
            return history
        rain = self._rain(case.rain.id, gauge) if case.rain and history.gauged else None
        temperature = self._temperature(case.temperature) if case.temperature else None
        return replace(history, supplies=self._supplies(rain), rain=rain, temperature=temperature)
