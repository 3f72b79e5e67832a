"""Filled meter gaps as a page, a report section and a CSV file."""

from pathlib import Path

import numpy as np
import pandas as pd

from wcdesk.analysis.meters.filled import filled_usage, filled_values
from wcdesk.model.language import N_, _
from wcdesk.model.project import Project
from wcdesk.model.runs import runs
from wcdesk.model.studies.meters import (
    METHOD_NAMES,
    Filling,
    Meter,
    MeterFill,
    MeterStudy,
)
from wcdesk.reports.document.blocks import (
    Band,
    Block,
    Cell,
    Chart,
    Column,
    Details,
    Layer,
    Line,
    Points,
    Table,
    Text,
)
from wcdesk.reports.document.csv_file import write_csv
from wcdesk.reports.document.figures import decimals_for
from wcdesk.reports.document.long_lists import shortened, warnings
from wcdesk.reports.meters.comparison import comparison_blocks, likeness_table

HOURS_AROUND = 72
MAX_ROWS = 250


def write_filled(study: MeterStudy, result: Filling, path: Path) -> None:
    parts = []
    for meter in study.meters:
        fill, blank = result.fills.get(meter.name), np.isnan(meter.values)
        errors, matched = np.full(study.hours, np.nan), np.zeros(study.hours, bool)
        if fill:
            errors[np.isnan(meter.usage)], matched[fill.matched.astype(int)] = fill.errors.round(6), True
        values = np.where(blank, filled_values(meter, fill).round(6), meter.values)
        part = {"value": values, "method": np.where(blank, fill.method if fill else "unfilled", "measured")}
        part |= {"expected_error": errors, "matches_total": matched}
        if meter.measure == "counter":
            part["usage"] = filled_usage(meter, fill).round(6)
        parts.append(pd.DataFrame(part))
    table = pd.concat(parts, ignore_index=True)
    times = np.char.replace(np.datetime_as_string(study.times, "m"), "T", " ").astype(object)
    table.insert(0, "time", np.tile(times, len(parts)))
    table.insert(0, "series", np.array([meter.name for meter in study.meters], object).repeat(study.hours))
    write_csv(table, path)


def gaps_of(meter: Meter) -> list[tuple[int, int]]:
    """The first hour of each and the hour after it, the longest first."""
    starts, stops = runs(np.isnan(meter.usage))
    gaps = zip(starts.tolist(), stops.tolist(), strict=True)
    # A running total never tells what was used in its very first hour, and that is no gap.
    real = (gap for gap in gaps if gap != (0, 1) or meter.measure != "counter")
    return sorted(real, key=lambda gap: gap[0] - gap[1])


def usual_meter(study: MeterStudy) -> Meter:
    """The first with a filled gap."""
    fills = study.result.fills if study.result else {}
    return next((meter for meter in study.meters if meter.name in fills and gaps_of(meter)), study.meters[0])


def _chart(study: MeterStudy, meter: Meter, fill: MeterFill | None, gap: tuple[int, int] | None) -> Chart:
    shown = slice(max(gap[0] - HOURS_AROUND, 0), gap[1] + HOURS_AROUND) if gap else slice(None)
    blank, errors = np.isnan(meter.usage), np.zeros(study.hours)
    times, layers = study.times[shown], list[Layer]()
    layers.append(Line(times, meter.usage[shown], _("Measured")))
    if fill and blank[shown].any():
        errors[blank] = fill.errors
        usage, filled = filled_usage(meter, fill)[shown], blank[shown]
        joined = np.where(np.convolve(filled, np.ones(3), "same") > 0, usage, np.nan)
        band = Band(times, np.maximum(joined - errors[shown], 0), joined + errors[shown], _("Expected error"))
        layers = [band, *layers, Line(times, joined, "", "estimate")]
        layers.append(Points(times[filled], usage[filled], _("Filled"), "estimate"))
    return Chart(meter.name, layers, y_label=meter.unit)


