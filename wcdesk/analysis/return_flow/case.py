"""All that the study of one node needs, cut out of the project so that it can run in another process."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from wcdesk.model.node import Node, Role
from wcdesk.model.project import Project
from wcdesk.model.series import DailySeries
from wcdesk.model.settings import Assumptions, Settings
from wcdesk.model.staleness import digest_of
from wcdesk.model.studies.forecast import NodeResult, PlantStudy
from wcdesk.model.value import fingerprint


@dataclass(frozen=True)
class Record:
    """A node's corrected series up to the forecast's date."""

    id: str
    series: DailySeries
    decided: tuple[date, ...] = ()
    """Days that a person has settled."""
    estimated: tuple[date, ...] = ()
    """Days completed from other readings: used, but never scored against."""

    @cached_property
    def digest(self) -> str:
        return fingerprint(self.id, self.series, self.decided, self.estimated)


@dataclass(frozen=True)
class Case:
    role: Role
    record: Record
    settings: Settings
    as_of: date
    supplies: tuple[Record, ...] = ()
    user_lags: tuple[int | None, ...] = ()
    rain: Record | None = None
    temperature: Record | None = None
    neighbours: tuple[Record, ...] = ()
    assumptions: Assumptions = Assumptions()  # noqa: RUF009 (an immutable value)
    pinned: str | None = None
    earlier: NodeResult | None = None
    """For the weekly run: the result whose orders, lags and comparison are reused."""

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
    def inputs_digest(self) -> str:
        if self.role != "discharge":
            return digest_of(self.role, self.record.digest, self.settings.replace_all_flags)
        records = (self.record, *self.supplies, self.rain, self.temperature, *self.neighbours)
        return digest_of([record and record.digest for record in records], self.setup_digest, self.as_of)

    @property
    def assumptions_digest(self) -> str:
        return fingerprint(self.assumptions, self.pinned)


def _record(node: Node, as_of: date) -> Record:
    decisions = {day: c for day, c in sorted(node.decisions.items()) if day <= as_of}
    return Record(
        node.id,
        node.series.until(as_of).trimmed(),
        decided=tuple(day for day, c in decisions.items() if c.kind in ("keep", "typed", "workbook")),
        estimated=tuple(day for day, c in decisions.items() if c.kind == "estimate"),
    )


def cases(project: Project) -> dict[str, Case]:
    """For every included node, by id; discharge points come first."""
    as_of = project.as_of or date.max
    plants, others = project.included("discharge"), project.included("supply", "rain", "temperature")
    records = {node.id: _record(node, as_of) for node in plants + others}
    # A neighbour is only a hint, so it is read raw: correcting one plant then leaves the others current.
    raw = {plant.id: Record(plant.id, plant.raw.until(as_of)) for plant in plants}
    temperature = next((records[node.id] for node in project.included("temperature")), None)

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
            neighbours=tuple(raw[other.id] for other in project.neighbours_of(plant)),
            assumptions=project.assumptions,
            pinned=plant.pinned,
        )

    return {plant.id: plant_case(plant) for plant in plants} | {
        node.id: Case(node.role, records[node.id], project.settings, as_of) for node in others
    }
