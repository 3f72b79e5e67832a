"""Telling the zeros of a plant that stands still from those a sheet holds for days not yet filled in."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from wcdesk.model.changes import SAME_CHANGE_DAYS
from wcdesk.model.clock import today
from wcdesk.model.imports import Import
from wcdesk.model.node import Node
from wcdesk.model.runs import runs
from wcdesk.model.series import DailySeries, after

HABIT_DAYS = 90
MIN_HABIT_RUNS = 3
REPORTING_DELAY_DAYS = 7
"""A plant may be this far behind the others with no other cause than the weekly round of files."""


def last_flow_of(series: DailySeries) -> date | None:
    days = np.flatnonzero(np.abs(series.values) > 0)
    return after(series.start, days[-1]) if days.size else None


def is_habitual(series: DailySeries, idle_days: int) -> bool:
    """A plant that discharges in batches has often stood as long."""
    starts, ends = runs(series.values[:-idle_days][-HABIT_DAYS:] == 0)
    return len(starts) >= MIN_HABIT_RUNS and bool((ends - starts).max() >= idle_days)


def is_shut(plant: Node, last_flow: date, end: date) -> bool:
    """Whether someone has confirmed the stop that its zeros up to `end` show."""
    stops = (change.day for change in plant.changes if change.kind == "stop" and change.confirmed)
    return any(after(last_flow, -SAME_CHANGE_DAYS) <= day <= end for day in stops)


def _last_filled(plant: Node, last_flow: date, county: date, shared: bool, known: date) -> date:
    """`county` is the last day on which any plant flowed; `shared` says that another ends in zeros alike."""
    series = plant.series
    end, month_end = series.end, after(series.end, 1).day == 1
    if end <= county:
        # Its own sheet, sent in mid-month and not since.
        padded = end < county and month_end and last_flow >= after(end.replace(day=1), -1)
    else:
        padded = month_end or shared or end > known
    if not padded or is_habitual(series, (end - last_flow).days):
        return min(end, known)
    shut = is_shut(plant, last_flow, end)
    if last_flow < county < end and (shut or (county - last_flow).days > REPORTING_DELAY_DAYS):
        return county
    return min(end, known) if shut else last_flow


def reported_series(plants: Sequence[Node], imports: Sequence[Import]) -> dict[str, DailySeries]:
    """By id, each corrected record without the zeros that only fill its sheet."""
    # No file holds the flow of the day on which it came.
    known = after(max((made.made.date() for made in imports if not made.withdrawn), default=today()), -1)
    records = {plant.id: plant.series for plant in plants}
    flows = {key: day for key, series in records.items() if (day := last_flow_of(series))}
    idle_ends = [records[key].end for key, day in flows.items() if day < records[key].end]
    county = max(flows.values(), default=date.min)
    for plant in plants:
        series, last_flow = records[plant.id], flows.get(plant.id)
        if last_flow is None:
            records[plant.id] = series.until(county).trimmed()
        elif last_flow < series.end:
            shared = idle_ends.count(series.end) > 1
            filled = _last_filled(plant, last_flow, county, shared, known)
            vouched = (made.day for made in plant.corrections if made.kind in ("keep", "typed"))
            records[plant.id] = series.until(max(last_flow, filled, *vouched)).trimmed()
    return records
