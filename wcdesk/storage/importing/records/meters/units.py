"""What a meter's unit is worth."""

import re

from wcdesk.model.language import N_
from wcdesk.model.mapping import Measure
from wcdesk.model.problem import refusal
from wcdesk.model.series import HOUR
from wcdesk.storage.importing.cells.units import cubic_metres
from wcdesk.storage.importing.cells.words import folded


def cubic_metres_in(unit: str, measure: Measure) -> float:
    """In an hour's usage of one unit. No unit is taken for m3, and energy is no water."""
    if re.fullmatch(r"[kmg]?(?:wh?|varh?|j|cal)", folded(unit)):
        return 0
    if not unit:
        return 1
    if not (flow := cubic_metres(unit)):
        message = N_("{unit} is not a known unit of water or energy. Correct the unit.")
        raise refusal("unknown-unit", message, unit=unit)
    return flow.volume * (HOUR / flow.seconds if flow.seconds and measure == "rate" else 1)
