"""`wcdesk fill`: fill the gaps in hourly meter readings."""

from pathlib import Path

import click

from wcdesk.analysis.stats import neural
from wcdesk.commands.shared import PATH, out_option, warn, working
from wcdesk.model.language import _
from wcdesk.model.mapping import MEASURE_NAMES, Measure
from wcdesk.model.studies.meters import METHOD_NAMES, SCOPE_NAMES, MeterStudy, Method, Scope


@click.command()
@click.argument("file", type=PATH)
@click.option("--temperature", type=PATH, help=_("A file of hourly or daily air temperatures."))
@click.option("--groups", type=PATH, help=_("A table with the columns meter and group."))
@click.option(
    "--method",
    type=click.Choice(list(METHOD_NAMES), case_sensitive=False),
    default="auto",
    help=_("The default picks the best for each meter. LSTM and GRU need PyTorch."),
)
@click.option(
    "--networks",
    type=click.Choice(list(SCOPE_NAMES)),
    default="group",
    help=_("Train one network for each group (the default) or for each meter."),
)
@click.option(
    "--measure",
    type=click.Choice(list(MEASURE_NAMES)),
    help=_("What the readings are, if the guess from the file is wrong."),
)
@click.option("--compare", is_flag=True, help=_("Also compare all methods, in comparison.csv."))
@out_option
def command(
    file: Path,
    temperature: Path | None,
    groups: Path | None,
    method: Method,
    networks: Scope,
    measure: Measure | None,
    compare: bool,
    out: Path,
) -> None:
    with working(warm="wcdesk.analysis.meters.filling") as work:
        from wcdesk.analysis.meters import comparison, filling
        from wcdesk.reports.meters.comparison import write_comparison
        from wcdesk.reports.meters.filling import write_filled
        from wcdesk.storage.importing.records.meters import read_groups, read_meters, read_weather

        study, problems = read_meters(MeterStudy(method=method, scope=networks), file, measure)
        for read, path in ((read_weather, temperature), (read_groups, groups)):
            if path:
                study, more = read(study, path)
                problems += more
        out.mkdir(parents=True, exist_ok=True)
        result = filling.fill(study, work)
        write_filled(study, result, out / "filled.csv")
        if compare:
            write_comparison(comparison.compare(study, work), out / "comparison.csv")
            problems += [] if neural.available() else [neural.NO_TORCH]
    warn([*problems, *result.problems])
