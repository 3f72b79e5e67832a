"""One plant's laboratory log, with its own flow and rain, taken from the project."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from wcdesk.model.language import _
from wcdesk.model.node import Node
from wcdesk.model.project import Project
from wcdesk.model.quantities import QUANTITIES, quantity
from wcdesk.model.results import Results
from wcdesk.model.series import DailySeries
from wcdesk.model.staleness import current, digest_of
from wcdesk.model.studies.bod import BodComparison, BodEstimates, BodSettings
from wcdesk.model.value import Floats

INFLUENT, EFFLUENT = "influent_", "effluent_"
"""How the table of quantities names the two sides of one result."""


@dataclass(frozen=True)
class PlantLog:
    plant: Node
    settings: BodSettings
    series: dict[str, DailySeries]
    """By quantity, with corrections."""

    @property
    def target(self) -> DailySeries:
        return self.series.get(self.settings.target, DailySeries())

    def valid(self, key: str) -> DailySeries:
        series = self.series.get(key, DailySeries())
        return series.but(values=quantity(key).valid(series.values))

    def unit(self, key: str) -> str:
        return _(quantity(key).unit) or self.plant.record(key).unit

    @property
    def effluents(self) -> list[str]:
        """Quantities outside the table, such as pH or ammonia, count once they have a limit."""
        return [key for key in self.series if key.startswith(EFFLUENT) or key in self.settings.limits]

    @property
    def candidates(self) -> list[str]:
        """All but the BOD results, which take as long as the target."""
        return [key for key in self.series if key != self.settings.target and "bod" not in key.lower()]

    @property
    def inputs(self) -> list[str]:
        """What leaves the plant says little about what comes in, so it is used only if chosen."""
        if self.settings.inputs is not None:
            return [key for key in self.candidates if key in self.settings.inputs]
        if self.settings.target.startswith(EFFLUENT):
            return self.candidates
        outgoing = {*(key for key in self.series if key.startswith(EFFLUENT)), "discharge"} - {self.flow}
        return [key for key in self.candidates if key not in outgoing]

    @property
    def flow(self) -> str:
        """The quantity that gives the load. Like `cod`, empty if the plant has none."""
        return next((key for key in (self.settings.flow, "influent", "discharge") if key in self.series), "")

    @property
    def cod(self) -> str:
        choices = self.settings.cod, "influent_cod", "influent_toc"
        return next((key for key in choices if key in self.inputs), "")

    @property
    def design_load(self) -> float | None:
        design, capacity = self.settings.design_bod, self.plant.capacity
        return self.settings.design_load or (design * capacity / 1000 if design and capacity else None)

    def load_factors(self, start: date, days: int) -> Floats:
        """Each day's kg/d for one mg/L."""
        flow = self.series.get(self.flow, DailySeries()).window(start, days)
        return np.where(flow >= 0, flow / 1000, np.nan)

    def _digest(self, series: dict[str, DailySeries], choice: str) -> str:
        """Any series may expose an input as computed from BOD, so all of them count."""
        settings = self.settings
        chosen = settings.target, sorted(self.inputs), settings.inputs is None, self.cod, self.flow
        return digest_of(series, chosen, settings.lab_days, choice)

    @property
    def estimates_digest(self) -> str:
        return self._digest(self.series, self.settings.method)

    @property
    def comparison_digest(self) -> str:
        """Days after the last laboratory result are not scored, so typing today's values changes nothing."""
        scored = {key: series.until(self.target.end).trimmed() for key, series in self.series.items()}
        return self._digest(scored, self.settings.protocol)

    def current_estimates(self, results: Results) -> BodEstimates | None:
        return current(results.bod_estimates.get(self.plant.id), self.estimates_digest)

    def current_comparison(self, results: Results) -> BodComparison | None:
        return current(results.bod_comparisons.get(self.plant.id), self.comparison_digest)


def sampled_plants(project: Project) -> list[Node]:
    """Those with influent or effluent results, or with settings that name another quantity to estimate."""

    def sampled(node: Node) -> bool:
        return node.role != "station" and any(key.startswith((INFLUENT, EFFLUENT)) for key in node.others)

    return [
        n for n in project.nodes if n.included and n.others and (n.id in project.bod.plants or sampled(n))
    ]


def _reported(key: str, series: DailySeries) -> DailySeries:
    """A monthly sheet may hold zeros for the days still to come, and no sewage is free of anything."""
    if not (quantity(key).is_flow or key.startswith(INFLUENT)):
        return series
    return series.but(values=np.trim_zeros(series.values, "b")).trimmed()


def log_of(project: Project, plant: Node) -> PlantLog:
    records = plant.records
    keys = dict.fromkeys([*(key for key in QUANTITIES if key in records), *records])
    series = {key: _reported(key, records[key].series) for key in keys}
    if "rain" not in series and (gauge := project.rain_of(plant)):
        series["rain"] = gauge.series.until(max(own.end for own in series.values()))
    return PlantLog(plant, project.bod.settings_of(plant.id), series)
