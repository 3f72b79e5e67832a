"""Log flow taken apart into the week, holidays, runoff and a dry-weather level, and the members' inputs."""

from dataclasses import dataclass

import numpy as np

from wcdesk.analysis.return_flow.forecasters.auto.runoff import PRIOR, Runoff
from wcdesk.analysis.return_flow.forecasters.contract import History, Outlook
from wcdesk.analysis.stats.smoothing import earlier, smoothed, store, trailing
from wcdesk.model.studies.diagnostics import SEASON
from wcdesk.model.value import Floats, Ints


def _against_own_week(values: Floats) -> Floats:
    """Each day less the median of the week around it, which is known three days later."""
    return values - np.r_[trailing(values, SEASON)[3:], values[-3:]]


def _week_profile(history: History, departures: Floats, half_life: float) -> Floats:
    """Days by weekdays: each weekday's usual departure, as known on that day."""
    days = len(departures)
    limit = 2 * trailing(np.abs(departures), 90, 0.75)
    counted = np.eye(SEASON)[history.calendar.weekday[:days]] * (1 - history.calendar.holiday[:days, None])
    total = store(counted * np.clip(departures, -limit, limit)[:, None], half_life)
    profile = earlier(total / (store(counted, half_life) + 1.4 / half_life), 3)
    return profile - profile.mean(axis=1, keepdims=True)


class Signals:
    """What can be read off a plant's log flow without fitting anything."""

    def __init__(self, history: History, log_flow: Floats) -> None:
        self.history, self.log_flow = history, log_flow
        self.outcome = np.where(np.isnan(history.measured), np.nan, log_flow)
        days = np.arange(len(log_flow))
        departures = _against_own_week(log_flow)
        self.week, self.recent_week = (
            _week_profile(history, departures, half_life) for half_life in (180, 28)
        )
        self.adjusted = log_flow - self.week[days, history.calendar.weekday[days]]
        self.rain = history.rain.values if history.rain else np.zeros(len(days))
        self.lows = [trailing(self.adjusted, 28, 0.25), trailing(self.adjusted, SEASON, 0)]
        self.year_low = trailing(self.adjusted, 365, 0.25)
        self.floor = trailing(log_flow, 365, 0.005) - 0.1
        self.ceiling = np.maximum.accumulate(log_flow) + 0.1
        self.weather = [
            np.sqrt(self.rain) / 2,
            earlier(np.sqrt(self.rain)) / 2,
            3 * store(np.heaviside(self.rain - 1, 0), 5),
        ]
        if history.temperature:
            self.weather.append((history.temperature.values - smoothed(history.temperature.values, 7)) / 7)
        logs = [np.log(flow) for flow in history.neighbours]
        rises = np.mean([flow - trailing(flow, 14) for flow in logs], axis=0) if logs else None
        self.neighbours = [] if rises is None else [rises, earlier(rises)]


@dataclass(frozen=True)
class Question:
    """By origin and lead: the forecast that needs no regression, and the inputs for improving on it."""

    origins: Ints
    targets: Ints
    local: Floats
    features: Floats

    def leads(self, span: slice) -> "Question":
        return Question(self.origins, self.targets[:, span], self.local[:, span], self.features[:, span])


