"""What is done to imports afterwards: their held values are decided, and they are withdrawn."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime
from functools import reduce
from pathlib import PurePath

import numpy as np
import pandas as pd

from wcdesk.analysis.maps.rain import with_rain_renewed
from wcdesk.analysis.return_flow.quality import doubts
from wcdesk.model.account import account
from wcdesk.model.changes import ChangeDecision
from wcdesk.model.imports import Footprint, Held, Import, Verdict
from wcdesk.model.language import N_
from wcdesk.model.node import Node
from wcdesk.model.problem import refusal
from wcdesk.model.project import Project
from wcdesk.model.series import DailySeries, after
from wcdesk.storage.importing.cells.stamps import undated
from wcdesk.storage.importing.records.arriving import Arriving, beside, only, without
from wcdesk.storage.importing.records.copy_check import CopyCheck
from wcdesk.storage.importing.records.date_checks import DATE_CAUSES, MAX_ROW_GAP, misdated, on_the_same_rows
from wcdesk.storage.importing.records.footprints import (
    ADDED,
    REPLACED,
    ImportLayer,
    cells_of,
    covered,
    lifted,
    without_blanks,
)
from wcdesk.storage.importing.records.kinds import DAILY, KINDS
from wcdesk.storage.importing.records.level_checks import RECHECKED, misfits
from wcdesk.storage.importing.records.merge import (
    Key,
    reported,
    reported_table,
    table_of_days,
    with_days,
    without_values,
)


def same_table(footprint: Footprint, kind: str, table: str) -> bool:
    shared = footprint.kind in KINDS and kind in KINDS and KINDS[footprint.kind].tables is KINDS[kind].tables
    return footprint.table == table and (footprint.kind == kind or shared)


def layers_of(entries: Sequence[Import], kind: str = DAILY, table: str = "") -> list[ImportLayer]:
    return [
        ImportLayer.unpacked(f) for entry in entries for f in entry.footprints if same_table(f, kind, table)
    ]


def with_layer(entry: Import, layer: ImportLayer, kind: str = DAILY, table: str = "") -> Import:
    if not layer.marks.any():
        return entry
    return entry.but(
        footprints=(*entry.footprints, layer.packed(kind, table)),
        added=entry.added + layer.count(ADDED),
        changed=entry.changed + layer.count(REPLACED),
    )


def checked(
    project: Project, file: Sequence[Arriving], copy_check: CopyCheck | None = None
) -> tuple[dict[Key, DailySeries], list[Held]]:
    """What fits, and what is held. Dates come first, as a level means nothing on the wrong day."""
    file = [arriving for arriving in file if len(arriving.values)]
    ends = [n.raw.end for n in project.nodes if n.quantity.is_flow and len(n.raw)]
    latest, today = max(ends, default=None), date.today()
    held = [found for each in file for found in misdated(each, latest, today)]
    file = _unheld(file, held)
    held += on_the_same_rows(file, held)
    file = _unheld(file, held)
    held += misfits(project, file)
    if copy_check:
        held += copy_check.copies(_unheld(file, held))
    return {arriving.key: arriving.values for arriving in _unheld(file, held)}, held


def held_before(project: Project, file: Sequence[Arriving], digest: str) -> tuple[list[Arriving], list[Held]]:
    """A form that grows through the month brings its held and discarded values again, and they stay so.

    Returns the rest of the file, and those that are still open, which its own import now holds too.
    """
    by_key, again = {arriving.key: arriving for arriving in file}, []
    for entry in project.imports:
        for held in entry.held:
            arriving, is_same_file = by_key.get(_key(held)), entry.digest == digest
            if arriving is None or (held.discarded and is_same_file):
                continue
            values = arriving.values
            repeated = beside(values, held.waiting) == values.values
            if held.cause.code in DATE_CAUSES:
                # The true values of a mistyped day come in the end, and may be the same, as dry days are.
                is_due = 0 < (held.values.start - arriving.end).days <= MAX_ROW_GAP
                repeated &= (values.values != 0) & (not is_due)
            if repeated.any():
                by_key[arriving.key] = replace(arriving, values=only(values, ~repeated))
                if not (held.discarded or is_same_file):
                    again.append(held.but(values=only(values, repeated), superseded=()))
    return list(by_key.values()), again


def _key(held: Held) -> Key:
    return Key(held.node, held.quantity)


def _unheld(file: Sequence[Arriving], held: Sequence[Held]) -> list[Arriving]:
    by_key = {arriving.key: arriving for arriving in file}
    for found in held:
        arriving = by_key[_key(found)]
        by_key[arriving.key] = replace(arriving, values=without(arriving.values, found.values))
    return list(by_key.values())


def _with_entry(project: Project, at: int, entry: Import) -> Project:
    return project.but(imports=(*project.imports[:at], entry, *project.imports[at + 1 :]))


def _entry(project: Project, number: int) -> Import:
    if not 0 < number <= len(project.imports):
        message = N_("There is no import number {number}. The history has {count}.")
        raise refusal("no-import", message, number=number, count=len(project.imports))
    if project.imports[number - 1].withdrawn:
        raise refusal("withdrawn", N_("Import number {number} has been withdrawn already."), number=number)
    return project.imports[number - 1]


def _given(layers: Sequence[ImportLayer], key: Key, values: DailySeries) -> np.ndarray:
    table = table_of_days({key: values})
    return covered(layers, table.index, table.columns)[0]


def _taken(project: Project, at: int, held: Held, key: Key, values: DailySeries) -> Project:
    """As part of their own import, so that a later file still stands and a withdrawal takes them along."""
    values = only(values, ~_given(layers_of(project.imports[at + 1 :]), key, values))
    entry, nodes, still = project.imports[at], project.by_id, list[Held]()
    if held.cause.code in DATE_CAUSES and len(values):  # Their level has not been looked at yet.
        still += misfits(project, [Arriving(key, values, values.days, entry.file, nodes, established=True)])
        values = reduce(without, (each.values for each in still), values)
    project, layer = with_days(project, table_of_days({key: values}), entry.file)
    entry = entry.but(held=(*(other for other in entry.held if other != held), *still))
    return _with_entry(project, at, with_layer(entry, layer))


def decided(project: Project, verdicts: Sequence[tuple[int, Held]], verdict: Verdict) -> Project:
    """Each of `verdicts` is an import's number and some values that it holds."""
    for number, held in verdicts:
        entry = _entry(project, number)
        if held not in entry.held:
            continue
        if verdict == "discard":
            left = (other.but(discarded=True) if other == held else other for other in entry.held)
            project = _with_entry(project, number - 1, entry.but(held=tuple(left)))
        elif verdict != "remedy":
            project = _taken(project, number - 1, held, _key(held), held.waiting)
            project = project.with_node(_vouched_for(project.node(held.node), held, verdict, entry.file))
        elif held.remedy and held.remedy.node in project.by_id:
            project = _taken(
                project, number - 1, held, Key(held.remedy.node, held.remedy.quantity), held.remedied
            )
    return with_rain_renewed(settled(project))[0]


