"""The monthly results of a project: which it can have, which are current, and computing the rest."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

import numpy as np

from wcdesk.analysis.monthly.bills import periods_of_bills
from wcdesk.analysis.monthly.records import Periods, periods_of_months, records_of_points
from wcdesk.analysis.monthly.totals import expected
from wcdesk.analysis.work import Work
from wcdesk.model.language import _
from wcdesk.model.node import Node
from wcdesk.model.problem import Refusal
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.results import NodeResults
from wcdesk.model.series import DailySeries
from wcdesk.model.staleness import current, digest_of
from wcdesk.model.studies.monthly import Completion, MonthlyRecords, Subject, days_in

Measured = Callable[[Node, NodeResults], DailySeries]


class SmallPlants(NamedTuple):
    names: list[str]
    months: np.ndarray
    discharge: float
    """Their sum, in ㎥/d over those months."""


def points(project: Project) -> list[Node]:
    return [node for node in project.nodes if node.included and node.quantity.is_flow]


def subjects(project: Project) -> list[Subject]:
    study = project.monthly
    present: dict[Subject, Sequence[object]] = {
        "bills": study.bills.names,
        "sites": study.sites.names,
        "points": points(project),
    }
    return [subject for subject, sites in present.items() if sites]


def supply_shares(project: Project) -> dict[Subject, dict[str, float]]:
    """The names of what supplies the customers, and the share of each that is theirs."""
    nodes = {node.name: node.supply_share for node in project.included("supply")}
    sites = set(project.monthly.supplies).intersection(project.monthly.sites.names).difference(nodes)
    shares: dict[Subject, dict[str, float]] = {"sites": dict.fromkeys(sorted(sites), 1), "points": nodes}
    return {subject: named for subject, named in shares.items() if named}


def needed_for(project: Project, subject: Subject) -> list[Subject]:
    return [subject, *(supply_shares(project) if subject == "bills" else ())]


def _digest(file: ProjectFile, subject: Subject) -> str:
    study = file.project.monthly
    if subject == "points":
        screened = {node: result.inputs for node, result in file.results.nodes.items()}
        nodes = [(n.name, n.role, n.raw, n.corrections, screened.get(n.id)) for n in points(file.project)]
        return digest_of(nodes, study.method)
    records, setting = (
        (study.bills, study.reading_lag) if subject == "bills" else (study.sites, study.supplies)
    )
    # Joined and by checksum, as a county's names and bills would hold up the window.
    packed = records.volumes.digest, {name: each.digest for name, each in records.details.items()}
    plain = [field for name, field in records if name not in ("volumes", "details")]
    fields = [packed, *("\n".join(field) if isinstance(field, tuple) else field for field in plain)]
    return digest_of(fields, study.method, study.outlook, setting)


def current_completion(file: ProjectFile, subject: Subject) -> Completion | None:
    result = file.results.monthly.get(subject)
    return result and current(result, _digest(file, subject))


def _inputs(file: ProjectFile, subject: Subject, measured: Measured) -> tuple[MonthlyRecords, Periods]:
    study = file.project.monthly
    if subject == "bills":
        return study.bills, periods_of_bills(study.bills, study.outlook, study.reading_lag)
    if subject == "sites":
        named = zip(study.sites.names, study.sites.groups, strict=True)
        records = study.sites.but(
            groups=["supply" if name in study.supplies else group for name, group in named]
        )
        return records, periods_of_months(records, study.outlook)
    nodes = points(file.project)
    records = records_of_points(nodes, [measured(node, file.results.nodes) for node in nodes])
    return records, periods_of_months(records, outlook=True)


def completed(
    file: ProjectFile, subject: Subject, measured: Measured, work: Work, scored: bool = False
) -> dict[Subject, Completion]:
    """The project's monthly results, with those that this subject needs up to date.

    `measured` gives a point's trusted days, and estimates for the short gaps between them.
    """
    from wcdesk.analysis.monthly.completion import complete
    from wcdesk.analysis.monthly.validation import validate

    results = dict(file.results.monthly)
    for each in needed_for(file.project, subject):
        if current_completion(file, each):
            continue
        work.progress(_("Estimating months"))
        try:
            result = complete(*_inputs(file, each, measured), file.project.monthly.method, work)
            results[each] = result.but(inputs=_digest(file, each))
        except Refusal:
            if each == subject:
                raise
            results.pop(each, None)  # A supply without a whole month yet must not hold up the bills.
    if scored:
        results[subject] = results[subject].but(validation=validate(*_inputs(file, subject, measured), work))
    return results


def renewed(file: ProjectFile, measured: Measured, work: Work) -> dict[str, dict[Subject, Completion]]:
    """For the weekly run: imported records are always completed, and the points once they have been."""
    before = file.results.monthly
    for subject in subjects(file.project):
        if subject != "points" or subject in before:
            with suppress(Refusal):  # The page says why, when it is run.
                file = file.but(results=file.results.but(monthly=completed(file, subject, measured, work)))
    unchanged = all(result is before.get(subject) for subject, result in file.results.monthly.items())
    return {} if unchanged else {"monthly": file.results.monthly}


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
    volumes = expected(
        *(each[rows] for each in (result.volumes, result.lower, result.upper, result.estimated))
    )
    columns = np.flatnonzero((result.months <= last) & ~np.isnan(volumes).all(axis=0))[-12:]
    if not columns.size:
        return None
    months = result.months[columns]
    discharge = np.nansum(volumes[:, columns]) / days_in(months).sum()
    return SmallPlants([result.names[row] for row in rows], months.astype("datetime64[M]"), discharge)