class Parts:
    """What the first `days` days say about runoff and holidays, applied to every day."""

    def __init__(self, signals: Signals, days: int, runoff_start: Floats = PRIOR) -> None:
        self.signals, self.history, self.days = signals, signals.history, days
        length = len(signals.log_flow)
        trusted = 1.0 * ~np.isnan(self.history.measured[:days])
        self.runoff = Runoff(signals.rain, signals.adjusted[:days], trusted, runoff_start)
        self.holidays = self._holiday_effects((signals.adjusted - self.runoff.rise)[:days])
        self.dry = signals.adjusted - self.runoff.rise - self.holidays[:length]
        self.level = trailing(self.dry, 14, 0.35)
        self.departure = self.dry - self.level
        self.spread = trailing(np.abs(self.departure), 180, 0.75) + 1e-3
        self.unit = float(np.median(self.spread[:days]))
        self.lately = smoothed(self._clipped(3) + self.level, 2) - self.level
        self.seasons_level = trailing(self.dry, 90) - self.level
        self.state = np.column_stack(self._state())

    def _holiday_effects(self, dry: Floats) -> Floats:
        calendar = self.history.calendar
        departures = dry - earlier(trailing(dry, SEASON), 3)
        effects = np.zeros(len(calendar.holiday))
        for kind in ((calendar.holiday > calendar.festival) & (calendar.weekday < 5), calendar.festival > 0):
            if len(seen := departures[kind[: len(dry)]]):
                effects[kind] = np.median(seen) * len(seen) / (len(seen) + 4)
        return effects

    def _clipped(self, spreads: float) -> Floats:
        return np.clip(self.departure, -spreads * self.spread, spreads * self.spread)

    def _state(self) -> list[Floats]:
        signals, rise = self.signals, self.runoff.rise
        levels = [earlier(self.dry, lag) for lag in range(3)]
        levels += [trailing(self.dry, days) for days in (3, 7, 28, 365)]
        levels += [smoothed(self._clipped(2) + self.level, 4), trailing(self.dry, 14, 0.15), *signals.lows]
        wet = np.minimum(rise / (rise[: self.days].std() + 1e-3), 2) / 2
        return [
            *(level - self.level for level in levels),
            self.seasons_level,
            self._clipped(1),
            np.minimum(self.departure + 2 * self.spread, 0),
            self.departure * wet,
            rise,
            earlier(rise),
            smoothed(rise, 7),
            *(self.unit * weather for weather in signals.weather),
            *signals.neighbours,
        ]

    def week_ahead(self, origins: Ints) -> Floats:
        return self.signals.week[
            origins[:, None], self.history.calendar.weekday[self.history.targets(origins)]
        ]

    def calendar_ahead(self, origins: Ints) -> Floats:
        return self.week_ahead(origins) + self.holidays[self.history.targets(origins)]

    def recession(self, origins: Ints) -> Floats:
        """What is left of the rain that has already fallen."""
        return self.runoff.ahead(origins, np.zeros((len(origins), self.history.leads)))

    def question(self, outlook: Outlook) -> Question:
        history, origins, calendar, unit = self.history, outlook.origins, self.history.calendar, self.unit
        targets, leads, at = history.targets(origins), np.arange(1, history.leads + 1), origins[:, None]
        # Under two years, the season cannot be told from a trend.
        seasonal = unit / 2 * np.clip(self.days / 365 - 0.8, 0, 1)
        sine, cosine = (
            seasonal * np.sin(calendar.season[targets]),
            seasonal * np.cos(calendar.season[targets]),
        )
        week, rise = self.week_ahead(origins), self.recession(origins)
        same_weekday = self.dry[np.maximum(at - (-leads) % SEASON, 0)] - self.level[at]
        columns = [
            rise,
            week,
            self.signals.recent_week[at, calendar.weekday[targets]] - week,
            np.clip(same_weekday, -2 * self.spread[at], 2 * self.spread[at]),
            *(1.5 * unit * calendar.holiday[targets + shift] for shift in (-1, 0, 1)),
            sine,
            cosine,
        ]
        if outlook.rain_known and history.rain:
            rain = outlook.path(history.rain, 2)
            recession, rise = rise, self.runoff.ahead(origins, rain[:, 2:])
            fresh, soaked = rise - recession, (self.signals.adjusted - self.signals.year_low)[at]
            columns += [rise, rise**2, np.column_stack([self.runoff.rise[origins], rise[:, :-1]])]
            columns += [fresh * factor for factor in (self.departure[at], soaked, 10 * sine, 10 * cosine)]
            columns += [unit / 2 * np.sqrt(rain[:, day : day + history.leads]) for day in range(3)]
        fading = 0.8 * self.lately[at] * 0.85**leads + self.departure[at] * 0.5**leads
        fading += 0.25 * self.seasons_level[at] * (1 - 0.8**leads)
        local = self.level[at] + self.calendar_ahead(origins) + rise + fading
        state = np.broadcast_to(self.state[at], (*targets.shape, self.state.shape[1]))
        return Question(
            origins, targets, local, np.dstack([state, *columns, np.full(targets.shape, 2 * unit)])
        )
