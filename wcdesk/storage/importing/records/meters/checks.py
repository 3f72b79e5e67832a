"""Checks of arriving readings against the week of the record that is nearest to them."""

import numpy as np
import pandas as pd

from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, problem
from wcdesk.model.runs import last_present
from wcdesk.model.studies.meters import DAY_HOURS, WEEK_HOURS, MeterStudy, day_of
from wcdesk.storage.importing.records.meters.tables import layer_table

MIN_METERS, MIN_SHARE = 3, 0.75
"""So many known registers must be in the file, and that share of them in doubt. A few may be replaced."""
MAX_DAYS_APART = 180
UNIT_SLIP, LONE_UNIT_SLIP = 30, 500
"""Times the known pace; litres for m3 make it a thousand. A meter or two may just have stood nearly idle."""


def far_from_the_record(study: MeterStudy, given: pd.DataFrame) -> list[Problem]:
    first, last = given.columns[[0, -1]]
    apart = max(first - study.last_hour, study.first_hour - last) // DAY_HOURS
    message = N_("These readings, {first} to {last}, are {days} days from all others. Check the year.")
    found = problem("meters-far", message, days=apart, first=day_of(first), last=day_of(last))
    return [found] if study.names and apart > MAX_DAYS_APART else []


def contradictions(study: MeterStudy, given: pd.DataFrame) -> list[Problem]:
    if not (weeks := {tile.week for tile in study.tiles if tile.layer == "readings"}):
        return []
    first, last = int(given.columns[0]), int(given.columns[-1])
    # Only other hours count, so that a file in the right unit can correct one in the wrong unit.
    others = weeks - set(range(first // WEEK_HOURS, last // WEEK_HOURS + 1)) or weeks
    week = min(others, key=lambda week: max(first - week * WEEK_HOURS, week * WEEK_HOURS - last))
    known = layer_table(study, "readings", range(week, week + 1))
    known = known.loc[known.index.intersection(given.index), (known.columns < first) | (known.columns > last)]
    if known.empty:
        return []
    given = given.loc[known.index]
    counts = pd.Series(study.measures, study.names)[known.index].to_numpy() == "counter"
    old, new = (_paces(table.to_numpy(), counts) for table in (known, given))
    moving = (old > 0) & (new > 0)
    ratio = np.median(new[moving] / old[moving]) if moving.any() else 1
    limit = UNIT_SLIP if moving.sum() >= MIN_METERS else LONE_UNIT_SLIP
    if not 1 / limit < ratio < limit:
        message = N_(
            "The usage is about {ratio} times that of the same meters' other files, so a unit is wrong. "
            "Write the unit in the heading, such as 지침(L), or withdraw those files."
        )
        return [problem("another-unit", message, ratio=f"{float(f'{ratio:.1g}'):g}")]
    rises = (given[counts].max(axis=1) - known[counts].max(axis=1)).dropna()
    rises = rises[rises != 0] * (1 if known.columns[0] < first else -1)
    if len(rises) >= MIN_METERS and (rises < 0).mean() >= MIN_SHARE:
        message = N_(
            "By these dates, {first} to {last}, the registers would have run backwards. "
            "Check the year and month in the file."
        )
        return [problem("meters-misdated", message, first=day_of(first), last=day_of(last))]
    return []


def _paces(readings: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Each meter's usage in an hour, roughly."""
    read, rows = ~np.isnan(readings), np.arange(len(readings))
    first, last = read.argmax(axis=1), last_present(read)[:, -1]
    counted = (readings[rows, last] - readings[rows, first]) / np.maximum(last - first, 1)
    return np.where(counts, counted, np.nansum(readings, axis=1) / np.maximum(read.sum(axis=1), 1))
