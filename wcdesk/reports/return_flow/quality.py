"""What screening found and what people decided, for the quality page and the report's appendix."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from wcdesk.model.language import _
from wcdesk.model.node import CORRECTION_NAMES, Node
from wcdesk.model.project import Project
from wcdesk.model.results import NodeResults
from wcdesk.model.series import DailySeries
from wcdesk.model.studies.quality import FILL_NAMES, OUTCOME_NAMES, RULE_NAMES, Flag, Quality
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
    Text,
)
from wcdesk.reports.return_flow.system import whole_span

PERSONAL = ("keep", "refill", "typed", "workbook")
PRINTED_CORRECTIONS = 200
MAX_RULED_ROWS = 25


def reported(node: Node) -> DailySeries:
    """The record as the files give it, before any person's decision."""
    return node.raw.with_values({c.day: c.new for c in node.corrections if c.kind not in PERSONAL})


@dataclass(frozen=True)
class Review:
    """The last run's findings with every later decision laid over them, so that a decision shows at once."""

    node: Node
    quality: Quality | None
    settled: frozenset[date]
    flags: tuple[Flag, ...]

    @classmethod
    def of(cls, node: Node, results: NodeResults) -> "Review":
        quality = results[node.id].quality if node.id in results else None
        settled = frozenset(day for day, c in node.decisions.items() if c.kind in PERSONAL)
        # A flag on a value that the source has since corrected no longer applies.
        revised = {day: c.new for day, c in node.decisions.items() if day not in settled}
        flags = tuple(f for f in (quality.flags if quality else ()) if revised.get(f.day, f.value) == f.value)
        return cls(node, quality, settled, flags)

    def open_flags(self, *outcomes: str) -> list[Flag]:
        return [flag for flag in self.flags if flag.outcome in outcomes and flag.day not in self.settled]

    @property
    def to_check(self) -> list[Flag]:
        # "decided" without a decision: it was undone after the run.
        return self.open_flags("review", "decided")

    @property
    def corrected(self) -> DailySeries:
        """A day that the user has just blanked stays blank until the next run estimates it."""
        series = self.node.series.with_values(dict.fromkeys(flag.day for flag in self.open_flags("replaced")))
        fills = self.quality.fills if self.quality else ()
        return series.with_values({fill.day: fill.value for fill in fills if series.on(fill.day) is None})

    @property
    def decimals(self) -> int:
        values = self.node.series.values
        return 0 if np.count_nonzero(values >= 100) > len(values) / 2 else 1


def conclusion(review: Review) -> str:
    name, missing = review.node.name, int(np.isnan(reported(review.node).trimmed().values).sum())
    if review.quality is None:
        return _(
            "{name}: days missing: {missing}. Press Run to look for odd values.", name=name, missing=missing
        )
    count = len(review.to_check)
    lead = (
        _("{name}: values to check: {count}.", name=name, count=count)
        if count
        else _("{name}: nothing is left to check.", name=name)
    )
    rest = _(
        "Days missing: {missing}. Faults replaced: {replaced}. High values kept for a known cause: {kept}.",
        missing=missing,
        replaced=len(review.open_flags("replaced")),
        kept=len(review.open_flags("rain", "neighbours")),
    )
    return f"{lead} {rest}"


def _dates(days: Sequence[date]) -> np.ndarray:
    return np.datetime64("0001-01-01") + np.array([day.toordinal() - 1 for day in days], dtype=int)


def record_chart(review: Review, gauge: Node | None) -> Chart:
    node, raw, corrected = review.node, reported(review.node), review.corrected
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
    if gauge and len(gauge.series):
        rain = gauge.series.window(raw.start, len(raw))
        layers.insert(
            0, Bars(raw.days, np.where(rain >= 0, rain, np.nan), _("Rain (mm)"), "rain", hanging=True)
        )

    def mark(days: Sequence[date], series: DailySeries, name: str, ink: Ink) -> None:
        if days:
            at = np.array([(day - series.start).days for day in days])
            values = np.r_[series.values, np.nan][np.where((at >= 0) & (at < len(series)), at, -1)]
            layers.append(Points(_dates(days), values.clip(low, high), name, ink))

    fills = review.quality.fills if review.quality else ()
    mark([f.day for f in review.open_flags("rain", "neighbours")], raw, _("Explained"), "faint")
    mark([fill.day for fill in fills if fill.day not in review.settled], corrected, _("Filled"), "estimate")
    mark([f.day for f in review.open_flags("replaced")], raw, _("Replaced automatically"), "second")
    mark(sorted(review.settled), corrected, _("Your decision"), "fourth")
    mark([flag.day for flag in review.to_check], raw, _("To check"), "alert")
    if node.events:
        days, notes = [event.day for event in node.events], [event.text for event in node.events]
        floor = np.full(len(days), known.min() if known.size else 0)
        layers.append(Points(_dates(days), floor, _("Event notes"), "third", notes))
    return Chart("", layers, y_label=_(node.quantity.unit))


