"""The meters that get the tested methods: all of a town's, and the largest of a county's."""

import numpy as np

from wcdesk.analysis.meters.bands import has_enough
from wcdesk.analysis.meters.hourly import Hourly, Window
from wcdesk.analysis.work import Work
from wcdesk.model.language import _
from wcdesk.model.studies.meters import BAND_METERS, WEEK_HOURS, Band, MeterStudy
from wcdesk.model.value import Floats, Ints

MAX_TESTED_HOURS, MIN_TESTED_METERS = 500_000, 100
"""The blend takes about 20 microseconds a meter-hour, ten times what the usual week takes."""


def tested_count(hours: range) -> int:
    return max(MAX_TESTED_HOURS // len(hours), MIN_TESTED_METERS)


def largest_meters(study: MeterStudy, hours: range, work: Work) -> dict[int, Hourly]:
    rows = np.arange(len(study.names))
    if len(rows) > tested_count(hours):
        last = range(study.last_hour - WEEK_HOURS, study.last_hour + 1)
        volumes = np.concatenate([_volumes(study.band(index), last) for index in range(study.band_count)])
        rows = np.sort(np.argsort(-volumes, kind="stable")[: tested_count(hours)])
    return hourly_meters(study, rows, hours, work)


def hourly_meters(study: MeterStudy, rows: Ints, hours: range, work: Work) -> dict[int, Hourly]:
    """Those of the meters that are read every hour, and often enough to be tested."""
    found: dict[int, Hourly] = {}
    for index in np.unique(rows // BAND_METERS).tolist():
        work.progress(_("Studying each meter"))
        window = Window(study.band(index), hours, (study.first_hour, study.last_hour))
        found |= {
            row: window.hourly(row % BAND_METERS) for row in rows[rows // BAND_METERS == index].tolist()
        }
    return {row: hourly for row, hourly in found.items() if has_enough(hourly) and not hourly.spread}


def _volumes(band: Band, hours: range) -> Floats:
    """Roughly, which is enough to rank them."""
    readings = band.layer("readings", hours)
    counted = np.fmax.reduce(readings, axis=1) - np.fmin.reduce(readings, axis=1)
    volumes = np.where([m.measure == "counter" for m in band.meters], counted, np.nansum(readings, axis=1))
    return np.nan_to_num(volumes) * [meter.cubic_metres or 1 for meter in band.meters]
