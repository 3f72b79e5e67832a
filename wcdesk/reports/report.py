"""The report: the signed page and its appendices, the same figures for a workbook, and issuing."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from wcdesk.analysis.return_flow.issuing import draft, same_forecast
from wcdesk.analysis.return_flow.measured import current_results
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


def _title(briefing: Briefing) -> Title:
    project, text = briefing.project, _("Return-flow forecast")
    about = [project.office.name, project.name, _("Prepared on {day}", day=long_date(date.today()))]
    footer = [
        _("Simulated data") * project.simulated,
        _("Backtest with observed rain") * project.settings.observed_rain,
        f"{text} {period(briefing.forecast.days)}" if briefing.forecast else text,
        project.office.name,
    ]
    return Title(
        text, " · ".join(filter(None, about)), project.office.approvers, " · ".join(filter(None, footer))
    )


def _sections(briefing: Briefing, appendices: Sequence[Appendix]) -> list[tuple[Appendix, list[Block]]]:
    file = briefing.file.but(results=briefing.file.results.but(nodes=briefing.results))
    chosen = (appendix for appendix in appendices if appendix.id in file.project.office.appendices)
    return [(appendix, blocks) for appendix in chosen if (blocks := appendix.blocks(file))]


def report_blocks(file: ProjectFile, appendices: Sequence[Appendix]) -> list[Block]:
    """With those of the appendices that the office has chosen."""
    briefing = Briefing(file)
    every = [_title(briefing), *signed_page(briefing)]
    for number, (appendix, blocks) in enumerate(_sections(briefing, appendices), 1):
        heading = _("Appendix {number}. {name}", number=number, name=_(appendix.title))
        every += [PageBreak(), Heading(heading)]
        every += [replace(block, level=2) if isinstance(block, Heading) else block for block in blocks]
    return every


def issue_report(
    file: ProjectFile, appendices: Sequence[Appendix], printed: Sequence[Block] | None = None
) -> ProjectFile:
    """With the current forecast and its report frozen, or the same file if there is nothing new to issue.

    A report that is `printed` may be signed, so it is kept if it differs at all from the last one issued.
    """
    new = draft(file.project, current_results(file.project, file.results.nodes))
    last = file.issued[-1] if file.issued else None
    if new is None or (last and printed is None and same_forecast(last, new)):
        return file
    report = pack(printed or report_blocks(file, appendices))
    return file if last and last.report == report else file.but(issued=(*file.issued, new.but(report=report)))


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


def workbook_blocks(file: ProjectFile, appendices: Sequence[Appendix]) -> list[Block]:
    """The signed page's text, then tables with one figure to a cell."""
    briefing = Briefing(file)
    blocks: list[Block] = [_title(briefing)]
    blocks += [block for block in signed_page(briefing) if isinstance(block, Heading | Text)]
    if briefing.forecast:
        state = state_table([briefing.total, *briefing.plants], with_total=True)
        blocks += [_forecast_table(briefing), replace(state, title=_("Present state"))]
    if file.issued:
        blocks.append(history_table(file.issued, briefing.scorer))
    # The forecasts of that appendix are all in the first table.
    for appendix, section in _sections(briefing, [each for each in appendices if each.id != "plants"]):
        blocks += [Heading(_(appendix.title)), *unfolded(section)]
    return blocks
