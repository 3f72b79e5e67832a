"""Which node each series belongs to: as remembered, as named, or as its heading suggests."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from wcdesk.model.language import N_
from wcdesk.model.mapping import Hint, Mapping, Measure, Source
from wcdesk.model.node import Node, Role
from wcdesk.model.problem import refusal
from wcdesk.model.project import Project
from wcdesk.storage.importing.cells.grid import Grid
from wcdesk.storage.importing.cells.units import cubic_metres
from wcdesk.storage.importing.cells.words import bare, first_few, folded, is_summary, near_names
from wcdesk.storage.importing.layout.headings import unique_names
from wcdesk.storage.importing.layout.reading import Reading
from wcdesk.storage.importing.layout.series import Series
from wcdesk.storage.importing.records.conversion import LastReadings

_ROLE_WORDS: tuple[tuple[Role | None, str], ...] = (
    (
        None,
        r"우수토실|월류|바이패스|bypass|overflow|슬러지|반송|시설용량|capacity|최[고저대소다]|수온|이슬점|지면|지중|계속시간",
    ),
    (None, r"탁도|수위|압력|수질|농도|플래그|(?<![a-z])(?:ph|bod|cod|toc|ss|t-?[np])(?![a-z])"),
    ("rain", r"강[수우]량?|우량|(?<![a-z])rain|precip"),
    ("temperature", r"기온|temp"),
    ("discharge", r"방류|effluent|discharge|outflow"),
    ("supply", r"공급|급수|송수|배수량|정수(?![장지])|상수|supply|usage"),
)
_INFLOW = "유입|취수|influent|inflow|intake"
_ANY_PLANTS = re.compile(r"(?:일|평균|일평균|실제|정수|하수)?(?:.{1,2}량|기온)|flow")
"""A heading that says what is measured and not where."""


@dataclass(frozen=True)
class Assignment:
    series: Series
    node: Node | None
    """A node of the project or a new one; None leaves the series out."""
    unit: str | None = None
    measure: Measure | None = None
    remembered: Mapping | None = None

    @property
    def last_readings(self) -> LastReadings:
        return self.remembered.last_readings if self.remembered else ()

    @property
    def certain(self) -> bool:
        """Whether the user has answered for this very series before."""
        return self.remembered is not None and self.remembered.source == self.series.source


def guess_role(series: Series) -> Role | None:
    """None for sewage influent too: 유입량 means opposite things at a water plant and at a sewage plant."""
    source = series.source
    if (
        series.step in ("month", "year")
        or series.is_blank
        or any(map(is_summary, (source.heading, source.facility)))
    ):
        return None
    own = folded(source.heading + source.facility)
    around = "" if "유입" in own else folded(source.title + source.sheet)
    for words in (folded(source.heading), own, around):
        for role, pattern in _ROLE_WORDS:
            if re.search(pattern, words):
                is_flow = role in ("supply", "discharge")
                return None if is_flow and series.unit and not cubic_metres(series.unit) else role
    # A file named for a flow, whose columns are named only for their plants.
    named = {role for role, pattern in _ROLE_WORDS if re.search(pattern, folded(source.file))}
    inflow = re.search(_INFLOW, own + around + folded(source.file))
    if named in ({"supply"}, {"discharge"}) and cubic_metres(series.unit) and not inflow:
        return named.pop()
    return None


def role_by_company(series: Series, others: Iterable[Series]) -> Role | None:
    """A workbook with one form for each plant often says on only one of them what the flow is."""
    source = series.source
    words = folded(source.heading + source.facility + source.title + source.sheet)
    telling = "|".join([_INFLOW, *(pattern for _role, pattern in _ROLE_WORDS)])
    if source.heading or series.is_blank or not cubic_metres(series.unit) or re.search(telling, words):
        return None
    if any(map(is_summary, (source.facility, source.title, source.sheet))):
        return None
    form = "", source.file, series.unit, series.step
    alike = (s for s in others if (s.source.heading, s.source.file, s.unit, s.step) == form)
    roles = {role for other in alike if other.source.sheet != source.sheet and (role := guess_role(other))}
    return roles.pop() if len(roles) == 1 else None


def remembered_hint(project: Project, grid: Grid) -> Hint:
    known = (m.hint for m in reversed(project.mappings) if (m.source.file, m.source.sheet) == grid.family)
    return next(known, Hint())


def new_node(series: Series, role: Role, taken: Iterable[str]) -> Node:
    """Named after the series, and after its plant where the heading says only what is measured."""
    source, name = series.source, _unitless(series)
    owner = source.facility or source.sheet or source.title or source.file
    if owner not in name and _ANY_PLANTS.fullmatch(bare(name)):
        name = f"{owner} {name}"
    return Node(name=unique_names([*taken, name])[-1], role=role)


def _unitless(series: Series) -> str:
    flow_unit = series.unit.replace("/", ")/", 1)
    return (
        series.name.replace(f"({series.unit})", "").replace(f"({flow_unit}", "").strip()
        if series.unit
        else series.name
    )


def _likeness(known: Source, source: Source) -> int:
    """0 for another series. Files get renamed, but a different title or sheet is a different plant."""
    pairs = [(known.title, source.title), (known.sheet, source.sheet)]
    if known.facility != source.facility or any(a and b and a != b for a, b in pairs if not source.facility):
        return 0
    return 1 + sum(a == b for a, b in [*pairs, (known.file, source.file)])


def only_heading_agrees(known: Source, source: Source) -> bool:
    """Whether a plain table under another file name might as well be another plant's."""
    named = source.facility or any((source.title and known.title, source.sheet and known.sheet))
    renamed = folded(known.file) not in folded(source.file)
    return renamed and not named and bool(_ANY_PLANTS.fullmatch(bare(source.heading)))


