"""Filled meter gaps: a chart around one, and a table of the meters."""

from collections.abc import Callable

import numpy as np

from wcdesk.analysis.meters.hourly import HourlyBand
from wcdesk.analysis.stats.means import percent
from wcdesk.model.language import N_, _
from wcdesk.model.studies.meter_results import GapSummary, MeterResult
from wcdesk.model.studies.meters import BAND_METERS, METHOD_NAMES, WEEK_HOURS, MeterStudy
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
    tabulate,
)
from wcdesk.reports.document.figures import decimals_for
from wcdesk.reports.document.long_lists import shortened
from wcdesk.reports.meters.comparison import likeness_blocks

HOURS_AROUND = 72
Gap = tuple[int, int]
"""Its first hour and the hour after it."""


def gaps_of(result: MeterResult, meter: str) -> list[Gap]:
    """The longest first."""
    fills = result.fills_of(meter)
    _numbers, firsts, lengths = np.unique(fills.gaps, return_index=True, return_counts=True)
    order = np.argsort(-lengths, kind="stable")
    return list(
        zip(fills.hours[firsts][order].tolist(), (fills.hours[firsts] + lengths)[order].tolist(), strict=True)
    )


def usual_meter(result: MeterResult) -> str:
    return result.gaps[0].meter if result.gaps else result.names[0]


def meter_chart(study: MeterStudy, result: MeterResult, meter: str, gap: Gap | None) -> Chart:
    """Of the hours around a gap, or else of all the days."""
    index = study.names.index(meter)
    if gap is None:
        days = result.days_of(meter)
        whole = Line(
            result.days, np.where(days.hours == days.hours.max(), days.volume, np.nan), _("Daily volume")
        )
        return Chart(meter, [whole], y_label=study.meter(index).volume_unit)
    hours = range(gap[0] - WEEK_HOURS, gap[1] + WEEK_HOURS)
    band, row = divmod(index, BAND_METERS)
    hourly, fills = HourlyBand(study.band(band), hours, np.array([row])), result.fills_of(meter)
    shown = slice(WEEK_HOURS - HOURS_AROUND, HOURS_AROUND - WEEK_HOURS)
    times = np.array(hours[shown], "datetime64[h]").astype("datetime64[s]")
    usage, errors = hourly.filled(fills)[0, shown], hourly.laid(fills, fills.errors, 0.0)[0, shown]
    filled = np.isin(hours[shown], fills.hours)
    joined = np.where(np.convolve(filled, np.ones(3), "same") > 0, usage, np.nan)
    layers: list[Layer] = [
        Band(times, np.maximum(joined - errors, 0), joined + errors, _("Expected error")),
        Line(times, np.where(filled, np.nan, usage), _("Measured")),
        Line(times, joined, "", "estimate"),
        Points(times[filled], usage[filled], _("Filled"), "estimate"),
    ]
    return Chart(meter, layers, y_label=study.meter(index).unit)


def filling_conclusion(result: MeterResult, signed: bool = False) -> str:
    said = N_(
        "{hours} missing hour(s) were filled at {meters} of {all} meter(s). Measured values are unchanged."
    )
    written = N_("Hours filled: {hours}, at {meters} of {all} meters. Measured values are unchanged.")
    counts = {"hours": result.filled_hours, "meters": result.filled_meters, "all": len(result.names)}
    return _(written if signed else said, **{key: f"{count:,}" for key, count in counts.items()})


def gap_blocks(study: MeterStudy, result: MeterResult, most: int) -> list[Block]:
    gaps, tested = result.gaps[:most], dict(list(result.tested.items())[:most])
    decimals = min(decimals_for(float(np.median([gap.error for gap in gaps] or 1))), 4)
    fields: list[tuple[str | Column, Callable[[GapSummary], Cell]]] = [
        (_("Meter"), lambda gap: gap.meter),
        (_("Missing hours"), lambda gap: gap.hours),
        (_("Longest gap (h)"), lambda gap: gap.longest),
        (_("Method"), lambda gap: _(METHOD_NAMES[gap.method])),
        (Column(_("Expected error"), decimals), lambda gap: gap.error),
        (Column(_("% of the mean"), 1), lambda gap: percent(gap.error, max(gap.mean, 0))),
    ]
    if any(gap.matched for gap in gaps):
        fields.append((_("Hours matched to a total"), lambda gap: gap.matched))
    methods = [method for method in METHOD_NAMES if any(method in errors for errors in tested.values())]
    tests = Table(
        _("Mean error on hidden readings"),
        [Column(_("Meter")), *(Column(_(METHOD_NAMES[method]), decimals) for method in methods)],
        [[name, *map(errors.get, methods)] for name, errors in tested.items()],
    )
    note = _(
        "The expected error is the mean miss to expect of a filled hour. A single hour can be further off."
    )
    blocks = [
        *shortened(tabulate(_("Gaps by meter"), gaps, *fields), result.filled_meters),
        Text(note, "note"),
    ]
    if result.likeness:
        blocks.append(Details(_("Tests and correlations"), [tests, *likeness_blocks(study, result)]))
    return blocks
