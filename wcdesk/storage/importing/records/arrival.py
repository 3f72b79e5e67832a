"""The one way in: files become part of a project, checked, and with an entry each in its history."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wcdesk.analysis.maps.rain import with_rain_renewed
from wcdesk.model.imports import Held, Import
from wcdesk.model.language import N_
from wcdesk.model.mapping import Hint, Mapping, Source
from wcdesk.model.node import Node, Role
from wcdesk.model.problem import PLACES, Problem, Refusal, problem, refusal
from wcdesk.model.project import Project
from wcdesk.model.quantities import QUANTITIES
from wcdesk.storage.importing.cells.words import first_few
from wcdesk.storage.importing.layout.joining import grouped
from wcdesk.storage.importing.layout.reading import likeliest
from wcdesk.storage.importing.layout.skips import doubtful
from wcdesk.storage.importing.records.arriving import Arriving, beside, only
from wcdesk.storage.importing.records.conversion import all_blank
from wcdesk.storage.importing.records.copy_check import CopyCheck
from wcdesk.storage.importing.records.delivery import Delivered, delivered, yielding
from wcdesk.storage.importing.records.filler import without_filler
from wcdesk.storage.importing.records.footprints import differ
from wcdesk.storage.importing.records.history import checked, held_before, settled, with_layer
from wcdesk.storage.importing.records.inbox import inbox_of
from wcdesk.storage.importing.records.kind import Answers
from wcdesk.storage.importing.records.kinds import DAILY, KIND_NAMES
from wcdesk.storage.importing.records.matching import Assignment, recall, with_names
from wcdesk.storage.importing.records.merge import Key, laid_over, reported_table, table_of_days, with_days
from wcdesk.storage.importing.records.naming import measured_as
from wcdesk.storage.importing.records.proposing import proposed
from wcdesk.storage.importing.records.shares import Share, shares_of


class ValueChange(NamedTuple):
    node: str
    """Its name."""
    day: date
    old: float | None
    new: float


@dataclass(frozen=True)
class Imported:
    project: Project
    problems: list[Problem]
    changes: list[ValueChange]
    fed: bool
    """Whether any series has a place."""
    entries: tuple[Import, ...]
    """What it added to the history."""

    @property
    def added(self) -> int:
        return sum(entry.added for entry in self.entries)

    @property
    def changed(self) -> int:
        return sum(entry.changed for entry in self.entries)

    @property
    def held(self) -> list[Held]:
        return [held for entry in self.entries for held in entry.open_held]


def import_files(
    project: Project,
    paths: Sequence[Path],
    roles: dict[str, Role] | None = None,
    expected: str = "",
    answers: Answers | None = None,
    creating: bool = False,
) -> Imported:
    """Series named in `roles` become nodes of that name; what the project remembers does the rest.

    With `creating`, any other series whose heading says what it is gets a point too.
    """
    inbox = inbox_of(project, paths, DAILY if roles and not expected else expected, answers)
    done = delivered(project, inbox)
    if not (inbox.files or roles):
        if inbox.unread and not inbox.taken_before:
            raise Refusal(likeliest(inbox.unread))
        return Imported(project, inbox.unread, [], False, ())
    _refuse_unread(done, roles or {})
    known = with_names(project, recall(done.project, done.reading.series), roles or {})
    assignments = assigned(done, known, creating)
    placed = [found for found in assignments if found.node]
    unknown = [a.series.name for a in assignments if not (a.node or a.remembered or roles)]
    if not (placed or done.deliveries or inbox.taken_before):
        if all(found.series.is_blank for found in assignments):
            raise Refusal(likeliest([*doubtful(done.reading.skipped), all_blank(assignments[0].series)]))
        message = N_("None of these series belongs to a point of the project. Name the ones to use: {names}")
        raise refusal("nothing-assigned", message, names=first_few([a.series.name for a in assignments]))
    message = N_("These series belong to no point and were left out: {names}")
    left_out = [problem("unassigned", message, names=first_few(unknown))] if unknown else []
    imported = taken(project, done, placed)
    return replace(imported, problems=[*done.reading.skipped, *left_out, *imported.problems])


def _refuse_unread(done: Delivered, roles: dict[str, Role]) -> None:
    reading, inbox = done.reading, done.inbox
    if done.refused:
        raise Refusal(done.refused)
    yields = {sheet for sheet, read in done.readings.items() if read.series} | set(done.deliveries)
    for file in inbox.files:
        if not (file.in_folder or yields.intersection(file.sheets)):
            raise Refusal(likeliest([found for sheet in file.sheets for found in sheet.reading.skipped]))
    if inbox.files and not (yields or inbox.taken_before):
        raise Refusal(likeliest(reading.skipped))
    for skip in reading.skipped:
        # A column that is there but could not be used is no spelling mistake.
        name = skip.details.get("name") or skip.details.get("heading")
        if name and name in roles and all(name not in series.name for series in reading.series):
            raise Refusal(skip)


def assigned(done: Delivered, known: list[Assignment], creating: bool) -> list[Assignment]:
    return proposed(done.project, known, lambda series: done.origin(series)[1].kind, creating)


def taken(before: Project, done: Delivered, assignments: Sequence[Assignment]) -> Imported:
    """The second half of an import: the daily records. Every answer is remembered, also what was left out."""
    problems: list[Problem] = []
    placed = [found for found in assignments if found.node]
    files = grouped(shares_of(done, placed, problems), lambda share: share.file)
    project, nodes = done.project, before.by_id
    established = {found.key for found in placed if len(found.key.record_in(nodes).raw)}
    checkable = (s for shares in files.values() for s in shares if s.assignment.key in established)
    rivals = grouped(checkable, lambda share: share.assignment.key)
    sent = [(key, share.values) for key, shares in rivals.items() for share in shares]
    copy_check = CopyCheck([*((Key(node.id), node.raw) for node in before.nodes), *sent])
    for at, entry in enumerate(done.entries):
        project, entry = _take_file(project, done, at, files.get(at, []), rivals, copy_check)
        is_repeat = any(e.digest == entry.digest and not e.withdrawn for e in project.imports)
        has_effect = entry.added or entry.changed or entry.held or entry.created or entry.withdrawn
        if has_effect or (entry.footprints and not is_repeat):
            project = project.but(imports=(*project.imports, entry))
    project = _remembering(project, done, [found.mapping for found in assignments if not found.node])
    project, more = with_rain_renewed(settled(project))
    problems += more
    count = len(before.imports)
    if len(project.imports) > count:
        new = unseen(before, [*done.reading.skipped, *problems])
        noted = project.imports[-1].but(notices=tuple(sorted({n for found in new for n in _notices(found)})))
        project = project.but(imports=(*project.imports[:-1], noted))
    return Imported(project, problems, list(_changes(before, project)), bool(placed), project.imports[count:])


def _take_file(
    project: Project,
    done: Delivered,
    at: int,
    shares: list[Share],
    established: dict[Key, list[Share]],
    copy_check: CopyCheck,
) -> tuple[Project, Import]:
    """`established` has every file's share of each record that had values before this import."""
    file, entry = done.inbox.files[at], done.entries[at]
    if not shares:
        return project, entry
    created = [s.assignment.key.node for s in shares if s.assignment.key.node not in project.by_id]
    nodes = _with_new(project.by_id, [share.assignment for share in shares])
    arrivals: dict[Key, Arriving] = {}
    for share in shares:
        key, values = share.assignment.key, share.values
        if key in arrivals:  # The same record at two steps or in two units.
            values = laid_over(arrivals[key].values, values.start, values.values)
        unfamiliar = share.assignment.unfamiliar
        arrivals[key] = Arriving(key, values, share.rows, file.name, nodes, key in established, unfamiliar)
    project = project.but(nodes=tuple(nodes.values()))
    unfilled = without_filler(list(arrivals.values()), date.today())
    new, held_again = held_before(project, unfilled, file.digest)
    fitting, held = checked(project, new, copy_check)
    held += held_again
    # A value that a later file of this import gives anyway need not be corrected twice.
    for key in fitting:
        for later in (share.values for share in established.get(key, ()) if share.file > at):
            if later.start <= (values := fitting[key]).end and values.start <= later.end:
                changes = differ(beside(values, arrivals[key].known), values.values)
                fitting[key] = only(values, ~(changes & np.isfinite(beside(values, later))))
    given = table_of_days(fitting)
    if established and file.in_folder:
        given = yielding(given, reported_table(nodes, given.index, given.columns), file, project)
    project, layer = with_days(project, given, file.name)
    doubted = {Key(found.node, found.quantity) for found in held}
    sound = [share for share in shares if share.assignment.key not in doubted]
    trusted = [s.assignment for s in shares if s.assignment.key not in doubted or not s.assignment.unfamiliar]
    mappings = [found.mapping for found in trusted]
    known = set(project.mappings)
    kinds = (KIND_NAMES[done.origin(share.assignment.series)[1].kind] for share in shares)
    return _remembering(project, done, mappings), with_layer(entry, layer).but(
        kinds=tuple(dict.fromkeys([*entry.kinds, *kinds])),
        places=entry.places or first_few(list(dict.fromkeys(nodes[key.node].name for key in arrivals))),
        held=tuple(held),
        created=tuple(dict.fromkeys(created)),
        taught=tuple(mapping.source for mapping in mappings if mapping not in known),
        last_readings={s.assignment.key.row: s.last_readings for s in sound if s.last_readings},
    )


