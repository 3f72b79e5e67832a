"""The diagnostics page: a record's character, and the lag from supply to discharge."""

from typing import Any

from wcdesk.controllers.pages.tabbed import TabbedController
from wcdesk.controllers.session import Session
from wcdesk.model.language import N_, _
from wcdesk.model.settings import MAX_LAG
from wcdesk.model.studies.diagnostics import MIN_TRAINING_DAYS, Diagnostics
from wcdesk.reports.document.blocks import Block, Text
from wcdesk.reports.return_flow import diagnostics as report
from wcdesk.reports.return_flow.conclusions import diagnostics_conclusion
from wcdesk.reports.return_flow.diagnostics import SupplyLag
from wcdesk.views.form import Choice
from wcdesk.views.pages.tabbed import TabbedPage


class DiagnosticsController(TabbedController):
    picks = ("discharge", "supply")

    def __init__(self, session: Session) -> None:
        tabs = {
            "lags": _("Supply lag (CCF)"),
            "parts": _("Trend and week (STL)"),
            "memory": _("Stationarity, ACF, PACF"),
            "order": _("SARIMA model"),
            "points": _("All points"),
        }
        super().__init__(session, TabbedPage(_("Diagnostics"), tabs))
        self._link: SupplyLag | None = None

    def is_stale(self) -> bool:
        """A supply point's page shows lags, which are in the plants' results."""
        return super().is_stale() or any(link.plant.id in self.session.stale for link in self._links())

    def choose(self, key: str, value: Any) -> None:
        if key != "set_lag" or self._link is None:
            super().choose(key, value)
            return
        plant = self.session.project.node(self._link.plant.id)
        lags = {**plant.lags, self._link.lag.supply: value}
        kept = {supply: lag for supply, lag in lags.items() if lag is not None}
        self.session.edit_node(_("Set a lag"), plant.but(lags=kept))

    def refresh(self) -> None:
        view, found, links = self.view, self.result.diagnostics, self._links()
        view.tabs.setTabVisible(0, bool(self.session.project.included("supply")))
        view.show_problems(self.result.problems(self.node.name))
        if found:
            view.show_conclusion(diagnostics_conclusion(self.node, found, links))
        elif self.result.failure:
            view.show_conclusion(_("This record could not be diagnosed. The reason is below."))
        else:
            text = N_(
                "Diagnostics need a year of record and {needed} usable training days. A forecast does not."
            )
            view.show_conclusion(_(text, needed=MIN_TRAINING_DAYS))
        options: list[Choice] = []
        if view.tabs.key == "points":
            blocks = self._all_points()
        elif view.tabs.key == "lags" and links:
            options, blocks = self._lags(links)
        else:
            blocks = self._record(found) if found else []
        view.show_options(options)
        view.document.show_blocks(blocks)

    def _links(self) -> list[SupplyLag]:
        node, links = self.node.id, report.links(self.session.project, self.session.results.nodes)
        return [link for link in links if node in (link.plant.id, link.lag.supply)]

    def _lags(self, links: list[SupplyLag]) -> tuple[list[Choice], list[Block]]:
        pairs = {(link.lag.supply, link.plant.id): link for link in links}
        pair = self.looked_at("link", list(pairs))
        self._link = link = pairs[pair]
        names = {pair: f"{link.supply} → {link.plant.name}" for pair, link in pairs.items()}
        lags = {None: _("Automatic (recommended)")} | {n: _("{lag} d", lag=n) for n in range(MAX_LAG + 1)}
        options = [
            Choice("link", _("Supply and plant"), pair, names),
            Choice("set_lag", _("Lag in use"), link.plant.lags.get(link.lag.supply), lags),
        ]
        reading = (
            _("No bar passes the limit of chance, so no lag is significant for this pair.")
            if link.lag.found is None
            else _(
                "The bar at {lag} d passes the limit of chance, so that lag is significant.",
                lag=link.lag.found,
            )
        )
        caution = _("Go by the left chart: a shared season or week also raises the raw correlation.")
        return options, [
            report.lag_charts(link.lag),
            Text(f"{reading} {caution}", "note"),
            report.lag_table(links),
        ]

    def _record(self, found: Diagnostics) -> list[Block]:
        match self.view.tabs.key:
            case "parts":
                return report.decomposition_charts(found.decomposition)
            case "memory":
                note = _(
                    "A stationary record keeps its level. One that drifts is modelled by its daily change."
                )
                table = report.stationarity_table([(self.node, found)])
                return [table, Text(note, "note"), report.autocorrelation_charts(found)]
            case "order":
                note = _(
                    "A lower AIC is a better fit. Among the best five, models with a Ljung-Box p of 0.05 "
                    "or more come first, and the simplest within 2 of their best AIC is chosen."
                )
                return [Text(note, "note"), report.candidate_table(self.node, found)]
        return [Text(_("There is no lag to show. Link a supply point and a plant in the system diagram."))]

    def _all_points(self) -> list[Block]:
        current, warning = self.current_results()
        return [*warning, *report.tables(self.session.project, current)]
