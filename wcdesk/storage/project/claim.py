"""A hold on a project file, so that two people learn of each other before one overwrites."""

import platform
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from wcdesk.model.account import account
from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, Refusal, problem, refusal
from wcdesk.model.project import ProjectFile
from wcdesk.storage.project import project_file
from wcdesk.storage.project.backups import is_backup


class Claim:
    """Keep one for as long as the project is open, and read and save through it. Any thread may call it.

    The lock is the operating system's, so it reaches across a shared folder and ends with a crashed process.
    """

    def __init__(self, path: Path) -> None:
        self.path = resolved(path)
        self._lock = FileLock(self.path.with_name(f"~{path.name}.lock"), blocking=False, thread_local=False)
        self._holder = self.path.with_name(f"~{path.name}.user")
        self._seen = self._stamp()

    def take(self) -> Problem | None:
        """The notice that someone else has it open. Without one the claim is ours. Safe to repeat."""
        try:
            if self._lock.is_locked or not self.path.parent.is_dir():
                return None
            self._lock.acquire()
            self._holder.write_text(f"{account()} ({platform.node()})", encoding="utf-8")
        except Timeout:
            holder = "?"
            with suppress(OSError):
                holder = self._holder.read_text(encoding="utf-8", errors="replace")[:100]
            message = N_(
                "This project is already open in another window or on another PC: {holder}. "
                "Close it there, or save your work under another name."
            )
            return problem("in-use", message, holder=holder, file=self.path.name)
        except OSError:
            pass  # A read-only folder or a dropped share: the project can still be opened.
        return None

    def changed(self) -> Problem | None:
        """The notice that the file is no longer what we last read or saved. Ask before every save."""
        if self._stamp() in (self._seen, None):
            return None
        message = N_(
            "Someone else has changed this project since you opened it. "
            "Open it again to see their changes, or save your work under another name."
        )
        return problem("changed-on-disk", message, file=self.path.name)

    def read(self) -> project_file.Opened:
        stamp = self._stamp()
        opened = project_file.read(self.path)
        self._seen = stamp
        return opened

    def save(self, file: ProjectFile, origin: str = "") -> None:
        """What is there becomes a backup. Only a copy that could be made again has an `origin`."""
        project_file.save(file.model_copy(update={"origin": origin}), self.path)
        self._seen = self._stamp()
        self.take()

    def release(self) -> None:
        if self._lock.is_locked:
            with suppress(OSError):
                self._holder.unlink()
            release_and_remove(self._lock)

    def _stamp(self) -> tuple[int, int] | None:
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size


@contextmanager
def held(path: Path) -> Iterator[Claim]:
    """For a command: the lock from its reading to its saving. A project that is in use is refused."""
    if is_backup(path):
        message = N_("This is a backup, which a later save may delete. Restore it, or copy it elsewhere.")
        raise refusal("is-backup", message, file=path)
    claim = Claim(path)
    try:
        if notice := claim.take():
            raise Refusal(notice)
        yield claim
    finally:
        claim.release()


def resolved(path: Path) -> Path:
    """Windows raises for a path on a share that has dropped, and the user must still save elsewhere."""
    try:
        return path.resolve()
    except OSError:
        return path.absolute()


def release_and_remove(lock: FileLock) -> None:
    # Removed first, or the next holder's file could go. Windows refuses, and removes it on release.
    with suppress(OSError):
        Path(lock.lock_file).unlink()
    with suppress(OSError):  # The share has dropped, and its lock with it.
        lock.release(force=True)
