"""Station lists, surveys and dated station readings, as a kind of imported content."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from wcdesk.analysis.maps.readings import MAX_STATIONS
from wcdesk.model.language import N_, _
from wcdesk.model.mapping import Measure, Source
from wcdesk.model.node import Node
from wcdesk.model.problem import Problem, Refusal, problem, refusal
from wcdesk.model.project import Project
from wcdesk.model.quantities import QUANTITIES, quantity
from wcdesk.model.series import DailySeries
from wcdesk.model.studies.maps import STATION_ID, Site
from wcdesk.model.value import Floats
from wcdesk.storage.importing.cells.dates import Step
from wcdesk.storage.importing.cells.units import unit_in
from wcdesk.storage.importing.cells.words import bare, is_summary
from wcdesk.storage.importing.layout.plain_table import PlainTable
from wcdesk.storage.importing.layout.series import Series
from wcdesk.storage.importing.layout.skips import doubtful, unreadable_cells
from wcdesk.storage.importing.records import coordinates
from wcdesk.storage.importing.records.conversion import to_daily
from wcdesk.storage.importing.records.kind import Answers, ColumnChoice, Delivery, Kind, Sheet, Tables
from wcdesk.storage.importing.records.naming import quantity_named
from wcdesk.storage.importing.records.sites import is_history, naming_headings, sited

READINGS = "readings of "
MAX_VALUES = 20_000_000
"""Counting the blank days between a station's readings."""


def recognises(project: Project, sheet: Sheet) -> bool:
    """By positions, or by stations that the project knows, unless it is a plant's log or a meter list."""
    table = sheet.table
    for heading in table.headings:
        if quantity(quantity_named(heading) or "").is_flow or "수용가" in heading or "계량기" in heading:
            return False
    if coordinates.position_headings(table):
        return True
    known = {node.id.removeprefix(STATION_ID) for node in project.nodes if node.id.startswith(STATION_ID)}
    names = {name for heading in naming_headings(table)[:1] if known for name in table.texts(heading)}
    return 2 * len(names & known) > len(names)


def _weather(heading: str) -> str | None:
    """The other rows of the table are a plant's, which a river's BOD or flow is not."""
    key = quantity_named(heading)
    return key if key and not (QUANTITIES[key].sampled or QUANTITIES[key].is_flow) else None


def _numbers(table: PlainTable, heading: str) -> Floats:
    """Whatever a column of samples is headed, its 불검출 is a result."""
    if _weather(heading):
        return table.numbers(heading)
    return table.grid.laboratory_numbers(table.rows, table.columns[heading])


def _days(readings: pd.DataFrame, heading: str, key: str, file: str) -> tuple[pd.DataFrame, list[Problem]]:
    """Stations by days, from rows of station, time and value. Samples of one time are averaged."""
    if key not in QUANTITIES:
        day = readings.time.to_numpy("datetime64[D]").astype(int)
        return readings.value.groupby([readings.station, day]).mean().unstack(), []
    means = readings.groupby(["station", "time"]).value.mean().reset_index()
    every_time, every_value = means.time.to_numpy("datetime64[s]"), means.value.to_numpy()
    measure: Measure = "amount" if QUANTITIES[key].over_time == "sum" else "rate"
    first = every_time.min().astype("datetime64[D]") - 1  # A reading at midnight may end the day before.
    days = np.arange(first, every_time.max().astype("datetime64[D]") + 1)
    records, problems = {}, dict[str, Problem]()
    for name, rows in means.groupby("station").indices.items():
        times = every_time[rows]
        step: Step = "hour" if len(np.unique(times.astype("datetime64[D]"))) < len(times) else "day"
        series = Series(
            heading, unit_in(heading), step, times, every_value[rows], Source(heading=heading), file
        )
        record, notes = to_daily(series, key, measure=measure)
        records[name] = record.window(first.item(), len(days))
        problems |= {note.code: note for note in notes if note.code != "all-blank"}
    return pd.DataFrame(records, days.astype(int)).T, list(problems.values())


