"""The monthly summary: each of its sections alone, and the whole report."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Self

from wcdesk.analysis.return_flow.balance.ledger import Ledger, ledger_of, screened
from wcdesk.analysis.return_flow.balance.periods import Period, whole_month, year_to
from wcdesk.analysis.work import Work
from wcdesk.model.language import N_, _, plain_date
from wcdesk.model.project import ProjectFile
from wcdesk.model.results import NodeResults
from wcdesk.model.series import after
from wcdesk.reports.document.blocks import Block, Title
from wcdesk.reports.framing import numbered_appendices, simulated_warning, title_block
from wcdesk.reports.return_flow.balance import balance_blocks
from wcdesk.reports.return_flow.periods import months_of, period_name, years_of
from wcdesk.reports.summary.handover import handover_blocks
from wcdesk.reports.summary.volumes import months_of_year, period_page

if TYPE_CHECKING:
    from wcdesk.analysis.return_flow.balance.outlook import VolumeOutlook

SECTIONS = {
    "month": N_("Recorded volumes"),
    "year": N_("Month by month"),
    "outlook": N_("Outlook for next year"),
    "extraneous": N_("Extraneous water"),
    "handover": N_("Handover sheet"),
}


@dataclass(frozen=True)
class Selection:
    """What the user has chosen to look at."""

    period: Period | None = None
    """A whole month or year. None is the latest whole month."""
    quantity: str = "discharge"
    point: str = ""
    """The id of the point that charts show; empty for the total."""


class Summary:
    """Sections import their libraries when first asked for, as the signed page needs none of them."""

    def __init__(self, file: ProjectFile, ledger: Ledger) -> None:
        self.file, self.ledger = file, ledger

    @classmethod
    def of(cls, file: ProjectFile, work: Work, earlier: NodeResults | None = None) -> Self | None:
        """None if no plant has data. `earlier` screenings are reused where they still fit."""
        ledger = ledger_of(file.project, screened(file.project, work, file.results.nodes, earlier or {}))
        return cls(file, ledger) if ledger else None

    @cached_property
    def outlook(self) -> "VolumeOutlook":
        from wcdesk.analysis.return_flow.balance.outlook import VolumeOutlook

        return VolumeOutlook(self.ledger)

    @property
    def periods(self) -> list[Period]:
        """Each year and then its months, newest first."""
        span, periods = self.ledger.span, []
        for year in reversed(years_of(span)):
            periods += [year, *reversed(months_of(year.within(span)))]
        return periods

    def chosen(self, selection: Selection) -> Period:
        if selection.period and selection.period in self.periods:
            return selection.period
        span = self.ledger.span
        last = max(after(after(span.last, 1).replace(day=1), -1), span.first)
        return whole_month(last.year, last.month)

    def period(self, selection: Selection) -> Period:
        """As much of the chosen one as has passed."""
        return self.chosen(selection).within(Period(date.min, self.ledger.span.last))

    def section(self, key: str, selection: Selection, work: Work = Work()) -> list[Block]:
        """Its conclusion comes first."""
        ledger, period = self.ledger, self.period(selection)
        match key:
            case "month":
                return period_page(ledger, period)
            case "year":
                return months_of_year(ledger, period.last)
            case "outlook":
                from wcdesk.reports.summary.outlook import outlook_blocks

                self.outlook.project(ledger.flows[selection.quantity], work)
                return outlook_blocks(self.outlook, selection.quantity, selection.point)
            case "extraneous":
                from wcdesk.reports.summary.extraneous import extraneous_blocks

                ledger.fit_responses(ledger.plants, work)
                return extraneous_blocks(ledger, selection.point)
        return handover_blocks(self.file, ledger.results)

    def name(self, key: str, selection: Selection) -> str:
        if key == "month":
            return _("Sewage volumes, {period}", period=period_name(self.period(selection)))
        return _(SECTIONS[key])

    def document(self, key: str, selection: Selection) -> list[Block]:
        title = self.title(self.name(key, selection), signed=key != "handover")
        conclusion, *rest = self.section(key, selection)
        return [title, conclusion, *simulated_warning(self.file.project), *rest]

    def title(self, text: str, signed: bool = False) -> Title:
        return title_block(self.file.project, text, plain_date(self.ledger.span.last), signed)

    def report(self, selection: Selection, river: Period | None = None) -> list[Block]:
        """The signed page and its appendices. `river` is the water balance's period, if not the last year."""
        sections = {SECTIONS[key]: self.section(key, selection) for key in ("year", "outlook", "extraneous")}
        river = river or year_to(self.period(selection).last)
        sections[N_("Water balance")] = balance_blocks(self.file, self.ledger, river, with_split=False)
        return [*self.document("month", selection), *numbered_appendices(sections)]
