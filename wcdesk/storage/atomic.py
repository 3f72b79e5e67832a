"""Replace a file so that, wherever the process dies, it holds either all of the old or all of the new."""

import glob
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

_ABANDONED_SECONDS = 3600


def previous_copy(path: Path) -> Path:
    return path.with_stem(f"{path.stem}.previous")


@contextmanager
def replacing(path: Path, keep_previous: bool = False) -> Iterator[BinaryIO]:
    """A stream whose content takes the place of `path` when the block ends well."""
    path = path.resolve()
    draft = path.with_name(f"~{path.name}.{uuid4().hex[:8]}.tmp")
    try:
        if existed := path.exists():
            path.open("r+b").close()  # Locked or read-only: fail before the previous copy is given up.
        _sweep(path)
        with draft.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if existed and keep_previous:
            with path.open("rb") as old, replacing(previous_copy(path)) as copy:
                shutil.copyfileobj(old, copy)
        if existed:
            with suppress(OSError):  # Some network drives have no modes.
                shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        if error.filename in (None, str(draft)):  # The user knows the project's name, not the draft's.
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def _sweep(path: Path) -> None:
    """Remove the drafts of saves that were cut short."""
    for draft in path.parent.glob(f"~{glob.escape(path.name)}.{'[0-9a-f]' * 8}.tmp"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()
