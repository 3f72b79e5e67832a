"""New readings laid into a project. Raw values never change; a changed one becomes a correction."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wcdesk.analysis.maps.rain import with_rain_renewed
from wcdesk.model.language import N_
from wcdesk.model.mapping import Mapping
from wcdesk.model.node import Correction, Node, Role
from wcdesk.model.problem import Problem, Refusal, problem, refusal
from wcdesk.model.project import Project
from wcdesk.model.quantities import quantity
from wcdesk.model.series import DailySeries, after
from wcdesk.storage.importing.cells.words import first_few
from wcdesk.storage.importing.layout.joining import overlap_problems
from wcdesk.storage.importing.layout.reading import read_files
from wcdesk.storage.importing.records.conversion import left_over, to_daily
from wcdesk.storage.importing.records.matching import (
    Assignment,
    only_heading_agrees,
    recall,
    remembered_hint,
    with_names,
)


class Change(NamedTuple):
    node: str
    """Its name."""
    day: date
    old: float | None
    new: float


@dataclass(frozen=True)
class Imported:
    project: Project
    problems: list[Problem]
    changes: list[Change]
    added: dict[str, int]
    """The number of new days, by the id of each node that was fed."""


def import_files(project: Project, paths: Sequence[Path], roles: dict[str, Role] | None = None) -> Imported:
    """Series named in `roles` become nodes of that name; what the project remembers does the rest."""
    if not paths and not roles:
        return Imported(project, [], [], {})
    reading = read_files(paths, lambda grid: remembered_hint(project, grid))
    for skip in reading.skipped:
        # A column that is there but could not be used is no spelling mistake.
        name = skip.details.get("name") or skip.details.get("heading")
        if name and name in (roles or {}) and all(name not in series.name for series in reading.series):
            raise Refusal(skip)
    assignments = with_names(project, recall(project, reading), roles or {})
    fed = [assignment for assignment in assignments if assignment.node]
    if not fed:
        message = N_("None of these series belongs to a point of the project. Name the ones to use: {names}")
        raise refusal("nothing-assigned", message, names=first_few([s.name for s in reading.series]))
    unknown = [a.series.name for a in assignments if not a.node and not a.remembered and not roles]
    message = N_("These series belong to no point and were left out: {names}")
    left_out = [problem("unassigned", message, names=first_few(unknown))] if unknown else []
    imported = apply(project, fed)
    return replace(imported, problems=[*reading.skipped, *left_out, *imported.problems])


def apply(project: Project, assignments: Sequence[Assignment]) -> Imported:
    """Feed the nodes, and remember every answer, including what was left out."""
    nodes = {node.id: node for node in project.nodes}
    mappings = {mapping.source: mapping for mapping in project.mappings}
    by_node: dict[str, list[Assignment]] = {}
    for assignment in assignments:
        mappings[assignment.series.source] = _mapping(assignment)
        if assignment.node:
            nodes[assignment.node.id] = assignment.node
            by_node.setdefault(assignment.node.id, []).append(assignment)
    problems: list[Problem] = []
    changes: list[Change] = []
    added = {}
    for node_id, own in by_node.items():
        node, before = nodes[node_id], np.isfinite(nodes[node_id].raw.values).sum()
        for assignment in _joined(node, own, problems):
            series = assignment.series
            record, found = to_daily(
                series, node.role, assignment.unit, assignment.measure, assignment.last_readings
            )
            fed, changed = _fed(node, record, series.file)
            if _is_another_plants(assignment, node, record, len(changed)):
                message = N_(
                    "{name} has a familiar heading, but most of its values differ from those of {node}. "
                    "Import it in the window and choose its point."
                )
                raise refusal("other-plant", message, name=series.name, node=node.name, file=series.file)
            node = fed
            problems += found
            changes += changed
        nodes[node_id], added[node_id] = node, int(np.isfinite(node.raw.values).sum() - before)
    project = project.but(nodes=tuple(nodes.values()), mappings=tuple(mappings.values()))
    project, found = with_rain_renewed(project)
    return Imported(project, problems + found, changes, added)


def _is_another_plants(assignment: Assignment, node: Node, record: DailySeries, changes: int) -> bool:
    """Whether a series that only resembles the remembered one has other values, or is of another size."""
    known = assignment.remembered
    if not known or assignment.certain:
        return False
    if changes > max(len(record) / 2, 6):
        return True
    old, new = (values[np.isfinite(values)] for values in (node.raw.values, record.values))
    if not quantity(node.role).is_flow or not (
        old.size and new.size and only_heading_agrees(known.source, assignment.series.source)
    ):
        return False
    low, high = np.quantile(old, [0.05, 0.95])
    # Even a week of storms has some ordinary days.
    return bool(((new >= 0.9 * low) & (new <= 1.1 * high)).mean() < 0.25)


def _mapping(assignment: Assignment) -> Mapping:
    series, node = assignment.series, assignment.node
    return Mapping(
        source=series.source,
        node=node and node.id,
        unit=assignment.unit,
        measure=assignment.measure,
        hint=series.hint.but(period=""),
        last_readings=left_over(series, assignment.last_readings) if node else (),
    )


def _joined(node: Node, assignments: list[Assignment], problems: list[Problem]) -> list[Assignment]:
    """Parts that are measured alike become one series first, so that a day split over two files is whole."""
    parts: dict[object, Assignment] = {}
    for assignment in assignments:
        series = assignment.series
        key = assignment.unit or series.unit, assignment.measure, series.step
        if earlier := parts.get(key):
            if earlier.series.contradicts(series):
                message = N_(
                    "{first} and {second} have different values for the same days, "
                    "so only one can be {node}. To keep both, give each its own point, by these full names."
                )
                raise refusal(
                    "two-series", message, first=earlier.series.name, second=series.name, node=node.name
                )
            problems += overlap_problems(earlier.series, series)
            assignment = replace(assignment, series=earlier.series.then(series))
        parts[key] = assignment
    return list(parts.values())


def _fed(node: Node, record: DailySeries, file: str) -> tuple[Node, list[Change]]:
    """Blank days take their new value as raw. A blank in the new file erases nothing."""
    if not len(record):
        return node, []
    reported = node.raw.with_values({c.day: c.new for c in node.corrections if c.kind == "source"})
    start = min(record.start, node.raw.start) if len(node.raw) else record.start
    days = ((max(record.end, node.raw.end) if len(node.raw) else record.end) - start).days + 1
    raw, old, new = (series.window(start, days) for series in (node.raw, reported, record))
    # A measurement that arrives late also displaces whatever was typed or estimated in its place.
    shown = node.series
    decided = np.isfinite(shown.window(start, days))
    changed = np.isfinite(new) & (np.isfinite(old) | decided) & ~np.isclose(old, new, rtol=1e-9, atol=0)
    changes = [
        Change(node.name, day := after(start, at), shown.on(day), float(new[at]))
        for at in np.flatnonzero(changed)
    ]
    corrections = [
        Correction(day=c.day, kind="source", old=reported.on(c.day), new=c.new, reason=file) for c in changes
    ]
    extended = DailySeries(start=start, values=np.where(np.isnan(old), new, raw))
    return node.but(raw=extended, corrections=(*node.corrections, *corrections)), changes
