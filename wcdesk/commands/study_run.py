"""A study run from the command line, and the folder of results that it leaves."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from wcdesk.analysis.return_flow.measured import studies
from wcdesk.analysis.return_flow.study import run_study
from wcdesk.analysis.work import Work
from wcdesk.commands.shared import FORMATS, warn
from wcdesk.controllers.catalogue import APPENDICES, renewed_results
from wcdesk.model.language import N_, _
from wcdesk.model.problem import Problem, Refusal, problem, refusal
from wcdesk.model.project import ProjectFile
from wcdesk.model.settings import MAX_DAYS_LATE
from wcdesk.model.studies.forecast import PlantStudy
from wcdesk.reports.document.csv_file import csv_line, write_csv_text
from wcdesk.reports.report import Report
from wcdesk.reports.return_flow import tables
from wcdesk.storage.atomic import rename, replacing_together, require_writable
from wcdesk.storage.project.backups import previous_copy
from wcdesk.views.printing.files import write_document

NO_PLANT = problem("no-plant", N_("No discharge point is named. Add --discharge with a series name."))
PLANTS_AT_A_TIME = 8


def studied(file: ProjectFile, work: Work, weekly: bool = False) -> ProjectFile:
    """With fresh results. Refuses when no plant could be studied."""
    project = file.project
    plants, as_of, latest = project.included("discharge"), project.as_of, project.latest_discharge
    if not plants:
        raise Refusal(NO_PLANT)
    if as_of and latest and (as_of - latest).days > MAX_DAYS_LATE:
        message = N_("The discharge data end on {latest}, too long before {as_of}. Choose an earlier date.")
        raise refusal("as-of", message, latest=latest, as_of=as_of)
    # A saved result has lost the backtest that backtest.csv needs, so it counts as stale.
    earlier = {
        node: result.but(inputs="") if result.study else result for node, result in file.results.nodes.items()
    }
    results = earlier | dict(run_study(project, earlier, work, weekly))
    if not studies(project, results):
        raise Refusal(results[plants[0].id].problems(plants[0].name)[0])
    return file.but(results=file.results.with_nodes(results).but(**renewed_results(file, work)))


def problems_of(file: ProjectFile) -> list[Problem]:
    nodes = [node for node in file.project.nodes if node.included and node.id in file.results.nodes]
    return [found for node in nodes for found in file.results.nodes[node.id].problems(node.name)]


def _backtest_text(job: tuple[str, PlantStudy, dict[str, bool]]) -> str:
    return tables.backtest_text(*job)


def _backtest_parts(file: ProjectFile, work: Work) -> Iterator[str]:
    """A few plants at a time, as a province has millions of rows."""
    marks = tables.marks_of(file.project)
    jobs = [(plant.name, study, marks) for plant, study in studies(file.project, file.results.nodes)]
    yield csv_line([*tables.BACKTEST_COLUMNS, *marks])
    for start in range(0, len(jobs), PLANTS_AT_A_TIME):
        yield from work.map(_("Writing the results"), _backtest_text, jobs[start : start + PLANTS_AT_A_TIME])


def write_results(
    file: ProjectFile,
    out: Path,
    work: Work,
    save: Callable[[ProjectFile], object],
    issue: bool = True,
    formats: tuple[str, ...] = ("pdf",),
) -> None:
    """`save` gets the file with its report issued, once every output is ready to take its place."""
    with replacing_together(out) as drafts, ThreadPoolExecutor() as meanwhile:
        backtest = meanwhile.submit(write_csv_text, _backtest_parts(file, work), drafts / "backtest.csv")
        report = Report(file, APPENDICES)
        file, blocks = report.issued() if issue else (file, report.draft())
        tables.write_forecasts(file, drafts / "forecast.csv")
        tables.write_scores(file, drafts / "scores.csv")
        write_document(report.workbook(file.issued), drafts / "results.xlsx")
        for suffix in formats:
            write_document(blocks, drafts / f"report.{suffix}")
        backtest.result()
        for draft in drafts.iterdir():
            require_writable(out / draft.name)
        save(file)
        for old in (out / f"report.{suffix}" for suffix in FORMATS if suffix not in formats):
            if old.exists():  # It must not pass for this run's, and someone may have edited it.
                rename(old, previous_copy(old))
    warn(problems_of(file))
    click.echo(_("The report and the results are in {folder}", folder=out), err=True)
