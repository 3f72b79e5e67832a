"""The blank workbook that an office can hand to its plants."""

from datetime import date

from wcdesk.model.language import _
from wcdesk.model.node import Role
from wcdesk.model.project import Project
from wcdesk.model.quantities import quantity
from wcdesk.model.series import after
from wcdesk.reports.document.blocks import Column, Table

DAYS = 62


def template_table(project: Project) -> Table:
    """A column for each point and a row for each day after the last known one."""
    points: list[tuple[str, Role]] = [(node.name, node.role) for node in project.nodes] or [
        (_("Plant A discharge"), "discharge"),
        (_("Plant B discharge"), "discharge"),
        (_("Waterworks supply"), "supply"),
        (_("Daily rainfall"), "rain"),
    ]
    ends = [node.raw.end for node in project.nodes if len(node.raw)]
    start = after(max(ends), 1) if ends else date.today().replace(day=1)
    columns = [Column(_("Date")), *(Column(f"{name} ({_(quantity(role).unit)})") for name, role in points)]
    return Table(
        _("Daily values"), columns, [[after(start, day), *[None] * len(points)] for day in range(DAYS)]
    )
