"""What screening leaves for a person to decide, and the decisions. Light enough for the window's thread."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from wcdesk.model.changes import MAX_FACTOR, Change, ChangeDecision
from wcdesk.model.node import Correction, CorrectionKind, Node, Record
from wcdesk.model.project import Project
from wcdesk.model.quantities import Quantity, quantity
from wcdesk.model.results import NodeResults, screening_of
from wcdesk.model.series import DailySeries, after
from wcdesk.model.studies.quality import NOT_USED, Flag, Outcome, Quality

PERSONAL: tuple[CorrectionKind, ...] = ("keep", "refill", "typed", "workbook")
WEEK_DAYS = 7
RECENT_DAYS = 28
"""A step or restart that is older has long been followed, and no answer would move the forecast."""


def reported(record: Record) -> DailySeries:
    """The record as the files give it, before any person's decision."""
    return record.raw.with_values({c.day: c.new for c in record.corrections if c.kind not in PERSONAL})


def _impossible(series: DailySeries, measure: Quantity) -> list[Flag]:
    """All the screening that a quantity outside the study gets."""
    days = np.flatnonzero(np.isnan(measure.valid(series.values)) & ~np.isnan(series.values))
    return [
        Flag(
            day=after(series.start, day),
            value=value,
            rules=("negative" if value < 0 else "jump",),
            outcome="review",
        )
        for day, value in zip(days, series.values[days], strict=True)
    ]


@dataclass(frozen=True)
class Review:
    """The last run's findings with every later decision laid over them, so that a decision shows at once."""

    node: Node
    key: str
    """The quantity's."""
    quality: Quality | None
    settled: frozenset[date]
    flags: tuple[Flag, ...]

    @classmethod
    def of(cls, node: Node, results: NodeResults, key: str = "") -> "Review":
        """Of the node's own quantity unless another is named."""
        key = key or node.role
        record, own = node.record(key), key == node.role
        quality = screening_of(node, results) if own else None
        settled = frozenset(day for day, c in record.decisions.items() if c.kind in PERSONAL)
        given = reported(record)
        found = (quality.flags if quality else ()) if own else _impossible(given, quantity(key))
        # A flag on a value that has since been corrected at the source, or withdrawn, no longer applies.
        flags = tuple(flag for flag in found if flag.day in settled or given.on(flag.day) == flag.value)
        return cls(node, key, quality, settled, flags)

    @property
    def record(self) -> Record:
        return self.node.record(self.key)

    @property
    def quantity(self) -> Quantity:
        return quantity(self.key, self.record.unit)

    @property
    def screened(self) -> bool:
        """Whether it is a record of the study, which a run screens."""
        return self.key == self.node.role != "station"

    def open_flags(self, *outcomes: Outcome) -> list[Flag]:
        return [flag for flag in self.flags if flag.outcome in outcomes and flag.day not in self.settled]

    @property
    def to_check(self) -> list[Flag]:
        # "decided" without a decision: it was undone after the run.
        return self.open_flags("doubtful", "review", "decided")

    @property
    def corrected(self) -> DailySeries:
        """A day that the user has just blanked stays blank until the next run estimates it."""
        series = self.record.series.with_values(dict.fromkeys(f.day for f in self.open_flags(*NOT_USED)))
        fills = self.quality.fills if self.quality else ()
        return series.with_values({fill.day: fill.value for fill in fills if series.on(fill.day) is None})

    @property
    def changes(self) -> tuple[Change, ...]:
        """Only a plant's reach a forecast."""
        return self.quality.changes if self.quality and self.node.role == "discharge" else ()

    def decision_on(self, change: Change) -> ChangeDecision | None:
        """A step that outlasts its denial by a week is open again."""
        decision = next((made for made in self.node.changes if made.concerns(change)), None)
        denied = decision.denied_through if decision and change.kind == "step" else None
        return None if denied and (change.last_day - denied).days >= WEEK_DAYS else decision

    def is_current(self, change: Change) -> bool:
        """Whether it bears on the days after the record."""
        end = self.quality.last_day if self.quality else None
        if end is None or change is not self.changes[-1]:
            return False
        if change.kind == "stop":
            return change.last_day == end
        ongoing = change.kind == "restart" or (end - change.last_day).days < WEEK_DAYS / 2
        return ongoing and (end - change.day).days < RECENT_DAYS

    @property
    def open_changes(self) -> list[Change]:
        """Any shutdown may be a dead meter, which falsifies volumes. A restart shows for itself."""
        asked = (c for c in self.changes if c.kind == "stop" or (c.kind == "step" and self.is_current(c)))
        return [change for change in asked if self.decision_on(change) is None]


