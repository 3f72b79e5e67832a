"""One quantity at every place in the project that measures it and has a position."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

import numpy as np

from wcdesk.analysis.maps.geography import places_of
from wcdesk.model.language import N_
from wcdesk.model.node import Node
from wcdesk.model.problem import Problem, problem, refusal
from wcdesk.model.project import Project
from wcdesk.model.quantities import QUANTITIES, quantity
from wcdesk.model.staleness import digest_of
from wcdesk.model.studies.maps import DEGREES, KRIGED_ID, STATION_ID, MapSettings, Places, Site
from wcdesk.model.value import Floats

MAX_STATIONS = 2000
MIN_PLACES = 3
STRAY = 20
"""So many times the median distance from the middle of the stations."""


@dataclass(frozen=True)
class Readings:
    quantity: str
    names: tuple[str, ...]
    stations: Places
    days: tuple[date, ...]
    """In order; empty for a survey without dates."""
    values: Floats
    """A row for each day, or one row; a column for each station."""
    never_negative: bool = False

    def on(self, day: date | None) -> Floats:
        if not self.days:
            return self.values[0]
        return self.values[self.days.index(day)] if day in self.days else np.full(len(self.names), np.nan)


def sites_of(project: Project, nodes: Iterable[Node]) -> dict[str, Site]:
    """By node id: the position that was typed, or else a station list's, found by name or by number."""
    listed = {site.alias: site for site in project.maps.sites.values() if site.alias} | project.maps.sites
    found = {}
    for node in nodes:
        numbered = re.fullmatch(r"(.+?) ?\((\d+)\)", node.name)
        names = node.id.removeprefix(STATION_ID), node.name, *(numbered.groups()[::-1] if numbered else ())
        if node.location:
            found[node.id] = Site(x=node.location[0], y=node.location[1], system=DEGREES)
        elif site := next((listed[name] for name in names if name in listed), None):
            found[node.id] = site
    return found


def _measuring(project: Project, key: str) -> list[Node]:
    return [node for node in project.holding(key) if not node.id.startswith(KRIGED_ID)]


def mappable(project: Project) -> list[str]:
    """What stations measure, with rain first; the surveys; and what other placed points do, except flows."""
    nodes = [node for node in project.nodes if node.included and not node.id.startswith(KRIGED_ID)]
    stations = [key for node in nodes if node.id.startswith(STATION_ID) for key in node.records]
    sites = sites_of(project, nodes)
    placed = Counter(key for node in nodes if node.id in sites for key in node.records)
    others = [key for key, count in placed.items() if count >= MIN_PLACES and not quantity(key).is_flow]
    stations, others = (sorted(keys, key=lambda key: key != "rain") for keys in (stations, others))
    return list(dict.fromkeys([*stations, *project.maps.surveys, *others]))


def mapped_quantity(project: Project) -> str:
    offered, chosen = mappable(project), project.maps.settings.quantity
    return chosen if chosen in offered or not offered else offered[0]


def map_digest(project: Project, settings: MapSettings | None = None) -> str:
    study, key = project.maps, mapped_quantity(project)
    nodes, plants = _measuring(project, key), project.included("discharge")
    records = [node.record(key) for node in nodes]
    # Joined first, which for a national network is many times quicker.
    values = np.concatenate([[], *(record.raw.values for record in records)])
    spans = " ".join(
        f"{node.name} {r.raw.start} {len(r.raw)}" for node, r in zip(nodes, records, strict=True)
    )
    decisions = {node.id: r.decisions for node, r in zip(nodes, records, strict=True) if r.corrections}
    sites = [*sites_of(project, [*nodes, *plants]).values(), *study.sites.values()]
    positions = np.array([(site.x, site.y, site.elevation) for site in sites], float)
    survey = study.surveys.get(key, {})
    return digest_of(
        (key, values, spans, decisions, " ".join(survey), np.array(list(survey.values()))),
        (positions, " ".join(site.system for site in sites), study.boundary, study.terrain),
        ((settings or study.settings).but(quantity=""), [plant.name for plant in plants]),
    )


