"""Every point's volumes as plain tables, for other programs."""

import numpy as np
import pandas as pd

from wcdesk.analysis.return_flow.balance.flows import Flow
from wcdesk.analysis.return_flow.balance.outlook import WEATHER_SHARES, VolumeOutlook
from wcdesk.analysis.return_flow.balance.volumes import estimate_margin
from wcdesk.reports.return_flow.periods import months_of

DECIMALS = 2


def _recorded(flow: Flow, outlook: VolumeOutlook) -> list[tuple[object, ...]]:
    """The months that have ended. One that the point saw only a part of is not whole, so not measured."""
    rows: list[tuple[object, ...]] = []
    for month in months_of(flow.span):
        if month.last < outlook.period.first:
            days = month.covers(flow.days) & flow.exists
            amount, estimated = flow.values[days].sum(), int(flow.estimated[days].sum())
            margin = estimate_margin(flow, estimated) if estimated else 0
            bounds = max(amount - margin, np.nansum(flow.read[days])), amount + margin
            kind = "measured" if days.sum() == month.days and not estimated else "estimated"
            rows.append((month.first.year, month.first.month, amount, *bounds, kind))
    return rows


def monthly_volumes(outlook: VolumeOutlook) -> pd.DataFrame:
    rows = []
    for flow in (flow for flows in outlook.ledger.flows.values() for flow in flows):
        coming = zip(months_of(outlook.period), outlook.by_month([flow]), strict=True)
        ahead = [(month.first.year, month.first.month, *found, "outlook") for month, found in coming]
        rows += [(flow.node.title(flow.quantity), *row) for row in (*_recorded(flow, outlook), *ahead)]
    columns = ["node", "year", "month", "volume", "lower80", "upper80", "kind"]
    return pd.DataFrame(rows, columns=columns).round(DECIMALS)


def yearly_outlook(outlook: VolumeOutlook) -> pd.DataFrame:
    """The sum of a quantity's points has a blank `node`. Its range is not the sum of theirs."""
    rows = [
        (key, name, year, weather, *outlook.of_year(flows, year, weather))
        for key, every in outlook.ledger.flows.items()
        for name, flows in [("", every), *((flow.node.name, [flow]) for flow in every)]
        for year in outlook.years
        for weather in WEATHER_SHARES
        if flows
    ]
    columns = ["quantity", "node", "year", "weather", "volume", "lower80", "upper80"]
    return pd.DataFrame(rows, columns=columns).round(DECIMALS)
