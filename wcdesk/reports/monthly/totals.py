"""Totals by year, month, type and district, and the revenue-water ratio."""

import numpy as np

from wcdesk.analysis.monthly.revenue import Ratios, RevenueWater
from wcdesk.model.language import N_, _
from wcdesk.model.quantities import QUANTITIES
from wcdesk.model.studies.monthly import Completion, Grouping, GroupTotal
from wcdesk.model.value import Floats, Ints
from wcdesk.reports.document.blocks import Band, Block, Cell, Chart, Column, Layer, Line, Table, Text
from wcdesk.reports.document.long_lists import shortened
from wcdesk.reports.monthly.sites import YEARS_SHOWN, bound_names, figure_columns
from wcdesk.reports.return_flow.words import change_text

MAX_TYPES_ACROSS = 4
GROUPING_TITLES: dict[Grouping, str] = {"type": N_("{year} by type"), "district": N_("{year} by district")}


def group_name(name: str) -> str:
    return _(QUANTITIES[name].name) if name in QUANTITIES else name or _("Other")


def leading_totals(result: Completion) -> list[GroupTotal]:
    """The total of all, or where supply and discharge stand side by side, that of each."""
    return [total for total in result.totals if total.grouping == result.totals[0].grouping]


def years_of(result: Completion) -> list[int]:
    volumes = [total.years[0] for total in leading_totals(result)] or result.years[0]
    return (result.first_year + np.flatnonzero(np.isfinite(volumes).any(axis=0))).tolist()


def latest_year(result: Completion) -> int:
    """The last with any record."""
    recorded = [total.months[0] > 2 * total.estimated for total in leading_totals(result)]
    columns = np.flatnonzero(np.any(recorded or result.estimated < np.isfinite(result.volumes), axis=0))
    return result.first_year + int(columns.max(initial=0)) // 12


def covered_months(total: GroupTotal) -> Ints:
    return np.isfinite(total.months[0]).reshape(-1, 12).sum(axis=1)


def estimated_shares(total: GroupTotal) -> Floats:
    volumes = np.where(total.years[0] > 0, total.years[0], np.nan)
    return 100 * total.estimated.reshape(-1, 12).sum(axis=1) / volumes


def change_in(result: Completion, total: GroupTotal, year: int) -> str | None:
    """Between two whole years. A site that is late with its figures must not look like a fall."""
    whole = year > 0 and (covered_months(total)[[year - 1, year]] == 12).all()
    late = not result.cycles and total.sites[year] < total.sites[year - 1]
    if not whole or late or not total.years[0, year - 1]:
        return None
    return change_text(100 * (total.years[0, year] / total.years[0, year - 1] - 1))


def _titled(title: str, total: GroupTotal) -> str:
    return title if total.grouping == "all" else f"{title}: {group_name(total.name)}"


def _days(months: Ints) -> np.ndarray:
    return months.astype("datetime64[M]").astype("datetime64[D]")


