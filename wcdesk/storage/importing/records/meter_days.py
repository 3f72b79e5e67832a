"""Filled hours, imported into a node's daily record and taken out again."""

from datetime import date

import numpy as np

from wcdesk.analysis.meters.filled import filled_usage
from wcdesk.model.language import N_
from wcdesk.model.mapping import Source
from wcdesk.model.node import Correction, Node
from wcdesk.model.problem import refusal
from wcdesk.model.series import after
from wcdesk.model.studies.meters import Meter, MeterFill, MeterStudy
from wcdesk.storage.importing.layout.series import Series
from wcdesk.storage.importing.records.conversion import to_daily

MAX_APART = 1.15


def feed_node(study: MeterStudy, meter: Meter, fill: MeterFill, node: Node) -> tuple[Node, list[date]]:
    """The node with the meter's days laid over those it has no value for, and the days that changed.

    A value that the node measured, or that a person decided on, is never replaced.
    """
    # A running total's rise belongs to the hour that ends at its reading.
    ending = meter.ending or meter.measure == "counter"
    usage = filled_usage(meter, fill)
    series = Series(
        meter.name, meter.unit, "hour", study.times, usage, Source(heading=meter.name), ending=ending
    )
    days = to_daily(series, node.role, measure="rate" if meter.measure == "rate" else "amount")[0]
    own = node.series.window(days.start, len(days))
    both = (own > 0) & (days.values > 0) & ~np.isin(days.days, [np.datetime64(day) for day in node.decisions])
    if both.any() and not 1 / MAX_APART < (ratio := np.median(days.values[both] / own[both])) < MAX_APART:
        message = N_(
            "On the days they share, {meter} reads {ratio} times {node}, so nothing was added. "
            "Check that they are the same flow, and the meter's unit."
        )
        raise refusal("meter-differs", message, meter=meter.name, node=node.name, ratio=f"{ratio:.3g}")
    decisions, corrections = node.decisions, []
    for day, value in zip(days.days.tolist(), days.values.tolist(), strict=True):
        earlier = decisions.get(day)
        open_day = earlier is None or (earlier.kind == "estimate" and earlier.new != value)
        if open_day and node.raw.on(day) is None and not np.isnan(value):
            corrections.append(Correction(day=day, kind="estimate", old=None, new=value, reason=meter.name))
    return node.but(corrections=(*node.corrections, *corrections)), [each.day for each in corrections]


def without_fed_days(study: MeterStudy, node: Node) -> Node:
    names = {meter.name for meter in study.meters}
    first, last = after(study.start.date(), -1), study.times[-1].item().date()
    fed = [
        c for c in node.corrections if c.kind == "estimate" and c.reason in names and first <= c.day <= last
    ]
    return node.but(corrections=[c for c in node.corrections if c not in fed])
