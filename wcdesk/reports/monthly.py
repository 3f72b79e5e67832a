"""Monthly usage as a page, a report section and a CSV file."""

from pathlib import Path

import numpy as np
import pandas as pd

from wcdesk.analysis.monthly.draws import design_of, draw_years
from wcdesk.model.language import N_, _
from wcdesk.model.project import Project
from wcdesk.model.studies.monthly import Completion, MonthlyStudy, Records
from wcdesk.model.value import Floats, rounded
from wcdesk.reports.document.blocks import (
    Band,
    Block,
    Chart,
    Column,
    Details,
    Ink,
    Layer,
    Line,
    Points,
    Row,
    Table,
    Text,
)
from wcdesk.reports.document.csv_file import write_csv
from wcdesk.reports.document.figures import decimals_for
from wcdesk.reports.document.long_lists import shortened, warnings

MAX_ROWS = 150
MAX_DOUBTS = 30
YEARS_SHOWN = 6
DRAW_INKS: tuple[Ink, ...] = ("estimate", "second", "third", "fourth", "fifth")


def _decimals(values: Floats) -> int:
    return decimals_for(values.mean()) if values.size else 0


def write_months(records: Records, result: Completion, path: Path) -> None:
    lower, upper, estimated = (each.ravel() for each in result.bounds())
    sheet, suggested = result.sheet, np.full(len(lower), np.nan)
    cells, expected = result.doubts.reshape(-1, 2).T
    suggested[cells.astype(int)] = rounded(expected)
    figures = {"value": sheet.values.ravel(), "lower95": lower, "upper95": upper}
    table = {
        "id": np.array(records.names, object)[sheet.sites].repeat(12),
        "year": sheet.years.repeat(12),
        "month": np.tile(np.arange(1, 13), len(sheet.keys)),
        **{name: np.where(estimated, rounded(each), each) for name, each in figures.items()},
        "estimated": estimated,
        "implausible": ~np.isnan(suggested),
        "expected": suggested,
    }
    write_csv(pd.DataFrame(table), path)


def write_years(records: Records, result: Completion, path: Path) -> None:
    estimated = result.bounds()[2].sum(axis=1)
    totals = np.where(estimated[:, None] > 0, rounded(result.totals), result.totals.round(6))
    table = {"id": np.array(records.names, object)[result.sheet.sites], "year": result.sheet.years}
    table |= dict(zip(("total", "lower95", "upper95"), totals.T, strict=True))
    write_csv(pd.DataFrame(table | {"estimated_months": estimated}), path)


def _conclusion(result: Completion, signed: bool) -> Text:
    sites, estimated, doubts = len(np.unique(result.sheet.sites)), len(result.ranges), len(result.doubts)
    said = N_(
        "{estimated} month(s) were estimated at {sites} site(s). {doubts} recorded month(s) need checking."
    )
    written = N_("Sites: {sites}. Months estimated: {estimated}. Recorded months to check: {doubts}.")
    counts = {"sites": f"{sites:,}", "estimated": f"{estimated:,}", "doubts": f"{doubts:,}"}
    return Text(_(written if signed else said, **counts), "conclusion")


def _site_blocks(study: MonthlyStudy, name: str, result: Completion, site: int) -> list[Block]:
    rows = np.flatnonzero(result.sheet.sites == site)[-YEARS_SHOWN:]
    lower, upper, estimated = (each[rows].ravel() for each in result.bounds())
    values, years = result.sheet.values[rows].ravel(), result.sheet.years[rows]
    months = (
        ((years[:, None] - 1970) * 12 + np.arange(12)).ravel().astype("datetime64[M]").astype("datetime64[D]")
    )
    doubted = np.isin(rows[:, None] * 12 + np.arange(12), result.doubts.reshape(-1, 2)[:, 0]).ravel()
    near = np.convolve(estimated, np.ones(3), "same") > 0
    layers: list[Layer] = [Line(months, np.where(estimated, np.nan, values), _("Recorded"))]
    layers.append(Points(months[~estimated & near], values[~estimated & near]))
    if estimated.any():
        layers.insert(
            0, Band(months, np.where(near, lower, np.nan), np.where(near, upper, np.nan), _("95% range"))
        )
        layers.append(Points(months[estimated], values[estimated], _("Estimated"), "estimate"))
    if doubted.any():
        layers.append(Points(months[doubted], values[doubted], _("To check"), "alert"))
    decimals = _decimals(values)
    figures = [Column(heading, decimals) for heading in (_("Estimate"), _("95% lower"), _("95% upper"))]
    estimates = [(str(months[at])[:7], values[at], lower[at], upper[at]) for at in np.flatnonzero(estimated)]
    totals = [
        (str(year), *total, int(count))
        for year, total, count in zip(
            years, result.totals[rows], estimated.reshape(-1, 12).sum(axis=1), strict=True
        )
    ]
    meaning = _("Mean per day") if study.daily_means else _("Monthly total")
    meaning = meaning if study.source else _("㎥/d")
    blocks: list[Block] = [Chart(name, layers, y_label=meaning)]
    if estimates:
        title = _("Estimated months of {site}", site=name)
        blocks.append(Table(title, [Column(_("Month")), *figures], estimates, unit=meaning))
    columns = [
        Column(_("Year")),
        Column(_("Yearly total"), decimals),
        *figures[1:],
        Column(_("Months estimated")),
    ]
    return [*blocks, Table(_("Yearly totals of {site}", site=name), columns, totals)]


