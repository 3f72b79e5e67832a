"""What shutdowns and people's word on changes of level do to a flow, before the cut-off and after it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from wcdesk.analysis.return_flow.balance.flows import Flow
from wcdesk.analysis.return_flow.balance.periods import Period, month_numbers
from wcdesk.analysis.return_flow.quality.changes import level_factor
from wcdesk.analysis.stats.means import means_by
from wcdesk.model.changes import Change
from wcdesk.model.series import after
from wcdesk.model.value import Bools, Floats

STANDING_DAYS, STANDING_FACTOR = 60, 1.5
"""Until a person says otherwise, a plant is closed once it has stood this long, and far longer than ever."""


@dataclass(frozen=True)
class Operation:
    to_present: Floats
    """Over the ledger's days, the factor that brings a flow to the present level; blank in a shutdown."""
    ahead: Floats
    """Over the coming days, the factor on the present level; 0 is shut."""
    shut_since: date | None
    """Set if it is taken to stand at the cut-off."""


def _closed_season(flow: Flow, stopped: Bools) -> Floats:
    """By month of the year, the share of days that it runs, if it has stood then in every year of several."""
    months = month_numbers(flow.days)
    running = np.where(flow.exists, ~stopped, np.nan)
    first, last = months[[0, -1]] // 12
    shares = means_by(months - 12 * first, running, 12 * (last - first + 1)).reshape(-1, 12)
    return np.where(np.isfinite(shares).sum(axis=0) > 1, np.fmax.reduce(shares), 1)


def _stands_since(flow: Flow, stops: Sequence[Period]) -> date | None:
    if not flow.exists[-1]:
        return after(flow.span.last, 1)
    if not stops or (flow.known[flow.days > np.datetime64(stops[-1].last)] > 0).any():
        return None
    longest = max((stop.days for stop in stops[:-1]), default=0)
    return stops[-1].first if stops[-1].days >= max(STANDING_DAYS, STANDING_FACTOR * longest) else None


def operation(flow: Flow, noticed: Sequence[Change], coming: np.ndarray) -> Operation:
    days, decisions = flow.days, flow.node.changes
    stops = [Period(change.day, change.last_day) for change in noticed if change.kind == "stop"]
    stopped = np.any([np.zeros(len(days), bool), *(stop.covers(days) for stop in stops)], axis=0)
    known = flow.known[: np.flatnonzero(~np.isnan(flow.known))[-1] + 1]
    beyond = len(days) - len(known) + len(coming)
    idle = (known == 0) | (stopped[: len(known)] & ~np.isnan(known))
    past, ahead = np.split(level_factor(known, idle, decisions, days[0].item(), beyond), [len(days)])
    present = next((factor for factor in past[: len(known)][::-1] if factor), 1)
    ahead = ahead / present * _closed_season(flow, stopped)[month_numbers(coming) % 12]
    if since := _stands_since(flow, stops):
        restarts = [c.day for c in decisions if c.kind == "restart" and c.confirmed and c.day > since]
        ahead[coming < np.datetime64(min(restarts, default=date.max))] = 0
    return Operation(present / np.where(stopped | (past == 0), np.nan, past), ahead, since)
