"""The real window, driven as a user drives it."""

import gc
import multiprocessing
import threading
import time
from datetime import date

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QMimeData, QPoint, Qt, QTimer, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLabel, QMessageBox

from wcdesk.controllers.catalogue import ANALYSES
from wcdesk.controllers.window import WindowController
from wcdesk.model.language import _
from wcdesk.model.node import Node
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.results import Results
from wcdesk.model.series import DailySeries
from wcdesk.model.settings import Settings
from wcdesk.views.document import DocumentView
from wcdesk.views.theme import application
from wcdesk.workers.pool import Pool, PoolWork

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture(scope="session")
def pool():
    pool = Pool()
    yield pool
    pool.stop()
    assert not multiprocessing.active_children()


@pytest.fixture(scope="session")
def small_project():
    """Two plants, a supply that leads them by two days and a gauge, over 500 days to 2024-05-14.

    North has a gap on days 200-203, a negative value on day 300 and an unexplained peak on day 478.
    """
    random, days = np.random.default_rng(1), 500
    rain = np.where(random.random(days) < 0.12, random.exponential(18, days), 0).round(1)
    rain[470:482] = 0
    supply = 8000 + 300 * np.sin(np.arange(days + 2) * 2 * np.pi / 7) + random.normal(0, 250, days + 2)
    wet = np.convolve(rain, [20, 12, 5])[:days]
    north, south = (k * (0.5 * supply[:days] + wet) + random.normal(0, 40, days) for k in (1, 0.4))
    north[200:204], north[300], north[478] = np.nan, -50, 6200
    records = [
        ("supply", "Hill works", "supply", supply[2:]),
        ("north", "North", "discharge", north),
        ("south", "South", "discharge", south),
        ("rain", "Town gauge", "rain", rain),
    ]
    nodes = [
        Node(id=key, name=name, role=role, raw=DailySeries(start=date(2023, 1, 1), values=values.round(1)))
        for key, name, role, values in records
    ]
    return Project(name="Small county", simulated=True, nodes=nodes, settings=Settings())


@pytest.fixture(scope="session")
def studied(small_project, pool):
    """The small project with its results, as a `ProjectFile`."""
    from wcdesk.analysis.return_flow.study import run_study

    results = dict(run_study(small_project, {}, PoolWork(pool, lambda *step: None)))
    return ProjectFile(project=small_project, results=Results(nodes=results))


