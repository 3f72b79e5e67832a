"""Where a table gives each column's unit: in its heading, a row or column of units, a title or a note."""

import re

import numpy as np

from wcdesk.storage.importing.cells.grid import TEXT
from wcdesk.storage.importing.cells.units import is_unit, noted_unit, unit_in
from wcdesk.storage.importing.cells.words import bare, folded, is_summary
from wcdesk.storage.importing.layout.extract import Extraction
from wcdesk.storage.importing.layout.headings import is_measured

_UNIT_HEADING = re.compile(r"(?:측정)?단위|units?|uom")
_CAPACITY = re.compile(r"(?:용량|규모|capacity)[ :]*(?:\([^()]*\))?|\(\d[^()]*\)", re.IGNORECASE)


class ColumnUnits:
    def __init__(self, table: Extraction) -> None:
        self.table, self.grid = table, table.grid
        self._unit_column = next(filter(self._holds_units, table.headings), None)
        self._in_row = self._unit_row()
        texts = [*table.layout.titles, *self._side_notes(), self.grid.sheet]
        mentioned = (unit_in(_CAPACITY.sub(" ", text)) for text in texts)
        self._noted = next(filter(None, [*map(noted_unit, texts), *mentioned]), "")

    def of(self, column: int, row: int, owner: str) -> str:
        """As written, whether or not it is a known one. `row` is the first of the series."""
        heading = self.table.headings[column]
        in_column = "" if self._unit_column is None else self.grid.text(row, self._unit_column).strip("-")
        own = unit_in(heading) or self._in_row.get(column) or in_column or unit_in(owner)
        return own or self._noted_for(heading or owner)

    def _holds_units(self, column: int) -> bool:
        text = self.grid.text(self.table.rows[0], column)
        if _UNIT_HEADING.fullmatch(bare(self.table.headings[column])):
            return bool(text)
        return (
            self.grid.kinds[self.table.rows[0], column] == TEXT
            and is_unit(text)
            and not re.fullmatch("[A-Z]", text)
        )

    def _unit_row(self) -> dict[int, str]:
        """The cells of a row that is headed as units, or that has units under most of the other headings."""
        layout = self.table.layout
        for line in layout.lines[1:]:
            cells = {
                c: self.grid.text(line, c) for c in self.table.columns if self.grid.kinds[line, c] == TEXT
            }
            stubs = set(layout.axis.columns) | set(self.table.headings) - set(self.table.columns)
            if any(_UNIT_HEADING.fullmatch(bare(self.grid.text(line, column))) for column in stubs):
                return cells
            if 2 * sum(map(is_unit, cells.values())) >= len(cells) > 0:
                return {
                    column: text
                    for column, text in cells.items()
                    if is_measured(self.grid.text(line - 1, column))
                    and (column + 1 not in cells or self.grid.kinds[line - 1, column + 1])
                    and not (is_summary(text) or is_measured(text))
                }
        return {}

    def _side_notes(self) -> list[str]:
        """What stands beside the headings, and under the sheet's last figures."""
        grid, layout = self.grid, self.table.layout
        aside = [
            column for column in range(min(grid.kinds.shape[1], 200)) if column not in self.table.columns
        ]
        beside = [grid.text(line, column) for line in layout.lines for column in aside]
        upright = grid.turned() if grid.across else grid
        end = np.flatnonzero(np.isfinite(upright.numbers).any(axis=1)).max(initial=0) + 1
        below = np.argwhere(upright.kinds[end : end + 20] == TEXT)[:40]
        return [*filter(noted_unit, beside), *(upright.text(end + row, column) for row, column in below)]

    def _noted_for(self, heading: str) -> str:
        """Of `단위: 유입량(천㎥/일), 방류량(㎥/일)`, the part that names this heading."""
        parts = re.split(r",(?!000)|;", self._noted)
        named = [part for part in parts if len(parts) > 1 and heading and bare(heading) in folded(part)]
        return named[0].strip() if named else self._noted
