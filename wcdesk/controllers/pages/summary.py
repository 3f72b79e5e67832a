"""The monthly summary's page."""

from dataclasses import replace
from typing import Any, NamedTuple

from wcdesk.analysis.work import Work
from wcdesk.controllers.pages.prepared import Prepared
from wcdesk.controllers.pages.volumes import VolumesController
from wcdesk.controllers.printout import Destination, to_file, to_printer
from wcdesk.controllers.session import Session
from wcdesk.model.language import _, translated
from wcdesk.model.project import ProjectFile
from wcdesk.model.quantities import quantity_name
from wcdesk.reports.document.blocks import Block
from wcdesk.reports.return_flow.periods import period_name
from wcdesk.reports.summary.report import SECTIONS, Selection, Summary
from wcdesk.views.form import Choice
from wcdesk.views.pages.tabbed import TabbedPage
from wcdesk.views.widgets import button


class Section(NamedTuple):
    blocks: list[Block]
    choices: list[Choice]
    name: str = ""
    report_name: str = ""


def _choices(summary: Summary, tab: str, selection: Selection) -> list[Choice]:
    if tab in ("month", "year"):
        periods = {period: period_name(period) for period in summary.periods}
        return [Choice("period", _("Period"), summary.chosen(selection), periods)]
    if tab == "handover":
        return []
    flows = summary.ledger.flows
    shown = flows[selection.quantity if tab == "outlook" else "discharge"]
    points = {"": _("Total")} | {flow.node.id: flow.node.name for flow in shown}
    point = Choice("point", _("Chart"), selection.point if selection.point in points else "", points)
    quantities = {key: quantity_name(key) for key in flows if flows[key]}
    return (
        [Choice("quantity", _("Quantity"), selection.quantity, quantities), point]
        if tab == "outlook"
        else [point]
    )


class SummaryController(VolumesController):
    def __init__(self, session: Session) -> None:
        self.view = view = TabbedPage(_("Monthly summary"), translated(SECTIONS))
        super().__init__(session, view)
        self._selection, self._last = Selection(), Section([], [])
        self._section = self.wait_for(
            Prepared(session, self._prepare, lambda: (view.tabs.key, self._selection), during_runs=False)
        )
        self.buttons = (
            button(
                _("Print this tab…"), lambda: self._send_tab(to_printer(view, self._last.name)), "primary"
            ),
            button(_("Save this tab…"), lambda: self._send_tab(to_file(session, view, self._last.name))),
            button(_("Save the whole report…"), self._save_report),
        )
        view.add_tools(*self.buttons)
        view.tabs.currentChanged.connect(lambda: self.invalidate())
        view.option_edited.connect(self._choose)
        session.replaced.connect(self._forget)

    def _prepare(self, file: ProjectFile, work: Work, tab: str, selection: Selection) -> Section:
        if (summary := self.summary_of(file, work)) is None:
            return Section([], [])
        names = summary.name(tab, selection), summary.name("month", selection)
        return Section(summary.section(tab, selection, work), _choices(summary, tab, selection), *names)

    def refresh(self) -> None:
        section = self._section.content
        for each in self.buttons:
            each.setEnabled(bool(section and section.blocks))
        if section:
            self._last = section
            self.view.show_options(section.choices)
        self.show_blocks(self.view.document, section.blocks if section else None)

    def _send_tab(self, destination: Destination | None) -> None:
        tab, selection = self.view.tabs.key, self._selection
        self.send(destination, lambda summary: summary.document(tab, selection))

    def _save_report(self) -> None:
        selection = self._selection
        self.send(
            to_file(self.session, self.view, self._last.report_name),
            lambda summary: summary.report(selection),
        )

    def _choose(self, key: str, value: Any) -> None:
        self._selection = replace(self._selection, **{key: value})
        self.invalidate()

    def _forget(self) -> None:
        self._selection = Selection()