def flags_table(review: Review, flags: Sequence[Flag], gauge: Node | None) -> Table:
    decisions, raw, corrected = review.node.decisions, reported(review.node), review.corrected
    rain = gauge.series if gauge else DailySeries()

    def status(flag: Flag) -> str:
        if flag.day in review.settled:
            return _(CORRECTION_NAMES[decisions[flag.day].kind])
        return _(OUTCOME_NAMES["review" if flag.outcome == "decided" else flag.outcome])

    columns = [
        Column(_("Date")),
        Column(_("Raw data"), review.decimals),
        Column(_("Value used"), review.decimals),
        Column(_("Rain (mm)"), 1),
        Column(_("Why it was flagged")),
        Column(_("Status")),
    ]
    rows = [
        (
            f.day,
            raw.on(f.day),
            corrected.on(f.day),
            rain.on(f.day),
            ", ".join(_(RULE_NAMES[r]) for r in f.rules),
            status(f),
        )
        for f in flags
    ]
    return Table("", columns, rows, _(review.node.quantity.unit))


def gap_map(reviews: Sequence[Review]) -> Chart:
    """A symbol marks the start of each stretch, because one day in years is thinner than a pixel."""
    records = [reported(review.node).trimmed() for review in reviews]
    span = whole_span([*records, *(review.node.series for review in reviews)])
    values = np.full((len(reviews), len(span)), np.nan)
    for row, review, record in zip(values, reviews, records, strict=True):
        if len(record):
            first = (record.start - span.start).days
            row[first : first + len(record)] = 3 * np.isnan(record.values)
        changed = [day for day, c in review.node.decisions.items() if c.kind in PERSONAL and c.kind != "keep"]
        changed += [flag.day for flag in review.open_flags("replaced")]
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
    columns = [
        Column(_("Point")),
        Column(_("Days missing")),
        Column(_("Missing (%)"), 1),
        Column(_("Longest gap (days)")),
        Column(_("Replaced automatically")),
        Column(_("Explained")),
        Column(_("To check")),
        Column(_("Your decision")),
    ]
    rows = [
        (
            review.node.name,
            quality.gaps.count,
            quality.gaps.share,
            quality.gaps.longest,
            len(review.open_flags("replaced")),
            len(review.open_flags("rain", "neighbours")),
            len(review.to_check),
            len(review.settled),
        )
        for review in reviews
        if (quality := review.quality)
    ]
    return Table(_("Gaps and odd values"), columns, rows)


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
        for c in reversed(review.node.corrections):
            new = fills.get(c.day) if c.new is None else c.new
            rows.append((c.day, name, _(CORRECTION_NAMES[c.kind]), c.old, new, c.reason, c.made_on))
        for flag in review.open_flags("replaced"):
            why = ", ".join(_(RULE_NAMES[rule]) for rule in flag.rules)
            rows.append(
                (flag.day, name, _("Replaced automatically"), flag.value, fills.get(flag.day), why, None)
            )
    columns = [Column(_("Date")), Column(_("Point")), Column(_("What was done"))]
    columns += [
        Column(_("Old value"), 1),
        Column(_("New value"), 1),
        Column(_("Reason")),
        Column(_("Decided on")),
    ]
    return Table(_("Correction log"), columns, sorted(rows, key=lambda row: row[0], reverse=True))


def events_table(nodes: Sequence[Node]) -> Table:
    rows = [(event.day, node.name, event.text) for node in nodes for event in node.events]
    return Table(_("Event notes"), [Column(_("Date")), Column(_("Point")), Column(_("Note"))], rows)


def appendix(project: Project, results: NodeResults) -> list[Block]:
    nodes = [node for node in project.nodes if node.included and len(node.series)]
    reviews = [Review.of(node, results) for node in nodes]
    log = log_table(reviews)
    blocks: list[Block] = [summary_table(reviews), fills_table(reviews)]
    blocks += [gap_map(reviews[at : at + MAX_RULED_ROWS]) for at in range(0, len(reviews), MAX_RULED_ROWS)]
    blocks += [moments_table(reviews), Table(log.title, log.columns, log.rows[:PRINTED_CORRECTIONS])]
    if len(log.rows) > PRINTED_CORRECTIONS:
        note = _(
            "The latest {shown} of {count} corrections are listed.",
            shown=PRINTED_CORRECTIONS,
            count=len(log.rows),
        )
        blocks.append(Text(note, "note"))
    blocks.append(events_table(nodes))
    return [block for block in blocks if not isinstance(block, Table) or block.rows]
