"""Leaks planted in real meters: `python -m benchmarks.leaks USAGE.csv`, with a column for each meter.

Every alarm on the record as it is counts as false, although some may be real leaks.
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from wcdesk.analysis.meters.rises import MIN_REFERENCE_DAYS, REFERENCE_DAYS
from wcdesk.analysis.meters.study import study_meters
from wcdesk.analysis.work import Work
from wcdesk.model.project import Project
from wcdesk.model.studies.meters import WEEK_HOURS, MeterStudy, tiles_of
from wcdesk.storage.importing.records.arrival import import_files

SIZES = 0.05, 0.1, 0.2
TRIALS, DAYS_TO_FIND = 30, 14


def with_readings(study: MeterStudy, usage: np.ndarray) -> MeterStudy:
    week, offset = divmod(study.hours.start, WEEK_HOURS)
    cells = np.pad(usage, [(0, 0), (offset, -(offset + usage.shape[1]) % WEEK_HOURS)], constant_values=np.nan)
    return study.but(tiles=tiles_of("readings", cells, week))


def alarms_of(study: MeterStudy, usage: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Meters by days: whether a leak was announced, and the night flow."""
    result = study_meters(with_readings(study, usage), Work())
    alarms = np.zeros((len(usage), len(result.days)), bool)
    for alert in result.alerts:
        alarms[study.names.index(alert.series), (alert.noticed - result.first_day).days] |= (
            alert.kind == "leak"
        )
    return alarms, np.concatenate([band.days.night for band in result.bands])


def excess(night: np.ndarray, nights: int, moving: bool) -> np.ndarray:
    """By how much the lowest of the last nights exceeds the median of the four weeks before, or the first."""
    flows = pd.DataFrame(night.T)
    usual = flows.rolling(REFERENCE_DAYS, MIN_REFERENCE_DAYS).median().shift(nights)
    usual = (
        usual if moving else usual.where(usual.index.to_series() < REFERENCE_DAYS + nights, axis=0).ffill()
    )
    return (flows.ffill(limit=1).rolling(nights).min() / usual - 1).to_numpy().T


def announced(above: np.ndarray) -> np.ndarray:
    """An alarm within a week of the last is the same one."""
    recent = pd.DataFrame(above.T.astype(float)).rolling(7, 1).max().shift(1).to_numpy().T > 0
    return above & ~recent


def scores(
    clean: np.ndarray, planted: np.ndarray, starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """For each size, the share found and the median days; and the false alarms a meter-year."""
    since = np.arange(clean.shape[1]) - starts[..., None]
    window = (since >= 0) & (since < DAYS_TO_FIND)
    hits, fair = planted & window, ~(clean & window).any(axis=-1)
    found = hits.any(axis=-1) & fair
    days = [
        pd.Series((each.argmax(axis=-1) - starts + 1)[own]).median()
        for each, own in zip(hits, found, strict=True)
    ]
    years = len(clean) * (clean.shape[1] - MIN_REFERENCE_DAYS) / 365
    return found.sum(axis=(1, 2)) / fair.sum(), np.array(days), clean.sum() / years


def _row(name: str, found: np.ndarray, days: np.ndarray, false: float) -> None:
    cells = [f"{share:.0%} in {count:.0f} d" for share, count in zip(found, days, strict=True)]
    print(f"| {name} | {' | '.join(cells)} | {found.mean():.0%} | {false:.1f} |")


def main(path: Path) -> None:
    study = import_files(Project(), [path], expected="meters").project.meters.but(method="usual")
    usage = np.concatenate(
        [study.band(index).layer("readings", study.hours) for index in range(study.band_count)]
    )
    hours, mean = np.arange(usage.shape[1]), np.nanmean(usage, axis=1, keepdims=True)
    limits = 24 * REFERENCE_DAYS, len(hours) - 24 * DAYS_TO_FIND
    starts = np.random.default_rng(0).integers(*limits, (TRIALS, len(usage)))
    clean, night = alarms_of(study, usage)
    runs = [
        [alarms_of(study, usage + size * mean * (hours >= own[:, None])) for own in starts] for size in SIZES
    ]
    ours = scores(clean, np.array([[alarms for alarms, _night in own] for own in runs]), starts // 24)
    _row("wcdesk", *ours)
    for nights, moving in ((3, False), (3, True), (7, True)):
        rule: Callable[[np.ndarray], np.ndarray] = partial(excess, nights=nights, moving=moving)
        own, planted = rule(night), np.array([[rule(flows) for _alarms, flows in each] for each in runs])
        # The highest threshold at which it finds as many, or else the one at which it finds the most.
        tried = [
            (
                scores(announced(own > limit), planted > np.where(own > limit, np.inf, limit), starts // 24),
                limit,
            )
            for limit in np.arange(0.2, 0, -0.005)
        ]
        best, limit = max(tried, key=lambda each: min(each[0][0].mean(), ours[0].mean()))
        _row(f"{nights} nights {limit:.1%} over the {'last' if moving else 'first'} four weeks", *best)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
