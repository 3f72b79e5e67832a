"""Saving and opening a county and a province, and how long that keeps the window's thread waiting."""

import gc
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.timing import show, timed
from wcdesk.analysis.return_flow.simulation import simulate
from wcdesk.analysis.return_flow.study import run_study
from wcdesk.analysis.work import Work
from wcdesk.model.project import ProjectFile
from wcdesk.model.results import Results
from wcdesk.storage.project.project_file import load, save

DAYS = 3653


def studied_files(*sizes: int) -> list[ProjectFile]:
    """One real study stands for every plant's, since only its size matters here."""
    results = dict(run_study(simulate(1, DAYS).project(), {}, Work()))
    files = []
    for plants in sizes:
        project = simulate(plants, DAYS).project()
        copies = {plant.id: results["discharge1"] for plant in project.included("discharge")}
        files.append(ProjectFile(project=project, results=Results(nodes=results | copies)))
    return files


def on_a_thread(name: str, action: Callable[[], object]) -> None:
    """The wait is in the other thread's processor time, so a busy machine does not inflate it."""
    with ThreadPoolExecutor(1) as thread, timed(name):
        longest, start = 0.0, time.process_time()
        running, last = thread.submit(action), start
        while not running.done():
            time.sleep(0.005)
            now = time.process_time()
            longest, last = max(longest, now - last), now
        running.result()
    show(
        "  processor time; longest wait of the main thread", f"{last - start:8.2f} s {longest * 1000:7.0f} ms"
    )


def main() -> None:
    files = studied_files(10, 100)
    gc.disable()  # As in the window, which collects from a timer.
    with tempfile.TemporaryDirectory() as folder:
        for file in files:
            for suffix in ("json", "xlsx"):
                path = Path(folder) / f"project.{suffix}"
                about = f"{len(file.project.included('discharge'))} plants, 10 years, {suffix}"
                on_a_thread(f"save {about}", partial(save, file, path))
                on_a_thread(f"open {about} ({path.stat().st_size / 1e6:.1f} MB)", partial(load, path))


if __name__ == "__main__":
    main()
