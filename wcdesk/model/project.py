"""The project: what the user has loaded and decided. Undo swaps two of these."""

from collections.abc import Callable
from datetime import date
from functools import wraps
from typing import TypeVar

import numpy as np

from wcdesk.model.clock import today
from wcdesk.model.imports import Held, Import
from wcdesk.model.issued import Issue
from wcdesk.model.mapping import Habit, Mapping
from wcdesk.model.node import Node, Role
from wcdesk.model.office import Office
from wcdesk.model.placeholders import reported_series
from wcdesk.model.results import Results
from wcdesk.model.series import after
from wcdesk.model.settings import Assumptions, Settings
from wcdesk.model.studies.bod import BodStudy
from wcdesk.model.studies.maps import KRIGED_ID, MapStudy
from wcdesk.model.studies.meters import MeterStudy
from wcdesk.model.studies.monthly import MonthlyStudy
from wcdesk.model.value import Value

NEIGHBOURS = 3
FRESH_DAYS = 7

Answer = TypeVar("Answer")


def once_per_project(function: Callable[["Project"], Answer]) -> Callable[["Project"], Answer]:
    """A project never changes, so the answer for the last one stands for the day. Callers share it."""
    last: tuple[Project, date, Answer] | None = None

    @wraps(function)
    def remembering(project: "Project") -> Answer:
        nonlocal last
        if (known := last) is None or known[0] is not project or known[1] != today():
            known = last = project, today(), function(project)
        return known[2]

    return remembering


class Project(Value):
    name: str = ""
    simulated: bool = False
    nodes: tuple[Node, ...] = ()
    settings: Settings = Settings()
    assumptions: Assumptions = Assumptions()
    office: Office = Office()
    mappings: tuple[Mapping, ...] = ()
    habits: tuple[Habit, ...] = ()
    imports: tuple[Import, ...] = ()
    monthly: MonthlyStudy = MonthlyStudy()
    bod: BodStudy = BodStudy()
    maps: MapStudy = MapStudy()
    meters: MeterStudy = MeterStudy()

    @property
    @once_per_project
    def by_id(self) -> dict[str, Node]:
        return {node.id: node for node in self.nodes}

    def node(self, node_id: str) -> Node:
        return self.by_id[node_id]

    def included(self, *roles: Role) -> list[Node]:
        """A plant that has sent only other quantities, such as laboratory results, is not in the study."""
        chosen = (node for node in self.nodes if node.included and node.role in roles)
        return [node for node in chosen if len(node.raw) or not node.others]

    def holding(self, quantity: str) -> list[Node]:
        """The included nodes with a record of this quantity, whatever their role."""
        return [node for node in self.nodes if node.included and len(node.record(quantity).raw)]

    def with_node(self, changed: Node) -> "Project":
        """With this node in place of the one with its id, or added."""
        return self.but(nodes=tuple((self.by_id | {changed.id: changed}).values()))

    def without_node(self, gone: str) -> "Project":
        """With every mention of it removed too. A file's series that fed it is asked about again."""

        def unlinked(node: Node) -> Node:
            return node.but(
                supplies=node.supplies and tuple(supply for supply in node.supplies if supply != gone),
                lags={supply: lag for supply, lag in node.lags.items() if supply != gone},
                rain_gauge=None if node.rain_gauge == gone else node.rain_gauge,
            )

        assumptions = self.assumptions
        if assumptions.what_if and assumptions.what_if.supply == gone:
            assumptions = assumptions.but(what_if=None)
        return self.but(
            nodes=tuple(unlinked(node) for node in self.nodes if node.id not in (gone, KRIGED_ID + gone)),
            bod=self.bod.but(plants={plant: own for plant, own in self.bod.plants.items() if plant != gone}),
            mappings=tuple(mapping for mapping in self.mappings if mapping.node != gone),
            assumptions=assumptions,
        )

    @property
    def held(self) -> list[tuple[int, Held]]:
        """The values that wait for a person, each with the number of its import."""
        ids, numbered = {node.id for node in self.nodes}, enumerate(self.imports, 1)
        return [(number, held) for number, entry in numbered for held in entry.open_held if held.node in ids]

    def supplies_of(self, plant: Node) -> list[Node]:
        return [s for s in self.included("supply") if plant.supplies is None or s.id in plant.supplies]

    def rain_of(self, plant: Node) -> Node | None:
        gauges = self.included("rain")
        return next(
            (gauge for gauge in gauges if gauge.id == plant.rain_gauge), gauges[0] if gauges else None
        )

    def neighbours_of(self, plant: Node) -> list[Node]:
        """The few plants that share its gauge and group and stand nearest in the list.

        No measurement enters the choice, so it cannot look ahead.
        """
        plants = self.included("discharge")
        place = {node.id: index for index, node in enumerate(plants)}

        def distance(other: Node) -> tuple[bool, bool, int]:
            apart = abs(place[other.id] - place.get(plant.id, 0))
            return other.rain_gauge != plant.rain_gauge, other.group != plant.group, apart

        return sorted((other for other in plants if other.id != plant.id), key=distance)[:NEIGHBOURS]

    def fully_gauged(self, node: Node) -> bool:
        series = node.series
        measured = series.values[series.values >= 0]
        long_enough = len(series) >= self.settings.gauged_years * 365
        if not long_enough or not measured.size:
            return False
        # Winsorised, or one jump of a totaliser would make a village plant a large one.
        return bool(np.minimum(measured, np.quantile(measured, 0.99)).mean() >= self.settings.gauged_flow)

    @property
    def as_of(self) -> date | None:
        """The forecast is for the days after this one: with fresh data, for those from today."""
        if self.settings.as_of or (latest := self.latest_discharge) is None:
            return self.settings.as_of
        yesterday = after(today(), -1)
        return yesterday if 0 < (yesterday - latest).days < FRESH_DAYS else latest

    @property
    def outlook_days(self) -> list[date]:
        """Those whose rain bears on the forecast: from the day after the data's end to the horizon."""
        if (as_of := self.as_of) is None:
            return []
        known = min(self.latest_discharge or as_of, as_of)
        return [after(known, lead + 1) for lead in range((as_of - known).days + self.settings.horizon)]

    @property
    def unmeasured_rain_days(self) -> list[date]:
        """The outlook's days that no gauge has reported yet."""
        ends = [gauge.series.end for gauge in self.included("rain")]
        known = min(*ends, self.as_of or date.min) if ends else date.max
        return [day for day in self.outlook_days if day > known]

    @property
    def is_old(self) -> bool:
        """Whether the forecast is for days that have already begun to pass."""
        return (as_of := self.as_of) is not None and as_of < after(today(), -1)

    @property
    @once_per_project
    def latest_discharge(self) -> date | None:
        records = reported_series(self.included("discharge"), self.imports).values()
        return max((series.end for series in records if len(series)), default=None)


class ProjectFile(Value):
    """All that is saved. Results and issued forecasts are outside undo, and issues are only ever added."""

    project: Project = Project()
    results: Results = Results()
    issued: tuple[Issue, ...] = ()
    origin: str = ""
    """Set in the copy that a command leaves beside its results, to what it could be made from again."""

    def with_issues_of(self, later: "ProjectFile") -> "ProjectFile":
        """A report that was issued stays issued, whatever state the project goes back to."""
        return self.but(issued=(*self.issued, *(issue for issue in later.issued if issue not in self.issued)))
