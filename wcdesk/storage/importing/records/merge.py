"""Daily values laid into their nodes, and taken out again. A changed value becomes a correction."""

import math
from collections.abc import Iterable, Mapping
from datetime import date
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd

from wcdesk.model.imports import OWN
from wcdesk.model.node import Correction, Node, Record
from wcdesk.model.project import Project
from wcdesk.model.series import DailySeries, after
from wcdesk.model.value import Floats
from wcdesk.storage.importing.records.footprints import ADDED, REPLACED, ImportLayer

EPOCH = date(1970, 1, 1)


class Key(NamedTuple):
    """One record of the project."""

    node: str
    quantity: str = OWN

    @classmethod
    def of(cls, node: Node, quantity: str) -> "Key":
        return cls(node.id, OWN if quantity == node.role else quantity)

    @classmethod
    def of_row(cls, row: str) -> "Key":
        return cls(*row.split("/", 1))

    @property
    def row(self) -> str:
        return f"{self.node}/{self.quantity}"

    def quantity_in(self, nodes: Mapping[str, Node]) -> str:
        return self.quantity or nodes[self.node].role

    def record_in(self, nodes: Mapping[str, Node]) -> Record:
        return nodes[self.node].record(self.quantity_in(nodes)) if self.node in nodes else Record()


def reported(record: Record) -> DailySeries:
    """As the files have it, whatever people have decided since."""
    return record.raw.with_values({c.day: c.new for c in record.corrections if c.kind == "source"})


def table_of_days(series: Mapping[Key, DailySeries]) -> pd.DataFrame:
    filled = [each for each in series.values() if len(each)]
    start = min((each.start for each in filled), default=EPOCH)
    length = max(((each.end - start).days + 1 for each in filled), default=0)
    values = np.array([each.window(start, length) for each in series.values()]).reshape(len(series), length)
    return pd.DataFrame(values, [key.row for key in series], (start - EPOCH).days + np.arange(length))


def reported_table(nodes: Mapping[str, Node], rows: Iterable[str], columns: pd.Index) -> pd.DataFrame:
    records = {row: reported(Key.of_row(row).record_in(nodes)) for row in rows}
    values = [series.window(_first_day(columns), len(columns)) for series in records.values()]
    return pd.DataFrame(np.reshape(values, (len(records), len(columns))), list(records), columns)


def _first_day(columns: pd.Index) -> date:
    return after(EPOCH, columns[0]) if len(columns) else EPOCH


def with_days(project: Project, given: pd.DataFrame, file: str) -> tuple[Project, ImportLayer]:
    """Blank days take their new value as raw. A blank in the new file erases nothing."""
    nodes, start, table = dict(project.by_id), _first_day(given.columns), given.to_numpy()
    before = reported_table(nodes, given.index, given.columns)
    layer = ImportLayer.of(given, before)
    marks = layer.marks
    rows = zip(given.index, table, before.to_numpy(), marks == ADDED, marks == REPLACED, strict=True)
    for row, new, old, added, corrected in compress(rows, np.count_nonzero(marks, axis=1)):
        record = (key := Key.of_row(row)).record_in(nodes)
        if record.corrections:
            # A measurement that arrives late also displaces whatever was typed or estimated in its place.
            corrected |= added & np.isfinite(record.series.window(start, len(new)))
        corrections = tuple(
            Correction(day=after(start, day), kind="source", old=_number(old[day]), new=new[day], reason=file)
            for day in corrected.nonzero()[0]
        )
        raw = laid_over(record.raw, start, np.where(added, new, np.nan))
        record = Record(raw=raw, corrections=record.corrections + corrections, unit=record.unit)
        nodes[key.node] = nodes[key.node].with_record(key.quantity_in(nodes), record)
    return project.but(nodes=tuple(nodes.values())), layer


def laid_over(series: DailySeries, start: date, values: Floats) -> DailySeries:
    """With these values from `start`, grown as far as they need. A blank erases nothing."""
    known = np.isfinite(values).nonzero()[0]
    if not known.size:
        return series
    first, last = after(start, known[0]), after(start, known[-1])
    if len(series):
        first, last = min(first, series.start), max(last, series.end)
    whole = series.window(first, (last - first).days + 1)
    whole[known + (start - first).days] = values[known]
    return DailySeries(start=first, values=whole)


def _number(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def without_values(project: Project, layer: ImportLayer, gone: Floats, file: str) -> Project:
    """With the values `gone` of this layer taken out, and the decisions that were about them."""
    nodes, start = dict(project.by_id), _first_day(layer.columns)
    for row, before, values in zip(layer.rows, layer.before, gone, strict=True):
        key = Key.of_row(row)
        if key.node not in nodes or np.isnan(values).all():
            continue
        record = key.record_in(nodes)
        corrections: list[Correction | None] = list(record.corrections)
        places: dict[date, list[int]] = {}
        for place, correction in enumerate(record.corrections):
            places.setdefault(correction.day, []).append(place)
        raw = {}
        for at in np.flatnonzero(np.isfinite(values)):
            day = after(start, at)
            own = [record.corrections[place] for place in places.get(day, [])]
            first, left = _unchained(own, _number(before[at]), values[at])
            for place, survivor in zip(places.get(day, []), left, strict=True):
                corrections[place] = survivor
            if math.isnan(before[at]):
                raw[day] = first
        record = record.but(
            raw=record.raw.with_values(raw).trimmed(), corrections=tuple(filter(None, corrections))
        )
        node = nodes[key.node].with_record(key.quantity_in(nodes), record)
        nodes[key.node] = node.but(
            others={
                name: other for name, other in node.others.items() if len(other.raw) or other.corrections
            },
            changes=tuple(made for made in node.changes if not (made.reason == file and made.day in raw)),
        )
    return project.but(nodes=tuple(nodes.values()))


def _unchained(
    corrections: list[Correction], before: float | None, gone: float
) -> tuple[float | None, list[Correction | None]]:
    """What a later file gave for the day, and the day's corrections, with None for those that go."""
    sources = [at for at, c in enumerate(corrections) if c.kind == "source"]
    own = [at for at in sources if _same(corrections[at].old, before) and _same(corrections[at].new, gone)]
    start = own[-1] if own else -1
    end = next((at for at in sources if at > start), len(corrections))
    left = [
        None if start <= at < end and c.kind in ("source", "keep", "refill") else c
        for at, c in enumerate(corrections)
    ]
    if end == len(corrections):
        return None, left
    following = corrections[end]
    needless = _same(following.new, before) or (before is None and not any(left[:end]))
    left[end] = None if needless else following.but(old=before)
    return following.new, left


def _same(one: float | None, other: float | None) -> bool:
    return one == other if one is None or other is None else math.isclose(one, other, rel_tol=1e-9)
