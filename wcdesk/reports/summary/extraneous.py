"""Extraneous water (불명수): where to survey the sewers, and whether they are getting worse."""

from collections.abc import Sequence

import numpy as np

from wcdesk.analysis.return_flow.balance.extraneous import (
    MIN_COVERAGE_DAYS,
    Extraneous,
    Trend,
    extraneous,
    rain_parts,
    yearly_rain,
)
from wcdesk.analysis.return_flow.balance.flows import Flow
from wcdesk.analysis.return_flow.balance.ledger import Ledger
from wcdesk.analysis.return_flow.balance.periods import Period, month_numbers, whole_year, year_to
from wcdesk.analysis.return_flow.balance.volumes import days_present, present
from wcdesk.analysis.stats.means import known_mean, means_by, percent, summed
from wcdesk.model.language import N_, _
from wcdesk.reports.document.blocks import Block, Cell, Chart, Column, Line, Table, Text
from wcdesk.reports.document.figures import range_text
from wcdesk.reports.return_flow.periods import span_text, year_name
from wcdesk.reports.return_flow.words import naming

TREND_NAMES: dict[Trend, str] = {
    "worse": N_("Worse"),
    "better": N_("Better"),
    "no_evidence": N_("No evidence of change"),
    "too_short": N_("Record too short to tell"),
    "no_response": N_("No clear response to rain"),
}
LISTED_YEARS, CHARTED_MONTHS = 5, 60


def _conclusion(found: Sequence[Extraneous]) -> str:
    names = {trend: [each.plant.node.name for each in found if each.trend == trend] for trend in TREND_NAMES}
    parts = naming(
        {N_("More water enters the sewers than before for the same rain: {names}."): names["worse"]}
    )
    parts += naming(
        {N_("Less water enters the sewers than before for the same rain: {names}."): names["better"]}
    )
    if not parts and names["no_evidence"]:
        parts.append(_("For the same rain, no plant's sewers let in clearly more or less than before."))
    elif not parts and names["too_short"]:
        parts.append(_("It takes about two years of flow and rain to tell whether the sewers have changed."))
    if (most := found[0]).per_mm:
        message = N_("Most inflow per mm of rain: {name}, {volume:,.0f} ㎥.")
        parts.append(_(message, name=most.plant.node.name, volume=most.per_mm))
    return " ".join(parts) or _(TREND_NAMES["no_response"])


def _comparison_cells(each: Extraneous) -> list[Cell]:
    if each.comparison is None:
        return [None, None, None]
    ratio = each.comparison.log_ratio
    return [
        100 * np.exp(ratio.value),
        range_text(*100 * np.exp(ratio.range80)),
        span_text(each.comparison.recent),
    ]


def _ranking(ledger: Ledger, found: Sequence[Extraneous]) -> Table:
    columns = [Column(_("Plant")), Column(_("Inflow per mm\nof rain (㎥)"), 1)]
    columns.append(Column(_("As a share of a\nday's flow (%)"), 2))
    headings = _("Verdict"), _("Against earlier\nyears (%)"), _("80% range"), _("Recent period")
    rows: list[list[Cell]] = []
    for rank, each in enumerate(found, 1):
        usual = known_mean(each.plant.values[year_to(each.plant.span.last).covers(ledger.days)])
        figures = each.per_mm, percent(each.per_mm, usual), _(TREND_NAMES[each.trend])
        rows.append([f"{rank}. {each.plant.node.name}", *figures, *_comparison_cells(each)])
    return Table(_("Where to survey first"), [*columns, *map(Column, headings)], rows)


