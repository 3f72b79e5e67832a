"""One flow record screened: every flag is shown, storm peaks are kept, and what is doubtful waits."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from wcdesk.analysis.calendar import holiday_marks
from wcdesk.analysis.return_flow.case import CaseRecord
from wcdesk.analysis.return_flow.diagnostics.residuals import moments
from wcdesk.analysis.return_flow.forecasters.network.features import CALENDAR_MARGIN
from wcdesk.analysis.return_flow.quality import changes
from wcdesk.analysis.return_flow.quality.accumulation import days_held
from wcdesk.analysis.return_flow.quality.doubtful import MAX_WITHHELD, MAX_WITHHELD_SUPPLY, doubtful_days
from wcdesk.analysis.return_flow.quality.evidence import RISE, Evidence
from wcdesk.analysis.return_flow.quality.expectation import Expectation, expectation
from wcdesk.analysis.return_flow.quality.gaps import fill_gaps, gap_statistics
from wcdesk.analysis.return_flow.quality.rules import faults, idle_days, outliers, working_level
from wcdesk.model.changes import Change
from wcdesk.model.runs import forward_filled
from wcdesk.model.series import after, marked
from wcdesk.model.settings import MAX_DAYS_LATE, Settings
from wcdesk.model.studies.diagnostics import SEASON
from wcdesk.model.studies.quality import UNSCORED, Fill, FillMethod, Flag, Outcome, Quality, Rule
from wcdesk.model.value import Bools, Floats, Ints


def _any(masks: dict[Rule, Bools], *rules: Rule) -> Bools:
    return np.any([days for rule, days in masks.items() if rule in rules or not rules], axis=0)


@dataclass(frozen=True)
class FlaggedRecord:
    """A record's days, each judged by the days up to it. The split into training and test plays no part."""

    start: date
    values: Floats
    daily: Floats
    """The values, except that a reading for several days is its share for one."""
    held: Ints
    flagged: dict[Rule, Bools]
    decided: Bools
    estimated: Bools
    withheld: Bools
    lasted: Bools
    expected: Expectation
    evidence: Evidence
    level: Floats
    changes: tuple[Change, ...]
    level_factor: Floats


def judge(record: CaseRecord, evidence: Evidence, settings: Settings) -> FlaggedRecord:
    """No rule overrides a person."""
    start, values = record.series.start, record.series.values
    decided = marked(record.decided, start, len(values))
    level = working_level(values)
    flagged = faults(values, level)
    flagged["dead"] = changes.dead_meter_days(values, idle_days(values, level), record.changes, start)
    faulty = _any(flagged) & ~decided
    possible = np.where(faulty & _any(flagged, "negative", "jump"), -1, values)
    held = np.where(decided | faulty, 1, days_held(possible, evidence.rained | evidence.neighbours_rose))
    flagged["accumulated"] = held > 1
    daily = values / held
    sound = np.where(faulty, np.nan, daily)
    level = working_level(sound)
    idle = idle_days(sound, level)
    holiday = holiday_marks(settings, start, len(values) + CALENDAR_MARGIN)
    expected = expectation(sound, evidence, holiday, start.weekday())
    announced = marked([change.day for change in record.changes if change.confirmed], start, len(values))
    max_withheld = MAX_WITHHELD_SUPPLY if record.quantity == "supply" else MAX_WITHHELD
    doubtful = doubtful_days(sound, expected, level, idle, evidence, decided | announced, max_withheld)
    return FlaggedRecord(
        start=start,
        values=values,
        daily=daily,
        held=held,
        flagged=flagged | doubtful.flagged,
        decided=decided,
        estimated=marked(record.estimated, start, len(values)),
        withheld=faulty | doubtful.days,
        lasted=doubtful.lasted,
        expected=expected,
        evidence=evidence,
        level=level,
        changes=changes.noticed_changes(sound, idle, level, expected.score, start),
        level_factor=changes.level_factor(sound, idle, record.changes, start),
    )


