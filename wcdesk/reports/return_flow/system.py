"""The water-cycle system as a diagram, a timeline and a list."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from wcdesk.analysis.return_flow.measured import measured
from wcdesk.analysis.stats.means import known_mean
from wcdesk.model.language import _, date_span, plain_date
from wcdesk.model.node import ROLE_NAMES, Node, Role
from wcdesk.model.project import Project
from wcdesk.model.quantities import FLOW_UNIT, quantity_name
from wcdesk.model.results import NodeResults
from wcdesk.model.series import DailySeries
from wcdesk.reports.document.blocks import Chart, Line, Points, Surface, Table, tabulate
from wcdesk.reports.document.figures import number

CARD_WIDTH, CARD_HEIGHT, PITCH_X, PITCH_Y = 204, 68, 216, 82
COLUMN_X: dict[Role, float] = {"supply": 0, "discharge": 640}
AREA_LEFT, AREA_WIDTH = 292, 260
CROWD, LARGEST_SHOWN = 8, 4
"""Above `CROWD` points of one role they fold into groups; of those in no group, the largest stay in view."""
GROUP_COLUMNS = 3
EDITABLE_COLUMNS = ("name", "capacity")
"""The fields that lead the list of points."""


@dataclass(frozen=True)
class Card:
    key: str
    """A node's id, or a name for a group."""
    role: Role
    name: str
    lines: tuple[str, str]
    x: float = 0
    y: float = 0
    included: bool = True
    gauged: bool = False
    members: tuple[str, ...] = ()
    inside: str = ""
    """The key of the opened group that it belongs to."""


@dataclass(frozen=True)
class DiagramLink:
    supply: str
    plant: str
    """Both are cards' keys."""
    lag: str = ""
    """Empty until a lag is found or set."""


@dataclass(frozen=True)
class Diagram:
    cards: tuple[Card, ...] = ()
    links: tuple[DiagramLink, ...] = ()
    area_height: float = 0


def _record(series: DailySeries) -> str:
    return date_span(series.start, series.end, plain_date) if len(series) else _("No data yet")


def _drawn(project: Project) -> list[Node]:
    """Monitoring stations are no part of the cycle, and may be thousands. The list has them."""
    return [node for node in project.nodes if node.role != "station"]


def _node_card(project: Project, node: Node, mean: float | None) -> Card:
    series, lines = node.series, (_("Other quantities only") if node.others else _("No data yet"), "")
    if mean is not None:
        amount, unit = number(mean, 0 if node.role in COLUMN_X else 1), _(node.quantity.unit)
        lines = _("Mean {amount} {unit}", amount=amount, unit=unit), _record(series)
    gauged = node.role in COLUMN_X and project.fully_gauged(node)
    return Card(node.id, node.role, node.name, lines, included=node.included, gauged=gauged)


def _folded(nodes: list[Node], means: dict[str, float | None]) -> tuple[list[Node], dict[str, list[Node]]]:
    """The points that stand alone, and the groups by name."""
    if len(nodes) <= CROWD:
        return nodes, {}
    loose = sorted((node for node in nodes if not node.group), key=lambda node: -(means[node.id] or 0))
    alone = {node.id for node in (loose if len(loose) <= LARGEST_SHOWN + 1 else loose[:LARGEST_SHOWN])}
    groups = defaultdict(list)
    for node in nodes:
        if node.id not in alone:
            groups[node.group or _("Other points")].append(node)
    return [node for node in nodes if node.id in alone], groups


def _group_card(name: str, members: list[Node], means: dict[str, float | None]) -> Card:
    role, counted = members[0].role, [means[node.id] or 0 for node in members if node.included]
    lines = (
        _("Sum of means {amount} {unit}", amount=number(sum(counted), 0), unit=_(FLOW_UNIT)),
        _("{count} points; click to open", count=len(members)),
    )
    return Card(
        f"{role}/{name}", role, name, lines, included=bool(counted), members=tuple(n.id for n in members)
    )


