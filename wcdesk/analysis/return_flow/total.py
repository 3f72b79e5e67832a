"""The system's total forecast, and chances read from a forecast's samples."""

from dataclasses import dataclass

import numpy as np

from wcdesk.model.project import Project
from wcdesk.model.results import NodeResults
from wcdesk.model.studies.forecast import BOUNDS, VERDICT_NAMES, ForecastDay, Scenario, ScenarioKind, Verdict
from wcdesk.model.value import Floats


@dataclass(frozen=True)
class Total:
    scenario: Scenario
    included: tuple[str, ...]
    left_out: tuple[str, ...]
    """Ids of the discharge points with no forecast for these days."""


def bounds_of(samples: Floats, value: float) -> dict[str, float]:
    """The 80% and 95% limits of one day's samples. A range always holds its own forecast."""
    limits = np.quantile(samples, list(BOUNDS.values()), method="weibull")
    return {
        name: float(min(limit, value) if share < 0.5 else max(limit, value))
        for (name, share), limit in zip(BOUNDS.items(), limits, strict=True)
    }


def chance_above(scenario: Scenario, limit: float) -> Floats:
    """By day, the percent chance of more than `limit`."""
    return 100 * (scenario.samples > limit).mean(axis=0)


def _grade(days: tuple[ForecastDay, ...]) -> Verdict:
    """The best grade that plants carrying at least four fifths of the flow reach."""
    ranks = list(VERDICT_NAMES)
    whole = sum(day.value for day in days)
    return next(
        grade
        for rank, grade in enumerate(ranks)
        if sum(day.value for day in days if ranks.index(day.grade) <= rank) >= 0.8 * whole
    )


def total_forecast(project: Project, results: NodeResults, kind: ScenarioKind = "expected") -> Total | None:
    """The sum of the plants' forecasts, with the range of their summed samples, so errors count jointly."""
    plants, as_of, horizon = project.included("discharge"), project.as_of, project.settings.horizon
    studies = {plant.id: results[plant.id].study for plant in plants if plant.id in results}
    parts = {
        node: study.scenarios[kind]
        for node, study in studies.items()
        if study
        and study.as_of == as_of
        and kind in study.scenarios
        and len(study.scenarios[kind].days) == horizon
    }
    if not parts:
        return None
    samples = np.sum([part.samples for part in parts.values()], axis=0)
    totals = []
    for index, days in enumerate(zip(*(part.days for part in parts.values()), strict=True)):
        value = sum(day.value for day in days)
        bounds = bounds_of(samples[:, index], value)
        totals.append(ForecastDay(day=days[0].day, lead=index + 1, value=value, grade=_grade(days), **bounds))
    left_out = tuple(plant.id for plant in plants if plant.id not in parts)
    return Total(Scenario(days=tuple(totals), samples=samples), tuple(parts), left_out)
