"""The working convention for days that rain does not touch."""

import numpy as np

from wcdesk.model.settings import RAIN_AFFECTED_DAYS, WET_DAY_MM
from wcdesk.model.value import Bools, Floats


def dry_days(rain: Floats) -> Bools:
    """Neither wet nor rain-affected. A day whose rain is unknown is not taken for dry."""
    maybe_wet = np.r_[np.ones(RAIN_AFFECTED_DAYS), ~(rain < WET_DAY_MM)]
    return np.convolve(maybe_wet, np.ones(RAIN_AFFECTED_DAYS + 1), "valid") == 0
