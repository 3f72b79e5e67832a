"""The study as CSV files for other programs. Column names are English in either language."""

from collections.abc import Iterable, Sequence
from datetime import date
from functools import lru_cache
from operator import add
from pathlib import Path

import numpy as np

from wcdesk.analysis.return_flow.forecast_table import Row, forecast_rows, score_rows
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.studies.forecast import BOUNDS, PlantStudy
from wcdesk.model.value import rounded
from wcdesk.reports.document.csv_file import csv_line, number_lines, write_csv_text

FORECAST_COLUMNS = ["node", "model", "date", "lead", "forecast", *BOUNDS, "verdict"]
FORECAST_COLUMNS += ["leading", "cutoff", "dry_forecast", "chance_over_capacity", "expected", "dry_expected"]
BACKTEST_COLUMNS = ["node", "model", "origin", "lead", "forecast", *BOUNDS, "expected"]
DECIMALS = 4


def marks_of(project: Project) -> dict[str, bool]:
    """Further columns: simulated data and a backtest that saw the rain are marked on every row."""
    marks = {"simulated": project.simulated, "observed_rain": project.settings.observed_rain}
    return {name: True for name, applies in marks.items() if applies}


def _write(rows: Iterable[Row], columns: Sequence[str], project: Project, path: Path) -> None:
    marks = marks_of(project)
    lines = [csv_line([*columns, *marks])]
    for row in rows:
        cells = (round(cell, DECIMALS) if isinstance(cell, float) else cell for cell in map(row.get, columns))
        lines.append(csv_line([*cells, *marks.values()]))
    write_csv_text(lines, path)


def write_forecasts(file: ProjectFile, path: Path) -> None:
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
    _write(shown, FORECAST_COLUMNS, file.project, path)


def write_scores(file: ProjectFile, path: Path) -> None:
    rows = list(score_rows(file))
    _write(rows, [column for column in rows[0] if column != "observed_rain"], file.project, path)


@lru_cache(maxsize=4)
def _origins_and_leads(first: date, origins: int, leads: int) -> list[str]:
    """Most models and plants share these."""
    days = np.datetime_as_string(np.datetime64(first) + np.arange(origins)).tolist()
    return [f",{day},{lead}," for day in days for lead in range(1, leads + 1)]


def backtest_text(name: str, study: PlantStudy, marks: dict[str, bool]) -> str:
    """One plant's lines under `BACKTEST_COLUMNS`, for the forecasters whose whole backtest is at hand."""
    lines, end = [], "," + csv_line(marks.values()) if marks else "\n"
    for model, result in study.models.items():
        if (backtest := result.backtest).bounds is None or backtest.expected is None:
            continue
        table = np.stack([backtest.forecast, *backtest.bounds, backtest.expected], axis=-1)
        numbers = number_lines(rounded(table).reshape(-1, table.shape[-1]))
        keys, start = (
            _origins_and_leads(backtest.first_origin, *table.shape[:2]),
            csv_line([name, model])[:-1],
        )
        lines += [start, (end + start).join(map(add, keys, numbers)), end] if keys else []
    return "".join(lines)
