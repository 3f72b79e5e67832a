"""What the stations themselves say about a date, before any kriging."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, problem, refusal
from wcdesk.model.series import after
from wcdesk.model.studies.maps import MIN_STATIONS, MapStudy, Readings
from wcdesk.model.value import Floats

STEADY = 0.5


@dataclass(frozen=True)
class Likeness:
    local: Floats
    """Lee's local Pearson correlation with the day before, by station; blank unless it has both days."""

    @property
    def overall(self) -> float:
        return float(np.nanmean(self.local))

    @property
    def misleading(self) -> bool:
        return self.overall < STEADY


def likeness(readings: Readings, day: date | None) -> Likeness | None:
    if day is None:
        return None
    pair = np.array([readings.on(day), readings.on(after(day, -1))])
    both = ~np.isnan(pair).any(axis=0)
    if both.sum() < MIN_STATIONS or not np.ptp(pair[:, both], axis=1).all():
        return None
    mean, spread = pair[:, both].mean(axis=1, keepdims=True), pair[:, both].std(axis=1, keepdims=True)
    return Likeness(((pair - mean) / spread).prod(axis=0))


def plain_rmse(values: Floats) -> float:
    """Of the mean of the other stations, which a map has to beat."""
    values = values[~np.isnan(values)]
    return float(values.std() * len(values) / (len(values) - 1))


def usable_readings(study: MapStudy) -> tuple[Readings, list[Problem]]:
    """Negative rain is a logger's code for no reading."""
    if (readings := study.readings) is None:
        message = N_("Choose the quantity to map from: {names}")
        raise refusal("map-no-quantity", message, names=", ".join(q.quantity for q in study.quantities))
    if not study.settings.rain or not (count := int((readings.values < 0).sum())):
        return readings, []
    message = N_("{count} negative rain values were taken as not measured.")
    cleaned = readings.but(values=np.where(readings.values < 0, np.nan, readings.values))
    return cleaned, [problem("map-negative-rain", message, count=count)]