def _values(table: PlainTable) -> tuple[pd.DataFrame, list[Problem]]:
    """Every column of numbers that does not name, date or place a station. Elevation comes last."""
    other = {*naming_headings(table), *coordinates.position_headings(table), table.date_heading()}
    other |= set(map(table.find, coordinates.NOT_VALUES))
    elevation = table.find(*coordinates.ELEVATION)
    headings = sorted((h for h in table.headings if h not in other), key=lambda heading: heading == elevation)
    values = pd.DataFrame({h: _numbers(table, h) for h in headings}, range(len(table))).dropna(
        axis=1, how="all"
    )
    unread = (unreadable_cells(table.grid, table.rows[values[h].isna()], table.columns[h]) for h in values)
    return values, [found for column in unread for found in column]


def _check_size(names: pd.Series, times: np.ndarray, columns: int, file: str) -> None:
    days = pd.Series(times.astype("datetime64[D]").astype(int), names.index)
    own = (days.groupby(names).max() - days.groupby(names).min() + 1).sum()
    count = names.nunique()
    if count > MAX_STATIONS or max(own * columns, count * (days.max() - days.min())) > MAX_VALUES:
        message = N_("The table is too large: at most {stations} stations and {values} values can be mapped.")
        raise refusal(
            "map-too-large", message, stations=f"{MAX_STATIONS:,}", values=f"{MAX_VALUES:,}", file=file
        )


def _dated(
    values: pd.DataFrame, names: pd.Series, times: np.ndarray, answers: Answers, file: str
) -> Delivery:
    # A column that never changes at a station describes it, and is not what the map should open on.
    fixed = values.groupby(names).nunique().max() <= 1
    keys = {heading: _weather(heading) or heading for heading in sorted(values, key=fixed.get)}
    if np.ptp(times) and (times == times.astype("datetime64[M]")).all():
        keys = {heading: heading for heading in keys}  # A month's rain must not pass for its first day's.
    rain = answers.get("rain", next((heading for heading in keys if keys[heading] == "rain"), ""))
    keys = {h: "rain" if h == rain else h if key == "rain" else key for h, key in keys.items()}
    tables: Tables = {}
    problems: list[Problem] = []
    for heading, key in keys.items():
        readings = pd.DataFrame({"station": names, "time": times, "value": values[heading]})
        key = heading if READINGS + key in tables else key
        tables[READINGS + key], notes = _days(readings, heading, key, file)
        problems += notes
    options = {"": _("None")} | {heading: heading for heading in keys}
    return Delivery(tables, [ColumnChoice("rain", _("Column of rain"), rain, options)], problems)


def _read_sheet(project: Project, sheet: Sheet, answers: Answers) -> list[Delivery]:
    table, file = sheet.table, sheet.grid.file
    problems: list[Problem]
    if is_history(table):
        times, values, problems = None, pd.DataFrame(), []
    else:
        times, (values, problems) = coordinates.times_in(table), _values(table)
    gauges = not naming_headings(table) or any(map(_weather, values))
    if (
        gauges
        and times is not None
        and not (coordinates.position_headings(table) or recognises(project, sheet))
    ):
        return [Delivery({}, series=sheet.reading.series)]  # As the weather service gives them.
    found = sited(table, times, project.maps.sites, answers)
    if found.undecided:
        return [Delivery({}, found.choices, found.problems)]
    problems = [*doubtful(table.skipped), *found.problems, *problems]
    if values.empty:
        return [Delivery({"sites": found.sites}, found.choices, problems)]
    usable = found.names.notna().to_numpy() & (times is None or ~np.isnat(times))
    if not usable.all():
        message = N_("{count} rows without a position or a date were left out.")
        place = table.place(int(usable.argmin()), table.headings[0])
        problems.append(problem("map-unplaced", message, count=(~usable).sum(), **place))
    usable &= ~found.names.isin(set(filter(is_summary, found.names.dropna().unique()))).to_numpy()
    if not usable.any():
        return [Delivery({}, found.choices, problems)]
    values, names = values[usable], found.names[usable]
    _check_size(names, np.zeros(len(names), int) if times is None else times[usable], values.shape[1], file)
    if times is None:
        values = values.mask(values < [quantity(_weather(heading) or heading).low for heading in values])
        readings = Delivery({"surveys": values.groupby(names, sort=False).mean()})
    else:
        readings = _dated(values, names, times[usable], answers, file)
    return [Delivery({"sites": found.sites}, found.choices, problems), readings]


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
