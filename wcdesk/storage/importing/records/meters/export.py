"""A meter export as a kind of content: a long list of readings, or a column for each meter."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from wcdesk.analysis.resampling import MIN_RUN, reading_interval
from wcdesk.model.language import N_, _
from wcdesk.model.mapping import MEASURE_NAMES, Mark, Measure
from wcdesk.model.problem import Problem, Refusal, problem, refusal
from wcdesk.model.project import Project
from wcdesk.model.series import HOUR
from wcdesk.model.studies.meters import LAYERS, Meter
from wcdesk.storage.importing.cells.stamps import SECOND
from wcdesk.storage.importing.cells.words import bare, first_few, is_summary
from wcdesk.storage.importing.layout.reading import likeliest, read_sheet, reading_of
from wcdesk.storage.importing.layout.series import Series
from wcdesk.storage.importing.layout.skips import doubtful
from wcdesk.storage.importing.records.conversion import ends_intervals, guess_measure
from wcdesk.storage.importing.records.kind import Answers, ColumnChoice, Delivery, Kind, Sheet, Tables
from wcdesk.storage.importing.records.meters.checks import contradictions, far_from_the_record
from wcdesk.storage.importing.records.meters.columns import NUMBERED, is_usage, list_columns
from wcdesk.storage.importing.records.meters.companions import (
    element_of,
    read_groups,
    read_weather,
    weather_table,
)
from wcdesk.storage.importing.records.meters.hours import Cells, cells_of, pair_totals
from wcdesk.storage.importing.records.meters.lists import MeterList
from wcdesk.storage.importing.records.meters.tables import check_span, meter_table, part

NO_READINGS = N_("The file has no readings by the day or more often. Load a remote meter's export.")
TOP_ROWS, VOTERS, MAX_GROUP_COLUMNS = 200, 50, 8
_BILLING = "고지|청구|부과|[년연]월$|전월|당월"


def _recognises(project: Project, sheet: Sheet) -> bool:
    """Numbered meters with times of day, or columns that are headed by the project's meters."""
    grid = sheet.grid
    rows = [set(grid.turned().texts(slice(60), row)) for row in range(min(len(grid.kinds), 10))]
    meters = set(project.meters.names) - {node.name for node in project.nodes}
    if any(len(row & meters) > 1 for row in rows):
        return True
    words = [bare(text) for row in rows for text in row]
    if not any(re.fullmatch("|".join(NUMBERED), w) for w in words) or any(
        re.search(_BILLING, w) for w in words
    ):
        return False
    top = {name: getattr(grid, name)[:TOP_ROWS] for name in ("cells", "kinds", "numbers")}
    return any(table.timing.known[SECOND] for table in read_sheet(replace(grid, **top), sheet.hint).tables)


def _streams(sheet: Sheet) -> bool:
    return len(sheet.reading.tables) == 1 and list_columns(sheet.reading.tables[0], sheet.answers) is not None


def _marks(sheet: Sheet) -> np.ndarray:
    marks = np.zeros(sheet.grid.kinds.shape, np.int8)
    for table in sheet.reading.tables:
        values, names = [c for c in table.columns if _is_meter(table.headings[c])], table.keys
        if listed := list_columns(table, sheet.answers):
            values, names = listed[0].values, [listed[0].meter, *listed[0].notes]
        own, dates = marks.T if table.grid.across else marks, table.layout.axis.columns
        own[np.ix_(table.layout.lines, [*dates, *names, *values])] = Mark.NAME
        for columns, mark in ((dates, Mark.DATE), (names, Mark.NAME), (values, Mark.VALUE)):
            own[np.ix_(table.rows, np.array(columns, int))] = mark
    return marks


def _is_meter(heading: str) -> bool:
    return is_usage(heading) and not is_summary(heading)


def _read(project: Project, sheets: Sequence[Sheet], answers: Answers) -> Delivery:
    listed = MeterList()
    reading = reading_of([sheet.reading for sheet in sheets if not listed.add(sheet, answers)])
    problems = doubtful([*reading.skipped, *listed.problems])
    wide, weather = _meters_among(reading.series, problems)
    known = {meter.name: meter for meter in project.meters.meters()}
    rows, columns = _joined(listed.sound_series(), known), _joined(wide, known)
    if not (rows or columns):
        if problems and not (reading.series or listed.series):
            raise Refusal(likeliest(problems))
        raise refusal("not-hourly", NO_READINGS)
    chosen = next((measure for measure in MEASURE_NAMES if measure == answers.get("measure")), None)
    meters = _cells(columns, known, chosen, {})
    problems += pair_totals(meters)
    meters |= _cells(rows, known, chosen, _measures_by_heading(rows))
    if not meters:
        raise refusal("not-hourly", NO_READINGS)
    if blank := [series.name for series in wide if series.name not in meters and series.is_blank]:
        message = N_("These meters have no readings: {names}")
        problems.append(problem("all-blank", message, names=first_few(blank)))
    options = {"": _("Automatic")} | {measure: _(name) for measure, name in MEASURE_NAMES.items()}
    choices = [*listed.choices, ColumnChoice("measure", _("The readings are"), chosen or "", options)]
    notes = {"groups": pd.DataFrame(listed.groups, dtype=object), "remarks": listed.remark_table()}
    tables = _tables(list(meters.values())) | notes | {"weather": weather}
    problems += far_from_the_record(project.meters, tables["readings"])
    unfit = contradictions(project.meters, tables["readings"])
    return Delivery(tables, choices, problems, uncounted=("meters", "seconds", *notes), contradictions=unfit)


