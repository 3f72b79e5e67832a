"""The rows of a table of volumes: the total, then each group with its points."""

from collections.abc import Sequence
from typing import NamedTuple

from wcdesk.analysis.return_flow.balance.flows import Flow
from wcdesk.model.language import _
from wcdesk.model.quantities import quantity


class Row(NamedTuple):
    name: str
    flows: Sequence[Flow]
    is_sum: bool


def flow_name(key: str) -> str:
    return _(quantity(key).name)


def rows_of(flows: Sequence[Flow]) -> list[Row]:
    """One point needs no total, and one group no subtotal."""
    rows = [Row(_("Total"), flows, True)] if len(flows) > 1 else []
    groups = dict.fromkeys(flow.node.group for flow in flows)
    for group in sorted(groups, key=lambda name: not name):
        members = [flow for flow in flows if flow.node.group == group]
        if len(groups) > 1:
            rows.append(Row(_("{group} subtotal", group=group or _("Ungrouped")), members, True))
        rows += [Row(flow.node.name, [flow], False) for flow in members]
    return rows


def strong_rows(rows: Sequence[Row]) -> frozenset[int]:
    return frozenset(index for index, row in enumerate(rows) if row.is_sum)
