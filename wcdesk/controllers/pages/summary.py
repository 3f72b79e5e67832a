"""The monthly summary's page."""

from dataclasses import replace
from typing import Any, NamedTuple

from wcdesk.controllers.pages.volumes import Document, VolumesController
from wcdesk.controllers.session import Session
from wcdesk.model.language import _
from wcdesk.model.project import ProjectFile
from wcdesk.model.quantities import quantity_name
from wcdesk.reports.document.blocks import Block
from wcdesk.reports.return_flow.periods import period_name
from wcdesk.reports.summary.report import SECTIONS, Selection, Summary
from wcdesk.views.form import Choice
from wcdesk.views.pages.summary import SummaryPage


class Section(NamedTuple):
    tab: str
    selection: Selection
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


class SummaryController(VolumesController[Section]):
    def __init__(self, session: Session) -> None:
        self.view = view = SummaryPage({key: _(name) for key, name in SECTIONS.items()})
        super().__init__(session, view)
        self._tab, self._selection = view.tabs.key, Selection()
        self._names = "", ""
        view.tabs.currentChanged.connect(self._turn)
        view.option_edited.connect(self._choose)
        view.print_button.clicked.connect(lambda: self.print(self._names[0], self._tab_document()))
        view.save_button.clicked.connect(lambda: self.save(self._names[0], self._tab_document()))
        view.report_button.clicked.connect(self._save_report)
        session.replaced.connect(self._forget)

    def prepare(self, file: ProjectFile) -> Section:
        tab, selection = self._tab, self._selection
        if (summary := self.summary_of(file)) is None:
            return Section(tab, selection, [], [])
        names = summary.name(tab, selection), summary.name("month", selection)
        return Section(
            tab, selection, summary.section(tab, selection), _choices(summary, tab, selection), *names
        )

    def fits_choices(self, content: Section) -> bool:
        return (content.tab, content.selection) == (self._tab, self._selection)

    def show(self, content: Section | None) -> None:
        view = self.view
        section = content if content and self.fits_choices(content) else None
        for button in view.buttons:
            button.setEnabled(section is not None and bool(section.blocks))
        if section:
            self._names = section.name, section.report_name
            view.show_options(section.choices)
        self.show_blocks(view.document, section.blocks if section else None)

    def _tab_document(self) -> Document:
        tab, selection = self._tab, self._selection
        return lambda summary: summary.document(tab, selection)

    def _save_report(self) -> None:
        selection = self._selection
        self.save(self._names[1], lambda summary: summary.report(selection))

    def _turn(self) -> None:
        self._tab, self._shown = self.view.tabs.key, None
        self.invalidate()

    def _choose(self, key: str, value: Any) -> None:
        self._selection = replace(self._selection, **{key: value})
        self.invalidate()

    def _forget(self) -> None:
        self._selection, self._prepared = Selection(), None
