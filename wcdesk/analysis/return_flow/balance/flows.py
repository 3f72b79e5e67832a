"""A point's flow on every day that it exists: as read where that can be trusted, and estimated elsewhere."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from wcdesk.analysis.return_flow.balance.periods import Period, month_numbers
from wcdesk.model.changes import SAME_CHANGE_DAYS
from wcdesk.model.node import Node
from wcdesk.model.quantities import quantity
from wcdesk.model.runs import runs
from wcdesk.model.series import DailySeries, marked
from wcdesk.model.studies.quality import Quality
from wcdesk.model.value import Bools, Floats, Ints

MAX_SILENT_DAYS = 92
"""A point that has sent nothing for longer is taken as closed, and one that has as late."""
CONTEXT_READINGS = (3, 28)
"""The level on each side of a gap is the mean of as many readings as the gap has days, within these."""
SLIP_FACTOR = 5


@dataclass(frozen=True, eq=False)
class Flow:
    """In m3/d. The arrays are over the ledger's days, and blank where the point does not exist."""

    node: Node
    quantity: str
    days: np.ndarray
    known: Floats
    """What was read, with a reading for several days spread over them."""
    values: Floats
    estimated: Bools

    @cached_property
    def exists(self) -> Bools:
        return ~np.isnan(self.values)

    @cached_property
    def span(self) -> Period:
        return Period(*self.days[self.exists][[0, -1]].tolist())

    @cached_property
    def months(self) -> Ints:
        return month_numbers(self.days)

    @cached_property
    def amounts(self) -> Floats:
        return np.nan_to_num(self.values)

    @property
    def known_series(self) -> DailySeries:
        return DailySeries(start=self.span.first, values=self.known[self.during(self.span)])

    def during(self, period: Period) -> slice:
        first = self.days[0].item()
        return slice(max((period.first - first).days, 0), max((period.last - first).days + 1, 0))

    @cached_property
    def read(self) -> Floats:
        return np.where(self.estimated, np.nan, self.values)


def known_values(series: DailySeries, quality: Quality | None) -> DailySeries:
    """Of a flow's reported record."""
    if quality:
        spread = {fill.day: fill.value for fill in quality.fills if fill.method == "spread"}
        series = series.with_values(quality.replaced_days | spread)
    return series.but(values=np.where(series.values >= 0, series.values, np.nan))


def _interpolated(values: Floats) -> Floats:
    """Along a straight line between the levels on the two sides of each gap."""
    blank = np.isnan(values)
    starts, ends = runs(blank)
    sums, earlier = np.r_[0, np.cumsum(values[~blank])], np.cumsum(~blank)[starts]
    context = np.clip(ends - starts, *CONTEXT_READINGS)
    sides = np.clip([earlier - context, earlier, earlier + context], 0, len(sums) - 1)
    totals, counts = np.diff(sums[sides], axis=0), np.diff(sides, axis=0)
    before, later = np.where(counts > 0, totals, totals[::-1]) / np.where(counts > 0, counts, counts[::-1])
    gap = np.repeat(np.arange(len(starts)), ends - starts)
    along = (np.flatnonzero(blank) - starts[gap] + 1) / (ends - starts + 1)[gap]
    filled = values.copy()
    filled[blank] = before[gap] + along * (later - before)[gap]
    return filled


def completed(known: Floats, guide: Floats | float = 0) -> Floats:
    """With every blank estimated. `guide` is a part of the flow that is known on the blank days too."""
    guided = np.maximum(_interpolated(known - guide) + guide, 0)
    return np.where(np.isnan(known), np.where(_interpolated(known) > 0, guided, 0), known)


def _shut(node: Node, days: np.ndarray, known: Floats) -> Bools:
    """The blank days of the shutdowns that a person has confirmed."""
    shut, confirmed = np.zeros(len(days), bool), [change for change in node.changes if change.confirmed]
    restarts = marked((c.day for c in confirmed if c.kind == "restart"), days[0].item(), len(days))
    for stop in (np.datetime64(change.day) for change in confirmed if change.kind == "stop"):
        running = (restarts & (days > stop)) | ((known > 0) & (days > stop + SAME_CHANGE_DAYS))
        shut |= (days >= stop) & ~np.logical_or.accumulate(running)
    return shut & np.isnan(known)


def _flow(node: Node, key: str, days: np.ndarray, known: Floats, read: Bools, values: Floats) -> Flow:
    """It exists from its first reading to its last, and on to the cut-off if it is only late."""
    first, last = np.flatnonzero(~np.isnan(known))[[0, -1]]
    shut, index = _shut(node, days, known), np.arange(len(days))
    late = len(days) - 1 - last <= MAX_SILENT_DAYS
    exists = (index >= first) & ((index <= last) | (late & ~shut))
    return Flow(node, key, days, known, np.where(exists, np.where(shut, 0, values), np.nan), exists & ~read)


def own_flow(node: Node, days: np.ndarray, known: Floats, read: Bools, quality: Quality | None) -> Flow:
    """The discharge of a plant, or what a supply point supplies."""
    stored = DailySeries().with_values(quality.estimates if quality else {}).window(days[0].item(), len(days))
    values = np.where(np.isnan(known) & ~np.isnan(stored), stored, completed(known))
    return _flow(node, node.role, days, known, read, values)


def _far_apart(one: Floats, other: Floats | float) -> Bools:
    return (one > SLIP_FACTOR * other) | (SLIP_FACTOR * one < other)


def screened_influent(node: Node, start: date, leaving: Floats) -> tuple[Floats, Floats]:
    """The influent without slipped digits, and what the discharge `leaving` suggests that it is.

    The two run together, which tells a slipped digit from a storm.
    """
    record = node.record("influent")
    known = quantity("influent").valid(record.series.window(start, len(leaving)))
    usual = np.median(known[known > 0]) if (known > 0).any() else np.nan
    paired = (known > 0) & (leaving > 0)
    guide = leaving * (np.median(known[paired] / leaving[paired]) if paired.any() else np.nan)
    guide = np.where(np.isnan(guide), np.where(known == 0, 0, usual), guide)
    known[
        _far_apart(known, usual) & _far_apart(known, guide) & ~marked(record.decisions, start, len(known))
    ] = np.nan
    return known, guide


def influent_flow(node: Node, days: np.ndarray, discharge: Flow | None) -> Flow | None:
    start, decisions = days[0].item(), node.record("influent").decisions.items()
    known, guide = screened_influent(
        node, start, discharge.values if discharge else np.full(len(days), np.nan)
    )
    if not (known > 0).any():
        return None
    read = ~np.isnan(known) & ~marked((day for day, c in decisions if c.kind == "estimate"), start, len(days))
    return _flow(node, "influent", days, known, read, completed(known, guide))
