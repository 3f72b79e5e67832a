"""Worker processes, shared by the window and the command line. Nothing here knows Qt."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    wait,
)
from concurrent.futures.process import BrokenProcessPool
from importlib import import_module
from itertools import islice

from wcdesk.analysis.work import Cancelled, Job, Result, Work
from wcdesk.model.language import N_, Language, language, set_language
from wcdesk.model.problem import refusal
from wcdesk.storage.error_log import start_log
from wcdesk.workers.cores import collect_seldom, give_way, one_thread_a_process

MAX_WORKERS = 4  # Each holds about 250 MB of libraries, and office PCs have little memory to spare.


def _prepare_worker(background: bool) -> None:
    start_log()
    collect_seldom()
    if background:
        give_way()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _load(module: str) -> None:
    import_module(module)


def _run(spoken: Language, function: Callable[[Job], Result], job: Job) -> Result:
    set_language(spoken)
    return function(job)


class Pool:
    """Processes that start on first use and stay warm until `stop`."""

    def __init__(self, background: bool = False, joining: bool = False) -> None:
        """In the `background`, the workers leave the cores to a window whenever it needs one.

        A command has no window to keep alive, so it is `joining`: the first worker is a thread of its own
        process, which spares a process and its imports.
        """
        self._background, self._joining = background, joining
        start_log()
        one_thread_a_process()
        self.size = min(os.cpu_count() or 1, MAX_WORKERS)
        # One for each process, so that a job can be sent to a process that remembers an earlier one.
        self._executors: dict[int, Executor] = {}
        self._lock = threading.Lock()

    def _start(self, worker: int) -> Executor:
        if self._joining and worker == 0:
            return ThreadPoolExecutor(1)
        # Windows can only spawn, and a fork would copy Qt's threads' locks.
        return ProcessPoolExecutor(
            1, multiprocessing.get_context("spawn"), _prepare_worker, (self._background,)
        )

    def submit(self, worker: int, function: Callable[[Job], Result], job: Job) -> Future[Result]:
        with self._lock:
            if worker not in self._executors:
                self._executors[worker] = self._start(worker)
            return self._executors[worker].submit(_run, language(), function, job)

    def warm(self, module: str) -> None:
        """Have the workers import a module while the caller is busy with something else."""
        for worker in range(1 if self._joining else 0, self.size):
            self.submit(worker, _load, module)

    def stop(self) -> None:
        """End the processes at once, whatever they are doing. The next job starts new ones."""
        with self._lock:
            executors, self._executors = self._executors.values(), {}
        for executor in executors:
            # Python has a public way to do this only from 3.14.
            for process in list(getattr(executor, "_processes", {}).values()):
                process.kill()
        for executor in executors:
            executor.shutdown(wait=isinstance(executor, ProcessPoolExecutor))


class PoolWork(Work):
    """One piece of work on a pool. Several may share it, but cancelling one stops the pool for all."""

    def __init__(self, pool: Pool, on_progress: Callable[[str, int, int], None]) -> None:
        self._pool = pool
        self._on_progress = on_progress
        self._cancelled = threading.Event()

    def cancel(self) -> None:
        """Safe to call from any thread."""
        self._cancelled.set()

    def progress(self, step: str, done: int = 0, total: int = 0) -> None:
        if self._cancelled.is_set():
            raise Cancelled
        self._on_progress(step, done, total)

    def everywhere(self, step: str, function: Callable[[Job], Result], job: Job) -> list[Result]:
        return self.map(step, function, [job] * self._pool.size)

    def as_completed(
        self, step: str, function: Callable[[Job], Result], jobs: Sequence[Job]
    ) -> Iterator[tuple[int, Result]]:
        """The first jobs go one to each worker, and each later one to the worker that is free."""
        waiting = enumerate(jobs)
        running: dict[Future[Result], tuple[int, int]] = {}

        def occupy(worker: int) -> None:
            for index, job in islice(waiting, 1):
                running[self._pool.submit(worker, function, job)] = worker, index

        done = 0
        self.progress(step, done, len(jobs))
        try:
            for worker in range(self._pool.size):
                occupy(worker)
            while running:
                finished = wait(running, timeout=0.05, return_when=FIRST_COMPLETED).done
                if self._cancelled.is_set():
                    raise Cancelled
                for future in finished:
                    worker, index = running.pop(future)
                    result, done = future.result(), done + 1
                    occupy(worker)
                    self.progress(step, done, len(jobs))
                    yield index, result
        except BrokenProcessPool as error:
            self._pool.stop()
            message = N_(
                "The calculation stopped unexpectedly, perhaps for lack of memory. Please run it again."
            )
            raise refusal("worker-died", message) from error
        finally:
            if self._cancelled.is_set() and not all(future.done() for future in running):
                self._pool.stop()
