"""The revenue-water ratio (유수율): volume billed over volume supplied, in the same calendar months."""

from typing import NamedTuple

import numpy as np

from wcdesk.analysis.monthly.study import current_completion, supply_shares
from wcdesk.analysis.monthly.totals import expected, yearly
from wcdesk.model.project import ProjectFile
from wcdesk.model.studies.monthly import Completion
from wcdesk.model.value import Floats, Ints

MAX_ESTIMATED = 0.6
"""Of a month's billed volume. Half is still unbilled in the latest month of a two-monthly ledger."""
MAX_LATE_MONTHS = 6
"""A supply whose record ended earlier than this before the others has closed."""


class Ratios(NamedTuple):
    """Blank where either side is unknown."""

    billed: Floats
    supplied: Floats
    margins: Floats
    """Half the 95% range of the ratio."""

    @property
    def ratios(self) -> Floats:
        return self.billed / self.supplied


class RevenueWater(NamedTuple):
    supplies: dict[str, float]
    months: Ints
    by_month: Ratios
    by_year: Ratios

    @property
    def counts(self) -> Ints:
        """The months that each year's ratio covers."""
        return np.isfinite(self.by_month.billed).reshape(-1, 12).sum(axis=1)


def revenue_water(file: ProjectFile) -> RevenueWater | None:
    """None unless the bills and the supplies have current results, with a month in common."""
    bills, sources = current_completion(file, "bills"), supply_shares(file.project)
    results = {subject: result for subject in sources if (result := current_completion(file, subject))}
    if not (bills and bills.totals and len(results) == len(sources) and bills.unit in ("", "㎥")):
        return None
    supplies = [
        (result, result.names.index(name), share)
        for subject, result in results.items()
        for name, share in sources[subject].items()
        if name in result.names
    ]
    if not supplies:
        return None
    supplied, supply_margins = _supplied(supplies, bills.months)
    total = bills.totals[0]
    known = (total.estimated <= MAX_ESTIMATED * total.months[0]) & (supplied > 0)
    if not known.any():
        return None
    margins = (total.months[2] - total.months[1]) / 2
    billed, supplied, margins, supply_margins = np.where(
        known, [total.months[0], supplied, margins, supply_margins], np.nan
    )
    # Within a whole year, a bill's split between two months cancels out.
    whole = known.reshape(-1, 12).all(axis=1)
    year_margins = np.where(whole, (total.years[2] - total.years[1]) / 2, np.sqrt(yearly(margins**2)))
    return RevenueWater(
        {result.names[row]: share for result, row, share in supplies},
        bills.months,
        _ratios(billed, supplied, margins, supply_margins),
        _ratios(yearly(billed), yearly(supplied), year_margins, yearly(supply_margins)),
    )


def _ratios(billed: Floats, supplied: Floats, billed_margins: Floats, supply_margins: Floats) -> Ratios:
    return Ratios(billed, supplied, np.hypot(billed_margins, supply_margins * billed / supplied) / supplied)


def _supplied(supplies: list[tuple[Completion, int, float]], months: Ints) -> tuple[Floats, Floats]:
    """Each counts from its first record to its last. Months that a late one lacks are blank."""
    volumes, margins, lasts = np.zeros(len(months)), np.zeros(len(months)), []
    for result, row, share in supplies:
        own, lower, upper = result.volumes[row], result.lower[row], result.upper[row]
        first, last = result.months[np.isfinite(own) & (result.estimated[row] == 0)][[0, -1]]
        inside = (first <= months) & (months <= last)
        columns = months[inside] - result.months[0]
        volumes[inside] += share * expected(own, lower, upper, result.estimated[row])[columns]
        margins[inside] += share * (upper - lower)[columns] / 2
        lasts.append(last)
    volumes[months > min(last for last in lasts if last >= max(lasts) - MAX_LATE_MONTHS)] = np.nan
    return volumes, margins
