"""The water balance as a document."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from wcdesk.analysis.monthly.study import SmallPlants, small_plants
from wcdesk.analysis.return_flow.balance.ledger import SECONDS_A_DAY, Ledger, percent
from wcdesk.analysis.return_flow.total import total_forecast
from wcdesk.model.language import N_, _, long_date
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.results import NodeResults
from wcdesk.model.series import after
from wcdesk.model.value import Bools
from wcdesk.reports.document.blocks import (
    Bars,
    Block,
    Cell,
    Chart,
    Column,
    Details,
    Heading,
    Level,
    Line,
    Table,
    Text,
)

SEASONS = {
    N_("Spring (Mar-May)"): (3, 4, 5),
    N_("Summer (Jun-Aug)"): (6, 7, 8),
    N_("Autumn (Sep-Nov)"): (9, 10, 11),
    N_("Winter (Dec-Feb)"): (12, 1, 2),
}
CHARTED_MONTHS = 60
Periods = Sequence[tuple[str, Bools]]


def _has_balance(project: Project, current: NodeResults) -> bool:
    """Not until every flow has been screened, as one wild reading would spoil the sums."""
    screened = all(node.id in current for node in project.included("discharge", "supply"))
    return screened and any(len(plant.series) for plant in project.included("discharge"))


def _by(ledger: Ledger, unit: str) -> Periods:
    """Years ("Y") or months ("M")."""
    labels = ledger.days.astype(f"M8[{unit}]")
    return [(str(label), labels == label) for label in np.unique(labels)]


def _seasons(ledger: Ledger) -> Periods:
    months = ledger.days.astype("M8[M]").astype(int) % 12 + 1
    return [(_(name), np.isin(months, own)) for name, own in SEASONS.items()]


def _year_start(ledger: Ledger) -> date:
    return max(after(ledger.end, -364), ledger.start)


def _ratio_table(title: str, ledger: Ledger, periods: Periods, strong: frozenset[int] = frozenset()) -> Table:
    columns = [
        Column(_("Period")),
        Column(_("Days")),
        Column(_("Water supplied")),
        Column(_("Discharge")),
        Column(_("Return ratio (%)"), 1),
        Column(_("Dry days")),
        Column(_("Dry-day ratio (%)"), 1),
    ]
    figures = [(name, ledger.period(days)) for name, days in periods]
    rows = [[name, p.days, p.supply, p.discharge, p.ratio, p.dry_days, p.dry_ratio] for name, p in figures]
    return Table(title, columns, rows, _("㎥/d"), strong)


def _ratio_chart(ledger: Ledger) -> Chart:
    months = _by(ledger, "M")[-CHARTED_MONTHS:]
    figures = [ledger.period(days) for _name, days in months]
    x = np.array([name for name, _days in months], dtype="M8[D]")
    layers = [
        Line(x, np.array([p.ratio for p in figures], dtype=float), _("All days")),
        Line(x, np.array([p.dry_ratio for p in figures], dtype=float), _("Dry days only"), "second"),
    ]
    return Chart(_("Return ratio by month"), layers[: 1 + ledger.dry.any()], y_label="%", height=0.8)


def _return_ratio(ledger: Ledger) -> list[Block]:
    heading = Heading(_("Return ratio: discharge over supply"), 2)
    if not ledger.compared.any():
        return [
            heading,
            Text(_("A return ratio needs supply and discharge records for the same days."), "note"),
        ]
    days = ledger.days[ledger.compared]
    covered = _(
        "Covers {count} days from {first} to {last} on which every point has a value. "
        "Discharge: {plants}. Supply: {supplies}.",
        count=f"{len(days):,}",
        first=long_date(days[0].item()),
        last=long_date(days[-1].item()),
        plants=", ".join(plant.name for plant in ledger.plants),
        supplies=", ".join(
            s.name + f" ({s.supply_share:.0%})" * (s.supply_share < 1) for s in ledger.supplies
        ),
    )
    periods = [*_by(ledger, "Y"), *_seasons(ledger), (_("Whole record"), ledger.compared)]
    blocks: list[Block] = [
        heading,
        _ratio_table(_("Return ratio by year and season"), ledger, periods, frozenset({len(periods) - 1})),
        Text(covered, "note"),
    ]
    if (ledger.period(ledger.compared).ratio or 0) > 100:
        text = _(
            "More is discharged than supplied: check for a missing supply point, groundwater or rain inflow."
        )
        blocks.append(Text(text, "warning"))
    return [*blocks, _ratio_chart(ledger)]


def _plants(ledger: Ledger) -> list[Block]:
    year = ledger.since(_year_start(ledger))
    balances = [ledger.plant_balance(plant, year) for plant in ledger.plants]
    columns = [
        Column(_("Plant")),
        Column(_("Days")),
        Column(_("Discharge")),
        Column(_("Dry-weather flow")),
        Column(_("Rain-derived flow")),
        Column(_("Rain share (%)"), 1),
        Column(_("Capacity")),
        Column(_("Utilisation (%)"), 1),
        Column(_("Days over capacity")),
    ]
    rows: list[list[Cell]] = [
        [
            *(b.plant.name, b.days, b.flow, b.dry_weather, b.rain_derived, b.rain_share),
            *(b.plant.capacity, b.utilisation, b.days_over),
        ]
        for b in balances
    ]
    note = _(
        "The split is a planning estimate from each plant's response to rain, not a sewer survey. It needs "
        "90 days with rain data and leaves out steady groundwater infiltration. Utilisation is of discharge."
    )
    period = f"{long_date(_year_start(ledger))} ~ {long_date(ledger.end)}"
    return [
        Heading(_("Rain-derived flow and utilisation: {period}", period=period), 2),
        Table(_("Flow by plant (planning estimate)"), columns, rows, _("㎥/d")),
        Text(note, "note"),
    ]


def dry_bound(project: Project, current: NodeResults) -> float | None:
    """In m3/s: the lowest that the total's 95% range reaches in the coming days if no rain falls."""
    total = total_forecast(project, current, "dry")
    return min(day.lower95 for day in total.scenario.days) / SECONDS_A_DAY if total else None


