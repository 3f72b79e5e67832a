"""The default: boosted trees correct the regression, having learned from readings hidden on purpose."""

from dataclasses import dataclass

import numpy as np

from wcdesk.analysis.meters import baselines
from wcdesk.analysis.meters.baselines import around, line, mean_of_shifts, usual_week
from wcdesk.analysis.meters.gaps import at, sides
from wcdesk.analysis.meters.records import RELATED, ScaledMeter
from wcdesk.analysis.meters.regression import regression
from wcdesk.analysis.stats.boosting import REPEATABLE
from wcdesk.model.runs import runs
from wcdesk.model.studies.meters import DAY_HOURS, WEEK_HOURS, Method
from wcdesk.model.value import Bools, Floats, Ints

CANDIDATES: tuple[Method, ...] = ("regression", "profile", "line")
MAX_EXAMPLES = 60_000
MIN_EXAMPLES = 1000
TREES = 300


@dataclass(frozen=True)
class GapFeatures:
    """A row for each hour to estimate."""

    candidates: Floats
    features: np.ndarray
    unit: Floats
    """The meter's mean absolute residual, in which the trees think, so that all meters can teach them."""
    truth: Floats
    lengths: Ints
    """Of the gap that each hour lies in."""


def gap_features(job: tuple[ScaledMeter, list[Bools]]) -> list[GapFeatures]:
    """For each set of hours, with those hours hidden."""
    record, trials = job
    return [_features(record, hidden) for hidden in trials]


def _related_during(record: ScaledMeter, hidden: Bools) -> Floats:
    """A failed radio link silences many meters at once, so a trial gap does too, as often as real ones."""
    blank, related = np.isnan(record.usage), record.related.copy()
    starts, stops = runs(hidden & ~blank)
    if blank.any() and starts.size:
        together = np.isnan(related[:, runs(blank)[0]]).mean(axis=1)
        draws = np.repeat(np.random.default_rng(0).random(len(starts)), stops - starts)
        related[:, hidden & ~blank] += np.where(draws < together[:, None], np.nan, 0)
    return related


def _features(record: ScaledMeter, hidden: Bools) -> GapFeatures:
    usage = np.where(hidden, np.nan, record.usage)
    blank, hours = np.isnan(usage), np.flatnonzero(hidden)
    before, after = (side[hidden[blank]] for side in sides(blank))
    related = _related_during(record, hidden)
    temperature = record.temperature - usual_week(record.temperature)
    base, residual = regression(usage, np.array([*map(line, related), temperature]))
    unit = np.nanmean(np.abs(residual)) + 1e-6

    usual = usual_week(usage)
    departure = base - usual
    days = [DAY_HOURS * apart for apart in (1, 2, 3, 4)]
    near_days = usual + np.nan_to_num(mean_of_shifts(usage - usual, [*days, *(-day for day in days)]))
    weeks = [WEEK_HOURS * apart for apart in (1, 2, 3, 4)]
    others = [
        baselines.profile(usage),
        line(usage),
        around(usage, usual),
        around(usage, near_days),
        near_days,
    ]
    others += [usual, around(usage, line(mean_of_shifts(base, [-DAY_HOURS, DAY_HOURS])))]
    others += [around(usage, line(mean_of_shifts(base, [*weeks, *(-week for week in weeks)])))]
    steps = [other[hours] - base[hours] for other in others]
    steps += [at(usage, side) - base[hours] for side in (before, after)]
    steps += [at(residual, side) for side in (before, before - 1, after, after + 1)]
    steps += [at(departure, side) - departure[hours] for side in (before, before - 1, after, after + 1)]
    share = (hours - before) / (after - before)

    def miss(series: Floats, shift: int = 0) -> Floats:
        """How far a straight line between the gap's clock times misses on another day or meter."""
        left, middle, right = (at(series, hour + shift) for hour in (before, hours, after))
        return middle - (1 - share) * left - share * right

    misses = [
        miss(departure, shift)
        for shift in (-DAY_HOURS, DAY_HOURS, -2 * DAY_HOURS, 2 * DAY_HOURS, -WEEK_HOURS, WEEK_HOURS)
    ]
    steps += [*misses, np.median(np.nan_to_num(misses), axis=0)]
    around_gap = [miss(other) for other in related]
    around_gap += [np.full(len(hours), np.nan)] * (RELATED - len(related))
    clock = hours + record.first_hour
    facts = [
        hours - before,
        after - hours,
        clock % DAY_HOURS,
        clock // DAY_HOURS % 7,
        base[hours],
        usual[hours],
        temperature[hours],
    ]
    facts += [np.full(len(hours), unit), np.full(len(hours), record.mean / record.scale)]
    features = np.column_stack([np.column_stack(steps) / unit, *around_gap, *facts]).astype(np.float32)
    candidates = np.column_stack([base[hours], others[0][hours], others[1][hours]])
    return GapFeatures(
        candidates, features, np.full(len(hours), unit), record.usage[hours], after - before - 1
    )


def blended(job: tuple[list[GapFeatures], list[GapFeatures]]) -> list[Floats]:
    """Learn from the first features, and estimate the second."""
    import lightgbm

    training, wanted = job
    features = np.concatenate([each.features for each in training])
    misses = np.concatenate([(each.truth - each.candidates[:, 0]) / each.unit for each in training])
    if len(misses) < MIN_EXAMPLES:
        return [each.candidates[:, 0] for each in wanted]
    # A long gap has many hours, all much alike, and must not drown the short ones.
    weights = np.concatenate([each.lengths for each in training]) ** -0.5
    rows = np.random.default_rng(0).permutation(len(misses))[:MAX_EXAMPLES]
    settings = REPEATABLE | {
        "objective": "huber",
        "alpha": 0.5,
        "learning_rate": 0.08,
        "num_leaves": 31,
        "min_data_in_leaf": 50,
        "feature_fraction": 0.5,
        "max_bin": 63,
    }
    examples = lightgbm.Dataset(features[rows], misses[rows], weight=weights[rows])
    trees = lightgbm.train(settings, examples, min(TREES, len(rows) // 50))
    return [
        each.candidates[:, 0] + each.unit * (trees.predict(each.features) if len(each.unit) else 0)
        for each in wanted
    ]
