import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wcdesk.analysis.resampling import resample

HOURS = np.arange(500)
TIMES = np.datetime64("2024-03-04T00", "s") + 3600 * np.arange(501)
RHYTHM = 1 + 0.8 * np.sin((HOURS - 9) * np.pi / 12)
DISTRICT = (20 * RHYTHM + np.random.default_rng(0).random(500)).round(2)
HOUSEHOLD = 0.03 * np.random.default_rng(0).poisson(RHYTHM**2)
both = pytest.mark.parametrize("usage", [DISTRICT, HOUSEHOLD], ids=["district", "household"])


def register(usage, start=5000):
    return start + np.r_[0, usage.cumsum()]


def unknown_hours(values, usage, **options):
    """Every other hour must be right."""
    found = resample(TIMES, values, "counter", "hour", **options).values
    assert np.where(np.isnan(found), usage, found) == pytest.approx(usage, abs=1e-6)
    return np.flatnonzero(np.isnan(found)).tolist()


@both
def test_a_sound_register_loses_nothing(usage):
    assert unknown_hours(register(usage), usage) == []


@both
@pytest.mark.parametrize("count", [1, 2, 40])
@pytest.mark.parametrize("wrong", [0, 12.3, 999999.99])
def test_garbled_readings_are_passed_over_and_the_total_across_them_stays_known(usage, wrong, count):
    values = register(usage)
    values[200 : 200 + count] = wrong
    assert unknown_hours(values, usage) == list(range(199, 200 + count))
    assert np.ptp(resample(TIMES, values, "counter", "hour").register.breaks) == 0


@both
@pytest.mark.parametrize("error", [-3, 3])
def test_one_wrong_digit_is_no_water(usage, error):
    values = register(usage)
    values[200] += error * usage.max()
    assert set(unknown_hours(values, usage)) <= set(range(198, 202))


@both
@pytest.mark.parametrize("shift", [-5000, 30_000])
def test_a_replaced_register_costs_one_hour(usage, shift):
    values = register(usage)
    values[300:] += shift
    assert unknown_hours(values, usage) == [299]


def test_a_garbled_reading_long_after_a_replacement_does_not_undo_it():
    values = register(DISTRICT)
    values[50:] -= values[50]
    values[450] = 99_999
    assert unknown_hours(values, DISTRICT) == [49, 449, 450]


def test_a_remark_shows_a_replacement_that_could_pass_for_usage():
    values = register(DISTRICT)
    values[300:] += 150
    assert np.nansum(resample(TIMES, values, "counter", "hour").values) > DISTRICT.sum() + 149
    assert unknown_hours(values, DISTRICT, replaced=[TIMES[305].astype(int)]) == [299]


@both
def test_a_register_that_rolls_over_runs_on(usage):
    assert unknown_hours(register(usage, 100_000 - usage[:250].sum() - 0.01) % 100_000, usage) == []


@pytest.mark.parametrize(("usage", "hours"), [(DISTRICT, 3), (DISTRICT, 30), (HOUSEHOLD, 80)])
def test_a_frozen_register_is_a_gap_and_not_one_huge_hour(usage, hours):
    values = register(usage)
    values[205 : 205 + hours] = values[204]
    assert set(range(204, 205 + hours)) <= set(unknown_hours(values, usage))


@both
def test_a_shutdown_a_burst_and_a_reversed_meter_are_real(usage):
    changed = np.r_[usage[:100], np.zeros(70), usage[170:300], usage[300:305] + 3000, usage[305:400]]
    changed = np.r_[changed, -usage[400:]]
    assert unknown_hours(register(changed), changed) == []


def test_a_plant_that_is_not_read_at_weekends_keeps_its_days():
    days = np.tile([300.0, 100, 100, 100, 100, 0, 0], 8)
    times = np.datetime64("2024-03-03", "s") + 86_400 * np.arange(57)
    assert resample(times, register(days), "counter", "day").values == pytest.approx(days)


@given(st.lists(st.sampled_from([0.0, 1, 2, 5, 99, 1e6, -4]), min_size=1, max_size=30))
def test_any_readings_are_taken(values):
    found = resample(TIMES[: len(values)], np.array(values), "counter", "hour")
    assert not np.isinf(found.values).any() and len(found.register.totals) == len(found.values) + 1
