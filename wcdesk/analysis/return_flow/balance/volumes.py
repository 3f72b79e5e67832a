"""Recorded volumes (실적) of any period, against a year earlier, and the use of each plant's capacity."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from wcdesk.analysis.return_flow.balance.flows import Flow
from wcdesk.analysis.return_flow.balance.ledger import Ledger
from wcdesk.analysis.return_flow.balance.periods import Period
from wcdesk.analysis.stats.means import known_mean, percent
from wcdesk.model.node import Node


@dataclass(frozen=True)
class RecordedVolume:
    """Of one or more points over a period."""

    amount: float | None
    """In m3. None if none of them existed."""
    estimated: float
    """The m3 of it that were estimated."""
    estimated_days: int
    """Counted for each point."""


def volume(flows: Sequence[Flow], period: Period) -> RecordedVolume:
    """Each point's months are rounded to whole m3 first, so that printed tables add up both ways."""
    amounts, estimated, estimated_days = [], 0.0, 0
    for flow in flows:
        days = flow.during(period)
        if flow.exists[days].any():
            months, guessed = flow.months[days], flow.estimated[days]
            amounts.append(np.bincount(months - months[0], flow.amounts[days]).round().sum())
            estimated += flow.values[days][guessed].sum()
            estimated_days += int(guessed.sum())
    return RecordedVolume(float(sum(amounts)) if amounts else None, estimated, estimated_days)


def estimate_margin(flow: Flow, days: int) -> float:
    """Half the 80% range of so many estimated days, from how such stretches differ from those beside them."""
    sums = np.r_[0, np.cumsum(flow.values[flow.exists])]
    if not 0 < 3 * days < len(sums):
        return days * float(np.nanstd(flow.values))
    stretches = sums[days:] - sums[:-days]
    errors = stretches[days:-days] - (stretches[: -2 * days] + stretches[2 * days :]) / 2
    return float(np.quantile(np.abs(errors), 0.8))


def days_present(flow: Flow, period: Period) -> int:
    return int(flow.exists[flow.during(period)].sum())


def comparable(flows: Sequence[Flow], period: Period) -> list[Flow]:
    """Those that existed throughout the period and throughout the same days a year earlier."""
    both = period, period.year_before
    return [flow for flow in flows if all(days_present(flow, each) == each.days for each in both)]


def present(flows: Sequence[Flow], *periods: Period) -> list[Flow]:
    return [flow for flow in flows if any(days_present(flow, period) for period in periods)]


def change(flows: Sequence[Flow], period: Period) -> float | None:
    """On a year earlier, in percent. None unless both sides cover the same points and days."""
    flows = present(flows, period, period.year_before)
    if len(comparable(flows, period)) < len(flows):
        return None
    share = percent(volume(flows, period).amount, volume(flows, period.year_before).amount)
    return None if share is None else share - 100


@dataclass(frozen=True)
class Utilisation:
    """Flows are in m3/d. The peak and the days over capacity are among the days that were read."""

    plant: Node
    by_influent: bool
    mean: float | None
    peak: float | None
    peak_day: date | None
    days_over: int | None


def utilisation(ledger: Ledger, plant: Flow, period: Period) -> Utilisation:
    chosen, capacity, load = period.covers(ledger.days), plant.node.capacity, ledger.load_of(plant)
    values, read = (
        np.where(load.exists, of_load, of_plant)[chosen]
        for of_load, of_plant in ((load.values, plant.values), (load.read, plant.read))
    )
    top = None if np.isnan(read).all() else int(np.nanargmax(read))
    return Utilisation(
        plant=plant.node,
        by_influent=load is not plant and bool(load.exists[chosen].any()),
        mean=known_mean(values),
        peak=None if top is None else float(read[top]),
        peak_day=None if top is None else ledger.days[chosen][top].item(),
        days_over=int((read > capacity).sum()) if capacity else None,
    )
