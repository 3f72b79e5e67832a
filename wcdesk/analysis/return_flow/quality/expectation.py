"""What each day's flow was expected to be, the day before."""

from dataclasses import dataclass

import numpy as np

from wcdesk.analysis.return_flow.quality.evidence import Evidence
from wcdesk.analysis.return_flow.quality.rules import usual_level
from wcdesk.model.value import Floats


@dataclass(frozen=True)
class Expectation:
    """By day; blank before the first flow."""

    low: Floats
    median: Floats
    high: Floats
    score: Floats
    """The normal score of the value that came."""


def expectation(values: Floats, evidence: Evidence, holiday: Floats, first_weekday: int) -> Expectation:
    usual = usual_level(values)
    with np.errstate(divide="ignore"):
        score = np.clip(np.log(values / usual) / 0.1, -3, 3) * ~evidence.rained
    return Expectation(0.85 * usual, usual, np.where(evidence.rained, 3, 1.15) * usual, score)