def recall(project: Project, reading: Reading) -> list[Assignment]:
    """One for each series, with the node that is remembered for it or that has its name."""
    nodes = {node.id: node for node in project.nodes}
    names = {node.name: node for node in project.nodes}
    by_heading: dict[str, list[Mapping]] = {}
    for mapping in project.mappings:
        if mapping.node is None or mapping.node in nodes:
            by_heading.setdefault(folded(mapping.source.heading), []).append(mapping)
    assignments = []
    for series in reading.series:
        alike = [
            (_likeness(m.source, series.source), m) for m in by_heading.get(folded(series.source.heading), [])
        ]
        most = max((likeness for likeness, _mapping in alike), default=0)
        best = [mapping for likeness, mapping in alike if likeness == most > 0]
        if len({mapping.node for mapping in best}) == 1:
            known = best[-1]
            assignments.append(
                Assignment(series, nodes.get(known.node or ""), known.unit, known.measure, known)
            )
        else:
            assignments.append(
                Assignment(series, None if alike else names.get(series.name) or names.get(_unitless(series)))
            )
    # A series that merely resembles one which is here in person is another plant's.
    present = {a.node.id: a.series for a in assignments if a.certain and a.node}
    return [
        Assignment(a.series, None)
        if a.node and not a.certain and a.node.id in present and present[a.node.id].contradicts(a.series)
        else a
        for a in assignments
    ]


def with_names(project: Project, assignments: list[Assignment], roles: dict[str, Role]) -> list[Assignment]:
    """With the series named in `roles` first, each assigned to the node of that name."""
    named = []
    for name, role in roles.items():
        node = next((node for node in project.nodes if node.name == name), Node(name=name, role=role))
        for found in _called(name, assignments):
            as_before = found.certain and found.node is not None and found.node.id == node.id
            named.append(
                replace(found if as_before else Assignment(found.series, None), node=node.but(role=role))
            )
    taken = {assignment.series for assignment in named}
    return named + [assignment for assignment in assignments if assignment.series not in taken]


def _called(name: str, assignments: list[Assignment]) -> list[Assignment]:
    """The series of that name, or the parts of one that is spread over files with unrelated names."""
    tests = (
        lambda s: s.name == name,
        lambda s: s.source.heading == name,
        lambda s: folded(name) in (folded(s.name), folded(s.source.heading)),
        lambda s: folded(name) in (bare(s.name), bare(s.source.heading), folded(s.source.facility)),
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
