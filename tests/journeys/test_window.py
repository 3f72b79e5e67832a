"""What holds on every page: help, language, empty states, errors, and runs that are cut short."""

import multiprocessing
import re
import subprocess
import sys
import threading
from datetime import date

import pytest
from PySide6.QtWidgets import QAbstractButton, QLabel

from wcdesk.controllers.catalogue import ANALYSES
from wcdesk.controllers.pages import forecast
from wcdesk.controllers.preferences import preferences
from wcdesk.controllers.window import WindowController
from wcdesk.model.language import LANGUAGES, korean
from wcdesk.model.problem import problem
from wcdesk.model.resources import RESOURCES
from wcdesk.model.results import Results
from wcdesk.model.studies.forecast import NodeResult
from wcdesk.storage.error_log import log_path
from wcdesk.views.help import HelpWindow


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_page_has_help(language):
    for name in ANALYSES:
        assert (RESOURCES / "help" / language / f"{name}.md").read_text(encoding="utf-8").startswith("# ")


def test_f1_opens_the_help_of_the_page_and_it_can_be_searched(desk):
    desk.go("quality")
    desk.keys("F1")
    viewer = desk.view.findChild(HelpWindow)
    assert viewer.isVisible() and viewer.text.toPlainText().startswith("Quality review")
    viewer.show_topic("forecast")
    assert "5~20" in viewer.text.toPlainText()
    viewer.search.setText("Drag the circle of a supply")
    assert viewer.text.toPlainText().startswith("System diagram")


def test_every_empty_page_offers_a_next_step(desk):
    for name in ANALYSES:
        page = desk.go(name)
        buttons = [found for found in page.findChildren(QAbstractButton) if found.isVisible()]
        assert any(found.isEnabled() and found.property("kind") == "primary" for found in buttons), name


def test_every_page_is_korean_after_a_switch_and_fits_a_small_screen(desk, studied):
    desk.load(studied)
    desk.menu("한국어")
    desk.view.resize(1366, 697)
    assert preferences().value("language") == "ko" and desk.session.results.nodes == studied.results.nodes
    english = {text for text, translation in korean().items() if text != translation}
    for name in ANALYSES:
        page = desk.go(name)
        parts = [*desk.view.findChildren(QLabel), *desk.view.findChildren(QAbstractButton)]
        assert not {part.text() for part in parts if part.isVisible()} & english, name
        assert re.search("[가-힣]", page.title.text())
        assert page.size() == page.parentWidget().size(), name
    assert desk.view.size().toTuple() == (1366, 697)


def test_korean_undo_names_the_edit_first(desk, small_project):
    desk.menu("한국어")
    desk.session.edit("가져오기", small_project)
    desk.menu("가져오기 실행 취소")
    assert not desk.session.project.nodes
    desk.menu("가져오기 다시 적용")
    assert desk.session.project == small_project


def test_a_slow_page_says_that_its_figures_are_old_and_holds_up_no_save(desk, studied, tmp_path, monkeypatch):
    desk.load(studied)
    page, released, quick = desk.go("forecast"), threading.Event(), forecast.forecast_conclusion
    monkeypatch.setattr(forecast, "forecast_conclusion", lambda found: released.wait(60) and quick(found))
    desk.session.edit_node("edit", studied.project.node("north").but(capacity=100))
    desk.until(page.updating.isVisible)
    desk.choose(tmp_path / "county.json")
    desk.keys("Ctrl+S", wait=False)
    desk.until(lambda: not desk.session.modified)
    assert page.updating.isVisible() and "May exceed capacity" not in desk.text()
    released.set()
    desk.settle()
    assert not page.updating.isVisible() and "May exceed capacity: North" in desk.text()


def test_a_page_that_cannot_be_prepared_says_so_once(desk, studied, monkeypatch):
    monkeypatch.setattr(forecast, "forecast_conclusion", lambda found: 1 / 0)
    desk.load(studied)
    desk.answer("Close")
    desk.go("forecast")
    assert len(desk.messages) == 1


