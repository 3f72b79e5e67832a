"""The figures of the week, worked out once for the weekly screen and the signed page."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from wcdesk.analysis.calendar import working_days
from wcdesk.analysis.return_flow.capacity import AT_RISK, CapacityUse
from wcdesk.analysis.return_flow.issuing import Scorer
from wcdesk.analysis.return_flow.measured import Studied, corrected, current_results
from wcdesk.model.node import Node
from wcdesk.model.project import ProjectFile
from wcdesk.model.series import DailySeries, after
from wcdesk.model.settings import Settings
from wcdesk.model.studies.forecast import ForecastDay, PlantStudy, Verdict
from wcdesk.model.value import Floats
from wcdesk.reports.return_flow.forecast import system_forecast
from wcdesk.reports.return_flow.questions import Question, open_questions

LONGEST_NAME = 24
WEEK_DAYS = 7
YEAR_DAYS = 364  # Whole weeks, so that the weekdays match.
VILLAGE_FLOW = 500
"""In m3/d: the statutory size below which a plant is a village one."""


@dataclass(frozen=True)
class PlantWeek:
    """Flows are daily means."""

    node: Node
    name: str
    """Short enough for the page."""
    days: Sequence[ForecastDay]
    cutoff: date
    late: bool
    """It lacks a working day that other plants have reported."""
    use: CapacityUse | None
    grade: Verdict
    last_week: float | None
    last_year: float | None

    @property
    def flows(self) -> Floats:
        return np.array([day.expected for day in self.days])

    @property
    def chance(self) -> float:
        """Of passing its capacity on the likeliest day, in percent."""
        return float(self.use.chances.max()) if self.use else 0

    @property
    def at_risk(self) -> bool:
        return self.chance >= AT_RISK

    @property
    def is_village(self) -> bool:
        return (self.node.capacity or float(self.flows.mean())) < VILLAGE_FLOW


def change(plants: Sequence[PlantWeek], earlier: Sequence[float | None]) -> float | None:
    """In percent. Both sides cover the plants whose earlier flow is known, and no others."""
    pairs = [
        (plant.flows.mean(), then) for plant, then in zip(plants, earlier, strict=True) if then is not None
    ]
    before = sum(then for _now, then in pairs)
    return 100 * (sum(now for now, _then in pairs) / before - 1) if before else None


def _brief_names(names: set[str]) -> dict[str, str]:
    """Cut in the middle, but never so far that two read alike."""
    half = LONGEST_NAME // 2
    while True:
        brief = {
            n: n if len(n) <= 2 * half else f"{n[:half].rstrip()}…{n[1 - half :].lstrip()}" for n in names
        }
        if len(set(brief.values())) == len(names):
            return brief
        half += 2


def _mean(record: DailySeries, start: date, days: int) -> float | None:
    """None unless most of the days were measured."""
    values = record.window(start, days)
    return float(np.nanmean(values)) if np.isfinite(values).mean() > 0.5 else None


def late_plants(settings: Settings, plants: Sequence[Studied]) -> set[str]:
    """The ids of those that are behind the latest of them by more than days off."""
    latest = max((study.cutoff for _plant, study in plants), default=date.min)
    return {plant.id for plant, study in plants if working_days(settings, after(study.cutoff, 1), latest)}


class Briefing:
    """Built from the current results alone, so that nothing stale can reach a report."""

    def __init__(self, file: ProjectFile) -> None:
        self.project = project = file.project
        self.results = current_results(project, file.results.nodes)
        self.file = file.but(results=file.results.but(nodes=self.results))
        self.forecast = system_forecast(self.file)
        self.scorer = Scorer(project, self.results)
        self.brief = _brief_names({node.name for node in project.nodes})
        studied = self.forecast.plants if self.forecast else []
        self.cutoff = max((study.cutoff for _plant, study in studied), default=date.max)
        """The latest day that any plant has reported."""
        late = late_plants(project.settings, studied)
        plants = (self._plant(plant, study, plant.id in late) for plant, study in studied)
        self.plants = sorted(plants, key=lambda plant: (-plant.chance * plant.at_risk, -plant.flows.mean()))
        """Those at risk first, and then the largest."""

    def _plant(self, plant: Node, study: PlantStudy, late: bool) -> PlantWeek:
        assert self.forecast is not None
        days, filled = study.scenarios["expected"].days, corrected(plant, self.results)
        return PlantWeek(
            plant,
            self.brief[plant.name],
            days,
            study.cutoff,
            late,
            self.forecast.uses.get(plant.id),
            self.forecast.grades[plant.id],
            last_week=None if late else _mean(filled, self.last_week_start, WEEK_DAYS),
            last_year=_mean(filled, after(days[0].day, -YEAR_DAYS), len(days)),
        )

    @property
    def last_week_start(self) -> date:
        return after(self.cutoff, 1 - WEEK_DAYS)

    @property
    def at_risk(self) -> list[PlantWeek]:
        return [plant for plant in self.plants if plant.at_risk]

    @cached_property
    def questions(self) -> list[Question]:
        return open_questions(self.project, self.results)

    @property
    def questioned(self) -> list[str]:
        """The names of the points with an open question that bears on the forecast."""
        return list(dict.fromkeys(question.node.name for question in self.questions if question.pressing))

    @cached_property
    def maintenance_day(self) -> date | None:
        """The working day with the lowest likely peak, among those on which no plant is at risk."""
        if self.forecast is None:
            return None
        days = self.forecast.days
        free = set(working_days(self.project.settings, days[0].day, days[-1].day))
        free -= {day for plant in self.at_risk if plant.use for day in plant.use.risky_days}
        quietest = min((day for day in days if day.day in free), key=lambda day: day.upper80, default=None)
        return quietest.day if quietest else None
