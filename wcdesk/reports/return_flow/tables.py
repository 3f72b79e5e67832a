"""The study as flat tables for other programs. Column names are English in either language."""

import numpy as np
import pandas as pd

from wcdesk.analysis.return_flow.forecast_table import forecast_rows, score_rows
from wcdesk.model.node import Node
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.studies.forecast import BOUNDS, PlantStudy
from wcdesk.model.value import rounded

FORECAST_COLUMNS = ["node", "model", "date", "lead", "forecast", *BOUNDS, "verdict"]
FORECAST_COLUMNS += ["leading", "cutoff", "dry_forecast", "chance_over_capacity", "expected", "dry_expected"]
BACKTEST_COLUMNS = ["node", "model", "origin", "lead", "forecast", *BOUNDS, "expected"]


def labelled(table: pd.DataFrame, project: Project) -> pd.DataFrame:
    """Simulated data and a backtest that saw the rain are marked on every row."""
    marks = {"simulated": project.simulated, "observed_rain": project.settings.observed_rain}
    return table.assign(**{name: True for name, applies in marks.items() if applies})


def forecast_table(file: ProjectFile) -> pd.DataFrame:
    rows = list(forecast_rows(file, every_model=True))
    dry = {
        (row["node"], row["date"]): {"dry_forecast": row["forecast"], "dry_expected": row["expected"]}
        for row in rows
        if row["scenario"] == "dry"
    }
    shown = [
        row | dry[row["node"], row["date"]] if row["leading"] else row
        for row in rows
        if row["scenario"] == "expected"
    ]
    return labelled(pd.DataFrame(shown, columns=FORECAST_COLUMNS).round(4), file.project)


def score_table(file: ProjectFile) -> pd.DataFrame:
    return labelled(pd.DataFrame(score_rows(file)).drop(columns="observed_rain").round(4), file.project)


def backtest_table(project: Project, plant: Node, study: PlantStudy) -> pd.DataFrame:
    """One plant's rows, for the forecasters whose whole backtest is at hand."""
    tables = [pd.DataFrame(columns=BACKTEST_COLUMNS)]
    for name, model in study.models.items():
        if (backtest := model.backtest).bounds is None or backtest.expected is None:
            continue
        origins, leads = backtest.forecast.shape
        dates = np.datetime_as_string(np.datetime64(backtest.first_origin) + np.arange(origins))
        numbers = np.array([backtest.forecast, *backtest.bounds, backtest.expected]).reshape(
            -1, origins * leads
        )
        cells = [
            plant.name,
            name,
            dates.repeat(leads),
            np.tile(np.arange(1, leads + 1), origins),
            *rounded(numbers),
        ]
        tables.append(pd.DataFrame(dict(zip(BACKTEST_COLUMNS, cells, strict=True))))
    return labelled(pd.concat(tables[1:] or tables), project)
