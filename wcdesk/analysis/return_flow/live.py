"""The forecast of the coming days, by the same code as the backtest: scenarios, their ranges and reasons."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from wcdesk.analysis.return_flow.case import Case
from wcdesk.analysis.return_flow.evaluation import quantiles
from wcdesk.analysis.return_flow.evaluation.trial import Candidate
from wcdesk.analysis.return_flow.forecasters.auto import Auto
from wcdesk.analysis.return_flow.forecasters.catalogue import FORECASTERS
from wcdesk.analysis.return_flow.forecasters.contract import History, Outlook
from wcdesk.analysis.return_flow.joint import error_scores, joint_samples, lead_correlation
from wcdesk.analysis.return_flow.quality.weather import contradicted_rain, usable_weather
from wcdesk.analysis.return_flow.rain_outlook import rain_samples
from wcdesk.model.runs import forward_filled
from wcdesk.model.series import after, marked
from wcdesk.model.settings import RAIN_AFFECTED_DAYS, Assumptions, RainDay, WhatIf
from wcdesk.model.studies.forecast import BOUNDS, STORM_RAINS, ForecastDay, Reason, Scenario, ScenarioKind
from wcdesk.model.value import Bools, Floats, rounded

RAIN_CASES = quantiles.SAMPLES // 5
"""Each is put through the forecaster once, and serves five samples."""
KEPT_ANSWERS = 6


def _without_changes(history: History, factor: Floats) -> History:
    """The record as it would be without the steps and stops that a person has settled."""
    divisor = np.where(factor > 0, factor, np.nan)[: len(history.flow)]
    flow = forward_filled(history.flow / divisor)
    return replace(history, flow=np.nan_to_num(flow), measured=history.measured / divisor)


def _without_rain(history: History, false: Bools) -> History:
    rain = history.rain and replace(history.rain, values=np.where(false, 0, history.rain.values))
    return replace(history, gauge=np.where(false, 0, history.gauge), rain=rain)


class ComingRain(NamedTuple):
    """Equally likely cases by leads."""

    sampled: Floats
    told: Floats
    """The same, but blank where it is neither measured nor typed."""


class Live:
    """From a plant's cut-off. A late plant's first leads fall on days already past, and are not shown."""

    def __init__(self, case: Case, history: History, origin: int, level_factor: Floats) -> None:
        self.as_of, self.origin, self.late = case.as_of, origin, history.late
        self.cutoff = after(case.record.series.start, origin)
        self.gauge = usable_weather(case.rain) if case.rain and history.gauged else None
        # Not in the backtest, as it takes the next day's flows to know.
        if self.gauge is not None and (false := contradicted_rain(case)):
            self.gauge = self.gauge.with_values(dict.fromkeys(false, 0))
            history = _without_rain(history, marked(false, case.record.series.start, len(history.gauge)))
        changed = (level_factor[: len(history.flow)] != 1).any()
        self.history = _without_changes(history, level_factor) if changed else history
        self.factor = level_factor[origin + 1 :][self.late : history.leads]

    def forecast(self, name: str, tested: Candidate) -> "LiveForecast":
        if self.history is tested.history:
            return LiveForecast(self, tested, tested)
        return LiveForecast(
            self, tested, Candidate(self.history, FORECASTERS[name](self.history), tested.limits)
        )

    def outlook(self, rain: Floats | None = None) -> Outlook:
        """One row for each row of rain, or a single one if they are all the same."""
        if rain is None:
            return self.history.outlook(np.array([self.origin]))
        if np.array_equal(rain, np.broadcast_to(rain[0], rain.shape), equal_nan=True):
            rain = rain[:1]
        return self.history.outlook_with_rain(np.full(len(rain), self.origin), rain)

    def rain(self, typed: Sequence[RainDay]) -> ComingRain:
        leads, first = self.history.leads, after(self.cutoff, 1)
        if self.gauge is None:
            return ComingRain(*np.full((2, 1, leads), np.nan))
        samples = rain_samples(self.gauge, typed, first, after(self.cutoff, leads), RAIN_CASES)
        entered = marked((day for entry in typed for day in entry.dates), first, leads)
        return ComingRain(
            samples, np.where(entered | (self.gauge.window(first, leads) >= 0), samples, np.nan)
        )


class LiveForecast:
    """One forecaster's. `tested` has its errors, and `answering` also knows what people have settled."""

    def __init__(self, live: Live, tested: Candidate, answering: Candidate) -> None:
        self.live, self.tested, self.answering = live, tested, answering
        self._answered: dict[bytes, Floats] = {}

    def _quantiles(self, outlook: Outlook) -> Floats:
        """The latest answers are kept: the dry week and the storms are asked again with every outlook."""
        key = np.array([outlook.rain, *outlook.inputs.values()]).tobytes()
        if (answer := self._answered.pop(key, None)) is None:
            answer = self.answering.quantiles(outlook)[:, self.live.late :] * self.live.factor[:, None]
        self._answered = dict([*self._answered.items(), (key, answer)][-KEPT_ANSWERS:])
        return answer

    def _days(self, by_day: Floats, cases: Floats) -> tuple[ForecastDay, ...]:
        """`by_day` is the mixture of the cases' quantiles."""
        means = self.answering.expected(cases).mean(axis=0)
        return tuple(
            ForecastDay(
                day=after(self.live.cutoff, lead),
                lead=lead,
                value=float(quantiles.median(day)),
                expected=float(expected),
                **dict(zip(BOUNDS, quantiles.bounds(day), strict=True)),
            )
            for lead, (day, expected) in enumerate(zip(by_day, means, strict=True), self.live.late + 1)
        )

    def rain_unknown(self) -> tuple[ForecastDay, ...]:
        cases = self._quantiles(self.live.outlook())
        return self._days(cases[0], cases)

    @cached_property
    def _error_scores(self) -> Floats:
        live = self.live
        correlation = lead_correlation(self.tested.trial(rain_known=False).normal_scores()[:, live.late :])
        return error_scores(correlation, live.as_of, live.history.flow, live.history.gauged)

    def _scenario(self, told: Outlook, sampled: Outlook) -> Scenario:
        """The ranges come from what is told; the sampled rain only ties days and plants together."""
        cases = self._quantiles(told)
        by_day = quantiles.mixture(cases)
        given_rain = cases if np.array_equal(told.rain, sampled.rain) else self._quantiles(sampled)
        samples = joint_samples(by_day, given_rain, self._error_scores)
        return Scenario(days=self._days(by_day, cases), samples=rounded(samples))

    def scenarios(self, rain: ComingRain, what_if: WhatIf | None) -> dict[ScenarioKind, Scenario]:
        live = self.live
        coming = np.arange(live.history.leads) >= live.late
        expected = live.outlook(rain.told), live.outlook(rain.sampled)
        scenarios: dict[ScenarioKind, Scenario] = {"expected": self._scenario(*expected)}
        scenarios["dry"] = scenarios["expected"]
        if live.history.gauged:
            dry = live.outlook(np.where(coming, 0, rain.told))
            scenarios["dry"] = self._scenario(dry, dry)
        if what_if:
            factors = np.where(coming, what_if.factor, 1)
            scenarios["what_if"] = self._scenario(
                *(each.scaled(what_if.supply, factors) for each in expected)
            )
        return scenarios

    def storm_peaks(self, coming: ComingRain) -> tuple[float, ...]:
        live = self.live
        if not live.history.gauged:
            return ()
        rain = np.tile(np.median(coming.told, axis=0), (len(STORM_RAINS), 1))
        rain[:, live.late :] = 0
        rain[:, live.late] = STORM_RAINS
        medians = quantiles.median(self._quantiles(live.outlook(rain)))
        return tuple(medians[:, : RAIN_AFFECTED_DAYS + 1].max(axis=1).tolist())

    @cached_property
    def _explanation(self) -> Floats:
        """By day: `Auto.explain`'s parts, then the expected flow if no more rain fell."""
        forecaster, live = self.answering.forecaster, self.live
        assert isinstance(forecaster, Auto), "only auto takes a flow apart"
        parts = forecaster.explain(live.origin)[:, live.late :] * live.factor
        rainless = live.outlook(np.zeros((1, live.history.leads))) if live.history.gauged else live.outlook()
        return np.vstack([parts, quantiles.expected(self._quantiles(rainless)[0])]).T

    def reasons(self, days: Sequence[ForecastDay]) -> tuple[Reason, ...]:
        reasons = []
        for (usual, calendar, fallen, supply, without_rain), day in zip(self._explanation, days, strict=True):
            rain = fallen + day.expected - without_rain
            other = day.expected - usual - calendar - rain - supply
            reasons.append(Reason(usual=usual, calendar=calendar, rain=rain, supply=supply, other=other))
        return tuple(reasons)


@dataclass(frozen=True)
class FittedPlant:
    """All that it takes to answer any assumptions. `auto` explains a pinned forecaster's numbers too."""

    leading: LiveForecast
    auto: LiveForecast | None

    def answer(self, assumptions: Assumptions) -> dict[str, Any]:
        """The fields of a `PlantStudy` that depend on them."""
        rain = self.leading.live.rain(assumptions.rain)
        scenarios = self.leading.scenarios(rain, assumptions.what_if)
        return {
            "scenarios": scenarios,
            "reasons": self.auto.reasons(scenarios["expected"].days) if self.auto else (),
            "storm_peaks": self.auto.storm_peaks(rain) if self.auto else (),
        }
