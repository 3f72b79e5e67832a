"""What every page's controller does: follow the session, but only while the page is in view."""

from pathlib import Path
from typing import Any, Literal, TypeVar

from PySide6.QtCore import QEvent, QObject, QTimer

from wcdesk.controllers.pages.prepared import Prepared
from wcdesk.controllers.session import Session
from wcdesk.model.language import N_, _
from wcdesk.model.node import Node, Role
from wcdesk.model.studies.forecast import NodeResult
from wcdesk.reports.return_flow.forecast_date import date_notice
from wcdesk.views.pages.page import Page

REST_WHILE_RUNNING_MS = 700
PATIENCE_MS = 300
"""A page waits this long for what is being prepared, so as to be drawn once. Then it says that it waits."""
READY = N_("The data is ready. Press Run to see the results here.")
Content = TypeVar("Content")


class PageController(QObject):
    """A subclass takes the session alone, makes its view, and writes `refresh`."""

    picks: tuple[Role, ...] = ()
    """The roles that the picker offers, in order. With none the page has no picker."""
    needs: Literal["nothing", "data", "results"] = "nothing"
    """Until that exists the page says what to do next, and `refresh` is not called."""

    def __init__(self, session: Session, view: Page) -> None:
        super().__init__(view)
        self.session = session
        self.page = view
        self._behind = True
        self._prepared: Prepared[Any] | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._follow)
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE_MS)
        self._patience.timeout.connect(self.catch_up)
        view.installEventFilter(self)
        view.picked.connect(session.pick)
        view.run_wanted.connect(self.run)
        session.changed.connect(self._changed)
        session.computing.busy_changed.connect(self.invalidate)
        if self.picks:
            session.picked.connect(self.invalidate)

    def wait_for(self, prepared: Prepared[Content]) -> Prepared[Content]:
        self._prepared = prepared
        prepared.setParent(self)
        prepared.arrived.connect(self._arrived)
        return prepared

    def refresh(self) -> None:
        """Show the session as it is now. The conclusion, problems and empty state have just been cleared."""
        raise NotImplementedError

    def run(self) -> None:
        """What the Run button does on this page."""
        self.session.run_study()

    def drop(self, paths: list[Path]) -> None:
        """Files that were dropped on this page and are not a project."""
        self.session.import_wanted.emit(paths, "")

    def name_of(self, node: Node) -> str:
        """In the picker."""
        return node.name

    def ask_for_data(self, text: str = "") -> None:
        text = text or _("There is no data yet. Drop your Excel or CSV files here, or choose them.")
        self.page.show_empty(text, _("Import files…"), lambda: self.drop([]))

    def is_stale(self) -> bool:
        if self.needs != "results":
            return False
        return self.node.id in self.session.stale if self.picks else bool(self.session.stale)

    @property
    def choices(self) -> list[Node]:
        return [node for role in self.picks for node in self.session.project.included(role)]

    @property
    def node(self) -> Node:
        """The picked point."""
        choices = self.choices
        return next((node for node in choices if node.id == self.session.node_id), choices[0])

    @property
    def result(self) -> NodeResult:
        """The picked point's, which a page that needs results always has. It may be stale."""
        return self.session.results.nodes[self.node.id]

    @property
    def settled(self) -> bool:
        return not self._behind

    def invalidate(self, delay_ms: int = 0) -> None:
        """Refresh soon, or when the page next comes into view."""
        self._behind = True
        if self.page.isVisible() and (not self._timer.isActive() or delay_ms < self._timer.remainingTime()):
            self._timer.start(delay_ms)

    def catch_up(self) -> None:
        """Refresh now, with whatever has been prepared so far."""
        self._patience.stop()
        if not (self._behind and self.page.isVisible()):
            return
        self._behind = False
        page, session, choices = self.page, self.session, self.choices
        page.reset(date_notice(session.project) if self.needs != "nothing" else "")
        page.badge.setVisible(self.simulated)
        if self.picks:
            page.show_choices(
                {node.id: self.name_of(node) for node in choices}, self.node.id if choices else ""
            )
        if not self._has_what_it_needs():
            self._show_next_step()
            return
        if self.is_stale() and session.computing.busy:
            page.show_stale(_("Working. What you see is out of date until the run ends."), running=True)
        elif self.is_stale():
            page.show_stale(_("Out of date: the data or settings have changed since these results."))
        if self._prepared:
            self._prepared.request()
            page.show_updating(self._prepared.outdated)
        self.refresh()

    @property
    def simulated(self) -> bool:
        return self.session.project.simulated

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show and self._behind:
            self.page.clear()
            self.invalidate()
        return False

    def _changed(self) -> None:
        session = self.session
        running = session.computing.busy and (session.checking or session.stale)
        self.invalidate(REST_WHILE_RUNNING_MS if running else 0)

    def _arrived(self) -> None:
        self._behind = True
        if not self.session.checking:
            self.catch_up()

    def _follow(self) -> None:
        if self.session.checking or not self.page.isVisible():
            return
        if not (self._prepared and self._has_what_it_needs() and self._prepared.request()):
            self.catch_up()
        elif not self._patience.isActive():
            self._patience.start()

    def _has_what_it_needs(self) -> bool:
        if self.needs == "nothing":
            return True
        if not self._has_points():
            return False
        results = self.session.results.nodes
        return self.needs == "data" or (self.node.id in results if self.picks else bool(results))

    def _has_points(self) -> bool:
        return bool(self.choices if self.picks else self.session.project.included("discharge"))

    def _show_next_step(self) -> None:
        session, show = self.session, self.page.show_empty
        if not session.project.nodes:
            self.ask_for_data()
        elif not self._has_points():
            text = _("No discharge point is included. Add or include one in the system diagram.")
            show(text, _("Go to the system diagram"), lambda: session.page_wanted.emit("system"))
        elif session.computing.busy:
            show(_("Working. The results appear here as each point finishes."))
        else:
            show(_(READY), _("Run"), self.run)
