"""The meters that get the tested methods: all of a town's, and the largest of a county's."""

import numpy as np

from wcdesk.analysis.meters.hourly import HourlyBand, HourlyMeter
from wcdesk.analysis.work import Work
from wcdesk.model.language import _
from wcdesk.model.studies.meters import BAND_METERS, WEEK_HOURS, MeterBand, MeterStudy
from wcdesk.model.value import Floats, Ints

MAX_TESTED_HOURS, TESTED_METERS = 500_000, 100
"""The blend takes about 100 microseconds a meter-hour, over a hundred times what the usual week takes."""


def is_large(study: MeterStudy) -> bool:
    return len(study.names) * len(study.hours) > MAX_TESTED_HOURS


def largest_meters(study: MeterStudy, hours: range, work: Work) -> dict[int, HourlyMeter]:
    rows = np.arange(len(study.names))
    if is_large(study):
        last = range(study.last_hour - WEEK_HOURS, study.last_hour + 1)
        volumes = np.concatenate([_volumes(study.band(index), last) for index in range(study.band_count)])
        rows = np.sort(np.argsort(-volumes, kind="stable")[:TESTED_METERS])
    return hourly_meters(study, rows, hours, work)


def hourly_meters(study: MeterStudy, rows: Ints, hours: range, work: Work) -> dict[int, HourlyMeter]:
    """Those of the meters that are read every hour, and often enough to be tested."""
    found: dict[int, HourlyMeter] = {}
    for index in np.unique(rows // BAND_METERS).tolist():
        work.progress(_("Studying each meter"))
        hourly = HourlyBand(study.band(index), hours, rows[rows // BAND_METERS == index] % BAND_METERS)
        for place in np.flatnonzero(hourly.enough & ~hourly.spread).tolist():
            found[index * BAND_METERS + int(hourly.rows[place])] = hourly.meter(place)
    return found


def _volumes(band: MeterBand, hours: range) -> Floats:
    """Roughly, which is enough to rank them."""
    readings = band.layer("readings", hours)
    counted = np.fmax.reduce(readings, axis=1) - np.fmin.reduce(readings, axis=1)
    volumes = np.where([m.measure == "counter" for m in band.meters], counted, np.nansum(readings, axis=1))
    return np.nan_to_num(volumes) * [meter.scale for meter in band.meters]