def _vouched_for(node: Node, held: Held, verdict: Verdict, file: str) -> Node:
    """So that the screening does not ask about the same values again."""
    values = held.waiting
    if held.cause.code in RECHECKED:
        node = doubts.decided(node, held.quantity or node.role, values.days.tolist(), "keep", reason=file)
    if verdict == "lasting" and held.step:
        node = doubts.with_decision(
            node, ChangeDecision(kind="step", day=values.start, factor=held.step, reason=file)
        )
    return node


def _superseded(project: Project, at: int, held: Held, later: Sequence[ImportLayer]) -> Held:
    key, values = _key(held), held.values
    given = _given(later, key, values)
    for other in (other for entry in project.imports[at + 1 :] for other in entry.held if _key(other) == key):
        given |= np.isfinite(beside(values, other.values))
    if held.remedy and held.remedy.days and (held.cause.code != "leap" or _sent_again(project, at)):
        given |= _given(later, key, values.but(start=after(values.start, held.remedy.days)))
    return held.but(superseded=tuple(values.days[given & np.isfinite(values.values)].tolist()))


def _sent_again(project: Project, at: int) -> bool:
    """Whether an import's leaping values now stand where they were meant. Others there show a real gap."""
    nodes, same = project.by_id, []
    for held in project.imports[at].held:
        if held.cause.code == "leap" and held.remedy:
            meant = held.values.but(start=after(held.values.start, held.remedy.days))
            same += list(
                (beside(meant, reported(_key(held).record_in(nodes))) == meant.values)[meant.values > 0]
            )
    return 2 * sum(same) > len(same)


def _rechecked(project: Project, held: Held, file: str) -> bool:
    """Whether what has come since explains it."""
    nodes, key, values = project.by_id, _key(held), held.waiting
    arriving = Arriving(key, values, values.days, file, nodes, established=len(key.record_in(nodes).raw) > 0)
    if held.cause.code == "leap":
        # A record that has only crept up to a mistyped month must not take it in.
        meant = held.remedied if held.remedy else None
        if meant and np.isnan(beside(meant, arriving.known)).all():
            return False
    elif held.cause.code not in RECHECKED:
        return False
    return not checked(project, [arriving])[1]


