"""One site's months and years, and the records that need checking."""

import numpy as np

from wcdesk.model.language import _
from wcdesk.model.studies.monthly import Completion, days_in
from wcdesk.model.value import Floats
from wcdesk.reports.document.blocks import Band, Block, Chart, Column, Layer, Line, Points, Table
from wcdesk.reports.document.figures import decimals_for
from wcdesk.reports.document.long_lists import shortened

MAX_OUTLIERS = 15
YEARS_SHOWN = 6


def as_given(result: Completion, volumes: Floats) -> Floats:
    """Means per day if the records were."""
    return volumes / days_in(result.months) if result.daily_means else volumes


def figure_columns(values: Floats, *headings: str) -> list[Column]:
    known = values[~np.isnan(values)]
    return [Column(heading, decimals_for(known.mean()) if known.size else 0) for heading in headings]


def bound_names() -> tuple[str, str]:
    return _("95% lower"), _("95% upper")


def meaning_of(result: Completion) -> str:
    meaning = _("Mean per day") if result.daily_means else _("Monthly total")
    return f"{meaning}, {result.unit}" if result.unit else meaning


def site_blocks(result: Completion, site: int) -> list[Block]:
    name, years = result.names[site], np.flatnonzero(~np.isnan(result.years[0, site]))[-YEARS_SHOWN:]
    alive = ~np.isnan(result.volumes[site])
    shown = np.flatnonzero(alive & np.isin(np.arange(len(alive)) // 12, years))
    values, lower, upper = (
        as_given(result, each[site])[shown] for each in (result.volumes, result.lower, result.upper)
    )
    months, estimated = result.months[shown].astype("datetime64[M]"), result.estimated[site, shown] > 0
    outliers = result.outliers.reshape(-1, 3)
    odd, days = np.isin(shown, outliers[outliers[:, 0] == site, 1]), months.astype("datetime64[D]")
    padded = np.pad(lower < upper, 1)
    near = padded[:-2] | padded[1:-1] | padded[2:]
    spread = (lower < upper)[~estimated].any()
    layers: list[Layer] = [
        Line(days, np.where(estimated, np.nan, values), _("From bills") if spread else _("Recorded"))
    ]
    if near.any():
        band = Band(days, np.where(near, lower, np.nan), np.where(near, upper, np.nan), _("95% range"))
        beside = near & (lower == upper)  # A lone month between two estimates has no line to show it.
        layers = [band, *layers, Points(days[beside], values[beside])]
    if estimated.any():
        layers.append(Points(days[estimated], values[estimated], _("Estimated"), "estimate"))
    if odd.any():
        layers.append(Points(days[odd], values[odd], _("To check"), "alert"))

    columns = [Column(_("Year")), *figure_columns(result.years[0, site], _("Yearly total"), *bound_names())]
    columns += [Column(_("Months covered")), Column(_("Months estimated"))]
    counts = [each.reshape(-1, 12).sum(axis=1) for each in (alive, result.estimated[site] > 0)]
    totals = [
        (str(result.first_year + year), *result.years[:, site, year], *(int(each[year]) for each in counts))
        for year in years
    ]
    blocks: list[Block] = [
        Chart(name, layers, y_label=meaning_of(result)),
        Table(_("Yearly totals of {site}", site=name), columns, totals, result.unit),
    ]
    if estimated.any():
        columns = [Column(_("Month")), *figure_columns(values, _("Estimate"), *bound_names())]
        rows = [(str(months[at]), values[at], lower[at], upper[at]) for at in np.flatnonzero(estimated)]
        blocks.append(Table(_("Estimated months of {site}", site=name), columns, rows, meaning_of(result)))
    return blocks


def outlier_blocks(result: Completion) -> list[Block]:
    sites, columns, suggested = result.outliers.reshape(-1, 3)[:MAX_OUTLIERS].T
    sites, columns = sites.astype(int), columns.astype(int)
    factors = as_given(result, np.ones(len(result.months)))[columns]
    recorded, suggested = result.volumes[sites, columns] * factors, suggested * factors
    names, months = [result.names[site] for site in sites], result.months[columns].astype("datetime64[M]")
    figures = figure_columns(suggested, _("Recorded"), _("Expected value"))
    rows = list(zip(names, map(str, months), recorded, suggested, strict=True))
    title = _("Recorded months that the others make implausible")
    table = Table(title, [Column(_("Name")), Column(_("Month")), *figures], rows, meaning_of(result))
    return shortened(table, len(result.outliers))