def test_a_crashed_plant_does_not_stop_the_report(desk, studied):
    crashed = NodeResult(failure=problem("failed", "Out of memory"))
    desk.load(studied.but(results=studied.results.with_nodes({"south": crashed})))
    assert desk.go("report").print_button.isEnabled() and desk.session.stale == {"south"}


def test_no_plant_is_late_for_a_forecast_date_in_the_past(desk, small_project):
    settings = small_project.settings.but(as_of=date(2024, 5, 1), models=("persistence",))
    desk.load(small_project.but(settings=settings))
    desk.keys("F5")
    assert desk.page.conclusion.text().startswith("All plants") and "Data not sent" not in desk.text()


def test_pages_are_reached_by_keyboard(desk):
    desk.keys("Down")
    desk.keys("Down")
    assert desk.window.page_name == "summary"
    desk.keys("Ctrl+5")
    assert desk.window.page_name == "quality"


def test_a_hidden_page_waits_until_it_is_shown(desk, small_project):
    page = desk.go("system")
    desk.go("start")
    desk.load(small_project)
    assert not page.diagram.cards
    desk.go("system")
    assert len(page.diagram.cards) == 4 and page.badge.isVisible()


def test_an_unexpected_error_is_shown_and_logged_and_the_project_stays(desk, small_project):
    desk.load(small_project)
    desk.answer("Close")
    desk.session.run(lambda work: 1 / 0, print)
    desk.settle()
    assert "still open" in desk.messages[0] and "ZeroDivisionError" in log_path().read_text(encoding="utf-8")
    assert desk.session.project == small_project and desk.view.run_button.isEnabled()


def test_the_window_returns_to_its_size(desk, pool):
    desk.view.setGeometry(20, 40, 700, 520)
    desk.view.close()
    again = WindowController(pool)
    assert again.view.size().toTuple() == (700, 520)
    again.shut_down()
    again.view.deleteLater()


def test_an_edit_during_a_run_leaves_only_that_plant_stale(desk, studied):
    desk.load(
        studied.but(
            results=Results(nodes={key: studied.results.nodes[key] for key in ("supply", "rain", "south")})
        )
    )
    desk.keys("F5", wait=False)
    desk.session.edit_node("edit", desk.session.project.node("north").but(lags={"supply": 5}))
    desk.settle()
    assert "north" in desk.session.results.nodes and desk.session.stale == {"north"}
    assert desk.session.results.nodes["south"] is studied.results.nodes["south"]
    desk.keys("Ctrl+Z")
    assert not desk.session.stale


def test_cancelling_and_closing_during_runs_leaves_no_process(desk, small_project, pool):
    desk.load(small_project)
    desk.go("system")
    for turn in range(4):
        desk.click(desk.view.run_button, wait=False)
        desk.until(lambda: "Checking" in desk.view.step.text())
        assert not desk.view.run_button.isEnabled()
        desk.session.edit_node("edit", small_project.node("north").but(notes=str(turn)))
        if turn < 3:
            desk.click(desk.view.cancel_button)
            assert desk.view.progress.isHidden() and desk.view.run_button.isEnabled()
        else:
            desk.answer("Don't save")
            assert desk.view.close()
            pool.stop()
        assert not multiprocessing.active_children()


def test_the_program_starts_light_in_the_remembered_language_and_ends_cleanly():
    preferences().setValue("language", "ko")
    script = """
import sys
import threading
from datetime import date
from pkgutil import resolve_name
from wcdesk.commands.main import main
from wcdesk.controllers.window import WindowController

start = WindowController.start

def look(window, path):
    print(window.view.run_button.text(), *{"pandas", "scipy", "sklearn"} & set(sys.modules))
    start(window, path)
    window.view.close()

WindowController.start = look
main()
"""
    for words, said in (([], "실행"), (["--lang", "en"], "Run")):
        ended = subprocess.run(
            [sys.executable, "-c", script, *words], capture_output=True, encoding="utf-8", timeout=120
        )
        assert (ended.returncode, ended.stdout.strip()) == (0, said)
        assert "Traceback" not in ended.stderr and "QThread" not in ended.stderr
