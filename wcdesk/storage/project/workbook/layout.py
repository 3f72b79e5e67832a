"""What writing and reading agree on.

A hidden first row holds a key for each column, so that a sheet is understood in either language, under any
name, and with its rows sorted or its columns moved.
"""

from collections.abc import Sequence
from datetime import date
from typing import Any

from wcdesk.model.node import Node
from wcdesk.model.settings import Settings

DATA, SYSTEM, SETTINGS = "wcdesk:day", "wcdesk:point", "wcdesk:setting"
"""The key of the column that says what each row is about."""
FIRST_DAY = date(1900, 3, 1)
"""Spreadsheet programs disagree about earlier days, so these stay off the sheets."""


def shown_records(nodes: Sequence[Node]) -> dict[str, tuple[int, str]]:
    """By key, the node's index and the quantity. Stations may be thousands with a few days each."""
    shown: dict[str, tuple[int, str]] = {}
    for index, node in enumerate(nodes):
        if node.role != "station":
            shown[f"series:{index + 1}"] = index, node.role
            shown |= {f"series:{index + 1}:{at}": (index, other) for at, other in enumerate(node.others, 1)}
    return shown


def node_cells(node: Node) -> dict[str, Any]:
    """The cells of the system sheet that may be edited."""
    longitude, latitude = node.location or (None, None)
    plain = ("name", "included", "group", "capacity", "supply_share", "notes")
    return {field: getattr(node, field) for field in plain} | {"longitude": longitude, "latitude": latitude}


def with_node_cells(node: Node, cells: dict[str, Any]) -> Node:
    fields = node_cells(node) | cells
    location = fields.pop("longitude"), fields.pop("latitude")
    if "name" in cells and not fields["name"]:
        raise ValueError("a point has a name")
    return node.but(**fields, location=None if location == (None, None) else location)


def setting_cells(settings: Settings) -> dict[str, Any]:
    cells = dict(settings)
    cells |= {f"thresholds.{name}": limit for name, limit in cells.pop("thresholds")}
    return {
        key: ", ".join(map(str, value)) if isinstance(value, tuple) else value for key, value in cells.items()
    }


def with_setting_cell(settings: Settings, key: str, value: Any) -> Settings:
    if key in ("models", "country"):
        raise ValueError("only the window knows the choices")
    if key.startswith("thresholds."):
        return settings.but(thresholds=settings.thresholds.but(**{key.partition(".")[2]: value}))
    if isinstance(getattr(settings, key), tuple):
        value = str(value or "").replace(",", " ").split()
    return settings.but(**{key: value})
