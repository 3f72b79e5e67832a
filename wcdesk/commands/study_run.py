"""A study run from the command line, and the folder of results that it leaves."""

from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

import click

from wcdesk.analysis.return_flow.measured import studies
from wcdesk.analysis.return_flow.study import comparison_due, run_study
from wcdesk.analysis.work import Work
from wcdesk.commands.shared import set_aside_reports, warn
from wcdesk.controllers.catalogue import APPENDICES, renewed_results
from wcdesk.model.language import N_, _
from wcdesk.model.problem import Refusal, problem, refusal
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.settings import MAX_DAYS_LATE
from wcdesk.reports.document.csv_file import csv_line, write_csv_text
from wcdesk.reports.report import Report
from wcdesk.reports.return_flow import tables
from wcdesk.storage.atomic import replacing_together, require_writable
from wcdesk.views.printing.files import write_document

NO_PLANT = problem("no-plant", N_("No discharge point is named. Add --discharge with a series name."))


def _check(project: Project) -> None:
    as_of, latest = project.as_of, project.latest_discharge
    if not project.included("discharge"):
        raise Refusal(NO_PLANT)
    if as_of and latest and (as_of - latest).days > MAX_DAYS_LATE:
        message = N_("The discharge data end on {latest}, too long before {as_of}. Choose an earlier date.")
        raise refusal("as-of", message, latest=latest, as_of=as_of)


def _studied(file: ProjectFile, work: Work, weekly: bool, backtest: Path) -> ProjectFile:
    """With fresh results. Each plant's backtest is written and let go: a province has millions of rows."""
    project, results = file.project, dict(file.results.nodes)
    plants, marks = project.included("discharge"), tables.marks_of(project)
    # A saved result has lost the backtest, so it counts as stale.
    results |= {plant.id: results[plant.id].but(inputs="") for plant in plants if plant.id in results}

    def lines() -> Iterator[str]:
        yield csv_line([*tables.BACKTEST_COLUMNS, *marks])
        unwritten, fresh = deque(plants), {}
        for node, result in run_study(project, results, work, weekly):
            fresh[node], results[node] = result, result.for_saving()
            while unwritten and unwritten[0].id in fresh:
                plant = unwritten.popleft()
                if study := fresh.pop(plant.id).study:
                    yield tables.backtest_text(plant.name, study, marks)

    write_csv_text(lines(), backtest)
    if not studies(project, results):
        raise Refusal(results[plants[0].id].problems(plants[0].name)[0])
    # The other analyses read the screened records, so they need the fresh ones.
    file = file.but(results=file.results.but(nodes=results))
    return file.but(results=file.results.but(**renewed_results(file, work)))


def run_and_write(
    file: ProjectFile,
    out: Path,
    work: Work,
    save: Callable[[ProjectFile], object],
    weekly: bool = False,
    issue: bool = True,
    formats: tuple[str, ...] = ("pdf",),
) -> None:
    """`save` gets the file with its report issued, once every output is ready to take its place."""
    _check(file.project)
    with replacing_together(out) as drafts:
        file = _studied(file, work, weekly, drafts / "backtest.csv")
        report = Report(file, APPENDICES)
        file, blocks = report.issued() if issue else (file, report.draft())
        tables.write_forecasts(file, drafts / "forecast.csv")
        tables.write_scores(file, drafts / "scores.csv")
        write_document(report.workbook(file.issued), drafts / "results.xlsx")
        for suffix in formats:
            write_document(blocks, drafts / f"report.{suffix}")
        for draft in drafts.iterdir():
            require_writable(out / draft.name)
        save(file)
        set_aside_reports(out, "report", formats)
    results = file.results.nodes
    for node in (node for node in file.project.nodes if node.included and node.id in results):
        warn(results[node.id].problems(node.name))
    click.echo(_("The report and the results are in {folder}", folder=out), err=True)
    if comparison_due(results):
        click.echo(_("A full comparison of the models is due. Run this again with --compare."), err=True)
