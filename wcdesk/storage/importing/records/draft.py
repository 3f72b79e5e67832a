"""An import under review: its sheets, the answers so far, and what they would do to the project."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from wcdesk.model.mapping import Hint, Mapping, Mark, Source
from wcdesk.model.node import ROLE_NAMES, Node
from wcdesk.model.problem import Problem, Refusal
from wcdesk.model.project import Project
from wcdesk.model.quantities import quantity
from wcdesk.storage.importing.cells.grid import Grid
from wcdesk.storage.importing.layout.headings import unique_names
from wcdesk.storage.importing.layout.reading import Reading, SheetReading, read_sheet, reading_of
from wcdesk.storage.importing.layout.skips import ROUTINE, doubtful
from wcdesk.storage.importing.records.matching import (
    Assignment,
    guess_role,
    new_node,
    recall,
    remembered_hint,
    role_by_company,
)
from wcdesk.storage.importing.records.merge import Imported, apply


@dataclass(frozen=True)
class Draft:
    project: Project
    sheets: list[SheetReading]
    unread: list[Problem]
    """Files of a folder that could not be opened."""
    reading: Reading
    assignments: list[Assignment]
    outcome: Imported | Problem

    @property
    def problems(self) -> list[Problem]:
        """Those that deserve a look come first."""
        found = self.outcome.problems if isinstance(self.outcome, Imported) else []
        return sorted([*found, *self.reading.skipped], key=lambda problem: problem.code in ROUTINE)

    @property
    def needs_no_review(self) -> bool:
        """Every series is known, there are new days, and nothing has changed or gone wrong."""
        if isinstance(self.outcome, Problem) or self.outcome.changes or not any(self.outcome.added.values()):
            return False
        return all(map(self._known, self.assignments)) and not doubtful(self.problems)

    def _known(self, found: Assignment) -> bool:
        """Weather is downloaded under a new name each time. With one station, it can go nowhere else."""
        if found.certain or not found.remembered:
            return found.certain
        role = found.node.role if found.node else None
        if role is None:  # A column that was left out before, beside the ones that are wanted.
            return not quantity(guess_role(found.series) or "").is_flow
        return not quantity(role).is_flow and sum(node.role == role for node in self.project.nodes) == 1

    @property
    def nodes(self) -> list[Node]:
        """The project's, and those that this import would add."""
        nodes = (*self.project.nodes, *(found.node for found in self.assignments))
        return list({node.id: node for node in nodes if node}.values())

    def edited(self, sources: set[Source], edit: Callable[[Assignment], Assignment]) -> "Draft":
        assignments = [edit(found) if found.series.source in sources else found for found in self.assignments]
        return replace(
            self, assignments=assignments, outcome=_outcome(self.project, self.sheets, assignments)
        )

    def pointed(self, sources: set[Source], point: str | None) -> "Draft":
        """`point` is a node's id, a role for a new node each, or None to leave these series out."""
        nodes = {node.id: node for node in self.nodes}

        staying = {node.id for node in self.project.nodes}
        staying |= {a.node.id for a in self.assignments if a.node and a.series.source not in sources}
        names = [node.name for node in nodes.values() if node.id in staying]

        def edit(found: Assignment) -> Assignment:
            node = nodes.get(point or "")
            if point in ROLE_NAMES:
                node = new_node(found.series, point, names)
                names.append(node.name)
            return Assignment(found.series, node, found.unit, found.measure)

        return self.edited(sources, edit)

    def renamed(self, sources: set[Source], name: str) -> "Draft":
        """The new node of the first of these series, wherever it is assigned."""
        old = next((a.node for a in self.assignments if a.series.source in sources), None)
        if old is None or not name:
            return self
        node = old.but(
            name=unique_names([*(other.name for other in self.nodes if other.id != old.id), name])[-1]
        )
        sharing = {a.series.source for a in self.assignments if a.node and a.node.id == old.id}
        return self.edited(sharing, lambda found: replace(found, node=node))

    def hinted(self, index: int, hint: Hint) -> "Draft":
        """Read again with this hint for one sheet, and for its like of other months."""
        chosen, sheets = self.sheets[index], list(self.sheets)
        for at, sheet in enumerate(sheets):
            grids = sheet.grid, chosen.grid
            alike = len({(grid.family, grid.kinds.shape[1]) for grid in grids}) == 1
            if at == index:
                sheets[at] = read_sheet(sheet.grid, hint)
            elif alike and "skip" not in (hint.direction, sheet.hint.direction):
                sheets[at] = read_sheet(sheet.grid, hint.but(period=sheet.hint.period))
        return _drafted(self.project, sheets, self.unread, self.assignments)


def draft_of(project: Project, grids: Sequence[Grid], unread: list[Problem]) -> Draft:
    return _drafted(project, [read_sheet(grid, remembered_hint(project, grid)) for grid in grids], unread, [])


def _drafted(
    project: Project, sheets: list[SheetReading], unread: list[Problem], answers: list[Assignment]
) -> Draft:
    reading = reading_of(sheets, unread)
    answered = {answer.series.source: answer for answer in answers}
    names = [node.name for node in (*project.nodes, *(answer.node for answer in answers)) if node]
    assignments = []
    for found in recall(project, reading):
        if found.series.source in answered:
            found = replace(answered[found.series.source], series=found.series)
        elif (
            not found.node
            and not found.remembered
            and (role := guess_role(found.series) or role_by_company(found.series, reading.series))
        ):
            node = new_node(found.series, role, names)
            found, names = replace(found, node=node), [*names, node.name]
        assignments.append(found)
    return Draft(project, sheets, unread, reading, assignments, _outcome(project, sheets, assignments))


def _outcome(
    project: Project, sheets: list[SheetReading], assignments: list[Assignment]
) -> Imported | Problem:
    # A sheet that is left out has no series to carry that answer.
    families = {sheet.grid.family for sheet in sheets}
    left_out = {
        sheet.grid.family for sheet in sheets if sheet.hint.direction == "skip" and sheet.grid.family[1]
    }
    skip = Hint(direction="skip")
    mappings = [
        m for m in project.mappings if m.hint != skip or (m.source.file, m.source.sheet) not in families
    ]
    mappings += [
        Mapping(source=Source(heading="", file=f, sheet=s), node=None, hint=skip) for f, s in sorted(left_out)
    ]
    try:
        return apply(project.but(mappings=tuple(mappings)), assignments)
    except Refusal as refused:
        return refused.problem


def marks_of(sheet: SheetReading) -> np.ndarray:
    """The `Mark` of each cell."""
    marks = np.zeros(sheet.grid.kinds.shape, np.int8)
    for table in sheet.tables:
        layout = table.layout
        own = marks.T if layout.grid.across else marks
        own[np.ix_(layout.lines, [*layout.axis.columns, *table.keys, *table.columns])] = Mark.NAME
        own[np.ix_(layout.time_lines, table.columns)] = Mark.DATE
        for columns, mark in (
            (layout.axis.columns, Mark.DATE),
            (table.keys, Mark.NAME),
            (table.columns, Mark.VALUE),
        ):
            own[table.rows[:, None], columns] = mark
    return marks
