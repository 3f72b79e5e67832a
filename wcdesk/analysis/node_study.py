"""The study of one node: the job that a worker runs."""

import logging
from typing import Any

import numpy as np

from wcdesk.analysis.case import Case
from wcdesk.analysis.diagnostics.orders import diagnose
from wcdesk.analysis.diagnostics.residuals import varies
from wcdesk.analysis.history import FEWEST_SHARED_DAYS
from wcdesk.analysis.plant_study import study_plant
from wcdesk.analysis.quality.gaps import gap_statistics
from wcdesk.analysis.quality.records import screen_record, weather_quality
from wcdesk.model.diagnostics import SEASON
from wcdesk.model.language import N_
from wcdesk.model.problem import Refusal, problem, refusal
from wcdesk.model.quality import Quality
from wcdesk.model.results import NodeResult
from wcdesk.model.value import Floats

TRAINING_SHARE = 0.7
FEWEST_DAYS = 365


def _require_variety(training_values: Floats) -> None:
    count = int((~np.isnan(training_values)).sum())
    if count < FEWEST_SHARED_DAYS:
        message = N_(
            "Only {count} training days have a usable value, and {needed} are needed. Add daily data."
        )
        raise refusal("sparse", message, count=count, needed=FEWEST_SHARED_DAYS)
    if not varies(training_values):
        message = N_("The values are constant, so there is nothing to learn. Check the meter or the column.")
        raise refusal("constant", message)
    weekly_changes = training_values[SEASON:] - training_values[:-SEASON]
    if not np.isnan(weekly_changes).all() and not varies(weekly_changes + np.nanmean(training_values)):
        message = N_(
            "The values follow an exact pattern, as if calculated and not measured. Check the column."
        )
        raise refusal("calculated", message)


def _study(case: Case, found: dict[str, Any]) -> None:
    """Adds to `found` step by step, so that a refusal keeps what came before it."""
    series = case.record.series
    if not len(series):
        raise refusal(
            "blank", N_("The record is blank: it has no values up to the data cut-off. Import its data.")
        )
    if case.role in ("rain", "temperature"):
        found["quality"] = weather_quality(case.role, series)
        return
    found["quality"] = Quality(gaps=gap_statistics(series.values))
    if len(series) < FEWEST_DAYS:
        message = N_("The record is too short: {count} days, where a year is needed. Add earlier data.")
        raise refusal("short", message, count=len(series))
    training = int(TRAINING_SHARE * len(series))
    _require_variety(series.values[:training])
    screened = screen_record(
        case.record, series.start, len(series), training, case.settings, case.rain, case.neighbours
    )
    found["quality"] = screened.quality(series.start)
    _require_variety(screened.measured[:training])
    reused = case.earlier.diagnostics if case.earlier else None
    found["diagnostics"] = diagnostics = reused or diagnose(screened.filled[:training], series.start)
    if case.role == "discharge":
        found["study"], found["notes"] = study_plant(case, screened, training, diagnostics.order)


def study_node(case: Case) -> NodeResult:
    """Never raises: one bad node must not stop the others."""
    found: dict[str, Any] = {}
    try:
        _study(case, found)
    except Refusal as refused:
        found["failure"] = refused.problem
    except Exception as error:
        logging.getLogger(__name__).debug("The study of a node failed", exc_info=True)
        message = N_("This record could not be analysed ({cause}). Check it on the quality page.")
        found["failure"] = problem("failed", message, cause=f"{type(error).__name__}: {error}")
    return NodeResult(inputs=case.inputs_digest, assumptions=case.assumptions_digest, **found)
