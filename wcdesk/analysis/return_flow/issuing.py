"""Issued forecasts: freezing them, scoring them as measurements arrive, and noticing drift."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from wcdesk.analysis.return_flow.balance.periods import dry_days
from wcdesk.analysis.return_flow.measured import scored, undoubted
from wcdesk.analysis.return_flow.total import total_forecast
from wcdesk.model.clock import today
from wcdesk.model.issued import Issue, IssuedPlant
from wcdesk.model.node import Node
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.results import NodeResults
from wcdesk.model.series import DailySeries, after
from wcdesk.model.settings import RAIN_AFFECTED_DAYS
from wcdesk.model.studies.forecast import ForecastDay, PlantStudy
from wcdesk.model.value import Bools, Floats, fingerprint

RECENT_DAYS = 28
DRIFT_LEAST_DAYS = 10
DRIFT_FACTOR = 1.5
DRIFT_LEAST_ERROR = 5
"""In percent. A sound meter may be off by a few."""
MIN_SCORED_DAYS = 3
TOTAL = ""
"""In place of a plant's id."""


@dataclass(frozen=True)
class Outcome:
    """How a forecast did on the days measured so far. The error is in percent."""

    days: int = 0
    inside: int = 0
    """Days within the 80% range."""
    wmape: float | None = None


NOT_SCORED = Outcome()


@dataclass(frozen=True)
class Drift:
    name: str
    outcome: Outcome
    backtest_wmape: float


def _issued_plant(plant: Node, study: PlantStudy) -> IssuedPlant:
    days = study.scenarios["expected"].days
    leads = {day.lead for day in days}
    errors = [s.wmape for s in study.models[study.leading].scores if s.lead in leads and s.wmape is not None]
    return IssuedPlant(
        id=plant.id,
        name=plant.name,
        cutoff=study.cutoff,
        model=study.leading,
        days=days,
        backtest_wmape=float(np.mean(errors)) if errors else None,
    )


def draft(project: Project, current: NodeResults) -> Issue | None:
    """The forecast that the current results give, if any."""
    total, as_of = total_forecast(project, current), project.as_of
    if total is None or as_of is None:
        return None
    studies = ((project.node(node), current[node].study) for node in total.included)
    return Issue(
        issued_on=today(),
        as_of=as_of,
        plants=tuple(_issued_plant(plant, study) for plant, study in studies if study),
        total=total.scenario.days,
        assumptions=project.assumptions,
        settings=project.settings,
        office=project.office,
    )


def same_forecast(one: Issue, other: Issue) -> bool:
    """Whatever day each was issued on."""
    parts = ("as_of", "assumptions", "settings", "office", "total", "plants")  # The slowest last.
    return all(fingerprint(getattr(one, part)) == fingerprint(getattr(other, part)) for part in parts)


def with_forecast_kept(issued: tuple[Issue, ...], new: Issue | None) -> tuple[Issue, ...]:
    """It takes the place of an unissued one for the same days, which would never be scored."""
    if new is None or (issued and same_forecast(issued[-1], new)):
        return issued
    superseded = issued and issued[-1].number is None and issued[-1].as_of == new.as_of
    return (*(issued[:-1] if superseded else issued), new)


def standing(issued: Iterable[Issue], before: date | None = None) -> list[Issue]:
    """Oldest first. Of several for the same days, the last one issued stands, or else the last one made."""
    ranked = sorted(issued, key=lambda issue: issue.number is not None)
    latest = {issue.as_of: issue for issue in ranked if before is None or issue.as_of < before}
    return [latest[as_of] for as_of in sorted(latest)]


def outcome(days: Sequence[ForecastDay], actual: Floats) -> Outcome:
    known = [(day, value) for day, value in zip(days, actual.tolist(), strict=True) if value >= 0]
    errors = [day.expected - value for day, value in known]
    whole = sum(value for _day, value in known)
    return Outcome(
        days=len(known),
        inside=sum(day.lower80 <= value <= day.upper80 for day, value in known),
        wmape=100 * sum(map(abs, errors)) / whole if whole else None,
    )