@dataclass(frozen=True)
class Screened:
    """What forecasters get. No day's `measured` depends on a later day, nor its `filled` after training."""

    measured: Floats
    """The values to learn from; the rest are blank."""
    filled: Floats
    scored: Floats
    """What errors are stated against: all that was reported, unless it is impossible or an estimate."""
    level_factor: Floats
    """For the live forecast alone, because a decision is later knowledge. It runs on past the record."""
    methods: dict[int, FillMethod]
    flagged: dict[Rule, Bools]

    @property
    def origin(self) -> int:
        """The cut-off. A withheld value is not a late one, unless nothing has been usable for weeks."""
        last = len(self.measured) - 1
        usable = int(np.flatnonzero(~np.isnan(self.measured))[-1])
        return last if last - usable <= MAX_DAYS_LATE else usable


def screen(judged: FlaggedRecord, training: int, replace_all: bool = False) -> Screened:
    measured = np.where(judged.withheld, np.nan, judged.daily)
    filled, methods = fill_gaps(measured, training, judged.held)
    flagged = judged.flagged
    if training > 2 * SEASON and not np.isnan(filled).any():
        by_paper = {rule: days & ~np.isnan(measured) for rule, days in outliers(filled, training).items()}
        flagged = flagged | by_paper
        if replace_all:
            measured = np.where(_any(by_paper) & ~judged.decided, np.nan, measured)
            filled, methods = fill_gaps(measured, training, judged.held)
    unscored = (_any(flagged, *UNSCORED) & ~judged.decided) | judged.estimated
    scored = np.where(unscored, np.nan, judged.daily)
    return Screened(measured, filled, scored, judged.level_factor, methods, flagged)


def _outcomes(judged: FlaggedRecord, screened: Screened) -> np.ndarray:
    values, expected, evidence = judged.daily, judged.expected, judged.evidence
    foreseen = ~((values > expected.high) | (values < expected.low))
    # Rain explains a rise and the fall back from it, but not a dip below the dry-weather flow.
    not_low = values >= np.fmin(judged.level, np.nanmedian(values)) / RISE
    # Idle days and the days of a change are asked about as a whole, if at all.
    named = idle_days(values, judged.level)
    for change in judged.changes:
        first, last = ((day - judged.start).days for day in (change.day, change.last_day))
        named[first : last + 1][: changes.LASTING_DAYS] = True
    by_outcome: dict[Outcome, Bools] = {
        "decided": judged.decided,
        "review": judged.lasted & ~named,
        "lasted": judged.lasted,
        "doubtful": _any(screened.flagged, "high", "low", "zero"),
        "replaced": np.isnan(screened.measured),
        "spread": judged.held > 1,
        "rain": evidence.rained & not_low & (foreseen | evidence.neighbours_rose),
        "neighbours": evidence.neighbours_rose & not_low,
        "foreseen": foreseen | named,
    }
    return np.select(list(by_outcome.values()), list(by_outcome), "review")


def quality_of(judged: FlaggedRecord, screened: Screened) -> Quality:
    """For people, with hindsight: a value that later days bore out counts, and a long reading is spread."""
    outcomes, start = _outcomes(judged, screened), judged.start
    corrected = np.where(judged.lasted, judged.daily, screened.filled)
    methods = {day: method for day, method in screened.methods.items() if not judged.lasted[day]}
    for day in np.flatnonzero(outcomes == "spread").tolist():
        days = range(max(day + 1 - judged.held[day], 0), day + 1)
        corrected[days] = judged.daily[day]
        methods |= dict.fromkeys(days, "spread")
    expected = forward_filled(judged.expected.median)
    flags = (
        Flag(
            day=after(start, day),
            value=judged.values[day],
            expected=None if np.isnan(expected[day]) else float(f"{expected[day]:.4g}"),
            rules=tuple(rule for rule, days in screened.flagged.items() if days[day]),
            outcome=outcomes[day],
        )
        for day in np.flatnonzero(_any(screened.flagged))
    )
    fills = (
        Fill(day=after(start, day), value=corrected[day], method=method)
        for day, method in sorted(methods.items())
        if not np.isnan(corrected[day])
    )
    return Quality(
        gaps=gap_statistics(judged.values),
        last_day=after(start, len(corrected) - 1),
        flags=tuple(flags),
        fills=tuple(fills),
        changes=judged.changes,
        shut_days=tuple(
            after(start, day) for day in np.flatnonzero(judged.level_factor == 0) if day >= len(corrected)
        ),
        before=moments(judged.values),
        after=moments(corrected),
    )
