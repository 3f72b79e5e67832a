"""Station lists, surveys and dated station readings, as a kind of imported content."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from wcdesk.model.language import N_
from wcdesk.model.node import ROLE_NAMES, Node
from wcdesk.model.problem import Refusal, problem
from wcdesk.model.project import Project
from wcdesk.model.quantities import quantity
from wcdesk.model.series import DailySeries
from wcdesk.model.studies.maps import STATION_ID, Site
from wcdesk.storage.importing.cells.words import bare, is_summary
from wcdesk.storage.importing.layout.series import Series
from wcdesk.storage.importing.layout.skips import doubtful
from wcdesk.storage.importing.records import coordinates
from wcdesk.storage.importing.records.kind import Answers, Delivery, Kind, Sheet, Tables
from wcdesk.storage.importing.records.naming import quantity_named, quantity_of, without_unit
from wcdesk.storage.importing.records.sites import is_history, naming_headings, sited
from wcdesk.storage.importing.records.station_readings import (
    READINGS,
    StationRows,
    long_rows,
    readings,
    weather_named,
    wide_rows,
)


def _station_names(project: Project) -> set[str]:
    return {node.id.removeprefix(STATION_ID) for node in project.nodes if node.id.startswith(STATION_ID)}


def _is_flow(series: Series) -> bool:
    return quantity(quantity_of(series)).is_flow


def recognises(project: Project, sheet: Sheet) -> bool:
    """By positions, or by stations that the project knows, unless it is a plant's log or a meter list."""
    table = sheet.table
    for heading in table.headings:
        if quantity(quantity_named(heading) or "").is_flow or "수용가" in heading or "계량기" in heading:
            return False
    if coordinates.position_headings(table):
        return True
    if not (known := _station_names(project)):
        return False
    naming = naming_headings(table)
    names = set(table.texts(naming[0]) if naming else map(without_unit, table.headings))
    if not (names & known and 2 * len(names & {*known, *project.maps.sites}) > len(names)):
        return False
    # Stations may bear the names of the plants beside them, whose flows have only a title to say so.
    plants = {node.name for node in project.nodes if node.quantity.is_flow}
    return bool(naming) or not (names & plants or any(map(_is_flow, sheet.reading.series[:1])))


def _read_sheet(project: Project, sheet: Sheet, answers: Answers) -> list[Delivery]:
    table, file = sheet.table, sheet.grid.file
    is_placed, is_named = coordinates.position_headings(table), naming_headings(table)
    if not (is_placed or is_named):
        sites = project.maps.sites
        wide = wide_rows(sheet, {*_station_names(project), *sites, *(s.alias for s in sites.values())})
        # Weather without positions becomes the project's gauges, unless these are stations already.
        if wide and (recognises(project, sheet) or quantity_of(sheet.reading.series[0]) not in ROLE_NAMES):
            return [Delivery({}, problems=wide[0].problems), readings(*wide, answers, file)]
    rows = StationRows(pd.DataFrame()) if is_history(table) else long_rows(sheet)
    gauges = rows.times is not None and (not is_named or any(map(weather_named, rows.values)))
    if gauges and not (is_placed or recognises(project, sheet)):
        return [Delivery({}, series=sheet.reading.series)]  # As the weather service gives them.
    found = sited(table, rows.times, project.maps.sites, answers)
    if found.undecided:
        return [Delivery({}, found.choices, found.problems)]
    problems = [*doubtful(table.skipped), *found.problems, *rows.problems]
    if rows.values.empty:
        return [Delivery({"sites": found.sites}, found.choices, problems)]
    usable = found.names.notna().to_numpy() & (rows.times is None or ~np.isnat(rows.times))
    if not usable.all():
        message = N_("{count} rows without a position or a date were left out.")
        place = table.place(int(usable.argmin()), table.headings[0])
        problems.append(problem("map-unplaced", message, count=(~usable).sum(), **place))
    usable &= ~found.names.isin(set(filter(is_summary, found.names.dropna().unique()))).to_numpy()
    if not usable.any():
        return [Delivery({}, found.choices, problems)]
    measured = readings(rows.only(usable), found.names[usable], answers, file)
    return [Delivery({"sites": found.sites}, found.choices, problems), measured]


def read(project: Project, sheets: Sequence[Sheet], answers: Answers) -> Delivery:
    """A workbook may keep its positions on one sheet and its readings on others."""
    parts, refused = [], []
    for sheet in sheets:
        try:
            parts += _read_sheet(project, sheet, answers)
        except Refusal as error:
            refused.append(error.problem)
    if not parts:
        raise Refusal(refused[0])
    tables: Tables = {}
    for name, table in (item for part in parts for item in part.tables.items() if item[1].size):
        tables[name] = table.combine_first(tables[name]) if name in tables else table
    return Delivery(
        tables,
        list({choice.key: choice for part in parts for choice in part.choices}.values()),
        [*(found for part in parts for found in part.problems), *refused],
        [series for part in parts for series in part.series],
    )


def tables_of(project: Project) -> Tables:
    study, measured = project.maps, dict[str, dict[str, pd.Series]]()
    for node in project.nodes:
        for key, record in node.others.items() if node.id.startswith(STATION_ID) else ():
            days = pd.Series(record.raw.values, record.raw.days.astype(int))
            measured.setdefault(READINGS + key, {})[node.id.removeprefix(STATION_ID)] = days
    sites = pd.DataFrame.from_dict({name: dict(site) for name, site in study.sites.items()}, orient="index")
    tables = {"sites": sites, "surveys": pd.DataFrame(study.surveys)}
    return tables | {name: pd.DataFrame(stations).T for name, stations in measured.items()}


def with_tables(project: Project, tables: Tables) -> Project:
    empty, nodes = pd.DataFrame(), {node.id: node for node in project.nodes}
    records: dict[str, dict[str, DailySeries]] = {key: {} for key in nodes if key.startswith(STATION_ID)}
    for name, table in tables.items():
        if name.startswith(READINGS) and table.size:
            first, last = int(table.columns.min()), int(table.columns.max())
            days = table.reindex(columns=range(first, last + 1)).to_numpy(float)
            for station, values in zip(table.index, days, strict=True):
                series = DailySeries(start=np.datetime64(first, "D").item(), values=values).trimmed()
                records.setdefault(STATION_ID + station, {})[name.removeprefix(READINGS)] = series
    for key, held in records.items():
        node = nodes.get(key) or Node(id=key, name=key.removeprefix(STATION_ID), role="station")
        nodes[key] = node.but(others={q: node.record(q).but(raw=series) for q, series in held.items()})
        if not held:
            del nodes[key]
    sites = tables.get("sites", empty).to_dict("index")
    surveys = sorted(
        tables.get("surveys", empty).items(), key=lambda item: bare(item[0]) in coordinates.ELEVATION
    )
    study = project.maps.but(
        sites={
            name: Site(**{k: v for k, v in cells.items() if pd.notna(v)}) for name, cells in sites.items()
        },
        surveys={heading: column.dropna().to_dict() for heading, column in surveys},
    )
    return project.but(nodes=tuple(nodes.values()), maps=study)


STATIONS = Kind("stations", N_("Stations and surveys"), recognises, read, tables_of, with_tables, tick="D")
