"""What a table says was measured at its stations: in a long list, or with a column for each station."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from wcdesk.analysis.maps.readings import MAX_STATIONS
from wcdesk.model.language import N_, _
from wcdesk.model.mapping import Measure, Source
from wcdesk.model.problem import Problem, refusal
from wcdesk.model.quantities import NOT_A_FLOW, QUANTITIES, quantity
from wcdesk.storage.importing.cells.dates import part_named
from wcdesk.storage.importing.cells.units import unit_in
from wcdesk.storage.importing.cells.words import is_summary
from wcdesk.storage.importing.layout.extract import Extraction, without_codes
from wcdesk.storage.importing.layout.series import Series
from wcdesk.storage.importing.layout.skips import doubtful, unreadable_cells
from wcdesk.storage.importing.layout.weather_service import has_its_headings
from wcdesk.storage.importing.records import coordinates
from wcdesk.storage.importing.records.conversion import to_daily
from wcdesk.storage.importing.records.kind import Answers, ColumnChoice, Delivery, Sheet, Tables
from wcdesk.storage.importing.records.naming import quantity_named, without_unit
from wcdesk.storage.importing.records.sites import naming_headings

READINGS = "readings of "
MAX_VALUES = 20_000_000
"""Counting the blank days between a station's readings."""
MIN_STATION_COLUMNS = 5
_ITEM = re.compile(rf"{NOT_A_FLOW}|량")
"""A heading that says what was measured, and not where."""


@dataclass(frozen=True)
class StationRows:
    values: pd.DataFrame
    """A column for each heading."""
    times: np.ndarray | None = None
    problems: list[Problem] = field(default_factory=list)
    ending: bool = False
    omits_dry_rows: bool = False

    def only(self, wanted: np.ndarray) -> "StationRows":
        times = None if self.times is None else self.times[wanted]
        return replace(self, values=self.values[wanted], times=times)


def weather_named(heading: str) -> str | None:
    """The other rows of the table are a plant's, which a river's BOD or flow is not."""
    key = quantity_named(heading)
    return key if key and not (QUANTITIES[key].sampled or QUANTITIES[key].is_flow) else None


def _laid_out(sheet: Sheet) -> Extraction | None:
    """Dates in several columns, and the weather service's conventions, need the slower reader of layouts."""
    headings = sheet.table.headings
    parts = sum(part_named(heading) is not None for heading in headings)
    tables = sheet.reading.tables if parts > 1 or (parts and has_its_headings(headings)) else []
    if len(tables) != 1 or tables[0].layout.crossed or tables[0].grid.across:
        return None
    return tables[0] if tables[0].columns else None


def long_rows(sheet: Sheet) -> StationRows:
    """Every column of numbers that does not name, date or place a station. Elevation comes last."""
    table, grid, dated = sheet.table, sheet.grid, _laid_out(sheet)
    other = {*naming_headings(table), *coordinates.position_headings(table), table.date_heading()}
    other |= set(map(table.find, coordinates.NOT_VALUES))
    elevation, rows, values, problems = table.find(*coordinates.ELEVATION), table.rows, {}, []
    for heading, column in sorted(table.columns.items(), key=lambda item: item[0] == elevation):
        if heading in other or (dated and column in dated.layout.axis.columns):
            continue
        if dated and column in dated.dry:
            numbers = pd.Series(dated.values_of(column)[0], dated.rows).reindex(rows).to_numpy()
        elif weather_named(heading):
            numbers = table.numbers(heading)
        else:  # Whatever a column of samples is headed, its 불검출 is a result.
            numbers = grid.laboratory_numbers(rows, column)
        if np.isfinite(numbers).any():
            values[heading], coded = without_codes(numbers, grid, rows, column)
            problems += [*unreadable_cells(grid, rows[np.isnan(numbers)], column), *coded]
    frame = pd.DataFrame(values, range(len(table)))
    if dated is None:
        return StationRows(frame, coordinates.times_in(table), problems)
    times = pd.Series(dated.times[:, 0], dated.rows).reindex(rows).to_numpy("datetime64[s]")
    return StationRows(frame, times, problems, dated.ending, any(map(dated.omits_dry_rows, dated.dry)))


