"""From a layout to its series, with a report of every cell that was not used."""

import re
from collections.abc import Iterator

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.mapping import Hint, Source
from wcdesk.model.problem import Problem
from wcdesk.model.value import Bools, Floats, Ints
from wcdesk.storage.importing.cells import bare, is_summary, quantity
from wcdesk.storage.importing.dates import step_of
from wcdesk.storage.importing.grid import BLANK, FAULT, QUANTITY, STAMP, TEXT, column_letters
from wcdesk.storage.importing.headings import (
    FACILITY,
    heading_of,
    is_corner,
    is_facility,
    is_identifier,
    is_note,
)
from wcdesk.storage.importing.keys import codes_of, find_keys, key_texts, refined
from wcdesk.storage.importing.layout import Layout
from wcdesk.storage.importing.series import Series, latest
from wcdesk.storage.importing.skips import overlong_rows, skipped, summary_rows, unreadable_cells
from wcdesk.storage.importing.stamps import undated
from wcdesk.storage.importing.timing import strays, timing_of
from wcdesk.storage.importing.units import is_unit, noted_unit, unit_in

_REMARKS = re.compile(r"비고.*|특이사항|메모|요일|날씨|remarks?|notes?|comments?|weekday")
_NO_READING = (-999.0, -999.9, -9999.0, -99999.0)
_ASOS_STATIONS = range(90, 300)


