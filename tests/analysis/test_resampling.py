import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wcdesk.analysis.registers import is_register
from wcdesk.analysis.resampling import resample

MIDNIGHT = np.datetime64("2024-02-28T00:00:00")
RULES = {"hour": "h", "day": "D", "month": "MS"}


def every(seconds, count, first=0):
    return MIDNIGHT + first + seconds * np.arange(count)


def usage(count):
    return np.random.default_rng(0).integers(1, 90, count).astype(float)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.sampled_from([600, 900, 3600]), st.sampled_from(list(RULES)), st.integers(0, 2**16))
def test_regular_readings_agree_with_pandas(pace, step, seed):
    times = every(pace, 33 * 86_400 // pace, 2 * 86_400)
    rng = np.random.default_rng(seed)
    values = rng.random(len(times))
    periods = pd.Series(values, times).resample(RULES[step])
    whole = slice(0, 1 if step == "month" else None)
    drifting = times + rng.integers(-20, 20, len(times))
    for measure, expected in (("amount", periods.sum()), ("rate", periods.mean())):
        found = resample(drifting, values, measure, step)
        assert found.start == np.datetime64("2024-03-01")
        np.testing.assert_allclose(found.values[whole], expected[whole])


def test_an_amount_needs_every_reading_and_a_rate_most():
    kept = np.delete(np.arange(72), [30, 50, 52, 54])
    times, values = every(3600, 72)[kept], np.ones(68)
    np.testing.assert_array_equal(resample(times, values, "amount", "day").values, [24, np.nan, np.nan])
    np.testing.assert_array_equal(resample(times, values, "rate", "day").values, [1, 1, np.nan])
    np.testing.assert_array_equal(resample(times, values, "rate", "day", coverage=0).values, [1, 1, 1])


def test_stamps_at_the_end_of_the_hour():
    found = resample(every(3600, 48, 3600), values := usage(48), "amount", "day", ending=True)
    assert found.start == np.datetime64("2024-02-28")
    assert found.values.tolist() == [values[:24].sum(), values[24:].sum()]


@pytest.mark.parametrize("ending", [False, True])
def test_a_change_of_pace_in_the_middle_of_a_day(ending):
    edges = np.r_[every(60, 36 * 60), every(3600, 37, 36 * 3600)]
    times, rates = edges[1:] if ending else edges[:-1], np.r_[np.full(36 * 60, 10.0), np.full(36, 30.0)]
    np.testing.assert_allclose(resample(times, rates, "rate", "day", ending=ending).values, [10, 20, 30])


def test_rates_logged_on_change_count_for_as_long_as_they_held():
    times = MIDNIGHT + np.cumsum(np.r_[0, np.random.default_rng(1).integers(200, 1700, 200)])
    rates = np.append(np.diff(times).astype(int) > 900, 0).astype(float)
    by_second = pd.Series(rates, times).resample("s").ffill()[:86_400].mean()
    assert resample(times, rates, "rate", "day").values[0] == pytest.approx(by_second, abs=0.02)


def test_days_become_hours_and_months():
    times = every(86_400, 33, 9 * 3600)
    assert resample(times[:2], np.array([24.0, 48]), "amount", "hour").values.tolist() == [1] * 24 + [2] * 24
    np.testing.assert_array_equal(resample(times, np.ones(33), "amount", "month").values, [np.nan, 31])


def test_a_register_reads_the_same_by_the_hour_and_by_the_day():
    register = 50_000 + np.cumsum(np.r_[0, values := usage(96)])
    register[60:] -= register[60]
    times = every(3600, 97) + np.resize([3, -2, 0], 97)
    assert is_register(times.astype(int), register) and not is_register(times.astype(int)[1:], values)
    values[59] = np.nan
    np.testing.assert_array_equal(resample(times, register, "counter", "hour").values, values)
    np.testing.assert_array_equal(
        resample(times, register, "counter", "day").values, values.reshape(4, 24).sum(1)
    )


def test_a_register_read_at_its_own_minute_is_interpolated():
    found = resample(every(3600, 73, 17 * 60), 10.0 * np.arange(73), "counter", "day")
    np.testing.assert_allclose(found.values, [np.nan, 240, 240, np.nan])


@pytest.mark.parametrize("last_hour", [0, 2, 9])
def test_a_days_total_that_restarts_at_any_hour_is_given_by_calendar_day(last_hour):
    values = usage(120)
    times = every(3600, 120, (last_hour + 1) * 3600)
    found = resample(times, values.reshape(5, 24).cumsum(1).ravel(), "counter", "day")
    expected = pd.Series(values, times - 1).resample("D").sum()
    np.testing.assert_allclose(found.values[1:5], expected[1:5])


def test_a_days_total_that_ends_on_the_row_for_23():
    days = usage(96).reshape(4, 24)
    found = resample(every(3600, 96), days.cumsum(1).ravel(), "counter", "day")
    np.testing.assert_allclose(found.values[:3], days.sum(1)[:3])
