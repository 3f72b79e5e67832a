"""Which record each series belongs to: as remembered, as named, or as its heading and title suggest."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from wcdesk.model.imports import OWN
from wcdesk.model.language import N_
from wcdesk.model.mapping import Mapping, Measure, Source
from wcdesk.model.node import Node, Role
from wcdesk.model.problem import refusal
from wcdesk.model.project import Project
from wcdesk.model.studies.maps import STATION_ID
from wcdesk.storage.importing.cells.stamps import undated
from wcdesk.storage.importing.cells.words import bare, first_few, folded, near_names
from wcdesk.storage.importing.layout.joining import grouped
from wcdesk.storage.importing.layout.series import Series
from wcdesk.storage.importing.records.merge import Key
from wcdesk.storage.importing.records.naming import place_in, place_of, quantity_of, without_unit


@dataclass(frozen=True)
class Assignment:
    series: Series
    node: Node | None
    """A node of the project or a new one; None leaves the series out."""
    quantity: str = OWN
    unit: str | None = None
    measure: Measure | None = None
    remembered: Mapping | None = None

    @cached_property
    def key(self) -> Key:
        assert self.node
        return Key.of(self.node, self.quantity)

    @property
    def measured(self) -> str:
        assert self.node
        return self.quantity or self.node.role

    @property
    def certain(self) -> bool:
        """Whether the user has answered for this very series before."""
        return self.remembered is not None and self.remembered.source in _sources(self.series)

    @cached_property
    def unfamiliar(self) -> bool:
        """Whether it is a plain table under another file name, which might as well be another plant's."""
        if self.remembered is None or self.certain:
            return False
        known, source = self.remembered.source, self.series.source
        named = source.facility or (source.title and known.title) or (source.sheet and known.sheet)
        return not (named or folded(known.file) in folded(source.file) or place_in(source.heading))

    @cached_property
    def mapping(self) -> Mapping:
        return Mapping(
            source=self.series.source,
            node=self.node and self.node.id,
            quantity=self.key.quantity if self.node else OWN,
            unit=self.unit,
            measure=self.measure,
            hint=self.series.hint.but(period=""),
        )


def by_place(nodes: Iterable[Node]) -> dict[str, list[Node]]:
    """Under its name, and under the place in its name: 라온처리장 is also 라온."""
    found: dict[str, list[Node]] = {}
    for node in nodes:
        for name in {node.name, place_in(node.name)} - {""}:
            found.setdefault(name, []).append(node)
    return found


def _sources(series: Series) -> Iterator[Source]:
    """Series that share a source are told apart by a longer heading, but only when they come together."""
    yield series.source
    alone = series.pieces[0]
    for owner in filter(None, (alone.source.title, undated(alone.folder))):
        yield alone.source.but(heading=f"{owner} / {alone.name}")
    yield alone.source


def _likeness(known: Source, source: Source) -> int:
    """0 for another series. Files get renamed, but a different title or sheet is a different plant."""
    pairs = [(known.title, source.title), (known.sheet, source.sheet)]
    if known.facility != source.facility or any(a and b and a != b for a, b in pairs if not source.facility):
        return 0
    alike = sum(a == b for a, b in [*pairs, (known.file, source.file)])
    return 1 + alike + bool(known.file and folded(known.file) in folded(source.file))


def recall(project: Project, series: Sequence[Series]) -> list[Assignment]:
    """One for each series, with the node that is remembered for it or that has its name."""
    nodes, names = project.by_id, {n.name: n for n in project.nodes if not n.id.startswith(STATION_ID)}
    places = by_place(node for node in project.nodes if node.quantity.is_flow)
    usable = {m.source: m for m in project.mappings if m.node is None or m.node in nodes}
    by_heading = grouped(usable.values(), lambda mapping: folded(mapping.source.heading))

    def recalled(each: Series) -> Assignment:
        source = next((s for s in _sources(each) if folded(s.heading) in by_heading), None)
        if source is None:
            return Assignment(each, names.get(each.name) or names.get(without_unit(each.name)))
        candidates = [usable[source]] if source in usable else by_heading[folded(source.heading)]
        alike = [(_likeness(mapping.source, source), mapping) for mapping in candidates]
        most = max(likeness for likeness, _mapping in alike)
        best = [mapping for likeness, mapping in alike if likeness == most > 0]
        if len({(mapping.node, mapping.quantity) for mapping in best}) != 1:
            return Assignment(each, None)
        known = best[-1]
        found = Assignment(
            each, nodes.get(known.node or ""), known.quantity, known.unit, known.measure, known
        )
        # A file that is named for another of the project's plants is that plant's.
        named = places.get(place_of(each), []) if found.node and found.unfamiliar else []
        return Assignment(each, None) if named and all(node is not found.node for node in named) else found

    assignments = [recalled(each) for each in series]
    # A series that merely resembles one which is here in person is another plant's.
    present = {a.key: a.series for a in assignments if a.certain and a.node}
    return [
        Assignment(a.series, None)
        if a.node and a.key in present and a.unfamiliar and present[a.key].contradicts(a.series)
        else a
        for a in assignments
    ]


def with_names(project: Project, assignments: list[Assignment], roles: dict[str, Role]) -> list[Assignment]:
    """With the series named in `roles` first, each assigned to the node of that name."""
    named = []
    for name, role in roles.items():
        node = next((node for node in project.nodes if node.name == name), Node(name=name, role=role))
        for found in _called(name, role, assignments):
            as_before = found.certain and found.node is not None and found.key == Key(node.id)
            named.append(
                replace(found if as_before else Assignment(found.series, None), node=node.but(role=role))
            )
    taken = {assignment.series for assignment in named}
    return named + [assignment for assignment in assignments if assignment.series not in taken]


def _called(name: str, role: Role, assignments: list[Assignment]) -> list[Assignment]:
    """The series of that name or place, or the parts of one that is spread over unrelated files."""
    tests = (
        lambda s: s.name == name,
        lambda s: s.source.heading == name,
        lambda s: folded(name) in (folded(s.name), folded(s.source.heading)),
        lambda s: folded(name) in (bare(s.name), bare(s.source.heading)),
        lambda s: folded(name) in (folded(place_of(s)), folded(s.source.facility)) and quantity_of(s) == role,
        lambda s: folded(name) == folded(s.source.facility),
    )
    found = next(filter(None, ([a for a in assignments if test(a.series)] for test in tests)), [])
    names = [assignment.series.name for assignment in found or assignments]
    if not found:
        message = N_("No column or series is named {name}. Check the spelling; the nearest are: {names}")
        raise refusal("unknown-name", message, name=name, names=near_names(name, names))
    sources = [assignment.series.source for assignment in found]
    if len({(folded(source.heading), source.facility, source.sheet) for source in sources}) > 1:
        message = N_("Several series fit the name {name}. Choose one of these: {names}")
        raise refusal("ambiguous-name", message, name=name, names=first_few(names))
    return found
