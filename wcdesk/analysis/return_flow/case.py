"""All that the study of one node needs, cut out of the project so that it can run in another process."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache

from wcdesk.model.changes import ChangeDecision
from wcdesk.model.node import Node, Role
from wcdesk.model.placeholders import reported_series
from wcdesk.model.project import NEIGHBOURS, Project, once_per_project
from wcdesk.model.series import DailySeries
from wcdesk.model.settings import Assumptions, Settings
from wcdesk.model.staleness import digest_of
from wcdesk.model.studies.forecast import NodeResult, PlantStudy
from wcdesk.model.value import fingerprint

_shared_fingerprint = lru_cache(maxsize=16)(fingerprint)
"""Of what is the same for every plant."""

HEAVY_MM, RECENT_RAIN_DAYS = 60, 28


@dataclass(frozen=True)
class CaseRecord:
    """A node's corrected series up to the forecast's date."""

    id: str
    quantity: str
    series: DailySeries
    decided: tuple[date, ...] = ()
    """Days that a person has settled."""
    estimated: tuple[date, ...] = ()
    """Days completed from other readings: used, but never scored against."""
    changes: tuple[ChangeDecision, ...] = ()

    @cached_property
    def digest(self) -> str:
        changes = [(c.kind, c.day, c.factor, c.denied_through) for c in self.changes]
        return fingerprint(self.id, self.series, self.decided, self.estimated, changes)

    def __hash__(self) -> int:
        return hash(self.digest)


@dataclass(frozen=True)
class Case:
    role: Role
    record: CaseRecord
    settings: Settings
    as_of: date
    supplies: tuple[CaseRecord, ...] = ()
    user_lags: tuple[int | None, ...] = ()
    rain: CaseRecord | None = None
    temperature: CaseRecord | None = None
    neighbours: tuple[CaseRecord, ...] = ()
    """The plants whose flows bear witness to a storm, for a plant or for a rain gauge."""
    gauge_witnesses: tuple[CaseRecord, ...] = ()
    """Its gauge's neighbours, while there is recent heavy rain for them to judge."""
    assumptions: Assumptions = Assumptions()  # noqa: RUF009 (an immutable value)
    pinned: str | None = None
    earlier: NodeResult | None = None
    """For the weekly run: the result whose orders, lags and comparison are reused."""
    remember: bool = False
    """Whether the process should keep what it fits."""

    @property
    def earlier_study(self) -> PlantStudy | None:
        return self.earlier.study if self.earlier else None

    @property
    def same_inputs(self) -> bool:
        """As those of the earlier result, so that only an assumption has changed."""
        return self.earlier is not None and self.earlier.inputs == self.inputs_digest

    @cached_property
    def setup_digest(self) -> str:
        """What must stay the same for an earlier comparison to apply to new days."""
        unused = {"as_of", "gauged_years", "gauged_flow", "instream_target"}
        inputs = [record and record.id for record in (*self.supplies, self.rain, self.temperature)]
        return digest_of(inputs, self.user_lags, self.settings.model_dump(exclude=unused))

    @cached_property
    def screening_digest(self) -> str:
        used = {"replace_all_flags", "country", "added_holidays", "removed_holidays"}
        digests = [record and record.digest for record in (self.record, self.rain, *self.neighbours)]
        return digest_of(self.role, digests, self.settings.model_dump(include=used))

    @cached_property
    def inputs_digest(self) -> str:
        if self.role != "discharge":
            return self.screening_digest
        plants = *self.neighbours, *self.gauge_witnesses
        records = self.record, *self.supplies, self.rain, self.temperature, *plants
        return digest_of([record and record.digest for record in records], self.setup_digest, self.as_of)

    @property
    def assumptions_digest(self) -> str:
        return _shared_fingerprint(self.assumptions, self.pinned)

    def fit_digest(self, result: NodeResult) -> str:
        """Of all that its forecasters are fitted from, with that result's orders and lags."""
        lags = [lag.chosen for lag in result.study.lags] if result.study else []
        return fingerprint(
            self.inputs_digest, self.pinned, lags, result.diagnostics and result.diagnostics.order
        )


def recent_heavy_rain(gauge: DailySeries) -> list[date]:
    return list(gauge.days[-RECENT_RAIN_DAYS:][gauge.values[-RECENT_RAIN_DAYS:] >= HEAVY_MM].tolist())


def _record(node: Node, series: DailySeries, as_of: date) -> CaseRecord:
    decisions = {day: c for day, c in sorted(node.decisions.items()) if day <= as_of}
    return CaseRecord(
        node.id,
        node.role,
        series.until(as_of).trimmed(),
        decided=tuple(day for day, c in decisions.items() if c.kind in ("keep", "typed", "workbook")),
        estimated=tuple(day for day, c in decisions.items() if c.kind == "estimate"),
        changes=node.changes,
    )


@once_per_project
def cases(project: Project) -> dict[str, Case]:
    """For every included node, by id; discharge points come first."""
    as_of = project.as_of or date.max
    plants, others = project.included("discharge"), project.included("supply", "rain", "temperature")
    series = {node.id: node.series for node in project.included("rain", "temperature")}
    for flows in (plants, project.included("supply")):
        series |= reported_series(flows, project.imports)
    records = {node.id: _record(node, series[node.id], as_of) for node in plants + others}
    # Of a neighbour only the values count, so keeping one leaves the others' results current.
    neighbours = {plant.id: CaseRecord(plant.id, plant.role, records[plant.id].series) for plant in plants}
    temperature = next((records[node.id] for node in project.included("temperature")), None)

    gauges = {plant.id: gauge.id for plant in plants if (gauge := project.rain_of(plant))}
    witnesses = {
        node.id: tuple(neighbours[key] for key in gauges if gauges[key] == node.id)[:NEIGHBOURS]
        for node in others
    }
    stormy = {gauge for gauge in set(gauges.values()) if recent_heavy_rain(records[gauge].series)}

    def plant_case(plant: Node) -> Case:
        supplies, gauge = project.supplies_of(plant), project.rain_of(plant)
        return Case(
            "discharge",
            records[plant.id],
            project.settings,
            as_of,
            supplies=tuple(records[supply.id] for supply in supplies),
            user_lags=tuple(plant.lags.get(supply.id) for supply in supplies),
            rain=records[gauge.id] if gauge else None,
            temperature=temperature,
            neighbours=tuple(neighbours[other.id] for other in project.neighbours_of(plant)),
            gauge_witnesses=witnesses[gauge.id] if gauge and gauge.id in stormy else (),
            assumptions=project.assumptions,
            pinned=plant.pinned,
        )

    by_id = {plant.id: plant_case(plant) for plant in plants}
    for node in others:
        by_id[node.id] = Case(
            node.role, records[node.id], project.settings, as_of, neighbours=witnesses[node.id]
        )
    return by_id
