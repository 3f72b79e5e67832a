"""A study run from the command line, and the folder of results that it leaves."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import click

from wcdesk.analysis.return_flow.study import run_study
from wcdesk.analysis.work import Work
from wcdesk.commands.shared import warn
from wcdesk.controllers.catalogue import APPENDICES
from wcdesk.model.language import N_, _
from wcdesk.model.node import Node
from wcdesk.model.problem import Problem, Refusal, problem, refusal
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.settings import MAX_DAYS_LATE
from wcdesk.model.studies.forecast import PlantStudy
from wcdesk.reports.document.csv_file import csv_text, write_csv
from wcdesk.reports.document.excel import write_workbook
from wcdesk.reports.report import issue_report, report_blocks, workbook_blocks
from wcdesk.reports.return_flow.tables import backtest_table, forecast_table, score_table
from wcdesk.reports.return_flow.words import studies
from wcdesk.storage.project.claim import Claim
from wcdesk.storage.project.project_file import load
from wcdesk.views.printing.devices import write_pdf

PROJECT_NAME = "project.json"
NO_PLANT = problem("no-plant", N_("No discharge point is named. Add --discharge with a series name."))


def _handiwork(project: Project) -> bool:
    """Whether it holds anything that no command line could make again."""
    nodes = tuple(Node(id=node.id, name=node.name, role=node.role, raw=node.raw) for node in project.nodes)
    kept = {"name", "settings", "assumptions", "mappings"}
    return project != Project(nodes=nodes, **{field: getattr(project, field) for field in kept})


def spare_existing_work(out: Path, successor: ProjectFile | None = None) -> None:
    """A run may replace an untouched output, the example, or an earlier state of the project that it runs."""
    if not (out / PROJECT_NAME).exists():
        return
    file = load(out / PROJECT_NAME)
    ours = {node.id for node in successor.project.nodes} if successor else set()
    if file.project.simulated or any(node.id in ours for node in file.project.nodes):
        return
    if len(file.issued) > 1 or _handiwork(file.project):
        message = N_("Someone has worked on this project, so it is not replaced. Choose another folder.")
        raise refusal("would-replace", message, file=out / PROJECT_NAME)


def studied(file: ProjectFile, work: Work, weekly: bool = False) -> ProjectFile:
    """With fresh results and this forecast issued. Refuses when no plant could be studied."""
    plants, as_of, latest = (
        file.project.included("discharge"),
        file.project.as_of,
        file.project.latest_discharge,
    )
    if not plants:
        raise Refusal(NO_PLANT)
    if as_of and latest and (as_of - latest).days > MAX_DAYS_LATE:
        message = N_("The discharge data end on {latest}, too long before {as_of}. Choose an earlier date.")
        raise refusal("as-of", message, latest=latest, as_of=as_of)
    # A saved result has lost the backtest that backtest.csv needs, so it counts as stale.
    earlier = {
        node: result.but(inputs="") if result.study else result for node, result in file.results.nodes.items()
    }
    results = earlier | dict(run_study(file.project, earlier, work, weekly))
    if not studies(file.project, results):
        raise Refusal(results[plants[0].id].problems(plants[0].name)[0])
    return issue_report(file.but(results=file.results.with_nodes(results)), APPENDICES)


def problems_of(file: ProjectFile) -> list[Problem]:
    nodes = [node for node in file.project.nodes if node.included and node.id in file.results.nodes]
    return [found for node in nodes for found in file.results.nodes[node.id].problems(node.name)]


@contextmanager
def claimed(claim: Claim) -> Iterator[Claim]:
    """Refuses a project that a window has open, whose next save would undo ours, or has just changed."""
    try:
        if trouble := claim.take() or claim.changed():
            raise Refusal(trouble)
        yield claim
    finally:
        claim.release()


def _backtest_text(job: tuple[Project, Node, PlantStudy, bool]) -> str:
    return csv_text(backtest_table(*job[:3]), header=job[3])


def _write_backtest(file: ProjectFile, path: Path, work: Work) -> None:
    """A plant at a time, as a province has millions of rows."""
    labels = Project(simulated=file.project.simulated, settings=file.project.settings)
    jobs = [
        (labels, *plant, index == 0) for index, plant in enumerate(studies(file.project, file.results.nodes))
    ]
    with path.open("w", encoding="utf-8-sig", newline="") as backtest:
        for start in range(0, len(jobs), 8):
            backtest.writelines(work.map(_("Writing the results"), _backtest_text, jobs[start : start + 8]))


def write_results(file: ProjectFile, out: Path, work: Work, to_save: ProjectFile | None = None) -> None:
    """The project file is `to_save` where that differs from the one that was run."""
    out.mkdir(parents=True, exist_ok=True)
    with claimed(Claim(out / PROJECT_NAME)) as claim, ThreadPoolExecutor() as meanwhile:
        backtest = meanwhile.submit(_write_backtest, file, out / "backtest.csv", work)
        claim.save(to_save or file)
        write_csv(forecast_table(file.project, file.results.nodes), out / "forecast.csv")
        write_csv(score_table(file.project, file.results.nodes), out / "scores.csv")
        write_workbook(workbook_blocks(file, APPENDICES), out / "results.xlsx")
        write_pdf(report_blocks(file, APPENDICES), out / "report.pdf")
        backtest.result()
    warn(problems_of(file))
    click.echo(_("The report and the results are in {folder}", folder=out), err=True)
