"""A workbook into a project: its hidden record, with the edits that people made on the other sheets."""

import math
from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any

import numpy as np

from wcdesk.model.cell_text import cell_text
from wcdesk.model.language import N_
from wcdesk.model.node import Correction, Node
from wcdesk.model.problem import Problem, Refusal, problem
from wcdesk.model.project import ProjectFile
from wcdesk.model.series import after
from wcdesk.model.settings import Settings
from wcdesk.storage.importing.cells.grid import BLANK, DASH, NUMBER, Grid
from wcdesk.storage.importing.cells.stamps import stamp_of
from wcdesk.storage.importing.cells.words import text_of
from wcdesk.storage.importing.files.loading import load_grids
from wcdesk.storage.project import project_json
from wcdesk.storage.project.workbook import RECORD, layout, record

_ROUNDING = 1e-13
"""Spreadsheet programs keep 15 digits. A smaller difference is no edit, and the exact value stays."""
_DAYS_BEYOND = 366
_NOT_TAKEN = N_("This entry cannot be used, so the saved value was kept. Correct it in Excel or in wcdesk.")


@dataclass(frozen=True)
class _Table:
    grid: Grid
    rows: range
    columns: dict[str, int]
    """By key."""


def read_workbook(path: Path) -> tuple[ProjectFile, list[Problem]]:
    try:
        grids = load_grids(path)
    except Refusal as refused:
        if refused.problem.code in ("not-a-table", "empty"):
            raise project_json.damaged("xlsx") from refused
        raise
    recorded = next((grid for grid in grids if grid.sheet == RECORD), None)
    if recorded is None:
        raise project_json.not_a_project()
    file = record.recorded_file(recorded.cells[recorded.kinds != BLANK])

    notes: list[Problem] = []
    nodes, settings = list(file.project.nodes), file.project.settings
    if table := _table(grids, layout.DATA, notes):
        nodes = _with_data(nodes, table, notes)
    if table := _table(grids, layout.SYSTEM, notes):
        nodes = _with_system(nodes, table, notes)
    if table := _table(grids, layout.SETTINGS, notes):
        settings = _with_settings(settings, table, notes)
    return file.but(project=file.project.but(nodes=nodes, settings=settings)), notes


def _table(grids: list[Grid], key: str, notes: list[Problem]) -> _Table | None:
    found = [
        (grid, row)
        for grid in grids
        for row, cells in enumerate(grid.cells[:30])
        if any(cell == key for cell in cells)
    ]
    if len(found) != 1:
        message = N_(
            "A sheet was deleted or copied, or has lost its hidden first row. "
            "Its saved values were kept, and edits on it were not read."
        )
        notes.append(problem("sheet-lost", message, sheet=", ".join(grid.sheet for grid, row in found)))
        return None
    grid, top = found[0]
    keys = [text_of(cell) for cell in grid.cells[top]]
    counts = Counter(keys)
    columns = {name: column for column, name in enumerate(keys) if counts[name] == 1 or name == key}
    return _Table(grid, range(top + 1, len(grid.cells)), columns)


def _with_data(nodes: list[Node], table: _Table, notes: list[Problem]) -> list[Node]:
    grid, listed = table.grid, layout.shown_records(nodes)
    records = {key: nodes[index].record(held).series for key, (index, held) in listed.items()}
    shown = (record for key, record in records.items() if key in table.columns and len(record))
    ends = [day for record in shown for day in (record.start, record.end)]
    earliest = after(min(ends, default=date(1970, 1, 1)), -10 * _DAYS_BEYOND)
    days = _days(table, earliest, after(max([*ends, date.today()]), _DAYS_BEYOND), notes)
    rows = np.array(list(days), dtype=int)
    offsets = np.array([(day - earliest).days for day in days.values()], dtype=int)
    known = {table.columns.get(key) for key in (layout.DATA, *listed)}
    for column in range(grid.cells.shape[1]):
        if column not in known and (filled := rows[grid.kinds[rows, column] != BLANK]).size:
            message = N_("This column belongs to no point, so it was not read. Import it as a new series.")
            notes.append(problem("column-unknown", message, **grid.place(filled[:1], column)))

    edited = list(nodes)
    for key, (index, held) in listed.items():
        node, record, series = edited[index], nodes[index].record(held), records[key]
        if (place := table.columns.get(key)) is None:
            message = N_("Its column was deleted or copied, so the saved values were kept.")
            if len(series) and held == node.role:  # An older workbook has no column for the others.
                notes.append(problem("column-lost", message, sheet=grid.sheet, node=node.name))
            continue
        saved = series.window(earliest, offsets.max(initial=0) + 1)[offsets]
        entered = grid.numbers[rows, place]
        readable = np.isin(grid.kinds[rows, place], (BLANK, DASH, NUMBER))
        others = zip(rows[~readable], saved[~readable], strict=True)
        if refused := [row for row, value in others if _differs(grid, row, place, value)]:
            notes.append(problem("not-taken", _NOT_TAKEN, **grid.place(refused, place)))
        changed = readable & ~np.isclose(entered, saved, rtol=_ROUNDING, atol=1e-300, equal_nan=True)
        typed = {
            days[row]: None if np.isnan(new) else new
            for row, new in zip(rows[changed], entered[changed], strict=True)
        }
        if typed:
            message = N_("Values edited in Excel and taken as corrections: {count}.")
            notes.append(problem("edited", message, node=node.title(held), count=f"{len(typed):,}"))
            made = (
                Correction(day=day, kind="workbook", old=record.raw.on(day), new=new)
                for day, new in typed.items()
            )
            edited[index] = node.with_record(held, record.but(corrections=(*record.corrections, *made)))

    if ends and (first := max(min(ends), layout.FIRST_DAY)) <= (last := max(ends)):
        absent = (last - first).days + 1 - sum(first <= day <= last for day in days.values())
        if absent:
            message = N_(
                "Days without a row of their own kept their saved values: {count}. "
                "To remove a value, clear its cell."
            )
            notes.append(problem("rows-lost", message, sheet=grid.sheet, count=f"{absent:,}"))
    return edited


