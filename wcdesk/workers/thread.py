"""The only QThread code: tasks run one after another while the window stays alive."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, QThread, Signal, Slot

from wcdesk.analysis.work import Cancelled, Work
from wcdesk.workers.pool import Pool, PoolWork


@dataclass
class Task:
    """`function` runs in the thread and must touch no widget. The callbacks run in the GUI thread."""

    function: Callable[[Work], Any]
    on_done: Callable[[Any], object]
    on_error: Callable[[BaseException], object]
    on_item: Callable[[Any], object] | None = None
    """If given, `function` returns an iterator, and this gets each item as soon as it is ready."""
    dropped: bool = False


class _Thread(QThread):
    progressed = Signal(str, int, int)
    yielded = Signal(object)

    def __init__(self, task: Task, pool: Pool) -> None:
        super().__init__()
        self.task = task
        self.work = PoolWork(pool, self.progressed.emit)
        self.result: object = None
        self.error: BaseException | None = None

    def run(self) -> None:
        try:
            result = self.task.function(self.work)
            if self.task.on_item is None:
                self.result = result
            else:
                for item in result:
                    # In a list, or Qt would turn a tuple or a dict into a copy of its own kind.
                    self.yielded.emit([item])
        except Cancelled:
            self.task.dropped = True
        except BaseException as error:  # A library written in Rust can raise what is not an Exception.
            self.error = error


class Runner(QObject):
    """A queue of tasks. A cancelled task calls none of its callbacks any more."""

    busy_changed = Signal()
    progressed = Signal(str, int, int)

    def __init__(self, pool: Pool, parent: QObject) -> None:
        super().__init__(parent)
        self._pool = pool
        self._waiting: deque[Task] = deque()
        self._thread: _Thread | None = None

    @property
    def busy(self) -> bool:
        return self._thread is not None or bool(self._waiting)

    def start(self, task: Task) -> None:
        self._waiting.append(task)
        self._start_next()
        self.busy_changed.emit()

    def cancel(self) -> None:
        while self._waiting:
            self._waiting.pop().dropped = True
        if self._thread is not None:
            self._thread.task.dropped = True
            self._thread.work.cancel()

    def close(self) -> None:
        """Cancel, and wait for the thread to end: destroying a running QThread would crash."""
        self.cancel()
        if self._thread is not None:
            self._thread.wait()

    def _start_next(self) -> None:
        if self._thread is None and self._waiting:
            self._thread = _Thread(self._waiting.popleft(), self._pool)
            self._thread.progressed.connect(self._progress)
            self._thread.yielded.connect(self._deliver)
            self._thread.finished.connect(self._finish)
            self._thread.start()

    @Slot(str, int, int)
    def _progress(self, step: str, done: int, total: int) -> None:
        if self._thread is not None and not self._thread.task.dropped:
            self.progressed.emit(step, done, total)

    @Slot(object)
    def _deliver(self, items: list[object]) -> None:
        if self._thread is not None and not (task := self._thread.task).dropped and task.on_item:
            task.on_item(items[0])

    @Slot()
    def _finish(self) -> None:
        thread, self._thread = self._thread, None
        assert thread is not None
        thread.wait()
        task, result, error = thread.task, thread.result, thread.error
        thread.deleteLater()
        try:
            if error is None and not task.dropped:
                task.on_done(result)
            elif error is not None and not task.dropped:
                task.on_error(error)
        finally:
            self._start_next()
            self.busy_changed.emit()
