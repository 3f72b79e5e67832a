"""`wcdesk fill`: fill the gaps in meter readings, add them up and find leaks."""

from datetime import datetime
from pathlib import Path

import click

from wcdesk.analysis.stats import neural
from wcdesk.commands.shared import DATE, PATH, out_option, warn, working
from wcdesk.model.language import N_, _
from wcdesk.model.mapping import MEASURE_NAMES, Measure
from wcdesk.model.problem import refusal
from wcdesk.model.project import ProjectFile
from wcdesk.model.studies.meters import METHOD_NAMES, SCOPE_NAMES, Method, Scope
from wcdesk.storage.atomic import replacing_together


@click.command()
@click.argument("files", type=PATH, nargs=-1, required=True)
@click.option("--temperature", type=PATH, help=_("A file of hourly or daily air temperatures."))
@click.option("--groups", type=PATH, help=_("A table with the columns meter and group."))
@click.option(
    "--method",
    type=click.Choice(list(METHOD_NAMES), case_sensitive=False),
    help=_("The default picks the best for each meter. LSTM and GRU need PyTorch."),
)
@click.option(
    "--networks",
    type=click.Choice(list(SCOPE_NAMES)),
    help=_("Train one network for each group (the default) or for each meter."),
)
@click.option(
    "--measure",
    type=click.Choice(list(MEASURE_NAMES)),
    help=_("What the readings are, if the guess from the file is wrong."),
)
@click.option("--compare", is_flag=True, help=_("Also compare all methods, in comparison.csv."))
@click.option("--since", type=DATE, help=_("Write only this day and later ones, as YYYY-MM-DD."))
@out_option
def command(
    files: tuple[Path, ...],
    temperature: Path | None,
    groups: Path | None,
    method: Method | None,
    networks: Scope | None,
    measure: Measure | None,
    compare: bool,
    since: datetime | None,
    out: Path,
) -> None:
    with working(warm="wcdesk.analysis.meters.study") as work:
        from wcdesk.analysis.meters import comparison
        from wcdesk.analysis.meters.study import renewed
        from wcdesk.commands.inputs import opened
        from wcdesk.reports.meters.exports import WRITERS, Export, write_comparison

        def studied(file: ProjectFile) -> ProjectFile:
            saved = file.project.meters
            study = saved.but(method=method or saved.method, scope=networks or saved.scope)
            file = file.but(project=file.project.but(meters=study))
            return file.but(results=file.results.but(**renewed(file, work)))

        also = [
            (path, kind) for path, kind in ((temperature, "meter-weather"), (groups, "meter-groups")) if path
        ]
        file = opened(files, "meters", {"measure": measure} if measure else {}, also, then=studied)
        study, result = file.project.meters, file.results.meters
        if not (study.names and result):
            raise refusal("no-meters", N_("The project has no meter readings. Name a meter export after it."))
        with replacing_together(out) as drafts:
            for name, write in WRITERS.items():
                write(Export(study, result, since.date() if since else None, work), drafts / name)
            if compare:
                write_comparison(comparison.compare(study, work), drafts / "comparison.csv")
    warn([*result.problems, neural.NO_TORCH] if compare and not neural.available() else result.problems)
