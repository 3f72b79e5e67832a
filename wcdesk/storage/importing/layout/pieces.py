"""The series of one table. They are pieces yet: other tables may continue them or share their names."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.mapping import Source
from wcdesk.model.value import Floats, Ints
from wcdesk.storage.importing.cells.dates import Step, step_of
from wcdesk.storage.importing.cells.grid import TEXT, column_letters, factorize
from wcdesk.storage.importing.cells.stamps import is_week, undated
from wcdesk.storage.importing.cells.units import is_unit
from wcdesk.storage.importing.cells.words import bare
from wcdesk.storage.importing.layout.column_units import ColumnUnits
from wcdesk.storage.importing.layout.extract import Extraction
from wcdesk.storage.importing.layout.headings import (
    FACILITY,
    heading_of,
    is_corner,
    is_facility,
    is_identifier,
    is_laboratory,
    is_note,
)
from wcdesk.storage.importing.layout.joining import grouped
from wcdesk.storage.importing.layout.keys import key_texts, refined
from wcdesk.storage.importing.layout.series import Series, latest
from wcdesk.storage.importing.layout.timing import without_drift

JUST_VALUES = ("", "값", "value", "측정값", "데이터", "결과", "결과값", "result")
_NOTED_FACILITY = re.compile(rf"(?:{FACILITY})(?: *[:：] *|  )(\S+(?: \S+)*)", re.IGNORECASE)


def pieces_of(table: Extraction) -> Iterator[Series]:
    if not table.columns:
        return
    grid, titles, crossed = table.grid, table.layout.titles, table.layout.crossed
    title, facility = _title(titles), _facility(table)
    place = (_noted_facility(titles) if facility.isdecimal() else "") or facility
    units = ColumnUnits(table)
    weekly = is_week(grid.text(table.rows[0], table.layout.axis.anchor.column))
    # The columns of a cross table that share a heading are one series.
    alike = grouped(table.columns, lambda column: table.headings[column] if crossed else column)
    values = {column: table.values_of(column) for column in table.columns}
    file, sheet = grid.family

    for names, places in _groups(table):
        owner, timed = heading_of(names), None
        for columns in alike.values():
            heading = table.headings[columns[0]]
            if not (heading or names or crossed or len(alike) == 1):
                heading = str(columns[0] + 1) if grid.across else column_letters(columns[0])
            name = heading_of([heading, *names] if grid.across else [*names, heading])
            if owner and bare(heading) in JUST_VALUES:
                name = owner
            if crossed or timed is None:  # Otherwise the columns have the same times.
                timed = _timed(table, columns, places)
            when, step, what = *timed, np.concatenate([values[column][0][places] for column in columns])
            if not step:
                rows = np.tile(table.rows[places], len(columns))
                when, what = _deduplicated(table, name or title, columns[0], when, what, rows)
            if not when.size or ((names or grid.across) and np.isnan(what).all()):
                continue
            step = step or step_of(when, table.timing.known)
            step = "hour" if table.is_download and step == "day" else step  # It may list only the wet hours.
            if step in ("month", "year"):
                when, what = latest(when.astype(f"datetime64[{step[0].upper()}]").astype(when.dtype), what)
            yield Series(
                name=name,
                unit=values[columns[0]][1] or units.of(columns[0], table.rows[places[0]], owner),
                step=step,
                times=when,
                values=what,
                source=Source(
                    heading=heading, facility=owner or facility, title=title, sheet=sheet, file=file
                ),
                file=grid.file,
                sheet=grid.sheet,
                folder=grid.folder,
                ending=table.ending,
                hint=table.hint,
                weekly=weekly,
                place=place,
                omits_dry_rows=table.omits_dry_rows(columns[0], places[0]),
            )


def _timed(table: Extraction, columns: list[int], places: Ints) -> tuple[np.ndarray, Step | None]:
    """The times of these cells, and their step if they are all real and rise."""
    times = without_drift(np.concatenate([table.times_of(column)[places] for column in columns]))
    rising = not np.isnat(times[0]) and (times[1:] > times[:-1]).all()
    return times, step_of(times, table.timing.known) if rising else None


def _title(titles: Sequence[str]) -> str:
    titles = [title for title in titles if not is_note(title) and not re.search(r"\d:\d\d", title)]
    texts = (max(map(undated, title.split("  ")), key=len) for title in titles)
    return next((text for text in texts if text and not is_corner(text) and not is_unit(text)), "")


def _facility(table: Extraction) -> str:
    """The one plant or station that the whole table is about, if a column or a note names it."""
    grid, row = table.grid, table.rows[0]
    named = [c for c in set(table.headings) - set(table.columns) if is_facility(table.headings[c])]
    for column in sorted(named, key=lambda column: (grid.kinds[row, column] != TEXT, column)):
        if text := grid.text(row, column):
            return text
    return _noted_facility(table.layout.titles)


def _noted_facility(titles: Sequence[str]) -> str:
    notes = (title for title in titles if is_note(title) or is_facility(title.split("  ")[0]))
    return next((m[1] for m in map(_NOTED_FACILITY.search, notes) if m and not is_identifier(m[1])), "")


def _groups(table: Extraction) -> list[tuple[list[str], Ints]]:
    """Each facility's names and its places among the rows."""
    grid, rows, anchor = table.grid, table.rows, table.layout.axis.anchor
    texts = [key_texts(grid, rows, key) for key in table.keys]
    if anchor.worded:
        texts.append([undated(text) for text in grid.texts(rows, anchor.column)])
    groups = np.zeros(len(rows), int)
    for column in texts:
        groups = refined(groups, factorize(column)[0])
    order = np.argsort(groups, kind="stable")
    members = sorted(np.split(order, np.flatnonzero(np.diff(groups[order])) + 1), key=lambda each: each[0])
    return [([column[places[0]] for column in texts if column[places[0]]], places) for places in members]


def _deduplicated(
    table: Extraction, name: str, column: int, times: np.ndarray, values: Floats, rows: Ints
) -> tuple[np.ndarray, Floats]:
    """Nothing, if so many dates repeat with other values that this is not one series."""
    real = ~np.isnat(times)
    times, values, rows = times[real], values[real], rows[real]
    kept = latest(times, values)
    if len(kept[0]) == len(times):
        return kept
    at = np.searchsorted(kept[0], times)
    displaced = np.isfinite(values) & (values != kept[1][at])
    shown = np.isin(at, at[displaced]) if displaced.any() else np.bincount(at)[at] > 1
    details = {"date": str(times[shown][0]).removesuffix("T00:00:00"), "name": name}
    if displaced.any() and is_laboratory(table.grid, table.headings[column]):
        known = np.isfinite(values)
        counts = np.bincount(at, known)
        kept = kept[0], np.bincount(at, np.where(known, values, 0)) / np.where(counts, counts, np.nan)
        message = N_("{name} has several samples on some dates, such as {date}. They were averaged.")
    elif displaced.sum() > max(0.3 * len(times), 2):
        kept = times[:0], values[:0]
        message = N_(
            "Duplicate dates: many, such as {date}, appear more than once with different values of {name}, "
            "so it was left out. Add a column for the hour or the facility, or delete the extra rows."
        )
    elif displaced.any():
        kept[1][at[displaced]] = np.nan
        message = N_(
            "Duplicate dates: {date} appears more than once with different values of {name}, "
            "so it was left blank. Delete the row that is wrong."
        )
    else:
        message = N_("Duplicate dates, such as {date}, have the same values and were counted once.")
    code = "duplicate-dates" if displaced.any() else "repeated"
    table.report(code, message, rows[shown], table.layout.axis.finest, **details)
    return kept
