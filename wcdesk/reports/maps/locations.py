"""Where the project's plants, supplies, gauges and stations are."""

import numpy as np

from wcdesk.analysis.maps import geography
from wcdesk.analysis.maps.readings import sites_of
from wcdesk.model.language import _
from wcdesk.model.node import ROLE_NAMES, Role
from wcdesk.model.project import Project
from wcdesk.model.studies.maps import DEGREES
from wcdesk.reports.document.blocks import Chart, Ink, Layer, Line, Points

INKS: dict[Role, Ink] = {
    "discharge": "alert",
    "supply": "second",
    "rain": "estimate",
    "temperature": "fourth",
    "station": "faint",
}


def location_map(project: Project) -> Chart:
    """With a line from each plant to the gauge that gives its rain."""
    sites = {key: site for key, site in sites_of(project, project.nodes).items() if site.system}
    if not sites:
        return Chart(_("No point has a position yet."), [], map=True)
    places = geography.places_of(list(sites.values()))
    at = dict(zip(sites, places.xy, strict=True))
    layers: list[Layer] = []
    if (outline := project.maps.boundary) and outline.in_degrees:
        x, y = geography.transformed(np.array([outline.x, outline.y]), DEGREES, places.system)
        layers.append(Line(x, y, ink="faint"))
    pairs = [(plant, project.rain_of(plant)) for plant in project.included("discharge")]
    links = [(at[a.id], at[b.id], np.full(2, np.nan)) for a, b in pairs if b and a.id in at and b.id in at]
    if links:
        x, y = np.reshape(links, (-1, 2)).T
        layers.append(Line(x, y, _("A plant's rain gauge"), "rain"))
    for role, ink in INKS.items():
        if nodes := [node for node in project.nodes if node.role == role and node.id in at]:
            x, y = np.transpose([at[node.id] for node in nodes])
            layers.append(Points(x, y, _(ROLE_NAMES[role]), ink, [node.name for node in nodes]))
    return Chart("", layers, map=True)
