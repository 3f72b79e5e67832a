"""Telling the zeros of a plant that stands still from those a sheet holds for days not yet filled in."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from wcdesk.model.changes import SAME_CHANGE_DAYS
from wcdesk.model.node import Node
from wcdesk.model.runs import runs
from wcdesk.model.series import DailySeries, after

HABIT_DAYS = 90
MIN_HABIT_RUNS = 3
REPORTING_DELAY_DAYS = 7
"""A plant may be this far behind the others with no other cause than the weekly round of files."""


def _last_flow(series: DailySeries) -> date | None:
    days = np.flatnonzero(np.abs(series.values) > 0)
    return after(series.start, days[-1]) if days.size else None


def _habitual(series: DailySeries, idle_days: int) -> bool:
    """A plant that discharges in batches has often stood as long."""
    starts, ends = runs(series.values[:-idle_days][-HABIT_DAYS:] == 0)
    return len(starts) >= MIN_HABIT_RUNS and bool((ends - starts).max() >= idle_days)


def _vouched(plant: Node, last_flow: date) -> date:
    """The last of the trailing zeros that a person stands behind."""
    stops = (c for c in plant.changes if c.kind == "stop" and c.confirmed)
    if any(after(last_flow, -SAME_CHANGE_DAYS) <= stop.day <= plant.series.end for stop in stops):
        return date.max
    return max([last_flow, *(c.day for c in plant.corrections if c.kind in ("keep", "typed"))])


def _last_filled(plant: Node, series: DailySeries, last_flow: date, county: date, shared: bool) -> date:
    """`county` is the last day on which any plant flowed; `shared` says another ends in zeros alike."""
    end = series.end
    if end == county or _habitual(series, (end - last_flow).days):
        return end
    month_end, vouched = after(end, 1).day == 1, _vouched(plant, last_flow)
    if end < county:
        own_sheet = month_end and last_flow >= after(end.replace(day=1), -1)
        return min(vouched, end) if own_sheet else end
    if not month_end and not shared:
        return end
    if county > last_flow and (vouched == date.max or (county - last_flow).days > REPORTING_DELAY_DAYS):
        return county
    return min(vouched, end)


def reported_series(plants: Sequence[Node]) -> dict[str, DailySeries]:
    """By id, each plant's corrected record without the zeros that only fill its sheet."""
    records = {plant.id: plant.series for plant in plants}
    flows = {key: day for key, series in records.items() if (day := _last_flow(series))}
    idle_ends = [records[key].end for key, day in flows.items() if day < records[key].end]
    county = max(flows.values(), default=date.min)
    for plant in plants:
        series, last_flow = records[plant.id], flows.get(plant.id)
        if last_flow is None:
            records[plant.id] = series.until(county).trimmed()
        elif last_flow < series.end:
            last = _last_filled(plant, series, last_flow, county, shared=idle_ends.count(series.end) > 1)
            # Today's flow is not known before tomorrow.
            records[plant.id] = series.until(min(last, max(last_flow, after(date.today(), -1)))).trimmed()
    return records
