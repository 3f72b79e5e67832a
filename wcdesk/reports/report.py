"""The report: the signed page and its appendices, the same figures for a workbook, and issuing."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from wcdesk.analysis.return_flow.issuing import draft
from wcdesk.model.issued import Issue
from wcdesk.model.language import _, long_date
from wcdesk.model.project import ProjectFile
from wcdesk.model.studies.forecast import SCENARIO_NAMES, VERDICT_NAMES
from wcdesk.reports.appendix import Appendix
from wcdesk.reports.document.blocks import (
    Block,
    Cell,
    Column,
    Heading,
    PageBreak,
    Table,
    Text,
    Title,
    unfolded,
)
from wcdesk.reports.document.frozen import pack
from wcdesk.reports.return_flow.briefing import Briefing
from wcdesk.reports.return_flow.issued import history_table
from wcdesk.reports.return_flow.signed_page import period, signed_page, state_table


def _title(briefing: Briefing, standing: str) -> Title:
    project, text = briefing.project, _("Return-flow forecast")
    about = [standing, project.office.name, project.name, _("Prepared on {day}", day=long_date(date.today()))]
    footer = [
        _("Simulated data") * project.simulated,
        _("Backtest with observed rain") * project.settings.observed_rain,
        f"{text} {period(briefing.forecast.days)}" if briefing.forecast else text,
        project.office.name,
        standing,
    ]
    return Title(
        text, " · ".join(filter(None, about)), project.office.approvers, " · ".join(filter(None, footer))
    )


def _forecast_table(briefing: Briefing) -> Table:
    """A row for each plant, scenario and day, for sorting and pivoting."""
    forecast = briefing.forecast
    assert forecast is not None
    headings = [_("Plant"), _("Scenario"), _("Date"), _("Lead (days)"), _("Forecast value")]
    headings += [
        _("80% range\nlow"),
        _("80% range\nhigh"),
        _("95% range\nlow"),
        _("95% range\nhigh"),
        _("Grade"),
    ]
    named = [
        (_("Total"), forecast.scenarios),
        *((plant.name, study.scenarios) for plant, study in forecast.plants),
    ]
    rows: list[list[Cell]] = [
        [
            *(name, _(SCENARIO_NAMES[kind]), day.day, day.lead, day.value),
            *(day.lower80, day.upper80, day.lower95, day.upper95, _(VERDICT_NAMES[day.grade])),
        ]
        for kind in forecast.scenarios
        for name, scenarios in named
        for day in scenarios[kind].days
    ]
    return Table(_("Forecasts"), list(map(Column, headings)), rows, _("㎥/d"))


class Report:
    """Built once, and then shown, issued or exported. It has those appendices that the office has chosen."""

    def __init__(self, file: ProjectFile, appendices: Sequence[Appendix]) -> None:
        self.file, self.briefing = file, Briefing(file)
        self._page = signed_page(self.briefing)
        fitting = file.but(results=file.results.but(nodes=self.briefing.results))
        chosen = (appendix for appendix in appendices if appendix.id in file.project.office.appendices)
        self._sections = [(appendix, blocks) for appendix in chosen if (blocks := appendix.blocks(fitting))]

    def draft(self) -> list[Block]:
        return self._blocks(_("Draft, not issued"))

    def issued(self) -> tuple[ProjectFile, list[Block]]:
        """The file with this report frozen under the next number, unless it reads as the last one did."""
        file, new = self.file, draft(self.file.project, self.briefing.results)
        if new is None:
            return file, self.draft()
        last = max(file.issued, key=lambda issue: issue.number or 0, default=new)
        number = last.number or 0
        if pack(blocks := self._numbered(number)) == last.report:
            return file, blocks
        blocks = self._numbered(number + 1)
        return file.but(issued=(*file.issued, new.but(number=number + 1, report=pack(blocks)))), blocks

    def workbook(self, issued: Sequence[Issue]) -> list[Block]:
        """The signed page's text, then tables with one figure to a cell."""
        briefing = self.briefing
        blocks: list[Block] = [_title(briefing, "")]
        blocks += [block for block in self._page if isinstance(block, Heading | Text)]
        if briefing.forecast:
            state = state_table([briefing.total, *briefing.plants], with_total=True)
            blocks += [_forecast_table(briefing), replace(state, title=_("Present state"))]
        if issued:
            blocks.append(history_table(issued, briefing.scorer))
        for appendix, section in self._sections:
            if appendix.id != "plants":  # Its forecasts are all in the first table.
                blocks += [Heading(_(appendix.title)), *unfolded(section)]
        return blocks

    def _numbered(self, number: int) -> list[Block]:
        return self._blocks(_("No. {number}", number=number))

    def _blocks(self, standing: str) -> list[Block]:
        every = [_title(self.briefing, standing), *self._page]
        for number, (appendix, blocks) in enumerate(self._sections, 1):
            heading = _("Appendix {number}. {name}", number=number, name=_(appendix.title))
            every += [PageBreak(), Heading(heading)]
            every += [replace(block, level=2) if isinstance(block, Heading) else block for block in blocks]
        return every
