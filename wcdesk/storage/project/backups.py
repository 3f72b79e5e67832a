"""The earlier states of a project: the one before the last save beside it, and dated ones in a folder."""

import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from wcdesk.storage.atomic import replacing

SUFFIX = ".backups"
STAMP = "%Y-%m-%d %H.%M.%S.%f"
KEPT = {STAMP: 5, "%Y-%m-%d": 7, "%G-%V": 8, "%Y-%m": 12, "%Y": 100}
"""Grandfather-father-son rotation: the newest copy of so many saves, days, weeks, months and years."""


class Backup(NamedTuple):
    saved_at: datetime
    path: Path


def previous_copy(path: Path) -> Path:
    return path.with_stem(f"{path.stem}.previous")


def is_backup(path: Path) -> bool:
    return path.absolute().parent.suffix == SUFFIX or path.stem.endswith(".previous")


def backups(path: Path) -> list[Backup]:
    """The newest first."""
    found = []
    for copy in _folder(path).glob(f"*{path.suffix}"):
        with suppress(ValueError):  # A file that someone else put there.
            found.append(Backup(datetime.strptime(copy.stem, STAMP), copy))
    return sorted(found, reverse=True)


def back_up(path: Path) -> None:
    """Keep the file as it is now, under the time at which it was saved."""
    saved_at = datetime.fromtimestamp(path.stat().st_mtime)
    _folder(path).mkdir(exist_ok=True)
    for copy in (previous_copy(path), _folder(path) / f"{saved_at:{STAMP}}{path.suffix}"):
        with path.open("rb") as old, replacing(copy) as new:
            shutil.copyfileobj(old, new)
    every = backups(path)
    for backup in set(every) - _worth_keeping(every):
        with suppress(OSError):
            backup.path.unlink()


def _worth_keeping(newest_first: list[Backup]) -> set[Backup]:
    kept: set[Backup] = set()
    for period, count in KEPT.items():
        latest: dict[str, Backup] = {}
        for backup in newest_first:
            latest.setdefault(f"{backup.saved_at:{period}}", backup)
        kept.update(list(latest.values())[:count])
    return kept


def _folder(path: Path) -> Path:
    return path.with_name(path.name + SUFFIX)
