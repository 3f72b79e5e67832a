"""The study as flat tables for other programs. Column names are English in either language."""

import numpy as np
import pandas as pd

from wcdesk.analysis.return_flow.total import chance_above
from wcdesk.model.node import Node
from wcdesk.model.project import Project
from wcdesk.model.results import NodeResults
from wcdesk.model.studies.forecast import BOUNDS, PlantStudy
from wcdesk.model.value import rounded
from wcdesk.reports.return_flow.words import studies

FORECAST_COLUMNS = ["node", "model", "date", "lead", "forecast", *BOUNDS, "verdict"]
FORECAST_COLUMNS += ["leading", "cutoff", "dry_forecast", "chance_over_capacity", "expected"]
BACKTEST_COLUMNS = ["node", "model", "origin", "lead", "forecast", *BOUNDS, "expected"]


def labelled(table: pd.DataFrame, project: Project) -> pd.DataFrame:
    """Simulated data and a backtest that saw the rain are marked on every row."""
    marks = {"simulated": project.simulated, "observed_rain": project.settings.observed_rain}
    return table.assign(**{name: True for name, applies in marks.items() if applies})


def forecast_table(project: Project, results: NodeResults) -> pd.DataFrame:
    rows = []
    for plant, study in studies(project, results):
        for name, model in study.models.items():
            leading = name == study.leading and bool(study.scenarios)
            for index, day in enumerate(study.scenarios["expected"].days if leading else model.forecast):
                row = {"node": plant.name, "model": name, "leading": leading, "cutoff": study.cutoff}
                row |= {"date": day.day, "forecast": day.value, "verdict": day.grade, **day.model_dump()}
                if leading:
                    row["dry_forecast"] = study.scenarios["dry"].days[index].value
                if leading and plant.capacity:
                    row["chance_over_capacity"] = chance_above(study.scenarios["expected"], plant.capacity)[
                        index
                    ]
                rows.append(row)
    return labelled(pd.DataFrame(rows, columns=FORECAST_COLUMNS).round(4), project)


def score_table(project: Project, results: NodeResults) -> pd.DataFrame:
    rows = [
        {"node": plant.name, "model": name}
        | score.model_dump(exclude={"why"})
        | {
            "choice": {study.primary: "primary", study.secondary: "secondary"}.get(name),
            "ljung_box_p": model.ljung_box_p if score.lead == 1 else None,
            "jarque_bera_p": model.jarque_bera_p if score.lead == 1 else None,
            "undefined_because": score.why and str(score.why),
        }
        for plant, study in studies(project, results)
        for name, model in study.models.items()
        for score in model.scores
    ]
    return labelled(pd.DataFrame(rows).round(4), project)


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
