"""`wcdesk summary`: recorded volumes, the outlook, extraneous water, the balance and the handover sheet."""

from datetime import datetime
from pathlib import Path

import click

from wcdesk.commands.shared import DATE, PATH, format_option, out_option, set_aside_reports, working
from wcdesk.model.language import N_, _
from wcdesk.model.problem import refusal
from wcdesk.storage.atomic import replacing_together

MANY_POINTS = 8
"""Fewer do not repay the start of worker processes."""


@click.command()
@click.argument("files", type=PATH, nargs=-1, required=True, metavar="PROJECT [FILES]...")
@click.option(
    "--month",
    type=click.DateTime(["%Y-%m"]),
    metavar="YYYY-MM",
    help=_("The month to report. The default is the latest whole one."),
)
@click.option(
    "--year", type=click.IntRange(1900, 2999), metavar="YYYY", help=_("Report a year instead of a month.")
)
@click.option(
    "--river",
    type=DATE,
    nargs=2,
    metavar="FIRST LAST",
    help=_("The days of the river manager's figures, as YYYY-MM-DD. The default is the year to that month."),
)
@format_option
@out_option
def command(
    files: tuple[Path, ...],
    month: datetime | None,
    year: int | None,
    river: tuple[datetime, datetime] | None,
    formats: tuple[str, ...],
    out: Path,
) -> None:
    if month and year:
        raise click.UsageError(_("Give --month or --year, not both."))
    from wcdesk.analysis.return_flow.balance.periods import Period, whole_month, whole_year
    from wcdesk.commands.inputs import opened
    from wcdesk.reports.document.csv_file import write_csv
    from wcdesk.reports.return_flow.periods import span_text
    from wcdesk.reports.summary.exports import monthly_volumes, yearly_outlook
    from wcdesk.reports.summary.report import Selection, Summary
    from wcdesk.views.printing.files import write_document

    file, formats = opened(files), formats or ("pdf",)
    selection = Selection(
        whole_month(month.year, month.month) if month else whole_year(year) if year else None
    )
    days = Period(*sorted(day.date() for day in river)) if river else None
    many = len(file.project.included("discharge", "supply")) >= MANY_POINTS
    with working(warm="wcdesk.analysis.return_flow.balance.outlook", parallel=many) as work:
        if (summary := Summary.of(file, work)) is None:
            raise refusal("no-volumes", N_("No discharge point has data up to the data cut-off."))
        span = summary.ledger.span
        for period in filter(None, (selection.period, days)):
            if period.within(span).days < 1:
                message = N_("There is no data for {period}. The records cover {span}.")
                raise refusal("no-period", message, period=span_text(period), span=span_text(span))
        summary.outlook.project([flow for flows in summary.ledger.flows.values() for flow in flows], work)

    documents = {
        "summary": summary.report(selection, days),
        "handover": summary.document("handover", selection),
    }
    with replacing_together(out) as drafts:
        write_csv(monthly_volumes(summary.outlook), drafts / "volumes.csv")
        write_csv(yearly_outlook(summary.outlook), drafts / "outlook.csv")
        write_document(documents["summary"], drafts / "summary.xlsx")
        for name, blocks in documents.items():
            for suffix in formats:
                write_document(blocks, drafts / f"{name}.{suffix}")
    for name in documents:
        set_aside_reports(out, name, formats)
