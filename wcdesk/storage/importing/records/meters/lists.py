"""A long list's series, remarks and groups, from a sheet or from a file too long for one."""

import re
from collections import defaultdict
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, problem, refusal
from wcdesk.model.series import HOUR
from wcdesk.model.value import Floats, Ints
from wcdesk.storage.importing.cells.dates import part_named, read_dates, times_of
from wcdesk.storage.importing.cells.grid import grid_of
from wcdesk.storage.importing.cells.stamps import DAY, SECOND, UNKNOWN
from wcdesk.storage.importing.cells.words import text_of
from wcdesk.storage.importing.files.stream import STAMP_BYTES, Stream
from wcdesk.storage.importing.layout.extract import Extraction, codes_for_no_reading
from wcdesk.storage.importing.layout.keys import key_texts
from wcdesk.storage.importing.layout.pieces import pieces_of
from wcdesk.storage.importing.layout.series import Series, latest
from wcdesk.storage.importing.records.kind import Answers, ColumnChoice, Sheet
from wcdesk.storage.importing.records.meters.columns import FAULTY, Columns, list_columns, remark_code

LONG_FILE = N_(
    "A file of this size must be one list, with its times written in full, such as 2024-01-31 13:00. "
    "Export it so, or split it into files under 5 MB."
)
_ABOUT_ROWS = "no-date", "not-a-date", "stray-date", "overlong", "ambiguous-dates", "no-period"


