"""What the four further analyses share: set a few things, run, read and export."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from wcdesk.analysis.work import Work
from wcdesk.controllers.pages.page import READY, PageController
from wcdesk.controllers.pages.prepared import Prepared
from wcdesk.controllers.printout import send, to_file
from wcdesk.controllers.session import Session
from wcdesk.model.language import N_, _
from wcdesk.model.problem import Problem, problem, refusal
from wcdesk.model.project import ProjectFile
from wcdesk.model.value import Value
from wcdesk.reports.document.blocks import Block, Text
from wcdesk.reports.framing import title_block
from wcdesk.storage.importing.cells.words import near_names
from wcdesk.views.form import Choice, Field, Words
from wcdesk.views.pages.analysis import AnalysisPage
from wcdesk.views.widgets import choose_to_save, commit_typing

Study = TypeVar("Study", bound=Value)
Result = TypeVar("Result")
MAX_LISTED = 1000  # Beyond this a name is quicker typed than found.


def name_field(key: str, label: str, name: str, names: Sequence[str]) -> Field:
    if len(names) > MAX_LISTED:
        return Words(key, label, name)
    return Choice(key, label, name, {each: each for each in names})


def exportable(result: Result | None) -> Result:
    if result is None:
        raise refusal("no-result", N_("There is no result yet. Press Run first."))
    return result


class Shown(NamedTuple):
    conclusion: str
    blocks: list[Block]
    outdated: bool


class AnalysisController(PageController, Generic[Study]):
    """A subclass names its `part` of the project and writes the methods down to `outdated`."""

    part: str
    """The project's field that holds this study's settings."""
    expects = ""
    """The kind of content that files dropped on this page are taken for."""
    viewing: tuple[str, ...] = ()
    """The form's keys that only choose what to look at, which is no edit. Their values go to `looking_at`."""

    def __init__(self, session: Session, view: AnalysisPage, invitation: str) -> None:
        """`invitation` fills the empty page: what the analysis gives, and what file it needs."""
        super().__init__(session, view)
        self.view = view
        self.problems: Sequence[Problem] = ()
        self.looking_at: dict[str, Any] = {}
        self._invitation = invitation
        self._tried = False
        self._shown = self.wait_for(
            Prepared(session, self._prepare, lambda: (session.node_id, dict(self.looking_at)))
        )
        view.form.edited.connect(self._set)
        view.load_menu.addAction(_("Import files…"), lambda: self.drop([]))
        view.export_menu.addAction(_("Results as PDF, HWPX, Word or Excel…"), self._export_results)
        session.replaced.connect(self._forget)
        session.imported.connect(self._run_if_shown)

    def has_data(self) -> bool:
        raise NotImplementedError

    def fields(self, study: Study) -> Sequence[Field]:
        raise NotImplementedError

    def with_setting(self, study: Study, key: str, value: Any) -> Study:
        return study.but(settings=study.settings.but(**{key: value}))  # type: ignore[attr-defined]

    def compute(self, file: ProjectFile, work: Work) -> dict[str, Any]:
        """Off the GUI thread: fields of `Results`, by name."""
        raise NotImplementedError

    def blocks(self, file: ProjectFile) -> Sequence[Block]:
        """Off the GUI thread. A leading conclusion goes to the top. With none the page asks for a run."""
        raise NotImplementedError

    def exported_blocks(self, shown: Sequence[Block]) -> Callable[[], Sequence[Block]]:
        """Called later and off the GUI thread, so it must hold on to what is chosen now."""
        return lambda: shown

    def outdated(self, file: ProjectFile) -> bool:
        """Off the GUI thread: whether there is a result that no longer fits its inputs."""
        raise NotImplementedError

    def add_export(self, name: str, file: str, write: Callable[[ProjectFile, Path], object]) -> None:
        """`file` is the suggested name. `write` may raise a `Refusal`."""

        def export() -> None:
            suffix = Path(file).suffix
            if path := choose_to_save(self.view, _("Export"), file, {suffix: suffix[1:].upper()}):
                self.session.export(partial(write, self.session.file), path)

        self.view.export_menu.addAction(name, export)

    @property
    def study(self) -> Study:
        study: Study = getattr(self.session.project, self.part)
        return study

    def edit(self, label: str, study: Study) -> None:
        self.session.edit(label, self.session.project.but(**{self.part: study}))

    def show_problem(self, found: Problem) -> None:
        self.problems = [found]
        self.invalidate()

    def look_up(self, name: str, names: Sequence[str]) -> None:
        """Say so if a typed name is not among these."""
        self.problems = [found for found in self.problems if found.code != "no-name"]
        if name not in names:
            message = N_("Nothing is named {name}. Similar names: {names}")
            self.show_problem(problem("no-name", message, name=name, names=near_names(name, list(names))))

    def drop(self, paths: list[Path]) -> None:
        self.session.import_wanted.emit(paths, self.expects)

    def run(self, compute: Callable[[ProjectFile, Work], dict[str, Any]] | None = None) -> None:
        commit_typing()
        self.problems, self._tried = (), True
        if self.has_data():
            self.invalidate()
            job = partial(compute or self.compute, self.session.file)
            self.session.run(job, lambda results: self.session.keep(**results), self.show_problem)
        else:
            self.drop([])

    def is_stale(self) -> bool:
        shown = self._shown.content
        return shown is not None and shown.outdated

    def refresh(self) -> None:
        view, shown, busy = self.view, self._shown.content, self.session.computing.busy
        view.show_problems(self.problems)
        current = shown if shown and not (shown.outdated or self._shown.outdated) else None
        view.export_button.setEnabled(bool(current and (current.blocks or current.conclusion)))
        if not self.has_data():
            self.ask_for_data(self._invitation)
            return
        view.form.show_fields(self.fields(self.study))
        if shown and (shown.blocks or shown.conclusion):
            view.show_conclusion(shown.conclusion)
            view.document.show_blocks(shown.blocks)
            return
        waiting = busy or shown is None or self._shown.outdated
        if self.simulated and not (waiting or self._tried):
            self.run()  # The example shows every page without being asked.
        view.document.show_blocks([Text(_("Working…") if waiting else _(READY))])

    def _prepare(self, file: ProjectFile, work: Work, *choices: object) -> Shown:
        if not self.has_data():
            return Shown("", [], False)
        blocks, outdated = list(self.blocks(file)), self.outdated(file)
        if blocks and isinstance(first := blocks[0], Text) and first.style == "conclusion":
            return Shown(first.text, blocks[1:], outdated)
        return Shown("", blocks, outdated)

    def _set(self, key: str, value: object) -> None:
        if key in self.viewing:
            self.looking_at[key] = value
            self.invalidate()
        else:
            self.edit(_("Change a setting"), self.with_setting(self.study, key, value))

    def _run_if_shown(self) -> None:
        if self.view.isVisible() and self.has_data():
            self.run()

    def _forget(self) -> None:
        self.problems, self._tried = (), False

    def _export_results(self) -> None:
        if shown := self._shown.content:
            title = self.view.title.text()
            lead = [Text(shown.conclusion, "conclusion")] if shown.conclusion else []
            blocks = self.exported_blocks([*lead, *shown.blocks])
            destination = to_file(self.session, self.view, title)
            send(self.session, destination, lambda file: [title_block(file.project, title), *blocks()])
