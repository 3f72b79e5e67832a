"""Station lists, surveys and dated station readings, as a kind of imported content."""

from collections.abc import Sequence
from pathlib import PurePath

import numpy as np
import pandas as pd

from wcdesk.analysis.maps.readings import MAX_STATIONS
from wcdesk.model.language import N_, _
from wcdesk.model.mapping import Source
from wcdesk.model.node import Node
from wcdesk.model.problem import Problem, Refusal, problem, refusal
from wcdesk.model.project import Project
from wcdesk.model.quantities import QUANTITIES, quantity
from wcdesk.model.series import DailySeries
from wcdesk.model.studies.maps import DEGREES, KOREAN_SYSTEMS, STATION_ID, Site
from wcdesk.model.value import Floats
from wcdesk.storage.importing.cells.dates import Step
from wcdesk.storage.importing.cells.units import unit_in
from wcdesk.storage.importing.layout.plain_table import PlainTable
from wcdesk.storage.importing.layout.series import Series
from wcdesk.storage.importing.layout.skips import doubtful, unreadable_cells
from wcdesk.storage.importing.records import coordinates
from wcdesk.storage.importing.records.conversion import to_daily
from wcdesk.storage.importing.records.kind import Answers, ColumnChoice, Delivery, Kind, Sheet, Tables
from wcdesk.storage.importing.records.naming import quantity_named

NAMES = (
    *(
        "station",
        "지점명",
        "관측소명",
        "측정소명",
        "관정명",
        "name",
        "지점",
        "관측소",
        "측정소",
        "관정",
        "site",
        "이름",
        "명칭",
    ),
    *("처리장명", "시설명", "id", "지점번호", "지점코드", "관측소코드", "측정소코드", "관정번호", "code"),
)
OPENED, CLOSED = "시작일", "종료일"
"""The weather service's list has a row for each place where a station has stood."""
READINGS = "readings of "
MAX_VALUES = 5_000_000
MOVED_METRES, MOVED_DEGREES = 1000, 0.01


def _naming_headings(table: PlainTable) -> list[str]:
    return list(dict.fromkeys(filter(None, map(table.find, NAMES))))


def recognises(project: Project, sheet: Sheet) -> bool:
    """By stations that the project knows, or by positions, unless it is a plant's log or a meter list."""
    table = sheet.table
    naming = _naming_headings(table)
    if coordinates.position_headings(table):
        flows = any(quantity(quantity_named(heading) or "").is_flow for heading in table.headings)
        return not (flows or any("수용가" in heading or "계량기" in heading for heading in table.headings))
    if not naming:
        return False
    known = [node.id.removeprefix(STATION_ID) for node in project.nodes if node.id.startswith(STATION_ID)]
    known += [name for survey in project.maps.surveys.values() for name in survey]
    return bool(known) and np.isin(np.unique(table.texts(naming[0])), known).mean() > 0.5


def _weather(heading: str) -> str | None:
    """The other rows of the table are a plant's, which a river's BOD or flow is not."""
    key = quantity_named(heading)
    return key if key and not (QUANTITIES[key].sampled or QUANTITIES[key].is_flow) else None


def _numbers(table: PlainTable, heading: str) -> Floats:
    """Whatever a column of samples is headed, its 불검출 is a result."""
    if _weather(heading):
        return table.numbers(heading)
    return table.grid.laboratory_numbers(table.rows, table.columns[heading])


def _positions(table: PlainTable, answers: Answers) -> tuple[pd.DataFrame, list[ColumnChoice], list[Problem]]:
    """Each row's x, y, system and elevation."""
    found, choices = coordinates.read_coordinates(table), []
    xy, system, problems = found.degrees, DEGREES, found.problems
    if found.metres is not None:
        system, x_is = coordinates.system_matching(found.metres, xy) if xy is not None else ("", "")
        if not system:
            system, x_is = answers.get("system", ""), "east" if found.east_first else answers.get("x_is", "")
            options = {"": _("Not known")} | {key: _(name) for key, name in KOREAN_SYSTEMS.items()}
            choices.append(ColumnChoice("system", _("Coordinate system of x and y"), system, options))
        if system and not x_is:
            order = coordinates.axis_order(found.metres, system)
            if isinstance(order, Problem):
                system, problems = "", [order.at(file=table.grid.file), *problems]
            else:
                x_is = order
        if choices and answers.get("system") and not found.east_first:
            options = {"": _("Not known")} | {key: _(name) for key, name in coordinates.X_NAMES.items()}
            choices.append(ColumnChoice("x_is", _("X is"), x_is, options))
        xy = coordinates.east_first(found.metres, x_is)
    assert xy is not None
    x, y = np.where(np.isfinite(xy).all(axis=0), xy, np.nan)
    return pd.DataFrame({"x": x, "y": y, "system": system, "elevation": found.elevation}), choices, problems


