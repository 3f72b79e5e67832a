"""A plant's effluent results against its limits, with removal rates and trends."""

from datetime import date

import numpy as np

from wcdesk.analysis.bod.effluent import NEAR, REVIEW_DAYS, EffluentResults, Status, Trend, effluent_results
from wcdesk.analysis.bod.log import PlantLog
from wcdesk.analysis.stats.means import known_mean
from wcdesk.model.language import N_, _, date_span, short_date
from wcdesk.model.quantities import quantity_name
from wcdesk.model.series import after
from wcdesk.reports.document.blocks import (
    Block,
    Cell,
    Chart,
    Column,
    Details,
    Layer,
    Level,
    Line,
    Table,
    Text,
    in_pairs,
    tabulate,
)
from wcdesk.reports.document.figures import decimals_for
from wcdesk.reports.return_flow.periods import month_name

MONTHS_LISTED, DAYS_DRAWN = 12, 365
STATUS_NAMES: dict[Status, str] = {
    "over": N_("Over the limit"),
    "near": N_("Near the limit"),
    "within": N_("Within the limit"),
    "no_limit": N_("No limit entered"),
}
TREND_NAMES: dict[Trend, str] = {
    "rising": N_("Rising trend"),
    "falling": N_("Falling trend"),
    "none": N_("No clear trend"),
    "too_few": N_("Too few results"),
}


def _exact(value: float | None) -> str | None:
    """Unrounded, so that 2.004 does not seem to meet a limit of 2."""
    return None if value is None else f"{round(value, 6):,.10g}"


def findings(log: PlantLog, results: list[EffluentResults], start: date, status: Status) -> str:
    """The results whose highest value since `start` has this status."""
    parts = []
    for each in results:
        if each.status_since(start) == status:
            values, highest = each.since(start), each.highest(start)
            count = sum(each.status(value) == status for value in values[~np.isnan(values)])
            message = N_("{name} {value} {unit} on {day} (limit {limit})")
            if count > 1:
                message = N_("{name} on {count} days, up to {value} {unit} on {day} (limit {limit})")
            figures = {"value": _exact(highest), "limit": _exact(each.limit), "count": count}
            day = short_date(after(start, np.nanargmax(values)))
            parts.append(
                _(message, name=quantity_name(each.key), unit=log.unit(each.key), day=day, **figures)
            )
    return "; ".join(parts)


def review_start(results: list[EffluentResults]) -> date:
    return after(max(each.effluent.end for each in results), 1 - REVIEW_DAYS)


def worst_status(results: list[EffluentResults]) -> Status:
    statuses = {each.status_since(review_start(results)) for each in results}
    return next(status for status in STATUS_NAMES if status in statuses)


def effluent_conclusion(log: PlantLog, results: list[EffluentResults]) -> str:
    start, status = review_start(results), worst_status(results)
    message = {
        "over": N_("{period}: over the limit: {results}."),
        "near": N_("{period}: within the limits, but near one: {results}."),
        "within": N_("{period}: every result that has a limit is within it."),
        "no_limit": N_("{period}: no effluent limit has been entered, so nothing is judged."),
    }[status]
    period = date_span(start, after(start, REVIEW_DAYS - 1))
    found = "" if status == "no_limit" else findings(log, results, start, status)
    return _(message, period=period, results=found)


def effluent_blocks(log: PlantLog) -> list[Block]:
    if not (results := effluent_results(log)):
        return []
    charts = [_chart(log, each) for each in results]
    note = _(
        "“Near” means {near:.0%} of the limit or more. Removal compares influent and effluent on "
        "days when both were sampled. The trend covers the last 13 weeks that have a result.",
        near=NEAR,
    )
    return [
        Text(effluent_conclusion(log, results), "conclusion"),
        _review_table(log, results),
        Text(note, "note"),
        *in_pairs(charts),
        Details(_("Monthly means and removal rates"), _monthly_tables(log, results)),
    ]


def _review_table(log: PlantLog, results: list[EffluentResults]) -> Table:
    start = review_start(results)

    def days_over(each: EffluentResults) -> str | None:
        values = each.since(start)
        return f"{(values > each.limit).sum()} / {np.isfinite(values).sum()}" if each.limit else None

    return tabulate(
        _("Effluent over the last {days} days", days=REVIEW_DAYS),
        results,
        (_("Measurement"), lambda each: f"{quantity_name(each.key)} [{log.unit(each.key)}]"),
        (_("Effluent\nlimit"), lambda each: _exact(each.limit)),
        (_("Latest\nresult"), lambda each: _exact(each.effluent.on(each.effluent.end))),
        (_("Maximum"), lambda each: _exact(each.highest(start))),
        (_("Days over /\nsampled"), days_over),
        (_("Status"), lambda each: (status := each.status_since(start)) and _(STATUS_NAMES[status])),
        (Column(_("Removal\n(%)"), 1), lambda each: each.removal(start, REVIEW_DAYS)),
        (_("Recent trend"), lambda each: _(TREND_NAMES[each.trend])),
    ).stressing(each.status_since(start) == "over" for each in results)


def _chart(log: PlantLog, results: EffluentResults) -> Chart:
    days, values = results.effluent.days[-DAYS_DRAWN:], results.effluent.values[-DAYS_DRAWN:]
    layers: list[Layer] = [Line(days[~np.isnan(values)], values[~np.isnan(values)])]
    if results.limit:
        layers.append(Level(results.limit, _("Effluent limit")))
    return Chart(quantity_name(results.key), layers, y_label=log.unit(results.key), height=0.6)


def _monthly_tables(log: PlantLog, results: list[EffluentResults]) -> list[Block]:
    first = np.datetime64(min(each.effluent.start for each in results), "M")
    last = np.datetime64(max(each.effluent.end for each in results), "M")
    means: list[list[Cell]] = []
    removals: list[list[Cell]] = []
    paired = [each for each in results if len(each.influent)]
    for month in np.arange(first, last + 1)[-MONTHS_LISTED:]:
        start, days = month.item(), ((month + 1).item() - month.item()).days
        means.append(
            [month_name(start), *(known_mean(each.effluent.window(start, days)) for each in results)]
        )
        removals.append([month_name(start), *(each.removal(start, days) for each in paired)])
    month_column, columns = Column(_("Month")), []
    for each in results:
        decimals = decimals_for(float(np.nanmean(each.effluent.values)))
        columns.append(Column(f"{quantity_name(each.key)}\n[{log.unit(each.key)}]", decimals))
    tables: list[Block] = [Table(_("Monthly means"), [month_column, *columns], means)]
    if paired:
        columns = [Column(quantity_name(each.key), 1) for each in paired]
        tables.append(Table(_("Removal rates"), [month_column, *columns], removals, "%"))
    return tables
