"""The forecast of the coming days, by the same code as the backtest: scenarios, their ranges and reasons."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from wcdesk.analysis.return_flow.case import Case
from wcdesk.analysis.return_flow.evaluation import quantiles
from wcdesk.analysis.return_flow.evaluation.trial import Candidate
from wcdesk.analysis.return_flow.forecasters.auto import Auto
from wcdesk.analysis.return_flow.forecasters.catalogue import FORECASTERS
from wcdesk.analysis.return_flow.forecasters.contract import History, Outlook
from wcdesk.analysis.return_flow.joint import error_scores, joint_samples, lead_correlation
from wcdesk.analysis.return_flow.quality.gaps import carried_forward
from wcdesk.analysis.return_flow.quality.weather import usable_weather
from wcdesk.analysis.return_flow.rain_outlook import rain_samples
from wcdesk.model.series import after
from wcdesk.model.settings import RAIN_AFFECTED_DAYS
from wcdesk.model.studies.forecast import BOUNDS, STORM_RAINS, ForecastDay, Reason, Scenario, ScenarioKind
from wcdesk.model.value import Floats, rounded


def _without_changes(history: History, factor: Floats) -> History:
    """The record as it would be without the steps and stops that a person has settled."""
    divisor = np.where(factor > 0, factor, np.nan)[: len(history.flow)]
    flow = carried_forward(history.flow / divisor)
    return replace(history, flow=np.nan_to_num(flow), measured=history.measured / divisor)


class Live:
    """From a plant's cut-off. A late plant's first leads fall on days already past, and are not shown."""

    def __init__(self, case: Case, history: History, origin: int, level_factor: Floats) -> None:
        self.case, self.origin, self.late = case, origin, history.late
        self.cutoff = after(case.record.series.start, origin)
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

    @cached_property
    def rain(self) -> tuple[Floats, Floats]:
        """The coming rain, samples by leads; then the same, blank where neither measured nor typed."""
        leads, record = self.history.leads, self.case.rain
        if record is None or not self.history.gauged:
            return np.full((1, leads), np.nan), np.full((1, leads), np.nan)
        gauge, days = usable_weather(record), [after(self.cutoff, lead + 1) for lead in range(leads)]
        typed = {day for entry in self.case.assumptions.rain for day in entry.dates}
        samples = rain_samples(gauge, self.case.assumptions.rain, days[0], days[-1], quantiles.SAMPLES)
        told = (gauge.window(days[0], leads) >= 0) | [day in typed for day in days]
        return samples, np.where(told, samples, np.nan)


class LiveForecast:
    """One forecaster's. `tested` has its errors, and `answering` also knows what people have settled."""

    def __init__(self, live: Live, tested: Candidate, answering: Candidate) -> None:
        self.live, self.tested, self.answering = live, tested, answering

    def _quantiles(self, outlook: Outlook) -> Floats:
        return self.answering.quantiles(outlook)[:, self.live.late :] * self.live.factor[:, None]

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
        return error_scores(correlation, live.case.as_of, live.history.flow, live.history.gauged)

    def _scenario(self, told: Outlook, sampled: Outlook) -> Scenario:
        """The ranges come from what is told; the sampled rain only ties days and plants together."""
        cases = self._quantiles(told)
        by_day = quantiles.mixture(cases)
        samples = joint_samples(by_day, self._quantiles(sampled), self._error_scores)
        return Scenario(days=self._days(by_day, cases), samples=rounded(samples))

    def scenarios(self) -> dict[ScenarioKind, Scenario]:
        live = self.live
        (sampled, told), coming = live.rain, np.arange(live.history.leads) >= live.late
        expected = live.outlook(told), live.outlook(sampled)
        scenarios: dict[ScenarioKind, Scenario] = {"expected": self._scenario(*expected)}
        scenarios["dry"] = scenarios["expected"]
        if live.history.gauged:
            dry = live.outlook(np.where(coming, 0, told))
            scenarios["dry"] = self._scenario(dry, dry)
        if change := live.case.assumptions.what_if:
            factors = np.where(coming, change.factor, 1)
            scenarios["what_if"] = self._scenario(*(each.scaled(change.supply, factors) for each in expected))
        return scenarios

    def storm_peaks(self) -> tuple[float, ...]:
        live = self.live
        if not live.history.gauged:
            return ()
        rain = np.tile(np.median(live.rain[1], axis=0), (len(STORM_RAINS), 1))
        rain[:, live.late :] = 0
        rain[:, live.late] = STORM_RAINS
        medians = quantiles.median(self._quantiles(live.outlook(rain)))
        return tuple(medians[:, : RAIN_AFFECTED_DAYS + 1].max(axis=1).tolist())

    def reasons(self, scenarios: dict[ScenarioKind, Scenario]) -> tuple[Reason, ...]:
        """Only `auto` takes a flow apart, so its parts explain a pinned forecaster's numbers too."""
        forecaster, live = self.answering.forecaster, self.live
        if not isinstance(forecaster, Auto):
            return ()
        parts = forecaster.explain(live.origin)[:, live.late :] * live.factor
        rainless = live.outlook(np.zeros((1, live.history.leads))) if live.history.gauged else live.outlook()
        reasons = []
        for (usual, calendar, fallen, supply), day, without_rain in zip(
            parts.T, scenarios["expected"].days, quantiles.expected(self._quantiles(rainless)[0]), strict=True
        ):
            rain = fallen + day.expected - without_rain
            other = day.expected - usual - calendar - rain - supply
            reasons.append(Reason(usual=usual, calendar=calendar, rain=rain, supply=supply, other=other))
        return tuple(reasons)
