"""Meters' usage by the hour, from their readings, and the hours in which they were in service."""

from typing import NamedTuple

import numpy as np

from wcdesk.analysis.meters.hourly_registers import register_levels
from wcdesk.analysis.registers import Levels, levels_at
from wcdesk.model.series import HOUR
from wcdesk.model.studies.meter_results import Fills
from wcdesk.model.studies.meters import CLOSED, LAYERS, REPLACED, Meter, MeterBand
from wcdesk.model.value import Bools, Floats, Ints

MAX_SILENCE = 48
"""Hours. A meter that is silent for longer at either end of the record was not in service then."""
MIN_READINGS, MIN_READ_SHARE = 48, 0.1


class HourlyMeter(NamedTuple):
    meter: Meter
    hours: range
    usage: Floats
    gaps: Bools


class HourlyBand:
    """Some hours of a band's meters, or of those in `rows`. Arrays are meters by hours."""

    def __init__(self, band: MeterBand, hours: range, rows: Ints | None = None) -> None:
        self.hours, self.rows = hours, np.arange(len(band.meters)) if rows is None else rows
        self.meters = [band.meters[row] for row in self.rows]
        self.counts = np.array([meter.measure == "counter" for meter in self.meters])
        """The meter is a register."""
        edges = range(hours.start, hours.stop + 1)
        readings, late, totals, remarks = (band.layer(layer, edges, self.rows) for layer in LAYERS)
        counts, read = self.counts[:, None], ~np.isnan(readings)
        registers = np.where(counts, readings, np.nan)
        self.register, intervals = register_levels(registers, late, remarks == REPLACED, hours.start)
        """From the start of the first hour to the end of the last; blank for a meter without one."""
        self.usage = np.where(counts, self.register.usage, readings[:, :-1])
        """In the hour that begins, and in the meter's own unit."""
        for row in np.flatnonzero(~self.counts & ~np.isnan(totals[:, :-1]).all(axis=1)):
            for matrix, own in zip(self.register, _companion_levels(totals[row, :-1]), strict=True):
                matrix[row] = own
        self.still = np.where(counts, np.diff(readings), readings[:, :-1]) == 0
        """The meter counted nothing between two readings."""
        self.spread = np.where(self.counts, intervals, [meter.interval for meter in self.meters]) > HOUR
        """The meter is read less often than hourly, so its hours share the usage evenly."""
        closing = remarks == CLOSED
        lately = last_true(closing) >= last_true(read) - MAX_SILENCE
        self.closed = read.any(axis=1) & closing.any(axis=1) & lately
        """Its last remark says so."""
        self.in_service = self._in_service(band.record)
        self.gaps = self.in_service & np.isnan(self.usage)
        self.readings = np.count_nonzero(~np.isnan(self.usage), axis=1)
        self.enough = self.readings >= np.maximum(MIN_READINGS, MIN_READ_SHARE * self.in_service.sum(axis=1))
        """The meter has enough readings to learn its habits from."""

    def _in_service(self, record: range) -> Bools:
        amounts = ~self.counts
        known = ~np.isnan(self.register.totals) & self.counts[:, None]
        known[amounts, :-1] = ~np.isnan(self.usage[amounts])
        first, stop = known.argmax(axis=1), last_true(known) + amounts
        record_first, record_stop = record[0] - self.hours.start, record[-1] + amounts - self.hours.start
        # Before a register's first reading there is nothing to count from.
        began = amounts & (record_first >= 0) & (first <= record_first + MAX_SILENCE)
        first = np.where(began, np.minimum(first, record_first), first)
        goes_on = ~self.closed & (record_stop <= stop + MAX_SILENCE)
        stop = np.where(goes_on, np.maximum(stop, record_stop), stop) * known.any(axis=1)
        places = np.arange(len(self.hours))
        return (first[:, None] <= places) & (places < stop[:, None])

    def meter(self, place: int) -> HourlyMeter:
        return HourlyMeter(self.meters[place], self.hours, self.usage[place].copy(), self.gaps[place].copy())

    def laid(self, fills: Fills, column: np.ndarray, base: np.ndarray | float) -> np.ndarray:
        """`base` for each meter and hour, with a column of the band's fills in their places."""
        laid = np.full(self.usage.shape, base)
        own = (fills.hours >= self.hours.start) & (fills.hours < self.hours.stop)
        own &= np.isin(fills.rows, self.rows)
        laid[np.searchsorted(self.rows, fills.rows[own]), fills.hours[own] - self.hours.start] = column[own]
        return laid

    def filled(self, fills: Fills) -> Floats:
        return self.laid(fills, fills.usage, self.usage)


def last_true(marks: Bools) -> Ints:
    """The place of each row's last mark, or -1."""
    return np.where(marks.any(axis=1), marks.shape[1] - 1 - marks[:, ::-1].argmax(axis=1), -1)


def _companion_levels(totals: Floats) -> Levels:
    """A second column's totals stand at the end of their own hours, so none is interpolated."""
    edges, read = HOUR * np.arange(len(totals) + 1), ~np.isnan(totals)
    return levels_at(edges[1:][read], totals[read], edges, np.full(read.sum(), HOUR))
