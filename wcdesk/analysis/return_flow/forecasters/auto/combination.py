"""`auto` relearns as days arrive and weights its members by the errors already seen at each origin."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from wcdesk.analysis.return_flow.forecasters import terms
from wcdesk.analysis.return_flow.forecasters.auto.parts import Parts, Signals
from wcdesk.analysis.return_flow.forecasters.auto.stage import Stage
from wcdesk.analysis.return_flow.forecasters.contract import History, Outlook
from wcdesk.analysis.return_flow.forecasters.transfer import transfer_function
from wcdesk.analysis.stats.smoothing import store
from wcdesk.model.studies.forecast import Insight, Term
from wcdesk.model.value import Floats, Ints

OFFSET = 0.02
"""Of the median flow; it gives a day without discharge a logarithm."""
WARM_UP_DAYS = 180
ERROR_HALF_LIFE = 45
SHARPNESS = 8


def relearning_days(training: int, length: int) -> list[int]:
    """How many days each stage has learned. A short record gains most from new days, and learns fast."""
    days = [max(training - WARM_UP_DAYS, int(0.6 * training)), training]
    while (later := days[-1] + int(np.clip(days[-1] ** 2 / 7000, 28, 0.15 * days[-1]))) < length:
        days.append(later)
    return [*days, length]


@dataclass(frozen=True)
class Committee:
    stages: list[Stage]
    weights: Floats
    """Members by days."""


class Auto:
    def __init__(self, history: History) -> None:
        self.history = history
        # Supply acts in m3, not in proportion, so its part is taken out before the logarithm.
        self.transfer = transfer_function(history) if history.supplies else None
        effects = (
            [self.transfer.effect(index) for index in range(len(history.supplies))] if self.transfer else []
        )
        self.supplied = sum(effects, np.zeros(len(history.flow)))
        self.usual_supplied = float(np.median(self.supplied[: history.training]))
        learned = history.flow[: history.training]
        self.size = float(np.median(learned[learned > 0]))
        rest = np.maximum(history.flow - self.supplied + self.usual_supplied, 0)
        self.signals = Signals(history, np.log(rest / self.size + OFFSET))
        days = relearning_days(history.training, len(history.flow))
        self.parts = [Parts(self.signals, days[0])]
        for count in days[1:]:
            self.parts.append(Parts(self.signals, count, self.parts[-1].runoff.numbers))
        self.first_origin = days[0] - 1
        self._committees: dict[bool, Committee] = {}

    def _flow(self, log_flow: Floats) -> Floats:
        return (np.exp(log_flow) - OFFSET) * self.size

    def _stage_of(self, origins: Ints) -> Ints:
        return np.searchsorted([parts.days - 1 for parts in self.parts], origins, side="right") - 1

    def _members(self, stages: list[Stage], outlook: Outlook) -> Floats:
        members = np.empty((len(terms.MEMBERS), len(outlook.origins), self.history.leads))
        stage_of = self._stage_of(outlook.origins)
        for index in np.unique(stage_of):
            members[:, stage_of == index] = stages[index].forecast(outlook.rows(stage_of == index))
        return members

    def _committee(self, rain_known: bool) -> Committee:
        if rain_known not in self._committees:
            history, length = self.history, len(self.history.flow)
            ends = [parts.days - 1 for parts in self.parts[1:]] + [length]
            stages = [Stage(parts, end, rain_known) for parts, end in zip(self.parts, ends, strict=True)]
            origins = np.arange(self.first_origin, length)
            members = self._members(stages, history.backtest_outlook(origins, rain_known))
            errors = np.nan_to_num(np.abs(members - history.ahead(self.signals.outcome, origins)))
            # An error counts from the day it became known.
            days = history.targets(origins)[:, : history.horizon].ravel()
            by_day = [np.bincount(days, member[:, : history.horizon].ravel()) for member in errors]
            lately = store(np.transpose(by_day), ERROR_HALF_LIFE).T + 1e-4
            merit = (lately.min(axis=0) / lately) ** SHARPNESS
            self._committees[rain_known] = Committee(stages, merit / merit.sum(axis=0))
        return self._committees[rain_known]

    def _supplied_ahead(self, outlook: Outlook) -> Floats:
        none = np.zeros((len(outlook.origins), self.history.leads))
        if self.transfer is None:
            return none
        return sum((self.transfer.effect_ahead(i, outlook) for i in range(len(self.history.supplies))), none)

    def forecast(self, outlook: Outlook) -> Floats:
        committee = self._committee(outlook.rain_known)
        weighted = self._members(committee.stages, outlook) * committee.weights[:, outlook.origins, None]
        supplied = self._supplied_ahead(outlook) - self.usual_supplied
        return np.maximum(self._flow(weighted.sum(axis=0)) + supplied, 0)

    def explain(self, origin: int) -> Floats:
        """By lead, in m3/d: the usual level, then what the calendar, past rain and supply add to it."""
        origins = np.array([origin])
        parts = self.parts[self._stage_of(origins)[0]]
        steps = [np.full((1, self.history.leads), parts.level[origin])]
        steps += [parts.calendar_ahead(origins), parts.recession(origins)]
        usual, with_calendar, with_rain = self._flow(np.cumsum(steps, axis=0))
        supplied_lately = self.supplied[origin - 13 : origin + 1].mean()
        supply = self._supplied_ahead(self.history.outlook(origins)) - supplied_lately
        level = usual + supplied_lately - self.usual_supplied
        return np.vstack([level, with_calendar - usual, with_rain - with_calendar, supply]).T

    def refitted(self) -> Self:
        """Its last stage has already learned every day."""
        return self

    def insight(self) -> Insight:
        weights = self._committee(rain_known=False).weights[:, len(self.history.flow) - 1]
        pairs = zip(terms.MEMBERS, weights, strict=True)
        return Insight(importances=tuple(Term(name=name, value=weight) for name, weight in pairs))