class Desk:
    """A user at the window. Every action waits until the window has settled, unless told not to."""

    def __init__(self, pool):
        self.window = WindowController(pool)
        self.session = self.window.session
        self.messages = []
        self.answers = []
        self.paths = []
        self.surprises = []
        self._handling = set()
        self.watcher = QTimer(interval=10)
        self.watcher.timeout.connect(lambda: QTimer.singleShot(0, self._answer_dialog))
        self.watcher.start()
        self.view.showNormal()
        self.view.resize(1366, 697)
        self.view.activateWindow()
        self.settle()

    @property
    def view(self):
        return self.window.view

    @property
    def controller(self):
        return self.window.page

    @property
    def page(self):
        return self.window.page.page

    def until(self, condition, seconds=180):
        deadline = time.monotonic() + seconds
        while True:
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if condition():
                return
            assert time.monotonic() < deadline, "the window never got there"
            time.sleep(0.005)  # Unlike QTest.qWait, this lets Python threads run.

    def settle(self):
        def quiet():
            documents = self.page.findChildren(DocumentView)
            shown = self.controller.settled and all(document.complete for document in documents)
            return not self.session.busy and (shown or self.window.closed)

        self.until(quiet)
        self.until(quiet)
        if not QApplication.activeWindow() and not self.window.closed:
            self.view.activateWindow()
            QApplication.processEvents()

    def load(self, file):
        """Start from a `Project` or a `ProjectFile`."""
        self.session.replace(file if isinstance(file, ProjectFile) else ProjectFile(project=file))
        self.settle()

    def go(self, name):
        """Click the page in the sidebar, and return its view."""
        pages = self.view.page_list
        item = pages.findItems(_(ANALYSES[name].title), Qt.MatchFlag.MatchExactly)[0]
        pages.scrollToItem(item)
        QTest.mouseClick(pages.viewport(), LEFT, pos=pages.visualItemRect(item).center())
        self.settle()
        assert self.window.page_name == name
        return self.page

    def click(self, button, inside=None, wait=True):
        """A button, or the text on one."""
        if isinstance(button, str):
            buttons = (inside or self.view).findChildren(QAbstractButton)
            button = next(found for found in buttons if found.isVisible() and found.text() == button)
        assert button.isVisible() and button.isEnabled()
        QTest.mouseClick(button, LEFT, pos=QPoint(8, button.height() // 2))
        if wait:
            self.settle()

    def menu(self, text, wait=True):
        """An entry of any menu."""
        action = next(found for found in self.view.findChildren(QAction) if found.text() == text)
        assert action.isEnabled()
        action.trigger()
        if wait:
            self.settle()

    def keys(self, keys, wait=True):
        QTest.keySequence(QApplication.focusWidget() or self.view, QKeySequence(keys))
        if wait:
            self.settle()

    def type(self, box, text):
        """Replace what is in a box, and press Enter."""
        box.setFocus()
        box.selectAll()
        QTest.keyClick(box, Qt.Key.Key_Delete)
        QTest.keyClicks(box, text) if text.isascii() else box.insert(text)
        QTest.keyClick(box, Qt.Key.Key_Return)
        self.settle()

    def select(self, box, text):
        """An entry of a drop-down list."""
        box.setCurrentIndex([box.itemText(at) for at in range(box.count())].index(text))
        self.settle()

    def pick(self, name):
        self.select(self.page.picker.widgets["node"], name)

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        for kind in (QDragEnterEvent, QDropEvent):
            event = kind(
                QPoint(600, 300), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier
            )
            QApplication.sendEvent(self.view, event)
        self.settle()

    def answer(self, *answers):
        """For the next dialogs: the text of a button to click, or a function of the dialog."""
        self.answers += answers

    def choose(self, *paths):
        """For the next file dialogs."""
        self.paths += map(str, paths)

    def text(self):
        """All that the page's labels say."""
        return "\n".join(label.text() for label in self.page.findChildren(QLabel) if label.isVisible())

    def _answer_dialog(self):
        dialog = QApplication.activeModalWidget()
        if dialog is None or dialog in self._handling:
            return
        is_message = isinstance(dialog, QMessageBox)
        if not (self.answers or is_message):
            return
        self._handling.add(dialog)
        if is_message:
            self.messages.append(dialog.text())
        try:
            assert self.answers, f"an unexpected message: {dialog.text()}\n{dialog.detailedText()}"
            answer = self.answers.pop(0)
            answer(dialog) if callable(answer) else self.click(answer, dialog, wait=False)
        except BaseException as error:
            self.surprises.append(error)
            dialog.done(0)
        finally:
            self._handling.discard(dialog)

    def leave(self):
        self.watcher.stop()
        if not self.window.closed:
            self.window.shut_down()
        self.until(lambda: not self.session.busy)
        for part in (self.view, self.window, self.session):
            part.deleteLater()
        self.until(lambda: True)


@pytest.fixture
def desk(pool, monkeypatch, request):
    """Fails on an exception in a slot, a message that nobody expected, or a leaked thread or process."""
    application()
    request.getfixturevalue("qtbot")
    threads = set(threading.enumerate())
    gc.disable()
    desk = Desk(pool)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *words, **more: (desk.paths.pop(0), ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *words, **more: (desk.paths.pop(0), ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *words, **more: ([desk.paths.pop(0)], ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *words, **more: desk.paths.pop(0))
    yield desk
    desk.leave()
    gc.collect(1)
    gc.enable()
    if desk.surprises:
        raise desk.surprises[0]
    assert not desk.answers and not desk.paths, "a dialog that was expected never came"
    assert len(multiprocessing.active_children()) <= pool.size
    started = [thread for thread in set(threading.enumerate()) - threads if not thread.daemon]
    assert len(started) <= 1, "only the pool's own manager may outlive the window"