def _named(rows: pd.DataFrame, project: Project, file: str) -> pd.Series:
    """A name for each position. Namesakes are told apart by their number, their position or their file."""
    spot = rows.groupby(["x", "y"], sort=False).ngroup()
    first = rows[spot >= 0].groupby(spot).first()
    where = spot.map(
        {at: f"{x:.9g}, {y:.9g}" for at, x, y in zip(first.index, first.x, first.y, strict=True)}
    )
    names, spots = rows.name.where(rows.name != "", where), spot.where(spot >= 0)
    shared = spots.groupby(names).transform("nunique") > 1
    if shared.any():
        numbered = spots.groupby([names, rows.alias]).transform("nunique") == 1
        names = names.where(~shared, names + " (" + rows.alias.where(numbered, where) + ")")
    own, known = rows.groupby(names).first().dropna(subset="x"), project.maps.sites
    moved = [
        np.abs(np.sort([x, y]) - np.sort([known[name].x, known[name].y])).max()
        > (MOVED_DEGREES if system == DEGREES else MOVED_METRES)
        for name, x, y, system in zip(own.index, own.x, own.y, own.system, strict=True)
        if name in known and (system == known[name].system or not (system and known[name].system))
    ]
    # One that has moved was corrected. When most have, these are other stations, also numbered 1, 2, 3.
    return names + f" ({PurePath(file).stem})" if len(moved) > 2 and np.mean(moved) > 0.5 else names


def _days(readings: pd.DataFrame, heading: str, key: str, file: str) -> tuple[pd.DataFrame, list[Problem]]:
    """Stations by days, from rows of station, time and value. Samples of one time are averaged."""
    if key not in QUANTITIES:
        day = readings.time.to_numpy("datetime64[D]").astype(int)
        return readings.value.groupby([readings.station, day]).mean().unstack(), []
    records, problems = {}, {}
    for name, own in readings.groupby("station", sort=False):
        values = own.value.groupby(own.time).mean()
        times = values.index.to_numpy("datetime64[s]")
        within_a_day = len(np.unique(times.astype("datetime64[D]"))) < len(times)
        step: Step = "hour" if within_a_day else "day"
        series = Series(
            heading, unit_in(heading), step, times, values.to_numpy(), Source(heading=heading), file
        )
        record, notes = to_daily(
            series, key, measure="amount" if QUANTITIES[key].over_time == "sum" else "rate"
        )
        records[name] = pd.Series(record.values, record.days.astype(int))
        problems |= {note.code: note for note in notes if note.code != "all-blank"}
    return pd.DataFrame(records).T, list(problems.values())


