"""Answering the open questions. The forecast follows each answer."""

from collections.abc import Sequence

from PySide6.QtCore import QObject

from wcdesk.analysis.return_flow.quality.doubts import Doubt, answered
from wcdesk.controllers.import_history import ImportHistory, revise
from wcdesk.controllers.session import Session
from wcdesk.model.imports import Verdict
from wcdesk.model.language import _
from wcdesk.model.project import Project
from wcdesk.reports.return_flow.questions import ANSWER_NAMES, Question, question_table
from wcdesk.storage.importing.records.history import decided
from wcdesk.views.pages.questions import QuestionList


def _answered(project: Project, questions: Sequence[Question], verdict: Verdict) -> Project:
    nodes = {node.id for node in project.nodes}
    subjects = [found.subject for found in questions if found.node.id in nodes]
    for doubt in (subject for subject in subjects if isinstance(subject, Doubt)):
        project = project.with_node(answered(project.node(doubt.node.id), doubt, accept=verdict == "accept"))
    held = [subject for subject in subjects if subject in project.held]
    return decided(project, held, verdict) if held else project


class QuestionsController(QObject):
    def __init__(self, session: Session, view: QuestionList) -> None:
        super().__init__(view)
        self._session, self._view = session, view
        self._questions: Sequence[Question] = ()
        view.table.row_selected.connect(self._offer_answers)
        view.table.row_activated.connect(self._see)
        view.chart_button.clicked.connect(self._see)
        view.history_button.clicked.connect(lambda: ImportHistory(session, view))
        for verdict, button in view.answers.items():
            button.clicked.connect(lambda checked=False, verdict=verdict: self._answer(verdict))
        self._offer_answers()

    def show(self, questions: Sequence[Question]) -> None:
        """A selection never moves on to another question, which a second click would then answer."""
        chosen = [(found.point, found.text) for found in self._selected]
        self._questions, texts = questions, [(found.point, found.text) for found in questions]
        self._view.table.show_table(question_table(questions))
        if chosen and chosen[0] in texts:
            self._view.table.select_row(texts.index(chosen[0]))
        elif questions and not chosen:
            self._view.table.select_row(0)
        self._offer_answers()

    @property
    def _selected(self) -> list[Question]:
        return [self._questions[row] for row in self._view.table.selected_rows()]

    def _offer_answers(self) -> None:
        chosen, names = self._selected, {}
        for verdict, general in ANSWER_NAMES.items():
            if chosen and all(verdict in found.answers for found in chosen):
                own = {found.answers[verdict] for found in chosen}
                names[verdict] = own.pop() if len(own) == 1 else _(general)
        if len(chosen) == 1:
            detail = f"{chosen[0].point}: {chosen[0].text}"
        else:
            detail = _("Select the rows, then decide.") if self._questions else _("Nothing needs checking.")
        self._view.show_answers(detail, names)

    def _answer(self, verdict: Verdict) -> None:
        chosen, session = self._selected, self._session
        revise(
            session,
            _("Answer a question"),
            lambda project: _answered(project, chosen, verdict),
            lambda: session.run_study(weekly=True),
        )

    def _see(self) -> None:
        for found in self._selected[:1]:
            self._session.pick(found.node.id)
            self._session.page_wanted.emit("quality")
