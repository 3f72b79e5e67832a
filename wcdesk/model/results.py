"""The results of every analysis. They are outside undo, and `staleness` says whether they still fit."""

from wcdesk.model.node import Node
from wcdesk.model.studies.bod import BodComparison, BodEstimates
from wcdesk.model.studies.forecast import NodeResult
from wcdesk.model.studies.maps import CrossValidation, KrigedMap
from wcdesk.model.studies.meter_results import Comparison, MeterResult
from wcdesk.model.studies.monthly import Completion, Subject
from wcdesk.model.studies.quality import Quality
from wcdesk.model.value import Value

NodeResults = dict[str, NodeResult]
"""By node id."""


class Results(Value):
    nodes: NodeResults = {}
    monthly: dict[Subject, Completion] = {}
    bod_estimates: dict[str, BodEstimates] = {}
    bod_comparisons: dict[str, BodComparison] = {}
    map: KrigedMap | None = None
    map_methods: CrossValidation | None = None
    meters: MeterResult | None = None
    meter_comparison: Comparison | None = None

    def with_nodes(self, nodes: NodeResults) -> "Results":
        return self.but(nodes=self.nodes | nodes)


def screening_of(node: Node, results: NodeResults) -> Quality | None:
    return results[node.id].quality if node.id in results else None
