"""A band's registers on the hour.

The resampler takes one register at a time, which is too slow for a county. Those in which it would find
nothing but sound hourly readings are therefore interpolated together, to the same result.
"""

import numpy as np

from wcdesk.analysis.register_faults import suspects
from wcdesk.analysis.registers import Levels, interpolated
from wcdesk.analysis.resampling import CLOCK_SLACK, MIN_RUN, reading_interval, resample
from wcdesk.model.runs import runs
from wcdesk.model.series import HOUR
from wcdesk.model.value import Bools, Floats, Ints

MAX_WAVER = HOUR // 4
"""Seconds by which a step may differ from whole hours, in a register that is read by the clock."""


def register_levels(readings: Floats, late: Floats, replaced: Bools, first_hour: int) -> tuple[Levels, Ints]:
    """With each one's seconds between readings. Arrays are meters by hours; `late` is in seconds."""
    count, width = readings.shape
    cells = np.flatnonzero(~np.isnan(readings))
    rows, values, lates = (
        cells // width,
        readings.ravel()[cells],
        np.nan_to_num(late.ravel()[cells]).astype(int),
    )
    # The meters lie end to end on one axis of time, with a gap between them.
    seconds = (cells + 2 * rows) * HOUR + lates
    edges = HOUR * np.arange(count * (width + 2)).reshape(count, -1)[:, :width]
    hours = (seconds + HOUR // 2) // HOUR * HOUR
    snapped = np.where(np.abs(seconds - hours) <= CLOCK_SLACK, hours, seconds)
    odd = replaced.any(axis=1) | _irregular(rows, seconds, count) | suspects(rows, snapped, values, count)
    plain, totals = ~odd[rows], np.full(readings.shape, np.nan)
    if plain.any():
        consecutive = (np.diff(snapped[plain]) <= 1.5 * HOUR) & (np.diff(rows[plain]) == 0)
        totals[~odd] = interpolated(snapped[plain], values[plain], consecutive, edges[~odd])
    levels, intervals = Levels(totals.copy(), totals, np.zeros(readings.shape)), np.full(count, HOUR)
    for row in np.flatnonzero(odd & ~np.isnan(readings).all(axis=1)):
        own = slice(*np.searchsorted(rows, [row, row + 1]))
        own_seconds, once = np.unique(seconds[own] - edges[row, 0] + first_hour * HOUR, return_index=True)
        times, remarks = (
            own_seconds.astype("datetime64[s]"),
            (np.flatnonzero(replaced[row]) + first_hour) * HOUR,
        )
        found = resample(times, values[own][once], "counter", "hour", replaced=remarks.tolist())
        places = np.arange(len(found.values) + 1) + found.start.astype(int) - first_hour
        inside, intervals[row] = (places >= 0) & (places < width), reading_interval(times)
        for matrix, edge_values in zip(levels, found.register or (), strict=True):
            matrix[row, places[inside]] = edge_values[inside]
    return levels, intervals


def _irregular(rows: Ints, seconds: Ints, count: int) -> Bools:
    """Which meters may have been read at another pace than hourly, at some time."""
    own, spans, later = np.diff(rows) == 0, np.diff(seconds), rows[1:]
    wavers = (np.abs((spans + HOUR // 2) % HOUR - HOUR // 2) > MAX_WAVER) | (spans < HOUR // 2)
    long = own & (spans > HOUR + MAX_WAVER)
    irregular = 2 * np.bincount(later[long], minlength=count) >= np.bincount(later[own], minlength=count)
    starts, stops = runs(long)
    irregular[later[starts[stops - starts >= MIN_RUN]]] = irregular[later[own & wavers]] = True
    return irregular
