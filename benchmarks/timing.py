"""How every benchmark measures: wall time, and peak memory over this process's whole family."""

import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil


def _megabytes() -> float:
    total = 0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total / 2**20


def show(name: str, figure: str) -> None:
    print(f"{name:<64}{figure}", flush=True)


@contextmanager
def timed(name: str) -> Iterator[None]:
    """Print how long the block took and the most memory held meanwhile."""
    peak, finished = [_megabytes()], threading.Event()

    def watch() -> None:
        while not finished.wait(0.2):
            peak.append(_megabytes())

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    start = time.perf_counter()
    try:
        yield
        seconds = time.perf_counter() - start
    finally:
        finished.set()
        watcher.join()
    show(name, f"{seconds:8.2f} s {max(*peak, _megabytes()):7.0f} MB")


def command(name: str, *words: object, source: Path | None = None) -> None:
    """Time the command line, process start included. `source` is the checkout to run."""
    with timed(name):
        subprocess.run(
            [sys.executable, "-m", "wcdesk", *map(str, words)],
            check=True,
            stdout=subprocess.DEVNULL,
            cwd=source,
        )