def _measures_by_heading(rows: list[Series]) -> dict[str, Measure]:
    """A column of a list holds the same for every meter, also for one that stands still or runs backwards."""
    voters = sorted(rows, key=lambda series: -np.count_nonzero(np.diff(series.values) > 0))[:VOTERS]
    votes = Counter((series.source.heading, guess_measure(series, "metered")) for series in voters)
    return {heading: measure for (heading, measure), _count in reversed(votes.most_common())}


def _meters_among(series: list[Series], problems: list[Problem]) -> tuple[list[Series], pd.DataFrame]:
    """And the weather among them. What else a column may be is named, and left out."""
    weather = {each: element for each in series if (element := element_of(each))}
    weather = weather if len(weather) < len(series) else {}
    message = N_("{name} was taken as weather, not as a meter.")
    problems += [problem("meter-weather", message, name=each.name) for each in weather]
    rest = [each for each in series if each not in weather]
    meters = [each for each in rest if _is_meter(each.source.heading)]
    if left_out := dict.fromkeys(each.source.heading for each in set(rest) - set(meters)):
        message = N_("These columns are not a meter's readings, and were left out: {names}")
        problems.append(problem("not-a-meter", message, names=first_few(sorted(left_out))))
    return meters, weather_table((element, each) for each, element in weather.items())


def _joined(pieces: Iterable[Series], known: dict[str, Meter]) -> list[Series]:
    whole: dict[str, Series] = {}
    for piece in pieces:
        # A project from release 1.0 names a list's meters with the heading.
        if (name := f"{piece.name} / {piece.source.heading}") in known:
            piece = replace(piece, name=name)
        if piece.step not in ("month", "year") and not piece.is_blank:
            whole[piece.name] = whole[piece.name].then(piece) if piece.name in whole else piece
    return list(whole.values())


def _cells(
    series: list[Series], known: dict[str, Meter], chosen: Measure | None, by_heading: dict[str, Measure]
) -> dict[str, Cells]:
    longest = sorted(series, key=lambda each: -len(each.times))[:VOTERS]
    paces = sorted(reading_interval(each.times) for each in longest if len(each.times) > 1)
    # A meter that lacks its first or last row is stamped like the others, and like its own earlier files.
    ending = 2 * sum(map(ends_intervals, longest)) > len(longest)
    found = {}
    for each in series:
        old = known.get(each.name)
        guessed = by_heading.get(each.source.heading) or guess_measure(each, "metered")
        # A few readings may not show a register for what it is.
        if old and not (len(each.times) >= 4 * MIN_RUN and guessed == "counter"):
            guessed = old.measure
        measure, unit = chosen or guessed, each.unit or (old.unit if old else "")
        pace = paces[len(paces) // 2] if paces else old.interval if old else HOUR
        try:
            cells = cells_of(each, unit, measure, pace, each.ending or (old.ending if old else ending))
        except Refusal as refused:
            raise Refusal(refused.problem.at(node=each.name)) from None
        if old and (old.measure != measure or old.cubic_metres != cells.meter.cubic_metres):
            message = N_(
                "{meter} is measured otherwise, or in another unit, than in its earlier files. "
                "Correct the meter on its page, or withdraw those files."
            )
            raise refusal("meter-changed", message, meter=each.name)
        if cells.hours.size:
            found[each.name] = cells
    return found


def _tables(meters: list[Cells]) -> Tables:
    first, last = min(int(each.hours[0]) for each in meters), max(int(each.hours[-1]) for each in meters)
    check_span(first, last, len(meters))
    found: Tables = {}
    names = [each.meter.name for each in meters]
    for layer in LAYERS:
        if any(each.layers[layer].any() or layer == "readings" for each in meters if layer in each.layers):
            cells = np.full((len(meters), last - first + 1), np.nan)
            for row, each in zip(cells, meters, strict=True):
                row[each.hours - first] = each.layers.get(layer, np.nan)
            found[layer] = pd.DataFrame(cells, names, np.arange(first, last + 1), copy=False)
    return {"meters": meter_table([each.meter for each in meters]), **found}


def _lists_groups(project: Project, sheet: Sheet) -> bool:
    """A narrow table without dates, that has a group or a category for some of the project's meters."""
    if not project.meters.names or sheet.grid.kinds.shape[1] > MAX_GROUP_COLUMNS:
        return False
    return sheet.table.date_heading() is None and bool(read_groups(project, [sheet], {}).tables)


def _never(project: Project, sheet: Sheet) -> bool:
    return False


_TABLES = (*part({}), part)
METERS = Kind("meters", N_("Remote meter readings"), _recognises, _read, *_TABLES, _streams, marks=_marks)
METER_GROUPS = Kind("meter-groups", N_("Groups of meters"), _lists_groups, read_groups, *_TABLES)
METER_WEATHER = Kind("meter-weather", N_("Weather for the meters"), _never, read_weather, *_TABLES)
