"""What the four further analyses share: set a few things, run, read and export."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from wcdesk.analysis.work import Work
from wcdesk.controllers.pages.page import PageController
from wcdesk.controllers.session import Session
from wcdesk.model.language import N_, _
from wcdesk.model.problem import Problem, problem, refusal
from wcdesk.model.project import ProjectFile
from wcdesk.model.value import Value
from wcdesk.reports.document.blocks import Block, Text, Title
from wcdesk.views.form import Choice, Field, Words
from wcdesk.views.pages.analysis import AnalysisPage
from wcdesk.views.widgets import choose_to_save, commit_typing

Study = TypeVar("Study", bound=Value)
Result = TypeVar("Result")
MAX_LISTED = 1000  # Beyond this a name is quicker typed than found.


def translated(names: Mapping[Any, str]) -> dict[Any, str]:
    return {key: _(name) for key, name in names.items()}


def name_field(key: str, label: str, name: str, names: Sequence[str]) -> Field:
    if len(names) > MAX_LISTED:
        return Words(key, label, name)
    return Choice(key, label, name, {each: each for each in names})


def exportable(result: Result | None) -> Result:
    if result is None:
        raise refusal("no-result", N_("There is no result yet. Press Run first."))
    return result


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
        view.form.edited.connect(self._set)
        view.load_menu.addAction(_("Import files…"), self.ask_for_files)
        view.export_menu.addAction(_("Results as Excel, Word or PDF…"), self._export_results)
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
        """A leading conclusion goes to the top of the page. With no blocks the page asks for a run."""
        raise NotImplementedError

    def exported_blocks(self, file: ProjectFile) -> Sequence[Block]:
        return self.blocks(file)

    def outdated(self, file: ProjectFile) -> bool:
        """Whether there is a result that no longer fits its inputs."""
        raise NotImplementedError

    def add_export(self, name: str, file: str, write: Callable[[ProjectFile, Path], object]) -> None:
        """`file` is the suggested name. `write` may raise a `Refusal`."""

        def export() -> None:
            suffix = Path(file).suffix
            if path := self._target(file, {suffix: suffix[1:].upper()}):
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
        from wcdesk.storage.importing.cells.words import near_names

        self.problems = [found for found in self.problems if found.code != "no-name"]
        if name not in names:
            message = N_("Nothing is named {name}. Similar names: {names}")
            self.show_problem(problem("no-name", message, name=name, names=near_names(name, list(names))))

    def drop(self, paths: list[Path]) -> None:
        self.session.import_wanted.emit(paths, self.expects)

    def ask_for_files(self) -> None:
        self.drop([])

    def run(self, compute: Callable[[ProjectFile, Work], dict[str, Any]] | None = None) -> None:
        commit_typing()
        self.problems, self._tried = (), True
        if self.has_data():
            self.invalidate()
            job = partial(compute or self.compute, self.session.file)
            self.session.run(job, lambda results: self.session.keep(**results), self.show_problem)
        else:
            self.ask_for_files()

    def is_stale(self) -> bool:
        return self.has_data() and self.outdated(self.session.file)

    def refresh(self) -> None:
        view = self.view
        view.show_problems(self.problems)
        blocks = list(self.blocks(self.session.file)) if self.has_data() else []
        view.export_button.setEnabled(bool(blocks) and not self.is_stale())
        if not self.has_data():
            view.show_empty(self._invitation, _("Import files…"), self.ask_for_files)
            return
        view.form.show_fields(self.fields(self.study))
        if self.simulated and not (blocks or self._tried or self.session.computing.busy):
            self.run()  # The example shows every page without being asked.
        ready = _("The data is ready. Press Run to see the results here.")
        blocks = blocks or [Text(_("Working…") if self.session.computing.busy else ready)]
        if isinstance(blocks[0], Text) and blocks[0].style == "conclusion":
            view.show_conclusion(blocks[0].text)
            del blocks[0]
        view.document.show_blocks(blocks)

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

    def _target(self, file: str, kinds: dict[str, str]) -> Path | None:
        return choose_to_save(self.view, _("Export"), file, kinds)

    def _export_results(self) -> None:
        title = self.view.title.text()
        path = self._target(title, {".xlsx": _("Excel workbook"), ".docx": "Word", ".pdf": "PDF"})
        if path is None:
            return
        from wcdesk.views.printing.files import write_document

        subtitle = _("Simulated data") if self.simulated else ""
        blocks = [Title(title, subtitle), *self.exported_blocks(self.session.file)]
        self.session.export(partial(write_document, blocks), path)
