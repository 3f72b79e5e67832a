"""The methods side by side, on gaps of one, two and three hours in days that none has learned from."""

import numpy as np

from wcdesk.analysis.meters.gaps import trial
from wcdesk.analysis.meters.methods import Estimates, Estimator
from wcdesk.analysis.meters.networks import TEST, split_by_day
from wcdesk.analysis.meters.records import records_of
from wcdesk.analysis.meters.selection import largest_meters
from wcdesk.analysis.stats import neural
from wcdesk.analysis.work import Work
from wcdesk.model.language import N_
from wcdesk.model.problem import refusal
from wcdesk.model.staleness import digest_of
from wcdesk.model.studies.meter_results import Comparison, Example, MethodScores
from wcdesk.model.studies.meters import DAY_HOURS, METHOD_NAMES, NETWORKS, MeterStudy, Method, Scope
from wcdesk.model.value import Floats

GAP_HOURS = (1, 2, 3)
HOURS_TO_TEST_ON = 500_000
MAX_ROUNDS = 12
EXAMPLE_DAYS = 4


def r_squared(truth: Floats, estimates: Floats) -> float:
    varies = truth.size and np.ptp(truth)
    return float(1 - np.mean((truth - estimates) ** 2) / truth.var()) if varies else np.nan


def compare(study: MeterStudy, work: Work) -> Comparison:
    """Without PyTorch, or enough days to train them, the networks are left out."""
    if not (meters := list(largest_meters(study, study.hours, work).values())):
        raise refusal("nothing-to-compare", N_("No meter has enough hourly readings to compare the methods."))
    records, random = records_of(study, meters), np.random.default_rng(0)
    rounds = int(np.clip(HOURS_TO_TEST_ON // (len(records) * len(study.hours)), 2, MAX_ROUNDS))
    test_days = split_by_day(records[0]) == TEST
    asked = [
        [trial(record.usage, random, test_days, hours) for hours in GAP_HOURS for turn in range(rounds)]
        for record in records
    ]
    estimator = Estimator(records, asked, work)
    plain = estimator.plain()
    # For the chart, the networks also predict some whole days of the first meter, one clock hour at a time.
    shown = np.flatnonzero(test_days & ~np.isnan(records[0].usage) & (np.arange(len(test_days)) >= DAY_HOURS))
    shown = shown[: EXAMPLE_DAYS * DAY_HOURS]
    asked[0] += [np.isin(np.arange(len(test_days)), shown[shown % DAY_HOURS == h]) for h in range(DAY_HOURS)]
    found: dict[tuple[Method, Scope | None], Estimates] = {
        (m, None): plain[m] for m in METHOD_NAMES if m in plain
    }
    if neural.available():
        found["lstm_forward", "meter"] = estimator.network("lstm_forward", "meter")
        found |= {(method, "group"): estimator.network(method, "group") for method in NETWORKS}

    # A meter without a network would score as the weekly profile, under a network's name.
    scored = np.array([record.name not in estimator.unlearned for record in records])
    if not scored.any():
        found, scored = {key: each for key, each in found.items() if key[1] is None}, ~scored
    scores = []
    for (method, scope), estimates in found.items():
        r2, mae, mse = np.full((3, len(records), len(GAP_HOURS)), np.nan)
        pooled = []
        for gap in range(len(GAP_HOURS)):
            turns, pairs = slice(gap * rounds, (gap + 1) * rounds), []
            for index, (meter, record) in enumerate(zip(meters, records, strict=True)):
                truth = meter.usage[np.nonzero(asked[index][turns])[1]]
                guess = record.restored(np.concatenate(estimates[index][turns]))
                if scored[index]:
                    pairs.append([truth, guess])
                if scored[index] and truth.size:
                    r2[index, gap], mae[index, gap] = r_squared(truth, guess), np.abs(truth - guess).mean()
                    mse[index, gap] = np.mean((truth - guess) ** 2) / record.scale**2
            pooled.append(r_squared(*np.concatenate(pairs, axis=1)))
        seconds = estimator.seconds.get((method, scope), 0)
        scores.append(
            MethodScores(
                method=method, scope=scope, r2=r2, mae=mae, mse=mse, pooled_r2=pooled, seconds=seconds
            )
        )
    in_order = np.argsort(np.argsort(shown % DAY_HOURS, kind="stable"))
    predicted = {
        method: records[0].restored(np.concatenate(estimates[0][-DAY_HOURS:]))[in_order]
        for (method, scope), estimates in found.items()
        if scope == "group" and method != "gru" and scored[0]
    }
    actual, rows = meters[0].usage[shown], list(predicted.values())
    example = Example(meter=records[0].name, actual=actual, methods=list(predicted), predicted=rows)
    inputs, names = digest_of(study.data_digest), [record.name for record in records]
    return Comparison(inputs=inputs, meters=names, scores=scores, example=example if predicted else None)
