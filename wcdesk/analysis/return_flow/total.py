"""The system's total forecast, and a forecast's volume."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wcdesk.model.project import Project
from wcdesk.model.results import NodeResults
from wcdesk.model.studies.forecast import BOUNDS, ForecastDay, Scenario, ScenarioKind
from wcdesk.model.value import Floats


@dataclass(frozen=True)
class TotalForecast:
    scenario: Scenario
    included: tuple[str, ...]
    left_out: tuple[str, ...]
    """Ids of the discharge points with no forecast for these days."""


class Volume(NamedTuple):
    """The sum over a forecast's days, in m3."""

    expected: float
    lower80: float
    upper80: float
    lower95: float
    upper95: float


def _bounds(samples: Floats) -> dict[str, float]:
    return dict(
        zip(BOUNDS, np.quantile(samples, list(BOUNDS.values()), method="hazen").tolist(), strict=True)
    )


def volume_of(scenario: Scenario) -> Volume:
    return Volume(sum(day.expected for day in scenario.days), **_bounds(scenario.samples.sum(axis=1)))


def total_forecast(
    project: Project, results: NodeResults, kind: ScenarioKind = "expected"
) -> TotalForecast | None:
    """Expected values add up. The median and the ranges are those of the summed samples."""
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
        totals.append(
            ForecastDay(
                day=days[0].day,
                lead=index + 1,
                value=np.median(samples[:, index]),
                expected=sum(day.expected for day in days),
                **_bounds(samples[:, index]),
            )
        )
    left_out = tuple(plant.id for plant in plants if plant.id not in parts)
    return TotalForecast(Scenario(days=tuple(totals), samples=samples), tuple(parts), left_out)
