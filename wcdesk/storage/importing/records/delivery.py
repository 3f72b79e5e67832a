"""The first half of an import: each sheet read as its kind, and the tables laid into the project."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from wcdesk.model.clock import today
from wcdesk.model.imports import Import
from wcdesk.model.language import N_
from wcdesk.model.mapping import Habit
from wcdesk.model.problem import Problem, Refusal, problem
from wcdesk.model.project import Project
from wcdesk.storage.importing.cells.words import first_few
from wcdesk.storage.importing.layout.reading import Reading, SheetReading, reading_of
from wcdesk.storage.importing.layout.series import Series
from wcdesk.storage.importing.records.footprints import ImportLayer, cells_of, covered, differ, laid
from wcdesk.storage.importing.records.history import layers_of, with_layer
from wcdesk.storage.importing.records.inbox import File, Inbox
from wcdesk.storage.importing.records.kind import Delivery, Kind, Sheet
from wcdesk.storage.importing.records.kinds import DAILY, KIND_NAMES, KINDS
from wcdesk.storage.importing.records.table_checks import in_another_unit, is_timed, until_today


def yielding(
    given: pd.DataFrame, over: pd.DataFrame, file: File, project: Project, kind: str = DAILY, table: str = ""
) -> pd.DataFrame:
    """An older file that turns up in a folder replaces nothing that a newer one gave."""
    newer = [entry for entry in project.imports if entry.rank > file.rank and entry.footprints]
    if not (file.in_folder and newer):
        return given
    replacing = differ(cells_of(over, given.index, given.columns), given.to_numpy())
    return given.mask(replacing & covered(layers_of(newer, kind, table), given.index, given.columns))


@dataclass
class Delivered:
    inbox: Inbox
    project: Project
    """With all but the daily records laid in."""
    entries: list[Import] = field(default_factory=list)
    """One for each file."""
    deliveries: dict[Sheet, Delivery] = field(default_factory=dict)
    readings: dict[Sheet, SheetReading] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    refused: Problem | None = None

    @cached_property
    def reading(self) -> Reading:
        return reading_of(list(self.readings.values()), [*self.inbox.unread, *self.problems])

    @cached_property
    def origins(self) -> dict[Series, tuple[int, Sheet]]:
        """Each piece's file, by its place in the inbox, and its sheet."""
        return {
            piece: (at, sheet)
            for at, file in enumerate(self.inbox.files)
            for sheet in file.sheets
            for piece in (self.readings[sheet].series if sheet in self.readings else ())
        }

    def origin(self, series: Series) -> tuple[int, Sheet]:
        return self.origins[series.pieces[-1]]


def delivered(project: Project, inbox: Inbox) -> Delivered:
    done = Delivered(inbox, project)
    for file in inbox.files:
        kinds = list(dict.fromkeys(sheet.kind for sheet in file.sheets))
        entry = Import(file=file.name, digest=file.digest, rank=file.rank)
        for kind in kinds:
            sheets = [sheet for sheet in file.sheets if sheet.kind == kind]
            if kind not in KINDS:
                done.readings |= {sheet: sheet.reading for sheet in sheets}
            elif sheets := [sheet for sheet in sheets if sheet.hint.direction != "skip"]:
                try:
                    entry = _deliver(done, KINDS[kind], sheets, file, entry)
                except Refusal as refused:
                    done.problems.append(found := refused.problem.at(file=file.name))
                    done.refused = done.refused or (None if file.in_folder else found)
                    continue
            done.project = _with_habits(done.project, sheets)
        done.entries.append(entry)
    return done


def _deliver(done: Delivered, kind: Kind, sheets: list[Sheet], file: File, entry: Import) -> Import:
    answers = {key: value for sheet in sheets for key, value in sheet.answers.items()}
    delivery = kind.read(done.project, sheets, answers)
    done.deliveries |= dict.fromkeys(sheets, delivery)
    given = {name: table for name, table in delivery.tables.items() if not table.empty}
    if not (given or delivery.series):
        nothing = problem("nothing-read", N_("Nothing in this file could be read as this kind of content."))
        raise Refusal(next(iter(delivery.problems), nothing))
    given, doubts = until_today(kind, given, today())
    is_misdated = bool(doubts) and not any(is_timed(given[name]) for name in given.keys() - kind.ahead)
    tables_of, with_tables = kind.within({name: table.columns for name, table in given.items()})
    tables = dict(tables_of(done.project))
    slips = [
        found
        for name in kind.sized
        if name in given and name in tables
        for found in in_another_unit(given[name], tables[name])
    ]
    slips += delivery.contradictions
    if (is_misdated or delivery.contradictions) and not file.in_folder:
        raise Refusal(doubts[0] if is_misdated else delivery.contradictions[0])
    done.problems += [found.at(file=file.name) for found in (*doubts, *slips)]
    if file.in_folder and (is_misdated or slips):
        # As withdrawn, it shows in the history and is not read again.
        return entry.but(kinds=(KIND_NAMES[kind.id],), withdrawn=entry.made)
    for name, table in given.items():
        over = tables.get(name, pd.DataFrame())
        table = yielding(table, over, file, done.project, kind.id, name)
        grown, tables[name] = with_layer(entry, ImportLayer.of(table, over), kind.id, name), laid(table, over)
        entry = entry.but(footprints=grown.footprints) if name in delivery.uncounted else grown
    if given:
        done.project = with_tables(done.project, tables)
        places = first_few(next(iter(given.values())).index[:13].tolist())
        entry = entry.but(places=places, kinds=(*entry.kinds, KIND_NAMES[kind.id]))
    done.problems += delivery.problems
    done.readings[sheets[0]] = SheetReading(sheets[0].grid, [], list(delivery.series), [])
    return entry


def _with_habits(project: Project, sheets: list[Sheet]) -> Project:
    """Daily records need none, unless they look like something else or their family had one."""
    habits = {(habit.family, habit.recognised): habit for habit in project.habits}
    for sheet in sheets:
        key = sheet.grid.family, sheet.recognised
        if sheet.kind != DAILY or key[1] or key in habits:
            habits[key] = Habit(
                family=key[0], recognised=key[1], kind=sheet.kind, answers=dict(sheet.answers)
            )
    return project.but(habits=tuple(habits.values()))
