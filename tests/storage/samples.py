"""Projects made from the schema itself, so that a new field is tested without anyone remembering to.

`python -m tests.storage.samples` writes the fixtures of the current format version.
"""

import types
import typing
from datetime import date, datetime, timedelta
from pathlib import Path
from random import Random

import numpy as np
from pydantic import BaseModel

from wcdesk.model.node import Correction, Node
from wcdesk.model.packed import Packed
from wcdesk.model.problem import Problem
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.results import Results
from wcdesk.model.series import DailySeries
from wcdesk.model.studies.forecast import Backtest, NodeResult
from wcdesk.model.studies.meters import Meter, MeterStudy, Tile
from wcdesk.storage.project import project_json
from wcdesk.storage.project.project_file import save

FIXTURES = Path(__file__).parent / "projects"
AWKWARD = [
    "=1+1",
    "<b>",
    "a/b",
    "123",
    "#N/A",
    "가람 처리장",
    " two\nlines ",
    "TRUE",
    "2020-01-01",
    "_x0041_",
]
START = date(2024, 2, 27)


class Sampler:
    """Fills every field. With `sparse`, optional and repeated ones are sometimes left empty."""

    def __init__(self, seed=1, texts=AWKWARD, numbers=(0.1 + 0.2, 1 / 3, 12345.678901234567), sparse=False):
        self.random, self.texts, self.numbers, self.sparse = Random(seed), texts, numbers, sparse

    def file(self):
        roles = "supply", "discharge", "rain", "temperature"
        nodes = [self.value(Node, id=f"n{i}", role=role) for i, role in enumerate(roles[: self.count(4)])]
        saved = self.value(Results, nodes={node.id: self.of(NodeResult).for_saving() for node in nodes})
        return self.value(ProjectFile, project=self.value(Project, nodes=nodes), results=saved)

    def count(self, most=3):
        return self.random.randint(0, most) if self.sparse else most

    def value(self, kind, **given):
        if kind is Packed:
            return Packed.of(self.array(3, 12))
        if kind is Problem:
            given = {"message": "A note about {node}.", "details": {"node": self.of(str)}}
        if kind is Backtest:
            given = {
                "forecast": self.array(3, 3),
                "expected": self.array(3, 3),
                "bounds": self.array(4, 3, 3),
            }
        if kind is Packed:
            return Packed.of(self.array(3, 3))
        if kind is Tile:
            given = {"cells": Packed.of(self.array(3, 168))}
        if kind is MeterStudy:
            given = {"first_hour": 1, "last_hour": 9}
            count = self.count()
            for name, about in list(kind.model_fields.items())[: len(Meter._fields)]:
                given[name] = [self.of(about.annotation.__args__[0]) for _ in range(count)]
        kind.model_rebuild()
        for attempt in range(500):
            # Some arrays must be tables, with a row for each of three things or twelve months in a row.
            shapes = [(3,)] if attempt < 20 else [(3,), (3, 3), (3, 12)]
            wanted = {name: about for name, about in kind.model_fields.items() if name not in given}
            fields = {name: self.field(about, self.random.choice(shapes)) for name, about in wanted.items()}
            try:
                return kind(**fields, **given)
            except ValueError as error:
                refused = error
        raise refused

    def field(self, about, shape):
        if typing.get_origin(about.annotation) is np.ndarray:
            return self.array(*shape)
        value = self.of(about.annotation)
        limits = {
            name: getattr(m, name)
            for m in about.metadata
            for name in ("ge", "gt", "le", "lt")
            if hasattr(m, name)
        }
        if limits and value is not None:
            low = limits.get("ge", limits.get("gt", 0))
            high = limits.get("le", limits.get("lt", low + 100))
            if isinstance(value, int):
                return self.random.randint(low + ("gt" in limits), high - ("lt" in limits))
            return self.random.uniform(low, high)
        return value

    def array(self, *shape):
        pool = [*self.numbers, np.nan] if self.random.random() < 0.3 else self.numbers
        return np.reshape([self.random.choice(pool) for _ in range(np.prod(shape))], shape)

    def of(self, kind):
        origin, parts, choose = typing.get_origin(kind), typing.get_args(kind), self.random.choice
        if origin is typing.Annotated:
            return self.of(parts[0])
        if origin is typing.Literal:
            return choose(parts)
        if origin in (typing.Union, types.UnionType):
            return self.of(choose([part for part in parts if self.sparse or part is not type(None)]))
        if np.ndarray in (origin, kind):
            return self.array(3)
        if origin is dict:
            return {self.of(parts[0]): self.of(parts[1]) for _ in range(self.count(2))}
        if origin is tuple and parts[-1] is ...:
            flat = not (isinstance(parts[0], type) and issubclass(parts[0], BaseModel))
            return tuple(self.of(parts[0]) for _ in range(self.count(3 if flat else 1)))
        if origin is tuple:
            return tuple(map(self.of, parts))
        if issubclass(kind, BaseModel):
            return self.value(kind)
        if issubclass(kind, tuple):
            return kind(*map(self.of, kind.__annotations__.values()))
        days = timedelta(self.random.randint(0, 6))
        return {
            type(None): None,
            bool: choose([True, False]),
            int: self.random.randint(1, 9),
            float: choose(self.numbers),
            str: choose(self.texts),
            date: START + days,
            datetime: datetime(2024, 2, 27, 13) + days,
        }[kind]


def small_county():
    """Five days of two points, one of them with a gap and a correction."""
    typed = Correction(day=date(2024, 2, 28), kind="typed", old=9999, new=1100, made_on=date(2024, 3, 4))
    flows = DailySeries(start=START, values=[1000.1234567890123, 9999, None, 1300, 1400])
    nodes = (
        Node(id="p", name="가람", role="discharge", raw=flows, corrections=[typed], capacity=2000),
        Node(id="r", name="=1+1", role="rain", raw=DailySeries(start=START, values=[0, 0, 12.5, 0, 1 / 3])),
    )
    return ProjectFile(project=Project(name="가람군", nodes=nodes))


if __name__ == "__main__":
    for suffix in ("json", "xlsx"):
        save(Sampler().file(), FIXTURES / f"format-{project_json.version()}.{suffix}", keep_previous=False)
