"""What may be reported as current, and which values count as measured."""

from datetime import date

import numpy as np

from wcdesk.analysis.return_flow.study import stale_nodes
from wcdesk.model.node import Node
from wcdesk.model.project import Project
from wcdesk.model.results import NodeResults, screening_of
from wcdesk.model.series import DailySeries
from wcdesk.model.studies.forecast import PlantStudy
from wcdesk.model.studies.quality import UNSCORED, Quality

Studied = tuple[Node, PlantStudy]


def current_results(project: Project, results: NodeResults) -> NodeResults:
    """Those of included nodes that still fit their inputs."""
    fresh = {node.id for node in project.nodes if node.included} - stale_nodes(project, results)
    return {node: result for node, result in results.items() if node in fresh}


def _as_reported(node: Node, quality: Quality | None, changes: dict[date, float | None]) -> DailySeries:
    estimates = dict.fromkeys(day for day, made in node.decisions.items() if made.kind == "estimate")
    series = node.series.with_values(changes | estimates)
    values = node.quantity.valid(series.values)
    if quality and quality.last_day:
        later = values[max((quality.last_day - series.start).days + 1, 0) :]
        if not np.nansum(later):
            later[:] = np.nan
    return series.but(values=values)


def measured(node: Node, results: NodeResults) -> DailySeries:
    """For volumes: without estimates and the readings that screening replaced, spread or doubts."""
    quality = screening_of(node, results)
    return _as_reported(node, quality, quality.replaced_days if quality else {})


def corrected(node: Node, results: NodeResults) -> DailySeries:
    """For charts and comparisons: the measurements, with every estimate and fill in its place."""
    quality = screening_of(node, results)
    estimates = {day: made.new for day, made in node.decisions.items() if made.kind == "estimate"}
    return measured(node, results).with_values(estimates | (quality.corrected_days if quality else {}))


def scored(node: Node, results: NodeResults) -> DailySeries:
    """For stating errors: all that was reported, unless it is impossible or an estimate."""
    quality, changes = screening_of(node, results), {}
    if quality:
        fills = quality.corrected_days
        for flag in quality.flags:
            if flag.outcome == "spread":
                changes[flag.day] = fills.get(flag.day)
            elif flag.outcome == "replaced" and set(flag.rules) & set(UNSCORED):
                changes[flag.day] = None
    return _as_reported(node, quality, changes)


def undoubted(node: Node, results: NodeResults) -> DailySeries:
    """For the grade of this week's forecast, which a slipped digit says nothing about."""
    flags = quality.flags if (quality := screening_of(node, results)) else ()
    return scored(node, results).with_values({flag.day: None for flag in flags if flag.outcome == "doubtful"})


def studies(project: Project, results: NodeResults) -> list[Studied]:
    plants = [plant for plant in project.included("discharge") if plant.id in results]
    return [(plant, study) for plant in plants if (study := results[plant.id].study)]
