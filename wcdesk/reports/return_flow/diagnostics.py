"""The character of each record, and how supply leads discharge: the paper's Tables 1 and 2."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wcdesk.analysis.return_flow.measured import studies
from wcdesk.analysis.stats.normal_scores import Z95
from wcdesk.model.language import _
from wcdesk.model.node import ROLE_NAMES, Node
from wcdesk.model.project import Project
from wcdesk.model.results import NodeResults
from wcdesk.model.series import DailySeries
from wcdesk.model.studies.diagnostics import Decomposition, Diagnostics, Lag, Order, OrderFit
from wcdesk.model.value import Floats
from wcdesk.reports.document.blocks import (
    Bars,
    Block,
    Cell,
    Chart,
    Column,
    Layer,
    Level,
    Line,
    Points,
    Row,
    Table,
    Text,
    tabulate,
)
from wcdesk.reports.framing import simulated_warning
from wcdesk.reports.return_flow.words import node_name, p_cell

Diagnosed = tuple[Node, Diagnostics]


class SupplyLag(NamedTuple):
    """A supply point and a plant that it may feed."""

    plant: Node
    supply: str
    """Its name."""
    lag: Lag
    order: Order | None


def diagnosed(project: Project, results: NodeResults) -> list[Diagnosed]:
    nodes = [
        node for node in project.included("supply") + project.included("discharge") if node.id in results
    ]
    return [(node, found) for node in nodes if (found := results[node.id].diagnostics)]


def links(project: Project, results: NodeResults) -> list[SupplyLag]:
    """By plant, the strongest first."""
    orders = {node.id: found.order for node, found in diagnosed(project, results)}
    return [
        SupplyLag(plant, node_name(project, lag.supply), lag, orders.get(plant.id))
        for plant, study in studies(project, results)
        for lag in sorted(study.lags, key=lambda lag: (lag.chosen is None, lag.p_value))
    ]


def stationarity_table(records: Sequence[Diagnosed]) -> Table:
    columns = [Column(_("Point")), Column(_("Tested on")), Column("ADF", 2), Column("ADF p", 3)]
    columns += [Column("KPSS", 2), Column("KPSS p", 2), Column(_("Verdict"))]
    rows = [
        (
            node.name,
            _("Day-to-day change") if test.d else _("Daily values"),
            *(test.adf, p_cell(test.adf_p), test.kpss),
            {0.01: "≤ 0.01", 0.1: "≥ 0.10"}.get(round(test.kpss_p, 6), test.kpss_p),
            _("Stationary") if test.stationary else _("Not stationary"),
        )
        for node, found in records
        for test in found.stationarity
    ]
    return Table(_("Stationarity tests"), columns, rows)


def correlogram(title: str, correlations: Floats, days: int) -> Chart:
    """`correlations` start at lag 0, which is always 1 and is left out."""
    limit = Z95 / np.sqrt(days)
    layers: list[Layer] = [Bars(np.arange(1, len(correlations)), correlations[1:], ink="estimate")]
    layers += [Level(limit, _("Limit of chance")), Level(-limit)]
    return Chart(title, layers, _("Lag (days)"), _("Correlation"), height=0.85)


def autocorrelation_charts(found: Diagnostics) -> Row:
    titles = _("Autocorrelation (ACF)"), _("Partial autocorrelation (PACF)")
    days = found.days - found.order.d
    return Row([correlogram(titles[0], found.acf, days), correlogram(titles[1], found.pacf, days)])


def decomposition_charts(parts: Decomposition) -> list[Block]:
    record = DailySeries(start=parts.start, values=parts.trend + parts.weekly + parts.remainder)
    days, unit = record.days, _("㎥/d")
    layers = [Line(days, record.values, _("Daily values"), "faint"), Line(days, parts.trend, _("Trend"))]
    smaller = {_("Weekly pattern"): parts.weekly, _("Remainder"): parts.remainder}
    return [
        Chart(_("The last training year, taken apart (STL)"), layers, y_label=unit, height=0.8),
        Row([Chart(name, [Line(days, part)], y_label=unit, height=0.6) for name, part in smaller.items()]),
    ]


def _fit_columns() -> list[Column]:
    shape = Column(_("Residual\nskewness"), 2), Column(_("Residual\nkurtosis"), 2)
    return [Column("SARIMA\n(p,d,q)(P,D,Q,m)"), Column("AIC", 1), Column("Ljung-Box\np", 3), *shape]


def _fit(fit: OrderFit) -> list[Cell]:
    return [str(fit.order), fit.aic, p_cell(fit.ljung_box_p), fit.skewness, fit.kurtosis]


def order_table(records: Sequence[Diagnosed]) -> Table:
    """The paper's Table 1."""
    rows = [
        [node.name, _(ROLE_NAMES[node.role]), *_fit(fit)]
        for node, found in records
        for fit in found.candidates
        if fit.order == found.order
    ]
    columns = [Column(_("Point")), Column(_("Role")), *_fit_columns()]
    return Table(_("SARIMA model of each point"), columns, rows)


