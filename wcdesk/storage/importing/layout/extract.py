"""The rows and columns of a layout that hold data, with a report of all the others."""

import re
from functools import cached_property

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.mapping import Hint
from wcdesk.model.problem import Problem
from wcdesk.model.series import DAY
from wcdesk.model.value import Bools, Floats, Ints
from wcdesk.storage.importing.cells.dates import WHOLE, part_named, step_of
from wcdesk.storage.importing.cells.grid import BLANK, FAULT, QUANTITY, STAMP, Grid
from wcdesk.storage.importing.cells.words import bare, is_summary, number_and_unit
from wcdesk.storage.importing.layout import weather_service
from wcdesk.storage.importing.layout.headings import (
    FACILITY,
    heading_of,
    is_identifier,
    is_laboratory,
    is_note,
)
from wcdesk.storage.importing.layout.keys import find_keys
from wcdesk.storage.importing.layout.skips import overlong_rows, skipped, summary_rows, unreadable_cells
from wcdesk.storage.importing.layout.tables import Layout
from wcdesk.storage.importing.layout.timing import stray_dates, timing_of

_REMARKS = re.compile(r"비고.*|특이사항|메모|요일|날씨|remarks?|notes?|comments?|weekday")
_NINES = [float("9" * whole + "." + "9" * part) for whole in range(2, 13) for part in range(13 - whole)]
_RANGE_ENDS = [2**15 - 1, 2**15, 2**16 - 1, 2**31 - 1, 2**31, 2**32 - 1]
_NO_READING = np.sort([code for size in _NINES + _RANGE_ENDS for code in (-size, size) if not 0 < code < 999])
"""What loggers and databases write in place of a reading."""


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
        stray = stray_dates(self.timing.times.ravel()).reshape(self.timing.times.shape)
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
        whole = numbers.size > 0 and not (numbers % 1).any()
        leading = column < self.layout.axis.anchor.column
        row_numbers = leading and len(numbers) > 2 and whole and (np.diff(numbers) == 1).all()

        if self.layout.crossed:
            held = not np.isnat(self.times_of(column)).all()
        elif _REMARKS.fullmatch(bare(heading)) or (
            whole and (self._labels_rows(heading, numbers) or self._are_times(heading, numbers))
        ):
            held = False
        elif not heading and (self.layout.lines or self.grid.across):
            held = 2 * len(numbers) > len(kinds) and not row_numbers
        elif numbers.size:
            held = True
        else:  # A blank column is a series with no values yet, unless it is for names or is a note.
            for_names = re.fullmatch(FACILITY + "(?<=명)", heading)
            held = bool(heading) and not (
                words or for_names or ((self.grid.across or "단위" in heading) and is_note(heading))
            )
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

    def _are_times(self, heading: str, numbers: Floats) -> bool:
        """Such as the day of a month's heaviest rain, or the hour of a day's peak."""
        if part_named(heading) == WHOLE or re.search(r"시각|나타난 ?날|hhmi|hhmm|yyyymmdd", heading):
            return not heading.isupper() or numbers.min() > 10_000  # DS is dissolved solids.
        if not 19e6 < numbers.min() <= numbers.max() < 21e6:
            return False
        years, months, days = numbers // 10_000, numbers // 100 % 100, numbers % 100
        own_years = np.unique(self.times.astype("datetime64[Y]")).astype(int) + 1970
        return bool(
            (np.isin(years, own_years) & (months >= 1) & (months <= 12) & (days >= 1) & (days <= 31)).all()
        )

    def times_of(self, column: int) -> np.ndarray:
        return self.times[:, self._places[column] if self.layout.crossed else 0]

    def values_of(self, column: int) -> tuple[Floats, str]:
        """With the unit that is written in the cells themselves, if any."""
        grid, rows = self.grid, self.rows
        values, kinds = grid.numbers[rows, column], grid.kinds[rows, column]
        if (np.isnan(values) & (kinds >= FAULT)).any():
            if is_laboratory(grid, self.headings[column]):
                values = grid.laboratory_numbers(rows, column)
            self.problems += unreadable_cells(grid, rows[np.isnan(values)], column)
        values, coded = without_codes(values, grid, rows, column)
        self.problems += coded
        unit = ""
        if (marked := np.flatnonzero(kinds == QUANTITY)).size:
            units = [number_and_unit(text)[1] for text in grid.texts(rows[marked], column)]
            unit = max(dict.fromkeys(units), key=units.count)
            odd = marked[[bare(each) != bare(unit) for each in units]]
            message = N_("In another unit than the rest, so left blank: {text}")
            self.report("other-unit", message, rows[odd], column)
            values[odd] = np.nan
        if column in self.dry and (dry := self.dry[column] & (kinds == BLANK)).any():
            message = N_("Blank rainfall in a daily or hourly ASOS file is no rain, so it was read as 0 mm.")
            self.report("dry-days", message, rows[dry], column)
            values[dry] = 0
        if self.layout.crossed:
            impossible = np.isnat(self.times_of(column)) & (np.nan_to_num(values) != 0)
            message = N_("There is no such day, so this was left out: {text}")
            self.report("no-such-day", message, rows[impossible], column)
        return values, unit

    @cached_property
    def is_download(self) -> bool:
        """Of the weather service's hours. The dates of its daily files are no ends of anything."""
        timed = (self.times[~np.isnat(self.times)].astype(int) % DAY).any()
        return bool(timed) and weather_service.is_download(self.layout, self.rows, self.headings)

    @property
    def ending(self) -> bool:
        return self.timing.ending or self.is_download

    def omits_dry_rows(self, column: int, place: int = 0) -> bool:
        """A download of rain alone has no row for a dry day or hour. `place` is one of the station's rows."""
        is_dry = column in self.dry and self.dry[column][place]
        return bool(is_dry and all("강수" in self.headings[other] for other in self.columns))

    @cached_property
    def dry(self) -> dict[int, Bools]:
        """For each column of the weather service's rain, the rows in which a blank means none."""
        rain = [column for column in self.columns if weather_service.is_rain(self.headings[column])]
        times = np.unique(self.times[~np.isnat(self.times)]) if rain else self.times
        if not rain or step_of(times, self.timing.known) not in ("day", "hour"):
            return {}
        return dict.fromkeys(rain, weather_service.blank_is_dry(self.layout, self.rows, self.headings))


def without_codes(values: Floats, grid: Grid, rows: Ints, column: int) -> tuple[Floats, list[Problem]]:
    """The values of these cells, with the codes for no reading blanked and reported."""
    coded, message = codes_for_no_reading(values), N_("Taken as a code for no reading: {text}")
    return np.where(coded, np.nan, values), skipped("no-reading", message, grid, rows[coded], column)


def codes_for_no_reading(values: Floats) -> Bools:
    """A run of nines, or the end of a computer's range, that lies far from the column's real values."""
    coded = _NO_READING[np.searchsorted(_NO_READING[:-1], values)] == values
    if not coded.any():
        return coded
    real = values[np.isfinite(values) & ~coded]
    low, high = (real.min(), np.quantile(real, 0.99)) if real.size else (0, 9999)
    return coded & ((values > 3 * max(high, 0)) | (values < min(1.5 * low, 0)))
