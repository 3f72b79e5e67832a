"""A meter's record with its fills laid in."""

import numpy as np

from wcdesk.model.studies.meters import Meter, MeterFill
from wcdesk.model.value import Floats


def filled_usage(meter: Meter, fill: MeterFill | None) -> Floats:
    usage = meter.usage.copy()
    if fill is not None:
        usage[np.isnan(usage)] = fill.usage
    return usage


def filled_values(meter: Meter, fill: MeterFill | None) -> Floats:
    """In the file's own terms: a running total is counted on from its last reading, or from its first."""
    usage = filled_usage(meter, fill)
    if meter.measure != "counter":
        return usage
    if fill is None:
        return meter.values
    counted, read = usage.cumsum(), np.flatnonzero(~np.isnan(meter.running))
    last = read[np.maximum(np.searchsorted(read, np.arange(len(usage)), side="right") - 1, 0)]
    totals = np.maximum(meter.running[last] + counted - counted[last], 0)
    return np.where(np.isnan(meter.values), totals, meter.values)
