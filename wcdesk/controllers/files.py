"""New, open, save and recover. Files are touched off the GUI thread, and no path loses unsaved work."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import TypeVar

from platformdirs import user_data_path, user_documents_path
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from wcdesk.controllers.catalogue import ANALYSES
from wcdesk.controllers.preferences import recent_projects, remember_project
from wcdesk.controllers.session import Session
from wcdesk.model.cell_text import file_name
from wcdesk.model.language import _, long_date
from wcdesk.model.problem import Problem
from wcdesk.model.project import Project, ProjectFile
from wcdesk.storage.project.autosave import Autosave
from wcdesk.storage.project.backups import is_backup
from wcdesk.storage.project.claim import Claim, resolved
from wcdesk.storage.project.project_file import Opened
from wcdesk.views.widgets import ask, choose_to_open, choose_to_save, commit_typing, show_list

AUTOSAVE_MS = 20_000
RELEASE_MS = 1000
Step = Callable[[], object]
Loaded = TypeVar("Loaded")


class FileController(QObject):
    moved = Signal()
    """The project was saved, or the recent projects changed."""
    waiting = Signal(bool)
    """While true this project is about to be left, so the window must take no edits."""

    def __init__(self, session: Session, window: Callable[[], QWidget]) -> None:
        super().__init__(session)
        self._session = session
        self._window = window
        self._claim: Claim | None = None
        self._autosave = Autosave()
        self._autosaved: ProjectFile | None = None
        self._run = partial(session.run_io, queue=session.saving)
        self._timer = QTimer(self, interval=AUTOSAVE_MS)
        self._timer.timeout.connect(self.autosave)
        self._timer.start()

    def after_saving(self, step: Step) -> None:
        """Take a step that leaves this project, once its unsaved work is saved or given up."""
        commit_typing()
        self._session.after_files(partial(self._offer_to_save, step))

    def new(self) -> None:
        self.after_saving(partial(self._replace, ProjectFile()))

    def choose(self) -> None:
        kinds = f"{_('wcdesk project')} (*.json *.xlsx)"
        if path := choose_to_open(self._window(), _("Open a project"), kinds, str(self._folder())):
            self.open(path)

    def open(self, path: Path) -> None:
        self.after_saving(partial(self._open, path))

    def open_example(self) -> None:
        def make() -> Project:
            from wcdesk.storage.example.county import example_project

            folder = user_data_path("wcdesk", appauthor=False) / "example"
            folder.mkdir(parents=True, exist_ok=True)
            return example_project(folder)

        def made(project: Project) -> None:
            self._replace(ProjectFile(project=project))
            self._session.page_wanted.emit("weekly")
            self._session.run_study()

        self.after_saving(partial(self._load, make, made))

    def save(self, then: Step | None = None) -> None:
        commit_typing()
        if self._session.path is None:
            self.save_as(then)
        else:
            self._write(self._session.path, then)

    def save_as(self, then: Step | None = None) -> None:
        commit_typing()
        session = self._session
        name = session.path.stem if session.path else session.project.name or _("Untitled")
        suggested = self._folder() / file_name(name)
        kinds = {".json": _("wcdesk project"), ".xlsx": _("wcdesk project as an Excel workbook")}
        if path := choose_to_save(self._window(), _("Save as"), str(suggested), kinds):
            self._write(path, then)

    def autosave(self) -> None:
        session = self._session
        if session.saving.busy or session.holds(self._autosaved):
            return
        self._autosaved = session.file

        def failed(found: Problem) -> None:
            self._autosaved = None
            session.told.emit(_("Autosave failed. {cause}", cause=found))

        keep = partial(self._autosave.write, session.file, session.path)
        self._run(keep if session.modified else self._autosave.discard, on_problem=failed)

    def recover(self) -> bool:
        """Offer the work that a crash left behind. True if the user takes it."""
        if (found := Autosave.abandoned()) is None:
            return False
        text = _(
            "wcdesk did not close normally. Unsaved work on {name} was kept at {time}. Recover it?",
            name=found.origin.name if found.origin else _("Untitled"),
            time=f"{long_date(found.saved_at)} {found.saved_at:%H:%M}",
        )
        recover, discard = _("Recover"), _("Discard")
        answer = self._ask(text, recover, discard, _("Ask me next time"))
        if answer != recover:
            (found.discard if answer == discard else found.release)()
            return False

        def recovered(file: ProjectFile) -> None:
            origin = None if found.overtaken else found.origin
            self._replace(file, Claim(origin) if origin else None, saved=False)
            self._autosave = found

        self._load(found.load, recovered, found.release)
        return True

    def close(self) -> None:
        """After the session's threads have ended."""
        self._timer.stop()
        self._autosave.discard()
        self._hold(None)

    def _offer_to_save(self, step: Step) -> None:
        if not self._session.modified:
            step()
            return
        save, discard = _("Save"), _("Don't save")
        answer = self._ask(_("This project has unsaved work. Save it?"), save, discard, _("Cancel"))
        if answer == save:
            self._session.cancel()
            # Asked again in the rare case that something changed while the file was being written.
            self.save(partial(self.after_saving, step))
        elif answer == discard:
            step()

    def _open(self, path: Path) -> None:
        claim = self._claim_on(path)

        def opened(found: Opened) -> None:
            # A backup opens untitled, or the work saved into it would be thinned away with it.
            self._replace(found.file, None if is_backup(path) else claim, not found.notes)
            if found.notes:
                show_list(self._window(), _("Changes made in Excel"), found.notes)

        self._load(claim.read, opened)

    def _load(
        self, read: Callable[[], Loaded], show: Callable[[Loaded], None], failed: Step | None = None
    ) -> None:
        def reading() -> Loaded:
            resolve_name(ANALYSES["weekly"].page)  # Just after the start, it would stall the window.
            return read()

        def refused(found: Problem) -> None:
            if failed:
                failed()
            self._session.told.emit("")
            self._ask(str(found))

        self._session.told.emit(_("Opening…"))
        self.waiting.emit(True)
        self._run(reading, show, refused)

    def _replace(self, file: ProjectFile, claim: Claim | None = None, saved: bool = True) -> None:
        session = self._session
        self._run(self._autosave.discard)
        self._hold(claim)
        # Freeing a large project takes a while, so it waits until the new one is on the screen.
        left = [session.file]
        QTimer.singleShot(RELEASE_MS, self, lambda: left.clear())
        session.replace(file, claim.path if claim else None, saved)
        session.told.emit("")
        self.waiting.emit(False)
        self.moved.emit()
        session.page_wanted.emit(
            "weekly" if file.results.nodes else "system" if file.project.nodes else "start"
        )
        if claim:
            self._run(claim.take, lambda notice: notice and self._ask(str(notice)))

    def _write(self, path: Path, then: Step | None, overwrite: bool = False) -> None:
        session, file, claim = self._session, self._session.file, self._claim_on(path)
        opened = session.generation

        def write() -> Problem | None:
            notice = None if overwrite else claim.take() or claim.changed()
            if notice is None:
                claim.save(file)
                self._autosave.discard()
            return notice

        def written(notice: Problem | None) -> None:
            if notice is not None:
                offer(notice, True)
                return
            if opened != session.generation:  # The project was left meanwhile; its name is not this one's.
                if claim is not self._claim:
                    claim.release()
                return
            self._hold(claim)
            session.path, session.saved, self._autosaved = claim.path, file, None
            session.told.emit(_("Saved {file}.", file=path.name))
            self.moved.emit()
            if then:
                then()

        def offer(found: Problem, overwrite: bool) -> None:
            if claim is not self._claim:
                claim.release()
            session.told.emit(_("The project was not saved."))
            again, elsewhere = _("Overwrite anyway") if overwrite else _("Try again"), _("Save as…")
            answers = (elsewhere, again) if overwrite else (again, elsewhere)
            answer = self._ask(f"{_('The project was not saved.')}\n\n{found}", *answers, _("Cancel"))
            if answer == again:
                self._write(path, then, overwrite)
            elif answer == elsewhere:
                self.save_as(then)

        session.told.emit(_("Saving…"))
        self._run(write, written, lambda found: offer(found, False))

    def _claim_on(self, path: Path) -> Claim:
        return self._claim if self._claim and self._claim.path == resolved(path) else Claim(path)

    def _hold(self, claim: Claim | None) -> None:
        if self._claim and self._claim is not claim:
            self._claim.release()
        self._claim = claim
        if claim:
            remember_project(claim.path)

    def _folder(self) -> Path:
        return next((path.parent for path in recent_projects()), user_documents_path())

    def _ask(self, text: str, *answers: str) -> str | None:
        self.waiting.emit(False)
        return ask(self._window(), text, *answers)
