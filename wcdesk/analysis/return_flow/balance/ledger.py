"""The system's flows on one calendar, and the figures of any period of it."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from wcdesk.analysis.return_flow.balance.rain_part import dry_days, rain_derived
from wcdesk.analysis.return_flow.measured import measured
from wcdesk.model.node import Node
from wcdesk.model.project import Project
from wcdesk.model.results import NodeResults
from wcdesk.model.value import Bools, Floats

SECONDS_A_DAY = 86_400
LEAST_MEASURED = 0.9
LOW_FLOW_SHARE = 0.05
LEAST_DRY_DAYS = 20


@dataclass(frozen=True)
class Period:
    """Flows are daily means in m3/d over `days`, and ratios are in percent."""

    days: int
    supply: float | None
    discharge: float | None
    ratio: float | None
    dry_days: int
    dry_ratio: float | None


@dataclass(frozen=True)
class PlantBalance:
    plant: Node
    days: int
    flow: float | None
    dry_weather: float | None
    rain_derived: float | None
    rain_share: float | None
    peak: float | None
    utilisation: float | None
    days_over: int | None


@dataclass(frozen=True)
class River:
    """In m3/s."""

    days: int
    mean: float | None
    dry_mean: float | None
    dry_low: float | None
    """Exceeded on 95% of the dry days."""


def mean(values: Floats) -> float | None:
    known = values[~np.isnan(values)]
    return float(known.mean()) if known.size else None


def percent(part: float | None, whole: float | None) -> float | None:
    return 100 * part / whole if part is not None and whole else None


class Ledger:
    """From the first day of any plant to the project's cut-off. The project must have a plant with data."""

    def __init__(self, project: Project, current: NodeResults) -> None:
        self.project, self.results = project, current
        self.plants = [plant for plant in project.included("discharge") if len(plant.series)]
        linked = {supply.id for plant in self.plants for supply in project.supplies_of(plant)}
        self.supplies = [s for s in project.included("supply") if s.id in linked and len(s.series)]
        self.start = min(plant.series.start for plant in self.plants)
        self.end = max(project.as_of or self.start, self.start)
        self.days = np.arange(np.datetime64(self.start), np.datetime64(self.end) + 1)
        nodes = (*self.plants, *self.supplies, *project.included("rain"))
        self.flows = {node.id: measured(node, current).window(self.start, len(self.days)) for node in nodes}
        self.discharge, self.supply = self._sum(self.plants), self._sum(self.supplies)
        self.dry = np.all([dry_days(self._rain(plant)) for plant in self.plants], axis=0)

    def _rain(self, plant: Node) -> Floats:
        gauge = self.project.rain_of(plant)
        return self.flows[gauge.id] if gauge else np.full(len(self.days), np.nan)

    def _sum(self, nodes: list[Node]) -> Floats:
        """Blank on a day when estimates would make up more than a tenth of it."""
        whole, read = np.zeros((2, len(self.days)))
        for node in nodes:
            quality = self.results[node.id].quality if node.id in self.results else None
            filled = node.series.with_values(quality.corrected_days if quality else {})
            flow, share = self.flows[node.id], node.supply_share if node.role == "supply" else 1
            whole += share * np.where(np.isnan(flow), filled.window(self.start, len(flow)), flow)
            read += share * np.nan_to_num(flow)
        return np.where((read >= LEAST_MEASURED * whole) & (whole >= read) & bool(nodes), whole, np.nan)

    @cached_property
    def rain_parts(self) -> dict[str, Floats | None]:
        return {plant.id: rain_derived(self.flows[plant.id], self._rain(plant)) for plant in self.plants}

    @property
    def compared(self) -> Bools:
        """The days on which supply and discharge are both known."""
        return np.isfinite(self.supply + self.discharge)

    def since(self, first: date) -> Bools:
        return self.days >= np.datetime64(first)

    def period(self, chosen: Bools) -> Period:
        both = chosen & self.compared
        supply, discharge, dry = mean(self.supply[both]), mean(self.discharge[both]), both & self.dry
        dry_ratio = percent(mean(self.discharge[dry]), mean(self.supply[dry]))
        return Period(
            int(both.sum()), supply, discharge, percent(discharge, supply), int(dry.sum()), dry_ratio
        )

    def plant_balance(self, plant: Node, chosen: Bools) -> PlantBalance:
        flow, part = self.flows[plant.id], self.rain_parts[plant.id]
        known = flow[chosen & ~np.isnan(flow)]
        average = mean(known)
        share = None if part is None else percent(mean(part[chosen]), mean(flow[chosen & ~np.isnan(part)]))
        from_rain = None if share is None or average is None else average * share / 100
        return PlantBalance(
            plant,
            days=len(known),
            flow=average,
            dry_weather=None if from_rain is None or average is None else average - from_rain,
            rain_derived=from_rain,
            rain_share=share,
            peak=float(known.max()) if known.size else None,
            utilisation=percent(average, plant.capacity),
            days_over=int((known > plant.capacity).sum()) if plant.capacity else None,
        )

    def river(self, chosen: Bools) -> River:
        known = chosen & ~np.isnan(self.discharge)
        flow, dry = self.discharge[known] / SECONDS_A_DAY, self.discharge[known & self.dry] / SECONDS_A_DAY
        low = float(np.quantile(dry, LOW_FLOW_SHARE)) if len(dry) >= LEAST_DRY_DAYS else None
        return River(len(flow), mean(flow), mean(dry), low)