def _draws(records: Records, result: Completion, site: int) -> list[Block]:
    design, months = design_of(records)[site], np.arange(12)
    charts = []
    for title, together in ((_("Months linked by their covariance"), True), (_("Covariance ignored"), False)):
        years = draw_years(result.profile, design, len(DRAW_INKS), together)
        lines = [Line(months, year, ink=ink) for year, ink in zip(years, DRAW_INKS, strict=True)]
        charts.append(
            Chart(title, lines, _("Month"), x_names=[str(month + 1) for month in months], height=0.8)
        )
    note = _(
        "Five simulated years for a site of the same size and type. "
        "Where the covariance is ignored, a high month says nothing about the next."
    )
    return [Row(charts), Text(note, "note")]


def _all_sites(records: Records, result: Completion) -> list[Block]:
    sheet = result.sheet
    latest = np.flatnonzero(np.append(np.diff(sheet.sites) > 0, True))
    estimated = result.bounds()[2]
    # Where not all fit, the sites with an estimate are the ones worth listing.
    shown = np.sort(latest[np.argsort(~estimated[latest].any(axis=1), kind="stable")[:MAX_ROWS]])
    decimals = _decimals(result.totals[shown])
    figures = [Column(heading, decimals) for heading in (_("Yearly total"), _("95% lower"), _("95% upper"))]
    totals = Table(
        _("Each site's latest year"),
        [Column(_("Site")), Column(_("Year")), *figures, Column(_("Months estimated"))],
        [
            (records.names[site], str(year), *result.totals[row], int(estimated[row].sum()))
            for row, site, year in zip(shown, sheet.sites[shown], sheet.years[shown], strict=True)
        ],
    )
    cells, suggested = result.doubts.reshape(-1, 2)[:MAX_DOUBTS].T
    rows, months = np.divmod(cells.astype(int), 12)
    decimals = _decimals(suggested)
    doubts = Table(
        _("Recorded months that the others make implausible"),
        [
            Column(_("Site")),
            Column(_("Month")),
            Column(_("Recorded"), decimals),
            Column(_("Expected value"), decimals),
        ],
        [
            (
                records.names[sheet.sites[row]],
                f"{sheet.years[row]}-{month + 1:02}",
                sheet.values[row, month],
                value,
            )
            for row, month, value in zip(rows, months, suggested, strict=True)
        ],
    )
    return [*shortened(doubts, len(result.doubts)), *shortened(totals, len(latest))]


def usual_site(result: Completion) -> int:
    """The first with something estimated."""
    return int(result.sheet.sites[int(result.ranges[0, 0]) // 12 if len(result.ranges) else 0])


def monthly_blocks(study: MonthlyStudy, site: int | None = None, signed: bool = False) -> list[Block]:
    records, result = study.records, study.result
    if result is None:
        return []
    site = usual_site(result) if site is None else site
    return [
        _conclusion(result, signed),
        *warnings([*records.problems, *result.problems]),
        *_site_blocks(study, records.names[site], result, site),
        *_all_sites(records, result),
        Details(_("Simulated years"), _draws(records, result, site)),
    ]


def appendix(project: Project) -> list[Block]:
    study = project.monthly
    return monthly_blocks(study, signed=True) if study and study.current(project.nodes) else []
