"""The import history, the values that are held, and the blank workbook for an office's plants."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from wcdesk.model.imports import Held, Import
from wcdesk.model.language import _
from wcdesk.model.node import Role
from wcdesk.model.project import Project
from wcdesk.model.quantities import quantity
from wcdesk.model.series import after
from wcdesk.model.studies.maps import KRIGED_ID
from wcdesk.reports.document.blocks import Cell, Column, Table

DAYS = 62


def outcome_text(entries: Sequence[Import]) -> str:
    if not entries:
        return _("Nothing new: the project has all of this already.")
    text = _(
        "New values: {added:,}. Changed values: {changed:,}.",
        added=sum(entry.added for entry in entries),
        changed=sum(entry.changed for entry in entries),
    )
    if held := sum(map(_held_count, entries)):
        text += " " + _("Held until you decide on the Weekly run page: {count:,}.", count=held)
    return text


def _held_count(entry: Import) -> int:
    return sum(int(np.isfinite(held.waiting.values).sum()) for held in entry.open_held)


def days_text(first: date, last: date) -> str:
    return str(first) if first == last else f"{first} ~ {last}"


def held_table(project: Project, held: Sequence[tuple[int, Held]]) -> Table:
    columns = [Column(name) for name in (_("File"), _("Point"), _("Period"), _("Why it is held"))]
    rows: list[list[Cell]] = [
        [
            project.imports[number - 1].file,
            project.node(each.node).title(each.quantity),
            days_text(each.waiting.start, each.waiting.end),
            str(each.cause),
        ]
        for number, each in held
    ]
    return Table(_("Held values"), columns, rows)


def history_table(project: Project) -> Table:
    """Newest first."""
    headings = _("No."), _("Imported on"), _("Account"), _("File"), _("Content"), _("Points")
    counts = _("New values"), _("Changed values"), _("Held values")
    rows: list[list[Cell]] = [
        [
            *(number, f"{entry.made:%Y-%m-%d %H:%M}", entry.account, entry.file or _("Pasted table")),
            *(", ".join(map(_, entry.kinds)), entry.places, entry.added, entry.changed, _held_count(entry)),
            f"{entry.withdrawn:%Y-%m-%d %H:%M} {entry.withdrawn_by}" if entry.withdrawn else "",
        ]
        for number, entry in enumerate(project.imports, 1)
    ]
    columns = [Column(name) for name in (*headings, *counts, _("Withdrawn"))]
    return Table(_("Import history"), columns, rows[::-1])


def template_table(project: Project) -> Table:
    """A column for each point and a row for each day after the last known one."""
    typed = [node for node in project.nodes if node.role != "station" and not node.id.startswith(KRIGED_ID)]
    points: list[tuple[str, Role]] = [(node.name, node.role) for node in typed] or [
        (_("Plant A discharge"), "discharge"),
        (_("Plant B discharge"), "discharge"),
        (_("Waterworks supply"), "supply"),
        (_("Daily rainfall"), "rain"),
    ]
    ends = [node.raw.end for node in typed if len(node.raw)]
    start = after(max(ends), 1) if ends else date.today().replace(day=1)
    columns = [Column(_("Date")), *(Column(f"{name} ({_(quantity(role).unit)})") for name, role in points)]
    return Table(
        _("Daily values"), columns, [[after(start, day), *[None] * len(points)] for day in range(DAYS)]
    )