def settled(project: Project, afresh: bool = False) -> Project:
    """Without the held values that a later file has replaced, and with those taken in that now fit."""
    for at, entry in enumerate(project.imports):
        if looked_at := entry.held if afresh else entry.open_held:
            later = layers_of(project.imports[at + 1 :])
            held = (_superseded(project, at, h, later) if h in looked_at else h for h in entry.held)
            project = _with_entry(project, at, entry.but(held=tuple(held)))
    for number, each in sorted(project.held, key=lambda found: found[1].values.start):
        if _rechecked(project, each, project.imports[number - 1].file):
            project = _taken(project, number - 1, each, _key(each), each.waiting)
    return project


def withdrawn(project: Project, number: int) -> Project:
    """As if that file had never come. Values that people typed stay."""
    entry, at = _entry(project, number), number - 1
    later = list(project.imports[number:])
    for kind in dict.fromkeys(footprint.kind for footprint in reversed(entry.footprints)):
        layers = [(f.table, ImportLayer.unpacked(f)) for f in reversed(entry.footprints) if f.kind == kind]
        if kind == DAILY:
            for table, layer in layers:
                now = reported_table(project.by_id, layer.rows, layer.columns).to_numpy()
                _left, gone, later = _lifted_from_under(later, kind, table, layer, now)
                project = without_values(project, layer, gone, entry.file)
        else:
            tables_of, with_tables = KINDS[kind].within({table: layer.columns for table, layer in layers})
            tables = dict(tables_of(project))
            for table, layer in layers:
                whole = tables.get(table, pd.DataFrame())
                now = cells_of(whole, layer.rows, layer.columns)
                left, _gone, later = _lifted_from_under(later, kind, table, layer, now)
                tables[table] = _restored(whole, layer, left)
            project = with_tables(project, tables)
    ended = {"withdrawn": datetime.now().replace(microsecond=0), "withdrawn_by": account()}
    stub = entry.but(footprints=(), held=(), taught=(), notices=(), last_readings={}, **ended)
    project = _forgetting(project.but(imports=(*project.imports[:at], stub, *later)), entry, at)
    return with_rain_renewed(settled(project, afresh=True))[0]


def _lifted_from_under(
    later: list[Import], kind: str, table: str, layer: ImportLayer, now: np.ndarray
) -> tuple[np.ndarray, np.ndarray, list[Import]]:
    left, gone, layers = lifted(layer, now, layers_of(later, kind, table))
    upper = iter(layers)

    def renewed(footprint: Footprint) -> Footprint:
        return next(upper).packed(footprint.kind, table) if same_table(footprint, kind, table) else footprint

    return left, gone, [entry.but(footprints=tuple(map(renewed, entry.footprints))) for entry in later]


def _restored(whole: pd.DataFrame, layer: ImportLayer, cells: np.ndarray) -> pd.DataFrame:
    values = whole.to_numpy(np.result_type(whole.to_numpy(), cells), copy=True)
    there, here = layer.shared(whole.index, whole.columns)
    values[there] = cells[here]
    return without_blanks(pd.DataFrame(values, whole.index, whole.columns).infer_objects())


def _family(entry: Import) -> str:
    return undated(PurePath(entry.file).stem)


def _forgetting(project: Project, entry: Import, at: int) -> Project:
    """Without the answers that only this import gave, and the nodes that withdrawals have left empty."""
    later = project.imports[at + 1 :]
    family = _family(entry)
    heir = next((n for n, other in enumerate(later) if other.footprints and _family(other) == family), None)
    if heir is None:
        forgotten = set(entry.taught) - {source for other in later for source in other.taught}
        is_usual = any(other.footprints and _family(other) == family for other in project.imports)
        project = project.but(
            mappings=tuple(m for m in project.mappings if m.source not in forgotten),
            habits=tuple(habit for habit in project.habits if habit.family[0] != family or is_usual),
        )
    else:
        project = _with_entry(
            project, at + 1 + heir, later[heir].but(taught=later[heir].taught + entry.taught)
        )
    brought = {node for other in project.imports if other.withdrawn for node in other.created}
    awaited = {held.node for _number, held in project.held}
    for node in project.nodes:
        if node.id in brought - awaited and not any(len(record.series) for record in node.records.values()):
            project = project.without_node(node.id)
    return project