def readings_of(project: Project, key: str) -> tuple[Readings, list[Problem]]:
    """Stations at one place are averaged. Impossible readings, such as the code -99, are left out."""
    nodes, survey = _measuring(project, key), project.maps.surveys.get(key, {})
    if nodes:
        series = [node.record(key).series for node in nodes]
        start, end = min(node.record(key).raw.start for node in nodes), max(each.end for each in series)
        values = np.array([each.window(start, (end - start).days + 1) for each in series]).T
    else:
        nodes = [Node(id=STATION_ID + name, name=name, role="station") for name in survey]
        start, values = None, np.array([list(survey.values())])
    sites, problems = _placed(project, nodes)
    values = values[:, [node.id in sites for node in nodes]]
    places = places_of(list(sites.values()))
    spots: dict[tuple[float, ...], list[int]] = {}
    for index, spot in enumerate(places.xy.round().tolist()):
        spots.setdefault(tuple(spot), []).append(index)
    labels = [node.name for node in nodes if node.id in sites]
    names = tuple(" / ".join(dict.fromkeys(labels[index] for index in spot)) for spot in spots.values())

    floor = project.maps.settings.never_negative
    valid = quantity(key).valid(np.where(values < 0, np.nan, values) if floor else values)
    if count := int(np.isnan(valid).sum() - np.isnan(values).sum()):
        message = N_("{count} impossible values, such as negative rain, were taken as not measured.")
        problems.append(problem("map-impossible", message, count=count))
    values = valid[:, [spot[0] for spot in spots.values()]]
    for column, spot in enumerate(spots.values()):
        if len(spot) > 1:
            values[:, column] = np.ma.masked_invalid(valid[:, spot]).mean(axis=1).filled(np.nan)
    if floor is None:
        floor = QUANTITIES[key].low >= 0 if key in QUANTITIES else not (values < 0).any()

    rows = np.flatnonzero(~np.isnan(values).all(axis=1)) if start else np.zeros(1, int)
    days = tuple((np.datetime64(start) + rows).tolist()) if start else ()
    stations = places.only(np.array([spot[0] for spot in spots.values()]))
    away = np.hypot(*(stations.xy - np.median(stations.xy, axis=0)).T)
    shared = [name for name, spot in zip(names, spots.values(), strict=True) if len(spot) > 1]
    problems += _naming("map-same-place", N_("Stations at one place were averaged: {stations}"), shared)
    strays = [names[index] for index in np.flatnonzero(away > STRAY * np.median(away))]
    message = N_("These stations lie very far from the rest. Check their positions: {stations}")
    problems += _naming("map-stray", message, strays)
    return Readings(key, names, stations, days, values[rows], floor), problems


def _placed(project: Project, nodes: list[Node]) -> tuple[dict[str, Site], list[Problem]]:
    """Metres in an unnamed system cannot be set beside anything else, so the larger group is kept."""
    sites = sites_of(project, nodes)
    named = {key: site for key, site in sites.items() if site.system}
    sites = named if 2 * len(named) >= len(sites) else {k: s for k, s in sites.items() if not s.system}
    if not sites:
        message = N_("No station has a position. Import a station list with longitude and latitude.")
        raise refusal("map-no-positions", message)
    if len(sites) > MAX_STATIONS:
        message = N_("At most {most} stations can be mapped.")
        raise refusal("map-many-stations", message, most=f"{MAX_STATIONS:,}")
    message = N_(
        "Left out, as their position or coordinate system is unknown: {stations}. Import a station "
        "list, or type their positions."
    )
    return sites, _naming("map-no-site", message, [node.name for node in nodes if node.id not in sites])


def _naming(code: str, message: str, names: list[str]) -> list[Problem]:
    more = f" (+{len(names) - 5:,})" if names[5:] else ""
    return [problem(code, message, stations=", ".join(names[:5]) + more)] if names else []
