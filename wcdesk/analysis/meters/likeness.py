"""Why gaps can be filled at all: how alike a meter is to its day before, its group and the weather."""

import numpy as np

from wcdesk.analysis.meters.baselines import DAY
from wcdesk.model.studies.meters import Likeness, MeterStudy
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
    known = np.flatnonzero(~np.isnan(usage))
    sums = np.bincount(known % DAY, usage[known] - usage[known].mean(), DAY)
    day = sums / np.maximum(np.bincount(known % DAY, minlength=DAY), 1)
    return (day - day.mean()) / (np.linalg.norm(day - day.mean()) + 1e-12)


def likeness_of(study: MeterStudy) -> dict[str, Likeness]:
    """Within a group it is the mean correlation of the meter's average day with each other member's."""
    usages = [meter.usage for meter in study.meters]
    groups = np.array([study.groups.get(meter.name, "") for meter in study.meters])
    days, weather = (
        np.array(list(map(_mean_day, usages))),
        {each: study.hourly(each) for each in study.weather},
    )
    found = {}
    for meter, usage, day, group in zip(study.meters, usages, days, groups, strict=True):
        members = days[groups == group]
        found[meter.name] = Likeness(
            day_before=autocorrelation(usage, DAY),
            group=((members @ day).sum() - day @ day) / (len(members) - 1) if len(members) > 1 else None,
            weather={element: correlation(usage, values) for element, values in weather.items()},
        )
    return found