def _with_new(nodes: dict[str, Node], assignments: list[Assignment]) -> dict[str, Node]:
    """The nodes in the roles that they are given, and with the units of quantities that go by their name."""
    nodes = dict(nodes)
    for found in assignments:
        assert found.node
        node = nodes.get(found.node.id, found.node)
        if node.role != found.node.role:
            node = node.but(role=found.node.role)
        key = found.measured
        if not (key in QUANTITIES or len(node.record(key).raw) or found.series.is_blank):
            unit = measured_as(found.series, key, found.unit).unit
            node = node.with_record(key, node.record(key).but(unit=unit))
        nodes[node.id] = node
    return nodes


def _remembering(project: Project, done: Delivered, answers: list[Mapping]) -> Project:
    # A sheet that is left out has no series to carry that answer.
    skip, mappings = Hint(direction="skip"), {mapping.source: mapping for mapping in project.mappings}
    for sheet in (sheet for file in done.inbox.files for sheet in file.sheets if sheet.grid.family[1]):
        source = Source(heading="", file=sheet.grid.family[0], sheet=sheet.grid.family[1])
        if sheet.hint.direction == "skip":
            mappings[source] = Mapping(source=source, node=None, hint=skip)
        elif source in mappings and mappings[source].hint == skip:
            del mappings[source]
    return project.but(mappings=tuple((mappings | {answer.source: answer for answer in answers}).values()))


def _notices(found: Problem) -> list[str]:
    """What it says, apart from where: each word that was no number, or else the whole of it."""
    if "text" in found.details:
        return [f"{found.code}: {word}" for word in found.details["text"].split(", ")]
    what = [value for name, value in found.details.items() if name not in (*PLACES, "count")]
    return [f"{found.code}: {', '.join(what) or found.details.get('file', '')}"]


def unseen(project: Project, problems: Sequence[Problem]) -> list[Problem]:
    """Those that deserve a look, and whose like the user has not accepted before."""
    seen = {notice for entry in project.imports for notice in entry.notices}
    return [found for found in doubtful(problems) if not seen.issuperset(_notices(found))]


def _changes(before: Project, project: Project) -> Iterator[ValueChange]:
    for node in project.nodes:
        for quantity, record in node.records.items():
            old = Key.of(node, quantity).record_in(before.by_id)
            if new := record.corrections[len(old.corrections) :]:
                shown, name = old.series, node.title(quantity)
                yield from (ValueChange(name, c.day, shown.on(c.day) or c.old, c.new or 0) for c in new)
