import numpy as np
import pandas as pd
import pytest

from tests.analysis.meters.studies import filled_usage, study_of
from wcdesk.analysis.meters import bands
from wcdesk.analysis.meters.study import study_meters
from wcdesk.analysis.meters.totals import Volumes, meter_volumes
from wcdesk.analysis.work import Work
from wcdesk.controllers.catalogue import renewed_results
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.results import Results
from wcdesk.model.studies.meter_results import current_result
from wcdesk.reports.meters.alerts import new_alerts


def usage_of(meters, days, seed=0):
    random, hours = np.random.default_rng(seed), np.arange(24 * days)
    noise = pd.DataFrame(random.normal(0, 3, (len(hours), meters))).ewm(alpha=0.3).mean().to_numpy().T
    return (12 + 4 * np.sin(hours * np.pi / 12) + noise).round(2)


def test_totals_equal_pandas_by_day_month_and_group():
    usage = usage_of(4, 40)
    usage[0, :200] = usage[1, 500:530] = np.nan
    study = study_of(
        usage, method="usual", groups={"m0": "a", "m1": "a", "m2": "b"}, categories={"m3": "shop"}
    )
    study = study.but(cubic_metres=[1, 3.6, 1, 1])
    result = study_meters(study, Work())
    times = pd.date_range("2024-03-07", periods=24 * 40, freq="h")
    hours = pd.DataFrame(filled_usage(study, result).T * study.cubic_metres, times)
    members = {
        ("all", ""): [0, 1, 2, 3],
        ("group", "a"): [0, 1],
        ("group", ""): [3],
        ("category", "shop"): [3],
    }
    totals = {(total.level, total.name): total for total in result.totals}
    for key, rows in members.items():
        for step, packed in (("D", totals[key].days), ("MS", totals[key].months)):
            right = hours[rows].sum(axis=1).resample(step).sum()
            assert Volumes(*packed.array).volume == pytest.approx(right, abs=0.01)


def test_the_ranges_of_days_with_gaps_hold_about_four_in_five():
    truth, random = usage_of(40, 28), np.random.default_rng(1)
    usage = truth.copy()
    for row in usage:
        for start in range(50, 600, 72):
            row[start : start + random.choice([2, 6, 20])] = np.nan
    study = study_of(usage, method="usual")
    result = study_meters(study, Work())
    band = result.bands[0]
    volumes = meter_volumes(study.meters(), band.days, band.fills, result.days[0], "day")
    lower, upper = volumes.range80
    right = truth.reshape(40, -1, 24).sum(axis=-1)
    assert 0.7 < ((lower <= right) & (right <= upper))[volumes.estimated > 0].mean() < 0.92
    assert (lower == upper)[volumes.estimated == 0].all()


def test_a_gap_that_a_register_spans_leaves_the_month_certain_and_not_its_days():
    readings = usage_of(1, 20).cumsum(axis=1)
    readings[0, 110:130] = np.nan
    (total,) = study_meters(study_of(readings, "counter", method="usual"), Work()).totals
    assert np.flatnonzero(Volumes(*total.days.array).variance).tolist() == [4, 5]
    assert Volumes(*total.months.array)[:2] == pytest.approx(np.array([[np.ptp(readings[0, [0, -1]])], [0]]))


def test_a_new_week_is_studied_alone_and_loses_no_water(monkeypatch):
    monkeypatch.setattr("wcdesk.analysis.meters.selection.MAX_TESTED_HOURS", 0)
    usage = usage_of(5, 84)
    usage[4, 24 * 74 :] += 6
    readings = np.c_[np.zeros(5), usage.cumsum(axis=1)] + 1000
    readings[0, 300:330] = readings[0, 24 * 69 : 24 * 71] = readings[1, 24 * 76 : 24 * 78] = np.nan
    readings[2, 24 * 20 : 24 * 80] = np.nan
    readings[3, 24 * 30 : 24 * 79] = readings[3, 24 * 30]
    before, study = (study_of(part, "counter", method="usual") for part in (readings[:, : 24 * 77], readings))
    previous = study_meters(before, Work())
    assert current_result(before, previous) and not current_result(study, previous)
    assert {(alert.series, alert.kind) for alert in previous.alerts} == {("m2", "silent"), ("m3", "stuck")}

    read, hourly_band = [], bands.HourlyBand
    monkeypatch.setattr(bands, "HourlyBand", lambda *given: read.append(hourly_band(*given)) or read[-1])
    result = study_meters(study, Work(), previous)
    assert {row for hourly in read if len(hourly.hours) > 24 * 28 for row in hourly.rows} == {2, 3}
    assert np.nansum(result.bands[0].days.volume, axis=1) == pytest.approx(usage.sum(axis=1))
    assert [(alert.series, alert.kind) for alert in result.alerts] == [("m4", "leak")]
    assert result.alerts == study_meters(study, Work()).alerts


def test_of_many_meters_the_largest_are_tested_and_all_are_filled(monkeypatch):
    monkeypatch.setattr("wcdesk.analysis.meters.selection.TESTED_METERS", 2)
    monkeypatch.setattr("wcdesk.analysis.meters.selection.MAX_TESTED_HOURS", 0)
    monkeypatch.setattr("wcdesk.analysis.meters.filling.MAX_TRAINING_ROUNDS", 1)
    usage = usage_of(260, 5)
    usage[[7, 258]] *= 5
    usage[:, 60] = np.nan
    result = study_meters(study_of(usage), Work())
    assert list(result.tested) == ["m7", "m258"] and result.filled_meters == 260
    assert result.fills_of("m258").usage == pytest.approx(60, abs=20)


def test_the_weekly_run_renews_the_meters_and_does_not_fail_for_them():
    usage = usage_of(1, 35)
    usage[0, 24 * 25 :] += 8
    file = ProjectFile(project=Project(meters=study_of(usage, method="usual")))
    assert new_alerts(file) == []
    file = file.but(results=Results(**renewed_results(file, Work())))
    assert [line[:18] for line in new_alerts(file)] == ["m0: Suspected leak"]
    assert renewed_results(file, Work()) == {}
    usage[0, 5:-5] = np.nan
    assert renewed_results(ProjectFile(project=Project(meters=study_of(usage))), Work()) == {}