def _small_plants(small: SmallPlants) -> tuple[str, float]:
    label = _(
        "Small plants, estimated from monthly records ({first} ~ {last}): {names}",
        first=small.months[0],
        last=small.months[-1],
        names=", ".join(small.names),
    )
    return label, small.discharge / SECONDS_A_DAY


def _river(ledger: Ledger, plants: SmallPlants | None) -> list[Block]:
    project, river = ledger.project, ledger.river(ledger.since(_year_start(ledger)))
    target = project.settings.instream_target
    flows = [
        (_("Mean return flow ({count} days of the last year)", count=river.days), river.mean),
        (_("Mean on dry days"), river.dry_mean),
        (_("Dry-weather lower bound (exceeded on 95% of dry days)"), river.dry_low),
    ]
    total = total_forecast(project, ledger.results, "dry")
    if total and not total.left_out:
        period = f"{long_date(total.scenario.days[0].day)} ~ {long_date(total.scenario.days[-1].day)}"
        label = _("Forecast lower bound if it stays dry, {period}", period=period)
        flows.append((label, dry_bound(project, ledger.results)))
    if plants:
        small = _small_plants(plants)
        flows += [small, (_("Mean with the small plants (estimate)"), river.mean and river.mean + small[1])]
    columns = [Column(_("Figure")), Column(_("Flow (㎥/s)"), 3)]
    rows: list[list[Cell]] = [[name, flow] for name, flow in flows]
    if target:
        columns.append(Column(_("Share of the target (%)")))
        rows = [
            [name, flow, percent(flow, target)]
            for name, flow in (*flows, (_("Instream-flow target"), target))
        ]
    months = _by(ledger, "M")[-12:]
    means = np.array([ledger.river(days).mean for _name, days in months], dtype=float)
    layers: list[Bars | Level] = [Bars(np.arange(len(months)), means, _("Monthly mean"), "rain")]
    layers += [Level(river.dry_low, _("Dry-weather lower bound"), "measured")] if river.dry_low else []
    layers += [Level(target, _("Instream-flow target"))] if target else []
    names = [name for name, _days in months]
    return [
        Table(_("Return flow for the river manager"), columns, rows, strong_rows=frozenset({2})),
        Chart(_("Return flow by month"), layers, y_label="㎥/s", x_names=names, height=0.8),
    ]


def _conclusion(ledger: Ledger, on_screen: bool) -> Text:
    """The screen speaks in whole sentences, and the report in an outline's phrases."""
    year = ledger.since(_year_start(ledger))
    river = ledger.river(year)
    wordings = [
        (
            river.mean,
            N_("Over the last year, the mean return flow was {figure:.3f} ㎥/s."),
            N_("Mean return flow over the last year: {figure:.3f} ㎥/s."),
        ),
        (
            river.dry_low,
            N_("Its dry-weather lower bound was {figure:.3f} ㎥/s."),
            N_("Dry-weather lower bound: {figure:.3f} ㎥/s."),
        ),
        (
            percent(river.dry_low, ledger.project.settings.instream_target),
            N_("That is {figure:.0f}% of the instream-flow target."),
            N_("Share of the instream-flow target: {figure:.0f}%."),
        ),
        (
            ledger.period(year).ratio,
            N_("Of the water supplied, {figure:.1f}% came back."),
            N_("Return ratio: {figure:.1f}%."),
        ),
    ]
    parts = [
        _(sentence if on_screen else phrase, figure=figure)
        for figure, sentence, phrase in wordings
        if figure is not None
    ]
    return Text(" ".join(parts) or _("No day of the last year has a value for every plant."), "conclusion")


def appendix(file: ProjectFile, results: NodeResults, on_screen: bool = False) -> list[Block]:
    """The conclusion comes first. Paper gets the last twelve months' figures, the screen every month's."""
    project = file.project
    if not _has_balance(project, results):
        return []
    ledger = Ledger(project, results)
    if project.as_of and project.as_of < ledger.start:
        return []
    river = _river(ledger, small_plants(file, ledger.end))
    blocks = [_conclusion(ledger, on_screen), *river, *_plants(ledger), *_return_ratio(ledger)]
    if ledger.compared.any():
        blocks.append(
            Details(
                _("Figures by month"), [_ratio_table("", ledger, _by(ledger, "M")[0 if on_screen else -12 :])]
            )
        )
    dry = _(
        "A dry day has less than 3 mm of rain, as do the two days before it. This is a working convention."
    )
    return [
        *blocks,
        Text(dry if ledger.dry.any() else _("Dry-day figures need a rain gauge's record."), "note"),
    ]
