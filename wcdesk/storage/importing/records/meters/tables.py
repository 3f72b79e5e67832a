"""A study's data as the importer's tables, and back. Only the weeks that an import touches are unpacked."""

from collections.abc import Iterable, Sequence
from functools import cache, partial

import numpy as np
import pandas as pd

from wcdesk.model.language import N_
from wcdesk.model.problem import refusal
from wcdesk.model.project import Project
from wcdesk.model.studies.meters import (
    LAYERS,
    MAX_HOURS,
    WEEK_HOURS,
    Layer,
    Meter,
    MeterStudy,
    Tile,
    Weather,
    day_of,
    tiles_of,
)
from wcdesk.storage.importing.records.kind import Scope, Tables, TablesOf, WithTables
from wcdesk.storage.importing.records.meters.units import cubic_metres_in

MAX_CELLS = 32_000_000
"""Meter-hours in one file: two months of 20,000 meters."""


def check_span(first: int, last: int, meters: int = 1) -> None:
    if last - first >= MAX_HOURS or (last - first) * meters > MAX_CELLS:
        message = N_(
            "The readings run from {first} to {last}, which is over the limit of 10 years, or of 32 million "
            "meter-hours in a file. Look for a mistyped date, or split the file."
        )
        raise refusal("meters-too-long", message, first=day_of(first), last=day_of(last))


def meter_table(meters: Sequence[Meter]) -> pd.DataFrame:
    rows = [(m.unit, m.measure, str(m.interval), "end" if m.ending else "start") for m in meters]
    return pd.DataFrame(rows, [m.name for m in meters], ["unit", "measure", "interval", "stamp"], object)


def _weeks(hours: Iterable[int]) -> range:
    return range(min(hours) // WEEK_HOURS, max(hours) // WEEK_HOURS + 1)


def layer_table(study: MeterStudy, layer: Layer, weeks: range) -> pd.DataFrame:
    hours = range(weeks.start * WEEK_HOURS, weeks.stop * WEEK_HOURS)
    if not any(tile.layer == layer and tile.week in weeks for tile in study.tiles):
        return pd.DataFrame()
    cells = np.concatenate([study.band(index).layer(layer, hours) for index in range(study.band_count)])
    return pd.DataFrame(cells, list(study.names), np.array(hours), copy=False)


def part(scope: Scope) -> tuple[TablesOf, WithTables]:
    return partial(_tables, scope), partial(_with_tables, scope)


def _tables(scope: Scope, project: Project) -> Tables:
    study = project.meters
    weather = {element: pd.Series(each.values, each.hours) for element, each in study.weather.items()}
    return {
        "meters": meter_table(study.meters()),
        "groups": pd.DataFrame({"group": study.groups, "category": study.categories}, dtype=object),
        "weather": pd.DataFrame(weather).T,
    } | {layer: layer_table(study, layer, _weeks(scope[layer])) for layer in LAYERS if layer in scope}


def _with_tables(scope: Scope, project: Project, given: Tables) -> Project:
    old, factor = project.meters, cache(cubic_metres_in)
    table = given["meters"].reindex(columns=meter_table([]).columns)
    meters = [
        Meter(name, unit, measure, factor(unit, measure), int(interval), stamp == "end")
        for name, unit, measure, interval, stamp in table.itertuples()
    ]
    names = table.index.tolist()
    tiles = old.tiles
    if tuple(names[: len(old.names)]) != old.names:  # A withdrawal took meters away, and the others move up.
        held = dict.fromkeys((tile.layer, range(tile.week, tile.week + 1)) for tile in tiles)
        tiles = tuple(t for key in held for t in _tiles(layer_table(old, *key), names, *key))
    for layer in (layer for layer in LAYERS if layer in scope):
        weeks = _weeks(scope[layer])
        kept = (tile for tile in tiles if tile.layer != layer or tile.week not in weeks)
        tiles = (*kept, *_tiles(given[layer], names, layer, weeks))
    study = old.with_meters(meters).but(
        tiles=sorted(tiles, key=lambda tile: (tile.week, tile.band, tile.layer)),
        groups=_column(given["groups"], "group"),
        categories=_column(given["groups"], "category"),
        weather={element: _weather(row.dropna()) for element, row in given["weather"].iterrows()},
    )
    return project.but(meters=_with_span(study))


def _tiles(table: pd.DataFrame, names: list[str], layer: Layer, weeks: range) -> list[Tile]:
    found = []
    for week in weeks:
        hours = range(week * WEEK_HOURS, (week + 1) * WEEK_HOURS)
        if (columns := table.columns.intersection(hours)).size:
            found += tiles_of(layer, table[columns].reindex(index=names, columns=hours).to_numpy(float), week)
    return found


def _column(table: pd.DataFrame, column: str) -> dict[str, str]:
    return table[column].dropna().to_dict() if column in table else {}


def _weather(values: pd.Series) -> Weather:
    first, last = int(values.index.min()), int(values.index.max())
    check_span(first, last)
    start = np.datetime64(first, "h").astype("datetime64[s]").item()
    return Weather(start=start, values=values.reindex(range(first, last + 1)))


def _with_span(study: MeterStudy) -> MeterStudy:
    if not (weeks := [tile.week for tile in study.tiles if tile.layer == "readings"]):
        return study.but(first_hour=0, last_hour=0)
    ends = [layer_table(study, "readings", range(week, week + 1)) for week in (min(weeks), max(weeks))]
    first, last = (table.columns[table.notna().any()] for table in ends)
    check_span(int(first[0]), int(last[-1]))
    return study.but(first_hour=int(first[0]), last_hour=int(last[-1]))
