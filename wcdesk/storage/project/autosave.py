"""Unsaved work, kept in the user's own folder so that it outlives a crash."""

import os
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from uuid import uuid4

from filelock import FileLock
from platformdirs import user_state_path

from wcdesk.model.project import ProjectFile
from wcdesk.storage.atomic import replacing
from wcdesk.storage.project import project_file
from wcdesk.storage.project.claim import release_and_remove


def _folder() -> Path:
    return user_state_path("wcdesk", appauthor=False) / "autosave"


class Autosave:
    """One window's copy. The window holds its lock, so a copy whose lock is free was left by a crash."""

    def __init__(self, name: str = "") -> None:
        self._copy = _folder() / f"{name or uuid4().hex}.json"
        self._origin = self._copy.with_suffix(".origin")
        self._lock = FileLock(self._copy.with_suffix(".lock"), blocking=False, thread_local=False)

    @classmethod
    def abandoned(cls) -> "Autosave | None":
        """The newest copy that no running window owns. It is the caller's until `discard` or `release`."""
        for copy in sorted(_folder().glob("*.json"), key=_modified, reverse=True):
            found = cls(copy.stem)
            with suppress(OSError):  # The lock's Timeout is one.
                found._lock.acquire()
                return found
        return None

    @property
    def origin(self) -> Path | None:
        """The project's own file; None if it was never saved."""
        with suppress(OSError, ValueError):
            if name := self._origin.read_bytes():
                return Path(os.fsdecode(name))
        return None

    @property
    def saved_at(self) -> datetime:
        return datetime.fromtimestamp(_modified(self._copy))

    @property
    def overtaken(self) -> bool:
        """Whether the project's own file was saved later, so that this copy must not silently replace it."""
        return self.origin is not None and _modified(self.origin) > _modified(self._copy)

    def write(self, file: ProjectFile, origin: Path | None) -> None:
        self._copy.parent.mkdir(parents=True, exist_ok=True)
        if not self._lock.is_locked:
            self._lock.acquire()
        if origin != self.origin:
            # A crash between the two writes must not pair one project's content with another's name.
            self._origin.unlink(missing_ok=True)
        project_file.save(file, self._copy, keep_previous=False)
        if origin is not None:
            with replacing(self._origin) as stream:
                stream.write(os.fsencode(origin.absolute()))

    def load(self) -> ProjectFile:
        return project_file.load(self._copy)

    def discard(self) -> None:
        """After a save, or when the user gives the work up. `write` may follow."""
        for path in (self._copy, self._origin, *_folder().glob(f"~{self._copy.stem}.*")):
            with suppress(OSError):
                path.unlink()
        self.release()

    def release(self) -> None:
        """Leave the copy to be offered at the next start."""
        if self._lock.is_locked:
            release_and_remove(self._lock)


def _modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0