def wide_rows(sheet: Sheet, known: Collection[str]) -> tuple[StationRows, pd.Series] | None:
    """With each row's station, if the columns are stations. What their headings share is the quantity."""
    series = [each for each in sheet.reading.series if not is_summary(each.name)]
    if len(series) < 2 or any(each.source.facility or each.unit != series[0].unit for each in series):
        return None
    words = [re.split(" / | ", without_unit(each.name)) for each in series]
    shared = [word for word in words[0] if all(word in others for others in words)]
    if not any(_ITEM.search(word.lower()) for word in shared):
        shared = []  # Such as the 관정 of `관정 1`, which is part of each name.
    names = [" ".join(word for word in own if word not in shared) for own in words]
    are_known = 2 * sum(name in known for name in names) > len(names)
    are_many = shared or len(names) >= MIN_STATION_COLUMNS
    are_places = are_many and all(name and not _ITEM.search(name.lower()) for name in names)
    if not (are_known or are_places):
        return None
    source, unit = series[0].source, series[0].unit
    titles = [text for text in (" ".join(shared), source.title, source.sheet, source.file) if text]
    title = next((text for text in titles if _ITEM.search(text.lower())), titles[0] if titles else _("Value"))
    heading = f"{without_unit(title)} ({unit})" if unit else title
    values = pd.DataFrame({heading: np.hstack([each.values for each in series])})
    times = np.hstack([each.times for each in series])
    rows = StationRows(values, times, doubtful(sheet.reading.skipped), series[0].ending)
    return rows, pd.Series(np.repeat(names, [len(each.times) for each in series]))


def readings(rows: StationRows, names: pd.Series, answers: Answers, file: str) -> Delivery:
    """A survey, or a table of stations by days for each quantity."""
    values, times = rows.values, rows.times
    _check_size(names, np.zeros(len(names), int) if times is None else times, values.shape[1], file)
    if times is None:
        values = values.mask(values < [quantity(weather_named(heading) or heading).low for heading in values])
        return Delivery({"surveys": values.groupby(names, sort=False).mean()})
    # A column that never changes at a station describes it, and is not what the map should open on.
    fixed = values.groupby(names).nunique().max() <= 1
    keys = {heading: weather_named(heading) or heading for heading in sorted(values, key=fixed.get)}
    if np.ptp(times) and (times == times.astype("datetime64[M]")).all():
        keys = {heading: heading for heading in keys}  # A month's rain must not pass for its first day's.
    rain = answers.get("rain", next((heading for heading in keys if keys[heading] == "rain"), ""))
    keys = {h: "rain" if h == rain else h if key == "rain" else key for h, key in keys.items()}
    tables: Tables = {}
    problems: list[Problem] = []
    for heading, key in keys.items():
        listed = pd.DataFrame({"station": names, "time": times, "value": values[heading]})
        key = heading if READINGS + key in tables else key
        tables[READINGS + key], notes = _days(listed, heading, key, rows, file)
        problems += notes
    options = {"": _("None")} | {heading: heading for heading in keys}
    return Delivery(tables, [ColumnChoice("rain", _("Column of rain"), rain, options)], problems)


def _check_size(names: pd.Series, times: np.ndarray, columns: int, file: str) -> None:
    days = pd.Series(times.astype("datetime64[D]").astype(int), names.index)
    own = (days.groupby(names).max() - days.groupby(names).min() + 1).sum()
    count = names.nunique()
    if count > MAX_STATIONS or max(own * columns, count * (days.max() - days.min())) > MAX_VALUES:
        message = N_("The table is too large: at most {stations} stations and {values} values can be mapped.")
        raise refusal(
            "map-too-large", message, stations=f"{MAX_STATIONS:,}", values=f"{MAX_VALUES:,}", file=file
        )


def _days(
    listed: pd.DataFrame, heading: str, key: str, rows: StationRows, file: str
) -> tuple[pd.DataFrame, list[Problem]]:
    """Stations by days, from rows of station, time and value. Samples of one time are averaged."""
    if key not in QUANTITIES:
        day = listed.time.to_numpy("datetime64[D]").astype(int)
        return listed.value.groupby([listed.station, day]).mean().unstack(), []
    means = listed.groupby(["station", "time"]).value.mean().reset_index()
    times, values = means.time.to_numpy("datetime64[s]"), means.value.to_numpy()
    measure: Measure = "amount" if QUANTITIES[key].over_time == "sum" else "rate"
    first = times.min().astype("datetime64[D]") - 1  # A reading at midnight may end the day before.
    days = np.arange(first, times.max().astype("datetime64[D]") + 1)
    every = Series(heading, unit_in(heading), "day", times, values, Source(heading=heading), file)
    every = replace(every, ending=rows.ending, omits_dry_rows=rows.omits_dry_rows)
    records, problems = {}, dict[str, Problem]()
    for name, own in means.groupby("station").indices.items():
        hourly = rows.ending or not np.diff(times[own].astype("datetime64[D]")).all()
        series = replace(every, step="hour" if hourly else "day", times=times[own], values=values[own])
        record, notes = to_daily(series, key, measure=measure)
        records[name] = record.window(first.item(), len(days))
        problems |= {note.code: note for note in notes if note.code != "all-blank"}
    return pd.DataFrame(records, days.astype(int)).T, list(problems.values())
