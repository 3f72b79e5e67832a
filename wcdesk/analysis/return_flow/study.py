"""The study of a whole system: which nodes need it, and running them side by side."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from wcdesk.analysis.return_flow import remembered
from wcdesk.analysis.return_flow.case import Case, cases
from wcdesk.analysis.work import Work
from wcdesk.model.language import _
from wcdesk.model.project import Project
from wcdesk.model.results import NodeResults
from wcdesk.model.settings import Assumptions
from wcdesk.model.staleness import current
from wcdesk.model.studies.forecast import NodeResult

WORKER_MODULE = "wcdesk.analysis.return_flow.node_study"
COMPARISON_DUE_DAYS = 91


def _study_node(case: Case) -> NodeResult:
    # The numerical libraries take a second to import, which only the workers should pay.
    from wcdesk.analysis.return_flow.node_study import study_node

    return study_node(case)


def _current(case: Case, result: NodeResult | None) -> bool:
    fitting = current(result, case.inputs_digest)
    return fitting is not None and fitting.assumptions == case.assumptions_digest


def _reusable(case: Case, earlier: NodeResult, weekly: bool) -> bool:
    if earlier.study is None:
        return weekly and case.role != "discharge"
    applies = earlier.study.setup == case.setup_digest and earlier.study.compared_to <= case.as_of
    return applies and (weekly or earlier.inputs == case.inputs_digest)


def stale_nodes(project: Project, results: NodeResults) -> set[str]:
    """Ids of the included nodes whose result is missing or was computed from other inputs."""
    return {node for node, case in cases(project).items() if not _current(case, results.get(node))}


def only_assumptions_changed(project: Project, results: NodeResults) -> bool:
    """Whether some result is stale, though none for its data or settings."""
    pairs = [(case, results.get(node)) for node, case in cases(project).items()]
    same_inputs = all(current(result, case.inputs_digest) for case, result in pairs)
    return same_inputs and not all(_current(case, result) for case, result in pairs)


def comparison_due(results: NodeResults) -> bool:
    studies = [result.study for result in results.values() if result.study]
    return any((study.cutoff - study.compared_to).days > COMPARISON_DUE_DAYS for study in studies)


def _from_memory(jobs: list[Case], assumptions: Assumptions, work: Work) -> NodeResults:
    """For the plants where only an assumption changed, and which a worker still holds fitted."""
    asked = {case.fit_digest(case.earlier): case for case in jobs if case.earlier and case.same_inputs}
    if not asked:
        return {}
    answers: dict[str, dict[str, Any]] = {}
    for known in work.everywhere(_("Forecasting"), remembered.answers, (set(asked), assumptions)):
        answers |= known
    results = {}
    for digest, answer in answers.items():
        case = asked[digest]
        earlier, study = case.earlier, case.earlier_study
        if earlier and study and study.leading == (case.pinned or "auto"):
            results[case.record.id] = earlier.but(
                assumptions=case.assumptions_digest, study=study.but(**answer)
            )
    return results


def run_study(
    project: Project, previous: NodeResults, work: Work, weekly: bool = False, remember: bool = False
) -> Iterator[tuple[str, NodeResult]]:
    """Each stale node's id and new result, as it finishes.

    The weekly run reuses the orders, lags and comparison. So does any run where only an assumption changed.
    With `remember` the workers keep what they fit, and such a run then needs no fitting at all.
    """
    jobs = []
    for node, case in cases(project).items():
        earlier = previous.get(node)
        owed_comparison = not weekly and earlier and earlier.study and earlier.study.reused
        if owed_comparison or not _current(case, earlier):
            reuse = earlier and not owed_comparison and _reusable(case, earlier, weekly)
            jobs.append(replace(case, earlier=earlier if reuse else None, remember=remember))
    answered = _from_memory(jobs, project.assumptions, work) if remember else {}
    yield from answered.items()
    jobs = [case for case in jobs if case.record.id not in answered]
    step = _("Forecasting") if weekly else _("Checking the data, comparing models and forecasting")
    for index, result in work.as_completed(step, _study_node, jobs):
        yield jobs[index].record.id, result
