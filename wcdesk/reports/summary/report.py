"""The monthly summary: each of its sections alone, and the whole report."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Self

from wcdesk.analysis.return_flow.balance.ledger import Ledger, ledger_of, screened
from wcdesk.analysis.return_flow.balance.periods import Period, whole_month, year_to
from wcdesk.analysis.work import Work
from wcdesk.model.language import N_, _, long_date
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.results import NodeResults
from wcdesk.model.series import after
from wcdesk.reports.document.blocks import Block, Heading, PageBreak, Text, Title
from wcdesk.reports.return_flow.periods import months_of, period_name, plain_date, years_of
from wcdesk.reports.summary.volumes import months_of_year, signed_page

if TYPE_CHECKING:
    from wcdesk.analysis.return_flow.balance.outlook import Outlook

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


def title_block(project: Project, text: str, last_day: date, signed: bool = False) -> Title:
    office, prepared = project.office, _("Prepared on {day}", day=long_date(date.today()))
    about = [office.name or project.name, prepared, _("Data to {day}", day=plain_date(last_day))]
    footer = [_("Simulated data") if project.simulated else "", text, office.name]
    approvers = office.approvers if signed else ()
    return Title(text, " · ".join(filter(None, about)), approvers, " · ".join(filter(None, footer)))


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
    def outlook(self) -> "Outlook":
        from wcdesk.analysis.return_flow.balance.outlook import Outlook

        return Outlook(self.ledger)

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

    def section(self, key: str, selection: Selection) -> list[Block]:
        """Its conclusion comes first."""
        ledger, period = self.ledger, self.period(selection)
        match key:
            case "month":
                return signed_page(ledger, period)
            case "year":
                return months_of_year(ledger, period.last)
            case "outlook":
                from wcdesk.reports.summary.outlook import outlook_blocks

                return outlook_blocks(self.outlook, selection.quantity, selection.point)
            case "extraneous":
                from wcdesk.reports.summary.extraneous import extraneous_blocks

                return extraneous_blocks(ledger, selection.point)
        from wcdesk.reports.summary.handover import handover_blocks

        return handover_blocks(self.file, ledger.results)

    def name(self, key: str, selection: Selection) -> str:
        if key == "month":
            return _("Sewage volumes, {period}", period=period_name(self.period(selection)))
        return _(SECTIONS[key])

    def document(self, key: str, selection: Selection) -> list[Block]:
        project = self.file.project
        title = title_block(project, self.name(key, selection), self.ledger.span.last, key != "handover")
        conclusion, *rest = self.section(key, selection)
        simulated = [Text(_("Simulated data: no real facility is described."), "warning")]
        return [title, conclusion, *(simulated if project.simulated else []), *rest]

    def report(self, selection: Selection, river: Period | None = None) -> list[Block]:
        """The signed page and its appendices. `river` is the water balance's period, if not the last year."""
        from wcdesk.reports.return_flow.balance import balance_blocks

        appendices = {
            _(SECTIONS[key]): self.section(key, selection) for key in ("year", "outlook", "extraneous")
        }
        river = river or year_to(self.period(selection).last)
        appendices[_("Water balance")] = balance_blocks(self.file, self.ledger, river, with_split=False)
        blocks = self.document("month", selection)
        for number, (name, section) in enumerate(appendices.items(), 1):
            blocks += [PageBreak(), Heading(_("Appendix {number}. {name}", number=number, name=name))]
            blocks += [replace(block, level=2) if isinstance(block, Heading) else block for block in section]
        return blocks
