"""The water balance as a document."""

from collections.abc import Sequence

import numpy as np

from wcdesk.analysis.return_flow.balance.ledger import Ledger, ledger_of
from wcdesk.analysis.return_flow.balance.periods import Period, month_numbers, year_to
from wcdesk.analysis.return_flow.balance.returns import Returns, River
from wcdesk.analysis.return_flow.measured import current_results
from wcdesk.analysis.return_flow.total import total_forecast
from wcdesk.analysis.stats.means import percent
from wcdesk.model.language import N_, _
from wcdesk.model.project import ProjectFile
from wcdesk.model.value import Bools
from wcdesk.reports.document.blocks import Block, Chart, Column, Details, Heading, Line, Table, Text
from wcdesk.reports.return_flow.forecast import dry_bound
from wcdesk.reports.return_flow.periods import (
    coverage_notes,
    month_name,
    months_of,
    span_text,
    year_name,
    years_of,
)
from wcdesk.reports.return_flow.river import Figure, duration_curve, flow_decimals, river_table
from wcdesk.reports.return_flow.words import listed
from wcdesk.reports.summary.volumes import capacity_table

SEASONS = {
    N_("Spring (Mar-May)"): (3, 4, 5),
    N_("Summer (Jun-Aug)"): (6, 7, 8),
    N_("Autumn (Sep-Nov)"): (9, 10, 11),
    N_("Winter (Dec-Feb)"): (12, 1, 2),
}
CHARTED_MONTHS = 60


def _forecast_bound(file: ProjectFile) -> list[Figure]:
    total = total_forecast(file.project, current_results(file.project, file.results.nodes), "dry")
    if not total or total.left_out:
        return []
    days = span_text(Period(total.scenario.days[0].day, total.scenario.days[-1].day))
    return [(_("Forecast lower bound if it stays dry, {period}", period=days), dry_bound(total.scenario))]


def _ratio_table(title: str, returns: Returns, periods: Sequence[tuple[str, Bools]]) -> Table:
    columns = [*map(Column, (_("Period"), _("Days"), _("Water supplied"), _("Discharge")))]
    columns += [Column(_("Return ratio (%)"), 1), Column(_("Dry days")), Column(_("Dry-day ratio (%)"), 1)]
    rows = [(name, *returns.ratio(days)) for name, days in periods]
    return Table(title, [*columns, Column(_("Estimated\nshare (%)"), 1)], rows, _("㎥/d"))


def _ratio_chart(returns: Returns) -> Chart:
    months = months_of(returns.ledger.span)[-CHARTED_MONTHS:]
    figures = [returns.ratio(month.covers(returns.ledger.days)) for month in months]
    x = np.array([month.first for month in months], "M8[D]")
    layers = [Line(x, np.array([each.ratio for each in figures], float), _("All days"))]
    if returns.dry.any():
        dry = np.array([each.dry_ratio for each in figures], float)
        layers.append(Line(x, dry, _("Dry days only"), "second"))
    return Chart(_("Return ratio by month"), layers, y_label="%", height=0.8)


