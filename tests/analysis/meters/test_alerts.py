from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.analysis.meters.studies import study_of
from wcdesk.analysis.meters.reviews import ranked, reviewed
from wcdesk.analysis.meters.rises import find_rises
from wcdesk.analysis.meters.study import study_meters
from wcdesk.analysis.work import Work

HOURS = np.arange(24 * 77)
DAYS = HOURS // 24
DEMAND = np.maximum(np.sin((HOURS % 24 - 6) * np.pi / 17), 0) * (HOURS % 24 > 5)


def day(count):
    return date(2024, 3, 7) + timedelta(count)


def districts(count, seed=0):
    """Busier at weekends, with weather that moves the day's use."""
    random = np.random.default_rng(seed)
    weather = 1 + 0.05 * random.normal(size=(count, 77)).repeat(24, axis=1) + 0.1 * (DAYS % 7 > 4)
    return 10 + 20 * DEMAND * weather + random.normal(0, 0.4, (count, len(HOURS)))


def households(count):
    return 0.03 * np.random.default_rng(0).poisson(1.5 * DEMAND + 0.05, (count, len(HOURS)))


def alerts_of(usage, **settings):
    return study_meters(study_of(usage, method="usual", **settings), Work()).alerts


def test_sound_meters_and_a_seasons_climb_raise_nothing():
    usage = np.r_[districts(8), households(30)]
    usage[0] *= 1 + 0.3 * HOURS / len(HOURS)
    usage[1] += 3 * ((DAYS >= 40) & (DAYS < 42))
    usage[8, (DAYS >= 40) & (DAYS < 47)] = 0
    assert alerts_of(usage) == ()


def test_a_leak_has_its_start_size_and_end():
    usage = districts(2)
    usage[0] += 2 * (DAYS >= 60)
    usage[1] += 3 * ((DAYS >= 30) & (DAYS < 50))
    usage[0, 24 * 61 + 2] = usage[0, 24 * 55 : 24 * 56] = np.nan
    going, mended = alerts_of(usage)
    assert (going.kind, going.start, going.noticed, going.end) == ("leak", day(60), day(63), None)
    assert (mended.start, mended.end) == (day(30), day(49))
    assert [going.per_day, mended.per_day] == pytest.approx([48, 72], rel=0.15)


@pytest.mark.parametrize("start", [0, 50])
def test_a_households_flow_that_never_stops_is_one_leak(start):
    (alert,) = alerts_of(households(1) + 0.04 * (start <= DAYS))
    assert (alert.kind, alert.start, alert.per_day) == ("leak", day(start), pytest.approx(0.96))


def test_a_register_read_once_a_day_still_shows_a_leak():
    readings = np.where(HOURS % 24 == 23, (districts(1) + 8 * (DAYS >= 60)).cumsum(), np.nan)
    (alert,) = alerts_of([readings], measure="counter")
    assert (alert.start, alert.per_day) == (day(60), pytest.approx(192, rel=0.15))


def test_faulty_meters_are_told_from_a_mended_leak():
    usage, late = districts(5), DAYS >= 49
    usage[0, late], usage[1, late], usage[2, late] = 0, 0.6 * usage[1, late], -usage[2, late]
    usage[3, late], usage[4, late] = np.nan, usage[4, late] - 9
    found = {alert.series: alert for alert in alerts_of(usage)}
    assert [alert.kind for alert in found.values()] == ["stuck", "slowing", "reversed", "silent"]
    assert {alert.start for alert in found.values()} == {day(49)}
    usual = 24 * usage[0, ~late].mean()
    assert [found[f"m{row}"].per_day / usual for row in range(3)] == pytest.approx([1, 0.4, 1], abs=0.05)


def test_a_district_shows_what_no_meter_does_and_no_leak_is_counted_twice():
    usage = np.r_[households(60), districts(2)]
    usage[:60] += 0.02 * np.random.default_rng(1).poisson(0.2 * (DAYS >= 60), (60, len(HOURS)))
    usage[60] += 4 * (DAYS >= 60)
    usage[0, DAYS < 30] = np.nan
    groups = {f"m{row}": "village" if row < 60 else "town" for row in range(62)}
    found = [(alert.series, alert.district, alert.start) for alert in alerts_of(usage, groups=groups)]
    assert found == [("m60", False, day(60)), ("village", True, day(60))]


def test_a_districts_rise_is_less_the_leak_that_its_meter_has_shown():
    usage = households(60)
    usage += 0.02 * np.random.default_rng(1).poisson(0.2 * (DAYS >= 60), usage.shape)
    usage[0] += 0.1 * (DAYS >= 60)
    alerts = alerts_of(usage, groups={f"m{row}": "village" for row in range(60)})
    assert [alert.per_day for alert in alerts] == pytest.approx([2.4, 24 * 60 * 0.004], rel=0.15)


def test_the_list_is_ranked_and_a_state_outlasts_a_new_run():
    usage = districts(3) + [[2], [6], [4]] * (DAYS >= 60)
    study, alerts = study_of(usage), alerts_of(usage[:, : 24 * 68])
    assert [alert.series for alert, state in ranked(study, alerts)] == ["m1", "m2", "m0"]
    study = reviewed(reviewed(study, alerts[1], "repaired"), alerts[2], "checked")
    listed = [(alert.series, state) for alert, state in ranked(study, alerts_of(usage))]
    assert listed == [("m2", "checked"), ("m0", "new"), ("m1", "repaired")]


@given(st.integers(20, 76), st.integers(0, 50))
def test_no_later_day_reaches_a_rise(days, seed):
    usage = (districts(1, seed) + 2 * (days - 5 <= DAYS)).reshape(1, -1, 24)
    flows = np.array([usage[..., 1:5].mean(axis=-1), usage.mean(axis=-1), usage.min(axis=-1)])
    then, now = (find_rises(*part, np.array([False])) for part in (flows[..., :days], flows))
    known = (now.wait > 0) & (np.arange(77) + now.wait <= days)
    assert (then.wait == np.where(known, now.wait, 0)[:, :days]).all()
