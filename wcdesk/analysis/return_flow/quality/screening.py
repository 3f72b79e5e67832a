"""One record screened: every flag is shown, storm peaks are kept, and only clear faults are replaced."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from wcdesk.analysis.return_flow.diagnostics.residuals import moments
from wcdesk.analysis.return_flow.quality.gaps import fill_gaps, gap_statistics
from wcdesk.analysis.return_flow.quality.rules import IMPOSSIBLE, faults, outliers, usual_level
from wcdesk.analysis.stats.smoothing import earlier, store
from wcdesk.model.series import after
from wcdesk.model.settings import RAIN_AFFECTED_DAYS, WET_DAY_MM
from wcdesk.model.studies.quality import Fill, FillMethod, Flag, Outcome, Quality, Rule
from wcdesk.model.value import Bools, Floats

RISE = 1.15
BEYOND_RECORD = 1.5
SOAKED_MM_A_DAY = 2


@dataclass(frozen=True)
class Evidence:
    """By day, what could explain a high value."""

    rained: Bools
    neighbours_rose: Bools
    dry: Bools


def gather_evidence(rain: Floats, neighbours: Sequence[Floats]) -> Evidence:
    """Blank rain is no evidence either way."""
    recent = np.convolve(rain, np.ones(RAIN_AFFECTED_DAYS + 1))[: len(rain)]
    # Sewers drain for a week or more after a long wet spell.
    soaked = store(np.nan_to_num(rain), 7) >= SOAKED_MM_A_DAY
    rained = (
        np.convolve(np.nan_to_num(rain), np.ones(RAIN_AFFECTED_DAYS + 1))[: len(rain)] >= WET_DAY_MM
    ) | soaked
    ratios = np.array([flow / usual_level(flow) for flow in neighbours]).reshape(-1, len(rain))
    risen = ((ratios > RISE) & (ratios < IMPOSSIBLE)).sum(axis=0)
    rose = (risen > 0) & (2 * risen >= np.isfinite(ratios).sum(axis=0))
    return Evidence(rained, rose, dry=(recent < 2 * WET_DAY_MM) & ~rose)


@dataclass(frozen=True)
class Screened:
    values: Floats
    measured: Floats
    """The values that can be trusted; the rest are blank."""
    filled: Floats
    methods: dict[int, FillMethod]
    flagged: dict[Rule, Bools]
    outcomes: dict[int, Outcome]

    def quality(self, start: date) -> Quality:
        def flag(day: int, outcome: Outcome) -> Flag:
            rules = tuple(rule for rule, days in self.flagged.items() if days[day])
            return Flag(day=after(start, day), value=self.values[day], rules=rules, outcome=outcome)

        fills = (
            Fill(day=after(start, day), value=self.filled[day], method=method)
            for day, method in self.methods.items()
            if not np.isnan(self.filled[day])
        )
        return Quality(
            gaps=gap_statistics(self.values),
            flags=tuple(flag(*item) for item in self.outcomes.items()),
            fills=tuple(fills),
            before=moments(self.values),
            after=moments(self.filled),
        )


def screen(values: Floats, training: int, evidence: Evidence, decided: Bools, replace_all: bool) -> Screened:
    """`decided` marks the days that a person has settled; no rule replaces those."""
    flagged = faults(values, training, evidence.dry)
    replaced = np.any(list(flagged.values()), axis=0) & ~decided
    measured = np.where(replaced, np.nan, values)
    filled, methods = fill_gaps(measured, training)
    if not np.isnan(filled).any():
        flagged |= {rule: days & ~np.isnan(measured) for rule, days in outliers(filled, training).items()}
    any_rule = np.any(list(flagged.values()), axis=0)
    if replace_all:
        replaced = any_rule & ~decided
        measured = np.where(replaced, np.nan, values)
        filled, methods = fill_gaps(measured, training)
    # Rain explains a rise and the fall back from it, but not a dip below the dry-weather flow.
    not_low = filled >= np.fmin(usual_level(values), np.median(filled[:training])) / RISE
    # Some rain is no proof of a flow far beyond any before it, unless the neighbours rose too.
    record = np.maximum(np.maximum.accumulate(earlier(filled)), np.quantile(filled[:training], 0.999))
    credible = not_low & ((filled < BEYOND_RECORD * record) | evidence.neighbours_rose)
    outcomes = np.select(
        [replaced, decided, evidence.rained & credible, evidence.neighbours_rose & not_low],
        ["replaced", "decided", "rain", "neighbours"],
        "review",
    )
    by_day = dict(zip(np.flatnonzero(any_rule).tolist(), outcomes[any_rule].tolist(), strict=True))
    return Screened(values, measured, filled, methods, flagged, by_day)
