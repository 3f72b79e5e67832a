import os
import subprocess
import sys

from tests.storage.samples import FIXTURES, small_county
from wcdesk.model.project import ProjectFile
from wcdesk.storage.project.autosave import Autosave
from wcdesk.storage.project.claim import Claim
from wcdesk.storage.project.project_file import save

OTHER_WINDOW = """
import sys
from pathlib import Path
from tests.storage.samples import small_county
from wcdesk.storage.project.autosave import Autosave
from wcdesk.storage.project.claim import Claim

claim, autosave = Claim(Path(sys.argv[1])), Autosave()
claim.take()
autosave.write(small_county(), claim.path)
print("ready", flush=True)
input()
"""


def test_a_crash_frees_the_project_and_leaves_its_work(tmp_path):
    path = tmp_path / "가람군.json"
    save(ProjectFile(), path)
    command = [sys.executable, "-c", OTHER_WINDOW, path]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=FIXTURES.parents[2]
    ) as other:
        assert other.stdout.readline().strip() == b"ready"
        claim = Claim(path)
        assert claim.take().code == "in-use"
        assert Autosave.abandoned() is None
        other.kill()
    assert claim.take() is None
    left = Autosave.abandoned()
    assert (left.origin, left.load(), left.overtaken) == (path, small_county(), False)
    assert Autosave.abandoned() is None, "one window at a time recovers it"

    os.utime(path, (2**32, 2**32))
    assert left.overtaken
    left.discard()
    claim.release()
    assert Autosave.abandoned() is None
    assert list(tmp_path.iterdir()) == [path]


def test_a_copy_that_is_put_off_is_offered_again(tmp_path):
    autosave = Autosave()
    autosave.write(ProjectFile(), tmp_path / "earlier.json")
    autosave.write(small_county(), None)
    autosave.release()
    left = Autosave.abandoned()
    assert (left.origin, left.load()) == (None, small_county())
    left.discard()


def test_only_other_peoples_saves_count_as_changes(tmp_path):
    ours, theirs = Claim(tmp_path / "a.json"), Claim(tmp_path / "a.json")
    ours.save(ProjectFile())
    assert (ours.take(), ours.changed()) == (None, None)
    theirs.save(small_county())
    theirs.release()
    assert theirs.take().code == "in-use", "giving up does not remove the holder's lock"
    assert ours.changed().code == "changed-on-disk"
    assert ours.read().file == small_county()
    assert ours.changed() is None
    ours.release()
