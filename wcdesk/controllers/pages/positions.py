"""The location map, on which the positions of the plants, supplies and gauges are typed."""

from PySide6.QtWidgets import QWidget

from wcdesk.analysis.maps.readings import sites_of
from wcdesk.controllers.session import Session
from wcdesk.model.angles import location_of
from wcdesk.model.language import _
from wcdesk.model.project import Project
from wcdesk.model.studies.maps import KRIGED_ID, STATION_ID
from wcdesk.reports.document.blocks import Chart
from wcdesk.reports.maps.locations import location_map
from wcdesk.views.charts.chart import ChartView
from wcdesk.views.entry_dialog import EntryDialog

MAX_UNPLACED = 50
"""More stations than this are better placed by a list."""


def edit_positions(session: Session, parent: QWidget) -> None:
    nodes = [node for node in session.project.nodes if not node.id.startswith(KRIGED_ID)]
    listed = sites_of(session.project, nodes)
    stations = [n for n in nodes if n.id.startswith(STATION_ID) and (n.location or n.id not in listed)]
    nodes = [node for node in nodes if not node.id.startswith(STATION_ID)] + stations[:MAX_UNPLACED]
    hint = _("Type longitude and latitude, such as 127.02, 37.55 or 127°01′12″, 37°33′00″.")
    title = _("Location map")
    dialog = EntryDialog(parent, title, hint, _("Save the positions"), beside=(picture := ChartView()))
    picture.setMinimumSize(520, 440)
    shown = {node.id: ", ".join(f"{degrees:.9g}" for degrees in node.location or ()) for node in nodes}
    dialog.show_values({node.id: node.name for node in nodes}, shown)
    for key in listed.keys() & shown.keys():
        dialog.form.widgets[key].setPlaceholderText("" if shown[key] else _("From the station list"))

    def typed() -> Project | None:
        project = session.project
        for node in nodes:
            if (text := dialog.form.values[node.id]) == shown[node.id]:
                continue
            if (location := location_of(text)) is None and text:
                dialog.show_error(f"{node.name}: {hint}")
                return None
            project = project.with_node(project.node(node.id).but(location=location))
        dialog.error.hide()
        return project

    def show(chart: Chart) -> None:
        if is_open:
            picture.show_chart(chart)

    def redraw() -> None:
        if project := typed():
            session.prepare("positions", lambda work: location_map(project), show)

    def save() -> None:
        if project := typed():
            dialog.accept()
            session.edit(title, project)

    is_open = True
    dialog.form.edited.connect(redraw)
    dialog.saved.connect(save)
    redraw()
    dialog.exec()
    is_open = False
    dialog.deleteLater()
