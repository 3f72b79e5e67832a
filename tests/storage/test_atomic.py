import errno
import os
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path

import pytest

from wcdesk.storage import atomic
from wcdesk.storage.project.backups import back_up, backups
from wcdesk.storage.project.claim import Claim
from wcdesk.storage.trouble import problem_of


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def write(folder, text, names="abc"):
    with atomic.replacing_together(folder) as drafts:
        for name in names:
            (drafts / name).write_text(text)


def refusing(monkeypatch, turns):
    """Windows refuses these renames, counted from 0."""
    turn, replace = count(), Path.replace

    def refused(old, new):
        if next(turn) in turns:
            raise PermissionError(errno.EACCES, "in use", str(old), None, str(new))
        return replace(old, new)

    monkeypatch.setattr(Path, "replace", refused)
    monkeypatch.setattr(atomic.time, "sleep", lambda seconds: None)


@pytest.mark.parametrize("move", range(7))
def test_outputs_stay_as_they_were_if_any_of_them_cannot_be_replaced(tmp_path, monkeypatch, move):
    write(tmp_path, "old")
    refusing(monkeypatch, range(move, move + 6))
    with pytest.raises(OSError) as failure:
        write(tmp_path, "new", "abcd")
    assert contents(tmp_path) == dict.fromkeys("abc", "old")
    assert Path(problem_of(failure.value).details["file"]).parent == tmp_path


def test_a_full_disk_truncates_nothing(tmp_path):
    write(tmp_path, "old")
    with pytest.raises(OSError), atomic.replacing_together(tmp_path) as drafts:
        (drafts / "a").write_text("ne")
        raise OSError(errno.ENOSPC, "full")
    assert contents(tmp_path) == dict.fromkeys("abc", "old")


def test_a_virus_scanner_only_delays_a_save(tmp_path, monkeypatch):
    refusing(monkeypatch, {0, 1, 2})
    with atomic.replacing(tmp_path / "a") as stream:
        stream.write(b"new")
    assert contents(tmp_path) == {"a": "new"}


def test_backups_thin_with_age(tmp_path):
    path, last = tmp_path / "a.json", datetime(2027, 12, 31, 9)
    for age in [*range(800, 20, -7), *range(20, -1, -1)]:
        path.write_text(str(age))
        os.utime(path, ((last - timedelta(age)).timestamp(),) * 2)
        back_up(path)
    ages = [int(backup.path.read_text()) for backup in backups(path)]
    assert ages[:7] == list(range(7)) and len(ages) < 30
    assert len({(last - timedelta(age)).month for age in ages if age < 365}) == 12 and ages[-1] == 730


def test_a_dropped_share_does_not_keep_a_project_from_being_left(tmp_path, monkeypatch):
    def gone(*words, **more):
        raise OSError(errno.EINVAL, "The network name is no longer available")

    claim = Claim(tmp_path / "a.json")
    claim.take()
    with monkeypatch.context() as dropped:
        for name in ("resolve", "unlink", "is_dir"):
            dropped.setattr(Path, name, gone)
        dropped.setattr(type(claim._lock), "release", gone)
        claim.release()
        again = Claim(tmp_path / "a.json")
        assert again.path == claim.path and again.take() is None
