"""What the network is told about a plant, in training and in use. Any change here needs new weights.

Flows are told as departures from the recent median, in units of the plant's typical daily change, so one
network serves a village and a city. Nothing about an origin reads a later flow or a later rain.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.ndimage import maximum_filter1d

from wcdesk.analysis.return_flow.forecasters.network.habits import habits
from wcdesk.analysis.return_flow.forecasters.network.response import (
    RAIN_FORMS,
    RAIN_TERMS,
    ROUTES,
    Catchment,
    Response,
    calendar_terms,
    effective_rain,
)
from wcdesk.analysis.stats import smoothing
from wcdesk.analysis.stats.smoothing import lagged
from wcdesk.model.runs import forward_filled, last_present
from wcdesk.model.value import Floats, Ints

MAX_LEAD = 35
CALENDAR_MARGIN = MAX_LEAD + 2
WINDOW = 42
IDLE_SHARE = 0.08
"""A day below this share of the plant's size is one without discharge."""
SLIP_RATIO = 4.5
STANDARD_STORM_MM = 20.0
MAX_RAIN_MM = 400

# The rows of `_levels`: the last value, means by their half-life in days, and medians by their span.
LAST, MEAN_1, MEAN_3, MEAN_9, MEDIAN_3, MEDIAN_7, MEDIAN_15, MEDIAN_41 = range(8)
COMPARED = [MEAN_1, MEAN_3, MEAN_9, MEDIAN_7, MEDIAN_15, MEDIAN_41]
CARRIED = [LAST, MEAN_1, MEAN_3, MEAN_9, MEDIAN_3, MEDIAN_41]
"""The levels that the anchors carry forward."""


@dataclass(frozen=True)
class Observations:
    """By day, blank where nothing was measured."""

    flow: Floats
    rain: Floats
    holiday: Floats
    """1 on a holiday. It runs on `CALENDAR_MARGIN` days past the record."""
    first_weekday: int
    """Of day 0; Monday is 0."""


@dataclass(frozen=True)
class Inputs:
    """For the network. A flow is `centre + unit * x`, where x is an anchor or one of its answers."""

    of_origin: Floats
    """Origins by features; a single row if they are all the same origin."""
    of_lead: Floats
    """Origins by leads by features."""
    anchors: Floats
    """Origins by leads by simple forecasts, of which the network takes a weighted mean."""
    centre: Floats
    unit: Floats


def _size(flow: Floats) -> Floats:
    """The running geometric mean of the days with discharge."""
    flowing = flow > 0
    return np.exp(smoothing.spread_out(smoothing.mean_so_far(np.log(flow[flowing]), 250), flowing, 0))


def _slips(flow: Floats, rain: Floats) -> Floats:
    """1 or -1 on a reading so far above or below the last ones that it may be a slipped digit, else 0."""
    read = ~np.isnan(flow)
    values, size = flow[read], lagged(_size(flow), 1)[read]
    before = np.array([lagged(values, back) for back in range(1, 8)])
    storm = np.minimum(np.nan_to_num(rain) + lagged(np.nan_to_num(rain), 1, 0), 40)[read] / 40
    high = values > SLIP_RATIO * (1 + storm) * np.fmax(before[0], np.fmin(before[1], size))
    high &= values > SLIP_RATIO * size
    low = SLIP_RATIO * values < np.fmin.reduce(before)
    slips = np.zeros(len(flow))
    slips[read] = high.astype(float) - low
    return slips


