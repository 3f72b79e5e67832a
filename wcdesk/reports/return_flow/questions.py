"""The one list of what waits for a person: held arrivals, doubtful values and changes of level."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from wcdesk.analysis.return_flow.quality.doubts import RECENT_DAYS, Doubt, open_doubts
from wcdesk.model.imports import Held, Verdict
from wcdesk.model.language import N_, _, date_span, plain_date, short_date
from wcdesk.model.node import Node
from wcdesk.model.project import Project
from wcdesk.model.quantities import quantity
from wcdesk.model.results import NodeResults
from wcdesk.model.series import after
from wcdesk.reports.document.blocks import Column, Table
from wcdesk.reports.return_flow.doubts import answer_names, coming_week_notes, doubt_text

ANSWER_NAMES: dict[Verdict, str] = {
    "remedy": N_("Correct as suggested"),
    "lasting": N_("It is a lasting change"),
    "accept": N_("The values are right"),
    "discard": N_("The values are wrong"),
}


@dataclass(frozen=True)
class Question:
    node: Node
    point: str
    text: str
    pressing: bool
    """Whether it is recent enough to bear on the forecast."""
    volume: float
    """The m3 that hang on the answer."""
    answers: dict[Verdict, str]
    """Those that can be given, with their names."""
    subject: Doubt | tuple[int, Held]


def _of_held(project: Project, number: int, held: Held, recent_from: date) -> Question:
    node, values = project.node(held.node), held.waiting
    key = held.quantity or node.role
    recent = node.record(key).series.values[-RECENT_DAYS:]
    usual = float(np.nanmedian(recent)) if quantity(key).is_flow and recent.size else 0
    text = _(
        "Held: {period} of {file}. {cause}",
        period=date_span(values.start, values.end, plain_date),
        file=project.imports[number - 1].file or _("Pasted table"),
        cause=held.cause,
    )
    answers = {verdict: _(ANSWER_NAMES[verdict]) for verdict in held.verdicts}
    volume = usual * int(np.isfinite(values.values).sum())
    return Question(node, node.title(key), text, values.end >= recent_from, volume, answers, (number, held))


def _of_doubt(doubt: Doubt, recent_from: date) -> Question:
    accept, discard = answer_names(doubt)
    last_day = doubt.change.last_day if doubt.change else doubt.days[-1]
    answers: dict[Verdict, str] = {"accept": accept, "discard": discard}
    point, pressing = doubt.node.title(doubt.quantity), last_day >= recent_from
    return Question(doubt.node, point, doubt_text(doubt), pressing, doubt.volume, answers, doubt)


def _recent_from(project: Project) -> date:
    return after(as_of, 1 - RECENT_DAYS) if (as_of := project.as_of) else date.min


def open_questions(project: Project, results: NodeResults) -> list[Question]:
    """Those that bear on the forecast first, and among them the largest volumes."""
    recent_from = _recent_from(project)
    questions = [_of_held(project, number, held, recent_from) for number, held in project.held]
    questions += [_of_doubt(doubt, recent_from) for doubt in open_doubts(project, results)]
    return sorted(questions, key=lambda found: (not found.pressing, -found.volume))


def question_table(questions: Sequence[Question]) -> Table:
    columns = [Column(_("Point")), Column(_("What to check")), Column(_("At stake (㎥)"))]
    return Table("", columns, [[found.point, found.text, found.volume or None] for found in questions])


def week_notes(project: Project, results: NodeResults) -> list[str]:
    """For the signed page: a sentence for what is held, left out or changing in the forecast's own weeks."""
    points: dict[tuple[date, date], list[str]] = {}
    recent_from = _recent_from(project)
    for _number, held in project.held:
        node, values = project.node(held.node), held.waiting
        in_study = node.included and not held.quantity and node.role != "station"
        if in_study and values.end >= recent_from:
            points.setdefault((values.start, values.end), []).append(node.name)
    notes = [
        _(
            "{names}: the values sent for {period} do not fit the record and are left out until checked.",
            names=", ".join(dict.fromkeys(names)),
            period=date_span(*period, short_date),
        )
        for period, names in points.items()
    ]
    return notes + coming_week_notes(project, results)
