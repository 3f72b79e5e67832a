"""The rows and columns of a layout that hold data, with a report of all the others."""

import re

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.mapping import Hint
from wcdesk.model.problem import Problem
from wcdesk.model.value import Bools, Floats, Ints
from wcdesk.storage.importing.cells.dates import step_of
from wcdesk.storage.importing.cells.grid import BLANK, FAULT, QUANTITY, STAMP
from wcdesk.storage.importing.cells.words import bare, is_summary, quantity
from wcdesk.storage.importing.layout.headings import FACILITY, heading_of, is_identifier, is_note
from wcdesk.storage.importing.layout.keys import find_keys
from wcdesk.storage.importing.layout.skips import overlong_rows, skipped, summary_rows, unreadable_cells
from wcdesk.storage.importing.layout.tables import Layout
from wcdesk.storage.importing.layout.timing import strays, timing_of

_REMARKS = re.compile(r"비고.*|특이사항|메모|요일|날씨|remarks?|notes?|comments?|weekday")
_NO_READING = (-99.0, -99.9, -999.0, -999.9, -9999.0, -99999.0)
_ASOS_STATIONS = range(90, 300)


class Extraction:
    def __init__(self, layout: Layout, hint: Hint) -> None:
        self.layout, self.grid, self.hint = layout, layout.grid, hint
        self.timing = timing_of(layout, hint)
        self.problems: list[Problem] = [*self.timing.problems]
        self._places = {column: place for place, column in enumerate(layout.labels)}
        self.headings = {column: heading_of(labels) for column, labels in layout.labels.items()}
        self.rows, self.times = self._dated_rows()
        self.keys: list[int] = []
        self.columns: list[int] = []
        if self.rows.size:
            parts = layout.axis.parts[self.rows - layout.axis.anchor.top]
            self.keys = find_keys(self.grid, self.rows, parts, self.headings)
            self.columns = [
                column for column in self.headings if column not in self.keys and self._holds_values(column)
            ]

    def report(self, code: str, message: str, rows: Ints, column: int, **details: object) -> None:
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
        self.report("stray-date", message, rows[stray_rows], axis.anchor.column)

        under_headings = max(max(layout.lines, default=rows[0]) + 1, layout.ceiling)
        above = rows[:0] if grid.across else np.arange(under_headings, rows[0])[-30:]
        others = np.r_[above, rows[~dated & ~stray_rows & ~overlong]]
        others = others[np.isfinite(grid.numbers[np.ix_(others, list(self.headings))]).any(axis=1)]
        stubs = range(max(axis.columns[0] - 2, 0), min(axis.columns[-1] + 2, grid.kinds.shape[1]))
        totals = np.array([any(is_summary(grid.text(row, stub)) for stub in stubs) for row in others], bool)
        self.problems += summary_rows(grid, others[totals], axis.finest)
        others = others[~totals]
        blank = grid.kinds[others, axis.finest] == BLANK
        self.report(
            "no-date", N_("These figures have no date, so they were left out."), others[blank], axis.finest
        )
        message = N_("Not a date like the others, so its row was left out: {text}")
        self.report("not-a-date", message, others[~blank], axis.finest)
        return rows[dated], times[dated]

    def _holds_values(self, column: int) -> bool:
        heading, kinds = self.headings[column], self.grid.kinds[self.rows, column]
        numbers = self.grid.numbers[self.rows, column]
        numbers, words = numbers[np.isfinite(numbers)], np.count_nonzero(kinds >= STAMP)
        whole = not (numbers % 1).any()
        leading = column < self.layout.axis.anchor.column
        row_numbers = leading and len(numbers) > 2 and whole and (np.diff(numbers) == 1).all()

        if self.layout.crossed:
            held = not np.isnat(self.times_of(column)).all()
        elif _REMARKS.fullmatch(bare(heading)) or (
            whole and numbers.size and self._labels_rows(heading, numbers)
        ):
            held = False
        elif not heading and (self.layout.lines or self.grid.across):
            held = 2 * len(numbers) > len(kinds) and not row_numbers
        elif numbers.size:
            held = True
        else:  # A blank column is a series with no values yet, unless it is for names or is a note.
            for_names = re.fullmatch(FACILITY + "(?<=명)", heading)
            held = bool(heading) and not (words or for_names or (self.grid.across and is_note(heading)))
        if not held and (kinds > BLANK).any():
            message = N_("Not a series of dated figures, so left out: {heading}")
            named = heading or self.grid.text(self.rows[(kinds > BLANK).argmax()], column)[:30]
            self.report("text-column", message, self.rows[kinds > BLANK][:1], column, heading=named)
        return bool(held)

    def _labels_rows(self, heading: str, numbers: Floats) -> bool:
        """`NO` may be nitric oxide, but a serial number or a code goes one way, except among facilities."""
        if not is_identifier(heading):
            return False
        return bool(self.keys) or not heading.isascii() or len(set(np.sign(np.diff(numbers))) - {0}) < 2

    def times_of(self, column: int) -> np.ndarray:
        return self.times[:, self._places[column] if self.layout.crossed else 0]

    def values_of(self, column: int) -> tuple[Floats, str]:
        """With the unit that is written in the cells themselves, if any."""
        grid, rows = self.grid, self.rows
        values, kinds = grid.numbers[rows, column], grid.kinds[rows, column]
        if (kinds >= FAULT).any():
            self.problems += unreadable_cells(grid, rows, column)
        coded = values <= max(_NO_READING)
        if coded.any() and np.isin(values[coded], _NO_READING).all():
            self.report("no-reading", N_("Taken as a code for no reading: {text}"), rows[coded], column)
            values[coded] = np.nan
        unit = ""
        if (marked := np.flatnonzero(kinds == QUANTITY)).size:
            units = [quantity(text)[1] for text in grid.texts(rows[marked], column)]
            unit = max(dict.fromkeys(units), key=units.count)
            odd = marked[[bare(each) != bare(unit) for each in units]]
            self.report(
                "other-unit", N_("In another unit than the rest, so left blank: {text}"), rows[odd], column
            )
            values[odd] = np.nan
        if (dry := self._dry_days(column)).any():
            message = N_("Blank rainfall in a daily ASOS file is a dry day, so it was read as 0 mm.")
            self.report("dry-days", message, rows[dry], column)
            values[dry] = 0
        if self.layout.crossed:
            impossible = np.isnat(self.times_of(column)) & (np.nan_to_num(values) != 0)
            self.report(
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
        times = self.times_of(column)
        if (
            re.search("AWS|방재", said)
            or step_of(np.unique(times[~np.isnat(times)]), self.timing.known) != "day"
        ):
            return none
        stations = [c for c, heading in self.headings.items() if heading in ("지점", "지점번호", "stnId")]
        asos = np.isin(grid.numbers[self.rows, stations[0]], _ASOS_STATIONS) if stations else "ASOS" in said
        return asos & (grid.kinds[self.rows, column] == BLANK)
