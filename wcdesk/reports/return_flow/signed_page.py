"""The page that is signed, and the table of every plant and day that follows it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wcdesk.model.language import _, short_date
from wcdesk.model.quantities import FLOW_UNIT
from wcdesk.model.studies.forecast import VERDICT_NAMES, ForecastDay
from wcdesk.reports.document.blocks import Block, Cell, Column, Heading, Table, Text
from wcdesk.reports.return_flow.answers import action_plan, conclusion, points
from wcdesk.reports.return_flow.briefing import WEEK_DAYS, Briefing
from wcdesk.reports.return_flow.cautions import cautions
from wcdesk.reports.return_flow.forecast import Forecast, dry_bound, fan_chart
from wcdesk.reports.return_flow.grid import for_paper, grid_table, legend, lines_of
from wcdesk.reports.return_flow.words import caveats

GRID_LINES = 10
MAX_CAUTIONS = 6
CHART_HEIGHTS = 1.15, 0.7
ROOMY, CROWDED = 5, 14
"""The chart gives way as the grid's lines and the cautions grow from one count to the other."""


def _river(briefing: Briefing, forecast: Forecast) -> list[Block]:
    if (target := briefing.project.settings.instream_target) is None or "dry" not in forecast.scenarios:
        return []
    message = _(
        "For the river: at least {flow:.3f} ㎥/s if it stays dry, against a target of {target:g} ㎥/s."
    )
    return [Text(message.format(flow=dry_bound(forecast.scenarios["dry"]), target=target), "point")]


def _plan(plan: str) -> list[Block]:
    """A line that starts with a dash is a subpoint. An empty plan leaves room to write by hand."""
    lines = [line.strip() for line in plan.splitlines() if line.strip()] or [""]
    return [
        Text(line[2:], "subpoint") if line.startswith("- ") else Text(line.lstrip("○ "), "point")
        for line in lines
    ]


def signed_page(briefing: Briefing, alerts: Sequence[str] = ()) -> list[Block]:
    """`alerts` are those of the other analyses. Cautions for which there is no room follow the plan."""
    forecast, labels = briefing.forecast, caveats(briefing.project, briefing.results)
    warnings: list[Block] = [Text(text, "warning") for text in (*cautions(briefing), *alerts)]
    if forecast is None:
        text = _("There is no current forecast. Import the latest files and run again.")
        return [Heading(_("Summary")), Text(text, "conclusion"), *labels, *warnings]
    further: list[Block] = []
    if len(warnings) > MAX_CAUTIONS:
        warnings, further = warnings[: MAX_CAUTIONS - 1], warnings[MAX_CAUTIONS - 1 :]
        warnings.append(Text(_("{count} more notes follow the action plan.", count=len(further)), "warning"))
        further.insert(0, Heading(_("Further notes")))
    lines = lines_of(briefing, GRID_LINES)
    height = float(np.interp(len(lines) + len(warnings), (ROOMY, CROWDED), CHART_HEIGHTS))
    return [
        Heading(_("Summary")),
        conclusion(briefing, forecast),
        *(Text(line, "point") for line in points(briefing, forecast)),
        *_river(briefing, forecast),
        *labels,
        *warnings,
        Heading(_("Outlook")),
        replace(fan_chart(forecast, height), title=forecast.name),
        for_paper(grid_table(lines)),
        Text(legend(briefing), "note"),
        Heading(_("Action plan")),
        *_plan(action_plan(briefing)),
        *further,
    ]


def _with_range(day: ForecastDay) -> str:
    dash = "~" if day.upper80 < 1e5 else "~\n"  # Seven ranges of six-digit flows do not fit across.
    return f"{day.expected:,.0f}\n{day.lower80:,.0f}{dash}{day.upper80:,.0f}"


def appendix(briefing: Briefing) -> list[Block]:
    """Every plant and day with its range, a week to a table."""
    if (forecast := briefing.forecast) is None:
        return []
    named = [(plant.node.name, plant.grade, plant.days) for plant in briefing.plants]
    total = [(_("Total"), forecast.grade, forecast.days)] if len(named) > 1 else []
    blocks: list[Block] = []
    for first in range(0, len(forecast.days), WEEK_DAYS):
        week = slice(first, first + WEEK_DAYS)
        columns = [Column(_("Plant and grade"), stacked=True)]
        columns += [Column(short_date(day.day), stacked=True) for day in forecast.days[week]]
        rows: list[list[Cell]] = [
            [f"{name}\n{_(VERDICT_NAMES[grade])}", *map(_with_range, days[week])]
            for name, grade, days in (*total, *named)
        ]
        title = _("Expected discharge and its 80% range")
        blocks.append(Table(title, columns, rows, _(FLOW_UNIT), frozenset(range(len(total)))))
    note = _(
        "The real flow should fall inside the range on eight days in ten. The expected flow "
        "includes the chance of a storm, so it may be near the top of the range."
    )
    return [*blocks, Text(note, "note")]
