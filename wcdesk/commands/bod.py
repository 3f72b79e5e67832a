"""`wcdesk bod`: same-day BOD from the other columns."""

from contextlib import nullcontext
from pathlib import Path

import click

from wcdesk.analysis.work import Work
from wcdesk.commands.shared import PATH, out_option, warn, working
from wcdesk.model.language import _
from wcdesk.model.problem import Refusal
from wcdesk.model.studies.bod import ESTIMATOR_NAMES


@click.command()
@click.argument("files", type=PATH, nargs=-1, required=True)
@click.option("--target", default="", metavar="NAME", help=_("The column of laboratory BOD, in mg/L."))
@click.option(
    "--input", "inputs", multiple=True, metavar="NAME", help=_("An input; repeatable. Default: all.")
)
@click.option("--cod", default="", metavar="NAME", help=_("The COD or TOC column, for the fixed ratio."))
@click.option("--flow", default="", metavar="NAME", help=_("The flow column, for the load."))
@click.option("--lab-days", type=click.IntRange(1, 60), help=_("Days until a result is known. Default: 5."))
@click.option("--design", type=click.FloatRange(0, 1e6, min_open=True), help=_("Design BOD (mg/L)"))
@click.option(
    "--model",
    "models",
    type=click.Choice(ESTIMATOR_NAMES),
    multiple=True,
    help=_("A method to score; repeatable. Default: all. auto alone is quickest."),
)
@click.option("--paper-protocol", is_flag=True, help=_("Score by the paper's random split, which flatters."))
@out_option
def command(
    files: tuple[Path, ...],
    target: str,
    inputs: tuple[str, ...],
    cod: str,
    flow: str,
    lab_days: int | None,
    design: float | None,
    models: tuple[str, ...],
    paper_protocol: bool,
    out: Path,
) -> None:
    from wcdesk.analysis.bod.comparison import compare
    from wcdesk.analysis.bod.estimates import day_of, estimate, estimated_days
    from wcdesk.analysis.bod.log import log_of, sampled_plants
    from wcdesk.commands.bod_inputs import configured, opened_log
    from wcdesk.reports import bod as report
    from wcdesk.reports.document.csv_file import write_csv

    file, notes = opened_log(files)
    given = {"lab_days": lab_days, "design_bod": design, "protocol": "paper" if paper_protocol else None}
    file = configured(file, {"target": target, "cod": cod, "flow": flow}, inputs, given)
    log = log_of(file.project, sampled_plants(file.project)[0])
    estimates = estimate(log)
    if not len(estimates.estimate):
        raise Refusal(estimates.problems[0])
    warn(estimates.problems)
    out.mkdir(parents=True, exist_ok=True)
    models = models or tuple(ESTIMATOR_NAMES)
    # Only the networks are slow enough to repay the start of worker processes.
    with working() if any(model.startswith("dnn") for model in models) else nullcontext(Work()) as work:
        comparison = compare(log, work, models)
    write_csv(report.estimate_table(log, estimates), out / "estimates.csv")
    write_csv(report.score_table(comparison), out / "scores.csv")
    write_csv(report.backtest_table(comparison), out / "backtest.csv")
    latest = day_of(log, estimates, estimated_days(estimates)[-1])
    warn([*comparison.problems, *latest.cautions])
    click.echo(report.conclusion(latest))
    if len(models) > 1:
        from wcdesk.reports.document.blocks import Text, Title
        from wcdesk.views.printing.devices import write_pdf

        plant = log.plant.id
        results = file.results.but(bod_estimates={plant: estimates}, bod_comparisons={plant: comparison})
        blocks = [*(Text(str(n), "warning") for n in notes), *report.blocks(file.but(results=results), log)]
        write_pdf([Title(_("Estimated influent BOD")), *blocks], out / "report.pdf")