def _row(meter: Meter, fill: MeterFill | None) -> list[Cell]:
    usage = meter.usage
    starts, stops = runs(np.isnan(meter.values))
    lengths = stops - starts
    cells: list[Cell] = [meter.name, int(lengths.sum()), int(lengths.max(initial=0))]
    if fill is None:
        return [*cells, _("Not filled"), None, None, None]
    mean = np.nanmean(usage)
    error = float(fill.errors.mean()) if lengths.size else None
    share = 100 * error / mean if error is not None and mean > 0 else None
    return [*cells, _(METHOD_NAMES[fill.method]), error, share, len(fill.matched)]


def _decimals(fills: dict[str, MeterFill]) -> int:
    usual = np.median([min(fill.tested.values(), default=1) for fill in fills.values()] or 1)
    return min(decimals_for(float(usual)), 4)


def _tests(fills: dict[str, MeterFill]) -> Table:
    methods = [method for method in METHOD_NAMES if any(method in fill.tested for fill in fills.values())]
    return Table(
        _("Mean error on hidden readings"),
        [Column(_("Meter")), *(Column(_(METHOD_NAMES[method]), _decimals(fills)) for method in methods)],
        [[name, *map(fill.tested.get, methods)] for name, fill in fills.items()],
    )


def meter_blocks(
    study: MeterStudy, meter: Meter, gap: tuple[int, int] | None, signed: bool = False
) -> list[Block]:
    """With a chart around one gap of one meter, or of its whole record."""
    if (result := study.result) is None:
        return []
    missing = np.array([np.count_nonzero(np.isnan(each.values)) for each in study.meters])
    done = np.array([each.name in result.fills for each in study.meters])
    # Where not all fit, those left unfilled come first, then those with the most to fill.
    listed = [study.meters[index] for index in np.sort(np.lexsort((-missing, done))[:MAX_ROWS])]
    # A result from before a meter was re-read as another kind has other blanks.
    fills = {
        m.name: f
        for m in (*listed, meter)
        if (f := result.fills.get(m.name)) and len(f.usage) == np.isnan(m.usage).sum()
    }
    filled = missing[done]
    said = N_(
        "{hours} missing hour(s) were filled at {meters} of {all} meter(s). Measured values are unchanged."
    )
    written = N_("Hours filled: {hours}, at {meters} of {all} meters. Measured values are unchanged.")
    counts = {"hours": f"{filled.sum():,}", "meters": np.count_nonzero(filled), "all": len(study.meters)}
    columns = [
        Column(_("Meter")),
        Column(_("Missing hours")),
        Column(_("Longest gap (h)")),
        Column(_("Method")),
    ]
    columns += [Column(_("Expected error"), _decimals(fills)), Column(_("% of the mean"), 1)]
    columns += [Column(_("Hours matched to a total"))] * any(len(fill.matched) for fill in fills.values())
    rows = [_row(each, fills.get(each.name))[: len(columns)] for each in listed]
    note = _(
        "The expected error is the mean miss on known readings that were hidden and then filled the same way."
    )
    blocks: list[Block] = [
        Text(_(written if signed else said, **counts), "conclusion"),
        *warnings(result.problems),
        _chart(study, meter, fills.get(meter.name), gap),
        *shortened(Table(_("Gaps by meter"), columns, rows), len(study.meters)),
        Text(note, "note"),
        Details(_("Tests and correlations"), [_tests(fills), likeness_table(study, result)]),
    ]
    if study.comparison and study.comparison.fingerprint == study.data_fingerprint:
        blocks += comparison_blocks(study.comparison, signed)
    return blocks


def appendix(project: Project) -> list[Block]:
    if not (project.meters and project.meters.current):
        return []
    meter = usual_meter(project.meters)
    return meter_blocks(project.meters, meter, next(iter(gaps_of(meter)), None), signed=True)
