"""One plant's laboratory log, with its own flow and rain, taken from the project."""

from dataclasses import dataclass

from wcdesk.model.language import _
from wcdesk.model.node import Node
from wcdesk.model.project import Project
from wcdesk.model.quantities import QUANTITIES
from wcdesk.model.series import DailySeries
from wcdesk.model.staleness import digest_of
from wcdesk.model.studies.bod import BodSettings


def name_of(key: str) -> str:
    """A quantity that is not in the table keeps the user's own words."""
    return _(QUANTITIES[key].name) if key in QUANTITIES else key


@dataclass(frozen=True)
class PlantLog:
    plant: Node
    settings: BodSettings
    series: dict[str, DailySeries]
    """By quantity, with corrections."""

    @property
    def target(self) -> DailySeries:
        return self.series.get(self.settings.target, DailySeries())

    @property
    def inputs(self) -> list[str]:
        """Unless the user has chosen, all but the other BOD results, which are just as late."""
        chosen, others = self.settings.inputs, [key for key in self.series if key != self.settings.target]
        return [key for key in others if ("bod" not in key.lower() if chosen is None else key in chosen)]

    @property
    def flow(self) -> str:
        """The quantity that gives the load. Like `cod`, empty if the plant has none."""
        return next((key for key in (self.settings.flow, "influent", "discharge") if key in self.series), "")

    @property
    def cod(self) -> str:
        choices = self.settings.cod, "influent_cod", "influent_toc"
        return next((key for key in choices if key in self.inputs), "")

    @property
    def estimates_digest(self) -> str:
        return digest_of(self.target, {key: self.series[key] for key in self.inputs}, self.settings.lab_days)

    @property
    def comparison_digest(self) -> str:
        """Days after the last laboratory result are not scored, so typing today's values changes nothing."""
        scored = {key: self.series[key].until(self.target.end).trimmed() for key in self.inputs}
        return digest_of(self.target, scored, self.cod, self.settings.lab_days, self.settings.protocol)


def sampled_plants(project: Project) -> list[Node]:
    """Those with a BOD result, or with settings that name another quantity to estimate."""
    return [
        n for n in project.nodes if n.included and (n.id in project.bod.plants or "influent_bod" in n.others)
    ]


def log_of(project: Project, plant: Node) -> PlantLog:
    series = {key: record.series for key, record in plant.records.items()}
    if "rain" not in series and (gauge := project.rain_of(plant)):
        series["rain"] = gauge.series.until(max(own.end for own in series.values()))
    return PlantLog(plant, project.bod.settings_of(plant.id), series)
