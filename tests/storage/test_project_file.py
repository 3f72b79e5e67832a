import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.storage.samples import FIXTURES, Sampler, small_county
from wcdesk.model.problem import Refusal
from wcdesk.model.project import ProjectFile
from wcdesk.storage.project import project_json
from wcdesk.storage.project.backups import previous_copy
from wcdesk.storage.project.project_file import is_project, load, read, save
from wcdesk.storage.trouble import problem_of

both_formats = pytest.mark.parametrize("name", ["군.json", "군.xlsx"])


def renamed(name):
    file = small_county()
    return file.but(project=file.project.but(name=name))


@both_formats
@settings(max_examples=20)
@given(
    seed=st.integers(),
    texts=st.lists(st.text() | st.text("_x0D\r\n \t'=#"), min_size=1, max_size=8),
    numbers=st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=8),
)
def test_any_project_comes_back_exactly(tmp_path_factory, name, seed, texts, numbers):
    path, file = tmp_path_factory.mktemp("trip") / name, Sampler(seed, texts, numbers, sparse=True).file()
    save(file, path)
    assert is_project(path)
    assert read(path) == (file, ())


@pytest.mark.parametrize("version", range(1, project_json.version() + 1))
def test_every_format_version_still_opens(version):
    from_json = load(FIXTURES / f"format-{version}.json")
    assert [node.role for node in from_json.project.nodes[:4]] == [
        "supply",
        "discharge",
        "rain",
        "temperature",
    ]
    assert read(FIXTURES / f"format-{version}.xlsx") == (from_json, ())


def test_the_schema_has_not_changed_without_a_new_format_version():
    fixture = (FIXTURES / f"format-{project_json.version()}.json").read_bytes()
    assert json.loads(b"".join(project_json.encode(project_json.decode(fixture)))) == json.loads(fixture)


def test_migrations_run_in_order_from_the_saved_version(tmp_path, monkeypatch):
    def appending(letter):
        return lambda plain: (
            plain | {"project": plain["project"] | {"name": plain["project"]["name"] + letter}}
        )

    monkeypatch.setattr(project_json, "MIGRATIONS", [])
    save(renamed("1"), tmp_path / "1.json")
    monkeypatch.setattr(project_json, "MIGRATIONS", [appending("a")])
    save(renamed("2"), tmp_path / "2.json")
    monkeypatch.setattr(project_json, "MIGRATIONS", [appending("a"), appending("b")])
    assert [load(tmp_path / f"{n}.json").project.name for n in (1, 2)] == ["1ab", "2b"]


@both_formats
def test_a_newer_format_is_refused_and_untouched(tmp_path, monkeypatch, name):
    with monkeypatch.context() as later:
        later.setattr(project_json, "MIGRATIONS", [dict] * 6)
        save(small_county(), tmp_path / name)
    before = (tmp_path / name).read_bytes()
    with pytest.raises(Refusal) as refused:
        load(tmp_path / name)
    assert f"{name}: The project was saved by a newer wcdesk (format 7" in str(refused.value.problem)
    assert (tmp_path / name).read_bytes() == before


@both_formats
def test_the_previous_copy_is_the_save_before(tmp_path, name):
    for title in "abc":
        save(renamed(title), tmp_path / name)
    found = {path.name: load(path).project.name for path in tmp_path.iterdir() if path.is_file()}
    assert found == {name: "c", name.replace(".", ".previous."): "b"}


def test_json_from_notepad_opens(tmp_path):
    plain = json.loads(b"".join(project_json.encode(small_county())))
    for encoding in ("utf-8-sig", "utf-16"):
        text = json.dumps(plain, indent=2, ensure_ascii=False, sort_keys=True)
        (tmp_path / "a.json").write_text(text, encoding=encoding, newline="\r\n")
        assert load(tmp_path / "a.json") == small_county()


def test_data_files_are_not_projects(tmp_path):
    from openpyxl import Workbook

    workbook = Workbook()
    workbook.active["A1"] = "wcdesk-project"
    workbook.save(tmp_path / "flows.xlsx")
    (tmp_path / "flows.csv").write_text("date,flow\n", encoding="utf-8")
    assert not any(is_project(tmp_path / name) for name in ("flows.xlsx", "flows.csv", "absent.xlsx", "."))
    with pytest.raises(Refusal) as refused:
        load(tmp_path / "flows.xlsx")
    assert refused.value.problem.code == "not-a-project"


@both_formats
@pytest.mark.parametrize(
    ("owner", "call", "number", "code"),
    [(os, "fsync", errno.ENOSPC, "disk-full"), (Path, "open", errno.EACCES, "locked")],
)
def test_a_failed_save_loses_nothing_and_can_be_tried_again(
    tmp_path, monkeypatch, name, owner, call, number, code
):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    path = tmp_path / name
    save(renamed("a"), path)
    save(renamed("b"), path)
    with monkeypatch.context() as broken, pytest.raises(OSError) as failure:
        broken.setattr(owner, call, fail)
        save(renamed("c"), path)
    trouble = problem_of(failure.value)
    assert (trouble.code, trouble.details["file"]) == (code, str(path))
    assert sorted(load(found).project.name for found in tmp_path.iterdir() if found.is_file()) == ["a", "b"]
    save(renamed("c"), path)
    assert load(path).project.name == "c"


DYING_SAVES = """
import gc, os, sys
from pathlib import Path
from tests.storage.samples import small_county
from wcdesk.storage import atomic
from wcdesk.storage.project import project_file

new, folder, name = small_county(), Path(sys.argv[1]), sys.argv[2]
project_file.save(new, folder / name)
gc.freeze()  # Or each child's first collection would copy all of the parent's memory.
for fatal in range(1, 1000):
    path = folder / str(fatal) / name
    path.parent.mkdir()
    path.write_bytes((folder / f"old-{name}").read_bytes())
    if not os.fork():
        steps = iter(range(fatal - 1, -1, -1))
        def trace(frame, event, _):
            if frame.f_code.co_filename in (atomic.__file__, project_file.__file__):
                if not next(steps):
                    os._exit(9)
                return trace
        sys.settrace(trace)
        project_file.save(new, path)
        os._exit(0)
    if not os.wait()[1]:
        break
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="forks a process for each step")
@both_formats
def test_dying_at_any_line_of_a_save_leaves_the_old_or_the_new(tmp_path, name):
    save(renamed("old"), tmp_path / f"old-{name}")
    subprocess.run([sys.executable, "-c", DYING_SAVES, tmp_path, name], check=True, cwd=FIXTURES.parents[2])
    left = sorted(tmp_path.glob(f"*/{name}"), key=lambda path: int(path.parent.name))
    copies = [copy for copy in map(previous_copy, left) if copy.exists()]
    distinct = {path.read_bytes(): path for path in left + copies}
    title_of = {content: load(path).project.name for content, path in distinct.items()}
    titles = [title_of[path.read_bytes()] for path in left]
    assert len(titles) > 30
    assert titles == sorted(titles) and set(titles) == {"old", "가람군"}
    assert {title_of[copy.read_bytes()] for copy in copies} == {"old"}


def test_drafts_of_interrupted_saves_are_swept_once_old(tmp_path):
    old, fresh, foreign = (tmp_path / f"~a[1].json.{tag}.tmp" for tag in ("0123abcd", "4567abcd", "mine"))
    for path in (old, fresh, foreign):
        path.touch()
    for path in (old, foreign):
        os.utime(path, (0, 0))
    save(ProjectFile(), tmp_path / "a[1].json")
    assert [path.exists() for path in (old, fresh, foreign)] == [False, True, True]
