"""Typing where the plants and rain gauges are."""

from PySide6.QtWidgets import QWidget

from wcdesk.analysis.maps.rain import KRIGED
from wcdesk.controllers.session import Session
from wcdesk.model.language import _
from wcdesk.views.entry_dialog import EntryDialog
from wcdesk.views.form import typed_number


def edit_positions(session: Session, parent: QWidget) -> None:
    nodes = [node for node in session.project.nodes if node.role in ("discharge", "rain")]
    nodes = [node for node in nodes if not node.id.startswith(KRIGED)]
    hint = _("Type longitude and latitude in decimal degrees, such as 127.02, 37.55.")
    dialog = EntryDialog(parent, _("Positions of plants and gauges"), hint, _("Save the positions"))
    shown = {node.id: ", ".join(map(str, node.location or ())) for node in nodes}
    dialog.show_values({node.id: node.name for node in nodes}, shown)

    def save() -> None:
        project = session.project
        for node in nodes:
            text = dialog.form.values[node.id]
            if (location := _location(text)) is None and text:
                dialog.show_error(f"{node.name}: {hint}")
                return
            project = project.with_node(project.node(node.id).but(location=location))
        dialog.accept()
        session.edit(_("Positions of plants and gauges"), project)

    dialog.saved.connect(save)
    dialog.exec()
    dialog.deleteLater()


def _location(text: str) -> tuple[float, float] | None:
    """Map websites give the latitude first, and in Korea there is no mistaking the two."""
    numbers = [typed_number(word) for word in text.replace(",", " ").split()]
    if len(numbers) != 2:
        return None
    longitude, latitude = numbers[::-1] if abs(numbers[1]) > 90 else numbers
    return (longitude, latitude) if abs(longitude) <= 180 and abs(latitude) <= 90 else None
