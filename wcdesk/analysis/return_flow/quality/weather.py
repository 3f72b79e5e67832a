"""Screening rain and temperature. Neither is ever interpolated."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pandas as pd

from wcdesk.analysis.return_flow.case import HEAVY_MM, Case, CaseRecord, recent_heavy_rain
from wcdesk.analysis.return_flow.diagnostics.residuals import moments
from wcdesk.analysis.return_flow.quality.evidence import RISE, Evidence, gather_evidence
from wcdesk.analysis.return_flow.quality.gaps import gap_statistics
from wcdesk.analysis.return_flow.quality.rules import YEAR_DAYS
from wcdesk.model.quantities import quantity
from wcdesk.model.runs import runs, spans
from wcdesk.model.series import DailySeries, after, marked
from wcdesk.model.studies.quality import Flag, Outcome, Quality, Rule
from wcdesk.model.value import Bools, Floats

DOWNPOUR_MM = 400
"""Doubtful at any gauge. Half of it is doubtful where it doubles the record of a year or more."""
MISSED_WET_DAYS = 15
"""A gauge is stuck once earlier years had this many wet days over the dates on which it has read zero."""
SEASON_DAYS = 31
SOAKING_MM = 25
STORM_JUMP = 1.3
MIN_STORMS, MIN_AGREEMENT = 3, 0.7
"""Plants speak for or against a gauge only if they have mostly agreed with it, on enough storms."""
OUTCOMES: dict[Rule, Outcome] = {
    "negative": "replaced",
    "jump": "replaced",
    "downpour": "doubtful",
    "dry_gauge": "doubtful",
    "unanswered_rain": "review",
    "unmeasured_rain": "review",
}


def _downpours(rain: Floats) -> Bools:
    believed = np.nan_to_num(np.where(rain > DOWNPOUR_MM, 0, rain))
    record = np.r_[0, np.maximum.accumulate(believed)[:-1]]
    seasoned = np.cumsum(~np.isnan(rain)) > YEAR_DAYS
    return (rain > DOWNPOUR_MM) | (seasoned & (rain > DOWNPOUR_MM / 2) & (rain > 2 * record))


def _dry_spells(rain: Floats) -> list[tuple[int, int]]:
    return spans(~(rain > 0))


def _stuck_at_zero(rain: Floats) -> Bools:
    wet = pd.Series(np.where(np.isnan(rain), np.nan, rain >= 1))
    share = wet.rolling(SEASON_DAYS, center=True, min_periods=SEASON_DAYS // 2).mean()
    years = [share.shift(lag) for lag in range(YEAR_DAYS, len(rain) + YEAR_DAYS, YEAR_DAYS)]
    missed = np.where(rain == 0, pd.concat(years, axis=1).mean(axis=1).fillna(0), 0)
    stuck = np.zeros(len(rain), bool)
    for start, end in _dry_spells(rain):
        stuck[start:end] = np.cumsum(missed[start:end]) > MISSED_WET_DAYS
    return stuck & (rain == 0)


def _own_flags(record: CaseRecord) -> dict[Rule, Bools]:
    """From the record alone. Flows have no say, or a backtest told the coming rain would learn of them."""
    values, measure = record.series.values, quantity(record.quantity)
    valid = measure.valid(values)
    impossible = np.isnan(valid) & ~np.isnan(values)
    flagged: dict[Rule, Bools] = {"negative": impossible & (values < 0), "jump": impossible & (values >= 0)}
    if record.quantity == "rain" and len(values):
        flagged |= {"downpour": _downpours(valid), "dry_gauge": _stuck_at_zero(valid)}
    return flagged


def usable_weather(record: CaseRecord) -> DailySeries:
    """Without what is impossible or doubtful, unless a person has kept it."""
    series = record.series
    withheld = np.any(list(_own_flags(record).values()), axis=0) & ~marked(
        record.decided, series.start, len(series)
    )
    return series.but(values=np.where(withheld, np.nan, quantity(record.quantity).valid(series.values)))


def _agreed(events: Bools, confirmed: Bools) -> bool:
    return bool(events.sum() >= MIN_STORMS and confirmed[events].mean() >= MIN_AGREEMENT)


def _unanswered(rain: Floats, level: Floats) -> Bools:
    """Heavy rain that raised the plants less than most storms do, where that much would clearly show."""
    storms, unanswered = (rain >= SOAKING_MM) & ~np.isnan(level), np.zeros(len(rain), bool)
    for day in np.flatnonzero((rain >= HEAVY_MM) & (level <= RISE)):
        # A tight sewer hardly shows an ordinary storm, so each counts as if it had been this heavy.
        scaled = 1 + (level - 1) * np.fmax(rain[day] / np.fmax(rain, SOAKING_MM), 1)
        unanswered[day] = _agreed(storms, (scaled > RISE) & (level > level[day]))
    return unanswered


def _plants_disagree(rain: Floats, plants: Evidence) -> dict[Rule, Bools]:
    # A gauge's day and a plant's need not end at the same hour.
    unanswered = _unanswered(rain, np.fmax(plants.level, np.r_[plants.level[1:], np.nan]))
    storms, unmeasured = (plants.jump > STORM_JUMP) & ~np.isnan(rain), np.zeros(len(rain), bool)
    wet = np.convolve(np.nan_to_num(rain), np.ones(3))[1:-1] > 0
    onsets = runs(storms & ~wet)[0]
    for start, end in _dry_spells(rain):
        missed = onsets[(start <= onsets) & (onsets < end)]
        if len(missed) >= MIN_STORMS:
            others = storms.copy()
            others[start:end] = False
            unmeasured[missed[0] : end] = _agreed(others, wet)
    return {"unanswered_rain": unanswered, "unmeasured_rain": unmeasured & (rain == 0)}


def _witnessed(gauge: DailySeries, plants: Sequence[CaseRecord]) -> dict[Rule, Bools]:
    flows = [plant.series.window(gauge.start, len(gauge)) for plant in plants]
    return _plants_disagree(gauge.values, gather_evidence(gauge.values, flows))


def contradicted_rain(case: Case) -> list[date]:
    """The recent rain that a plant's gauge is asked about, once the next day's flows are in too."""
    if not (case.rain and case.gauge_witnesses):
        return []
    gauge, last = usable_weather(case.rain), max(plant.series.end for plant in case.gauge_witnesses)
    unanswered = gauge.days[_witnessed(gauge, case.gauge_witnesses)["unanswered_rain"]].tolist()
    return [
        d for d in recent_heavy_rain(gauge) if d in unanswered and d < last and d not in case.rain.decided
    ]


def weather_quality(case: Case) -> Quality:
    record, series = case.record, case.record.series
    flagged, usable = _own_flags(record), usable_weather(record)
    if case.neighbours:
        flagged |= _witnessed(usable, case.neighbours)
    decided = marked(record.decided, series.start, len(series))

    def flag(day: int) -> Flag:
        rules = tuple(rule for rule, days in flagged.items() if days[day])
        outcome = "decided" if decided[day] else OUTCOMES[rules[0]]
        return Flag(day=after(series.start, day), value=series.values[day], rules=rules, outcome=outcome)

    return Quality(
        gaps=gap_statistics(series.values),
        flags=tuple(map(flag, np.flatnonzero(np.any(list(flagged.values()), axis=0)).tolist())),
        before=moments(series.values),
        after=moments(usable.values),
    )