def _read_sheet(project: Project, sheet: Sheet, answers: Answers) -> Delivery:
    table, file = sheet.table, sheet.grid.file
    naming, placing = _naming_headings(table), coordinates.position_headings(table)
    closed = table.find(CLOSED) if table.find(OPENED) else None
    times = None if closed else coordinates.times_in(table)
    other = {*naming, *placing, table.date_heading(), *map(table.find, coordinates.NOT_VALUES)}
    columns = {} if closed else {h: _numbers(table, h) for h in table.headings if h not in other}
    headings = [heading for heading, numbers in columns.items() if np.isfinite(numbers).any()]
    headings.sort(key=lambda heading: heading == table.find(*coordinates.ELEVATION))
    keys = {heading: _weather(heading) or heading for heading in headings}
    gauges = not naming or any(key in QUANTITIES for key in keys.values())
    if gauges and not placing and times is not None and not recognises(project, sheet):
        return Delivery({}, series=sheet.reading.series)  # Gauges, as the weather service gives them.

    texts = [table.texts(heading) for heading in naming[:2]]
    rows = pd.DataFrame(dict(zip(("name", "alias"), [*texts, "", ""], strict=False)), range(len(table)))
    choices, problems, tables = list[ColumnChoice](), doubtful(table.skipped), {}
    names = rows.name.where(rows.name != "")
    if placing or not naming:
        positions, choices, notes = _positions(table, answers)
        rows, problems = rows.join(positions), problems + notes
        if closed:
            ended = pd.Series(table.dates(closed)).fillna(pd.Timestamp.max.floor("D"))
            rows = rows[
                ended == ended.groupby(rows.alias.where(rows.alias != "", rows.name)).transform("max")
            ]
        # People write a station's position only on its first row.
        rows.update(rows[rows.name != ""].groupby(["name", "alias"]).ffill(), overwrite=False)
        names = _named(rows, project, file)
        tables["sites"] = rows.drop(columns="name").groupby(names, sort=False).first().dropna(subset="x")
    usable = names.notna().reindex(range(len(table)), fill_value=True).to_numpy() & (
        times is None or ~np.isnat(times)
    )
    if not usable.all():
        message = N_("{count} rows without a position or a date were left out.")
        place = table.place(int(usable.argmin()), table.headings[0])
        problems.append(problem("map-unplaced", message, count=(~usable).sum(), **place))
    span = (
        1
        if times is None or not usable.any()
        else np.ptp(times[usable]).astype("timedelta64[D]").astype(int) + 1
    )
    if headings and (
        names.nunique() > MAX_STATIONS or names.nunique() * int(span) * len(headings) > MAX_VALUES
    ):
        message = N_("The table is too large: at most {stations} stations and {values} values can be mapped.")
        raise refusal(
            "map-too-large", message, stations=f"{MAX_STATIONS:,}", values=f"{MAX_VALUES:,}", file=file
        )

    for heading in headings:
        problems += unreadable_cells(
            table.grid, table.rows[np.isnan(columns[heading])], table.columns[heading]
        )
    values = pd.DataFrame(columns, range(len(table)), headings)[usable]
    if times is None:
        for heading, key in keys.items():
            values.loc[values[heading] < quantity(key).low, heading] = np.nan
        return Delivery(tables | {"surveys": values.groupby(names, sort=False).mean()}, choices, problems)
    # A column that never changes at a station describes it, and is not what the map should open on.
    fixed = values.groupby(names).nunique().max() <= 1
    keys = dict(sorted(keys.items(), key=lambda item: fixed[item[0]]))
    if headings:
        rain = answers.get("rain", next((heading for heading in keys if keys[heading] == "rain"), ""))
        options = {"": _("None")} | {heading: heading for heading in headings}
        choices.append(ColumnChoice("rain", _("Column of rain"), rain, options))
        keys = {h: "rain" if h == rain else h if key == "rain" else key for h, key in keys.items()}
    for heading, key in keys.items():
        readings = pd.DataFrame({"station": names[usable], "time": times[usable], "value": values[heading]})
        key = heading if READINGS + key in tables else key
        tables[READINGS + key], notes = _days(readings, heading, key, file)
        problems += notes
    return Delivery(tables, choices, problems)


def read(project: Project, sheets: Sequence[Sheet], answers: Answers) -> Delivery:
    """A workbook may keep its positions on one sheet and its readings on others."""
    parts, refused = [], []
    for sheet in sheets:
        try:
            parts.append(_read_sheet(project, sheet, answers))
        except Refusal as error:
            refused.append(error.problem)
    if not parts:
        raise Refusal(refused[0])
    tables: Tables = {}
    for name, table in (item for part in parts for item in part.tables.items()):
        tables[name] = table.combine_first(tables[name]) if name in tables else table
    return Delivery(
        {name: table for name, table in tables.items() if table.size},
        list({choice.key: choice for part in parts for choice in part.choices}.values()),
        [*(found for part in parts for found in part.problems), *refused],
        [series for part in parts for series in part.series],
    )


def tables_of(project: Project) -> Tables:
    study, readings = project.maps, dict[str, dict[str, pd.Series]]()
    for node in project.nodes:
        for key, record in node.others.items() if node.id.startswith(STATION_ID) else ():
            days = pd.Series(record.raw.values, record.raw.days.astype(int))
            readings.setdefault(READINGS + key, {})[node.id.removeprefix(STATION_ID)] = days
    sites = pd.DataFrame.from_dict({name: dict(site) for name, site in study.sites.items()}, orient="index")
    tables = {"sites": sites, "surveys": pd.DataFrame(study.surveys)}
    return tables | {name: pd.DataFrame(stations).T for name, stations in readings.items()}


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
    study = project.maps.but(
        sites={
            name: Site(**{k: v for k, v in cells.items() if pd.notna(v)}) for name, cells in sites.items()
        },
        surveys={
            heading: column.dropna().to_dict() for heading, column in tables.get("surveys", empty).items()
        },
    )
    return project.but(nodes=tuple(nodes.values()), maps=study)


STATIONS = Kind("stations", N_("Stations and surveys"), recognises, read, tables_of, with_tables)
