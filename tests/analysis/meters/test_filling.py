import sys
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter
from statsmodels.tsa.stattools import acf

from tests.analysis.meters.studies import filled_usage, hourly_of, study_of
from wcdesk.analysis.meters import networks
from wcdesk.analysis.meters.comparison import compare
from wcdesk.analysis.meters.methods import Estimator
from wcdesk.analysis.meters.records import records_of
from wcdesk.analysis.meters.study import study_meters
from wcdesk.analysis.work import Work
from wcdesk.model.problem import Refusal
from wcdesk.model.studies.meters import NETWORKS, Weather


def simulated(meters=3, days=28, seed=0):
    """A daily rhythm, quiet Sundays, and surprises that the meters partly share."""
    random, hours = np.random.default_rng(seed), np.arange(24 * days)
    rhythm = 10 + 4 * np.tanh(3 * np.sin(hours * np.pi / 12)) - 2 * (hours // 24 % 7 == 6)
    surprises = random.normal(0, 0.5, len(hours)) + random.normal(0, 0.2, (meters, len(hours)))
    return (rhythm + lfilter([1], [1, -0.7], surprises)) * np.arange(1, meters + 1)[:, None]


def filled(usage, **settings):
    study = study_of(usage, **settings)
    result = study_meters(study, Work())
    return filled_usage(study, result)[:, : usage.shape[1]], result


def scaled(usage):
    study = study_of(usage)
    return records_of(study, hourly_of(study))


def holed(truth, seed=1):
    usage, random = truth.copy(), np.random.default_rng(seed)
    for row in usage:
        for start in range(30, len(row) - 60, 40):
            row[start + random.integers(30) :][: random.choice([1, 2, 3, 8])] = np.nan
    return usage


def test_the_default_beats_both_baselines_and_knows_its_own_error():
    truth = simulated(4)
    usage, misses = holed(truth), {}
    blank = np.isnan(usage)
    for method in ("line", "profile", "usual", "auto"):
        values, result = filled(usage, method=method)
        misses[method] = np.abs(values - truth)[blank].mean()
        assert (values[~blank] == truth[~blank]).all()
        assert 2 / 3 < result.bands[0].fills.errors.mean() / misses[method] < 3 / 2
    assert misses["auto"] < 0.75 * misses["profile"] and misses["usual"] < misses["profile"] < misses["line"]


def test_the_baselines_equal_pandas():
    usage = holed(simulated(1, 35))
    series = pd.Series(usage[0])
    weeks = pd.concat([series.shift(168 * apart) for apart in (-2, -1, 1, 2)], axis=1).mean(axis=1)
    assert weeks.notna().all()
    assert filled(usage, method="line")[0][0] == pytest.approx(series.interpolate())
    assert filled(usage, method="profile")[0][0] == pytest.approx(weeks + (series - weeks).interpolate())


def test_long_gaps_and_both_ends_keep_the_daily_rhythm():
    truth = simulated(1)
    usage = truth.copy()
    usage[0, :30] = usage[0, 250:400] = usage[0, -30:] = np.nan
    values, result = filled(usage)
    for gap in (slice(30), slice(250, 400), slice(-30, None)):
        assert np.abs(values - truth)[0, gap].mean() < 1
    assert result.fills_of("m0").errors[100] > 0.4


def test_what_is_hidden_cannot_reach_its_own_estimate():
    usage, hidden = simulated(1, 14), np.arange(24 * 14) % 50 == 30
    record = scaled(usage)[0]
    spoiled = type(record)(**record.__dict__ | {"usage": record.usage + 5 * hidden})
    first, second = (Estimator([each], [[hidden]], Work()).plain(0) for each in (record, spoiled))
    for method, estimates in first.items():
        assert estimates[0][0] == pytest.approx(second[method][0][0])


@given(st.integers(0, 10_000), st.sampled_from(["regression", "usual"]))
def test_any_record_is_filled_without_negatives_and_a_running_total_is_kept(seed, method):
    random = np.random.default_rng(seed)
    hours = random.integers(150, 260)
    usage = random.exponential(1, hours) * (random.random(hours) < random.choice([0, 0.1, 1]))
    totals = 500 + np.r_[0, usage.cumsum()]
    read = np.where(random.random(hours + 1) < 0.15, np.nan, totals)
    study = study_of([read], "counter", method=method)
    result, known = study_meters(study, Work()), np.flatnonzero(np.isfinite(read))
    hourly = filled_usage(study, result)[0, known[0] : known[-1]]
    assert (hourly >= 0).all() and (result.fills_of("m0").errors >= 0).all()
    assert hourly.sum() == pytest.approx(totals[known[-1]] - totals[known[0]], abs=1e-4)


def test_a_replaced_meter_or_a_zero_from_the_logger_makes_no_false_usage():
    truth = simulated(1, 14)[0]
    totals = 9000 + np.r_[0, truth.cumsum()]
    totals[200:] -= totals[200] - 1
    totals[198:200], totals[100] = np.nan, 0
    values = filled(totals[None], measure="counter", method="regression")[0][0, :-1]
    assert values == pytest.approx(truth, abs=3) and values[99:101].sum() == pytest.approx(
        truth[99:101].sum()
    )


def test_no_usage_is_invented_outside_a_meters_life():
    usage = simulated(3, 14)
    usage[1, :100] = usage[2, -100:] = np.nan
    assert (np.isnan(filled(usage, method="usual")[0]) == np.isnan(usage)).all()


def test_meters_with_too_little_are_named_and_the_rest_are_done():
    usage = holed(simulated(3, 7))
    usage[1, 20:-5] = usage[2] = np.nan
    values, result = filled(usage, method="regression")
    assert np.isfinite(values[0]).all() and np.isnan(values[1, 20:-5]).all()
    assert [found.details["meter"] for found in result.problems] == ["m1", "m2"]
    with pytest.raises(Refusal):
        filled(usage[1:])


def test_correlations_equal_independent_ones():
    usage = simulated(3, 7)
    warmth = np.random.default_rng(0).normal(usage[0])
    weather = {"temperature": Weather(start=datetime(2024, 3, 6, 23), values=np.r_[0, warmth])}
    likeness = filled(usage, method="line", weather=weather, groups={"m2": "alone"})[1].likeness
    assert likeness["m0"].day_before == pytest.approx(acf(usage[0], nlags=24)[24])
    assert likeness["m0"].group == pytest.approx(np.corrcoef(usage.reshape(3, 7, 24).mean(axis=1))[0, 1])
    assert likeness["m0"].weather["temperature"] == pytest.approx(np.corrcoef(usage[0], warmth)[0, 1])
    assert likeness["m2"].group is None


def test_without_pytorch_the_default_works_and_the_networks_say_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    usage = holed(simulated(1, 10))
    assert np.isfinite(filled(usage)[0]).all()
    assert not {each.method for each in compare(study_of(usage), Work()).scores} & set(NETWORKS)
    with pytest.raises(Refusal, match="neural"):
        filled(usage, method="gru")


def test_days_are_split_seven_one_two():
    parts = networks.split_by_day(scaled(simulated(1, 50))[0]).reshape(50, 24)
    assert (parts == parts[:, :1]).all()
    assert np.bincount(parts[:, 0]).tolist() == [35, 5, 10]


def test_every_network_learns_the_rhythm():
    pytest.importorskip("torch")
    comparison = compare(study_of(simulated(1, 15)), Work())
    scores, example = comparison.scores, comparison.example
    assert len(example.predicted) == 4 and len(example.actual) >= 48
    assert all(np.corrcoef(example.actual, values)[0, 1] > 0.85 for values in example.predicted)
    found = {each.method: each for each in scores if each.scope == "group"}
    assert tuple(found) == NETWORKS and any(each.scope == "meter" for each in scores)
    assert all(each.r2.min() > 0.7 and each.seconds > 0 for each in found.values())
    assert len({each.mae.sum() for each in found.values()}) == len(NETWORKS)


def test_the_lstm_pair_fills_both_ends_and_a_whole_day():
    pytest.importorskip("torch")
    truth = simulated(1, 15)
    usage = truth.copy()
    usage[0, :8] = usage[0, 200:224] = usage[0, -8:] = np.nan
    values, result = filled(usage, method="lstm_average")
    assert result.gaps[0].method == "lstm_average"
    assert np.abs(values - truth)[np.isnan(usage)].mean() < 1.3  # The rhythm alone is 3.4.


def test_a_network_that_could_not_be_trained_takes_no_credit():
    pytest.importorskip("torch")
    usage = simulated(1, 3)[:, :50]
    usage[0, 30] = np.nan
    assert all(each.scope is None for each in compare(study_of(usage), Work()).scores)
    result = filled(usage, method="gru")[1]
    assert result.gaps[0].method == "profile" and result.problems[0].code == "meter-no-network"


def test_a_flow_that_reverses_is_named_since_its_fills_stay_above_zero():
    usage = holed(simulated(2, 14) - [[9], [0]])
    usage[1, 5] = -1
    values, result = filled(usage, method="profile")
    assert values[np.isnan(usage)].min() == 0
    assert [str(found).split(" often")[0] for found in result.problems] == ["m0"]
