"""The tables that compare gap-filling methods, and the correlations behind them."""

from collections.abc import Iterable

import numpy as np

from wcdesk.analysis.stats import neural
from wcdesk.analysis.stats.means import known_mean
from wcdesk.model.language import _
from wcdesk.model.studies.meter_results import Comparison, Example, MeterResult
from wcdesk.model.studies.meters import ELEMENT_NAMES, METHOD_NAMES, SCOPE_NAMES, MeterStudy
from wcdesk.reports.document.blocks import (
    Bars,
    Block,
    Chart,
    Column,
    Heading,
    Ink,
    Line,
    Row,
    Table,
    Text,
    tabulate,
)

MAX_CHARTED_GROUPS = 12
INKS: tuple[Ink, ...] = ("measured", "estimate", "second")


def _mean(values: Iterable[float | None]) -> float | None:
    return known_mean(np.array(list(values), float))


def likeness_blocks(study: MeterStudy, result: MeterResult) -> list[Block]:
    """The correlations of each group, with those of the weather as a chart."""
    groups: dict[str, list[list[float | None]]] = {}
    for name, each in result.likeness.items():
        row = [each.day_before, each.group, *map(each.weather.get, study.weather)]
        groups.setdefault(study.peers_of(name), []).append(row)
    headings = [
        _("24 hours before"),
        _("Within the group"),
        *(_(ELEMENT_NAMES[each]) for each in study.weather),
    ]
    table = Table(
        _("Mean correlation of hourly usage"),
        [Column(_("Group")), Column(_("Meters")), *(Column(heading, 3) for heading in headings)],
        [
            [group or _("No group"), len(rows), *map(_mean, zip(*rows, strict=True))]
            for group, rows in groups.items()
        ],
    )
    rows = table.rows[:MAX_CHARTED_GROUPS]
    bars = [
        Bars(np.arange(len(rows)), np.array([row[4 + at] for row in rows], float), headings[2 + at], ink)
        for at, ink in enumerate(INKS[: len(study.weather)])
    ]
    chart = Chart(_("Correlation of usage with the weather"), bars, x_names=[str(row[0]) for row in rows])
    return [table, chart] if bars and rows else [table]


def _example_blocks(example: Example) -> list[Block]:
    hours = np.arange(len(example.actual))
    actual = Line(hours, example.actual, _("Measured"))
    charts = [
        Chart(_(METHOD_NAMES[method]), [actual, Line(hours, values, _("Predicted"), "estimate")], _("Hours"))
        for method, values in zip(example.methods, example.predicted, strict=True)
    ]
    note = _(
        "{meter} on test days laid end to end. Each hour was hidden and then predicted.", meter=example.meter
    )
    return [Heading(_("Measured and predicted"), 2), Row(charts[:2]), Row(charts[2:]), Text(note, "note")]


def comparison_blocks(comparison: Comparison, signed: bool = False) -> list[Block]:
    scores = [each for each in comparison.scores if each.scope != "meter"]
    columns = [Column(_("Method"))]
    columns += [
        Column(_("{score}, {hours} h", score=s, hours=h), 3) for s in ("R²", "MAE") for h in (1, 2, 3)
    ]
    errors = [_mean(each.mae.ravel()) or 0 for each in scores]
    methods = Table(
        _("Methods by gap length, as the mean over meters"),
        [*columns, Column(_("Pooled R²"), 3), Column(_("Training (s)"), 1)],
        [
            [_(METHOD_NAMES[c.method]), *map(_mean, [*c.r2.T, *c.mae.T, c.pooled_r2]), c.seconds]
            for c in scores
        ],
        strong_rows=frozenset({int(np.argmin(errors))}),
    )
    note = _(
        "Pooled R² flatters every method, because it counts the differences between meters as explained."
    )
    blocks: list[Block] = [Heading(_("Comparison of methods"), 2), methods, Text(note, "note")]
    scopes = [each for each in comparison.scores if each.method == "lstm_forward" and each.scope]
    if not scopes:
        short = _("The record is too short to train the networks.")
        why = Text(short if neural.available() else str(neural.NO_TORCH), "note")
        return blocks if signed else [*blocks, why]
    by_scope = tabulate(
        _("Forward LSTM by meter or by group, on gaps of one hour"),
        scopes,
        (_("Networks"), lambda each: _(SCOPE_NAMES[each.scope or "group"])),
        (Column(_("Mean MSE"), 4), lambda each: _mean(each.mse[:, 0])),
        (Column(_("SD of MSE"), 4), lambda each: float(np.nanstd(each.mse[:, 0]))),
        (Column(_("Training (s)"), 1), lambda each: each.seconds),
    )
    blocks.append(by_scope)
    return blocks + _example_blocks(comparison.example) if comparison.example else blocks
