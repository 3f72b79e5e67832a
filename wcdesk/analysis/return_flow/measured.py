"""What may be reported as current, and which values count as measured."""

import numpy as np

from wcdesk.analysis.return_flow.study import stale_nodes
from wcdesk.model.node import Node
from wcdesk.model.project import Project
from wcdesk.model.results import NodeResults
from wcdesk.model.series import DailySeries


def current_results(project: Project, results: NodeResults) -> NodeResults:
    """Those of included nodes that still fit their inputs."""
    fresh = {node.id for node in project.nodes if node.included} - stale_nodes(project, results)
    return {node: result for node, result in results.items() if node in fresh}


def measured(node: Node, results: NodeResults) -> DailySeries:
    """The record without estimates, negative values and the readings that screening replaced."""
    quality = results[node.id].quality if node.id in results else None
    estimates = dict.fromkeys(day for day, made in node.decisions.items() if made.kind == "estimate")
    series = node.series.with_values(estimates | (quality.replaced_days if quality else {}))
    return series.but(values=np.where(series.values >= 0, series.values, np.nan))
