"""After any order of imports, withdrawals, corrections, undo, saves and kills, only what survives counts."""

import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.storage.importing.county import begun, county, shown, write
from wcdesk.analysis.return_flow.quality.doubts import decided
from wcdesk.controllers.session import Session
from wcdesk.model.project import ProjectFile
from wcdesk.storage.importing.records.arrival import import_files
from wcdesk.storage.importing.records.history import withdrawn
from wcdesk.storage.importing.records.monthly.content import MONTHLY
from wcdesk.storage.project.project_file import load, save
from wcdesk.workers.pool import Pool

TABLE = county(40)[["서부", "남부"]]
FIRST, DAYS = TABLE[:30], TABLE.index[26:36]
PLANTS = st.sampled_from(list(TABLE))


class Days(NamedTuple):
    path: Path
    table: pd.DataFrame
    mistaken: bool


class Bills(NamedTuple):
    path: Path
    volumes: dict


class Typed(NamedTuple):
    plant: str
    day: pd.Timestamp
    value: float


class Killed(BaseException):
    pass


class Office(RuleBasedStateMachine):
    """`inputs` holds what was done, in order, with None for what was withdrawn."""

    def __init__(self, root, first):
        super().__init__()
        self.folder, self.first = Path(tempfile.mkdtemp(dir=root)), first
        self.session, self.path, self.count = Session(Pool()), self.folder / "project.json", 0
        self.session.replace(ProjectFile(project=first))
        self.inputs, self.undoable, self.overruled = (), [], set()
        self.save()

    def do(self, project, inputs):
        self.undoable.append(self.inputs)
        self.session.edit("", project)
        self.inputs = inputs

    def take(self, made):
        self.do(with_file(self.session.project, made), (*self.inputs, made))

    def file(self, table):
        self.count += 1
        return write(self.folder / f"{self.count}.csv", table)

    @rule(
        start=st.integers(0, 6),
        plants=st.sets(PLANTS, min_size=1),
        version=st.integers(0, 2),
        blank=st.booleans(),
        mistaken=st.sampled_from([False, False, False, True]),
    )
    def import_days(self, start, plants, version, blank, mistaken):
        """Few versions of each value, so that files repeat and restore one another."""
        table = TABLE.loc[DAYS[start : start + 4], sorted(plants)] + version
        table.iloc[1, 0] = np.nan if blank else table.iloc[1, 0]
        table = table / 1000 if mistaken else table
        self.take(Days(self.file(table), table, mistaken))

    @rule(
        volumes=st.dictionaries(
            st.tuples(st.sampled_from("가나다"), st.integers(1, 4)), st.integers(1, 3), min_size=2
        )
    )
    def import_bills(self, volumes):
        rows = [(name, f"2024-{month:02}", volume) for (name, month), volume in volumes.items()]
        table = pd.DataFrame(rows, columns=["수용가번호", "고지년월", "사용량(㎥)"]).set_index("수용가번호")
        self.take(Bills(self.file(table), volumes))

    @rule(plant=PLANTS, day=st.sampled_from(list(DAYS)))
    def correct(self, plant, day):
        self.count += 1
        typed = Typed(plant, day, TABLE[plant][day] + 10 + self.count)
        self.do(with_typed(self.session.project, typed), (*self.inputs, typed))

    @precondition(lambda self: any(isinstance(made, Days | Bills) for made in self.inputs))
    @rule(data=st.data())
    def withdraw(self, data):
        chosen = data.draw(
            st.sampled_from([at for at, made in enumerate(self.inputs) if isinstance(made, Days | Bills)])
        )
        self.overruled |= overruled(self.inputs[chosen], self.inputs[chosen + 1 :])
        number = [entry.file for entry in self.session.project.imports].index(
            self.inputs[chosen].path.name
        ) + 1
        self.do(
            withdrawn(self.session.project, number), (*self.inputs[:chosen], None, *self.inputs[chosen + 1 :])
        )

    @precondition(lambda self: self.undoable)
    @rule()
    def undo(self):
        self.session.undo_stack.undo()
        self.inputs = self.undoable.pop()

    @rule()
    def save(self):
        save(self.session.file, self.path, keep_previous=False)
        self.saved = self.inputs

    @rule(while_saving=st.booleans())
    def kill(self, while_saving):
        if while_saving:
            with patch("os.fsync", side_effect=Killed), suppress(Killed):
                self.save()
        self.session.replace(load(self.path))
        self.inputs, self.undoable = self.saved, []

    @invariant()
    def holds_the_latest_surviving_value_of_everything(self):
        reported, bills, typed = {name: FIRST[name].to_dict() for name in FIRST}, {}, set()
        for made in self.inputs:
            if isinstance(made, Days) and not made.mistaken:
                for name, column in made.table.items():
                    reported[name] |= column.dropna().to_dict()
            elif isinstance(made, Bills):
                bills |= {
                    (name, 54 * 12 + month - 1): volume for (name, month), volume in made.volumes.items()
                }
            elif isinstance(made, Typed):
                typed.add((made.plant, made.day))
        assert without(shown(self.session.project), typed) == without(reported, typed)
        assert billed(self.session.project) == bills

    def teardown(self):
        rebuilt, project = self.first, self.session.project
        for made in filter(None, self.inputs):
            rebuilt = with_typed(rebuilt, made) if isinstance(made, Typed) else with_file(rebuilt, made)
        self.session.close()
        assert [node.raw for node in project.nodes] == [node.raw for node in rebuilt.nodes]
        assert without(shown(project), self.overruled) == without(shown(rebuilt), self.overruled)
        assert billed(project) == billed(rebuilt) and waiting(project) == waiting(rebuilt)


def overruled(gone, later):
    """The days on which a person typed over a value that another file then repeated.

    The typed value stays, although a project that never had the first file would take the second's as news.
    """
    typed, cells = set(), set()
    for made in later if isinstance(gone, Days) else ():
        if isinstance(made, Typed):
            typed.add((made.plant, made.day))
        elif isinstance(made, Days):
            same = made.table.eq(gone.table).stack()
            cells |= typed & {(plant, day) for day, plant in same.index[same]}
    return cells


def with_file(project, made):
    return import_files(project, [made.path], expected="monthly" if isinstance(made, Bills) else "").project


def with_typed(project, typed):
    node = next(node for node in project.nodes if node.name == typed.plant)
    return project.with_node(decided(node, "discharge", [typed.day.date()], "typed", typed.value))


def without(values, cells):
    return {
        name: {day: v for day, v in own.items() if (name, day) not in cells} for name, own in values.items()
    }


def billed(project):
    return MONTHLY.tables(project).get("bills.volume", pd.DataFrame()).stack().dropna().to_dict()


def waiting(project):
    return {
        (held.node, day, value)
        for _number, held in project.held
        for day, value in zip(held.waiting.days, held.waiting.values, strict=True)
        if np.isfinite(value)
    }


@pytest.mark.usefixtures("qapp")
def test_the_project_is_the_one_built_from_the_surviving_inputs(tmp_path):
    first = begun(tmp_path, FIRST)
    run_state_machine_as_test(
        lambda: Office(tmp_path, first),
        settings=settings(max_examples=10, stateful_step_count=14, phases=[Phase.generate]),
    )
