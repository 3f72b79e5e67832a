"""An import under review: its sheets, the answers so far, and what they would do to the project."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from wcdesk.model.imports import OWN
from wcdesk.model.mapping import Mark, Source
from wcdesk.model.node import ROLE_NAMES, Node
from wcdesk.model.problem import Problem, Refusal
from wcdesk.model.project import Project
from wcdesk.model.quantities import quantity
from wcdesk.storage.importing.cells.grid import Grid
from wcdesk.storage.importing.layout.headings import unique_names
from wcdesk.storage.importing.layout.skips import ROUTINE
from wcdesk.storage.importing.records.arrival import Imported, assigned, taken, unseen
from wcdesk.storage.importing.records.delivery import Delivered, delivered
from wcdesk.storage.importing.records.inbox import Inbox
from wcdesk.storage.importing.records.kind import Sheet
from wcdesk.storage.importing.records.kinds import KINDS
from wcdesk.storage.importing.records.matching import Assignment, recall
from wcdesk.storage.importing.records.naming import quantity_of
from wcdesk.storage.importing.records.proposing import ROLES, new_node


@dataclass(frozen=True)
class Draft:
    project: Project
    done: Delivered
    assignments: list[Assignment]
    outcome: Imported | Problem

    @property
    def sheets(self) -> list[Sheet]:
        return [sheet for file in self.done.inbox.files for sheet in file.sheets]

    @property
    def problems(self) -> list[Problem]:
        """Those that deserve a look come first."""
        found = self.outcome.problems if isinstance(self.outcome, Imported) else []
        return sorted([*found, *self.done.reading.skipped], key=lambda problem: problem.code in ROUTINE)

    @property
    def needs_no_review(self) -> bool:
        """Every sheet and series is known, and nothing has changed, been held or newly gone wrong."""
        outcome = self.outcome
        if isinstance(outcome, Problem) or outcome.held or unseen(self.project, self.problems):
            return False
        # A form for the whole month has zeros for the days to come, and filling those in changes nothing.
        if outcome.changed > sum(change.old == 0 for change in outcome.changes):
            return False
        usual = {(habit.family, habit.kind) for habit in self.project.habits}
        if any((sheet.grid.family, sheet.kind) not in usual for sheet in self.done.deliveries):
            return False
        return bool(outcome.added or self.done.inbox.taken_before) and all(map(self._known, self.assignments))

    def _known(self, found: Assignment) -> bool:
        """Weather is downloaded under a new name each time. With one station, it can go nowhere else."""
        if found.certain or not found.remembered:
            return found.certain
        if found.node is None:  # A column that was left out before, beside the ones that are wanted.
            return not quantity(quantity_of(found.series)).is_flow
        if not (found.unfamiliar or found.series.file == ""):
            return True
        return not quantity(found.measured).is_flow and len(self.project.holding(found.measured)) == 1

    @property
    def nodes(self) -> list[Node]:
        """The project's, and those that this import would add."""
        nodes = (*self.done.project.nodes, *(found.node for found in self.assignments))
        return list({node.id: node for node in nodes if node}.values())

    def edited(self, sources: set[Source], edit: Callable[[Assignment], Assignment]) -> "Draft":
        assignments = [edit(found) if found.series.source in sources else found for found in self.assignments]
        return _drafted(self.project, self.done, assignments)

    def pointed(self, sources: set[Source], point: str | None) -> "Draft":
        """`point` is a node's id, a role for a new node each, or None to leave these series out."""
        nodes = {node.id: node for node in self.nodes}
        staying = {node.id for node in self.project.nodes}
        staying |= {a.node.id for a in self.assignments if a.node and a.series.source not in sources}
        names = [node.name for node in nodes.values() if node.id in staying]
        every = [found.series for found in self.assignments]

        def edit(found: Assignment) -> Assignment:
            node, key = nodes.get(point or ""), quantity_of(found.series, every)
            if point in ROLE_NAMES:
                node = new_node(found.series, point, names)
                names.append(node.name)
            # A point is chosen for its own quantity, unless the series is plainly one of the others.
            other = node and (
                node.role == "station" or (point in nodes and key not in ROLES and quantity(key).unit)
            )
            return Assignment(found.series, node, key if other else OWN, found.unit, found.measure)

        return self.edited(sources, edit)

    def renamed(self, sources: set[Source], name: str) -> "Draft":
        """The new node of the first of these series, wherever it is assigned."""
        old = next((a.node for a in self.assignments if a.series.source in sources), None)
        if old is None or not name:
            return self
        names = [other.name for other in self.nodes if other.id != old.id]
        node = old.but(name=unique_names([*names, name])[-1])
        sharing = {a.series.source for a in self.assignments if a.node and a.node.id == old.id}
        return self.edited(sharing, lambda found: replace(found, node=node))

    def with_sheet(self, index: int, edit: Callable[[Sheet], Sheet]) -> "Draft":
        """Read again with this change to one sheet, and to its like of other months."""
        old = self.sheets[index]
        new = edit(old)

        def follow(sheet: Sheet) -> Sheet:
            alike = len({(each.grid.family, each.grid.kinds.shape[1]) for each in (sheet, old)}) == 1
            if sheet is old or not alike or "skip" in (new.hint.direction, sheet.hint.direction):
                return new if sheet is old else sheet
            return sheet.but(hint=new.hint.but(period=sheet.hint.period), kind=new.kind, answers=new.answers)

        inbox = self.done.inbox
        files = [replace(file, sheets=list(map(follow, file.sheets))) for file in inbox.files]
        answers = self.assignments if new.kind == old.kind else []
        return draft_of(self.project, replace(inbox, files=files), answers)


def draft_of(project: Project, inbox: Inbox, answers: list[Assignment] | None = None) -> Draft:
    done = delivered(project, inbox)
    series, answered = done.reading.series, {answer.series.source: answer for answer in answers or ()}
    kept = {each: replace(answered[each.source], series=each) for each in series if each.source in answered}
    known = [kept.get(found.series, found) for found in recall(done.project, series)]
    return _drafted(project, done, [kept.get(a.series, a) for a in assigned(done, known, creating=True)])


def _drafted(project: Project, done: Delivered, assignments: list[Assignment]) -> Draft:
    try:
        return Draft(project, done, assignments, done.refused or taken(project, done, assignments))
    except Refusal as refused:
        return Draft(project, done, assignments, refused.problem)


def preview_of(sheet: Sheet) -> tuple[Grid, np.ndarray]:
    """Its cells, and the `Mark` of each. Other kinds than daily records name their columns beside it."""
    if sheet.kind in KINDS:
        if (mark := KINDS[sheet.kind].marks) and (own := mark(sheet)) is not None:
            return sheet.grid, own
        words = np.where(sheet.grid.kinds > 0, Mark.NAME, Mark.UNUSED)
        return sheet.grid, np.where(np.isfinite(sheet.grid.numbers), Mark.VALUE, words).astype(np.int8)
    marks = np.zeros(sheet.reading.grid.kinds.shape, np.int8)
    for table in sheet.reading.tables:
        layout = table.layout
        own = marks.T if layout.grid.across else marks
        own[np.ix_(layout.lines, [*layout.axis.columns, *table.keys, *table.columns])] = Mark.NAME
        own[np.ix_(layout.time_lines, table.columns)] = Mark.DATE
        own[table.rows[:, None], layout.axis.columns] = Mark.DATE
        own[table.rows[:, None], table.keys] = Mark.NAME
        own[table.rows[:, None], table.columns] = Mark.VALUE
    return sheet.reading.grid, marks
