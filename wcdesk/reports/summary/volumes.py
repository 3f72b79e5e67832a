"""Recorded volumes (실적): the page that is signed for a month or a year, and a year month by month."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from wcdesk.analysis.return_flow.balance.flows import Flow
from wcdesk.analysis.return_flow.balance.ledger import Ledger
from wcdesk.analysis.return_flow.balance.periods import Period, whole_month, whole_year
from wcdesk.analysis.return_flow.balance.volumes import change, comparable, present, utilisation, volume
from wcdesk.analysis.stats.means import percent
from wcdesk.model.language import N_, _, short_date
from wcdesk.model.quantities import quantity_name
from wcdesk.reports.document.blocks import Bars, Block, Cell, Chart, Column, Line, Table, Text, tabulate
from wcdesk.reports.return_flow.periods import (
    coverage_notes,
    month_heading,
    period_name,
    span_text,
    year_name,
)
from wcdesk.reports.return_flow.words import change_text, listed
from wcdesk.reports.summary.rows import VolumeRow, rows_of, volume_table


def _change_cell(flows: Sequence[Flow], period: Period) -> Cell:
    found = change(flows, period)
    return None if found is None else change_text(found)


def _headline(key: str, flows: Sequence[Flow], period: Period, label: str) -> str:
    flows = present(flows, period, period.year_before)
    amount, same = volume(flows, period).amount, comparable(flows, period)
    text = _(
        "{quantity}, {period}: {volume:,.0f} ㎥", quantity=quantity_name(key), period=label, volume=amount
    )
    if (found := change(same, period)) is None:
        return text
    if len(same) == len(flows):
        return _("{text}, {change} on last year", text=text, change=change_text(found))
    message = N_("{text}, {change} on last year (comparing the {count} point(s) recorded in both years)")
    return _(message, text=text, change=change_text(found), count=len(same))


def _capacity_line(ledger: Ledger, period: Period) -> list[str]:
    rated = [plant for plant in present(ledger.plants, period) if plant.node.capacity]
    over = [(utilisation(ledger, plant, period).days_over, plant.node.name) for plant in rated]
    names = [
        _("{name} on {count} day(s)", name=name, count=days)
        for days, name in sorted(over, reverse=True)
        if days
    ]
    if names:
        return [_("Over capacity: {names}", names=listed(names))]
    return [_("No reading was over capacity.")] if rated else []


def _estimate_line(ledger: Ledger, period: Period) -> str:
    whole = volume(ledger.plants, period)
    if not whole.estimated_days:
        return _("No day's discharge had to be estimated.")
    names = [plant.node.name for plant in ledger.plants if volume([plant], period).estimated_days]
    share = percent(whole.estimated, whole.amount) or 0
    return _("{share:.1f}% of the discharge is estimated: {names}", share=share, names=listed(names))


def _volume_table(key: str, rows: Sequence[VolumeRow], period: Period, first: date) -> Table:
    """A period that begins the year is its own year to date. The records begin on the `first` day."""
    spans = list(dict.fromkeys([period, period.year_to_date]))
    headings = [_("Volume"), _("A year earlier"), _("Change")]
    if len(spans) > 1:
        headings += [_("Year to date"), _("A year earlier"), _("Change")]

    def cells(row: VolumeRow) -> list[Cell]:
        found: list[Cell] = []
        for span in spans:
            # A part of last year's period must not stand beside the whole of this year's.
            before = volume(row.flows, span.year_before).amount if span.year_before.first >= first else None
            found += [volume(row.flows, span).amount, before, _change_cell(row.flows, span)]
        return [*found, volume(row.flows, period).estimated_days or None]

    return volume_table(
        quantity_name(key), list(map(Column, (*headings, _("Estimated\ndays")))), rows, cells, "㎥"
    )


def capacity_table(ledger: Ledger, period: Period) -> Table:
    plants = [row.flows[0] for row in rows_of(present(ledger.plants, period)) if not row.is_sum]
    return tabulate(
        _("Use of capacity"),
        [utilisation(ledger, plant, period) for plant in plants],
        (_("Plant"), lambda use: use.plant.name),
        (_("Capacity"), lambda use: use.plant.capacity),
        (_("Daily mean"), lambda use: use.mean),
        (Column(_("Utilisation (%)"), 1), lambda use: percent(use.mean, use.plant.capacity)),
        (_("Peak"), lambda use: use.peak),
        (_("Peak day"), lambda use: use.peak_day and short_date(use.peak_day)),
        (_("Days over capacity"), lambda use: use.days_over),
        (_("Judged by"), lambda use: quantity_name("influent" if use.by_influent else "discharge")),
        unit=_("㎥/d"),
    )


def _notes(ledger: Ledger, period: Period) -> list[Text]:
    flows = [*ledger.plants, *ledger.flows["supply"]]
    note = _(
        "Missing and doubtful days are estimated from the days around them and the rain. "
        "A change is given only where both years cover the same points and days."
    )
    since_last_year = Period(period.year_to_date.year_before.first, period.last)
    return [Text(note, "note"), *coverage_notes(ledger, flows, since_last_year)]


def period_page(ledger: Ledger, period: Period) -> list[Block]:
    """For a month or a year, or as much of one as has passed."""
    flows = {key: every for key, every in ledger.flows.items() if present(every, period)}
    if "discharge" not in flows:
        return [Text(_("No plant has a record of {period}.", period=period_name(period)), "conclusion")]
    name, to_date = period_name(period), period.year_to_date
    first, *points = (_headline(key, every, period, name) for key, every in flows.items())
    unmetered = {plant.node.id for plant in present(ledger.plants, period)}
    unmetered -= {flow.node.id for flow in present(ledger.flows["influent"], period)}
    if "influent" in flows and unmetered:
        points[0] += " " + _("(not recorded at {count} of the plants)", count=len(unmetered))
    if to_date != period:
        points.insert(0, _headline("discharge", ledger.plants, to_date, _("year to date")))
    points += [*_capacity_line(ledger, period), _estimate_line(ledger, period)]
    rows = {key: rows_of(present(every, to_date, to_date.year_before)) for key, every in flows.items()}
    blocks: list[Block] = [Text(first, "conclusion"), *(Text(point, "point") for point in points)]
    tables = [_volume_table(key, own, period, ledger.span.first) for key, own in rows.items()]
    return [*blocks, *tables, *_notes(ledger, period), capacity_table(ledger, period)]


def _estimated_months(flows: Sequence[Flow], months: Sequence[Period]) -> str | None:
    counts = ((month, volume(flows, month).estimated_days) for month in months)
    listing = ", ".join(f"{month_heading(month.first.month)} ({count})" for month, count in counts if count)
    return listing or None


def _half_year(key: str, rows: Sequence[VolumeRow], months: Sequence[Period], year: Period | None) -> Table:
    """`year` adds its total and change."""
    headings = [month_heading(month.first.month) for month in months]
    headings += [_("Total"), _("Change")] if year else []

    def cells(row: VolumeRow) -> list[Cell]:
        found: list[Cell] = [volume(row.flows, month).amount for month in months]
        found += [volume(row.flows, year).amount, _change_cell(row.flows, year)] if year else []
        return [*found, None if row.is_sum else _estimated_months(row.flows, months)]

    title = f"{quantity_name(key)} {span_text(Period(months[0].first, months[-1].last))}"
    return volume_table(title, list(map(Column, (*headings, _("Estimated\ndays")))), rows, cells, "㎥")


def _year_chart(ledger: Ledger, year: int) -> Chart:
    def thousands(of: int) -> np.ndarray:
        months = [whole_month(of, month) for month in range(1, 13)]
        whole = [month.within(ledger.span) == month for month in months]
        amounts = np.array([volume(ledger.plants, month).amount for month in months], float)
        return np.where(whole, amounts / 1000, np.nan)

    x = np.arange(12)
    now, before = (
        Bars(x, thousands(year), year_name(year), "rain"),
        Line(x, thousands(year - 1), year_name(year - 1)),
    )
    layers = [layer for layer in (now, before) if np.isfinite(layer.y).any()]
    names = [month_heading(month) for month in range(1, 13)]
    return Chart(_("Discharge in whole months"), layers, y_label=_("1,000 ㎥"), x_names=names, height=0.8)


def months_of_year(ledger: Ledger, last: date) -> list[Block]:
    """Points by months, from January to this day."""
    year = whole_year(last.year).within(Period(date.min, last))
    if not present(ledger.plants, year):
        return [Text(_("No plant has a record of {period}.", period=period_name(year)), "conclusion")]
    months = [whole_month(last.year, month).within(year) for month in range(1, last.month + 1)]
    blocks: list[Block] = [Text(_headline("discharge", ledger.plants, year, period_name(year)), "conclusion")]
    if (chart := _year_chart(ledger, last.year)).layers:
        blocks.append(chart)
    for key, flows in ledger.flows.items():
        if present(flows, year):
            rows = rows_of(present(flows, year, year.year_before))
            if len(months) > 6:
                blocks.append(_half_year(key, rows, months[:6], None))
            blocks.append(_half_year(key, rows, months[6:] or months, year))
    return [*blocks, *_notes(ledger, year)]
