"""The open project, with its results, its undo stack and the work under way on it."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from wcdesk.analysis.work import Work
from wcdesk.controllers.catalogue import renewed_results
from wcdesk.model.clock import turn_day
from wcdesk.model.issued import Issue
from wcdesk.model.language import _
from wcdesk.model.node import Node
from wcdesk.model.problem import Problem
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.results import Results
from wcdesk.model.studies.forecast import NodeResult
from wcdesk.storage.atomic import write_replacing
from wcdesk.storage.trouble import problem_of
from wcdesk.workers.pool import Pool
from wcdesk.workers.thread import Runner, Task

Result = TypeVar("Result")
OnProblem = Callable[[Problem], object]
UNDO_STEPS = 200
CLOCK_MS = 60_000


class _Edit(QUndoCommand):
    def __init__(self, label: str, show: Callable[[Project], None], old: Project, new: Project) -> None:
        super().__init__(label.replace("&", "&&"))
        self._show, self._old, self._new = show, old, new

    def redo(self) -> None:
        self._show(self._new)

    def undo(self) -> None:
        self._show(self._old)


def _stale_nodes(project: Project, results: Results) -> set[str]:
    from wcdesk.analysis.return_flow.study import stale_nodes

    return stale_nodes(project, results.nodes)


class Session(QObject):
    changed = Signal()
    """The project, a result or the issued forecasts."""
    replaced = Signal()
    """Another project took this one's place; `changed` follows."""
    picked = Signal()
    page_wanted = Signal(str)
    import_wanted = Signal(object, str)
    """Paths, or none for the user to choose files; and the kind of content that is expected, or ""."""
    imported = Signal()
    open_wanted = Signal(object)
    """A project's path, "choose" or "example"."""
    told = Signal(str)
    """A passing line for the status bar."""
    refused = Signal(object)
    """A problem that nobody else shows."""
    crashed = Signal(object)
    """An exception that is the program's own fault."""

    def __init__(self, pool: Pool) -> None:
        super().__init__()
        self.pool = pool
        self.undo_stack = QUndoStack(self, undoLimit=UNDO_STEPS)
        self.computing, self.filing, self.saving = (Runner(pool, self) for _queue in range(3))
        """For studies; for imports, exports and printing; and for the project's own file."""
        self._preparing: dict[str, Runner] = defaultdict(lambda: Runner(pool, self))
        self._steps: deque[Callable[[], object]] = deque()
        self._stepper = QTimer(self, singleShot=True, interval=1)
        self._stepper.timeout.connect(self._step)
        self.generation = 0
        """Counts the projects opened, so that a task can tell that its own has been left."""
        self.project = Project()
        self.results = Results()
        self.issued: tuple[Issue, ...] = ()
        self.path: Path | None = None
        self.node_id = ""
        """The point that the user looks at; it follows from page to page."""
        self.saved: ProjectFile | None = self.file
        self._stale: set[str] | None = set()
        self._clock = QTimer(self, interval=CLOCK_MS)
        self._clock.timeout.connect(self._follow_date)
        self._clock.start()

    @property
    def file(self) -> ProjectFile:
        # Not validated, so that the parts keep their identity and `holds` need not compare them.
        return ProjectFile.model_construct(project=self.project, results=self.results, issued=self.issued)

    def holds(self, file: ProjectFile | None) -> bool:
        parts = "project", "results", "issued"
        return file is not None and all(getattr(file, name) is getattr(self, name) for name in parts)

    @property
    def modified(self) -> bool:
        return not self.holds(self.saved)

    @property
    def busy(self) -> bool:
        return bool(self._steps) or any(runner.busy for runner in self._runners)

    @property
    def stale(self) -> set[str]:
        """The nodes whose result is missing or no longer fits its inputs."""
        if self._stale is None:
            self._stale = _stale_nodes(self.project, self.results)
        return self._stale

    @property
    def checking(self) -> bool:
        """Whether `stale` would keep its caller waiting. `changed` follows when it is known."""
        return self._stale is None

    def replace(self, file: ProjectFile, path: Path | None = None, saved: bool = True) -> None:
        self.cancel()
        self.generation += 1
        self.undo_stack.clear()
        self.project, self.results, self.issued = file.project, file.results, file.issued
        self.path, self.node_id, self._stale = path, "", None
        self.saved = self.file if saved else None
        self.replaced.emit()
        self._show(self.project)

    def edit(self, label: str, project: Project) -> None:
        """One step of undo. Build `project` from `self.project` as it is now, not as a task last saw it."""
        if project != self.project:
            self.undo_stack.push(_Edit(label, self._show, self.project, project))

    def edit_node(self, label: str, node: Node) -> None:
        self.edit(label, self.project.with_node(node))

    def keep(self, **results: object) -> None:
        """Fields of `Results`. Each carries the digest of its own inputs, so a late one is merely stale."""
        self.results = self.results.but(**results)
        self.changed.emit()

    def set_issued(self, issued: tuple[Issue, ...]) -> None:
        self.issued = issued
        self.changed.emit()

    def pick(self, node_id: str) -> None:
        if node_id != self.node_id:
            self.node_id = node_id
            self.picked.emit()

    def run(
        self,
        function: Callable[[Work], Result],
        on_done: Callable[[Result], object],
        on_problem: OnProblem | None = None,
    ) -> None:
        """Compute off the GUI thread, after any earlier computing, with progress and Cancel."""
        self.computing.start(Task(function, on_done, partial(self._fail, on_problem)))

    def run_io(
        self,
        function: Callable[[], Result],
        on_done: Callable[[Result], object] = lambda result: None,
        on_problem: OnProblem | None = None,
        queue: Runner | None = None,
    ) -> None:
        """Off the GUI thread, by default among the imports and exports. It does not wait for a study."""
        (queue or self.filing).start(Task(lambda work: function(), on_done, partial(self._fail, on_problem)))

    def prepare(
        self, queue: str, function: Callable[[Work], Result], on_done: Callable[[Result], object]
    ) -> Task:
        """Something to show. Nothing waits for it but its own queue, and Cancel drops it."""
        self._preparing[queue].start(task := Task(function, on_done, partial(self._fail, None)))
        return task

    def in_turns(self, *steps: Callable[[], object]) -> None:
        """Work on widgets that is too long for one turn of the event loop."""
        self._steps += steps
        self._stepper.start()

    def export(self, write: Callable[[Path], object], path: Path) -> None:
        saved = _("Saved {file}.", file=path.name)
        self.run_io(partial(write_replacing, write, path), lambda result: self.told.emit(saved))

    def after_files(self, step: Callable[[], object]) -> None:
        """Take a step once every save, import and export under way has landed."""
        if queue := next((each for each in (self.filing, self.saving) if each.busy), None):
            self.run_io(lambda: None, lambda nothing: self.after_files(step), queue=queue)
        else:
            step()

    def run_study(self, weekly: bool | None = False, on_done: Callable[[], object] | None = None) -> None:
        """Recompute the stale nodes. Each result appears as it finishes.

        `weekly` keeps the last comparison of the models. None does so if only an assumption has changed.
        """
        project = self.project

        def study(work: Work) -> Iterator[tuple[str, NodeResult]]:
            from wcdesk.analysis.return_flow.study import only_assumptions_changed, run_study

            previous = self.results.nodes
            reuse = only_assumptions_changed(project, previous) if weekly is None else weekly
            return run_study(project, previous, work, reuse, remember=True)

        def take(item: tuple[str, NodeResult]) -> None:
            node_id, result = item
            self.results = self.results.with_nodes({node_id: result})
            # After an edit during the run, only the fingerprints can tell which results still fit.
            if self.project is project and self._stale is not None:
                self._stale = self._stale - {node_id}
                self.changed.emit()
            else:
                self._show(self.project)

        def renew(nothing: None) -> None:
            # Only now, as the other analyses read the screened records.
            self.run(partial(renewed_results, self.file), finish)

        def finish(fields: dict[str, Any]) -> None:
            if fields:
                self.keep(**fields)
            self.told.emit(_("The run has finished."))
            if on_done:
                on_done()

        self.computing.start(Task(study, renew, partial(self._fail, None), take))

    def cancel(self) -> None:
        """What the pages are preparing goes too, as it shares the worker processes. They ask again."""
        for runner in (self.computing, *self._preparing.values()):
            runner.cancel()
        self._check()
        self.changed.emit()

    def close(self) -> None:
        self.undo_stack.blockSignals(True)  # It would signal once more while it is being destroyed.
        self._steps.clear()
        for runner in self._runners:
            runner.close()

    def leave_pages(self) -> None:
        """Drop all that would report to them."""
        self._steps.clear()
        self.cancel()

    def _follow_date(self) -> None:
        """After midnight, fresh data is to be forecast for other days."""
        if not self.busy and turn_day():
            modified, self.project = self.modified, self.project.but()
            self.saved = self.saved if modified else self.file
            self._show(self.project)

    def _show(self, project: Project) -> None:
        self.project, self._stale = project, None
        self._check()
        self.changed.emit()

    def _check(self) -> None:
        """Work out what is stale off the GUI thread, as that reads every record."""
        project, results = self.project, self.results

        def take(stale: set[str]) -> None:
            if self.project is project and self.results is results:
                self._stale = stale
                self.changed.emit()
            else:
                self._check()

        def fail(error: BaseException) -> None:
            take({node.id for node in project.nodes})
            self._fail(None, error)

        if self.checking:
            self._preparing["stale"].cancel()
            self._preparing["stale"].start(Task(lambda work: _stale_nodes(project, results), take, fail))

    def _step(self) -> None:
        if self._steps:
            self._stepper.start()
            self._steps.popleft()()

    @property
    def _runners(self) -> list[Runner]:
        return [self.computing, self.filing, self.saving, *self._preparing.values()]

    def _fail(self, on_problem: OnProblem | None, error: BaseException) -> None:
        if (found := problem_of(error)) is None:
            self.crashed.emit(error)
        else:
            (on_problem or self.refused.emit)(found)
