"""The report: the signed page and its appendices, the same figures for a workbook, and issuing."""

from collections.abc import Sequence

from wcdesk.analysis.return_flow.forecast_table import FORECAST_FIELDS, forecast_rows, readable
from wcdesk.analysis.return_flow.issuing import draft
from wcdesk.model.issued import Issue
from wcdesk.model.language import _, date_span, short_date
from wcdesk.model.project import Project, ProjectFile
from wcdesk.reports.appendix import Appendix
from wcdesk.reports.document.blocks import Block, Column, Heading, Table, Text, Title, unfolded
from wcdesk.reports.document.frozen import pack, unpack
from wcdesk.reports.framing import numbered_appendices, title_block
from wcdesk.reports.return_flow.briefing import Briefing
from wcdesk.reports.return_flow.grid import every_line, grid_table
from wcdesk.reports.return_flow.issued import history_table
from wcdesk.reports.return_flow.signed_page import signed_page


def report_title(project: Project) -> str:
    return project.office.title or _("Weekly sewage discharge outlook")


def alerts_of(file: ProjectFile, appendices: Sequence[Appendix]) -> list[str]:
    return [alert for appendix in appendices if appendix.alerts for alert in appendix.alerts(file)]


def _title(briefing: Briefing, standing: str) -> Title:
    project, text, data_to = briefing.project, report_title(briefing.project), ""
    footer = [_("Backtest with observed rain")] if project.settings.observed_rain else []
    if briefing.forecast:
        days, data_to = briefing.forecast.days, short_date(briefing.cutoff)
        footer.append(f"{text} {date_span(days[0].day, days[-1].day)}")
    return title_block(project, text, data_to, True, standing, footer)


def _forecast_table(file: ProjectFile) -> Table:
    columns = [Column(_(field.heading), field.decimals) for field in FORECAST_FIELDS.values()]
    return Table(_("Forecasts"), columns, list(readable(forecast_rows(file), FORECAST_FIELDS)), _("㎥/d"))


class Report:
    """Built once, and then shown, issued or exported. It has those appendices that the office has chosen."""

    def __init__(self, file: ProjectFile, appendices: Sequence[Appendix]) -> None:
        self.file, self.briefing = file, Briefing(file)
        self._page = signed_page(self.briefing, alerts_of(self.briefing.file, appendices))
        chosen = (appendix for appendix in appendices if appendix.id in file.project.office.appendices)
        self._sections = [(appendix, blocks) for appendix in chosen if (blocks := self._section(appendix))]

    def _section(self, appendix: Appendix) -> list[Block]:
        return appendix.blocks(self.briefing if appendix.id == "days" else self.briefing.file)

    def draft(self) -> list[Block]:
        return self._blocks(_("Draft, not issued"))

    def issued(self) -> tuple[ProjectFile, list[Block]]:
        """The file with this report frozen under the next number, unless it reads as the last one did."""
        file, new = self.file, draft(self.file.project, self.briefing.results)
        if new is None:
            return file, self.draft()
        last = max(file.issued, key=lambda issue: issue.number or 0, default=new)
        number = last.number or 0
        if (report := pack(self._numbered(number))) != last.report:
            report = pack(self._numbered(number + 1))
            file = file.but(issued=(*file.issued, new.but(number=number + 1, report=report)))
        return file, unpack(report)  # Freezing rounds the charts, and the first print must be as later ones.

    def workbook(self, issued: Sequence[Issue]) -> list[Block]:
        """The signed page's text, then tables with one figure to a cell."""
        briefing = self.briefing
        blocks: list[Block] = [_title(briefing, "")]
        blocks += [block for block in self._page if isinstance(block, Heading | Text)]
        if briefing.forecast:
            blocks += [_forecast_table(briefing.file), grid_table(every_line(briefing))]
        if issued:
            blocks.append(history_table(issued, briefing.scorer))
        for appendix, section in self._sections:
            if appendix.id not in ("days", "plants"):  # Their forecasts are all in the first table.
                blocks += [Heading(_(appendix.title)), *unfolded(section)]
        return blocks

    def _numbered(self, number: int) -> list[Block]:
        return self._blocks(_("No. {number}", number=number))

    def _blocks(self, standing: str) -> list[Block]:
        sections = {appendix.title: blocks for appendix, blocks in self._sections}
        return [_title(self.briefing, standing), *self._page, *numbered_appendices(sections)]