class Extraction:
    """`series` are not yet joined with those of other tables, so their names may repeat."""

    def __init__(self, layout: Layout, hint: Hint) -> None:
        self.layout, self.grid, self.hint = layout, layout.grid, hint
        self.timing = timing_of(layout, hint)
        self.problems: list[Problem] = [*self.timing.problems]
        self.headings = {column: heading_of(labels) for column, labels in layout.labels.items()}
        self.rows, self.times = self._dated_rows()
        self.keys: list[int] = []
        self.columns: list[int] = []
        self.series: list[Series] = []
        if self.rows.size:
            parts = layout.axis.parts[self.rows - layout.axis.anchor.top]
            self.keys = find_keys(self.grid, self.rows, parts, self.headings)
            self.columns = [
                column for column in self.headings if column not in self.keys and self._holds_values(column)
            ]
            self.series = list(self._series())

    def _report(self, code: str, message: str, rows: Ints, column: int, **details: object) -> None:
        self.problems += skipped(code, message, self.grid, rows, column, **details)

    def _dated_rows(self) -> tuple[Ints, np.ndarray]:
        grid, layout, rows, axis = self.grid, self.layout, self.layout.rows, self.layout.axis
        stray = strays(self.timing.times.ravel()).reshape(self.timing.times.shape)
        times = np.where(stray, np.datetime64("NaT"), self.timing.times)
        overlong, problems = overlong_rows(grid, layout.lines, rows)
        self.problems += problems
        dated = ~np.isnat(times).all(axis=1) & ~overlong
        stray_rows = stray.any(axis=1) & ~dated
        message = N_("This date is far from all the others, so its row was left out: {text}")
        self._report("stray-date", message, rows[stray_rows], axis.anchor.column)

        above = (
            np.arange(max(layout.lines, default=rows[0]) + 1, rows[0])[-30:] if not grid.across else rows[:0]
        )
        others = np.r_[above, rows[~dated & ~stray_rows & ~overlong]]
        others = others[np.isfinite(grid.numbers[np.ix_(others, list(self.headings))]).any(axis=1)]
        stubs = range(max(axis.columns[0] - 2, 0), min(axis.columns[-1] + 2, grid.kinds.shape[1]))
        totals = np.array([any(is_summary(grid.text(row, stub)) for stub in stubs) for row in others], bool)
        self.problems += summary_rows(grid, others[totals], axis.finest)
        others = others[~totals]
        blank = grid.kinds[others, axis.finest] == BLANK
        self._report(
            "no-date", N_("These figures have no date, so they were left out."), others[blank], axis.finest
        )
        message = N_("Not a date like the others, so its row was left out: {text}")
        self._report("not-a-date", message, others[~blank], axis.finest)
        return rows[dated], times[dated]

    def _holds_values(self, column: int) -> bool:
        heading, kinds = self.headings[column], self.grid.kinds[self.rows, column]
        numbers = self.grid.numbers[self.rows, column]
        numbers, words = numbers[np.isfinite(numbers)], np.count_nonzero(kinds >= STAMP)
        whole = not (numbers % 1).any()
        numbering = len(numbers) > 2 and whole and (np.diff(numbers) == 1).all()

        if self.layout.crossed:
            held = not np.isnat(self._times(column)).all()
        elif _REMARKS.fullmatch(bare(heading)) or (
            whole and numbers.size and self._labels_rows(heading, numbers)
        ):
            held = False
        elif not heading and (self.layout.lines or self.grid.across):
            held = 2 * len(numbers) > len(kinds) and not (
                numbering and column < self.layout.axis.anchor.column
            )
        else:
            held = bool(
                numbers.size or (heading and not words and not re.fullmatch(FACILITY + "(?<=명)", heading))
            ) and not (self.grid.across and is_note(heading) and not numbers.size)
        if not held and (kinds > BLANK).any():
            message = N_("Not a series of dated figures, so left out: {heading}")
            named = heading or self.grid.text(self.rows[(kinds > BLANK).argmax()], column)[:30]
            self._report("text-column", message, self.rows[kinds > BLANK][:1], column, heading=named)
        return bool(held)

    def _labels_rows(self, heading: str, numbers: Floats) -> bool:
        """`NO` may be nitric oxide, but a serial number or a code goes one way, except among facilities."""
        if not is_identifier(heading):
            return False
        return bool(self.keys) or not heading.isascii() or len(set(np.sign(np.diff(numbers))) - {0}) < 2

    def _times(self, column: int) -> np.ndarray:
        return self.times[:, list(self.headings).index(column) if self.layout.crossed else 0]

    def _values(self, column: int) -> tuple[Floats, str]:
        """With the unit that is written in the cells themselves, if any."""
        grid, rows = self.grid, self.rows
        values, kinds = grid.numbers[rows, column], grid.kinds[rows, column]
        if (kinds >= FAULT).any():
            self.problems += unreadable_cells(grid, rows, column)
        coded = values < -100
        if coded.any() and np.isin(values[coded], _NO_READING).all():
            self._report("no-reading", N_("Taken as a code for no reading: {text}"), rows[coded], column)
            values[coded] = np.nan
        unit = ""
        if (marked := np.flatnonzero(kinds == QUANTITY)).size:
            units = [quantity(text)[1] for text in grid.texts(rows[marked], column)]
            unit = max(dict.fromkeys(units), key=units.count)
            odd = marked[[bare(each) != bare(unit) for each in units]]
            self._report(
                "other-unit", N_("In another unit than the rest, so left blank: {text}"), rows[odd], column
            )
            values[odd] = np.nan
        if (dry := self._dry_days(column)).any():
            message = N_("Blank rainfall in a daily ASOS file is a dry day, so it was read as 0 mm.")
            self._report("dry-days", message, rows[dry], column)
            values[dry] = 0
        if self.layout.crossed:
            impossible = np.isnat(self._times(column)) & (np.nan_to_num(values) != 0)
            self._report(
                "no-such-day",
                N_("There is no such day, so this was left out: {text}"),
                rows[impossible],
                column,
            )
        return values, unit

    def _dry_days(self, column: int) -> Bools:
        """The weather service's daily files have a station number, and those of ASOS are below 300."""
        grid, none = self.grid, np.zeros(len(self.rows), bool)
        if not re.fullmatch(r"일?강수량 ?\(mm\)|sumRn", self.headings[column]):
            return none
        said = " ".join([grid.file, grid.sheet, *self.layout.titles]).upper()
        times = self._times(column)
        if (
            re.search("AWS|방재", said)
            or step_of(np.unique(times[~np.isnat(times)]), self.timing.known) != "day"
        ):
            return none
        stations = [c for c, heading in self.headings.items() if heading in ("지점", "지점번호", "stnId")]
        asos = np.isin(grid.numbers[self.rows, stations[0]], _ASOS_STATIONS) if stations else "ASOS" in said
        return asos & (grid.kinds[self.rows, column] == BLANK)

    def _groups(self) -> list[tuple[list[str], Ints]]:
        """Each facility's names and its places among the rows."""
        texts = [key_texts(self.grid, self.rows, key) for key in self.keys]
        if self.layout.axis.anchor.worded:
            texts.append(
                [undated(text) for text in self.grid.texts(self.rows, self.layout.axis.anchor.column)]
            )
        groups = np.zeros(len(self.rows), int)
        for column in texts:
            groups = refined(groups, codes_of(column))
        order = np.argsort(groups, kind="stable")
        members = sorted(
            np.split(order, np.flatnonzero(np.diff(groups[order])) + 1), key=lambda each: each[0]
        )
        return [([column[places[0]] for column in texts if column[places[0]]], places) for places in members]

    def _facility(self) -> str:
        """The one plant or station that the whole table is about, if a column or a note names it."""
        named = [c for c, heading in self.headings.items() if is_facility(heading) and c not in self.columns]
        for column in sorted(named, key=lambda c: self.grid.kinds[self.rows[0], c] != TEXT):
            if text := self.grid.text(self.rows[0], column):
                return text
        noted = (
            re.search(rf"(?i)(?:{FACILITY})(?: *[:：] *|  )(\S+(?: \S+)*)", title)
            for title in self.layout.titles
            if is_note(title) or is_facility(title.split("  ")[0])
        )
        return next((found[1] for found in noted if found and not is_identifier(found[1])), "")

    def _series(self) -> Iterator[Series]:
        grid, titles = self.grid, self.layout.titles
        noted = next(filter(None, map(noted_unit, titles)), "") or next(
            filter(None, map(unit_in, titles)), ""
        )
        worded = (max(map(undated, title.split("  ")), key=len) for title in titles if not is_note(title))
        title = next((text for text in worded if text and not is_corner(text) and not is_unit(text)), "")
        source = Source(heading="", title=title, sheet=grid.family[1], file=grid.family[0])
        facility = self._facility()
        unit_column = next(
            (
                c
                for c in self.headings
                if grid.kinds[self.rows[0], c] == TEXT and is_unit(grid.text(self.rows[0], c))
            ),
            None,
        )
        values = {column: self._values(column) for column in self.columns}
        by_heading: dict[object, list[int]] = {}
        for column in self.columns:
            by_heading.setdefault(self.headings[column] if self.layout.crossed else column, []).append(column)
        times = {column: self._times(column) for column in self.columns}
        for names, places in self._groups():
            row_unit = "" if unit_column is None else grid.text(self.rows[places[0]], unit_column)
            for columns in by_heading.values():
                heading = self.headings[columns[0]]
                if not (heading or names or self.layout.crossed or len(by_heading) == 1):
                    heading = column_letters(columns[0]) if not grid.across else str(columns[0] + 1)
                when = np.concatenate([times[column][places] for column in columns])
                what = np.concatenate([values[column][0][places] for column in columns])
                found = self._once_each(when, what, places, columns)
                if found is None or ((names or grid.across) and np.isnan(found[1]).all()):
                    continue
                owner = heading_of(names)
                if owner and bare(heading) in ("", "값", "value", "측정값", "데이터"):
                    name = owner
                else:
                    name = heading_of([heading, *names] if grid.across else [*names, heading])
                unit = values[columns[0]][1] or unit_in(heading) or row_unit or unit_in(owner) or noted
                step = step_of(found[0], self.timing.known)
                first = {"month": "M", "year": "Y"}.get(step, "s")
                yield Series(
                    name, unit, step, found[0].astype(f"datetime64[{first}]").astype("datetime64[s]"), found[1],
                    source.but(heading=heading, facility=owner or facility), grid.file, grid.sheet, grid.folder, self.timing.ending, self.hint,
                )  # fmt: skip

    def _once_each(
        self, times: np.ndarray, values: Floats, places: Ints, columns: list[int]
    ) -> tuple[np.ndarray, Floats] | None:
        """None if so many dates repeat with other values that this is not one series."""
        real = ~np.isnat(times)
        times, values, rows = times[real], values[real], np.tile(self.rows[places], len(columns))[real]
        if not times.size:
            return None
        kept = latest(times, values)
        if len(kept[0]) == len(times):
            return kept
        at = np.searchsorted(kept[0], times)
        displaced = np.isfinite(values) & (values != kept[1][at])
        column, first = (
            self.layout.axis.finest,
            str(times[(displaced if displaced.any() else np.bincount(at)[at] > 1).argmax()]).replace(
                "T00:00:00", ""
            ),
        )
        if displaced.sum() > max(0.3 * len(times), 2):
            message = N_(
                "Duplicate dates: many, such as {date}, appear more than once with different values of {name}, "
                "so it was left out. Add a column for the hour or the facility, or delete the extra rows."
            )
            self._report(
                "duplicate-dates",
                message,
                rows[displaced],
                column,
                date=first,
                name=self.headings[columns[0]],
            )
            return None
        if displaced.any():
            message = N_(
                "Duplicate dates: {date} appears more than once with different values of {name}. "
                "The last one was used; delete the row that is wrong."
            )
            self._report(
                "duplicate-dates",
                message,
                rows[np.isin(at, at[displaced])],
                column,
                date=first,
                name=self.headings[columns[0]],
            )
        else:
            message = N_("Duplicate dates, such as {date}, have the same values and were counted once.")
            self._report("repeated", message, rows[np.bincount(at)[at] > 1], column, date=first)
        return kept
