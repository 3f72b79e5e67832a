"""The study of one node: the job that a worker runs."""

import logging
from typing import Any

from wcdesk.analysis.return_flow import remembered
from wcdesk.analysis.return_flow.case import Case
from wcdesk.analysis.return_flow.diagnostics.orders import diagnose
from wcdesk.analysis.return_flow.live import FittedPlant
from wcdesk.analysis.return_flow.node_screening import screen_node, training_days
from wcdesk.analysis.return_flow.plant_study import study_plant
from wcdesk.analysis.return_flow.quality.records import can_be_fitted, require_variety
from wcdesk.analysis.return_flow.quality.rules import YEAR_DAYS
from wcdesk.model.language import N_
from wcdesk.model.problem import Refusal, problem, refusal
from wcdesk.model.studies.forecast import NodeResult

MIN_DAYS = 28


def _study(case: Case, found: dict[str, Any]) -> FittedPlant | None:
    """Adds to `found` step by step, so that a refusal keeps what came before it."""
    series = case.record.series
    if not len(series):
        raise refusal(
            "blank", N_("The record is blank: it has no values up to the data cut-off. Import its data.")
        )
    found["quality"], screened = screen_node(case)
    if screened is None:
        return None
    training = training_days(case)
    if len(series) < MIN_DAYS:
        message = N_("The record is too short: {count} days, where {needed} are needed. Add earlier data.")
        raise refusal("short", message, count=len(series), needed=MIN_DAYS)
    require_variety(series.values, training)
    require_variety(screened.measured, training)
    order = None
    if len(series) >= YEAR_DAYS and can_be_fitted(screened.measured[:training]):
        reused = case.earlier.diagnostics if case.earlier else None
        found["diagnostics"] = diagnostics = reused or diagnose(screened.filled[:training], series.start)
        order = diagnostics.order
    if case.role != "discharge":
        return None
    found["study"], found["notes"], fitted = study_plant(case, screened, training, order)
    return fitted


def study_node(case: Case) -> NodeResult:
    """Never raises: one bad node must not stop the others."""
    found: dict[str, Any] = {}
    fitted = None
    try:
        fitted = _study(case, found)
    except Refusal as refused:
        found["failure"] = refused.problem
    except Exception as error:
        logging.getLogger(__name__).exception("The study of a node failed")
        message = N_("This record could not be analysed ({cause}). Check it on the quality page.")
        found["failure"] = problem("failed", message, cause=f"{type(error).__name__}: {error}")
        # With no inputs it is never current, so the next run tries again: memory may have been short.
        return NodeResult(**found)
    result = NodeResult(inputs=case.inputs_digest, assumptions=case.assumptions_digest, **found)
    if case.remember and fitted:
        remembered.keep(case.fit_digest(result), fitted)
    return result