def _return_ratio(returns: Returns, period: Period) -> list[Block]:
    heading, ledger = Heading(_("Return ratio: discharge over supply"), 2), returns.ledger
    if not returns.compared.any():
        note = _("A return ratio needs supply and discharge records for the same days.")
        return [heading, Text(note, "note")]
    days, month_of_year = ledger.days, month_numbers(ledger.days) % 12 + 1
    compared = Period(*days[returns.compared][[0, -1]].tolist())
    periods = [
        (span_text(period), period.covers(days)),
        *((year_name(year.first.year), year.covers(days)) for year in years_of(compared)),
        *((_(name), np.isin(month_of_year, own)) for name, own in SEASONS.items()),
        (_("Whole record"), returns.compared),
    ]
    supplies = [
        f"{node.name} ({node.supply_share:.0%})" if node.supply_share < 1 else node.name
        for node in (flow.node for flow in returns.supplies)
    ]
    covered = _(
        "The years and seasons cover {period}. Discharge: {plants}. Supply: {supplies}.",
        period=span_text(compared),
        plants=listed([plant.node.name for plant in ledger.plants]),
        supplies=listed(supplies),
    )
    table = _ratio_table(_("Return ratio by year and season"), returns, periods).stressing([True])
    blocks: list[Block] = [heading, table, Text(covered, "note")]
    blocks += coverage_notes(ledger, [*ledger.plants, *returns.supplies], compared)
    if (returns.ratio(period.covers(days)).ratio or 0) > 100:
        text = _(
            "More is discharged than supplied: check for a missing supply point, groundwater or rain inflow."
        )
        blocks.append(Text(text, "warning"))
    months = [(month_name(month.first), month.within(period).covers(days)) for month in months_of(period)]
    by_month = Details(_("Figures by month"), [_ratio_table("", returns, months)])
    return [*blocks, _ratio_chart(returns), by_month]


def _conclusion(returns: Returns, river: River) -> str:
    decimals, target = flow_decimals(river), returns.ledger.project.settings.instream_target
    flow = f"{river.mean:.{decimals}f}"
    parts = [_("Mean return flow, {period}: {flow} ㎥/s.", period=span_text(river.period), flow=flow)]
    if river.dry_low is not None:
        parts.append(_("Dry-weather lower bound: {flow} ㎥/s.", flow=f"{river.dry_low:.{decimals}f}"))
    if (share := percent(river.dry_low, target)) is not None:
        parts.append(_("That is {share:.0f}% of the instream-flow target.", share=share))
    if (ratio := returns.ratio(river.period.covers(returns.ledger.days)).ratio) is not None:
        parts.append(_("Return ratio: {ratio:.1f}%.", ratio=ratio))
    return " ".join(parts)


def _river_notes(returns: Returns, river: River) -> list[Text]:
    ledger, notes = returns.ledger, []
    if target := ledger.project.settings.instream_target:
        below = int((river.flows < target).sum())
        notes.append(_("Below the target on {count} of {days} days.", count=below, days=len(river.flows)))
    if river.estimated:
        notes.append(_("{share:.1f}% of the volume is estimated.", share=river.estimated))
    dry = _(
        "A day counts as dry if it and the two days before it each had under 3 mm of rain. This is "
        "common practice, not a legal definition."
    )
    notes.append(
        dry if returns.dry.any() and ledger.gauges else _("Dry-day figures need a rain gauge's record.")
    )
    return [Text(" ".join(notes), "note"), *coverage_notes(ledger, ledger.plants, river.period)]


def balance_blocks(file: ProjectFile, ledger: Ledger, period: Period, with_split: bool = True) -> list[Block]:
    """The conclusion comes first."""
    returns = Returns(ledger)
    if (river := returns.river(period)) is None:
        return [Text(_("No plant has a record of {period}.", period=span_text(period)), "conclusion")]
    forecast = _forecast_bound(file) if river.period.last == ledger.span.last else []
    blocks: list[Block] = [
        Text(_conclusion(returns, river), "conclusion"),
        river_table(file, river, forecast),
        *_river_notes(returns, river),
        duration_curve(river, file.project.settings.instream_target),
        *_return_ratio(returns, river.period),
    ]
    if with_split:
        # Imported late, to keep the rain model's libraries off the window's thread.
        from wcdesk.reports.summary.extraneous import split_blocks

        blocks += [*split_blocks(ledger, river.period), capacity_table(ledger, river.period)]
    return blocks


def appendix(file: ProjectFile) -> list[Block]:
    """Of the last year. Not until every flow has been screened, as one wild reading would spoil the sums."""
    results = file.results.nodes
    if any(node.id not in results for node in file.project.included("discharge", "supply")):
        return []
    ledger = ledger_of(file.project, results)
    return balance_blocks(file, ledger, year_to(ledger.span.last)) if ledger else []
