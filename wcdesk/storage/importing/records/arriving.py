"""One file's values for one record, beside what is known of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from wcdesk.model.imports import Held, Remedy
from wcdesk.model.node import Node
from wcdesk.model.problem import Problem
from wcdesk.model.quantities import quantity
from wcdesk.model.series import DailySeries
from wcdesk.model.value import Bools
from wcdesk.storage.importing.records.footprints import differ
from wcdesk.storage.importing.records.merge import Key, reported


def only(series: DailySeries, wanted: Bools) -> DailySeries:
    return series.but(values=np.where(wanted, series.values, np.nan)).trimmed()


def beside(series: DailySeries, other: DailySeries) -> np.ndarray:
    """The other's values on the days of this series."""
    return other.window(series.start, len(series))


def without(series: DailySeries, other: DailySeries) -> DailySeries:
    return only(series, np.isnan(beside(series, other)))


@dataclass(frozen=True, eq=False)
class Arriving:
    key: Key
    values: DailySeries
    rows: np.ndarray
    """The days that the file has a row for, blank or not."""
    file: str
    nodes: Mapping[str, Node]
    established: bool
    """Whether the record had values before this import began. A first import has nothing to be checked by."""
    unfamiliar: bool = False
    """Nothing but a heading that any plant's file has says that it is this point's."""

    @cached_property
    def is_flow(self) -> bool:
        return quantity(self.key.quantity_in(self.nodes)).is_flow

    @cached_property
    def known(self) -> DailySeries:
        return reported(self.key.record_in(self.nodes)).trimmed()

    @cached_property
    def end(self) -> date:
        """Zeros do not count, because a monthly sheet may have held them for the days still to come."""
        return only(self.known, self.known.values != 0).end

    @cached_property
    def fresh(self) -> DailySeries:
        """Those that are new or changed."""
        old = beside(self.values, self.known)
        return only(self.values, np.isnan(old) | differ(old, self.values.values))

    def held(self, values: DailySeries, cause: Problem, remedy: Remedy | None = None) -> Held:
        return Held(node=self.key.node, quantity=self.key.quantity, values=values, cause=cause, remedy=remedy)
