"""Replace files so that a failure leaves either all of the old or all of the new."""

import glob
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

_ABANDONED_SECONDS = 3600
_RETRY_SECONDS = (0.05, 0.1, 0.2, 0.4, 0.8)


def rename(old: Path, new: Path) -> None:
    """On Windows a virus scanner holds a file for a moment after it is written, so a refusal is retried."""
    for pause in _RETRY_SECONDS:
        with suppress(PermissionError):
            old.replace(new)
            return
        time.sleep(pause)
    old.replace(new)


def require_writable(path: Path) -> None:
    """Raises for a file that is read-only or open in Excel."""
    if path.exists():
        path.open("r+b").close()


@contextmanager
def replacing(path: Path, keep_old: Callable[[Path], object] | None = None) -> Iterator[BinaryIO]:
    """A stream whose content takes the place of `path` when the block ends well."""
    path = path.resolve()
    with _draft(path) as draft:
        require_writable(path)
        with draft.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if keep_old and path.exists():
            keep_old(path)
        with suppress(OSError):  # There may be no old file, and some network drives have no modes.
            shutil.copymode(path, draft)
        rename(draft, path)


@contextmanager
def replacing_together(folder: Path) -> Iterator[Path]:
    """An empty folder whose files take the place of their namesakes in `folder` when the block ends well."""
    folder.mkdir(parents=True, exist_ok=True)
    with _draft(folder / "wcdesk") as drafts:
        new, old = drafts / "new", drafts / "old"
        new.mkdir(parents=True)
        old.mkdir()
        yield new
        names = [path.name for path in new.iterdir()]
        for name in names:
            require_writable(folder / name)
        # All the old files leave before a new one comes, so even a killed process mixes no two runs.
        moves = [(folder / name, old / name) for name in names if (folder / name).exists()]
        with ExitStack() as rollback:
            for source, target in moves + [(new / name, folder / name) for name in names]:
                rename(source, target)
                rollback.callback(rename, target, source)
            rollback.pop_all()


def write_replacing(write: Callable[[Path], object], path: Path) -> None:
    """For a writer that takes a path. If it fails, an older file of that name stays as it was."""
    with replacing_together(path.parent) as drafts:
        write(drafts / path.name)


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    """A name beside `path` that is cleared afterwards, as are those of writes that were cut short."""
    for left in path.parent.glob(f"~{glob.escape(path.name)}.{'[0-9a-f]' * 8}.tmp"):
        with suppress(OSError):
            if time.time() - left.stat().st_mtime > _ABANDONED_SECONDS:
                _remove(left)
    draft = path.with_name(f"~{path.name}.{uuid4().hex[:8]}.tmp")
    try:
        yield draft
    except OSError as error:
        failed = Path(error.filename or draft)
        if not failed.is_relative_to(draft):
            if error.filename2 and Path(error.filename2).is_relative_to(draft):
                raise OSError(error.errno, error.strerror, str(failed)) from error
            raise
        # The user knows the file's own name, not the draft's.
        known = path if failed == draft else path.with_name(failed.name)
        raise OSError(error.errno, error.strerror, str(known)) from error
    finally:
        with suppress(OSError):
            _remove(draft)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()
