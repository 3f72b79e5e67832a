"""Each meter's record on a common scale, beside the weather and the meters that move with it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wcdesk.analysis.meters.baselines import line, usual_week
from wcdesk.analysis.meters.hourly import HourlyMeter
from wcdesk.model.studies.meters import WEEK_HOURS, MeterStudy
from wcdesk.model.value import Floats

FIRST_MONDAY = 96  # Hours after the start of 1970.
RELATED = 4
SAME_GROUP_BONUS = 0.02
WILD = 30  # Standard deviations. Beyond this a reading would only spoil the estimates around it.


@dataclass(frozen=True)
class ScaledMeter:
    name: str
    group: str
    usage: Floats
    """Less its mean, in units of `scale`."""
    mean: float
    scale: float
    related: Floats
    """A row of departures from the usual week for each related meter, the closest first."""
    temperature: Floats
    """On the same kind of scale, without gaps; all zero if unknown."""
    first_hour: int
    """Of the week, from Monday."""

    def restored(self, scaled: Floats) -> Floats:
        return np.maximum(scaled * self.scale + self.mean, 0)


def _scale(values: Floats) -> tuple[float, float]:
    """One wild reading must not flatten the rest."""
    known = values[~np.isnan(values)]
    if not known.size:
        return 0.0, 1.0
    winsorised = known.clip(*np.quantile(known, [0.005, 0.995]))
    mean = float(winsorised.mean())
    return mean, next((float(sd) for sd in (winsorised.std(), known.std()) if sd > 1e-9 * abs(mean)), 1.0)


def records_of(study: MeterStudy, meters: Sequence[HourlyMeter]) -> list[ScaledMeter]:
    usage, hours = np.array([each.usage for each in meters]), meters[0].hours
    scales = np.array([_scale(row) for row in usage])
    usage = (usage - scales[:, :1]) / scales[:, 1:]
    winsorised = usage.clip(-WILD, WILD)
    departures = winsorised - usual_week(winsorised)
    groups = np.array([study.peers_of(each.meter.name) for each in meters])

    # Hour-to-hour changes show which meters share their residuals, and not only a season.
    changes = np.nan_to_num(np.diff(departures, axis=1)).clip(-1, 1).astype(np.float32)
    changes /= np.linalg.norm(changes, axis=1, keepdims=True) + 1e-9
    weather = study.weather.get("temperature")
    mean, scale = _scale(temperature := weather.during(hours) if weather else np.full(len(hours), np.nan))
    temperature = line((temperature - mean) / scale)
    first_hour = (hours.start - FIRST_MONDAY) % WEEK_HOURS
    records = []
    for index, meter in enumerate(each.meter for each in meters):
        if index % 256 == 0:
            block = np.abs(changes[index : index + 256] @ changes.T)
        closeness = block[index % 256] + SAME_GROUP_BONUS * (groups == groups[index])
        closeness[index] = -1
        related = departures[np.argsort(-closeness)[: min(RELATED, len(usage) - 1)]]
        mean, scale = scales[index]
        records.append(
            ScaledMeter(
                meter.name, groups[index], winsorised[index], mean, scale, related, temperature, first_hour
            )
        )
    return records
