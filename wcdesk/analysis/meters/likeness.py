"""Why gaps can be filled at all: how alike a meter is to its day before, its group and the weather."""

from collections.abc import Sequence

import numpy as np

from wcdesk.analysis.meters.hourly import HourlyMeter
from wcdesk.analysis.stats.means import means_by
from wcdesk.model.studies.meter_results import Likeness
from wcdesk.model.studies.meters import DAY_HOURS, MeterStudy
from wcdesk.model.value import Floats


def correlation(first: Floats, second: Floats) -> float | None:
    both = np.isfinite(first + second)
    if both.sum() < 3 or not (np.ptp(first[both]) and np.ptp(second[both])):
        return None
    return float(np.corrcoef(first[both], second[both])[0, 1])


def autocorrelation(values: Floats, lag: int) -> float | None:
    centred = values - np.nanmean(values)
    total = np.nansum(centred**2)
    return float(np.nansum(centred[lag:] * centred[:-lag]) / total) if np.nanstd(values) > 1e-12 else None


def _mean_day(usage: Floats) -> Floats:
    """Centred and of length one, so that the product of two is their correlation."""
    day = np.nan_to_num(means_by(np.arange(len(usage)) % DAY_HOURS, usage - np.nanmean(usage)))
    return (day - day.mean()) / (np.linalg.norm(day - day.mean()) + 1e-12)


def likeness_of(study: MeterStudy, meters: Sequence[HourlyMeter]) -> dict[str, Likeness]:
    """Within a group it is the mean correlation of the meter's average day with each other member's."""
    usages = [each.usage for each in meters]
    groups = np.array([study.peers_of(each.meter.name) for each in meters])
    days = np.array(list(map(_mean_day, usages)))
    weather = {element: each.during(meters[0].hours) for element, each in study.weather.items()}
    found = {}
    for hourly, usage, day, group in zip(meters, usages, days, groups, strict=True):
        members = days[groups == group]
        found[hourly.meter.name] = Likeness(
            day_before=autocorrelation(usage, DAY_HOURS),
            group=((members @ day).sum() - day @ day) / (len(members) - 1) if len(members) > 1 else None,
            weather={element: correlation(usage, values) for element, values in weather.items()},
        )
    return found