def _cards(project: Project, results: NodeResults, selected: str) -> tuple[list[Card], float]:
    means = {node.id: known_mean(measured(node, results).values) for node in _drawn(project)}
    own = {node.id: _node_card(project, node, means[node.id]) for node in _drawn(project)}
    columns = {}
    for role in COLUMN_X:
        alone, groups = _folded([node for node in project.nodes if node.role == role], means)
        columns[role] = [own[node.id] for node in alone]
        columns[role] += [_group_card(name, members, means) for name, members in groups.items()]
    height = max(3, *map(len, columns.values())) * PITCH_Y - (PITCH_Y - CARD_HEIGHT)
    cards = []
    for role, column in columns.items():
        top = (height - CARD_HEIGHT - (len(column) - 1) * PITCH_Y) / 2
        cards += [replace(card, x=COLUMN_X[role], y=top + at * PITCH_Y) for at, card in enumerate(column)]
    weather = [node for node in _drawn(project) if node.role not in COLUMN_X]
    for at, node in enumerate(weather):
        in_row = min(len(weather) - at // 4 * 4, 4)
        x = AREA_LEFT + (AREA_WIDTH - CARD_WIDTH) / 2 + (at % 4 - (in_row - 1) / 2) * PITCH_X
        cards.append(replace(own[node.id], x=x, y=height + 24 + at // 4 * PITCH_Y))
    for group in [card for card in cards if card.members and selected in (card.key, *card.members)]:
        side = 1 if group.role == "discharge" else -1
        for at, member in enumerate(group.members):
            x, y = group.x + side * (30 + (1 + at % GROUP_COLUMNS) * PITCH_X), at // GROUP_COLUMNS * PITCH_Y
            cards.append(replace(own[member], x=x, y=y, inside=group.key))
    places = {node.id: node.position for node in project.nodes}
    return [replace(c, x=xy[0], y=xy[1]) if (xy := places.get(c.key)) else c for c in cards], height


def lag_texts(plant: Node, results: NodeResults) -> dict[str, str]:
    """By supply id: the lags that the user has set, and those that the last run found."""
    study = results[plant.id].study if plant.id in results else None
    found = {lag.supply: lag.best for lag in study.lags if lag.chosen == lag.best} if study else {}
    lags = (found | plant.lags).items()
    return {supply: _("{days} d later", days=lag) if lag else _("Same day") for supply, lag in lags}


def diagram(project: Project, results: NodeResults, selected: str) -> Diagram:
    """A group's links stand for those of its members, and show the lags of the selected one."""
    cards, height = _cards(project, results, selected)
    groups = {member: card.key for card in cards for member in card.members}
    links: dict[tuple[str, str], str] = {}
    for plant in project.included("discharge"):
        lags = lag_texts(plant, results)
        for supply in project.supplies_of(plant):
            ends = groups.get(supply.id, supply.id), groups.get(plant.id, plant.id)
            alone = all(node.id == selected or node.id not in groups for node in (supply, plant))
            links[ends] = lags.get(supply.id, "") if alone else links.get(ends, "")
    return Diagram(tuple(cards), tuple(DiagramLink(*ends, lag) for ends, lag in links.items()), height)


def common_period(project: Project) -> tuple[date, date] | None:
    """The days that lie within every included record."""
    records = [series for node in project.nodes if node.included and len(series := node.series)]
    if not records:
        return None
    first, last = max(series.start for series in records), min(series.end for series in records)
    return (first, last) if first <= last else None


def whole_span(records: list[DailySeries]) -> DailySeries:
    """A blank series from the first day of any record to the last of any."""
    ends = [day for series in records if len(series) for day in (series.start, series.end)]
    return DailySeries().with_values(dict.fromkeys(ends))


def timeline(project: Project) -> Chart:
    records = {row: series for row, node in enumerate(_drawn(project)) if len(series := node.series)}
    names, days = [node.name for node in _drawn(project)], whole_span(list(records.values())).days
    shared = np.ones(len(days))
    if common := common_period(project):
        shared[(np.datetime64(common[0]) <= days) & (days <= np.datetime64(common[1]))] = 0
    rows = np.arange(len(names))
    classes = _("Common period"), _("Outside the common period")
    ground = Surface(days, rows, np.tile(shared, (len(rows), 1)), classes=classes)
    # Each record is two points and a break.
    x = np.array([(s.start, s.end, s.end) for s in records.values()], "datetime64[D]").ravel()
    y = np.array([(row, row, np.nan) for row in records]).ravel()
    return Chart(_("Record periods"), [ground, Line(x, y, _("Record")), Points(x, y)], y_names=names)


def points_table(project: Project, results: NodeResults) -> Table:
    def status(node: Node) -> str:
        if not node.included:
            return _("Excluded")
        return _("Fully gauged") if node.role in COLUMN_X and project.fully_gauged(node) else ""

    def record(node: Node) -> str:
        return _record(
            whole_span([own.series for own in ([node] if len(node.raw) else node.others.values())])
        )

    return tabulate(
        "",
        project.nodes,
        (_("Point"), lambda node: node.name),
        (_("Capacity"), lambda node: node.capacity),
        (_("Kind"), lambda node: _(ROLE_NAMES[node.role])),
        (_("Group"), lambda node: node.group),
        (_("Mean"), lambda node: known_mean(measured(node, results).values)),
        (_("Record"), record),
        (_("Quantities"), lambda node: ", ".join(map(quantity_name, node.records))),
        (_("Status"), status),
    )


def conclusion(project: Project) -> str:
    flows = project.included("supply", "discharge")
    counts = _(
        "Supply points: {supplies}. Discharge points: {plants}. Fully gauged: {gauged}.",
        supplies=len(project.included("supply")),
        plants=len(project.included("discharge")),
        gauged=sum(map(project.fully_gauged, flows)),
    )
    if common := common_period(project):
        return counts + " " + _("All records cover {period}.", period=date_span(*common, plain_date))
    return counts + " " + _("No period is common to all records.")
