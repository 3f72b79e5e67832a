"""Keeping the map current. Light to import, as every run of the study asks."""

from typing import Any

from wcdesk.analysis.maps.readings import map_digest, mapped_quantity
from wcdesk.analysis.work import Work
from wcdesk.model.project import ProjectFile
from wcdesk.model.staleness import current
from wcdesk.model.studies.maps import CrossValidation


def renewed(file: ProjectFile, work: Work) -> dict[str, Any]:
    """A stale map is drawn again by the method that won the last comparison, as fields of `Results`."""
    project, shown, compared = file.project, file.results.map, file.results.map_methods
    if not shown or shown.quantity != mapped_quantity(project) or current(shown, map_digest(project)):
        return {}
    from wcdesk.analysis.maps.mapping import draw_project

    # The comparison's scores are of the old readings, so only its winner is kept.
    kept = CrossValidation(validations=(), winner=compared.winner if compared else "osk")
    return {"map": draw_project(project, work, kept.winner), "map_methods": kept}
