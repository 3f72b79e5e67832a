"""Where a series that is new to the project should go: to the point of its place, which may be a new one."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from wcdesk.model.node import ROLE_NAMES, Node, Role
from wcdesk.model.project import Project
from wcdesk.model.quantities import QUANTITIES, quantity
from wcdesk.model.studies.maps import STATION_ID
from wcdesk.storage.importing.cells.units import cubic_metres
from wcdesk.storage.importing.cells.words import is_summary
from wcdesk.storage.importing.layout.headings import unique_names
from wcdesk.storage.importing.layout.series import Series
from wcdesk.storage.importing.records.kinds import DAILY, LABORATORY
from wcdesk.storage.importing.records.matching import Assignment, by_place
from wcdesk.storage.importing.records.merge import Key
from wcdesk.storage.importing.records.naming import measured_as, place_in, place_of, quantity_of, without_unit

ROLES: dict[str, Role] = {role: role for role in ROLE_NAMES if role in QUANTITIES}


def _names(series: Series, role: Role) -> list[str]:
    """A plant or a gauge goes by its place. Weather beside a plant's figures says what it is, too."""
    place, heading = place_of(series), without_unit(series.source.heading)
    named_in_heading = place_in(heading) and not series.source.facility
    full = heading if named_in_heading or place in heading else f"{place} {heading}".strip()
    if named_in_heading and quantity_of(series) not in QUANTITIES:
        return [full]
    measured = quantity(role)
    by_place = (
        measured.is_flow or role == "station" or (series.source.facility and measured.over_time == "sum")
    )
    return list(filter(None, [place if by_place else "", full, series.name]))


def new_node(series: Series, role: Role, taken: Collection[str]) -> Node:
    names = _names(series, role)
    free = next((name for name in names if name not in taken), None)
    return Node(name=free or unique_names([*taken, names[0]])[-1], role=role)


def likely_quantity(series: Series, others: Sequence[Series]) -> str:
    """A workbook with one form for each plant often says on only one of them what the flow is."""
    key, source = quantity_of(series, others), series.source
    if key in QUANTITIES or source.heading or not cubic_metres(series.unit):
        return key
    if any(map(is_summary, (source.facility, source.title, source.sheet))):
        return key
    form = "", source.file, series.unit, series.step
    alike = [s for s in others if (s.source.heading, s.source.file, s.unit, s.step) == form]
    said = {quantity_of(other) for other in alike if other.source.sheet != source.sheet} & set(ROLES)
    return said.pop() if len(said) == 1 else key


class _Places:
    """The nodes so far, and which series feeds which of their records."""

    def __init__(self, project: Project, assignments: Sequence[Assignment]) -> None:
        fed = [found for found in assignments if found.node]
        self.named = {node.name: node for node in (*project.nodes, *(a.node for a in fed)) if node}
        self.places = by_place(self.named.values())
        self.feeding = {found.key: found.series for found in fed}
        # A plant may have been given any name, but its file's other columns are of the same place.
        self.plants = {
            place_of(a.series): a.node for a in reversed(fed) if a.node and a.node.role == "discharge"
        }

    def is_free(self, node: Node, key: str, series: Series) -> bool:
        rival = self.feeding.get(Key.of(node, key))
        return rival is None or not (
            rival.contradicts(series) or (rival.file, rival.sheet) == (series.file, series.sheet)
        )

    def _only(self, name: str, roles: Collection[Role]) -> Node | None:
        nodes = [node for node in self.places.get(name, []) if node.role in roles]
        return next((node for node in nodes if node.name == name or len(nodes) == 1), None)

    def host(self, place: str) -> Node | None:
        return self.plants.get(place) or self._only(place, ("discharge", "station"))

    def of_role(self, series: Series, role: Role) -> Node | None:
        nodes = filter(None, (self._only(name, [role]) for name in _names(series, role)))
        return next((node for node in nodes if self.is_free(node, role, series)), None)

    def give(self, series: Series, node: Node, key: str, place: str) -> Assignment:
        if node.name not in self.named:
            self.places.setdefault(node.name, []).append(node)
        self.named[node.name], self.feeding[Key.of(node, key)] = node, series
        if node.role == "discharge":
            self.plants.setdefault(place, node)
        return Assignment(series, node, Key.of(node, key).quantity)


def proposed(
    project: Project, assignments: list[Assignment], kind_of: Callable[[Series], str], creating: bool
) -> list[Assignment]:
    """Unless `creating`, daily records go only to points that are there already."""
    every = [found.series for found in assignments]
    unknown = {
        found.series: likely_quantity(found.series, every)
        for found in assignments
        if not (
            found.node or found.remembered or found.series.is_blank or found.series.step in ("month", "year")
        )
    }
    if not unknown:
        return assignments
    places, order = _Places(project, assignments), list(QUANTITIES)
    # Beside laboratory results that the table knows, those that it does not are wanted too.
    logs = {
        (series.file, series.sheet)
        for series, key in unknown.items()
        if key in QUANTITIES and QUANTITIES[key].sampled
    }

    def is_sample(series: Series) -> bool:
        return not measured_as(series, unknown[series]).is_flow and bool(places.host(place_of(series)))

    found: dict[Series, Assignment | None] = {}
    # Plants first, so that the rest can join them.
    for series, key in sorted(unknown.items(), key=lambda item: [*order, item[1]].index(item[1])):
        kind = kind_of(series)
        if kind == LABORATORY:
            found[series] = _in_laboratory_log(places, series, key)
        elif (
            key in QUANTITIES or kind != DAILY or ((series.file, series.sheet) in logs and is_sample(series))
        ):
            found[series] = _in_daily_records(places, series, key, creating or kind != DAILY)
    return [found.get(each.series) or each for each in assignments]


def _in_daily_records(places: _Places, series: Series, key: str, creating: bool) -> Assignment | None:
    place = place_of(series)
    host = places.host(place)
    if host and host.id.startswith(STATION_ID) and quantity(key).is_flow:
        host = None  # A mapped station only shares its name with this plant.
    if key in ROLES and not (host and host.role == "station"):
        node = places.of_role(series, ROLES[key]) or (
            new_node(series, ROLES[key], places.named) if creating else None
        )
        return places.give(series, node, key, place) if node else None
    if host is None and creating:
        host = new_node(series, "discharge" if key in QUANTITIES else "station", places.named)
    return places.give(series, host, key, place) if host and places.is_free(host, key, series) else None


def _in_laboratory_log(places: _Places, series: Series, key: str) -> Assignment:
    """Every column is its plant's, and a heading names a plant only if that one is known."""
    if key not in QUANTITIES:  # Unless it says otherwise, such a log is of the sewage that arrives.
        key = quantity_of(replace(series, source=series.source.but(title="하수 유입")))
    place, unheaded = place_of(series), replace(series, source=series.source.but(heading=""))
    if not places.host(place):
        place = place_of(unheaded)
    host = places.host(place)
    plants = [node for node in places.named.values() if node.role == "discharge"]
    if host is None and len(plants) == 1 and not series.source.facility and not place:
        host = plants[0]
    if host is None:
        name = place or series.source.file or series.name
        host = Node(name=unique_names([*places.named, name])[-1], role="discharge")
    key = key if places.is_free(host, key, series) else series.source.heading or series.name
    return places.give(series, host, key, place)