def _by_year(ledger: Ledger, found: Sequence[Extraneous]) -> list[Block]:
    years = sorted({year for each in found for year in each.by_year})[-LISTED_YEARS:]
    if not years:
        return []

    def cell(each: Extraneous, year: int) -> Cell:
        if (estimate := each.by_year.get(year)) is None:
            return None
        low, high = np.maximum(estimate.range80, 0) / 1000
        mark = "*" if days_present(each.plant, whole_year(year)) < MIN_COVERAGE_DAYS else ""
        return f"{estimate.value / 1000:,.1f}{mark}\n{low:,.1f}~{high:,.1f}"

    columns = [Column(_("Plant")), Column(_("Rain in a mean\nyear (mm)"))]
    columns += [Column(year_name(year), stacked=True) for year in years]
    rows = [
        [each.plant.node.name, yearly_rain(ledger.rain_of(each.plant)), *(cell(each, year) for year in years)]
        for each in found
        if each.by_year
    ]
    note = _(
        "Each figure is what that year's sewers would let in with an average year's rain, so wet "
        "and dry years can be compared. * From part of the year only."
    )
    title = _("Storm inflow by year at equal rain, with 80% range")
    return [Table(title, columns, rows, _("1,000 ㎥")), Text(note, "note")]


def split_blocks(ledger: Ledger, period: Period) -> list[Block]:
    """Each plant's mean flow, taken apart."""
    chosen, rows = period.covers(ledger.days), list[list[Cell]]()
    for plant in present(ledger.plants, period):
        flow = known_mean(plant.values[chosen])
        storm, slow = (known_mean(part[chosen]) for part in rain_parts(ledger, plant))
        figures: list[Cell] = [None] * 4
        if flow and storm is not None and slow is not None:
            figures = [max(flow - storm - slow, 0), storm, slow, percent(min(storm + slow, flow), flow)]
        rows.append([plant.node.name, days_present(plant, period), flow, *figures])
    headings = _("Plant"), _("Days"), _("Discharge"), _("Dry-weather flow"), _("Storm inflow")
    columns = [*map(Column, headings), Column(_("Slow infiltration")), Column(_("Rain share (%)"), 1)]
    note = _(
        "A planning estimate from each plant's response to rain, not a sewer survey. Storm inflow passes "
        "within about two weeks, and slow infiltration follows the rain of the last months. Groundwater that "
        "seeps in all year counts as dry-weather flow, and overflow before the meter is not seen."
    )
    title = _("Rain-derived flow, {period}", period=span_text(period.within(ledger.span)))
    return [Table(title, columns, rows, _("㎥/d")), Text(note, "note")]


def _chart(ledger: Ledger, plants: Sequence[Flow]) -> Chart:
    months, parts = month_numbers(ledger.days), np.array([rain_parts(ledger, plant) for plant in plants])
    x = np.unique(months).astype("M8[M]").astype("M8[D]")[-CHARTED_MONTHS:]
    storm, slow = (
        means_by(months - months[0], summed(list(part), len(months)))[-CHARTED_MONTHS:]
        for part in parts.swapaxes(0, 1)
    )
    layers = [Line(x, storm, _("Storm inflow")), Line(x, slow, _("Slow infiltration"), "second")]
    name = plants[0].node.name if len(plants) == 1 else _("Total")
    return Chart(_("{name}, month by month", name=name), layers, y_label=_("㎥/d"), height=0.8)


def extraneous_blocks(ledger: Ledger, point: str = "") -> list[Block]:
    """The chart is the total's, unless a plant's id is given."""
    last_year = year_to(ledger.span.last)
    every = (extraneous(ledger, plant) for plant in present(ledger.plants, last_year))
    found = sorted(filter(None, every), key=lambda each: -each.per_mm)
    if not found:
        needed = _("This needs 60 days with both flow and rain data, including 10 wet days.")
        return [Text(needed, "conclusion")]
    plants = [each.plant for each in found]
    return [
        Text(_conclusion(found), "conclusion"),
        _ranking(ledger, found),
        *_by_year(ledger, found),
        *split_blocks(ledger, last_year),
        _chart(ledger, [plant for plant in plants if plant.node.id == point] or plants),
    ]
