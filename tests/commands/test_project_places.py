import shutil
from contextlib import ExitStack

import pytest

from tests.storage.samples import small_county
from wcdesk.commands.project_places import ProjectPlaces
from wcdesk.model.problem import Refusal
from wcdesk.storage.project.project_file import load, save


def named(file, name):
    return file.but(project=file.project.but(name=name))


def run(source, out, name=None):
    """A run that brings new data if it is given a name."""
    with ExitStack() as locks:
        places = ProjectPlaces(locks, source, out, changes_source=bool(name))
        file = places.read("new").file
        places.save(named(file, name) if name else file)


def refused(*words):
    with pytest.raises(Refusal) as refusal:
        run(*words)
    return refusal.value.problem.code


@pytest.fixture
def project(tmp_path):
    save(small_county(), tmp_path / "county.json")
    return tmp_path / "county.json"


def test_each_week_replaces_the_copy_beside_the_results(project, tmp_path):
    run(project, tmp_path / "out", "week 1")
    save(named(load(project), "edited in the window"), project)
    run(project, tmp_path / "out", "week 2")
    assert load(project).project == load(tmp_path / "out" / "project.json").project
    assert load(project).project.name == "week 2"


def test_work_saved_in_the_copy_is_not_replaced(project, tmp_path):
    run(project, tmp_path / "out", "week 1")
    copy = tmp_path / "out" / "project.json"
    run(copy, tmp_path / "out", "worked on")
    assert refused(project, tmp_path / "out", "week 2") == "would-replace"
    assert (load(copy).project.name, load(project).project.name) == ("worked on", "week 1")


@pytest.mark.parametrize("live", ["county.json", "out/project.json"])
def test_an_old_backup_does_not_replace_a_newer_state(project, tmp_path, live):
    run(project, tmp_path / "out")
    old = shutil.copy(tmp_path / live, tmp_path / "old.json")
    run(tmp_path / live, tmp_path / "out", "newer")
    assert refused(old, tmp_path / "out") == "would-replace"
    assert load(tmp_path / "out" / "project.json").project.name == "newer"


def test_a_second_run_is_refused_from_the_moment_that_the_first_reads(project, tmp_path):
    with ExitStack() as locks:
        ProjectPlaces(locks, project, tmp_path / "a", changes_source=True).read("")
        assert refused(project, tmp_path / "b", "second") == "in-use"
    run(project, tmp_path / "b", "second")
    assert not (tmp_path / "a").exists()


def test_a_backup_is_listed_and_restored_even_over_a_damaged_project(wcdesk, project):
    for name in "bc":
        save(named(small_county(), name), project)
    assert [line.split()[0] for line in wcdesk("restore", project).stdout.splitlines()] == ["1", "2"]
    assert "has 2 backups" in wcdesk("restore", project, 3).stderr
    wcdesk("restore", project, 2)
    assert load(project) == small_county()
    project.write_text("{", encoding="utf-8")
    wcdesk("restore", project, 1)
    assert load(project).project.name == "c"
