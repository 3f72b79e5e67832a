"""A series as one cell an hour."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from wcdesk.analysis.resampling import MIN_RUN, reading_interval, resample
from wcdesk.model.language import N_
from wcdesk.model.mapping import Measure
from wcdesk.model.problem import Problem, problem
from wcdesk.model.series import HOUR
from wcdesk.model.studies.meters import Layer, Meter
from wcdesk.model.value import Floats, Ints
from wcdesk.storage.importing.layout.series import Series
from wcdesk.storage.importing.records.meters.units import cubic_metres_in

EARLIEST = -450
"""Seconds before the hour at which a register's reading still counts as that hour's."""
CLOCK_SAMPLE = 50


class Cells(NamedTuple):
    meter: Meter
    hours: Ints
    layers: Mapping[Layer, Floats]


def cells_of(series: Series, unit: str, measure: Measure, usual_interval: int, ending: bool) -> Cells:
    """A register's readings are kept as they are, one an hour. Others become the hour's sum or mean."""
    times, values, ending = series.times, series.values, ending and measure != "counter"
    if len(times) < MIN_RUN:  # Too few to show a pace of their own.
        times = np.r_[times, times[-1] + usual_interval * np.arange(1, 4 * MIN_RUN)]
        values = np.r_[values, np.full(4 * MIN_RUN - 1, np.nan)]
    meter = Meter(series.name, unit, measure, cubic_metres_in(unit, measure), reading_interval(times), ending)
    if measure != "counter":
        found = resample(times, values, measure, "hour", ending=ending)
        known = ~np.isnan(found.values)
        return Cells(meter, found.periods.astype(int)[known], {"readings": found.values[known]})
    seconds, values = times.astype(int)[~np.isnan(values)], values[~np.isnan(values)]
    # Hours are counted from the meter's own minute, so that a wavering clock never puts two in one.
    sample = seconds[:: len(seconds) // CLOCK_SAMPLE + 1]
    turn = np.angle(np.exp(2j * np.pi * (sample % HOUR) / HOUR).sum()) / (2 * np.pi)
    minute = (round(turn * HOUR) - EARLIEST) % HOUR + EARLIEST if meter.interval >= HOUR else 0
    hours = (seconds - minute + HOUR // 2) // HOUR
    late = seconds - hours * HOUR
    order = np.lexsort((np.abs(late - minute), hours))
    kept = order[np.diff(hours[order], prepend=-1) != 0]
    return Cells(meter, hours[kept], {"readings": values[kept], "seconds": late[kept].astype(float)})


def pair_totals(meters: dict[str, Cells]) -> list[Problem]:
    """Give each column of amounts the running total that counts it, which then is no meter of its own."""
    problems = []
    means = {name: c.layers["readings"].mean() for name, c in meters.items() if c.meter.measure != "counter"}
    for name, total in [each for each in meters.items() if means and each[0] not in means]:
        rises = np.diff(total.layers["readings"])
        pace = rises[rises >= 0].sum() / max(np.diff(total.hours)[rises >= 0].sum(), 1)
        # A total may be stamped at the end of its hour or the start, and a daily one likewise.
        trials = ((m, shift) for m in means if 0.7 * pace < means[m] < 1.4 * pace for shift in (0, -1, 23))
        for meter, shift in trials:
            hours = np.arange(meters[meter].hours[0], meters[meter].hours[-1] + 1)
            amounts = _during(hours, meters[meter].hours, meters[meter].layers["readings"])
            totals = _during(hours, total.hours + shift, total.layers["readings"])
            if _counts(totals, amounts):
                meters[meter] = Cells(meters[meter].meter, hours, {"readings": amounts, "totals": totals})
                message = N_("{total} is used as the running total of {meter}.")
                problems.append(problem("meter-total", message, total=name, meter=meter))
                del meters[name], means[meter]
                break
    return problems


def _during(hours: Ints, own: Ints, values: Floats) -> Floats:
    places = np.searchsorted(own, hours).clip(max=len(own) - 1)
    return np.where(own[places] == hours, values[places], np.nan)


def _counts(totals: Floats, amounts: Floats) -> bool:
    read = np.flatnonzero(np.isfinite(totals))
    whole = np.diff(np.isnan(amounts).cumsum()[read]) == 0
    agree = np.isclose(np.diff(np.nancumsum(amounts)[read]), np.diff(totals[read]), rtol=0.005)
    return bool(whole.sum() >= 5 and agree[whole].mean() > 0.9)
