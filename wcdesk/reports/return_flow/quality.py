"""What screening found and what people decided, for the quality page and the report's appendix."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from wcdesk.analysis.return_flow.quality.doubts import PERSONAL, Review, reported
from wcdesk.model.language import N_, _
from wcdesk.model.node import CORRECTION_NAMES, Node
from wcdesk.model.project import Project
from wcdesk.model.results import NodeResults
from wcdesk.model.series import DailySeries
from wcdesk.model.studies.quality import EXPLAINED, FILL_NAMES, NOT_USED, OUTCOME_NAMES, RULE_NAMES, Flag
from wcdesk.reports.document.blocks import (
    Bars,
    Block,
    Cell,
    Chart,
    Column,
    Ink,
    Layer,
    Level,
    Line,
    Points,
    Surface,
    Table,
    tabulate,
)
from wcdesk.reports.document.long_lists import first_rows
from wcdesk.reports.return_flow.doubts import changes_table
from wcdesk.reports.return_flow.system import whole_span

PRINTED_CORRECTIONS = 200
MAX_RULED_ROWS = 25


def conclusion(review: Review) -> str:
    name, missing = review.node.name, int(np.isnan(reported(review.record).trimmed().values).sum())
    if not review.screened:
        return _(
            "{name}, {quantity}: days with a value: {days}. Impossible values to check: {count}.",
            name=name,
            quantity=_(review.quantity.name),
            days=int((~np.isnan(review.record.series.values)).sum()),
            count=len(review.to_check),
        )
    if review.quality is None:
        message = N_("{name}: days missing: {missing}. Press Run to look for odd values.")
        return _(message, name=name, missing=missing)
    lead = _("{name}: nothing is left to check.", name=name)
    if review.to_check or review.open_changes:
        lead = _("{name}: values to check: {count}.", name=name, count=len(review.to_check))
    if changes := review.open_changes:
        lead += " " + _("New levels or shutdowns to check: {count}.", count=len(changes))
    rest = _(
        "Days missing: {missing}. Faults replaced: {replaced}. Odd values kept for a known cause: {kept}.",
        missing=missing,
        replaced=len(review.open_flags("replaced")),
        kept=len(review.open_flags(*EXPLAINED)),
    )
    return f"{lead} {rest}"


def _dates(days: Sequence[date]) -> np.ndarray:
    return np.datetime64("0001-01-01") + np.array([day.toordinal() - 1 for day in days], dtype=int)


def record_chart(review: Review, gauge: Node | None) -> Chart:
    node, raw, corrected = review.node, reported(review.record), review.corrected
    # A fault of millions would flatten the whole record, so it is drawn at the edge and named so.
    known = corrected.values[~np.isnan(corrected.values)]
    low, high = (min(known.min(), 0), max(known.max(), 0)) if known.size else (-np.inf, np.inf)
    low, high = low - 0.1 * (high - low), high + 0.3 * (high - low)
    cut = bool(np.any((raw.values < low) | (raw.values > high)))
    raw_name = _("Raw data (extremes cut off)") if cut else _("Raw data")
    layers: list[Layer] = [
        Line(raw.days, raw.values.clip(low, high), raw_name, "faint"),
        Line(corrected.days, corrected.values, _("Corrected"), "measured"),
    ]
    if np.isnan(raw.values).mean() > 0.5:
        # Samples taken days apart make no line.
        layers.append(Points(corrected.days, corrected.values, "", "measured"))
    if gauge and len(gauge.series):
        rain = gauge.series.window(raw.start, len(raw))
        layers.insert(0, Bars(raw.days, np.where(rain >= 0, rain, np.nan), _("Rain (mm)"), "rain", True))

    def mark(days: Sequence[date], series: DailySeries, name: str, ink: Ink) -> None:
        if days:
            at = np.array([(day - series.start).days for day in days])
            values = np.r_[series.values, np.nan][np.where((at >= 0) & (at < len(series)), at, -1)]
            layers.append(Points(_dates(days), values.clip(low, high), name, ink))

    fills = review.quality.fills if review.quality else ()
    mark([f.day for f in review.open_flags(*EXPLAINED)], raw, _("Explained"), "faint")
    mark([fill.day for fill in fills if fill.day not in review.settled], corrected, _("Filled"), "estimate")
    mark([f.day for f in review.open_flags("replaced")], raw, _("Replaced automatically"), "second")
    mark(sorted(review.settled), corrected, _("Your decision"), "fourth")
    mark([flag.day for flag in review.to_check], raw, _("To check"), "alert")
    mark([change.day for change in review.changes], raw, _("Change of level"), "fifth")
    if node.events:
        days, notes = [event.day for event in node.events], [event.text for event in node.events]
        floor = np.full(len(days), known.min() if known.size else 0)
        layers.append(Points(_dates(days), floor, _("Event notes"), "third", notes))
    return Chart("", layers, y_label=_(review.quantity.unit))


def _decimals(series: DailySeries) -> int:
    known = np.abs(series.values[~np.isnan(series.values)])
    typical = np.median(known) if known.size else 0
    return 0 if typical >= 100 else 3 if 0 < typical < 1 else 1


def values_table(review: Review) -> Table:
    """Every value of a quantity that no run screens: those to check, then the rest, newest first."""
    raw, now, decisions = reported(review.record), review.record.series, review.record.decisions
    status = {day: _(CORRECTION_NAMES[decisions[day].kind]) for day in review.settled}
    to_check = {flag.day: _(RULE_NAMES[flag.rules[0]]) for flag in review.to_check}
    days = set(raw.days[~np.isnan(raw.values)].tolist()) | review.settled
    rows = [
        (day, raw.on(day), now.on(day), to_check.get(day) or status.get(day, ""))
        for day in sorted(days, key=lambda day: (day in to_check, day), reverse=True)
    ]
    values = [Column(heading, _decimals(raw)) for heading in (_("Raw data"), _("Corrected"))]
    return Table("", [Column(_("Date")), *values, Column(_("Status"))], rows, _(review.quantity.unit))


def _why(flag: Flag) -> str:
    return ", ".join(_(RULE_NAMES[rule]) for rule in flag.rules)


def flags_table(review: Review, flags: Sequence[Flag], gauge: Node | None) -> Table:
    decisions, raw, corrected = review.record.decisions, reported(review.record), review.corrected
    rain = gauge.series if gauge else DailySeries()

    def status(flag: Flag) -> str:
        if flag.day in review.settled:
            return _(CORRECTION_NAMES[decisions[flag.day].kind])
        return _(OUTCOME_NAMES["review" if flag.outcome == "decided" else flag.outcome])

    decimals = _decimals(raw)
    return tabulate(
        "",
        flags,
        (_("Date"), lambda flag: flag.day),
        (Column(_("Raw data"), decimals), lambda flag: raw.on(flag.day)),
        (Column(_("Value used"), decimals), lambda flag: corrected.on(flag.day)),
        (Column(_("Expected the day before"), decimals), lambda flag: flag.expected),
        (Column(_("Rain (mm)"), 1), lambda flag: rain.on(flag.day)),
        (_("Why it was flagged"), _why),
        (_("Status"), status),
        unit=_(review.quantity.unit),
    )


def gap_map(reviews: Sequence[Review]) -> Chart:
    """A symbol marks the start of each stretch, because one day in years is thinner than a pixel."""
    records = [reported(review.record).trimmed() for review in reviews]
    span = whole_span([*records, *(review.record.series for review in reviews)])
    values = np.full((len(reviews), len(span)), np.nan)
    for row, review, record in zip(values, reviews, records, strict=True):
        if len(record):
            first = (record.start - span.start).days
            row[first : first + len(record)] = 3 * np.isnan(record.values)
        changed = [
            day for day, c in review.record.decisions.items() if c.kind in PERSONAL and c.kind != "keep"
        ]
        changed += [flag.day for flag in review.open_flags(*NOT_USED)]
        row[[at for day in changed if 0 <= (at := (day - span.start).days) < len(span)]] = 1
    classes = _("Measured"), _("Corrected"), "", _("Missing")
    kinds: tuple[tuple[int, Ink], ...] = ((3, "alert"), (1, "second"))
    layers: list[Layer] = []
    for kind, ink in kinds:
        rows, days = np.nonzero(np.diff((values == kind).astype(np.int8), prepend=0) == 1)
        layers.append(Points(span.days[days], rows, classes[kind], ink))
    layers.append(Surface(span.days, np.arange(len(reviews)), values, classes=classes))
    names = [review.node.name for review in reviews]
    rules = [Level(row + 0.5, ink="faint") for row in range(len(names) - 1) if len(names) <= MAX_RULED_ROWS]
    height = max(0.6, 0.4 + len(names) * 0.085)
    return Chart(_("Missing and corrected days"), [*rules, *layers], y_names=names, height=height)


def summary_table(reviews: Sequence[Review]) -> Table:
    gaps = {review.node.id: review.quality.gaps for review in reviews if review.quality}
    return tabulate(
        _("Gaps and odd values"),
        [review for review in reviews if review.quality],
        (_("Point"), lambda review: review.node.name),
        (_("Days missing"), lambda review: gaps[review.node.id].count),
        (Column(_("Missing (%)"), 1), lambda review: gaps[review.node.id].share),
        (_("Longest gap (days)"), lambda review: gaps[review.node.id].longest),
        (_("Replaced automatically"), lambda review: len(review.open_flags("replaced"))),
        (_("Explained"), lambda review: len(review.open_flags(*EXPLAINED))),
        (_("To check"), lambda review: len(review.to_check)),
        (_("Your decision"), lambda review: len(review.settled)),
    )


def fills_table(reviews: Sequence[Review]) -> Table:
    rows: list[list[Cell]] = [
        [review.node.name, *(sum(fill.method == method for fill in quality.fills) for method in FILL_NAMES)]
        for review in reviews
        if (quality := review.quality) and quality.fills
    ]
    columns = [Column(_("Point")), *(Column(_(name)) for name in FILL_NAMES.values())]
    return Table(_("Days filled, by method"), columns, rows)


def moments_table(reviews: Sequence[Review]) -> Table:
    names = (_("Mean"), 1), (_("Standard deviation"), 1), (_("Skewness"), 2), (_("Kurtosis"), 2)
    columns = [Column(_("Point")), Column(_("Stage")), *(Column(*name) for name in names)]
    rows = [
        (review.node.name, stage, moments.mean, moments.sd, moments.skewness, moments.kurtosis)
        for review in reviews
        if (quality := review.quality)
        for stage, moments in ((_("Before screening"), quality.before), (_("After screening"), quality.after))
    ]
    return Table(_("Statistics before and after"), columns, rows)


def log_table(reviews: Sequence[Review]) -> Table:
    """People's decisions and the rules' replacements, newest day first."""
    rows: list[tuple[date, str, str, Cell, Cell, str, Cell]] = []
    for review in reviews:
        name, fills = review.node.name, review.quality.corrected_days if review.quality else {}
        for c in reversed(review.record.corrections):
            new = fills.get(c.day) if c.new is None else c.new
            rows.append((c.day, name, _(CORRECTION_NAMES[c.kind]), c.old, new, c.reason, c.made_on))
        for flag in review.open_flags("replaced", "doubtful"):
            done = _(OUTCOME_NAMES[flag.outcome])
            rows.append((flag.day, name, done, flag.value, fills.get(flag.day), _why(flag), None))
    columns = [Column(_("Date")), Column(_("Point")), Column(_("What was done")), Column(_("Old value"), 1)]
    columns += [Column(_("New value"), 1), Column(_("Reason")), Column(_("Decided on"))]
    return Table(_("Correction log"), columns, sorted(rows, key=lambda row: row[0], reverse=True))


def events_table(nodes: Sequence[Node]) -> Table:
    rows = [(event.day, node.name, event.text) for node in nodes for event in node.events]
    return Table(
        _("Event notes"),
        [Column(_("Date")), Column(_("Point")), Column(_("Note"))],
        rows,
    )


def appendix(project: Project, results: NodeResults) -> list[Block]:
    nodes = [node for node in project.nodes if node.included and len(node.series)]
    reviews = [Review.of(node, results) for node in nodes]
    blocks: list[Block] = [summary_table(reviews), changes_table(reviews), fills_table(reviews)]
    blocks += [gap_map(reviews[at : at + MAX_RULED_ROWS]) for at in range(0, len(reviews), MAX_RULED_ROWS)]
    blocks += [moments_table(reviews), *first_rows(log_table(reviews), PRINTED_CORRECTIONS)]
    blocks.append(events_table(nodes))
    return [block for block in blocks if not isinstance(block, Table) or block.rows]
