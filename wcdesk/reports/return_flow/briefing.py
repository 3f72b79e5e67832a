"""What the signed page says of a forecast: its changes, how the last one did, and its warnings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from wcdesk.analysis.return_flow.issuing import Outcome, Scorer, standing
from wcdesk.analysis.return_flow.measured import current_results
from wcdesk.model.language import _, long_date, short_date
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.series import DailySeries, after
from wcdesk.model.studies.forecast import ForecastDay
from wcdesk.reports.return_flow.forecast import system_forecast

NAMES_IN_A_LINE, LONGEST_NAME = 3, 30
FRESH_DAYS = 4
"""Files for a week that ended on Friday are still fresh on Monday."""
CHANCE_WORTH_A_WARNING = 20
YEAR_DAYS = 364  # Whole weeks, so that the weekdays match.


@dataclass(frozen=True)
class Entry:
    """A plant or the total. Flows are daily means."""

    name: str
    days: Sequence[ForecastDay]
    cutoff: date | None
    last_week: float | None
    last_year: float | None
    last_forecast: Outcome

    @property
    def mean(self) -> float:
        return sum(day.value for day in self.days) / len(self.days)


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


def listed(names: Sequence[str]) -> str:
    shown, more = ", ".join(names[:NAMES_IN_A_LINE]), len(names) - NAMES_IN_A_LINE
    return _("{names} and {count} more", names=shown, count=more) if more > 0 else shown


def is_old(project: Project) -> bool:
    """Whether its data end too long ago to speak of the week ahead."""
    return project.as_of is not None and (date.today() - project.as_of).days > FRESH_DAYS


def _mean(record: DailySeries, start: date, days: int) -> float | None:
    """None unless most of the days were measured."""
    values = record.window(start, days)
    return float(np.nanmean(values)) if np.isfinite(values).mean() > 0.5 else None


def _sum(parts: list[float | None]) -> float | None:
    return None if None in parts else sum(filter(None, parts))


class Briefing:
    """Built from the current results alone, so that nothing stale can reach a report."""

    def __init__(self, file: ProjectFile) -> None:
        self.file, self.project = file, file.project
        self.results = current_results(file.project, file.results.nodes)
        self.forecast = system_forecast(file.project, self.results)
        self.scorer = Scorer(file.project, self.results)
        self.previous = next(reversed(standing(file.issued, file.project.as_of)), None)
        self.brief = _brief_names({node.name for node in file.project.nodes})
        self.plants = list(self._plants())

    def _plants(self) -> Iterator[Entry]:
        issued = {plant.id: plant for plant in self.previous.plants} if self.previous else {}
        for plant, study in self.forecast.plants if self.forecast else ():
            days, record = study.scenarios["expected"].days, self.scorer.records[plant.id]
            yield Entry(
                plant.name,
                days,
                study.cutoff,
                last_week=_mean(record, after(study.cutoff, -6), 7),
                last_year=_mean(record, after(days[0].day, -YEAR_DAYS), len(days)),
                last_forecast=self.scorer.plant(issued[plant.id]) if plant.id in issued else Outcome(),
            )

    @property
    def total(self) -> Entry:
        assert self.forecast is not None
        return Entry(
            _("Total"),
            self.forecast.days,
            self.project.as_of,
            last_week=_sum([plant.last_week for plant in self.plants]),
            last_year=_sum([plant.last_year for plant in self.plants]),
            last_forecast=self.scorer.total(self.previous) if self.previous else Outcome(),
        )

    def with_total(self, plants: list[Entry]) -> list[Entry]:
        """A single plant is its own total."""
        return [self.total, *plants] if len(self.plants) > 1 else plants

    def warnings(self) -> list[str]:
        """The gravest first."""
        return [*self._age(), *self._left_out(), *self._capacity(), *self._late(), *self._drift()]

    def _until(self, name: str, cutoff: date) -> str:
        return _("{name} (data to {day})", name=self.brief[name], day=long_date(cutoff))

    def _age(self) -> Iterator[str]:
        as_of = self.project.as_of
        if self.forecast and as_of and is_old(self.project):
            yield _(
                "This is not a forecast for the week ahead: its data end on {day}, {count} days ago.",
                day=long_date(as_of),
                count=f"{(date.today() - as_of).days:,}",
            )

    def _left_out(self) -> Iterator[str]:
        stale, old, failed = [], [], []
        for plant in self.project.included("discharge"):
            if plant.id not in self.results:
                stale.append(self.brief[plant.name])
            elif (study := self.results[plant.id].study) is None:
                failed.append(self.brief[plant.name])
            elif not study.scenarios:
                old.append(self._until(plant.name, study.cutoff))
        if stale:
            yield _(
                "Left out of the total until it is run again on the present data: {names}",
                names=listed(stale),
            )
        if old:
            yield _("Left out of the total, with data over 14 days behind: {names}", names=listed(old))
        if failed:
            yield _("Left out of the total, as no forecast could be made: {names}", names=listed(failed))

    def _capacity(self) -> Iterator[str]:
        if likely := [
            f"{self.brief[plant.name]} {short_date(day)} {chance:.0f}%"
            for plant, chance, day in (self.forecast.peaks if self.forecast else ())
            if chance >= CHANCE_WORTH_A_WARNING
        ]:
            yield _("Chance of passing capacity: {names}", names=listed(likely))

    def _late(self) -> Iterator[str]:
        as_of = self.project.as_of
        if late := [
            self._until(plant.name, plant.cutoff)
            for plant in self.plants
            if plant.cutoff and plant.cutoff != as_of
        ]:
            yield _("Reported late, so forecast from further back: {names}", names=listed(late))
        gauges = [(gauge.name, gauge.series) for gauge in self.project.included("rain")]
        if as_of and (behind := [self.brief[name] for name, rain in gauges if rain.end < as_of]):
            yield _("The latest rain is missing from the data: {names}", names=listed(behind))

    def _drift(self) -> Iterator[str]:
        if drifts := self.scorer.drifts(self.file.issued):
            names = [
                f"{self.brief[d.name]} ({d.backtest_wmape:.1f}% → {d.outcome.wmape:.1f}%)" for d in drifts
            ]
            yield _(
                "Errors have drifted above the backtest's; check the meter and compare again: {names}",
                names=listed(names),
            )
