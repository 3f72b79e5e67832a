"""Meter studies made from arrays of meters by hours."""

import numpy as np

from wcdesk.analysis.meters.hourly import HourlyBand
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


def hourly_bands(study):
    return [HourlyBand(study.band(index), study.hours) for index in range(study.band_count)]


def hourly_of(study):
    return [hourly.meter(row) for hourly in hourly_bands(study) for row in hourly.rows]


def filled_usage(study, result):
    bands = zip(hourly_bands(study), result.bands, strict=True)
    return np.concatenate([hourly.filled(band.fills) for hourly, band in bands])
