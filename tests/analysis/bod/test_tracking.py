from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter

from benchmarks.bod import log_from, plant
from wcdesk.analysis.bod.days import cautions
from wcdesk.analysis.bod.estimates import estimate


def estimates_of(table, series="estimate", **chosen):
    return getattr(estimate(log_from(table, **chosen)), series).window(table.index[0].date(), len(table))


def rmse(errors):
    return np.sqrt(np.nanmean(np.square(errors)))


@pytest.mark.parametrize(("drift", "most"), [(-0.5, 0.5), (0, 1.02)])
def test_it_follows_drift_and_loses_nothing_on_a_steady_plant(drift, most):
    table = plant(800, drift=drift, seed=2)
    inputs, bod = np.c_[np.ones(800), table.drop(columns="BOD")], table.BOD.to_numpy()
    plain = inputs[560:] @ np.linalg.lstsq(inputs[:560], bod[:560])[0]
    assert rmse(estimates_of(table)[560:] - bod[560:]) < most * rmse(plain - bod[560:])


@settings(max_examples=8)
@given(day=st.integers(115, 150), lab_days=st.integers(1, 9), seed=st.integers(0, 99))
def test_no_estimate_or_range_sees_a_young_result_or_a_later_input(day, lab_days, seed):
    table = plant(160, seed=seed)[["BOD", "COD", "SS", "rain"]]
    table.loc[np.random.default_rng(seed).random(160) < 0.2, "SS"] = np.nan
    changed = table.copy()
    changed.iloc[day - lab_days + 1 :, 0] *= 1.7
    changed.iloc[day + 1 :, 1:] *= 3
    before, after = (estimate(log_from(version, lab_days=lab_days)) for version in (table, changed))
    today = table.index[day].date()
    for name in ("estimate", "lower", "upper"):
        assert getattr(before, name).until(today) == getattr(after, name).until(today)
    assert before.estimate.on(today + timedelta(1)) != after.estimate.on(today + timedelta(1))


def test_a_result_counts_on_the_day_it_arrives():
    table = plant(160)
    changed = table.copy()
    changed.iloc[140, 0] *= 1.3
    assert np.flatnonzero(np.abs(estimates_of(table) - estimates_of(changed)) > 0)[0] == 145


def test_the_range_holds_and_widens_without_the_main_input():
    table = plant(900, seed=3)
    absent = np.arange(900) % 4 == 0
    table.loc[absent, "COD"] = np.nan
    found, start = estimate(log_from(table)), table.index[0].date()
    lower, upper = found.lower.window(start, 900), found.upper.window(start, 900)
    inside, width = (lower <= table.BOD) & (upper >= table.BOD), upper / lower - 1
    for rows in (absent, ~absent):
        assert 0.9 <= inside[300:][rows[300:]].mean() <= 0.99
    assert np.nanmean(width[absent]) > 1.2 * np.nanmean(width[~absent])


def test_it_moves_from_cod_to_toc_when_the_laboratory_does():
    table = plant(800, seed=4)[["BOD", "COD", "temperature"]]
    table["TOC"] = 0.6 * table.COD
    table.iloc[:600, 3], table.iloc[600:, 1] = np.nan, np.nan
    assert rmse((estimates_of(table) - table.BOD)[700:]) < 0.6 * table.BOD[700:].std()


def test_weekly_results_and_non_detects_are_enough():
    table = plant(500, seed=5)
    truth = table.BOD.copy()
    table.loc[np.arange(500) % 7 > 0, "BOD"] = np.nan
    table.iloc[70, 0] = 0
    assert rmse((estimates_of(table) - truth)[350:]) < 0.6 * truth.std()


@pytest.mark.parametrize(("row", "column"), [(30, "BOD"), (150, "BOD"), (30, "COD")])
def test_one_stray_digit_does_not_spoil_later_estimates(row, column):
    table = plant(200)
    mistyped = table.copy()
    mistyped.loc[table.index[row], column] *= 100
    clean, spoilt = (rmse((estimates_of(version) - table.BOD)[160:]) for version in (table, mistyped))
    assert spoilt < 1.2 * clean
    assert [problem.code for problem in estimate(log_from(mistyped)).problems] == ["bod-slip"] * (
        column == "BOD"
    )


def test_the_latest_day_has_its_cautions():
    table = plant(200)
    table.iloc[-5:, 0] = np.nan
    table.loc[table.index[-1], ["COD", "SS", "flow"]] = 900, np.nan, 30_000
    log = log_from(table)
    outside, absent = cautions(log, estimate(log), table.index[-1].date())
    assert "COD 900 is outside" in str(outside) and str(absent).endswith("inputs: Influent SS")


def test_other_bod_columns_and_constants_are_no_inputs():
    found = estimate(log_from(plant(100).assign(**{"pH": 7.0, "방류 BOD": lambda t: t.BOD / 30})))
    assert not {"pH", "방류 BOD"} & set(found.used)
    assert list(map(str, found.problems)) == ["pH is constant (always 7), so it is left out."]


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda table: table.drop(columns="BOD"), "only 0 laboratory results"),
        (lambda table: table[:30], "only 30 laboratory results"),
        (lambda table: table[["BOD"]].assign(COD=5.0), "COD is constant"),
        (lambda table: table.assign(BOD=100.0), "all the same"),
    ],
)
def test_unusable_samples_are_refused_with_the_cause(spoil, words):
    refused = estimate(log_from(spoil(plant(100))))
    assert words in str(refused.problems[0]) and not len(refused.estimate)


def test_it_follows_spells_that_no_input_shows():
    table = plant(900, seed=6)
    table["BOD"] *= np.exp(lfilter([0.05], [1, -0.94], np.random.default_rng(6).normal(size=900)))
    inputs, bod = np.c_[np.ones(900), table.drop(columns="BOD")], table.BOD.to_numpy()
    plain = inputs[630:] @ np.linalg.lstsq(inputs[:630], bod[:630])[0]
    assert rmse(estimates_of(table)[630:] - bod[630:]) < 0.91 * rmse(plain - bod[630:])