@dataclass
class MeterList:
    series: list[Series] = field(default_factory=list)
    remarks: list[tuple[str, int, int]] = field(default_factory=list)
    """The meter, the second and the code."""
    groups: dict[str, dict[str, str]] = field(default_factory=lambda: {"group": {}, "category": {}})
    choices: list[ColumnChoice] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def add(self, sheet: Sheet, answers: Answers) -> bool:
        """False for a sheet that is no list."""
        tables = sheet.reading.tables
        found = [(table, *listed) for table in tables if (listed := list_columns(table, answers))]
        if not found or len(found) < len(tables):
            if sheet.stream:
                raise refusal("stream-layout", LONG_FILE)
            return False
        # What the general reading says of its own choice of series does not concern these.
        self.problems += [each for each in sheet.reading.skipped if each.code in _ABOUT_ROWS]
        for table, columns, self.choices in found:
            if sheet.stream:
                self._add(_read_stream(sheet.stream, table, columns))
            else:
                self._add_table(table, columns)
        return True

    def _add(self, other: "MeterList") -> None:
        self.series += other.series
        self.remarks += other.remarks
        self.problems += other.problems
        self.groups = {key: named | other.groups[key] for key, named in self.groups.items()}

    def _add_table(self, table: Extraction, columns: Columns) -> None:
        self.series += self._pieces(table, columns)
        cells = {c: table.grid.cells[table.rows, c] for c in columns.notes}
        places, names = pd.factorize(np.array(key_texts(table.grid, table.rows, columns.meter), object))
        self._add_notes(pd.DataFrame(cells), columns, places, names, table.times[:, 0])

    def add_stream(self, stream: Stream, head: Extraction, columns: Columns) -> None:
        """`head` is the table in the file's first lines."""
        codes: dict[str, int] = {}
        parts: list[tuple[np.ndarray, ...]] = []
        undated = 0
        texts = {columns.meter, *columns.notes}
        for chunk in stream.chunks(int(head.rows[0]), texts, head.layout.axis.columns):
            times, (places, names) = _times(chunk, head), _texts(chunk[columns.meter])
            if not parts:
                _check_times(times, head)
            values = np.array([_numbers(chunk[column]) for column in columns.values])
            dated = ~np.isnat(times) & (names != "")[places]
            undated += int(np.count_nonzero(~dated & np.isfinite(values).any(axis=0)))
            times, places, meters = times[dated], places[dated], np.zeros(len(names), np.int32)
            self._add_notes(chunk.loc[dated, list(texts)], columns, places, names, times)
            for place in pd.unique(places).tolist():
                meters[place] = codes.setdefault(names[place], len(codes))
            parts.append((meters[places], times, values[:, dated]))
        meters, times, values = (np.concatenate(each, axis=-1) for each in zip(*parts, strict=True))
        parts.clear()
        rows = np.split(np.argsort(meters, kind="stable"), np.bincount(meters).cumsum()[:-1])
        samples = {each.source.heading: each for each in self._pieces(head, columns)}
        for column, figures in zip(columns.values, values, strict=True):
            if sample := samples.get(head.headings[column]):
                figures[np.isinf(figures) | codes_for_no_reading(figures)] = np.nan
                for meter, own in zip(codes, rows, strict=True):
                    when, what = latest(times[own], figures[own])
                    name = _name(meter, sample, columns)
                    self.series.append(replace(sample, name=name, times=when, values=what, step="hour"))
        if undated:
            message = N_("Rows without a meter or a time were left out: {count}.")
            self.problems.append(problem("no-date", message, count=f"{undated:,}", file=stream.path.name))

    def sound_series(self) -> Iterator[Series]:
        """Without the readings that a remark calls faulty."""
        faulty = defaultdict(list)
        for meter, second, code in self.remarks:
            if code == FAULTY:
                faulty[meter].append(second)
        for series in self.series:
            if seconds := faulty.get(series.name):
                times = series.times.astype(int)  # The reader may have evened them out a little.
                nearest = np.searchsorted((times[1:] + times[:-1]) / 2, seconds)
                marked = np.isin(np.arange(len(times)), nearest)
                series = replace(series, values=np.where(marked, np.nan, series.values))
            yield series

    def remark_table(self) -> pd.DataFrame:
        rows = [(meter, second // HOUR, code) for meter, second, code in self.remarks if code != FAULTY]
        table = pd.DataFrame(rows, columns=["meter", "hour", "code"])
        return table.groupby(["meter", "hour"]).code.max().unstack().astype(float)

    def _pieces(self, table: Extraction, columns: Columns) -> Iterator[Series]:
        own = copy(table)
        own.keys, own.columns, own.problems = [columns.meter], columns.values, []
        for piece in pieces_of(own):
            yield replace(piece, name=_name(piece.source.facility, piece, columns))
        self.problems += own.problems

    def _add_notes(
        self, cells: pd.DataFrame, columns: Columns, meters: Ints, names: np.ndarray, times: np.ndarray
    ) -> None:
        """`meters` are the rows' places in `names`."""
        for column in columns.remarks:
            places, texts = _texts(cells[column])
            codes = np.array(list(map(remark_code, texts)))[places]
            seconds = times[codes != 0].astype(int).tolist()
            self.remarks += zip(names[meters[codes != 0]], seconds, codes[codes != 0].tolist(), strict=True)
        for key, at in (("group", columns.group), ("category", columns.category)):
            if at is not None:
                places, texts = _texts(cells[at])
                said = (texts != "")[places]
                last = pd.Series(places[said]).groupby(meters[said], sort=False).last()
                self.groups[key].update(zip(names[last.index], texts[last], strict=True))


def _read_stream(stream: Stream, head: Extraction, columns: Columns) -> MeterList:
    """The stream keeps its last reading, so that an answer that leaves it as it is does not read the file."""
    key = repr(columns), head.times.tobytes(), head.rows.tobytes(), repr(head.headings)
    if key not in stream.read:
        stream.read.clear()
        listed = MeterList()
        listed.add_stream(stream, head, columns)
        stream.read[key] = listed
    found: MeterList = stream.read[key]
    return found


def _name(meter: str, series: Series, columns: Columns) -> str:
    return meter if len(columns.values) == 1 else f"{meter} / {series.source.heading}"


def _texts(cells: pd.Series) -> tuple[Ints, np.ndarray]:
    """Each cell's place among the texts."""
    places, distinct = pd.factorize(cells)
    return places, np.array([*map(text_of, distinct.tolist()), ""], object)


def _numbers(cells: pd.Series) -> Floats:
    if pd.api.types.is_numeric_dtype(cells):
        return cells.to_numpy(float)
    places, distinct = pd.factorize(cells.fillna(""))
    return grid_of([(cell,) for cell in distinct], "").numbers[places, 0]


def _times(chunk: pd.DataFrame, head: Extraction) -> np.ndarray:
    parts = np.full((len(chunk), 4), UNKNOWN)
    for column in head.layout.axis.columns:
        heading = head.grid.text(head.layout.lines[-1], column)
        parts = np.maximum(parts, _parts(chunk[column].to_numpy(), part_named(heading)))
    return np.where(parts[:, DAY] == UNKNOWN, np.datetime64("NaT"), times_of(parts))


def _parts(cells: np.ndarray, named: int | None) -> Ints:
    """Meters read at their own second have millions of stamps, but few hours. Only those are parsed."""
    cells = cells.astype(f"S{STAMP_BYTES}")
    late, lengths = np.zeros(len(cells), int), np.strings.str_len(cells)
    if found := re.search(rb"(?<=\d:)\d\d(:\d\d)?$|(?<=^\d{10})\d\d(\d\d)?$", cells[0]):
        # The minutes and seconds are read here, and zeros are put in their place.
        zeros = np.frombuffer(re.sub(rb"\d", b"0", found[0]), np.uint8)
        places = (np.arange(len(cells)) * STAMP_BYTES + lengths - len(zeros)) + np.arange(len(zeros))[:, None]
        digits, is_digit = cells.view(np.uint8)[places] - zeros[:, None], zeros == ord("0")
        limits, worths = np.zeros((2, len(zeros)), int)
        limits[is_digit], worths[is_digit] = (
            each[: is_digit.sum()] for each in ([5, 9, 5, 9], [600, 60, 10, 1])
        )
        forms = np.strings.count(cells, b":") if b":" in cells[0] else lengths
        alike = (digits <= limits[:, None]).all(axis=0) & (forms == forms[0])
        late = worths @ digits * alike
        cells.view(np.uint8)[places[:, alike]] = zeros[:, None]
    words = pd.DataFrame(cells.view(np.uint64).reshape(len(cells), -1)[:, : lengths.max() // 8 + 1])
    stamps = words.groupby(words.columns.tolist(), sort=False).ngroup().to_numpy()
    distinct = np.empty(stamps.max() + 1, cells.dtype)
    distinct[stamps] = cells
    grid = grid_of([(cell.decode(errors="replace"),) for cell in distinct], "")
    parts = read_dates(grid, np.arange(len(distinct)), 0, named)[stamps]
    parts[:, SECOND] += late
    return parts


def _check_times(times: np.ndarray, head: Extraction) -> None:
    """The general reading of the first lines must agree with this quick one."""
    if not np.isin(head.times[:, 0], times).all():
        raise refusal("stream-layout", LONG_FILE)
