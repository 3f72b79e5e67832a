"""Meter studies made from arrays of meters by hours."""

import numpy as np

from wcdesk.analysis.meters.hourly import Window
from wcdesk.model.studies.meters import Meter, MeterStudy, tiles_of

FIRST_HOUR = int(np.datetime64("2024-03-07T00").astype(int))
"""A Thursday, on which tiles begin."""


def study_of(readings, measure="amount", **settings):
    readings = np.array(readings, float)
    cells = np.pad(readings, [(0, 0), (0, -readings.shape[1] % 168)], constant_values=np.nan)
    study = MeterStudy(
        tiles=tiles_of("readings", cells, FIRST_HOUR // 168),
        first_hour=FIRST_HOUR,
        last_hour=FIRST_HOUR + readings.shape[1] - 1,
        **settings,
    )
    return study.with_meters([Meter(f"m{index}", measure=measure) for index in range(len(readings))])


def hourly_of(study):
    bands = map(study.band, range(study.band_count))
    windows = (Window(band, study.hours, (study.first_hour, study.last_hour)) for band in bands)
    return [window.hourly(row) for window in windows for row in range(len(window.meters))]


def filled_usage(study, result):
    return np.array([hourly.filled(result.fills_of(hourly.meter.name)) for hourly in hourly_of(study)])
