"""What the weekly page shows."""

from dataclasses import dataclass, replace

from wcdesk.analysis.return_flow.issuing import Scorer
from wcdesk.analysis.return_flow.study import comparison_due
from wcdesk.model.language import _
from wcdesk.model.project import ProjectFile
from wcdesk.reports.document.blocks import Block, Table, Text
from wcdesk.reports.return_flow.briefing import Briefing
from wcdesk.reports.return_flow.conclusions import forecast_conclusion
from wcdesk.reports.return_flow.forecast import fan_chart
from wcdesk.reports.return_flow.issued import history_table
from wcdesk.reports.return_flow.questions import Question, is_pressing, open_questions
from wcdesk.reports.return_flow.reasons import rain_sentence
from wcdesk.reports.return_flow.signed_page import outlook_tables, state_table, summary
from wcdesk.reports.return_flow.words import observed_rain_warning


@dataclass(frozen=True)
class Week:
    conclusion: str
    warnings: list[str]
    outlook: list[Block]
    questions: list[Question]
    history: Table
    scorer: Scorer
    comparison_due: bool


def _outlook(briefing: Briefing) -> list[Block]:
    if (forecast := briefing.forecast) is None:
        return [Text(_("Press “Forecast this week” to forecast from the present data and rain outlook."))]
    entries, several = briefing.with_total(briefing.plants), len(briefing.plants) > 1
    return [
        *observed_rain_warning(*(study for _plant, study in forecast.plants)),
        *outlook_tables(entries, several),
        *(Text(line, "point") for line in (*summary(briefing, forecast), rain_sentence(briefing.project))),
        replace(fan_chart(forecast, 0.85), title=forecast.name),
        state_table(entries, several),
    ]


def week(file: ProjectFile) -> Week:
    briefing = Briefing(file)
    questions, due = open_questions(file.project, file.results.nodes), comparison_due(briefing.results)
    # A stale forecast has its own banner on the page.
    warnings = briefing.warnings() if briefing.forecast else []
    if count := sum(is_pressing(file.project, found.last_day) for found in questions):
        warnings.append(_("To check before signing: {count}. See “Open questions”.", count=count))
    if due:
        warnings.append(_("A full model comparison is due. Press “Run the full comparison”."))
    return Week(
        forecast_conclusion(briefing.forecast) if briefing.forecast else "",
        warnings,
        _outlook(briefing),
        questions,
        history_table(file.issued, briefing.scorer),
        briefing.scorer,
        due,
    )
