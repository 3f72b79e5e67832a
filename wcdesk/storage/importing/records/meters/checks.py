"""Checks of arriving readings against the week of the record that is nearest to them."""

import numpy as np
import pandas as pd

from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, problem
from wcdesk.model.runs import forward_filled, last_present
from wcdesk.model.studies.meters import DAY_HOURS, WEEK_HOURS, MeterStudy, day_of
from wcdesk.storage.importing.records.meters.tables import layer_table

MIN_METERS, MIN_SHARE = 3, 0.75
"""So many known registers must be in the file, and that share of them in doubt. A few may be replaced."""
MAX_DAYS_APART = 180
UNIT_SLIP = 200
"""Times the known usage. Litres for m3 make it a thousand."""
MAX_JUDGED = 500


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
    names = known.index.intersection(given.index)
    known = known.loc[
        names[:: len(names) // MAX_JUDGED + 1], (known.columns < first) | (known.columns > last)
    ]
    if known.empty:
        return []
    given = given.loc[known.index]
    counts = pd.Series(study.measures, study.names)[known.index].to_numpy() == "counter"
    old, new = (_paces(table.to_numpy(), counts) for table in (known, given))
    moving = (old > 0) & (new > 0)
    ratio = np.median(new[moving] / old[moving]) if moving.any() else 1
    if not 1 / UNIT_SLIP < ratio < UNIT_SLIP:
        message = N_(
            "The usage is about {ratio} times that of the same meters' other files, so a unit is wrong. "
            "Write the unit in the heading, such as 지침(L), or withdraw those files."
        )
        return [problem("another-unit", message, ratio=f"{float(f'{ratio:.1g}'):g}")]
    earlier, later = (
        (known[counts], given[counts]) if known.columns[0] < first else (given[counts], known[counts])
    )
    # A new meter starts far lower, and a day's total so far passes the same values every day.
    shares = (later.max(axis=1) / earlier.min(axis=1))[moving[counts]]
    if len(shares) >= MIN_METERS and shares.between(0.5, 1, "neither").mean() >= MIN_SHARE:
        message = N_(
            "By these dates, {first} to {last}, the registers would have run backwards. "
            "Check the year and month in the file."
        )
        return [problem("meters-misdated", message, first=day_of(first), last=day_of(last))]
    return []


def _paces(readings: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Each meter's median usage in an hour in which it counts."""
    spans = np.arange(1, readings.shape[1]) - last_present(~np.isnan(readings))[:, :-1]
    usage = np.where(counts[:, None], np.diff(forward_filled(readings)) / spans, readings[:, 1:])
    return pd.DataFrame(np.where(usage > 0, usage, np.nan)).median(axis=1).to_numpy()
