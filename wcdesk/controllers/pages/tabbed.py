"""What the diagnostics, comparison and forecast pages share."""

from typing import Any

from wcdesk.controllers.pages.page import PageController
from wcdesk.controllers.session import Session
from wcdesk.model.language import _
from wcdesk.model.results import NodeResults
from wcdesk.reports.document.blocks import Block, Text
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

    def current_results(self) -> tuple[NodeResults, list[Block]]:
        """Those that are not stale, and a warning if any is."""
        results = self.session.results.nodes
        kept = {node: result for node, result in results.items() if node not in self.session.stale}
        warning = Text(_("Points whose results are out of date are left out."), "warning")
        return kept, [warning] if len(kept) < len(results) else []

    def run(self) -> None:
        """A new outlook or pin needs no new comparison, even if the last one is some weeks old."""
        self.session.run_study(weekly=None)
