"""Daily and monthly volumes of meters and of their groups, with the uncertainty that the fills bring."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wcdesk.analysis.meters.bands import DAY_DECIMALS
from wcdesk.analysis.meters.rises import filled_both_ways
from wcdesk.analysis.stats.normal_scores import Z80
from wcdesk.model.packed import Packed
from wcdesk.model.studies.meter_results import Days, Fills, GroupVolumes, Period, TotalLevel
from wcdesk.model.studies.meters import DAY_HOURS, Meter, MeterStudy
from wcdesk.model.value import Floats

SD_PER_MAE = np.sqrt(np.pi / 2)
GROWTH = 0.8
"""The error of a sum of n filled hours grows as n to this power: between independent (0.5) and alike (1)."""


class Volumes(NamedTuple):
    """By period, for each meter or for some together. They all add up over meters."""

    volume: Floats
    variance: Floats
    estimated: Floats
    """The part of the volume that lies in filled hours."""
    hours: Floats

    @property
    def range80(self) -> tuple[Floats, Floats]:
        """Gaps can hold no less than nothing."""
        margin = Z80 * np.sqrt(self.variance)
        return self.volume - np.minimum(margin, np.abs(self.estimated)), self.volume + margin


def meter_volumes(
    meters: Sequence[Meter], days: Days, fills: Fills, first_day: np.datetime64, period: Period
) -> Volumes:
    dates = first_day + np.arange(days.volume.shape[1])
    _, firsts, places = np.unique(
        dates if period == "day" else dates.astype("datetime64[M]"), return_index=True, return_inverse=True
    )
    shape, scales = (len(meters), len(firsts)), np.array([meter.scale for meter in meters])
    cells = fills.rows * len(firsts) + places[fills.hours // DAY_HOURS - first_day.astype(int)]
    errors, gaps = fills.errors * scales[fills.rows], fills.gaps
    # A piece is the part of one gap that lies in one period.
    starts = np.flatnonzero(np.diff(gaps, prepend=-1) | np.diff(cells, prepend=-1))
    lengths, whole = np.diff(starts, append=len(cells)), np.bincount(gaps)[gaps[starts]]
    variances = (SD_PER_MAE * np.add.reduceat(errors, starts) * lengths ** (GROWTH - 1)) ** 2
    # Where a register fixes the gap's sum, only its split between periods is in doubt.
    variances *= np.where(fills.matched[starts], 1 - lengths / whole, 1)
    return Volumes(
        np.add.reduceat(np.nan_to_num(days.volume), firsts, axis=1),
        np.bincount(cells[starts], variances, np.prod(shape)).reshape(shape).astype(float),
        np.bincount(cells, fills.usage * scales[fills.rows], np.prod(shape)).reshape(shape).astype(float),
        np.add.reduceat(days.hours, firsts, axis=1),
    )


class GroupSums:
    """Adds up band after band, for all the meters and for each group and category. Units are kept apart."""

    def __init__(self, study: MeterStudy) -> None:
        self._study, self._first_day = study, np.datetime64(study.hours.start // DAY_HOURS, "D")
        self._sums: dict[tuple[TotalLevel, str, str], list[np.ndarray]] = {}

    def add(self, meters: Sequence[Meter], days: Days, fills: Fills) -> None:
        periods: tuple[Period, ...] = ("day", "month")
        parts = [
            np.stack(meter_volumes(meters, days, fills, self._first_day, period), axis=1)
            for period in periods
        ]
        # A meter that misses a night, joins or leaves must not look like a change in its district.
        flows = np.stack([days.night, days.mean], axis=1)
        carried = np.nan_to_num(filled_both_ways(flows))
        parts += [
            np.concatenate([carried, np.where(np.isnan(flows), 0, carried)], axis=1),
            np.sign(days.hours.max(axis=1)),
        ]
        members: dict[tuple[TotalLevel, str, str], list[int]] = {}
        for row, meter in enumerate(meters):
            for level, name in self._names(meter):
                members.setdefault((level, name, meter.volume_unit), []).append(row)
        for key, rows in members.items():
            sums = [part[rows].sum(axis=0) for part in parts]
            self._sums[key] = list(map(np.add, sums, self._sums[key])) if key in self._sums else sums

    def _names(self, meter: Meter) -> Iterator[tuple[TotalLevel, str]]:
        yield "all", ""
        if self._study.groups:
            yield "group", self._study.groups.get(meter.name, "")
        if self._study.categories:
            yield "category", self._study.categories.get(meter.name, "")

    def totals(self) -> list[GroupVolumes]:
        found = []
        for (level, name, unit), (days, months, flows, meters) in sorted(self._sums.items()):
            # A day counts when the meters that carry most of the flow were read.
            flows = np.where(np.abs(flows[3]) > np.abs(flows[1]) / 2, flows[:2], np.nan)
            packed = {"days": days, "months": months, "flows": flows}
            arrays = {field: Packed.of(array.round(DAY_DECIMALS)) for field, array in packed.items()}
            found.append(GroupVolumes(level=level, name=name, unit=unit, meters=int(meters), **arrays))
        return found
