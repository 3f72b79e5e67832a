"""How soon the window appears, how long it ever stands still, and how quickly it changes page or plant.

Each figure is in wall time and in this process's processor time; on a busy machine trust the second.
"""

import gc
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QTabWidget

from benchmarks.pages import DAYS, county
from benchmarks.timing import show
from wcdesk.analysis.return_flow.simulation import simulate
from wcdesk.controllers.catalogue import ANALYSES, FURTHER
from wcdesk.controllers.window import WindowController
from wcdesk.model.project import ProjectFile
from wcdesk.views.theme import application
from wcdesk.workers.pool import Pool

UNTIL_PAINTED = """
import os, time
from wcdesk.commands.main import main
from wcdesk.views.window import Window

def painted(window, event):
    print(time.time(), time.process_time(), flush=True)
    os._exit(0)

Window.paintEvent = painted
main()
"""


def report(name: str, wall: float, processor: float) -> None:
    show(name, f"{1000 * wall:8.0f} ms {1000 * processor:6.0f} ms of processor time")


def start_time() -> None:
    times = []
    for _turn in range(5):
        began = time.time()
        words = [sys.executable, "-c", UNTIL_PAINTED, "--lang", "ko"]
        painted, processor = map(float, subprocess.run(words, capture_output=True, check=True).stdout.split())
        times.append((painted - began, processor))
    report("from process start to the painted window, median of 5", *map(median, zip(*times, strict=True)))


def longest_stall(action: Callable[[], object], done: Callable[[], bool]) -> tuple[float, float]:
    """The longest that a 2 ms timer had to wait, from the action until it is done and painted."""
    loop, timer = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    ticks, quiet = [(time.perf_counter(), time.process_time())], []

    def tick() -> None:
        ticks.append((time.perf_counter(), time.process_time()))
        quiet.append(done())
        if quiet[-4:] == [True] * 4:
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    QTimer.singleShot(0, action)
    loop.exec()
    timer.stop()
    wall, processor = (max(b - a for a, b in pairwise(clock)) for clock in zip(*ticks, strict=True))
    return wall, processor


class Bench:
    def __init__(self, pool: Pool) -> None:
        self.window = WindowController(pool)
        self.session = self.window.session
        self.window.view.showNormal()
        self.window.view.resize(1366, 697)

    def idle(self) -> bool:
        return not self.session.busy and self.window.page.settled and self.window.warm

    def stall(self, name: str, *actions: Callable[[], object]) -> None:
        stalls = [longest_stall(action, self.idle) for action in actions]
        if name:
            report(name, *map(max, zip(*stalls, strict=True)))

    def study(self, name: str, file: ProjectFile) -> None:
        self.stall("", partial(self.session.replace, file), partial(self.window.show_page, "forecast"))
        self.stall(f"{name}: longest stall during the study", self.window.run)

    def cancel(self, file: ProjectFile) -> None:
        self.session.replace(file)
        began = time.perf_counter()
        longest_stall(self.window.run, lambda: time.perf_counter() > began + 0.3)
        began, processor = time.perf_counter(), time.process_time()
        longest_stall(self.window.cancel, lambda: not self.session.busy)
        report(
            "from Cancel until the workers have ended",
            time.perf_counter() - began,
            time.process_time() - processor,
        )

    def pages(self, name: str, file: ProjectFile, folder: Path) -> None:
        window, session = self.window, self.session
        self.stall("", partial(window.show_page, "start"), partial(session.replace, file))
        picks = [partial(session.pick, plant.id) for plant in file.project.included("discharge")[1:4]]
        for page in (page for page in ANALYSES if ANALYSES[page].section != FURTHER):
            self.stall(f"{name}: opening {page}", partial(window.show_page, page))
            if page in ("system", "quality"):
                tabs = window.page.page.findChild(QTabWidget)
                turns = [partial(tabs.setCurrentIndex, tab) for tab in (*range(1, tabs.count()), 0)]
                self.stall(f"{name}: {page}, slowest tab", *turns)
            if window.page.picks or page == "system":
                self.stall(f"{name}: {page}, another plant", *picks)
        self.stall("", partial(window.show_page, "quality"))
        plant = file.project.included("discharge")[0]
        self.stall(f"{name}: an edit", partial(session.edit_node, "edit", plant.but(capacity=1)))
        session.path = folder / f"{name}.json"
        self.stall(f"{name}: longest stall while saving", window.files.save)
        self.stall(f"{name}: longest stall while opening", partial(window.files.open, session.path))


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {f"XDG_{kind}_HOME": home for kind in ("CONFIG", "DATA", "STATE")}
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        start_time()
        application()
        gc.disable()
        bench = Bench(Pool(background=True))
        bench.stall("longest stall while the libraries load", partial(bench.window.start, None))
        bench.study("the example's size", ProjectFile(project=simulate().project()))
        long = ProjectFile(project=simulate(days=DAYS).project())
        bench.study("4 plants, 12 years", long)
        studied = bench.session.file
        bench.pages("4 plants, 12 years", studied, Path(home))
        bench.pages("100 plants, 12 years", county(100, studied), Path(home))
        many = simulate(plants=100, days=400).project()
        quick = many.but(settings=many.settings.but(models=("ridge", "persistence")))
        if "--quick" not in sys.argv:
            bench.study("100 plants, 400 days", ProjectFile(project=quick))
        bench.cancel(long)
        bench.window.shut_down()
        bench.session.pool.stop()


if __name__ == "__main__":
    main()
