"""What the plants together return: against the water supplied, and to the river."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wcdesk.analysis.return_flow.balance.ledger import Ledger
from wcdesk.analysis.return_flow.balance.periods import Period, dry_days
from wcdesk.analysis.stats.means import known_mean, percent, summed
from wcdesk.model.series import DAY
from wcdesk.model.value import Bools, Floats

LOW_FLOW_SHARE = 0.05
MIN_DRY_DAYS = 20
MIN_SUPPLY_SHARE = 0.8
"""Where a supply point has no record, the others must still bring this share of the usual supply."""


class Ratio(NamedTuple):
    """Flows are daily means in m3/d over `days`, and ratios are in percent."""

    days: int
    supply: float | None
    discharge: float | None
    ratio: float | None
    dry_days: int
    dry_ratio: float | None
    estimated: float | None
    """The share of the two volumes that was estimated."""


@dataclass(frozen=True)
class River:
    """In m3/s."""

    period: Period
    flows: Floats
    """By day, from the highest to the lowest."""
    dry_flows: Floats
    estimated: float | None
    """In percent of the volume."""

    @property
    def mean(self) -> float | None:
        return known_mean(self.flows)

    @property
    def dry_mean(self) -> float | None:
        return known_mean(self.dry_flows)

    @property
    def dry_low(self) -> float | None:
        """Exceeded on 95% of the dry days."""
        enough = len(self.dry_flows) >= MIN_DRY_DAYS
        return float(np.quantile(self.dry_flows, LOW_FLOW_SHARE)) if enough else None

    def reached_on(self, share: float) -> float:
        """The flow that is reached on this share of the days."""
        return float(self.flows[int(np.ceil(round(share * len(self.flows), 6))) - 1])


class Returns:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger, plants, days = ledger, ledger.plants, len(ledger.days)
        linked = {supply.id for plant in plants for supply in ledger.project.supplies_of(plant.node)}
        self.supplies = [flow for flow in ledger.flows["supply"] if flow.node.id in linked]
        supplied = [flow.node.supply_share * flow.values for flow in self.supplies]
        self.discharge, self.supply = summed([plant.values for plant in plants], days), summed(supplied, days)
        self._estimated_discharge, self._estimated_supply = np.zeros((2, days))
        self.dry = np.ones(days, bool)
        for plant in plants:
            self._estimated_discharge += np.where(plant.estimated, plant.values, 0)
            self.dry &= dry_days(ledger.rain_of(plant).window(ledger.span.first, days)) | ~plant.exists
        for flow, values in zip(self.supplies, supplied, strict=True):
            self._estimated_supply += np.where(flow.estimated, values, 0)
        self.compared = ~np.isnan(self.discharge) & self._supply_is_whole(supplied)

    def _supply_is_whole(self, supplied: list[Floats]) -> Bools:
        """A town drinks whether or not a waterworks' record has begun, so a short sum is not its supply."""
        if not supplied:
            return np.zeros(len(self.supply), bool)
        sizes, exists = np.nanmean(supplied, axis=1), ~np.isnan(supplied)
        covered = sizes @ exists
        return exists.any(axis=0) & (covered >= MIN_SUPPLY_SHARE * covered.max())

    def ratio(self, chosen: Bools) -> Ratio:
        days = chosen & self.compared
        supply, discharge, dry = (
            known_mean(self.supply[days]),
            known_mean(self.discharge[days]),
            days & self.dry,
        )
        estimated = (self._estimated_discharge + self._estimated_supply)[days].sum()
        return Ratio(
            days=int(days.sum()),
            supply=supply,
            discharge=discharge,
            ratio=percent(discharge, supply),
            dry_days=int(dry.sum()),
            dry_ratio=percent(known_mean(self.discharge[dry]), known_mean(self.supply[dry])),
            estimated=percent(estimated, (self.discharge + self.supply)[days].sum()),
        )

    def river(self, period: Period) -> River | None:
        """Over those of its days on which a plant existed, if any."""
        days = period.covers(self.ledger.days) & ~np.isnan(self.discharge)
        if not days.any():
            return None
        return River(
            Period(*self.ledger.days[days][[0, -1]].tolist()),
            np.sort(self.discharge[days])[::-1] / DAY,
            self.discharge[days & self.dry] / DAY,
            percent(self._estimated_discharge[days].sum(), self.discharge[days].sum()),
        )