def _levels(window: Floats, precision: Floats | float = 1.0) -> Floats:
    """Levels by origins, from origins by days with the newest first."""
    ages = np.arange(WINDOW)
    fading = np.array([0.5 ** (ages / half_life) for half_life in (1, 3, 9)])
    medians = [np.sort(window[:, :days], axis=1)[:, days // 2] for days in (3, 7, 15, 41)]
    weights = np.broadcast_to(precision, window.shape)
    means = (fading @ (weights * window).T) / (fading @ weights.T)
    return np.array([window[:, 0], *means, *medians])


def _root(rain: Floats) -> Floats:
    return np.sqrt(rain / 8)


class Features:
    def __init__(self, seen: Observations) -> None:
        days = len(seen.flow)
        self.rain, self.holiday = (
            np.where(seen.rain >= 0, np.minimum(seen.rain, MAX_RAIN_MM), np.nan),
            seen.holiday,
        )
        self.weekday = (seen.first_weekday + np.arange(len(seen.holiday))) % 7
        reading = np.where(seen.flow >= 0, seen.flow, np.nan)
        self.slips = _slips(reading, self.rain)
        trusted = np.where(self.slips == 0, reading, np.nan)
        self.size = _size(trusted)
        self.read = ~np.isnan(trusted)
        self.reading = np.nan_to_num(forward_filled(reading))
        self.flow = np.nan_to_num(forward_filled(trusted))
        self.highest = maximum_filter1d(self.flow, 731, origin=365, mode="nearest")
        self.wettest = np.maximum.accumulate(np.nan_to_num(self.rain) * self.read)

        working = np.where(trusted > IDLE_SHARE * self.size, trusted, np.nan)
        self.idle = np.where(self.read, np.isnan(working), np.nan)
        self.last_working = last_present(~np.isnan(working))
        self.first_read, self.first_working = int(self.read.argmax()), int((~np.isnan(working)).argmax())
        self.working = np.where(np.isnan(working), self.size, working)
        self.calendar = calendar_terms(self.weekday, seen.holiday)
        self.response = response = Response(working, self.size, self.rain, self.calendar)
        self.noise = smoothing.typical_size(response.proportional_error, 90) + 0.002

        tame = np.clip(response.proportional_error / self.noise, -4, 4)
        self.by_weekday = np.array(
            [
                smoothing.weekday_mean(tame, 3, 1),
                smoothing.weekday_mean(tame, 12, 2),
                smoothing.weekday_mean(self.idle, 8, 0.5),
            ]
        )
        # The flow's season is read as a departure from the half year around it, which ends before any origin.
        ahead, log_flow = days + MAX_LEAD, np.log(working)
        around = smoothing.earlier_years(log_flow, ahead, 90)[0]
        seasons = [smoothing.earlier_years(log_flow, ahead, reach) for reach in (2, 14)]
        self.flow_season = np.array([(mean - around) * np.minimum(years, 1) for mean, years in seasons])
        wet, years = smoothing.earlier_years(_root(self.rain), ahead, 25)
        self.rain_season = np.array([3 * wet, np.minimum(years, 1), np.minimum(years, 4) / 2])
        seasonal = self.flow_season[:, :days], wet[:days]
        self.habits = habits(response, self.noise, self.rain, self.idle, self.by_weekday, *seasonal)
        self._single: dict[int, _Present] = {}

    def _present(self, origins: Ints) -> "_Present":
        """A single origin is kept, as the live forecast asks many questions of it."""
        if len(origins) > 1:
            return _Present(self, origins)
        if origins[0] not in self._single:
            self._single = {origins[0]: _Present(self, origins)}
        return self._single[origins[0]]

    def inputs(self, origins: Ints, coming_rain: Floats) -> Inputs:
        """`coming_rain` is origins by leads, blank where unknown. An origin may repeat, with other rain."""
        distinct, rows = np.unique(origins, return_inverse=True)
        present = self._present(distinct)
        of_lead, anchors = present.of_leads(rows, coming_rain)
        of_origin = present.of_origin[rows if len(distinct) > 1 else [0]]
        return Inputs(of_origin, of_lead, anchors, present.centre[rows], present.unit[rows])

    def parts(self, origin: int, leads: int) -> Floats:
        """By lead, from the additive fit: the dry-weather flow, the calendar's part and past rain's."""
        present = self._present(np.array([origin]))
        if present.centre[0] < IDLE_SHARE * self.size[origin]:
            return np.zeros((3, leads))
        usual = np.full(leads, max(present.base_levels[MEAN_3, 0], 0))
        calendar = present.proportional[0, RAIN_TERMS:] @ self.calendar[:, origin + 1 : origin + 1 + leads]
        receding = self.response.catchment.on(np.array([origin])).after(np.zeros((1, leads)))
        return np.array(
            [usual, usual * np.expm1(calendar), present.additive[0] @ receding.additive_terms()[:, 0]]
        )


class _Present:
    """The plant as it stands at some origins.

    Base flows are without the additive fit's effects, and plain flows without the proportional fit's. The
    bare numbers in the lists of features only bring each near zero mean and unit spread.
    """

    def __init__(self, plant: Features, origins: Ints) -> None:
        self.plant, self.origins, response = plant, origins, plant.response
        self.size, self.noise = plant.size[origins], plant.noise[origins]
        self.days = self._window(plant.first_read)
        self.flows = plant.flow[self.days]
        self.levels = _levels(self.flows)
        self.centre = self.levels[MEDIAN_3]

        # Recent flows are taken apart with the newest coefficients, so that a refit is not read as a change.
        days = plant.last_working[self._window(plant.first_working)]
        self.additive = response.additive.known_on(origins) * self.size[:, None]
        self.proportional = response.proportional.known_on(origins)
        terms = response.proportional_terms.T[days]
        effect = np.einsum("odk,ok->od", terms, self.proportional)
        calendar = np.einsum("odk,ok->od", terms[..., RAIN_TERMS:], self.proportional[:, RAIN_TERMS:])
        routed = response.additive_terms.T[days]
        self.runoff, quick = np.einsum("odk,ok->od", routed, self.additive), routed[..., : 3 * RAIN_FORMS]
        self.effect, self.calendar = effect[:, 0], calendar[:, 0]
        self.base_flows = plant.working[days] / np.exp(calendar) - self.runoff
        self.plain_flows = plant.working[days] / np.exp(effect)
        self.usual = np.median(plant.working[days[:, :15]], axis=1)
        self.unit = self.noise * self.usual
        # A storm day, or one that surprised, says less about the level than a calm one.
        storm = np.einsum("odk,ok->od", quick, self.additive[:, : quick.shape[-1]]) / self.unit[:, None]
        surprise = np.abs(np.nan_to_num(response.proportional_error[days])) / self.noise[:, None]
        precision = 1 / (2 + storm + surprise)
        self.base_levels = _levels(self.base_flows, precision)
        self.plain_levels = _levels(self.plain_flows, precision)

    def _window(self, first: int) -> Ints:
        """Origins by days, newest first. A young record is repeated to fill it."""
        length = np.maximum(self.origins - first, 0)[:, None] + 1
        return self.origins[:, None] - np.arange(WINDOW) % length

    @cached_property
    def of_origin(self) -> Floats:
        plant, origins, recent = self.plant, self.origins, self.days.T
        ranked = np.sort(self.flows, axis=1).T
        base, plain, now = self.base_levels[MEDIAN_3], self.plain_levels[MEDIAN_3], np.exp(self.effect)
        flows = [
            *self.flows.T[:14],
            *self.levels[COMPARED],
            *ranked[[0, 4, 10, 31, 37, 41]],
            self.flows[:, :7].min(1),
        ]
        flows += [plant.reading[origins], plant.highest[origins], self.size]
        storm = effective_rain(np.full(len(origins), STANDARD_STORM_MM), self._catchment().wetness + 1)
        gains = np.einsum("orf,fo->ro", self.additive.reshape(-1, ROUTES, RAIN_FORMS), storm)
        differences = [
            *(np.array(flows) - self.centre),
            *(self.flows.T[:3] - self.flows.T[1:4]),
            *(np.vstack([self.base_flows.T[:7], self.base_levels[COMPARED]]) - base),
            *(np.vstack([self.plain_flows.T[:7], self.plain_levels[COMPARED]]) - plain) * now,
            *self.runoff.T[:3],
            self.runoff.mean(axis=1),
            *gains,
            self.calendar * self.usual,
        ]
        shares = np.array(
            [
                plant.reading[origins],
                *self.flows.T[:3],
                *self.levels[[MEDIAN_3, MEDIAN_7, MEDIAN_41]],
                self.usual,
            ]
        )
        rain = plant.rain[recent[:7]]
        return np.array(
            [
                *np.arcsinh(np.array(differences) / self.unit) / 1.5,
                *np.log(shares / self.size + 0.03),
                np.log(plant.highest[origins] / self.size + 0.03),
                np.log(self.noise) + 3.3,
                np.log(np.minimum(origins, 1500) + 5) / 1.5 - 3.5,
                np.log1p(np.minimum(origins - last_present(plant.read)[origins], 100)),
                np.log1p(np.minimum(origins - plant.last_working[origins], 100)),
                *plant.read[recent[:3]],
                plant.read[recent].mean(axis=0),
                *plant.slips[recent[:2]],
                *_root(np.nan_to_num(rain)),
                *np.isnan(rain[:2]),
                *np.sqrt(self._catchment().wetness / 3),
                _root(plant.wettest[origins]) / 2,
                *plant.rain_season[:, origins],
                *np.arcsinh(plant.flow_season[:, origins] / self.noise) / 2,
                *plant.by_weekday[:2, origins],
                *plant.holiday[recent[:2]],
                *(plant.weekday[origins] == np.array([[0], [4], [5], [6]])),
                *plant.habits[:, origins],
            ]
        ).T

    def _catchment(self) -> Catchment:
        return self.plant.response.catchment.on(self.origins)

    def of_leads(self, rows: Ints, coming_rain: Floats) -> tuple[Floats, Floats]:
        """The features of each lead, and its anchors."""
        plant, origins, leads = self.plant, self.origins[rows, None], np.arange(1, coming_rain.shape[1] + 1)
        targets, coming_rain = origins + leads, np.minimum(coming_rain, MAX_RAIN_MM)
        centre, unit, noise = self.centre[rows, None], self.unit[rows, None], self.noise[rows, None]
        same_weekday = np.maximum(targets - 7 * ((leads + 6) // 7), 0)

        catchment = plant.response.catchment.on(origins[:, 0]).after(np.nan_to_num(coming_rain))
        runoff = np.einsum("kol,ok->ol", catchment.additive_terms(), self.additive[rows])
        weights = self.proportional[rows]
        wetting = np.einsum("kol,ok->ol", catchment.proportional_terms(targets), weights[:, :RAIN_TERMS])
        calendar = np.einsum("kol,ok->ol", plant.calendar[:, targets], weights[:, RAIN_TERMS:])
        additive = np.maximum(self.base_levels[CARRIED][:, rows, None] + runoff, 0) * np.exp(calendar)
        proportional = self.plain_levels[CARRIED][:, rows, None] * np.exp(np.minimum(wetting, 4) + calendar)
        flows = [
            *self.levels[[LAST, MEAN_3, MEDIAN_7, MEDIAN_41]][:, rows, None],
            *additive,
            *proportional,
            plant.flow[same_weekday],
        ]
        anchors = (np.array(np.broadcast_arrays(*flows)) - centre) / unit

        changes = [
            (runoff - self.runoff[rows, :1]) / unit,
            runoff / unit,
            (wetting - (self.effect - self.calendar)[rows, None]) / noise,
            calendar / noise,
            *(plant.flow_season[:, targets] - plant.flow_season[:, origins]) / noise,
            (plant.flow[np.maximum(same_weekday - 7, 0)] - centre) / unit,
            (additive[MEAN_3] - proportional[MEAN_3]) / unit,
            (additive[MEAN_3] - plant.highest[origins]) / unit,
            *(np.vstack([additive[[LAST, MEAN_3, -1]], proportional[[LAST, MEAN_3, -1]]]) - centre) / unit,
            (plant.flow[same_weekday] - centre) / unit,
        ]
        features = [
            *np.arcsinh(changes) / 1.5,
            np.log(additive[MEAN_3] / self.size[rows, None] + 0.03),
            *self._rain_features(origins, coming_rain),
            *np.sqrt(catchment.wetness / 3),
            plant.rain_season[0, targets],
            *plant.by_weekday[:, same_weekday],
            *plant.calendar[[0, 5, 6, 7, 8, 9]][:, targets],
            plant.holiday[targets + 1],
            np.log(leads) - 1.3,
            2 / leads,
            leads / 14,
        ]
        return np.stack(np.broadcast_arrays(*features), axis=-1), np.moveaxis(anchors, 0, -1)

    def _rain_features(self, origins: Ints, coming: Floats) -> list[Floats]:
        """The rain from two days before each lead to the day after, and how much of it is unknown."""
        leads, unknown = coming.shape[1], np.isnan(coming)
        past = self.plant.rain[np.maximum(origins + np.array([-1, 0]), 0)]
        path = np.hstack([past, coming, np.full(origins.shape, np.nan)])
        around = np.array([path[:, start : start + leads] for start in range(4)])
        told = np.nan_to_num(coming)
        return [
            *_root(np.nan_to_num(around)),
            *np.isnan(around),
            np.log1p(told / 30),
            _root(told / (self.plant.wettest[origins] + 5)) * 3,
            *(np.sqrt(smoothing.linear_reservoir(told, half_life) / 3) for half_life in (1.5, 6)),
            *(2 * smoothing.linear_reservoir(unknown.astype(float), half_life) for half_life in (1.5, 6)),
        ]
