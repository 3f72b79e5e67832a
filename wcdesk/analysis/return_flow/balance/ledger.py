"""All of the system's flows on one calendar. A point counts on the days that it exists."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from wcdesk.analysis.return_flow.balance.flows import Flow, influent_flow, known_values, own_flow
from wcdesk.analysis.return_flow.balance.periods import Period
from wcdesk.analysis.return_flow.case import Case, cases
from wcdesk.analysis.return_flow.measured import measured
from wcdesk.analysis.work import Work
from wcdesk.model.language import _
from wcdesk.model.node import Node
from wcdesk.model.project import Project
from wcdesk.model.results import NodeResults, screening_of
from wcdesk.model.series import DailySeries
from wcdesk.model.settings import Settings
from wcdesk.model.staleness import current
from wcdesk.model.studies.forecast import NodeResult
from wcdesk.model.studies.quality import Quality

if TYPE_CHECKING:
    from wcdesk.analysis.return_flow.balance.rain_response import RainResponse

FLOWS = ("discharge", "influent", "supply")


def _screen(case: Case) -> Quality:
    # Imported late, as its libraries take over a second and a studied project does not need them.
    from wcdesk.analysis.return_flow.node_screening import screen_node

    return screen_node(case)[0]


def _respond(job: tuple[DailySeries, DailySeries, Settings]) -> "RainResponse | None":
    from wcdesk.analysis.return_flow.balance.rain_response import rain_response

    return rain_response(*job)


def screened(project: Project, work: Work, *earlier: NodeResults) -> NodeResults:
    """Results that hold only each record's screening: an earlier one that still fits, or else a new one."""
    found, jobs = {}, []
    for node, case in cases(project).items():
        saved = (results[node].quality for results in earlier if node in results)
        if quality := next((each for each in saved if current(each, case.screening_digest)), None):
            found[node] = quality
        elif len(case.record.series):
            jobs.append(case)
    if jobs:
        qualities = work.map(_("Checking the data"), _screen, jobs)
        found |= {case.record.id: quality for case, quality in zip(jobs, qualities, strict=True)}
    return {node: NodeResult(quality=quality) for node, quality in found.items()}


@dataclass(frozen=True)
class Ledger:
    """From the first day of any flow to the data cut-off."""

    project: Project
    results: NodeResults
    days: np.ndarray
    flows: dict[str, list[Flow]]
    """By each quantity of `FLOWS`."""
    gauges: dict[str, DailySeries]
    _responses: dict[Flow, "RainResponse | None"]

    @property
    def span(self) -> Period:
        return Period(*self.days[[0, -1]].tolist())

    @property
    def plants(self) -> list[Flow]:
        return self.flows["discharge"]

    def quality(self, node: Node) -> Quality | None:
        return screening_of(node, self.results)

    def gauge_of(self, flow: Flow) -> str | None:
        gauge = self.project.rain_of(flow.node)
        return gauge.id if gauge and flow.quantity != "supply" else None

    def rain_of(self, flow: Flow) -> DailySeries:
        return self.gauges.get(self.gauge_of(flow) or "", DailySeries())

    def fit_responses(self, flows: Sequence[Flow], work: Work = Work()) -> None:
        new = [flow for flow in flows if flow not in self._responses]
        jobs = [(flow.known_series, self.rain_of(flow), self.project.settings) for flow in new]
        self._responses.update(
            zip(new, work.map(_("Separating the rain's part"), _respond, jobs), strict=True)
        )

    def response(self, flow: Flow) -> "RainResponse | None":
        """Over the days of `flow.span`. Fitted when first asked for."""
        self.fit_responses([flow])
        return self._responses[flow]

    def load_of(self, plant: Flow) -> Flow:
        """What counts against its capacity: the sewage that arrives, where that is recorded."""
        return next((flow for flow in self.flows["influent"] if flow.node is plant.node), plant)


def ledger_of(project: Project, results: NodeResults) -> Ledger | None:
    """`results` must be current. None if no plant has a usable day up to the cut-off."""
    records = {node: case.record.series for node, case in cases(project).items()}
    qualities = {node: result.quality for node, result in results.items()}
    points = project.included("discharge", "supply")
    known = {node.id: known_values(records[node.id], qualities.get(node.id)).trimmed() for node in points}
    points = [node for node in points if len(known[node.id])]
    if not (ends := [records[node.id].end for node in points if node.role == "discharge"]):
        return None
    end, holders = max(ends), project.holding("influent")
    starts = [*(known[node.id] for node in points), *(node.record("influent").series for node in holders)]
    start = min(series.start for series in starts if len(series))
    days = np.arange(np.datetime64(start), np.datetime64(end) + 1)

    own = {}
    for node in points:
        if known[node.id].start <= end:
            values = known[node.id].window(start, len(days))
            read = measured(node, results).window(start, len(days)) == values
            own[node.id] = own_flow(node, days, values, read, qualities.get(node.id))
    every = [*own.values(), *filter(None, (influent_flow(node, days, own.get(node.id)) for node in holders))]
    flows = {key: [flow for flow in every if flow.quantity == key] for key in FLOWS}
    gauges = {node.id: measured(node, results).until(end) for node in project.included("rain")}
    return Ledger(project, results, days, flows, gauges, {})
