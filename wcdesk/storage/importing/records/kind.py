"""What a kind of content provides, so that it comes in, adds up and is withdrawn like every other."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from wcdesk.model.mapping import NO_HINT, Hint
from wcdesk.model.problem import Problem
from wcdesk.model.project import Project
from wcdesk.storage.importing.cells.grid import Grid
from wcdesk.storage.importing.files.loading import load_grids
from wcdesk.storage.importing.files.stream import Stream
from wcdesk.storage.importing.layout.plain_table import PlainTable, table_of
from wcdesk.storage.importing.layout.reading import SheetReading, read_sheet
from wcdesk.storage.importing.layout.series import Series

Tables = dict[str, pd.DataFrame]
"""By name. A row is a place, by a unique text. A column is a time, as an integer, or an attribute, as a text.
A cell is a number or a text, and NaN where nothing is known."""
Answers = Mapping[str, str]
Scope = Mapping[str, Iterable[Any]]
"""The columns of each table that an import or a withdrawal touches."""
TablesOf = Callable[[Project], Tables]
WithTables = Callable[[Project, Tables], Project]


@dataclass(frozen=True, eq=False)
class Sheet:
    """It is read only in the way that its kind asks for."""

    grid: Grid
    hint: Hint = NO_HINT
    kind: str = ""
    answers: Answers = field(default_factory=dict)
    recognised: str = ""
    """The kind that it looks like, if any."""
    stream: Stream | None = None
    """Its file, if the grid holds only the first lines."""

    @cached_property
    def reading(self) -> SheetReading:
        return read_sheet(self.grid, self.hint)

    @cached_property
    def table(self) -> PlainTable:
        return table_of(self.grid)

    def but(self, **changes: Any) -> "Sheet":
        """What has been read of it is kept, unless the hint changes."""
        sheet = replace(self, **changes)
        if self.stream and sheet.kind != self.kind:  # Another kind needs the whole file.
            return replace(sheet, grid=load_grids(self.stream.path)[0], stream=None)
        if sheet.hint == self.hint:
            vars(sheet).update(vars(self) | vars(sheet))
        return sheet


@dataclass(frozen=True)
class ColumnChoice:
    """Something that the user may choose. The pick comes back under `key` among the answers."""

    key: str
    label: str
    value: str
    options: Mapping[str, str]
    """Each value and its name."""


@dataclass(frozen=True)
class Delivery:
    """What one file gives."""

    tables: Tables
    choices: Sequence[ColumnChoice] = ()
    problems: Sequence[Problem] = ()
    series: Sequence[Series] = ()
    """Dated readings that belong among the daily records of the project's points."""
    uncounted: Sequence[str] = ()
    """Tables that only describe the readings, and are left out of the number of new and changed values."""
    contradictions: Sequence[Problem] = ()
    """Why it cannot be true beside the record. A named file is then refused, and a folder's is set aside."""


@dataclass(frozen=True)
class Kind:
    id: str
    name: str
    """English, marked with `N_`."""
    recognises: Callable[[Project, Sheet], bool]
    """Quick, and true only when the sheet can hardly be anything else."""
    read: Callable[[Project, Sequence[Sheet], Answers], Delivery]
    """Some sheets of one file."""
    tables: TablesOf
    """All that files of this kind have put into the project."""
    with_tables: WithTables
    """The inverse of `tables`. Blank rows and columns have been dropped, so a table may be empty."""
    part: Callable[[Scope], tuple[TablesOf, WithTables]] | None = None
    """The two above for some columns only, where all of them would not fit in memory."""
    streams: Callable[[Sheet], bool] | None = None
    """Whether it can read the file that begins so without having it whole."""
    marks: Callable[[Sheet], np.ndarray | None] | None = None
    """What it takes each cell for, as a `Mark`, where it leaves some figures unused."""
    tick: Literal["h", "D", "M"] = "h"
    """What the columns of times count since 1970: hours, days or months."""
    sized: tuple[str, ...] = ()
    """The tables whose rows keep their order of magnitude."""
    ahead: tuple[str, ...] = ()
    """Those that may speak of times to come."""

    def within(self, scope: Scope) -> tuple[TablesOf, WithTables]:
        return self.part(scope) if self.part else (self.tables, self.with_tables)
