"""Tables laid over one another, with just enough noted to take any layer out again."""

import base64
import json
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wcdesk.model.imports import Footprint
from wcdesk.model.language import N_
from wcdesk.model.problem import refusal
from wcdesk.model.value import Bools

ABSENT, ADDED, REPEATED, REPLACED = range(4)


def cells_of(table: pd.DataFrame, rows: pd.Index, columns: pd.Index) -> np.ndarray:
    return table.reindex(index=rows, columns=columns).to_numpy(copy=True)


def differ(old: np.ndarray, new: np.ndarray) -> Bools:
    """Where both have a value, and not the same one."""
    numbers = object not in (old.dtype, new.dtype)
    unequal: Bools = ~np.isclose(old, new, rtol=1e-9, atol=0) if numbers else old != new
    return unequal & pd.notna(old) & pd.notna(new)


@dataclass(frozen=True)
class ImportLayer:
    """A footprint, unpacked."""

    rows: pd.Index
    columns: pd.Index
    marks: np.ndarray
    before: np.ndarray
    """NaN unless the cell was replaced."""

    @classmethod
    def of(cls, given: pd.DataFrame, over: pd.DataFrame) -> "ImportLayer":
        new, old = given.to_numpy(), cells_of(over, given.index, given.columns)
        marks = np.full(new.shape, REPEATED, np.int8)
        marks[pd.isna(old)], marks[differ(old, new)], marks[pd.isna(new)] = ADDED, REPLACED, ABSENT
        return cls(given.index, given.columns, marks, np.where(marks == REPLACED, old, np.nan))

    @classmethod
    def unpacked(cls, footprint: Footprint) -> "ImportLayer":
        try:
            head, _nul, body = zlib.decompress(base64.b64decode(footprint.packed)).partition(b"\0")
            rows, columns, replaced = json.loads(head)
            marks = np.frombuffer(body, np.int8).reshape(len(rows), len(columns)).copy()
            worded = any(isinstance(value, str) for value in replaced)
            before = np.full(marks.shape, np.nan, object if worded else float)
            before[marks == REPLACED] = replaced
        except (ValueError, TypeError, zlib.error) as error:
            message = N_("The import history is damaged. Restore a backup of the project.")
            raise refusal("damaged-history", message) from error
        return cls(pd.Index(rows), pd.Index(columns), marks, before)

    def packed(self, kind: str, table: str) -> Footprint:
        head = [self.rows.tolist(), self.columns.tolist(), self.before[self.marks == REPLACED].tolist()]
        packed = zlib.compress(json.dumps(head, default=float).encode() + b"\0" + self.marks.tobytes())
        return Footprint(kind=kind, table=table, packed=base64.b64encode(packed).decode())

    def count(self, mark: int) -> int:
        return int(np.count_nonzero(self.marks == mark))

    def shared(self, rows: pd.Index, columns: pd.Index) -> tuple[tuple[np.ndarray, ...], ...]:
        """The cells that it has in common with that table: their index in the table, and in this layer."""
        row, column = self.rows.get_indexer(rows), self.columns.get_indexer(columns)
        return np.ix_(row >= 0, column >= 0), np.ix_(row[row >= 0], column[column >= 0])


def covered(layers: Iterable[ImportLayer], rows: pd.Index, columns: pd.Index) -> Bools:
    given = np.zeros((len(rows), len(columns)), bool)
    for layer in layers:
        there, here = layer.shared(rows, columns)
        given[there] |= layer.marks[here] != ABSENT
    return given


def without_blanks(table: pd.DataFrame) -> pd.DataFrame:
    known = pd.notna(table.to_numpy())
    return table.loc[known.any(axis=1), known.any(axis=0)]


def laid(given: pd.DataFrame, over: pd.DataFrame) -> pd.DataFrame:
    """A blank erases nothing."""
    if over.empty:
        return without_blanks(given.sort_index(axis=1))
    rows = over.index.append(given.index.difference(over.index, sort=False))
    columns = over.columns.union(given.columns).sort_values()
    new, old = cells_of(given, rows, columns), cells_of(over, rows, columns)
    return without_blanks(pd.DataFrame(np.where(pd.isna(new), old, new), rows, columns).infer_objects())


def lifted(
    layer: ImportLayer, now: np.ndarray, later: Sequence[ImportLayer]
) -> tuple[np.ndarray, np.ndarray, list[ImportLayer]]:
    """Take a layer out. `now` is what its cells hold.

    Returns what they hold without it, those of its values that no later layer repeats, and the later layers,
    of which the next in each cell now lies on what this one lay on.
    """
    on_top = np.isin(layer.marks, (ADDED, REPLACED))
    gone, changed = np.full(now.shape, np.nan, np.result_type(now, float)), []
    for upper in later:
        there, here = upper.shared(layer.rows, layer.columns)
        marks, before = upper.marks.copy(), upper.before.astype(np.result_type(upper.before, layer.before))
        next_up = on_top[there] & (marks[here] != ABSENT)
        gone[there] = np.where(next_up, before[here], gone[there])
        marks[here] = np.where(next_up, layer.marks[there], marks[here])
        before[here] = np.where(next_up, layer.before[there], before[here])
        on_top[there] &= ~next_up
        changed.append(ImportLayer(upper.rows, upper.columns, marks, before))
    return np.where(on_top, layer.before, now), np.where(on_top, now, gone), changed
