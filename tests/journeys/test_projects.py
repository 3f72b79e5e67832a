"""Saving, opening and recovering, and a whole study from dropped files to a reopened project."""

import errno
import os

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from wcdesk.model.project import ProjectFile
from wcdesk.storage.project import project_file
from wcdesk.storage.project.autosave import Autosave
from wcdesk.storage.project.claim import Claim
from wcdesk.storage.project.project_file import save


def rename(desk, name):
    desk.session.edit("rename", desk.session.project.but(name=name))
    desk.settle()


@pytest.fixture
def saved(tmp_path, small_project):
    project_file.save(ProjectFile(project=small_project), tmp_path / "county.json")
    return tmp_path / "county.json"


@pytest.mark.parametrize("name", ["군.json", "군.xlsx"])
def test_save_and_reopen_from_the_recent_list(desk, studied, tmp_path, name):
    desk.load(studied)
    page = desk.go("system")
    desk.session.pick("north")
    desk.settle()
    page.form.widgets["capacity"].setFocus()
    QTest.keyClicks(page.form.widgets["capacity"], "7000")
    desk.session.edit("delete", desk.session.project.without_node("south"))
    desk.choose(tmp_path / name)
    desk.keys("Ctrl+S")
    assert not desk.view.isWindowModified() and name in desk.view.windowTitle()
    desk.keys("Ctrl+N")
    assert not desk.session.project.nodes
    recent = desk.page.recent
    QTest.mouseClick(
        recent.viewport(), Qt.MouseButton.LeftButton, pos=recent.visualItemRect(recent.item(0)).center()
    )
    desk.settle()
    assert desk.session.project.node("north").capacity == 7000
    assert desk.window.page_name == "weekly" and not desk.session.modified
    assert desk.session.stale == {"north", "rain"}, "both were screened against the deleted plant"


def test_closing_asks_about_unsaved_work(desk, saved):
    desk.drop(saved)
    rename(desk, "changed")
    desk.answer("Cancel")
    assert not desk.view.close()
    desk.answer("Save")
    desk.view.close()
    desk.until(lambda: desk.window.closed)
    assert project_file.load(saved).project.name == "changed" and Claim(saved).changed() is None


def test_a_new_project_never_takes_the_name_of_one_still_being_saved(desk, saved):
    desk.drop(saved)
    rename(desk, "changed")
    desk.keys("Ctrl+S", wait=False)
    desk.window.files.new()
    desk.settle()
    assert desk.session.path is None and project_file.load(saved).project.name == "changed"


@pytest.mark.parametrize(("code", "cause"), [(errno.EACCES, "Excel"), (errno.ENOSPC, "disk is full")])
def test_a_failed_save_names_the_cause_and_can_be_tried_again(desk, saved, monkeypatch, code, cause):
    desk.drop(saved)
    rename(desk, "changed")
    failures, save = [OSError(code, os.strerror(code))] * 2, project_file.save

    def failing(*words, **more):
        if failures:
            raise failures.pop()
        save(*words, **more)

    monkeypatch.setattr(project_file, "save", failing)
    desk.answer("Save", "Cancel")
    desk.view.close()
    desk.settle()
    assert cause in desk.messages[-1] and desk.session.modified and not desk.window.closed
    desk.answer("Try again")
    desk.keys("Ctrl+S")
    assert project_file.load(saved).project.name == "changed" and not desk.session.modified


def test_another_windows_work_is_not_overwritten_unasked(desk, saved, small_project):
    other = Claim(saved)
    assert other.take() is None
    desk.answer("OK")
    desk.drop(saved)
    assert "already open" in desk.messages[-1]
    other.save(ProjectFile(project=small_project.but(name="theirs")))
    other.release()
    rename(desk, "mine")
    desk.answer("Save as…")
    desk.choose(saved.with_name("mine"))
    desk.keys("Ctrl+S")
    assert "Someone else has changed" in desk.messages[-1]
    names = [project_file.load(path).project.name for path in (saved, saved.with_name("mine.json"))]
    assert names == ["theirs", "mine"]


def test_a_damaged_file_is_refused_and_the_open_project_stays(desk, saved, small_project):
    desk.load(small_project)
    saved.write_bytes(saved.read_bytes()[:500])
    desk.answer("OK")
    desk.choose(saved)
    desk.keys("Ctrl+O")
    assert "county.json" in desk.messages[-1]
    assert desk.session.project == small_project and desk.view.run_button.isEnabled()


def test_autosaved_work_is_recovered_after_a_crash(desk, saved):
    desk.drop(saved)
    rename(desk, "unsaved")
    files = desk.window.files
    files.autosave()
    desk.settle()
    assert not files.recover(), "a running window's copy is not offered"
    files._autosave.release()  # As the end of the process would.
    files._autosave = Autosave()
    files._hold(None)
    desk.load(ProjectFile())
    desk.answer("Recover")
    assert files.recover()
    desk.settle()
    assert (desk.session.project.name, desk.session.path, desk.session.modified) == ("unsaved", saved, True)
    desk.keys("Ctrl+S")
    assert project_file.load(saved).project.name == "unsaved" and Autosave.abandoned() is None


def test_a_backup_is_restored_as_one_step_of_undo(desk, small_project, tmp_path):
    for name in ("first", "second", "third"):
        save(ProjectFile(project=small_project.but(name=name)), tmp_path / "a.json")
    desk.drop(tmp_path / "a.json")

    def take_the_oldest(dialog):
        dialog.setTextValue(dialog.comboBoxItems()[-1])
        dialog.accept()

    desk.answer(take_the_oldest)
    desk.menu("Restore a backup…")
    assert desk.session.project.name == "first"
    desk.keys("Ctrl+Z")
    assert desk.session.project.name == "third"
