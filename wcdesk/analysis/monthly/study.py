"""The monthly results of a project: which it can have, which are current, and computing the rest."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from wcdesk.analysis.work import Work
from wcdesk.model.node import Node
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.results import NodeResults
from wcdesk.model.series import DailySeries
from wcdesk.model.staleness import current, digest_of
from wcdesk.model.studies.monthly import Completion, Subject, days_in

Measured = Callable[[Node, NodeResults], DailySeries]


class SmallPlants(NamedTuple):
    names: list[str]
    months: np.ndarray
    discharge: float
    """Their sum, in ㎥/d over those months."""


def points(project: Project) -> list[Node]:
    return [node for node in project.nodes if node.included and node.quantity.is_flow]


def subjects(project: Project) -> list[Subject]:
    present: dict[Subject, Sequence[object]] = {
        "sites": project.monthly.sites.names,
        "points": points(project),
    }
    return [subject for subject, sites in present.items() if sites]


def _digest(file: ProjectFile, subject: Subject) -> str:
    study = file.project.monthly
    if subject == "points":
        screened = {node: result.inputs for node, result in file.results.nodes.items()}
        records = [(n.name, n.role, n.raw, n.corrections, screened.get(n.id)) for n in points(file.project)]
        return digest_of(records, study.method)
    # Joined, as a county's names would take the digest a twentieth of a second.
    records = study.sites
    fields = ["\n".join(field) if isinstance(field, tuple) else field for _name, field in records]
    return digest_of(fields, study.method, study.outlook)


def current_completion(file: ProjectFile, subject: Subject) -> Completion | None:
    result = file.results.monthly.get(subject)
    return result and current(result, _digest(file, subject))


def completed(file: ProjectFile, subject: Subject, measured: Measured, work: Work) -> Completion:
    """`measured` gives a point's trusted days."""
    from wcdesk.analysis.monthly.completion import complete
    from wcdesk.analysis.monthly.records import known_months, records_of_points

    if result := current_completion(file, subject):
        return result
    study, nodes = file.project.monthly, points(file.project)
    if subject == "points":
        records = records_of_points(nodes, [measured(node, file.results.nodes) for node in nodes])
    else:
        records = study.sites
    known = known_months(records, study.outlook or subject == "points")
    return complete(records, known, study.method, work).but(inputs=_digest(file, subject))


def small_plants(file: ProjectFile, end: date) -> SmallPlants | None:
    """The marked sites over their latest twelve months to `end`, without those that are daily points too."""
    chosen = set(file.project.monthly.plants) - {node.name for node in file.project.nodes}
    if not (chosen and (result := current_completion(file, "sites"))):
        return None
    rows = [row for row, name in enumerate(result.names) if name in chosen]
    if not rows:
        return None
    # A plant that is only late with its figures must not look like a fall in discharge.
    ends = np.where(np.isnan(result.volumes[rows]), result.months[0], result.months).max(axis=1)
    last = min(ends[ends >= ends.max() - 12].min(), np.datetime64(end, "M").astype(int))
    volumes = result.volumes[rows]
    columns = np.flatnonzero((result.months <= last) & ~np.isnan(volumes).all(axis=0))[-12:]
    if not columns.size:
        return None
    months = result.months[columns]
    discharge = np.nansum(volumes[:, columns]) / days_in(months).sum()
    return SmallPlants([result.names[row] for row in rows], months.astype("datetime64[M]"), discharge)
