"""`wcdesk bod`: same-day BOD and effluent results, for a log or a project."""

from pathlib import Path

import click
import pandas as pd

from wcdesk.analysis.bod.comparison import compare
from wcdesk.analysis.bod.days import cautions
from wcdesk.analysis.bod.estimates import renewed
from wcdesk.analysis.bod.log import log_of, sampled_plants
from wcdesk.analysis.work import Work
from wcdesk.commands.bod_inputs import configured, opened_log
from wcdesk.commands.shared import PATH, format_option, out_option, set_aside_reports, warn, working
from wcdesk.model.language import _
from wcdesk.model.problem import Refusal
from wcdesk.model.project import ProjectFile
from wcdesk.model.studies.bod import ESTIMATOR_NAMES
from wcdesk.reports.bod.alerts import alerts
from wcdesk.reports.bod.comparison import backtest_table, score_table
from wcdesk.reports.bod.estimates import conclusion, skill_sentence
from wcdesk.reports.bod.plants import appendix, estimates_table
from wcdesk.reports.document.blocks import Text
from wcdesk.reports.document.csv_file import write_csv
from wcdesk.reports.framing import title_block
from wcdesk.storage.atomic import replacing_together
from wcdesk.views.printing.files import write_document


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
@click.option("--design-load", type=click.FloatRange(0, 1e9, min_open=True), help=_("Design BOD load (kg/d)"))
@click.option(
    "--limit",
    "limits",
    type=(str, click.FloatRange(0, 1e9, min_open=True)),
    multiple=True,
    metavar="NAME VALUE",
    help=_("The limit of an effluent column; repeatable."),
)
@click.option("--plant", default="", metavar="NAME", help=_("One plant only. Default: all."))
@click.option("--method", type=click.Choice(ESTIMATOR_NAMES), help=_("The method of the daily estimates."))
@click.option(
    "--model",
    "models",
    type=click.Choice(ESTIMATOR_NAMES),
    multiple=True,
    help=_("A method to score; repeatable. Default: all. auto alone is quickest."),
)
@click.option(
    "--paper-protocol",
    is_flag=True,
    help=_("Score on a random split, which looks better than daily use will be."),
)
@format_option
@out_option
def command(
    files: tuple[Path, ...],
    target: str,
    inputs: tuple[str, ...],
    cod: str,
    flow: str,
    lab_days: int | None,
    design: float | None,
    design_load: float | None,
    limits: tuple[tuple[str, float], ...],
    plant: str,
    method: str | None,
    models: tuple[str, ...],
    paper_protocol: bool,
    formats: tuple[str, ...],
    out: Path,
) -> None:
    file, notes = opened_log(files)
    given = {"lab_days": lab_days, "design_bod": design, "design_load": design_load, "method": method}
    given["protocol"] = "paper" if paper_protocol else None
    columns = {"target": target, "cod": cod, "flow": flow}
    file = configured(file, plant, columns, inputs, dict(limits), given)
    models = models or tuple(ESTIMATOR_NAMES)
    # Only the networks are slow enough to repay the start of worker processes.
    with working(parallel=any(model.startswith("dnn") for model in models)) as work:
        file = _studied(file, models, work)
    formats = formats or (("pdf",) if len(models) > 1 else ())
    title = title_block(file.project, _("BOD and effluent"))
    blocks = [title, *(Text(str(note), "warning") for note in notes), *appendix(file)] if formats else []
    with replacing_together(out) as drafts:
        _write_tables(file, drafts)
        for suffix in formats:
            write_document(blocks, drafts / f"report.{suffix}")
    set_aside_reports(out, "report", formats)


def _studied(file: ProjectFile, models: tuple[str, ...], work: Work) -> ProjectFile:
    """Refuses only if no plant can be estimated and there is no limit to check."""
    results, plants = file.results.but(**renewed(file, work)), sampled_plants(file.project)
    limited = any(settings.limits for settings in file.project.bod.plants.values())
    if not limited and not any(results.bod_estimates[plant.id].skill for plant in plants):
        raise Refusal(results.bod_estimates[plants[0].id].problems[0])
    comparisons = {}
    for plant in plants:
        log, estimates = log_of(file.project, plant), results.bod_estimates[plant.id]
        problems = list(estimates.problems)
        if estimates.skill:
            comparisons[plant.id] = compare(log, work, models)
            problems += [*comparisons[plant.id].problems, *cautions(log, estimates, estimates.estimate.end)]
            click.echo(f"{plant.name}: {conclusion(log, estimates)} {skill_sentence(log, estimates.skill)}")
        warn(found.at(node=plant.name) for found in problems)
    file = file.but(results=results.but(bod_comparisons=comparisons))
    for text in alerts(file):
        click.echo(text)
    return file


def _write_tables(file: ProjectFile, out: Path) -> None:
    if (estimates := estimates_table(file)) is None:
        return
    write_csv(estimates, out / "estimates.csv")
    compared = [(file.project.node(key).name, found) for key, found in file.results.bod_comparisons.items()]
    for name, table in {"scores.csv": score_table, "backtest.csv": backtest_table}.items():
        write_csv(pd.concat(table(found).assign(plant=plant) for plant, found in compared), out / name)
