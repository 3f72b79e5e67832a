"""The rows of a table of volumes: the total, then each group with its points."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from wcdesk.analysis.return_flow.balance.flows import Flow
from wcdesk.model.language import _
from wcdesk.reports.document.blocks import Cell, Column, Table


class VolumeRow(NamedTuple):
    name: str
    flows: Sequence[Flow]
    is_sum: bool


def rows_of(flows: Sequence[Flow]) -> list[VolumeRow]:
    """One point needs no total, and one group no subtotal."""
    rows = [VolumeRow(_("Total"), flows, True)] if len(flows) > 1 else []
    groups = dict.fromkeys(flow.node.group for flow in flows)
    for group in sorted(groups, key=lambda name: not name):
        members = [flow for flow in flows if flow.node.group == group]
        if len(groups) > 1:
            rows.append(VolumeRow(_("{group} subtotal", group=group or _("Ungrouped")), members, True))
        rows += [VolumeRow(flow.node.name, [flow], False) for flow in members]
    return rows


def volume_table(
    title: str,
    columns: Sequence[Column],
    rows: Sequence[VolumeRow],
    cells: Callable[[VolumeRow], Sequence[Cell]],
    unit: str,
) -> Table:
    """Each row's name and then its `cells`, with the sums in bold."""
    table = Table(title, [Column(_("Point")), *columns], [[row.name, *cells(row)] for row in rows], unit)
    return table.stressing(row.is_sum for row in rows)
