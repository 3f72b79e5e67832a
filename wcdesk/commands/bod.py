"""`wcdesk bod`: same-day BOD from the other columns."""

from contextlib import nullcontext
from pathlib import Path

import click

from wcdesk.analysis.work import Work
from wcdesk.commands.shared import PATH, out_option, warn, working
from wcdesk.model.language import N_, _
from wcdesk.model.problem import Refusal, refusal
from wcdesk.model.studies.bod import ESTIMATOR_NAMES, BodSettings, BodStudy


@click.command()
@click.argument("file", type=PATH)
@click.option("--target", required=True, metavar="NAME", help=_("The column of laboratory BOD, in mg/L."))
@click.option(
    "--input", "inputs", multiple=True, metavar="NAME", help=_("An input; repeatable. Default: all.")
)
@click.option("--cod", default="", metavar="NAME", help=_("The COD or TOC column, for the fixed ratio."))
@click.option("--flow", default="", metavar="NAME", help=_("The flow column, for the load."))
@click.option(
    "--lab-days",
    type=click.IntRange(1, 60),
    default=5,
    show_default=True,
    help=_("Days until a result is known"),
)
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
    file: Path,
    target: str,
    inputs: tuple[str, ...],
    cod: str,
    flow: str,
    lab_days: int,
    design: float | None,
    models: tuple[str, ...],
    paper_protocol: bool,
    out: Path,
) -> None:
    from wcdesk.analysis.bod.comparison import compare
    from wcdesk.analysis.bod.daily import day_of, estimate, estimated_days
    from wcdesk.reports import bod as report
    from wcdesk.reports.document.csv_file import write_csv
    from wcdesk.storage.importing.records.bod import read_samples, read_undated

    try:
        study, problems = read_samples(None, file)
    except Refusal as refused:
        if refused.problem.code != "no-dates" or not file.is_file():
            raise
        study, problems = read_undated(file)
    warn(problems)
    settings = BodSettings(
        target=_column(study, target),
        cod=cod and _column(study, cod),
        flow=flow and _column(study, flow),
        inputs=tuple(_column(study, name) for name in inputs) or None,
        lab_days=lab_days,
        design_bod=design,
        protocol="paper" if paper_protocol else "time",
    )
    study = study.but(settings=settings)
    estimates = estimate(study)
    warn(estimates.problems)
    out.mkdir(parents=True, exist_ok=True)
    models = models or tuple(ESTIMATOR_NAMES)
    # Only the networks are slow enough to repay the start of worker processes.
    with working() if any(model.startswith("dnn") for model in models) else nullcontext(Work()) as work:
        comparison = compare(study, work, models)
    write_csv(report.estimate_table(study, estimates), out / "estimates.csv")
    write_csv(report.score_table(comparison), out / "scores.csv")
    write_csv(report.backtest_table(comparison), out / "backtest.csv")
    latest = day_of(study, estimates, estimated_days(estimates)[-1])
    warn([*comparison.problems, *latest.cautions])
    click.echo(report.conclusion(latest))
    if len(models) > 1:
        from wcdesk.reports.document.blocks import Text, Title
        from wcdesk.views.printing.devices import write_pdf

        blocks = report.blocks(study.but(estimates=estimates, comparison=comparison))
        notes = [Text(str(found), "warning") for found in problems if found.code == "bod-undated"]
        write_pdf([Title(_("Estimated influent BOD")), *notes, *blocks], out / "report.pdf")


def _column(study: BodStudy, name: str) -> str:
    """The measurement with this name: exactly, in any case and spacing, or apart from its unit."""
    from wcdesk.storage.importing.cells.words import bare, folded, near_names

    names = [m.name for m in study.measurements]
    for form in (str, folded, bare):
        if len(found := [known for known in names if form(known) == form(name)]) == 1:
            return found[0]
    message = N_("There is no column named {name}. The table has: {names}")
    raise refusal("no-column", message, name=name, names=near_names(name, names))