@dataclass(frozen=True)
class Doubt:
    """A run of days in question, or else a change."""

    node: Node
    quantity: str
    flags: tuple[Flag, ...] = ()
    change: Change | None = None

    @property
    def days(self) -> tuple[date, ...]:
        return (self.change.day,) if self.change else tuple(flag.day for flag in self.flags)

    @property
    def volume(self) -> float:
        """The m3 that hang on the answer: a step's over a week, the rest over their days. 0 for weather."""
        if change := self.change:
            days = WEEK_DAYS if change.kind == "step" else (change.last_day - change.day).days + 1
            return days * abs(change.after - change.before)
        return sum(abs(flag.value - flag.expected) for flag in self.flags if flag.expected is not None)


def doubts_of(review: Review) -> list[Doubt]:
    runs: list[list[Flag]] = []
    for flag in review.to_check:
        last = runs[-1][-1] if runs else None
        if last and (after(last.day, 1), last.outcome) == (flag.day, flag.outcome):
            runs[-1].append(flag)
        else:
            runs.append([flag])
    changes = [Doubt(review.node, review.key, change=change) for change in review.open_changes]
    return [Doubt(review.node, review.key, tuple(run)) for run in runs] + changes


def open_doubts(project: Project, results: NodeResults) -> list[Doubt]:
    """Of the points in the study, of any age, the largest volume first."""
    reviews = (Review.of(node, results) for node in project.nodes if node.included and node.id in results)
    return sorted((doubt for review in reviews for doubt in doubts_of(review)), key=lambda d: -d.volume)


def decided(
    node: Node,
    key: str,
    days: Sequence[date],
    kind: CorrectionKind,
    typed: float | None = None,
    reason: str = "",
) -> Node:
    """Keeping restores what the files said. A day with no value has nothing to keep or replace."""
    record = node.record(key)
    now, given, decisions = record.series, reported(record), record.decisions
    made = []
    for day in days:
        old, new = now.on(day), given.on(day) if kind == "keep" else typed
        nothing_there = (new if kind == "keep" else old) is None and kind != "typed"
        repeated = day in decisions and (decisions[day].kind, decisions[day].new) == (kind, new)
        if not nothing_there and not repeated:
            made.append(Correction(day=day, kind=kind, old=old, new=new, reason=reason))
    return node.with_record(key, record.but(corrections=(*record.corrections, *made)))


def with_decision(node: Node, decision: ChangeDecision) -> Node:
    """It takes the place of an earlier word on the same change."""
    others = [made for made in node.changes if not made.concerns(decision)]
    return node.but(changes=tuple(sorted([*others, decision], key=lambda made: made.day)))


def answered(node: Node, doubt: Doubt, accept: bool, reason: str = "") -> Node:
    """To accept is to say that the values are right, or that the change is real and lasting."""
    if (change := doubt.change) is None:
        return decided(node, doubt.quantity, doubt.days, "keep" if accept else "refill", reason=reason)
    factor = np.clip(change.after / change.before, 1 / MAX_FACTOR, MAX_FACTOR) if change.kind == "step" else 1
    through = None if accept else change.last_day
    return with_decision(
        node,
        ChangeDecision(
            kind=change.kind, day=change.day, factor=factor, denied_through=through, reason=reason
        ),
    )
