"""A meter's filled days, laid into a point's daily record and taken out again."""

from datetime import date

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.node import Correction, Node
from wcdesk.model.problem import refusal
from wcdesk.model.series import DailySeries
from wcdesk.model.studies.meter_results import MeterResult
from wcdesk.model.studies.meters import DAY_HOURS, Meter, MeterStudy

MAX_APART = 1.15


def feed_node(result: MeterResult, meter: Meter, node: Node) -> tuple[Node, list[date]]:
    """The node with the meter's days laid over those it has no value for, and the days that changed.

    A value that the node measured, or that a person decided on, is never replaced.
    """
    if not meter.cubic_metres:
        message = N_("{meter} is in {unit}, which is not a unit of water. Correct its unit.")
        raise refusal("meter-not-water", message, meter=meter.name, unit=meter.unit)
    found = result.days_of(meter.name)
    days = DailySeries(
        start=result.first_day, values=np.where(found.hours == DAY_HOURS, found.volume, np.nan)
    )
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
    names = set(study.names)
    fed = [c for c in node.corrections if c.kind == "estimate" and c.reason in names]
    return node.but(corrections=[c for c in node.corrections if c not in fed])
