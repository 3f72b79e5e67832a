"""The volumes of all the meters, of their groups and of their categories."""

import numpy as np

from wcdesk.analysis.meters.totals import Volumes
from wcdesk.model.language import _
from wcdesk.model.studies.meter_results import GroupVolumes, MeterResult
from wcdesk.model.studies.meters import DAY_HOURS
from wcdesk.reports.document.blocks import Band, Block, Cell, Chart, Column, Layer, Line, Table, Text

MAX_MONTHS = 24


def name_of(total: GroupVolumes) -> str:
    if total.level == "all":
        return _("All meters")
    return total.name or (_("No group") if total.level == "group" else _("No category"))


def _columns(size: float) -> list[Column]:
    headings = _("Metered usage"), _("Lower (80%)"), _("Upper (80%)")
    decimals = 0 if size >= 100 else 2
    figures = [Column(heading, decimals) for heading in headings]
    return [Column(_("Days")), Column(_("Meters read"), 1), *figures, Column(_("Estimated (%)"), 1)]


def _cells(result: MeterResult, total: GroupVolumes) -> list[list[Cell]]:
    """For each month, under `_columns`."""
    months, places = Volumes(*total.months.array), result.days.astype("datetime64[M]").astype(int)
    days = np.bincount(places - places[0], Volumes(*total.days.array).hours > 0)
    meters = months.hours / DAY_HOURS / days.clip(1)
    shares = 100 * months.estimated / np.where(months.volume > 0, months.volume, np.nan)
    volumes = np.where(days > 0, [months.volume, *months.range80], np.nan)
    return np.column_stack([days, meters, *volumes, shares]).tolist()


def daily_charts(result: MeterResult, total: GroupVolumes) -> list[Block]:
    volumes, days = Volumes(*total.days.array), result.days
    # The first day and the last are often read in part.
    whole = volumes.hours > 0
    whole[[0, -1]] &= volumes.hours[[0, -1]] >= 0.99 * volumes.hours[[1, -2] if len(days) > 1 else [0, 0]]
    volume, lower, upper = np.where(whole, [volumes.volume, *volumes.range80], np.nan)
    layers: list[Layer] = [Band(days, lower, upper, _("80% range")), Line(days, volume, _("Daily volume"))]
    night = Line(days, total.flows.array[0])
    return [
        Chart(name_of(total), layers, y_label=total.unit, height=0.8),
        Chart(_("Minimum night flow"), [night], y_label=f"{total.unit}/h", height=0.7),
    ]


def monthly_table(result: MeterResult, total: GroupVolumes) -> Table:
    rows = [
        [str(month), *cells]
        for month, cells in zip(result.periods("month"), _cells(result, total), strict=True)
    ]
    columns = [Column(_("Month")), *_columns(total.months.array[0].max())]
    return Table(
        _("{name} by month", name=name_of(total)),
        columns,
        [row for row in rows if row[1]][-MAX_MONTHS:],
        total.unit,
    )


def breakdown(result: MeterResult, unit: str, month: int) -> list[Block]:
    """Of one month, by its place among the months."""
    blocks: list[Block] = []
    when = result.periods("month")[month]
    for level, heading in (("group", _("Group")), ("category", _("Category"))):
        if totals := [total for total in result.totals if (total.level, total.unit) == (level, unit)]:
            rows = [[name_of(total), *_cells(result, total)[month]] for total in totals]
            columns = [Column(heading), *_columns(max(total.months.array[0, month] for total in totals))]
            blocks.append(
                Table(_("{month} by {level}", month=when, level=heading.lower()), columns, rows, unit)
            )
    note = _(
        "Volumes include the filled hours, and cover only the time that each meter was in service. "
        "The range allows for the fills, not for the meters' own error."
    )
    return [*blocks, Text(note, "note")]


def usual_month(result: MeterResult) -> int:
    """The last whole one, if there is one."""
    months = result.periods("month")
    is_whole = (result.days[-1] + 1).astype("datetime64[M]") > months[-1]
    return max(len(months) - 1 - (not is_whole), 0)
