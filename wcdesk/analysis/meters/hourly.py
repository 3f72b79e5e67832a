"""Each meter's usage by the hour, from its readings, and the hours in which it was in service."""

from dataclasses import dataclass

import numpy as np

from wcdesk.analysis.registers import Levels, levels_at
from wcdesk.analysis.resampling import reading_interval, resample
from wcdesk.model.series import HOUR
from wcdesk.model.studies.meter_results import Fills
from wcdesk.model.studies.meters import CLOSED, LAYERS, REPLACED, Band, Meter
from wcdesk.model.value import Bools, Floats

MAX_SILENCE = 48
"""Hours. A meter that is silent for longer at either end of the record was not in service then."""


@dataclass(frozen=True)
class Hourly:
    meter: Meter
    hours: range
    usage: Floats
    """In the hour that begins, and in the meter's own unit."""
    register: Levels | None
    """From the start of the first hour to the end of the last."""
    in_service: Bools
    still: Bools
    """The meter counted nothing between two readings."""
    spread: bool
    """It is read less often than hourly, so its hours share the usage evenly."""
    closed: bool
    """Its last remark says so."""

    @property
    def gaps(self) -> Bools:
        return self.in_service & np.isnan(self.usage)

    def laid(self, fills: Fills, column: np.ndarray, base: np.ndarray) -> np.ndarray:
        """A copy of `base`, with a column of this meter's fills in their hours."""
        inside, laid = (fills.hours >= self.hours.start) & (fills.hours < self.hours.stop), base.copy()
        laid[fills.hours[inside] - self.hours.start] = column[inside]
        return laid

    def filled(self, fills: Fills) -> Floats:
        return self.laid(fills, fills.usage, self.usage)


class Window:
    """Some hours of a band's readings, unpacked. `record` runs from the study's first reading to its last."""

    def __init__(self, band: Band, hours: range, record: tuple[int, int]) -> None:
        self.meters, self.hours, self._record = band.meters, hours, record
        # One more, for the reading that closes the last hour.
        self._layers = {layer: band.layer(layer, range(hours.start, hours.stop + 1)) for layer in LAYERS}

    def hourly(self, row: int) -> Hourly:
        meter, remarks = self.meters[row], self._layers["remarks"][row]
        readings = self._layers["readings"][row]
        register: Levels | None = None
        if meter.measure == "counter":
            register, interval = self._register(row)
            usage, still = register.usage, np.diff(readings) == 0
        else:
            usage, interval, still = readings[:-1], meter.interval, readings[:-1] == 0
            if not np.isnan(totals := np.r_[np.nan, self._layers["totals"][row, :-1]]).all():
                register = _levels_of(totals)
        read = np.flatnonzero(~np.isnan(readings))
        closed = bool(read.size and (remarks[max(read[-1] - MAX_SILENCE, 0) :] == CLOSED).any())
        in_service = self._in_service(meter, usage, register, closed)
        return Hourly(meter, self.hours, usage, register, in_service, still, interval > HOUR, closed)

    def _register(self, row: int) -> tuple[Levels, int]:
        readings = self._layers["readings"][row]
        read, edges = np.flatnonzero(~np.isnan(readings)), np.full((3, len(readings)), np.nan)
        late = np.nan_to_num(self._layers["seconds"][row, read]).astype(int)
        seconds, once = np.unique((read + self.hours.start) * HOUR + late, return_index=True)
        times = seconds.astype("datetime64[s]")
        replaced = (np.flatnonzero(self._layers["remarks"][row] == REPLACED) + self.hours.start) * HOUR
        found = resample(times, readings[read[once]], "counter", "hour", replaced=replaced.tolist())
        if found.register is not None:
            places = np.arange(len(found.values) + 1) + found.start.astype(int) - self.hours.start
            inside = (places >= 0) & (places < len(readings))
            edges[:, places[inside]] = np.array(found.register)[:, inside]
        return Levels(*edges), reading_interval(times)

    def _in_service(self, meter: Meter, usage: Floats, register: Levels | None, closed: bool) -> Bools:
        in_service, counts = np.zeros(len(usage), bool), meter.measure == "counter"
        known = np.flatnonzero(~np.isnan(register.totals if register and counts else usage))
        if known.size:
            first, stop = known[0], known[-1] + (not counts)
            record_first, record_stop = np.add(self._record, [0, not counts]) - self.hours.start
            # Before a register's first reading there is nothing to count from.
            if not counts and 0 <= record_first < first <= record_first + MAX_SILENCE:
                first = record_first
            if not closed and stop < record_stop <= stop + MAX_SILENCE:
                stop = record_stop
            in_service[first:stop] = True
        return in_service


def _levels_of(totals: Floats) -> Levels:
    """A second column's totals belong to the very hours that they stand at, so none is interpolated."""
    edges, read = HOUR * np.arange(len(totals)), ~np.isnan(totals)
    return levels_at(edges[read], totals[read], edges, np.full(read.sum(), HOUR))
