"""Lasting steps and steady growth in a flow, by intervention analysis of its monthly means.

Each is a regressor, estimated by generalised least squares under the covariance of `stats.joint`, which
already allows for seasons, spells and drift.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np

from wcdesk.analysis.return_flow.balance.periods import month_numbers
from wcdesk.analysis.return_flow.balance.rain_response import Estimate
from wcdesk.analysis.return_flow.quality.changes import LASTING_DAYS
from wcdesk.analysis.stats.joint.structure import VarianceComponents
from wcdesk.analysis.stats.means import means_by
from wcdesk.analysis.stats.smoothing import YEAR
from wcdesk.model.value import Floats, Ints

MIN_MONTH_DAYS = 8
MIN_STEP, MAX_STEPS = np.log(1.08), 3
STEP_SCORE, NOTICED_STEP_SCORE = 4.5, 2.5
"""In standard errors: for a step on any day, and for one that screening saw in the daily values."""
YOUNG_DAYS, LATEST_DAYS = 120, 14
RAIN_ERROR = 0.4
"""Of a month's modelled rain-derived flow, relative to it."""
MIN_GROWTH_MONTHS = 30
GROWTH_PRIOR = 0.025
"""The standard deviation of lasting growth among plants. A few years' slope is shrunk towards none by it."""


@dataclass(frozen=True)
class LevelShift:
    day: date
    factor: float


@dataclass(frozen=True)
class NormalisedFlow:
    """A flow as it would have been in normal rain, by day; blank where it is unknown or shut."""

    days: np.ndarray
    flow: Floats
    from_rain: Floats
    """The modelled rain-derived flow that was taken out of it."""

    @cached_property
    def _month(self) -> Ints:
        months = month_numbers(self.days)
        return months - months[0] // 12 * 12

    @cached_property
    def monthly(self) -> Floats:
        """Means, from the January of its first year. A month with few readings is blank, unless all are."""
        counts = np.bincount(self._month, ~np.isnan(self.flow))
        means = means_by(self._month, self.flow)
        enough = counts >= min(MIN_MONTH_DAYS, counts[means > 0].max(initial=0))
        return np.where(enough & (means > 0), means, np.nan)

    @cached_property
    def months(self) -> Ints:
        return np.flatnonzero(~np.isnan(self.monthly))

    def scaled(self, factor: Floats) -> "NormalisedFlow":
        return replace(self, flow=self.flow * factor, from_rain=self.from_rain * factor)

    def shape(self, by_day: Floats) -> Floats:
        """A regressor's means over the known days of the known months."""
        return means_by(self._month, np.where(np.isnan(self.flow), np.nan, by_day))[self.months]

    def step_shapes(self, days: np.ndarray) -> Floats:
        """For a step on each of these days, the share of each known month that lies after it."""
        known = ~np.isnan(self.flow)
        first, end = (np.searchsorted(self._month[known], self.months + more) for more in (0, 1))
        return np.clip((end - np.searchsorted(self.days[known], days)[:, None]) / (end - first), 0, 1)

    @cached_property
    def _logs(self) -> Floats:
        logs = np.log(self.monthly[self.months])
        return logs - logs.mean()

    @cached_property
    def _rain_errors(self) -> Floats:
        return RAIN_ERROR * self.shape(self.from_rain) / self.monthly[self.months]

    @cached_property
    def _structure(self) -> VarianceComponents:
        return VarianceComponents(self.months)

    def _covariance(self, logs: Floats) -> Floats:
        structure, logs = self._structure, logs - logs.mean()
        variances = structure.fitted(np.outer(logs, logs), 1, structure.prior)
        return structure.covariance(variances) + np.diag(self._rain_errors**2)

    @cached_property
    def _own_covariance(self) -> Floats:
        return self._covariance(self._logs)

    def without_rain_errors(self) -> Floats:
        """`monthly`, less the error that the rain model has likely left in it: dry months tell the level."""
        monthly = self.monthly.copy()
        errors = self._rain_errors**2 * np.linalg.solve(self._own_covariance, self._logs)
        monthly[self.months] /= np.exp(errors)
        return monthly

    def effects(self, shapes: Floats, taken_out: Floats | None = None) -> tuple[Floats, Floats]:
        """Each row's coefficient on the log and its error. The variances are learned without `taken_out`."""
        logs = self._logs
        covariance = self._own_covariance if taken_out is None else self._covariance(logs - taken_out)
        # The rain model may also be off in all months alike.
        covariance = covariance + np.outer(self._rain_errors, self._rain_errors)
        weighted = np.linalg.solve(covariance, shapes.T).T
        information = np.maximum((weighted * shapes).sum(axis=1), 1e-12)
        return weighted @ logs / information, information**-0.5


