"""How near a plant comes to its capacity, which is rated for the sewage that arrives."""

from datetime import date
from functools import cached_property

import numpy as np

from wcdesk.analysis.return_flow.balance.flows import screened_influent
from wcdesk.model.node import Node
from wcdesk.model.series import DailySeries, after
from wcdesk.model.studies.forecast import STORM_RAINS, PlantStudy
from wcdesk.model.value import Bools, Floats

AT_RISK = 20
"""The percent chance of a day over capacity from which a plant is named."""
PAIRED_DAYS, MIN_PAIRED_DAYS = 365, 28
LEVELS = np.r_[np.arange(0.05, 0.96, 0.05), 0.98]


def _influent(plant: Node, discharge: DailySeries) -> DailySeries:
    if not len(series := plant.record("influent").series):
        return series
    return series.but(
        values=screened_influent(plant, series.start, discharge.window(series.start, len(series)))[0]
    )


def _quantile_map(discharge: DailySeries, influent: DailySeries, last: date) -> tuple[Floats, Floats] | None:
    """Matching quantiles of the two over the last year. In storms a bypass takes them further apart."""
    first = after(last, 1 - PAIRED_DAYS)
    pairs = np.array([series.window(first, PAIRED_DAYS) for series in (discharge, influent)])
    pairs = pairs[:, (pairs[0] >= 0) & (pairs[1] > 0)]
    if pairs.shape[1] < MIN_PAIRED_DAYS or not np.quantile(pairs[0], LEVELS[-1]):
        return None
    leaving, arriving = np.quantile(pairs, LEVELS, axis=1).T
    return leaving[leaving > 0], arriving[leaving > 0]


class CapacityUse:
    """Of a plant that has a capacity and a forecast. With no influent record, discharge is its load."""

    def __init__(self, plant: Node, study: PlantStudy, discharge: DailySeries) -> None:
        assert plant.capacity is not None
        self.capacity, self._study, self._discharge = plant.capacity, study, discharge
        self._influent = _influent(plant, discharge)
        self._map = _quantile_map(discharge, self._influent, study.cutoff)

    @property
    def by_influent(self) -> bool:
        return self._map is not None

    def _load(self, discharge: Floats) -> Floats:
        if self._map is None:
            return discharge
        leaving, arriving = self._map
        # Outside the record's range, the ratio at its nearer end holds.
        within = np.clip(discharge, leaving[0], leaving[-1])
        return np.interp(within, leaving, arriving) * discharge / within

    @cached_property
    def over(self) -> Bools:
        """Samples by days."""
        return self._load(self._study.scenarios["expected"].samples) > self.capacity

    @property
    def chances(self) -> Floats:
        """By day, in percent."""
        return 100 * self.over.mean(axis=0)

    @property
    def risky_days(self) -> list[date]:
        days = self._study.scenarios["expected"].days
        return [day.day for day, chance in zip(days, self.chances, strict=True) if chance >= AT_RISK]

    @cached_property
    def utilisation(self) -> Floats:
        """By day, the expected load in percent of the capacity."""
        scenario = self._study.scenarios["expected"]
        surplus = (self._load(scenario.samples) - scenario.samples).mean(axis=0)
        return 100 * ([day.expected for day in scenario.days] + surplus) / self.capacity

    @property
    def discharge_at_capacity(self) -> float:
        flows = np.linspace(0, 3 * self.capacity, 301)
        return float(np.interp(self.capacity, self._load(flows), flows))

    @property
    def rain_to_fill(self) -> float | None:
        """The mm in one day that take it over capacity: 0 if it needs none, infinite if no storm does."""
        if not self._study.storm_peaks:
            return None
        peaks = np.maximum.accumulate(self._load(np.array(self._study.storm_peaks)))
        return float(np.interp(self.capacity, peaks, STORM_RAINS, right=np.inf))

    def exceedances(self, first: date, days: int) -> dict[date, float]:
        """The recorded loads above capacity."""
        influent, discharge = (series.window(first, days) for series in (self._influent, self._discharge))
        loads = np.where(np.isnan(influent), discharge, influent)
        return {after(first, at): float(loads[at]) for at in np.flatnonzero(loads > self.capacity)}
