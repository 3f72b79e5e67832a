"""Names and capacities, as they are typed or pasted into the list of points."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from wcdesk.model.language import N_
from wcdesk.model.problem import refusal
from wcdesk.model.project import Project
from wcdesk.reports.return_flow.system import EDITABLE_COLUMNS
from wcdesk.storage.importing.cells.units import conversion
from wcdesk.storage.importing.cells.words import first_few, folded, means_no_value, number_and_unit

MAX_CAPACITY = 1e8


def _capacity(text: str) -> float | None:
    if means_no_value(text):
        return None
    number, unit = number_and_unit(text)
    converter = conversion(unit, "㎥/d") if unit else (1, 0)
    if converter is None or not 0 < number * converter[0] <= MAX_CAPACITY:
        raise refusal("capacity", N_("“{text}” is not a capacity in ㎥/d. Nothing was changed."), text=text)
    return number * converter[0]


def with_entries(project: Project, places: Sequence[int], column: int, rows: list[list[str]]) -> Project:
    """Pairs of a known name and a capacity go by name. Anything else goes down from the chosen cell."""
    by_name = {folded(node.name): at for at, node in enumerate(project.nodes)}
    if len(rows) > 1 and len(rows[0]) > 1 and not any(map(str.isdigit, rows[0][1])) and rows[0][1].strip("-"):
        rows = rows[1:]  # Headings.
    changes: dict[int, dict[str, Any]] = {}
    if any(len(row) > 1 and folded(row[0]) in by_name for row in rows):
        if unknown := [row[0] for row in rows if folded(row[0]) not in by_name]:
            raise refusal(
                "no-point", N_("No point is named {names}. Nothing was changed."), names=first_few(unknown)
            )
        changes = {by_name[folded(row[0])]: {"capacity": row[1]} for row in rows if len(row) > 1}
    elif len(rows) > len(places) or column >= len(EDITABLE_COLUMNS):
        raise refusal(
            "paste", N_("What was copied does not fit here. Click the first name or capacity to replace.")
        )
    else:
        fields = EDITABLE_COLUMNS[column:]
        changes = {at: dict(zip(fields, row, strict=False)) for at, row in zip(places, rows, strict=False)}
    for change in changes.values():
        if "capacity" in change:
            change["capacity"] = _capacity(change["capacity"])
    nodes = tuple(node.but(**changes[at]) if at in changes else node for at, node in enumerate(project.nodes))
    names = Counter(node.name for node in nodes)
    if any(not nodes[at].name or names[nodes[at].name] > 1 for at in changes if "name" in changes[at]):
        raise refusal("same-name", N_("Each point needs a name of its own."))
    return project.but(nodes=nodes)
