"""What the window's benchmarks share: counties of any size, and a clock on the event loop.

A stall is the longest time between two turns of the loop. It is given in wall time, in the GUI thread's
processor time, and in the whole process's, which counts a thread that keeps the interpreter's lock.
On a busy machine, trust the second.
"""

import gc
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from benchmarks.timing import show
from wcdesk.analysis.return_flow.case import cases
from wcdesk.controllers.window import WindowController
from wcdesk.model.project import ProjectFile
from wcdesk.views.document import DocumentView
from wcdesk.views.theme import application
from wcdesk.workers.pool import Pool

Action = Callable[[], object]
USUAL, LARGE, TENFOLD = 4, 35, 350
QUIET_TURNS = 3


def county(plants: int, studied: ProjectFile) -> ProjectFile:
    """The example with its first four plants and their results repeated, which cost as much as new ones."""
    project, models = studied.project, studied.project.included("discharge")
    for plant in models[USUAL:]:
        project = project.without_node(plant.id)
    copies = {f"Plant {n + 1}": models[n % USUAL] for n in range(USUAL, plants)}
    nodes = [model.but(id=name, name=name, others={}) for name, model in copies.items()]
    project = project.but(nodes=[*project.nodes, *nodes])
    results = {}
    for key, case in cases(project).items():
        result = studied.results.nodes[copies[key].id if key in copies else key]
        study = result.study and result.study.but(setup=case.setup_digest)
        quality = result.quality.but(inputs=case.screening_digest)
        digests = {"inputs": case.inputs_digest, "assumptions": case.assumptions_digest}
        results[key] = result.but(quality=quality, study=study, **digests)
    return ProjectFile(project=project, results=studied.results.but(nodes=results))


def _clocks() -> tuple[float, float, float]:
    return time.perf_counter(), time.thread_time(), time.process_time()


def _workers_time() -> float:
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


class Desk:
    def __init__(self, folder: Path) -> None:
        self.folder, self.prefix = folder, ""
        self.window = WindowController(Pool(background=True))
        self.session = self.window.session
        self.window.view.showNormal()
        self.window.view.resize(1366, 697)

    def idle(self) -> bool:
        return not self.session.busy and self.window.warm and self.drawn()

    def drawn(self) -> bool:
        page = self.window.page
        return page.settled and all(document.complete for document in page.page.findChildren(DocumentView))

    def clocked(self, action: Action, done: Callable[[], bool] | None = None) -> np.ndarray:
        """In seconds: until it is done and painted, in wall, own and workers' time; then the stalls."""
        loop, timer = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        before, ticks, quiet = _workers_time(), [_clocks()], []

        def tick() -> None:
            ticks.append(_clocks())
            if isinstance(box := QApplication.activeModalWidget(), QMessageBox):
                print(box.text(), box.detailedText(), flush=True)
                os._exit(1)  # An exception would only come again at the next tick.
            quiet.append((done or self.idle)())
            if quiet[-QUIET_TURNS:] == [True] * QUIET_TURNS:
                loop.quit()

        timer.timeout.connect(tick)
        timer.start()
        QTimer.singleShot(0, action)
        loop.exec()
        timer.stop()
        spans = np.diff(ticks, axis=0)
        return np.r_[spans.sum(axis=0)[[0, 2]], max(_workers_time() - before, 0), spans.max(axis=0)]

    def time(self, name: str, *actions: Action, done: Callable[[], bool] | None = None) -> None:
        """Of several actions, the worst."""
        figures = 1000 * np.max([self.clocked(action, done) for action in actions], axis=0)
        show(self.prefix + name, "".join(f"{figure:9.0f}" for figure in figures))

    def go(self, page: str) -> None:
        self.clocked(partial(self.window.show_page, page))

    def example(self) -> ProjectFile:
        """Studied, or else opened from the path on the command line, which saves a minute."""
        if sys.argv[1:]:
            self.clocked(partial(self.window.files.open, Path(sys.argv[1])))
            self.clocked(self.session.run_study)
        else:
            self.time("the example: making and studying it", self.window.files.open_example)
        return self.session.file

    def load(self, file: ProjectFile) -> None:
        """Through a file, as the window gets every project."""
        from wcdesk.storage.project.project_file import save

        self.prefix = f"{len(file.project.included('discharge'))} plants: "
        save(file, path := Path(tempfile.mkdtemp(dir=self.folder)) / "county.json")
        self.session.saved = self.session.file
        issues = f" with {len(file.issued)} issues" if file.issued else ""
        self.time(f"opening the project{issues}", partial(self.window.files.open, path))


@contextmanager
def started() -> Iterator[Desk]:
    """The window as the program starts it, with user folders of its own."""
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {f"XDG_{kind}_HOME": home for kind in ("CONFIG", "DATA", "STATE")}
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        application()
        gc.disable()
        desk = Desk(Path(home))
        show("", f"{'until shown':>27}{'longest stall':>27}")
        show(
            "in ms",
            "".join(f"{name:>9}" for name in ("wall", "process", "workers", "wall", "thread", "process")),
        )
        try:
            desk.clocked(lambda: None)
            desk.time("loading the libraries", partial(desk.window.start, None))
            yield desk
        finally:
            desk.window.shut_down()
            desk.session.pool.stop()