def _still_holds(course: NormalisedFlow, step: LevelShift) -> bool:
    """A young step may have gone back too lately for the monthly means to show it."""
    day, size = np.datetime64(step.day), np.log(step.factor)
    if (course.days[-1] - day).astype(int) > YOUNG_DAYS:
        return True
    known = ~np.isnan(course.flow)
    before = course.flow[known & (course.days < day)][-LASTING_DAYS:]
    latest = course.flow[known][-LATEST_DAYS:]
    return bool(np.sign(size) * (latest.mean() - before.mean() * np.exp(size / 2)) > 0)


def _clearest_step(course: NormalisedFlow, candidates: np.ndarray, min_score: float) -> LevelShift | None:
    if len(course.months) < 2:
        return None
    known = course.days[~np.isnan(course.flow)]
    candidates = candidates[
        (known[0] + LASTING_DAYS <= candidates) & (candidates <= known[-1] + 1 - LASTING_DAYS)
    ]
    if not candidates.size:
        return None
    shapes = course.step_shapes(candidates)
    sizes, errors = course.effects(shapes)
    best = np.argmax(np.abs(sizes) / errors)
    # The step has inflated the variances that it was measured by, so they are learned again without it.
    sizes, errors = course.effects(shapes, sizes[best] * shapes[best])
    best = np.argmax(np.abs(sizes) / errors)
    day, size = candidates[best], sizes[best]
    if abs(size) < max(min_score * errors[best], MIN_STEP):
        return None
    return LevelShift(day.item(), float(np.exp(size)))


def at_present_level(
    course: NormalisedFlow, noticed: Sequence[date]
) -> tuple[NormalisedFlow, list[LevelShift]]:
    """With the days before each lasting step scaled to the level after it, and those steps.

    A step that no person has confirmed counts once it has held for `LASTING_DAYS`.
    """
    steps: list[LevelShift] = []
    for _turn in range(MAX_STEPS):
        step = _clearest_step(course, np.array(noticed, "M8[D]"), NOTICED_STEP_SCORE)
        if not (step := step or _clearest_step(course, course.days[-LASTING_DAYS::-7], STEP_SCORE)):
            break
        before = course.days < np.datetime64(step.day)
        if _still_holds(course, step):
            course = course.scaled(np.where(before, step.factor, 1))
            steps.append(step)
        else:  # An episode that has passed says nothing about the level.
            kept = before | (course.days > course.days[-1] - LATEST_DAYS)
            course = course.scaled(np.where(kept, 1, np.nan))
    return course, sorted(steps, key=lambda step: step.day)


def years_since(days: np.ndarray, day: np.datetime64) -> Floats:
    return (days - day).astype(int) / YEAR


def growth(course: NormalisedFlow) -> Estimate | None:
    """Of the log, a year. None if the record is too short to tell."""
    if len(course.months) < MIN_GROWTH_MONTHS:
        return None
    shape = course.shape(years_since(course.days, course.days[-1]))[None]
    rates, errors = course.effects(shape, course.effects(shape)[0] @ shape)
    return Estimate(float(rates[0]), float(errors[0]))


def lasting_growth(rate: Estimate | None) -> float:
    """The part of it to expect in the years ahead: the posterior mean under `GROWTH_PRIOR`."""
    return rate.value / (1 + (rate.error / GROWTH_PRIOR) ** 2) if rate else 0
