"""What the diagnostics, the comparison and the forecast all say in the same way."""

from wcdesk.model.language import _
from wcdesk.model.node import Node
from wcdesk.model.project import Project
from wcdesk.model.results import NodeResults
from wcdesk.model.settings import FORECASTER_NAMES
from wcdesk.model.studies.forecast import PlantStudy
from wcdesk.reports.document.blocks import Block, Cell, Text

Studied = tuple[Node, PlantStudy]
SMALLEST_P = 0.001


def studies(project: Project, results: NodeResults) -> list[Studied]:
    plants = [plant for plant in project.included("discharge") if plant.id in results]
    return [(plant, study) for plant in plants if (study := results[plant.id].study)]


def model_name(name: str | None) -> str:
    return _(FORECASTER_NAMES.get(name, name)) if name else "-"


def node_name(project: Project, node_id: str) -> str:
    """A stale result may speak of a point that has since been deleted."""
    return next((node.name for node in project.nodes if node.id == node_id), _("(deleted)"))


def p_cell(p: float | None) -> Cell:
    return f"< {SMALLEST_P}" if p is not None and p < SMALLEST_P else p


def observed_rain_warning(*shown: PlantStudy) -> list[Block]:
    if not any(study.observed_rain for study in shown):
        return []
    warning = _("The backtest was told the rain that then fell, so its scores flatter a real forecast.")
    return [Text(warning, "warning")]


def caveats(project: Project, results: NodeResults) -> list[Block]:
    """The labels that a printed section carries."""
    simulated = [Text(_("Simulated data: no real facility is described."), "warning")] * project.simulated
    return [*simulated, *observed_rain_warning(*(study for plant, study in studies(project, results)))]