def _days(table: _Table, earliest: date, latest: date, notes: list[Problem]) -> dict[int, date]:
    """The day of each row that has one to itself."""
    grid, column = table.grid, table.columns[layout.DATA]
    dated = {row: day for row in table.rows if (day := _day(grid.cells[row, column], grid.epoch))}
    counts = Counter(dated.values())
    days = {row: day for row, day in dated.items() if counts[day] == 1 and earliest <= day <= latest}
    skipped = [r for r in table.rows if r not in days and any(type(c) in (int, float) for c in grid.cells[r])]
    if skipped:
        message = N_("The date is missing, repeated or far from the others, so the row was not read.")
        notes.append(problem("row-skipped", message, **grid.place(skipped, column)))
    return days


def _day(cell: Any, epoch: str) -> date | None:
    if type(cell) in (int, float) and 0 < cell < 200_000:
        return after(date.fromisoformat(epoch), cell)
    try:
        return date(*stamp_of(cell)[:3])
    except ValueError:
        return None


def _with_system(nodes: list[Node], table: _Table, notes: list[Problem]) -> list[Node]:
    grid, edited = table.grid, list(nodes)
    numbers = grid.numbers[:, table.columns[layout.SYSTEM]]
    listed = [row for row in table.rows if not np.isnan(numbers[row])]
    for row in table.rows:
        number = numbers[row]
        if number not in range(1, len(nodes) + 1) or (numbers == number).sum() > 1:
            if listed and row >= listed[0] and grid.kinds[row].any():
                message = N_("This row belongs to no point, so it was not read. Add points in wcdesk.")
                notes.append(problem("row-unknown", message, **grid.place([row])))
            continue
        index = int(number) - 1
        changes = {
            key: _entry(grid, row, table.columns[key], saved)
            for key, saved in layout.node_cells(nodes[index]).items()
            if key in table.columns and _differs(grid, row, table.columns[key], saved)
        }
        if not changes:
            continue
        place = grid.place([row], table.columns[next(iter(changes))])
        try:
            if any(changes.get("name") == other.name for other in edited):
                raise ValueError("names tell points apart")
            edited[index] = layout.with_node_cells(nodes[index], changes)
            notes.append(_taken(place))
        except ValueError:
            message = N_(
                "An entry in this row cannot be used, so the row's saved values were kept. "
                "Correct it in Excel or in wcdesk."
            )
            notes.append(problem("not-taken", message, **place))
    return edited


def _with_settings(settings: Settings, table: _Table, notes: list[Problem]) -> Settings:
    grid, saved, column = table.grid, layout.setting_cells(settings), table.columns.get("value")
    for row in table.rows:
        key = grid.text(row, table.columns[layout.SETTINGS])
        if column is not None and key in saved and _differs(grid, row, column, saved[key]):
            place = grid.place([row], column)
            try:
                settings = layout.with_setting_cell(settings, key, _entry(grid, row, column, saved[key]))
                notes.append(_taken(place))
            except ValueError:
                notes.append(problem("not-taken", _NOT_TAKEN, **place))
    return settings


def _taken(place: dict[str, str]) -> Problem:
    return problem("edited", N_("The change made in Excel was applied."), **place)


def _differs(grid: Grid, row: int, column: int, saved: object) -> bool:
    cell, entry = grid.cells[row, column], _entry(grid, row, column, saved)
    if isinstance(saved, int | float) and isinstance(entry, int | float):
        return not math.isclose(entry, saved, rel_tol=_ROUNDING, abs_tol=1e-300)
    if entry == saved or (isinstance(saved, date) and saved < layout.FIRST_DAY):
        return False
    text = "" if saved is None else str(saved)
    shown = cell if isinstance(cell, str) else text_of(cell.date() if isinstance(cell, datetime) else cell)
    return _visible(shown) not in (_visible(text), _visible(cell_text(text)))


def _visible(text: str) -> str:
    """Without the line ends, control characters and outer spaces that programs treat differently."""
    return text_of("".join(filter(str.isprintable, text)))


def _entry(grid: Grid, row: int, column: int, saved: object) -> object:
    cell = grid.cells[row, column]
    if isinstance(saved, str):
        return "\n".join(map(text_of, cell.strip().splitlines())) if isinstance(cell, str) else text_of(cell)
    if grid.kinds[row, column] in (BLANK, DASH):
        return None
    if grid.kinds[row, column] == NUMBER and not isinstance(saved, date):
        return float(grid.numbers[row, column])
    return _day(cell, grid.epoch) or cell
