"""`wcdesk monthly`: complete monthly usage."""

from pathlib import Path

import click

from wcdesk.commands.shared import PATH, out_option, warn, working
from wcdesk.model.language import _
from wcdesk.model.studies.monthly import METHOD_NAMES, Method, MonthlyStudy


@click.command()
@click.argument("file", type=PATH)
@click.option(
    "--method",
    type=click.Choice(list(METHOD_NAMES)),
    default="history",
    help=_("history (the default) uses each site's other years; normal uses one year at a time."),
)
@click.option(
    "--outlook", is_flag=True, help=_("Go on to the end of next year. A saved project always does.")
)
@click.option("--daily-means", is_flag=True, help=_("The values are means per day, not monthly totals."))
@out_option
def command(file: Path, method: Method, outlook: bool, daily_means: bool, out: Path) -> None:
    with working(warm="wcdesk.analysis.monthly.completion") as work:
        from wcdesk.analysis.monthly.completion import complete
        from wcdesk.reports.monthly import write_months, write_years
        from wcdesk.storage.importing.records.monthly import from_nodes, read_monthly
        from wcdesk.storage.project import project_file

        study = MonthlyStudy(method=method, outlook=outlook)
        if project_file.is_project(file):
            saved = project_file.load(file)
            study = from_nodes(study.but(outlook=True), saved.project, saved.results.nodes)
        else:
            study = read_monthly(study, file)
        out.mkdir(parents=True, exist_ok=True)
        result = complete(study.but(daily_means=daily_means or study.daily_means), work)
    write_months(study.records, result, out / "monthly.csv")
    write_years(study.records, result, out / "yearly.csv")
    warn([*study.records.problems, *result.problems])