def candidate_table(node: Node, found: Diagnostics) -> Table:
    taken = [fit.order == found.order for fit in found.candidates]
    rows = [
        [*_fit(fit), _("Chosen") if mark else ""] for fit, mark in zip(found.candidates, taken, strict=True)
    ]
    return Table(_("Candidates for {node}", node=node.name), [*_fit_columns(), Column("")], rows).stressing(
        taken
    )


def is_set_by_user(link: SupplyLag) -> bool:
    lag = link.lag
    return lag.chosen is not None and (
        lag.chosen != lag.found or link.plant.lags.get(lag.supply) == lag.chosen
    )


def _use(link: SupplyLag) -> str:
    if is_set_by_user(link):
        return _("{lag} d, set by the user", lag=link.lag.chosen)
    if link.lag.chosen is not None:
        return _("{lag} d", lag=link.lag.chosen)
    return _("None: no clear effect") if link.lag.found is None else _("None: others are stronger")


def lag_table(shown: Sequence[SupplyLag]) -> Table:
    """The paper's Table 2."""
    return tabulate(
        _("Lag from supply to discharge"),
        shown,
        (_("Discharge point"), lambda link: link.plant.name),
        (_("Supply point"), lambda link: link.supply),
        (_("Lag in use"), _use),
        (_("Best lag\n(days)"), lambda link: link.lag.best),
        (Column(_("Correlation"), 3), lambda link: float(link.lag.prewhitened[link.lag.best])),
        (Column(_("p-value"), 3), lambda link: p_cell(link.lag.p_value)),
        ("SARIMA", lambda link: str(link.order or "-")),
    ).stressing(link.lag.chosen is not None for link in shown)


def lag_charts(lag: Lag) -> Row:
    lags = np.arange(len(lag.raw))

    def chart(title: str, correlations: Floats, *more: Layer) -> Chart:
        layers = [Bars(lags, correlations, ink="estimate"), *more]
        if lag.chosen is not None:
            used = lags == lag.chosen
            layers.append(Points(lags[used], correlations[used], _("Lag in use"), "second"))
        return Chart(title, layers, _("Lag (days)"), _("Correlation"), height=0.85)

    title, limit = (
        _("Cross-correlation, shared patterns removed (prewhitened)"),
        _("Limit of chance"),
    )
    return Row(
        [chart(title, lag.prewhitened, Level(lag.limit, limit)), chart(_("Cross-correlation, raw"), lag.raw)]
    )


def lag_notes(project: Project, results: NodeResults) -> list[Block]:
    plants = [(plant.name, study.lags) for plant, study in studies(project, results)]
    notes = []
    if names := [name for name, lags in plants if lags and all(lag.found is None for lag in lags)]:
        notes.append(_("No supply clearly affects the discharge of: {plants}", plants=", ".join(names)))
    if names := [name for name, lags in plants if not lags]:
        notes.append(_("No linked supply point with enough data at: {plants}", plants=", ".join(names)))
    return [Text(note, "note") for note in notes]


def tables(project: Project, results: NodeResults) -> list[Block]:
    if not (records := diagnosed(project, results)):
        return []
    found = links(project, results)
    lags = [lag_table(found)] if found else []
    return [stationarity_table(records), order_table(records), *lags, *lag_notes(project, results)]


def appendix(project: Project, results: NodeResults) -> list[Block]:
    blocks = tables(project, results)
    return blocks and [*simulated_warning(project), *blocks]
