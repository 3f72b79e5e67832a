"""The return flow of any period, for the river manager."""

import numpy as np

from wcdesk.analysis.monthly.study import small_plants
from wcdesk.analysis.return_flow.balance.returns import River
from wcdesk.analysis.stats.means import percent
from wcdesk.model.language import N_, _
from wcdesk.model.project import ProjectFile
from wcdesk.model.series import DAY
from wcdesk.reports.document.blocks import Cell, Chart, Column, Level, Line, Table
from wcdesk.reports.document.figures import decimals_for

DURATIONS = {
    N_("High flow (reached on 95 days in 365)"): 95,
    N_("Normal flow (185 days in 365)"): 185,
    N_("Low flow (275 days in 365)"): 275,
    N_("Drought flow (355 days in 365)"): 355,
}
"""The four flows by which Korean river records state a flow regime."""
Figure = tuple[str, float | None]


def flow_decimals(river: River) -> int:
    return max(decimals_for(river.mean or 0), 3)


def _small_plants(file: ProjectFile, river: River) -> list[Figure]:
    if not (small := small_plants(file, river.period.last)):
        return []
    label = _(
        "Small plants, estimated from monthly records ({first} ~ {last}): {names}",
        first=small.months[0],
        last=small.months[-1],
        names=", ".join(small.names),
    )
    flow = small.discharge / DAY
    return [(label, flow), (_("Mean with the small plants (estimate)"), (river.mean or 0) + flow)]


def river_table(file: ProjectFile, river: River, forecast: list[Figure]) -> Table:
    flows: list[Figure] = [
        (_("Mean return flow ({count} days)", count=len(river.flows)), river.mean),
        (_("Mean on dry days ({count} days)", count=len(river.dry_flows)), river.dry_mean),
        (_("Dry-weather lower bound (95% of dry days have more)"), river.dry_low),
        *((_(name), river.reached_on(days / 365)) for name, days in DURATIONS.items()),
        (_("Lowest day"), river.flows[-1]),
        *forecast,
        *_small_plants(file, river),
    ]
    columns = [Column(_("Figure")), Column(_("Flow (㎥/s)"), flow_decimals(river))]
    rows: list[list[Cell]] = [[name, flow] for name, flow in flows]
    if target := file.project.settings.instream_target:
        columns.append(Column(_("Share of the target (%)")))
        flows.append((_("Instream-flow target"), target))
        rows = [[name, flow, percent(flow, target)] for name, flow in flows]
    return Table(_("Return flow for the river manager"), columns, rows, strong_rows=frozenset({2}))


def duration_curve(river: River, target: float | None) -> Chart:
    shares = 100 * np.arange(1, len(river.flows) + 1) / len(river.flows)
    layers: list[Line | Level] = [Line(shares, river.flows, _("Return flow"))]
    layers += [Level(river.dry_low, _("Dry-weather lower bound"), "second")] if river.dry_low else []
    layers += [Level(target, _("Instream-flow target"))] if target else []
    return Chart(
        _("Flow-duration curve"), layers, _("Days on which the flow is reached (%)"), "㎥/s", height=0.8
    )
