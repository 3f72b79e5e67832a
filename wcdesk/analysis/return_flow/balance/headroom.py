"""When growth would bring a plant's mean load to its capacity."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from wcdesk.analysis.return_flow.balance.flows import Flow
from wcdesk.analysis.return_flow.balance.outlook import VolumeOutlook
from wcdesk.analysis.return_flow.balance.periods import whole_year

GROWTH_SCORE = 2
"""The standard errors from which growth is clear."""
MAX_YEARS_AHEAD = 20
Prospect = Literal["full", "growing", "far_off", "steady", "too_short"]


@dataclass(frozen=True)
class Headroom:
    prospect: Prospect
    utilisation: float
    """Next year's, in percent."""
    growth: float | None
    """In percent a year, if the record shows any."""
    years: tuple[int, ...] = ()
    """In which it is reached: the likeliest, and the two ends of an 80% range."""


def headroom(outlook: VolumeOutlook, plant: Flow) -> Headroom | None:
    """None without a capacity, or if the plant is not to run."""
    load, year = outlook.ledger.load_of(plant), outlook.years[-1]
    load = load if load.exists[-1] else plant
    mean = outlook.of_year([load], year).expected / whole_year(year).days
    if not plant.node.capacity or not mean:
        return None
    share, estimate = mean / plant.node.capacity, outlook.projection(load).growth
    rate = estimate.value if estimate and abs(estimate.value) > GROWTH_SCORE * estimate.error else 0
    figures = 100 * share, 100 * float(np.expm1(rate)) if rate else None
    if share >= 1:
        return Headroom("full", *figures)
    if estimate is None:
        return Headroom("too_short", *figures)
    if rate <= 0:
        return Headroom("steady", *figures)
    waits = -np.log(share) / np.array([rate, *reversed(estimate.range80)])
    if waits[0] > MAX_YEARS_AHEAD:
        return Headroom("far_off", *figures)
    return Headroom("growing", *figures, tuple(year + int(np.ceil(wait)) for wait in waits))
