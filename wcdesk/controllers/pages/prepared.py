"""What a page shows, made off the GUI thread."""

from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

from PySide6.QtCore import QObject, Signal

from wcdesk.analysis.work import Work
from wcdesk.controllers.session import Session
from wcdesk.model.project import ProjectFile
from wcdesk.workers.thread import Task

Content = TypeVar("Content")


class _Made(NamedTuple):
    file: ProjectFile
    choices: tuple[Any, ...]
    content: Any


class Prepared(QObject, Generic[Content]):
    """`make` takes the file, a `Work` and what `choices` gives: whatever the user has chosen to look at."""

    arrived = Signal()

    def __init__(
        self,
        session: Session,
        make: Callable[..., Content],
        choices: Callable[[], tuple[Any, ...]] = tuple,
        during_runs: bool = True,
    ) -> None:
        """Unless `during_runs`, the last content stays while a run replaces the results one by one."""
        super().__init__()
        self._session, self._make, self._choices, self._during_runs = session, make, choices, during_runs
        self.queue = f"{make.__module__}.{make.__qualname__}"
        self._made: _Made | None = None
        self._task: Task | None = None
        self._asked: tuple[Any, ...] = ()
        session.replaced.connect(self._forget)

    @property
    def content(self) -> Content | None:
        """The latest for these choices, which a newer one may soon follow."""
        return self._made.content if self._made and self._made.choices == self._choices() else None

    @property
    def outdated(self) -> bool:
        """Whether `content` was made from another state of the project."""
        return self._made is not None and not self._session.holds(self._made.file)

    def request(self) -> bool:
        """Start on new content if it is needed. True while that is under way."""
        session, file, choices = self._session, self._session.file, self._choices()
        resting = not self._during_runs and session.computing.busy and bool(session.stale)
        if self._task and choices != self._asked:
            self._task.dropped = True
        if self._made and self._made.choices == choices and (resting or not self.outdated):
            return False

        def make(work: Work) -> _Made:
            try:
                return _Made(file, choices, self._make(file, work, *choices))
            except Exception:
                if session.holds(file):
                    # Not tried again until something changes, or its message would never stop coming.
                    self._made, self._task = _Made(file, choices, None), None
                    raise
                return _Made(file, choices, None)  # It may have read an edit halfway, and is made again.

        if self._task is None or self._task.dropped:
            self._task, self._asked = session.prepare(self.queue, make, self._take), choices
        return True

    def carry_over(self) -> None:
        """The issued forecasts have just changed, in a way that does not bear on the content."""
        made, session = self._made, self._session
        if made and made.file.project is session.project and made.file.results is session.results:
            self._made = made._replace(file=session.file)

    def _take(self, made: _Made) -> None:
        self._made, self._task = made, None
        self.arrived.emit()

    def _forget(self) -> None:
        self._made = None
