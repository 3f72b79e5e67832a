"""The tables that compare gap-filling methods, and the correlations behind them."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from wcdesk.analysis.stats import neural
from wcdesk.model.language import _
from wcdesk.model.studies.meters import (
    ELEMENT_NAMES,
    METHOD_NAMES,
    SCOPE_NAMES,
    Comparison,
    Filling,
    MeterStudy,
)
from wcdesk.reports.document.blocks import Block, Column, Heading, Table, Text
from wcdesk.reports.document.csv_file import write_csv


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None and value == value]
    return float(np.mean(known)) if known else None


def likeness_table(study: MeterStudy, result: Filling) -> Table:
    groups: dict[str, list[list[float | None]]] = {}
    for name, each in result.likeness.items():
        row = [each.day_before, each.group, *map(each.weather.get, study.weather)]
        groups.setdefault(study.groups.get(name, ""), []).append(row)
    headings = [
        _("24 hours before"),
        _("Within the group"),
        *(_(ELEMENT_NAMES[each]) for each in study.weather),
    ]
    return Table(
        _("Mean correlation of hourly usage"),
        [Column(_("Group")), Column(_("Meters")), *(Column(heading, 3) for heading in headings)],
        [
            [group or _("No group"), len(rows), *map(_mean, zip(*rows, strict=True))]
            for group, rows in groups.items()
        ],
    )


def comparison_blocks(comparison: Comparison, signed: bool = False) -> list[Block]:
    contests = [contest for contest in comparison.contests if contest.scope != "meter"]
    columns = [Column(_("Method"))]
    columns += [
        Column(_("{score}, {hours} h", score=s, hours=h), 3) for s in ("R²", "MAE") for h in (1, 2, 3)
    ]
    errors = [_mean(contest.mae.ravel()) or 0 for contest in contests]
    methods = Table(
        _("Methods by gap length, as the mean over meters"),
        [*columns, Column(_("Pooled R²"), 3), Column(_("Training (s)"), 1)],
        [
            [_(METHOD_NAMES[c.method]), *map(_mean, [*c.r2.T, *c.mae.T, c.pooled_r2]), c.seconds]
            for c in contests
        ],
        strong_rows=frozenset({int(np.argmin(errors))}),
    )
    note = _(
        "Pooled R² flatters every method, because it counts the differences between meters as explained."
    )
    blocks: list[Block] = [Heading(_("Comparison of methods"), 2), methods, Text(note, "note")]
    scopes = [
        [_(SCOPE_NAMES[c.scope]), _mean(c.mse[:, 0]), float(pd.Series(c.mse[:, 0]).std(ddof=0)), c.seconds]
        for c in comparison.contests
        if c.method == "lstm_forward" and c.scope
    ]
    if not scopes:
        short = _("The record is too short to train the networks.")
        why = Text(short if neural.available() else str(neural.NO_TORCH), "note")
        return blocks if signed else [*blocks, why]
    columns = [
        Column(_("Networks")),
        Column(_("Mean MSE"), 4),
        Column(_("SD of MSE"), 4),
        Column(_("Training (s)"), 1),
    ]
    return [*blocks, Table(_("Forward LSTM by meter or by group, on gaps of one hour"), columns, scopes)]


def write_comparison(comparison: Comparison, path: Path) -> None:
    rows = [
        (c.method, c.scope, meter, gap + 1, c.r2[index, gap], c.mae[index, gap], c.mse[index, gap], c.seconds)
        for c in comparison.contests
        for index, meter in enumerate(comparison.meters)
        for gap in range(c.r2.shape[1])
    ]
    names = ["method", "networks", "series", "gap_hours", "r2", "mae", "scaled_mse", "training_seconds"]
    write_csv(pd.DataFrame(rows, columns=names).round(6), path)
