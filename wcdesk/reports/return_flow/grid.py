"""Plants by days, shaded by their use of capacity."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf
from typing import NamedTuple

import numpy as np

from wcdesk.analysis.return_flow.capacity import AT_RISK
from wcdesk.model.language import N_, _, weekday_name
from wcdesk.model.quantities import FLOW_UNIT
from wcdesk.model.studies.forecast import STORM_RAINS
from wcdesk.reports.document.blocks import Cell, Column, Table
from wcdesk.reports.return_flow.answers import rain_limit
from wcdesk.reports.return_flow.briefing import WEEK_DAYS, Briefing, PlantWeek, change
from wcdesk.reports.return_flow.words import change_text

BUSY = 80
"""The utilisation, in percent, from which a day is shaded."""
RATIO_COLUMNS = 3
"""The last ones, which are not flows."""


class GridLine(NamedTuple):
    """A row of the grid: one plant, or the sum of several."""

    name: str
    plants: Sequence[PlantWeek]


def lines_of(briefing: Briefing, room: int, villages_open: bool = False) -> list[GridLine]:
    """At most `room`, and the total. Village plants fold into one line unless they are at risk."""
    villages = [plant for plant in briefing.plants if plant.is_village and not plant.at_risk]
    if villages_open or len(villages) < 2 or len(villages) == len(briefing.plants) <= room:
        villages = []
    folded = [GridLine(_("{count} village plants", count=len(villages)), villages)] if villages else []
    grouped = {plant.node.id for plant in villages}
    named = [plant for plant in briefing.plants if plant.node.id not in grouped]
    if len(named) + len(folded) > room:
        named, rest = named[: room - len(folded) - 1], named[room - len(folded) - 1 :]
        folded.insert(0, GridLine(_("{count} other plants", count=len(rest)), rest))
    total = [GridLine(_("Total"), briefing.plants)] if len(briefing.plants) > 1 else []
    return [*(GridLine(plant.name, [plant]) for plant in named), *folded, *total]


def every_line(briefing: Briefing) -> list[GridLine]:
    return lines_of(briefing, len(briefing.plants), villages_open=True)


def _shades(plants: Sequence[PlantWeek]) -> np.ndarray:
    """By day. A sum is not shaded, as one plant's spare capacity is of no use to another."""
    if len(plants) > 1 or (use := plants[0].use) is None:
        return np.zeros(len(plants[0].days), int)
    return np.select([use.utilisation > 100, use.chances >= AT_RISK, use.utilisation >= BUSY], [3, 2, 1])


def _rain_cell(plants: Sequence[PlantWeek]) -> Cell:
    rain = rain_limit(plants[0]) if len(plants) == 1 else None
    return f"> {STORM_RAINS[-1]}" if rain == inf else rain


def _summary(plants: Sequence[PlantWeek]) -> tuple[Cell, list[Cell]]:
    """The capacity, and what follows the days."""
    uses = [plant.use for plant in plants if plant.use]
    capacity = sum(use.capacity for use in uses) if len(uses) == len(plants) else None
    utilisation = sum(use.utilisation.mean() * use.capacity for use in uses) / capacity if capacity else None
    week = change(plants, [plant.last_week for plant in plants])
    mean = sum(plant.flows.mean() for plant in plants)
    return capacity, [mean, utilisation, None if week is None else change_text(week), _rain_cell(plants)]


def grid_table(lines: Sequence[GridLine]) -> Table:
    """The first seven days; the mean and what follows it are of all the forecast days."""
    days = [day.day for day in lines[0].plants[0].days]
    headings = [_("Plant"), _("Capacity")]
    headings += [f"{day.day}\n({weekday_name(day.weekday())})" for day in days[:WEEK_DAYS]]
    mean = _("Mean") if len(days) <= WEEK_DAYS else _("Mean of\n{count} days", count=len(days))
    headings += [mean, _("Use\n(%)"), _("Vs last\nweek"), _("Rain limit\n(mm)")]
    rows, shades = [], []
    for name, plants in lines:
        capacity, summary = _summary(plants)
        flows = np.sum([plant.flows for plant in plants], axis=0)[:WEEK_DAYS]
        by_influent = len(plants) == 1 and plants[0].use and plants[0].use.by_influent
        rows.append([f"{name}*" if by_influent else name, capacity, *flows.tolist(), *summary])
        shades.append([0, 0, *_shades(plants)[:WEEK_DAYS].tolist(), *[0] * len(summary)])
    total = frozenset({len(lines) - 1} if len(lines) > 1 else ())
    return Table(
        _("Expected discharge by plant"), list(map(Column, headings)), rows, _(FLOW_UNIT), total, shades
    )


def for_paper(grid: Table) -> Table:
    """Nine columns of seven digits do not fit across the page, so they are given in thousands."""
    flows = range(1, len(grid.columns) - RATIO_COLUMNS)
    if not any(
        isinstance(cell := row[at], float) and round(cell) >= 1e6 for row in grid.rows for at in flows
    ):
        return grid
    columns = [
        replace(column, decimals=1) if at in flows else column for at, column in enumerate(grid.columns)
    ]
    rows = [
        [cell / 1000 if at in flows and isinstance(cell, float) else cell for at, cell in enumerate(row)]
        for row in grid.rows
    ]
    return replace(grid, columns=columns, rows=rows, unit=_("1,000 ㎥/d"))


def legend(briefing: Briefing) -> str:
    uses = [plant.use for plant in briefing.plants if plant.use]
    if not uses:
        return _("Enter each plant's capacity in the system diagram to see how near it comes.")
    shades = N_(
        "Dark: over capacity. Medium: at least a {chance}% chance of going over. Light: {busy}% of "
        "capacity or more."
    )
    parts = [_(shades, chance=AT_RISK, busy=BUSY)]
    if any(use.rain_to_fill is not None for use in uses):
        parts.append(_("Rain limit: this much rain in one day would now take the plant over capacity."))
    if any(use.by_influent for use in uses):
        parts.append(_("* Use and shading are by sewage influent."))
    return " ".join(parts)
