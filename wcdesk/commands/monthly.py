"""`wcdesk monthly`: totals and estimates from bills and monthly records."""

from pathlib import Path

import click

from wcdesk.commands.shared import PATH, out_option, warn, working
from wcdesk.model.language import N_, _
from wcdesk.model.problem import refusal
from wcdesk.model.studies.monthly import LAG_NAMES, METHOD_NAMES, SUBJECT_NAMES, Method, Subject
from wcdesk.storage.atomic import replacing_together


@click.command()
@click.argument("files", type=PATH, nargs=-1, required=True)
@click.option(
    "--data",
    "subject",
    type=click.Choice(list(SUBJECT_NAMES)),
    help=_("Which records of the project to use. Default: the first kind that it holds."),
)
@click.option(
    "--method",
    type=click.Choice(list(METHOD_NAMES)),
    help=_("history (the default) uses each site's other years; normal uses one year at a time."),
)
@click.option(
    "--outlook",
    is_flag=True,
    help=_("Estimate to the end of next year. This is always done for a project's points."),
)
@click.option("--daily-means", is_flag=True, help=_("The values are means per day, not monthly totals."))
@click.option(
    "--reading-lag",
    type=click.Choice(list(map(str, LAG_NAMES))),
    help=_("For bills without dates: the days from the reading to the end of the billed month."),
)
@click.option("--supply", type=PATH, help=_("Daily or monthly supply, for the revenue-water ratio."))
@click.option("--score", is_flag=True, help=_("Hide known months and score the methods on them."))
@out_option
def command(
    files: tuple[Path, ...],
    subject: Subject | None,
    method: Method | None,
    outlook: bool,
    daily_means: bool,
    reading_lag: str | None,
    supply: Path | None,
    score: bool,
    out: Path,
) -> None:
    with working(warm="wcdesk.analysis.monthly.completion") as work:
        from wcdesk.analysis.monthly.study import completed, subjects
        from wcdesk.analysis.return_flow.balance.recorded_months import days_of_recorded_months
        from wcdesk.commands.inputs import opened
        from wcdesk.reports.document.csv_file import write_csv
        from wcdesk.reports.monthly.exports import EXPORTS

        file = opened(files, expected="monthly", answers={"basis": "day"} if daily_means else {})
        study = file.project.monthly
        study = study.but(method=method or study.method, outlook=outlook or study.outlook)
        if reading_lag:
            study = study.but(reading_lag=int(reading_lag))
        if supply:
            sites = opened([supply], expected="monthly", answers={"part": "sites"}).project.monthly.sites
            study, subject = study.but(sites=sites, supplies=sites.names), "bills"
        file = file.but(project=file.project.but(monthly=study))
        present = [each for each in subjects(file.project) if subject in (None, each)]
        if not present:
            raise refusal("no-monthly", N_("The project has no such records. Import them first."))
        results = completed(file, present[0], days_of_recorded_months, work, score)
    file = file.but(results=file.results.but(monthly=results))
    with replacing_together(out) as drafts:
        for name, export in EXPORTS.items():
            if (table := export(file, present[0])) is not None:
                write_csv(table, drafts / name)
    warn(results[present[0]].problems)
