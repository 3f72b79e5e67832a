"""The forecast of the coming days, by the same code as the backtest: scenarios, their ranges and reasons."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from wcdesk.analysis.return_flow.case import Case
from wcdesk.analysis.return_flow.evaluation.ranges import SAMPLES
from wcdesk.analysis.return_flow.evaluation.trial import Trial
from wcdesk.analysis.return_flow.forecasters.auto.combination import Auto
from wcdesk.analysis.return_flow.forecasters.contract import Forecaster, History, Outlook
from wcdesk.analysis.return_flow.rain_outlook import rain_samples
from wcdesk.analysis.return_flow.total import bounds_of
from wcdesk.model.series import after
from wcdesk.model.settings import Thresholds
from wcdesk.model.studies.forecast import ForecastDay, Reason, Scenario, ScenarioKind
from wcdesk.model.value import rounded


class Contender:
    """A forecaster with its backtests, each run when first needed."""

    def __init__(self, history: History, forecaster: Forecaster, limits: Thresholds) -> None:
        self.history, self.forecaster, self.limits = history, forecaster, limits
        self._trials: dict[bool, Trial] = {}

    def trial(self, rain_known: bool) -> Trial:
        rain_known = rain_known and self.history.rain is not None
        if rain_known not in self._trials:
            self._trials[rain_known] = Trial(self.history, self.forecaster, self.limits, rain_known)
        return self._trials[rain_known]

    @cached_property
    def refitted(self) -> Forecaster:
        return self.forecaster.refitted()


class Live:
    """From a plant's cut-off. A late plant's first leads fall on days already past, and are not shown."""

    def __init__(self, case: Case, history: History, origin: int) -> None:
        self.case, self.history, self.origin = case, history, origin
        self.cutoff = after(case.record.series.start, origin)
        self.late = history.late

    def _scenario(self, contender: Contender, outlook: Outlook) -> Scenario:
        forecasts = contender.refitted.forecast(outlook)
        ranges = contender.trial(outlook.rain_known).ranges
        samples = rounded(ranges.samples(outlook, forecasts, self.cutoff.toordinal()))
        # Nobody knows the rain as well as a backtest that is told it, so the grade is the one earned without.
        scores = contender.trial(rain_known=False).scores
        days = (
            ForecastDay(
                day=after(self.cutoff, lead),
                lead=lead,
                value=value,
                grade=score.grade,
                **bounds_of(drawn, value),
            )
            for lead, (value, score, drawn) in enumerate(
                zip(np.median(forecasts, axis=0), scores, samples.T, strict=True), 1
            )
        )
        return Scenario(days=tuple(days)[self.late :], samples=samples[:, self.late :])

    def rain_unknown(self, contender: Contender) -> Scenario:
        return self._scenario(contender, self.history.outlook(np.array([self.origin])))

    def _outlooks(self) -> tuple[Outlook, Outlook]:
        """The expected one and the dry one."""
        history, gauge, typed = self.history, self.case.rain, self.case.assumptions.rain
        unknown = history.outlook(np.array([self.origin]))
        if history.rain is None or gauge is None:
            return unknown, unknown
        first, last = after(self.cutoff, 1), after(self.cutoff, history.leads)
        typed = tuple(entry for entry in typed if self.case.as_of < entry.day <= last)
        rain, origins = rain_samples(gauge.series, typed, first, last, SAMPLES), np.full(SAMPLES, self.origin)
        dry = history.outlook_with_rain(origins, rain * (np.arange(history.leads) < self.late))
        told = typed or gauge.series.end >= first
        return history.outlook_with_rain(origins, rain) if told else unknown, dry

    def scenarios(self, contender: Contender) -> dict[ScenarioKind, Scenario]:
        expected, dry = self._outlooks()
        outlooks: dict[ScenarioKind, Outlook] = {"expected": expected, "dry": dry}
        if change := self.case.assumptions.what_if:
            factors = np.where(np.arange(self.history.leads) < self.late, 1, change.factor)
            inputs = {
                key: flow * factors if key == change.supply else flow for key, flow in expected.inputs.items()
            }
            outlooks["what_if"] = replace(expected, inputs=inputs)
        return {kind: self._scenario(contender, outlook) for kind, outlook in outlooks.items()}

    def reasons(
        self, contender: Contender | None, scenarios: dict[ScenarioKind, Scenario]
    ) -> tuple[Reason, ...]:
        """Only `auto` takes a flow apart, so its parts explain a pinned forecaster's numbers too."""
        if contender is None or not isinstance(contender.forecaster, Auto):
            return ()
        parts = contender.forecaster.explain(self.origin)[self.late :]
        reasons = []
        for (usual, calendar, fallen, supply), expected, dry in zip(
            parts, scenarios["expected"].days, scenarios["dry"].days, strict=True
        ):
            rain = fallen + max(expected.value - dry.value, 0)
            other = expected.value - usual - calendar - rain - supply
            reasons.append(Reason(usual=usual, calendar=calendar, rain=rain, supply=supply, other=other))
        return tuple(reasons)