class Scorer:
    """Scores against the measurements as they now stand, so a corrected value corrects the score."""

    def __init__(
        self,
        project: Project,
        results: NodeResults,
        values: Callable[[Node, NodeResults], DailySeries] = scored,
    ) -> None:
        self.project = project
        self.records = {node.id: values(node, results) for node in project.nodes if node.role == "discharge"}
        if as_of := project.settings.as_of:
            self.records = {node: record.until(as_of) for node, record in self.records.items()}

    def actual(self, plant_id: str, days: Sequence[ForecastDay]) -> Floats:
        if (record := self.records.get(plant_id)) is None:
            return np.full(len(days), np.nan)
        return np.array([record.on(day.day) for day in days], float)

    def plant(self, plant: IssuedPlant) -> Outcome:
        return outcome(plant.days, self.actual(plant.id, plant.days))

    def total(self, issue: Issue) -> Outcome:
        """Over the days that every plant in it has reported."""
        return outcome(
            issue.total, np.sum([self.actual(plant.id, issue.total) for plant in issue.plants], axis=0)
        )

    def _rainless(self, plant: Node, first: date, days: int) -> Bools:
        """All of them, if it has no gauge."""
        gauge, before = self.project.rain_of(plant), RAIN_AFFECTED_DAYS
        rain = (gauge.series if gauge else DailySeries()).window(after(first, -before), days + before)
        return dry_days(np.nan_to_num(rain))[before:]

    def drifts(self, issued: Iterable[Issue]) -> list[Drift]:
        """Plants whose recent error is well above their backtest's, with most days outside the range.

        Days of rain are left out, or every monsoon would look like drift.
        """
        if (as_of := self.project.as_of) is None:
            return []
        forecasts: dict[str, dict[date, tuple[ForecastDay, float]]] = {}
        for plant in (plant for issue in standing(issued, as_of) for plant in issue.plants):
            if plant.backtest_wmape:
                forecasts.setdefault(plant.id, {}).update(
                    {d.day: (d, plant.backtest_wmape) for d in plant.days}
                )
        first, found = after(as_of, 1 - RECENT_DAYS), []
        for node in self.project.included("discharge"):
            own, actual = forecasts.get(node.id, {}), self.records[node.id].window(first, RECENT_DAYS)
            usable = np.flatnonzero(self._rainless(node, first, RECENT_DAYS) & (actual >= 0))
            scored = [at for at in usable if after(first, at) in own]
            if len(scored) >= DRIFT_LEAST_DAYS:
                days, expected = zip(*(own[after(first, at)] for at in scored), strict=True)
                did, usual = outcome(days, actual[scored]), float(np.mean(expected))
                limit = max(DRIFT_FACTOR * usual, DRIFT_LEAST_ERROR)
                if (did.wmape or 0) > limit and did.inside < did.days / 2:
                    found.append(Drift(node.name, did, usual))
        return found


def last_outcomes(file: ProjectFile) -> dict[str, Outcome]:
    """By plant id and `TOTAL`: how the last recent forecast did that has some days measured."""
    outcomes, as_of = defaultdict[str, Outcome](Outcome), file.project.as_of or date.max
    recent = [issue for issue in standing(file.issued, as_of) if (as_of - issue.as_of).days <= RECENT_DAYS]
    scorer = Scorer(file.project, file.results.nodes, undoubted)
    # Within a week, the one that was signed goes before later runs that nobody printed.
    for issue in sorted(recent, key=lambda issue: after(issue.as_of, 6 if issue.number else 0), reverse=True):
        scores = {plant.id: scorer.plant(plant) for plant in issue.plants}
        if any(score.days >= MIN_SCORED_DAYS for score in scores.values()):
            outcomes |= scores | {TOTAL: scorer.total(issue)}
            break
    return outcomes
