"""Scoring the methods on the user's own records, by hiding some that are known."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from wcdesk.analysis.monthly.completion import complete
from wcdesk.analysis.monthly.records import Periods
from wcdesk.analysis.monthly.spreading import pieces_of
from wcdesk.analysis.monthly.totals import expected
from wcdesk.analysis.work import Work
from wcdesk.model.language import N_, _
from wcdesk.model.problem import refusal
from wcdesk.model.studies.monthly import (
    Completion,
    HiddenScore,
    MonthlyRecords,
    MonthlyValidation,
    days_in,
    first_days,
    months_at,
)
from wcdesk.model.value import Bools, Floats, Ints

Pattern = Literal["scattered", "year_end"]
HIDDEN_MONTHS: dict[Pattern, list[int]] = {"scattered": [2, 7, 10], "year_end": [10, 11, 12]}
FOLDS = 5
MANY_SITES = 250
"""From so many, one fold has cases enough."""
MAX_SITES = 4000
METHODS: tuple[Literal["history", "normal", "last_year"], ...] = ("history", "normal", "last_year")


@dataclass(frozen=True)
class _Fold:
    records: MonthlyRecords
    periods: Periods
    pattern: Pattern
    year: int
    sites: Ints


def validate(records: MonthlyRecords, periods: Periods, work: Work) -> MonthlyValidation:
    """A bill is hidden whole, and scored whole."""
    sample = np.random.default_rng(0).permutation(len(records.names)) < MAX_SITES
    periods = replace(periods.only(sample[periods.sites]), lives=periods.lives * sample[:, None])
    year, sites = _tested(periods)
    parts = [sites[fold::FOLDS] for fold in range(min(len(sites), FOLDS if len(sites) < MANY_SITES else 1))]
    folds = [_Fold(records, periods, pattern, year, part) for pattern in HIDDEN_MONTHS for part in parts]
    found, scores = work.map(_("Hiding known months"), _run, folds), []
    for at, pattern in enumerate(HIDDEN_MONTHS):
        own = found[at * len(parts) : (at + 1) * len(parts)]
        actual, figures = (
            np.concatenate([each[0] for each in own]),
            np.concatenate([each[1] for each in own], 2),
        )
        answered = np.isfinite(figures[:, 0]).mean(axis=1) > 0.5
        cases = (actual > 0) & np.isfinite(figures[answered, 0]).all(axis=0)
        for place in np.flatnonzero(answered & cases.any()):
            (median, lower, upper, mean), truth = figures[place][:, cases], actual[cases]
            inside = ((lower <= truth) & (truth <= upper)).mean()
            scores.append(
                HiddenScore(
                    pattern=pattern,
                    method=METHODS[place],
                    cases=len(truth),
                    median_error=np.median(np.abs(median / truth - 1)),
                    total_error=mean.sum() / truth.sum() - 1,
                    coverage=None if METHODS[place] == "last_year" else inside,
                    example=own[0][2][place],
                )
            )
    return MonthlyValidation(year=year, example_site=sites[0], scores=scores)


def _tested(periods: Periods) -> tuple[int, Ints]:
    """The latest year that is well recorded, and the sites that have its last months and most of the rest."""
    pieces = pieces_of(periods)
    years, column = np.unique(pieces.months // 12, return_inverse=True)
    days, autumn = np.zeros((2, len(periods.lives), len(years)))
    cells = periods.sites[pieces.periods], column
    np.add.at(days, cells, pieces.days * (periods.volumes[pieces.periods] > 0))
    np.add.at(autumn, cells, pieces.days * (pieces.months % 12 >= 9))
    usable = (days >= 270) & (autumn >= 60)
    if not usable.any():
        raise refusal("monthly-no-year", N_("Scoring needs a calendar year that is nearly all recorded."))
    latest = np.flatnonzero(2 * usable.sum(axis=0) >= usable.sum(axis=0).max())[-1]
    return 1970 + int(years[latest]), np.flatnonzero(usable[:, latest])


def _run(fold: _Fold) -> tuple[Floats, Floats, Floats]:
    """The hidden volumes; each method's median, bounds and mean for them; and its year for the first site."""
    periods, january = fold.periods, 12 * (fold.year - 1970)
    months, tested = months_at(periods.ends - 1) - january + 1, np.isin(periods.sites, fold.sites)
    hidden: Bools = tested & np.isin(months, HIDDEN_MONTHS[fold.pattern])
    # Nothing later may be seen when the end of a year is forecast.
    kept = ~hidden & ~(tested & (months > 12) & (fold.pattern == "year_end"))
    lives = periods.lives.copy()
    lives[fold.sites, 1] = lives[fold.sites, 1].clip(max=first_days(np.array([january + 12]))[0])
    holed = replace(periods.only(kept), lives=lives if fold.pattern == "year_end" else periods.lives)
    asked, figures, examples = periods.only(hidden), [], []
    history, normal = (complete(fold.records, holed, method, Work()) for method in ("history", "normal"))
    earlier = np.where(history.estimated > 0, np.nan, history.volumes)[:, :-12]
    earlier = np.pad(earlier, [(0, 0), (12, 0)], constant_values=np.nan)
    for result, matrices in (
        (history, _figures(history)),
        (normal, _figures(normal)),
        (history, [earlier] * 4),
    ):
        figures.append([_over(asked, matrix, result) for matrix in matrices])
        example = np.where(result.estimated[fold.sites[0]] > 0, matrices[0][fold.sites[0]], np.nan)
        examples.append(example[result.months // 12 == fold.year - 1970])
    return asked.volumes, np.array(figures), np.array(examples)


def _figures(result: Completion) -> list[Floats]:
    bounded = result.volumes, result.lower, result.upper
    return [*bounded, expected(*bounded, result.estimated)]


def _over(periods: Periods, matrix: Floats, result: Completion) -> np.ndarray:
    if not periods.sites.size:
        return np.empty(0)
    pieces = pieces_of(periods)
    volumes = matrix[periods.sites[pieces.periods], pieces.months - result.months[0]]
    return np.bincount(pieces.periods, volumes * pieces.days / days_in(pieces.months))
