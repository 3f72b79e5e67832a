"""What the weekly page shows. Its sentences and figures are those of the signed page."""

from collections.abc import Sequence
from dataclasses import dataclass

from wcdesk.analysis.return_flow.study import comparison_due
from wcdesk.model.project import ProjectFile
from wcdesk.reports.document.blocks import Chart, Text
from wcdesk.reports.return_flow.answers import action_plan, conclusion, points
from wcdesk.reports.return_flow.briefing import Briefing
from wcdesk.reports.return_flow.cautions import cautions
from wcdesk.reports.return_flow.forecast import fan_chart
from wcdesk.reports.return_flow.grid import legend
from wcdesk.reports.return_flow.questions import Question, open_questions
from wcdesk.reports.return_flow.words import observed_rain_warning


@dataclass(frozen=True)
class WeeklySummary:
    conclusion: Text
    points: list[str]
    chart: Chart
    legend: str
    cautions: list[str]
    actions: list[str]


@dataclass(frozen=True)
class Week:
    briefing: Briefing
    glance: WeeklySummary | None
    """None without a current forecast."""
    questions: list[Question]
    pressing: int
    """How many of the questions bear on this forecast."""
    comparison_due: bool


def _glance(briefing: Briefing, alerts: Sequence[str]) -> WeeklySummary | None:
    if (forecast := briefing.forecast) is None:
        return None
    flattering = observed_rain_warning(*(study for _plant, study in forecast.plants))
    return WeeklySummary(
        conclusion(briefing, forecast),
        points(briefing, forecast),
        fan_chart(forecast),
        legend(briefing),
        [*(text.text for text in flattering), *cautions(briefing), *alerts],
        action_plan(briefing).splitlines(),
    )


def week(file: ProjectFile, alerts: Sequence[str]) -> Week:
    briefing, questions = Briefing(file), open_questions(file.project, file.results.nodes)
    return Week(
        briefing,
        _glance(briefing, alerts),
        questions,
        sum(found.pressing for found in questions),
        comparison_due(briefing.results),
    )
