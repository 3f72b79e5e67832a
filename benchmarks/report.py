"""The report and its writers; with `--accuracy`, how well the drift warning does."""

import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import show, timed
from wcdesk.analysis.return_flow.issuing import Scorer, draft
from wcdesk.analysis.return_flow.simulation import START, simulate
from wcdesk.analysis.return_flow.study import run_study
from wcdesk.analysis.work import Work
from wcdesk.controllers.catalogue import APPENDICES
from wcdesk.model.issued import Issue
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.results import NodeResults, Results
from wcdesk.model.series import after
from wcdesk.model.settings import Settings
from wcdesk.model.studies.forecast import BOUNDS
from wcdesk.reports.document.blocks import Bars, Chart, Column, Line, Table
from wcdesk.reports.report import Report
from wcdesk.views.charts.chart import ChartView
from wcdesk.views.printing.files import KINDS, write_document
from wcdesk.views.table import TableView
from wcdesk.views.theme import application
from wcdesk.workers.pool import Pool, PoolWork


def until(project: Project, days: int) -> Project:
    return project.but(settings=project.settings.but(as_of=after(START, days - 1)))


def outputs(plants: int, work: Work, folder: Path) -> None:
    project = simulate(plants, 400).project().but(settings=Settings(models=("auto",)))
    results = dict(run_study(project, {}, work))
    with timed(f"{plants} plants: building and issuing the report"):
        report = Report(ProjectFile(project=project, results=Results(nodes=results)), APPENDICES)
        file, blocks = report.issued()
    for suffix in KINDS:
        with timed(f"{plants} plants: {suffix}"):
            write_document(report.workbook(()) if suffix == ".xlsx" else blocks, folder / f"report{suffix}")
    show(f"{plants} plants: size of one issue", f"{len(file.issued[0].model_dump_json()) / 1000:8.0f} kB")


def screen(years: int) -> None:
    county = simulate(1, 365 * years)
    days = np.datetime64(START) + np.arange(365 * years)
    chart, table = ChartView(), TableView()
    chart.resize(1100, 300)
    with timed(f"{years} years: chart"):
        chart.show_chart(Chart("", [Line(days, county.discharges[0]), Bars(days, county.rain, hanging=True)]))
        chart.grab()
    rows = list(zip(days.tolist(), county.rain.tolist(), strict=True))
    with timed(f"{years} years: table, sorted"):
        table.show_table(Table("", [Column("Day"), Column("Rain")], rows))
        table.model().sort(1)
        table.grab()


def weekly_issues(project: Project, results: NodeResults) -> list[Issue]:
    """What would have been issued each week, read from the backtest."""
    latest = draft(project, results)
    backtests = [results[plant.id].study.models["auto"].backtest for plant in latest.plants]
    issued = []
    for origin in range(0, len(backtests[0].forecast) - 7, 7):
        as_of, plants = after(backtests[0].first_origin, origin), []
        for plant, test in zip(latest.plants, backtests, strict=True):
            numbers = np.vstack([test.forecast[origin], test.bounds[:, origin]]).T
            days = [
                day.but(day=after(as_of, day.lead), **dict(zip(("value", *BOUNDS), row, strict=True)))
                for day, row in zip(plant.days, numbers, strict=True)
            ]
            plants.append(plant.but(days=days))
        issued.append(latest.but(as_of=as_of, plants=plants))
    return issued


def drift(work: Work, seed: int = 200) -> None:
    """The same forecasts against sound meters, then against meters whose readings scatter."""
    project = simulate(seed=seed).project().but(settings=Settings(models=("auto",)))
    results = dict(run_study(project, {}, work))
    issued, random = weekly_issues(project, results), np.random.default_rng(seed)
    for scatter in (0, 0.15):
        read = project
        for plant in project.included("discharge"):
            values = plant.raw.values * random.lognormal(0, scatter, len(plant.raw))
            read = read.with_node(plant.but(raw=plant.raw.but(values=values)))
        weeks = [until(read, (issue.as_of - START).days + 1) for issue in issued[4:]]
        alarms = sum(len(Scorer(now, results).drifts(issued)) for now in weeks)
        show(
            f"drift warnings, readings scattered by {scatter:.0%}",
            f"{alarms} in {4 * len(weeks)} plant-weeks",
        )


if __name__ == "__main__":
    application(screen=False)
    pool = Pool(background=True)
    work = PoolWork(pool, lambda *step: None)
    try:
        if "--accuracy" in sys.argv:
            drift(work)
        else:
            for years in (12, 120):
                screen(years)
            with tempfile.TemporaryDirectory() as folder:
                for plants in (4, 40):
                    outputs(plants, work, Path(folder))
    finally:
        pool.stop()
