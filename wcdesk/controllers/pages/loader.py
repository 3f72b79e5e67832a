"""What the four further analyses share: load a file, set a few things, run, read and export."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from wcdesk.analysis.work import Work
from wcdesk.controllers.pages.page import PageController
from wcdesk.controllers.session import Session
from wcdesk.model.language import N_, _
from wcdesk.model.problem import Problem, problem, refusal
from wcdesk.model.value import Value
from wcdesk.reports.document.blocks import Block, Text, Title
from wcdesk.storage.atomic import write_replacing
from wcdesk.views.form import Choice, Field, Words
from wcdesk.views.pages.analysis import AnalysisPage
from wcdesk.views.widgets import choose_to_open, choose_to_save, commit_typing

Study = TypeVar("Study", bound=Value)
Reader = Callable[[Study | None, Path], tuple[Study, Sequence[Problem]]]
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
    """The project's field that holds this study."""
    viewing: tuple[str, ...] = ()
    """The form's keys that only choose what to look at, which is no edit. Their values go to `looking_at`."""

    def __init__(self, session: Session, view: AnalysisPage, invitation: str) -> None:
        """`invitation` fills the empty page: what the analysis gives, and what file it needs."""
        super().__init__(session, view)
        self.view = view
        self.problems: Sequence[Problem] = ()
        self.looking_at: dict[str, Any] = {}
        self._invitation = invitation
        view.form.edited.connect(self._set)
        view.load_menu.addAction(_("Data file…"), partial(self._choose, self.read))
        view.export_menu.addAction(_("Results as Excel, Word or PDF…"), self._export_results)
        session.replaced.connect(self._forget)

    def read(self, study: Study | None, path: Path) -> tuple[Study, Sequence[Problem]]:
        """Off the GUI thread: the study with this file's data, and what was skipped."""
        raise NotImplementedError

    def fields(self, study: Study) -> Sequence[Field]:
        raise NotImplementedError

    def with_setting(self, study: Study, key: str, value: Any) -> Study:
        return study.but(settings=study.settings.but(**{key: value}))  # type: ignore[attr-defined]

    def compute(self, study: Study, work: Work) -> dict[str, Any]:
        """Off the GUI thread: the study's fields that hold the result, by name."""
        raise NotImplementedError

    def blocks(self, study: Study) -> Sequence[Block]:
        """A leading conclusion goes to the top of the page. With no blocks the page asks for a run."""
        raise NotImplementedError

    def outdated(self, study: Study) -> bool:
        """Whether there is a result that no longer fits its inputs."""
        raise NotImplementedError

    def add_input(self, name: str, read: Callable[[Study, Path], tuple[Study, Sequence[Problem]]]) -> None:
        """Offer a further kind of file, such as temperatures, once the data is loaded."""

        def into_study(study: Study | None, path: Path) -> tuple[Study, Sequence[Problem]]:
            assert study is not None
            return read(study, path)

        self.view.load_menu.addAction(name, partial(self._choose, into_study))

    def add_export(self, name: str, file: str, write: Callable[[Study, Path], object]) -> None:
        """`file` is the suggested name. `write` may raise a `Refusal`."""

        def export() -> None:
            suffix = Path(file).suffix
            if (study := self.study) and (path := self._target(file, {suffix: suffix[1:].upper()})):
                self._write(partial(write, study), path)

        self.view.export_menu.addAction(name, export)

    @property
    def study(self) -> Study | None:
        study: Study | None = getattr(self.session.project, self.part)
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

    def load(self, path: Path, read: Reader[Study] | None = None) -> None:
        """Read the file, then run."""

        def loaded(found: tuple[Study, Sequence[Problem]]) -> None:
            study, self.problems = found
            self.edit(_("Load {file}", file=path.name), study)
            self.invalidate()
            self._start(self.compute)

        def reading(work: Work) -> tuple[Study, Sequence[Problem]]:
            work.progress(_("Reading {file}", file=path.name))
            return (read or self.read)(self.study, path)

        self.session.run(reading, loaded, self.show_problem)

    def drop(self, paths: list[Path]) -> None:
        if len(paths) == 1:
            self.load(paths[0])
        else:
            self.show_problem(problem("one-file", N_("Drop one file or one folder at a time.")))

    def run(self, compute: Callable[[Study, Work], dict[str, Any]] | None = None) -> None:
        commit_typing()
        self.problems = ()
        if self.study is None:
            self._choose(self.read)
        else:
            self._start(compute or self.compute)

    def is_stale(self) -> bool:
        return self.study is not None and self.outdated(self.study)

    def refresh(self) -> None:
        view, study = self.view, self.study
        view.show_problems(self.problems)
        for action in view.load_menu.actions()[1:]:
            action.setEnabled(study is not None)
        blocks = list(self.blocks(study)) if study else []
        view.export_button.setEnabled(bool(blocks) and not self.is_stale())
        if study is None:
            view.show_empty(self._invitation, _("Choose a file…"), partial(self._choose, self.read))
            return
        view.form.show_fields(self.fields(study))
        ready = _("The data is ready. Press Run to see the results here.")
        blocks = blocks or [Text(_("Working…") if self.session.computing.busy else ready)]
        if isinstance(blocks[0], Text) and blocks[0].style == "conclusion":
            view.show_conclusion(blocks[0].text)
            del blocks[0]
        view.document.show_blocks(blocks)

    def _start(self, compute: Callable[[Study, Work], dict[str, Any]]) -> None:
        def done(result: dict[str, Any]) -> None:
            # Laid over the study as it is now, so that an edit made during the run is kept.
            if self.study is not None:
                self.edit(_("Run"), self.study.but(**result))

        def refused(found: Problem) -> None:
            self.problems = [found, *self.problems]
            self.invalidate()

        if (study := self.study) is not None:
            self.invalidate()
            self.session.run(partial(compute, study), done, refused)

    def _set(self, key: str, value: object) -> None:
        if key in self.viewing:
            self.looking_at[key] = value
            self.invalidate()
        elif self.study is not None:
            self.edit(_("Change a setting"), self.with_setting(self.study, key, value))

    def _forget(self) -> None:
        self.problems = ()

    def _choose(self, read: Reader[Study]) -> None:
        from wcdesk.storage.importing.files.loading import FILE_PATTERNS

        if path := choose_to_open(self.view, _("Load a file"), _("Data files") + f" ({FILE_PATTERNS})"):
            self.load(path, read)

    def _target(self, file: str, kinds: dict[str, str]) -> Path | None:
        return choose_to_save(self.view, _("Export"), file, kinds)

    def _write(self, write: Callable[[Path], object], path: Path) -> None:
        saved = _("Saved {file}.", file=path.name)
        self.session.run_io(
            partial(write_replacing, write, path), lambda result: self.session.told.emit(saved)
        )

    def _export_results(self) -> None:
        title = self.view.title.text()
        path = self._target(title, {".xlsx": _("Excel workbook"), ".docx": "Word", ".pdf": "PDF"})
        if path is None or self.study is None:
            return
        from wcdesk.views.printing.files import write_document

        subtitle = _("Simulated data") if self.simulated else ""
        self._write(partial(write_document, [Title(title, subtitle), *self.blocks(self.study)]), path)