def yearly_blocks(result: Completion, total: GroupTotal, counted: str) -> list[Block]:
    years = np.flatnonzero(np.isfinite(total.years[0]))[-YEARS_SHOWN:]
    months, shares = covered_months(total), estimated_shares(total)
    columns = [Column(_("Year")), *figure_columns(total.years[0], _("Yearly total"), *bound_names())]
    columns += [Column(_("On the year before")), Column(_("Share estimated (%)"), 1)]
    columns += [Column(_("Months covered")), Column(counted)]
    rows: list[list[Cell]] = []
    for year in years:
        figures = *total.years[:, year], change_in(result, total, year), shares[year]
        rows.append([str(result.first_year + year), *figures, int(months[year]), total.sites[year]])
    shown = np.isfinite(total.months[0]) & np.isin(np.arange(len(result.months)) // 12, years)
    days, (volumes, lower, upper) = _days(result.months[shown]), total.months[:, shown]
    ahead = total.estimated[shown] > volumes * 0.75
    layers: list[Layer] = [Band(days, lower, upper, _("95% range"))] if (lower < upper).any() else []
    layers.append(Line(days, np.where(ahead, np.nan, volumes), _("Monthly total")))
    if ahead.any():
        joined = ahead | np.append(ahead[1:], False) | np.append(False, ahead[:-1])
        layers.append(Line(days, np.where(joined, volumes, np.nan), _("Estimated"), "estimate"))
    return [
        Table(_titled(_("Totals by year"), total), columns, rows, result.unit),
        Chart(_titled(_("Totals by month"), total), layers, y_label=result.unit, height=0.8),
    ]


def group_tables(result: Completion, year: int, counted: str) -> list[Block]:
    at, tables = year - result.first_year, list[Block]()
    for grouping, title in GROUPING_TITLES.items():
        totals = [each for each in result.totals if each.grouping == grouping and each.years[0, at] >= 0]
        if not totals or grouping == result.totals[0].grouping:
            continue
        totals.sort(key=lambda total: -total.years[0, at])
        volumes = np.array([total.years[0, at] for total in totals])
        figures = figure_columns(volumes, _("Yearly total"), *bound_names())
        columns = [Column(_("Name")), Column(counted), *figures]
        columns += [Column(_("Share (%)"), 1), Column(_("On the year before"))]
        rows: list[list[Cell]] = []
        for total, share in zip(totals, 100 * volumes / (volumes.sum() or np.nan), strict=True):
            change = change_in(result, total, at)
            rows.append([group_name(total.name), total.sites[at], *total.years[:, at], share, change])
        tables.append(Table(_(title, year=year), columns, rows, result.unit))
    return tables


def month_table(result: Completion, total: GroupTotal, year: int) -> list[Block]:
    at = year - result.first_year
    types = [each for each in result.totals if each.grouping == "type" and total.grouping == "all"]
    types = sorted(types, key=lambda each: -np.nan_to_num(each.years[0, at]))[:MAX_TYPES_ACROSS]
    headings = _("Total"), *bound_names(), *(group_name(each.name) for each in types)
    months = slice(12 * at, 12 * at + 12)
    figures = np.vstack([total.months, *(each.months[0] for each in types)]).T[months]
    named = zip(result.months[months].astype("datetime64[M]"), figures, strict=True)
    rows = [(str(month), *own) for month, own in named if own[0] >= 0]
    columns = [Column(_("Month")), *figure_columns(total.months[0], *headings)]
    table = Table(_titled(_("{year} by month", year=year), total), columns, rows, result.unit)
    return [table] if rows else []


def largest_sites(result: Completion, year: int, count: int) -> list[Block]:
    at = year - result.first_year
    figures, estimated = result.years[:, :, at], result.estimated[:, 12 * at : 12 * at + 12]
    present = np.flatnonzero(figures[0] >= 0)
    sites = present[np.argsort(-figures[0, present], kind="stable")[:count]]
    columns = [Column(_("Name")), *figure_columns(figures[0, sites], _("Yearly total"), *bound_names())]
    rows = [(result.names[site], *figures[:, site], int(np.count_nonzero(estimated[site]))) for site in sites]
    title = _("{year}, the largest first", year=year)
    return shortened(Table(title, [*columns, Column(_("Months estimated"))], rows, result.unit), len(present))


def ratio_rows(ratios: Ratios) -> Floats:
    """Billed, supplied, and the ratio with its bounds in per cent."""
    percents = 100 * (ratios.ratios + ratios.margins * np.array([[0], [-1], [1]]))
    return np.column_stack([ratios.billed, ratios.supplied, percents.T.clip(0)])


def revenue_blocks(revenue: RevenueWater, year: int) -> list[Block]:
    by_month, by_year = ratio_rows(revenue.by_month), ratio_rows(revenue.by_year)
    columns = [Column(_("Billed")), Column(_("Supplied"))]
    columns += [Column(heading, 1) for heading in (_("Revenue water (%)"), *bound_names())]
    first_year, known = 1970 + revenue.months[0] // 12, np.isfinite(revenue.by_month.billed)
    years = [
        (str(first_year + at), *by_year[at], int(revenue.counts[at]))
        for at in np.flatnonzero(revenue.counts)[-YEARS_SHOWN:]
    ]
    months = [
        (str(revenue.months[at].astype("datetime64[M]")), *by_month[at])
        for at in np.flatnonzero(known & (revenue.months // 12 == year - 1970))
    ]
    shown = slice(*(np.flatnonzero(known)[[0, -1]] + [0, 1]))
    days, (ratios, lower, upper) = _days(revenue.months[shown]), by_month[shown, 2:].T
    layers: list[Layer] = [
        Band(days, lower, upper, _("95% range")),
        Line(days, ratios, _("Revenue water (%)")),
    ]
    names = [name if share == 1 else f"{name} ({share:.0%})" for name, share in revenue.supplies.items()]
    note = _(
        "Bills are spread over their own days, so both sides cover the same months. Supply: {names}.",
        names=", ".join(names),
    )
    year_columns = [Column(_("Year")), *columns, Column(_("Months covered"))]
    blocks: list[Block] = [Table(_("Revenue water by year"), year_columns, years, "㎥"), Text(note, "note")]
    if (by_year[:, 3] > 100).any():
        blocks.append(
            Text(_("More was billed than supplied. A supply record is probably missing."), "warning")
        )
    blocks.append(Chart(_("Revenue water by month"), layers, y_label="%", height=0.7))
    if months:
        blocks.append(
            Table(_("Revenue water in {year}", year=year), [Column(_("Month")), *columns], months, "㎥")
        )
    return blocks
