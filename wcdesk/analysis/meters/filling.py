"""Fill every meter's gaps, and say how far off the fills are likely to be."""

import numpy as np

from wcdesk.analysis.meters.baselines import usual_week
from wcdesk.analysis.meters.gaps import TRIAL_HOURS, sides, trial
from wcdesk.analysis.meters.likeness import likeness_of
from wcdesk.analysis.meters.methods import Estimator
from wcdesk.analysis.meters.networks import TEST, split_by_day
from wcdesk.analysis.meters.records import Record, records_of
from wcdesk.analysis.meters.totals import matched_to_totals
from wcdesk.analysis.stats import neural
from wcdesk.analysis.work import Work
from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, problem, refusal
from wcdesk.model.studies.meters import NETWORKS, Filling, MeterFill, MeterStudy, Method
from wcdesk.model.value import Bools, Floats, Ints

MIN_READINGS, LEAST_SHARE = 48, 0.1
TESTS = 3
STRAY_NEGATIVES = 0.01  # Of the readings. More than this is a flow that reverses.
CLEAR_WIN = 0.9  # Over a hundred test gaps, a smaller lead on the blend is as likely luck.
LENGTH_CLASSES = np.array([1, 2, 3, 12, 48])


def fillable(study: MeterStudy) -> tuple[MeterStudy, list[Problem]]:
    """With only the meters that have enough readings, and the others named."""
    needed = max(MIN_READINGS, int(LEAST_SHARE * study.hours))
    counts = [int(np.isfinite(meter.usage).sum()) for meter in study.meters]
    message = N_("{meter} was left unfilled: it has {count} hourly readings, and {needed} are needed.")
    problems = [
        problem("meter-too-little", message, meter=meter.name, count=count, needed=f"{needed:,}")
        for meter, count in zip(study.meters, counts, strict=True)
        if count < needed
    ]
    if len(problems) == len(study.meters):
        message = N_("No meter has the {needed} hourly readings that are needed. Load a longer record.")
        raise refusal("meters-too-little", message, needed=f"{needed:,}")
    meters = [meter for meter, count in zip(study.meters, counts, strict=True) if count >= needed]
    return study.but(meters=meters), problems


def fill(whole: MeterStudy, work: Work) -> Filling:
    if whole.method in NETWORKS:
        neural.require()
    study, problems = fillable(whole)
    message = N_("{meter} often reads below zero. Fills never do, so they may be too high.")
    reversing = [meter.name for meter in study.meters if (meter.usage < 0).mean() > STRAY_NEGATIVES]
    problems += [problem("meter-reverses", message, meter=name) for name in reversing]
    records, random = records_of(study), np.random.default_rng(0)
    # A network has learned from all but its test days.
    allowed = split_by_day(records[0]) == TEST if study.method in NETWORKS else None
    tests = [[trial(record.usage, random, allowed) for turn in range(TESTS)] for record in records]
    asked = [[np.isnan(record.usage), *own] for record, own in zip(records, tests, strict=True)]
    estimator = Estimator(records, asked, work)
    estimates = estimator.plain(boosted=study.method in ("auto", "blend"))
    if study.method in NETWORKS:
        estimates[study.method] = estimator.network(study.method, study.scope)
    message = N_("{meter} has too few whole days to train a network, so the weekly profile was used.")
    problems += [problem("meter-no-network", message, meter=name) for name in sorted(estimator.unlearned)]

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

    fills = {}
    for index, (meter, record) in enumerate(zip(study.meters, records, strict=True)):
        guesses, lengths = (
            record.restored(estimates[methods[index]][index][0]),
            _lengths(record, asked[index][0]),
        )
        expected = errors[index, np.searchsorted(LENGTH_CLASSES, lengths)]
        # No test gap is as long as some real ones, and deep inside those only the usual week is known.
        expected = np.where(lengths > TRIAL_HOURS[-1], np.maximum(expected, _unusual(record)), expected)
        usage, sharing = matched_to_totals(meter.usage, guesses, meter.running)
        fills[meter.name] = MeterFill(
            method=methods[index],
            usage=usage,
            errors=np.where(sharing == 1, 0, expected),
            matched=np.flatnonzero(asked[index][0])[sharing > 0],
            tested=scores[index],
        )
    return Filling(fingerprint=whole.fingerprint, fills=fills, likeness=likeness_of(study), problems=problems)


def _chosen(wanted: Method, scores: dict[Method, float]) -> Method:
    if wanted != "auto":
        return wanted
    return min(scores, key=lambda m: scores[m] * (CLEAR_WIN if m == "blend" else 1), default="blend")


def _unusual(record: Record) -> float:
    return float(np.nanmean(np.abs(record.usage - usual_week(record.usage)))) * record.scale


def _lengths(record: Record, hidden: Bools) -> Ints:
    """Of the gap around each hidden hour. One that is open at an end is as hard as a much longer one."""
    blank = hidden | np.isnan(record.usage)
    before, after = (side[hidden[blank]] for side in sides(blank))
    return (after - before - 1) * np.where((before < 0) | (after == len(blank)), 3, 1)


def _errors_by_length(records: list[Record], tests: list[list[Bools]], misses: list[Floats]) -> Floats:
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
