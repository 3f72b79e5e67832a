"""What the diagnostics, comparison and forecast pages share."""

from typing import Any

from wcdesk.analysis.return_flow.case import cases
from wcdesk.controllers.pages.page import PageController
from wcdesk.controllers.session import Session
from wcdesk.views.pages.tabbed import TabbedPage


class TabbedController(PageController):
    needs = "results"

    def __init__(self, session: Session, view: TabbedPage) -> None:
        super().__init__(session, view)
        self.view = view
        self._looked_at: dict[str, Any] = {}
        view.tabs.currentChanged.connect(lambda: self.invalidate())
        view.option_edited.connect(self.choose)

    def choose(self, key: str, value: Any) -> None:
        """An option under the tabs. Unless a page says otherwise, it only changes what is looked at."""
        self._looked_at[key] = value
        self.invalidate()

    def looked_at(self, key: str, options: list[Any]) -> Any:
        """The user's last choice if this point offers it too, else the first."""
        return self._looked_at[key] if self._looked_at.get(key) in options else options[0]

    @property
    def only_assumptions_changed(self) -> bool:
        session = self.session
        return bool(session.stale) and all(
            node in session.results.nodes and session.results.nodes[node].inputs == case.inputs_digest
            for node, case in cases(session.project).items()
        )

    def run(self) -> None:
        """A new outlook or pin needs no new comparison, even if the last one is some weeks old."""
        self.session.run_study(weekly=self.only_assumptions_changed)
