"""Estimates for gaps by the methods that are tested on hidden readings, with the error to expect."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wcdesk.analysis.meters.baselines import usual_week
from wcdesk.analysis.meters.gaps import TRIAL_HOURS, sides, trial
from wcdesk.analysis.meters.hourly import HourlyMeter
from wcdesk.analysis.meters.methods import MAX_TRAINING_ROUNDS, Estimator
from wcdesk.analysis.meters.networks import TEST, split_by_day
from wcdesk.analysis.meters.records import ScaledMeter, records_of
from wcdesk.analysis.meters.selection import TESTED_METERS, is_large
from wcdesk.analysis.work import Work
from wcdesk.model.studies.meters import NETWORKS, MeterStudy, Method
from wcdesk.model.value import Bools, Floats, Ints

TESTS = 3
QUICK_TESTS, QUICK_ROUNDS = 1, 1
"""For a large record, which is studied again every week, and whose many meters teach the blend enough."""
CLEAR_WIN = 0.9  # Over a hundred test gaps, a smaller lead on the blend is as likely chance.
LENGTH_CLASSES = np.array([1, 2, 3, 12, 48])


class GapEstimate(NamedTuple):
    """For the hours in one meter's gaps."""

    method: Method
    usage: Floats
    errors: Floats
    tested: dict[Method, float]


def estimate(study: MeterStudy, meters: Sequence[HourlyMeter], work: Work) -> list[GapEstimate]:
    records, random = records_of(study, meters), np.random.default_rng(0)
    quick = is_large(study) and len(meters) >= TESTED_METERS // 2
    # A network has learned from all but its test days.
    allowed = split_by_day(records[0]) == TEST if study.method in NETWORKS else None
    turns, rounds = (QUICK_TESTS, QUICK_ROUNDS) if quick else (TESTS, MAX_TRAINING_ROUNDS)
    tests = [[trial(record.usage, random, allowed) for turn in range(turns)] for record in records]
    asked = [[meter.gaps, *own] for meter, own in zip(meters, tests, strict=True)]
    estimator = Estimator(records, asked, work)
    estimates = estimator.plain(rounds if study.method in ("auto", "blend") else 0)
    if study.method in NETWORKS:
        estimates[study.method] = estimator.network(study.method, study.scope)

    methods, misses, scores = [], [], []
    for index, record in enumerate(records):
        truth = np.concatenate([record.usage[hidden] for hidden in tests[index]]) * record.scale + record.mean
        missed = {
            m: np.abs(record.restored(np.concatenate(e[index][1:])) - truth) for m, e in estimates.items()
        }
        # Each gap counts once, so that a few long ones do not choose the method for the many short ones.
        weights = 1 / np.concatenate([_lengths(record, hidden) for hidden in tests[index]])
        scores.append(
            {m: float(np.average(each, weights=weights)) for m, each in missed.items() if each.size}
        )
        methods.append("profile" if record.name in estimator.unlearned else _chosen(study.method, scores[-1]))
        misses.append(missed[methods[-1]])
    errors = _errors_by_length(records, tests, misses)

    found = []
    for index, (record, method) in enumerate(zip(records, methods, strict=True)):
        lengths = _lengths(record, asked[index][0])
        expected = errors[index, np.searchsorted(LENGTH_CLASSES, lengths)]
        # No test gap is as long as some real ones, and deep inside those only the usual week is known.
        expected = np.where(lengths > TRIAL_HOURS[-1], np.maximum(expected, _unusual(record)), expected)
        found.append(
            GapEstimate(method, record.restored(estimates[method][index][0]), expected, scores[index])
        )
    return found


def _chosen(wanted: Method, scores: dict[Method, float]) -> Method:
    if wanted != "auto":
        return wanted
    return min(scores, key=lambda m: scores[m] * (CLEAR_WIN if m == "blend" else 1), default="blend")


def _unusual(record: ScaledMeter) -> float:
    return float(np.nanmean(np.abs(record.usage - usual_week(record.usage)))) * record.scale


def _lengths(record: ScaledMeter, hidden: Bools) -> Ints:
    """Of the gap around each hidden hour. One that is open at an end is as hard as a much longer one."""
    blank = hidden | np.isnan(record.usage)
    before, after = (side[hidden[blank]] for side in sides(blank))
    return (after - before - 1) * np.where((before < 0) | (after == len(blank)), 3, 1)


def _errors_by_length(records: list[ScaledMeter], tests: list[list[Bools]], misses: list[Floats]) -> Floats:
    """Each meter's own error for short gaps, growing with length as it does over all the meters."""
    sums, counts = np.zeros((2, len(records), len(LENGTH_CLASSES) + 1))
    for index, record in enumerate(records):
        lengths = np.concatenate([_lengths(record, hidden) for hidden in tests[index]])
        # Each gap counts once, whatever its length.
        np.add.at(sums[index], np.searchsorted(LENGTH_CLASSES, lengths), misses[index] / lengths)
        np.add.at(counts[index], np.searchsorted(LENGTH_CLASSES, lengths), 1 / lengths)
    gaps = counts.sum(axis=1)
    own = np.where(gaps > 0, sums.sum(axis=1) / np.maximum(gaps, 1e-9), list(map(_unusual, records)))[:, None]
    growth = ((sums / (own + 1e-12)).sum(axis=0) + 1) / (counts.sum(axis=0) + 1)
    return own * np.maximum.accumulate(growth)
