"""Switching page, tab and plant on the diagnostics, comparison and forecast pages, with 12 years of data."""

import gc
import os
import tempfile
import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from benchmarks.timing import show
from wcdesk.analysis.return_flow.case import cases
from wcdesk.analysis.return_flow.simulation import simulate
from wcdesk.analysis.return_flow.study import run_study
from wcdesk.analysis.work import Work
from wcdesk.controllers.window import WindowController
from wcdesk.model.project import ProjectFile
from wcdesk.model.results import Results
from wcdesk.views.theme import application
from wcdesk.workers.pool import Pool

PAGES = ("diagnostics", "comparison", "forecast")
DAYS = 12 * 365


def county(plants: int, studied: ProjectFile) -> ProjectFile:
    """The studied plants and their results, repeated: drawing them costs the same as drawing new ones."""
    models = studied.project.included("discharge")
    copies = {f"copy{n}": models[n % len(models)] for n in range(plants)}
    nodes = [model.but(id=key, name=key, capacity=9000) for key, model in copies.items()]
    project = studied.project.but(nodes=[*nodes, *studied.project.included("supply", "rain", "temperature")])
    results = {
        key: studied.results.nodes[copies[key].id if key in copies else key].but(inputs=case.inputs_digest)
        for key, case in cases(project).items()
    }
    return ProjectFile(project=project, results=Results(nodes=results))


def until_drawn(window: WindowController, action: Callable[[], object]) -> tuple[float, float]:
    """Wall and processor milliseconds until every block is built and painted."""
    wall, processor = time.perf_counter(), time.process_time()
    action()
    while not (window.page.settled and window.page.view.document.complete):
        QApplication.processEvents()
    for _turn in range(3):
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        QApplication.processEvents()
    return 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - processor)


def measure(file: ProjectFile) -> None:
    window = WindowController(Pool(background=True))
    window.view.showNormal()
    window.view.resize(1366, 697)
    window.session.replace(file)
    plants = file.project.included("discharge")

    def slowest(name: str, actions: list[Callable[[], object]]) -> None:
        wall, processor = map(max, zip(*(until_drawn(window, action) for action in actions), strict=True))
        show(f"{len(plants)} plants, {name}", f"{wall:8.0f} ms {processor:6.0f} ms of processor time")

    for name in PAGES:
        slowest(f"{name}: first opening", [partial(window.show_page, name)])
    gc.freeze()  # As the window does once its libraries are loaded.
    for name in PAGES:
        window.show_page("start")
        window.session.changed.emit()
        slowest(f"{name}: switching to the page", [partial(window.show_page, name)])
        picks = [partial(window.session.pick, key) for key in (plants[1].id, plants[2].id, "")]
        tabs = window.page.view.tabs
        for tab in (*range(1, tabs.count()), 0):
            slowest(
                f"{name}: tab or plant, {tabs.tabText(tab)}", [partial(tabs.setCurrentIndex, tab), *picks]
            )
    window.shut_down()


def main() -> None:
    project = simulate(plants=2, days=DAYS).project()
    studied = ProjectFile(project=project, results=Results(nodes=dict(run_study(project, {}, Work()))))
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {f"XDG_{kind}_HOME": home for kind in ("CONFIG", "DATA", "STATE")}
        application(screen=False)
        for plants in (4, 40):
            measure(county(plants, studied))


if __name__ == "__main__":
    main()
