"""The project that a command runs and the copy that it leaves with its results, locked from read to write."""

from contextlib import ExitStack, suppress
from pathlib import Path

from wcdesk.model.language import N_
from wcdesk.model.problem import Refusal, refusal
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.value import fingerprint
from wcdesk.storage.project.backups import is_backup
from wcdesk.storage.project.claim import held, resolved
from wcdesk.storage.project.project_file import Opened, read

PROJECT_NAME = "project.json"
FROM_FILES = "files"
"""The origin of a project that was made from data files alone."""


class ProjectPlaces:
    def __init__(
        self, locks: ExitStack, source: Path | None, out: Path, changes_source: bool = False
    ) -> None:
        """The source is saved if it gets new files or is the output folder's own, and else only read."""
        self._source = source
        if not out.exists():
            out.mkdir(parents=True)
            locks.callback(_remove_if_empty, out)
        self._copy = locks.enter_context(held(out / PROJECT_NAME))
        self._own = self._copy if source and resolved(source) == self._copy.path else None
        if source and changes_source and not self._own and not is_backup(source):
            self._own = locks.enter_context(held(source))
        self._origin = fingerprint(resolved(source)) if source else FROM_FILES

    @property
    def keeps_issues(self) -> bool:
        """A report that its project never learns of must not take a number."""
        return self._source is None or self._own is not None

    def read(self, name: str) -> Opened:
        """The source, or a new project of this name. Refuses if the copy would replace work of its own."""
        if self._source is None:
            opened = Opened(ProjectFile(project=Project(name=name)))
        else:
            opened = self._own.read() if self._own else read(self._source)
        if self._copy is not self._own and self._copy.path.exists():
            there, ours = self._copy.read().file, opened.file
            same = (there.project, there.issued) == (ours.project, ours.issued)
            example = there.project.simulated and self._source is None
            if not (same or example or there.origin in (FROM_FILES, self._origin)):
                message = N_(
                    "This project may hold newer work, so it is not replaced. "
                    "Run this project itself, move it away, or choose another folder."
                )
                raise refusal("would-replace", message, file=self._copy.path)
        return opened

    def save(self, file: ProjectFile) -> None:
        for claim in filter(None, (self._own, self._copy)):
            if notice := claim.changed():  # Excel and synchronised folders do not heed the lock.
                raise Refusal(notice)
        if self._own:
            self._own.save(file)
        if self._copy is not self._own:
            self._copy.save(file, self._origin)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
