from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import pearsonr

from benchmarks.maps import network
from wcdesk.analysis.maps import rain, trees
from wcdesk.analysis.maps.checks import likeness
from wcdesk.analysis.maps.geography import in_degrees
from wcdesk.analysis.maps.mapping import compare, draw, estimate_at
from wcdesk.analysis.work import Work
from wcdesk.model.node import Node
from wcdesk.model.problem import Refusal
from wcdesk.model.project import Project
from wcdesk.model.series import DailySeries
from wcdesk.model.studies.maps import METHOD_NAMES, MapSettings, MapStudy, Outline, Places, Readings
from wcdesk.reports.document.blocks import Table
from wcdesk.reports.maps import blocks


def readings_of(stations, days, quantity="level", seed=0):
    table = network(stations, days, seed)
    first = table[:stations]
    return Readings(
        quantity=quantity,
        names=tuple(first.station),
        stations=Places(x=first.x, y=first.y, elevation=np.full(stations, np.nan)),
        days=tuple(table.date.dt.date.unique()),
        values=table[quantity].to_numpy().reshape(days, stations),
        system="EPSG:5179",
    )


def study_of(readings, **chosen):
    return MapStudy(quantities=(readings,), settings=MapSettings(quantity=readings.quantity, **chosen))


def only(readings, rows):
    stations = readings.stations.only(rows)
    return readings.but(names=readings.names[rows], stations=stations, values=readings.values[:, rows])


@pytest.mark.parametrize("method", list(METHOD_NAMES)[1:])
def test_every_method_beats_the_mean_at_unseen_sites_and_knows_its_error(method):
    every = readings_of(160, 5)
    known, unseen = only(every, slice(60)), only(every, slice(60, None))
    found = estimate_at((study_of(known, method=method), unseen.stations))
    errors = found.estimate - unseen.values[-1]
    rmse = np.sqrt(np.mean(errors**2))
    assert rmse < 0.85 * unseen.values[-1].std()
    assert 0.7 < found.validation.rmse / rmse < 1.4
    assert np.mean(np.abs(errors) <= 1.96 * found.sd) >= 0.86


@pytest.mark.parametrize("method", ["ostk", "rfstk", "btstk"])
def test_validation_does_not_learn_a_station_from_its_other_days(method):
    """Each station has a level of its own, which no neighbour can tell."""
    random = np.random.default_rng(1)
    values = random.normal(0, 5, 30) + random.normal(0, 0.5, (6, 30))
    study = study_of(readings_of(30, 6).but(values=values))
    assert compare(study, Work(), methods=[method]).validations[0].rmse > 0.9 * values[-1].std()


def test_the_forest_that_leaves_a_station_out_never_saw_it():
    features, station = np.random.default_rng(2).random((40, 2)), np.arange(40) % 20
    trend = trees.forest(features, np.where(station == 3, 100.0, 0), station)
    assert not trend.without(3).any() and trend.at(features)[3] > 1


def test_elevation_is_used_only_when_the_targets_have_it():
    every = readings_of(80, 1)
    heights = np.random.default_rng(3).random(80) * 1000
    every = every.but(stations=every.stations.but(elevation=heights), values=every.values + heights / 20)
    study, unseen = study_of(only(every, slice(50))), only(every, slice(50, None))
    misses = []
    for places in (unseen.stations, unseen.stations.but(elevation=np.full(30, np.nan))):
        contest = compare(study, Work(), places, ["osk", "prsk"])
        misses.append((estimate_at((study.but(contest=contest), places)).estimate - unseen.values[0]).std())
    assert misses[0] < 0.3 * misses[1]


def test_a_map_uses_no_later_day():
    readings, day = readings_of(20, 10), date(2023, 1, 7)
    changed = readings.but(values=readings.values * np.where(np.arange(10) > 6, 3, 1)[:, None])
    one, other = (draw(study_of(version, method="ostk", day=day)) for version in (readings, changed))
    assert np.array_equal(one.estimate, other.estimate)


def test_a_dry_day_is_zero_everywhere():
    study = study_of(readings_of(20, 6, "rain").but(values=np.zeros((6, 20))), rain=True)
    study = study.but(contest=compare(study, Work()))
    picture = draw(study)
    assert not picture.estimate.any() and not picture.sd.any()
    conclusion, chart = blocks(study.but(picture=picture))
    assert "rain is 0 at all 20 stations" in conclusion.text and chart.map


def test_a_day_without_a_pattern_is_nearly_the_plain_mean():
    values = np.random.default_rng(0).normal(50, 7, (1, 60))
    picture = draw(study_of(readings_of(60, 1).but(values=values)))
    assert picture.estimate.std() < 0.3 * values.std()
    assert picture.estimate.mean() == pytest.approx(values.mean(), abs=0.5)
    assert picture.sd == pytest.approx(values.std(ddof=1), rel=0.15)


def test_rain_is_never_negative():
    readings = readings_of(25, 1, "rain")
    readings = readings.but(values=[np.maximum(readings.stations.x - 1_025_000, 0) / 300])
    plain, floored = (draw(study_of(readings, method="prsk", rain=wet)).estimate for wet in (False, True))
    assert plain.min() < 0 == floored.min()


def test_too_few_stations_or_days_are_refused():
    for study, code in (
        (study_of(readings_of(4, 1)), "map-few-stations"),
        (study_of(readings_of(8, 1), method="rfsk"), "map-few-for-trend"),
        (study_of(readings_of(20, 2), method="ostk"), "map-few-days"),
    ):
        with pytest.raises(Refusal) as refused:
            draw(study)
        assert refused.value.problem.code == code


def test_the_boundary_cuts_the_grid_and_keeps_its_hole():
    corners = np.array([[-1, 1, 1, -1, -1, np.nan], [-1, -1, 1, 1, -1, np.nan]])
    x, y = np.hstack([corners * 10_000, corners * 5000]) + np.array([[1_020_000], [1_820_000]])
    picture = draw(study_of(readings_of(20, 1)).but(boundary=Outline(x=x, y=y, in_degrees=False)))
    reach = np.maximum(np.abs(picture.x - 1_020_000), np.abs(picture.y - 1_820_000)[:, None])
    assert np.array_equal(~np.isnan(picture.estimate), (reach > 5000) & (reach < 10_000))


def test_local_correlations_average_to_pearsons():
    readings = readings_of(20, 2)
    assert likeness(readings, readings.days[1]).overall == pytest.approx(pearsonr(*readings.values).statistic)
    assert likeness(readings.but(values=readings.values * [[1], [-1]]), readings.days[1]).misleading


@settings(max_examples=6)
@given(cut=st.integers(1, 249), seed=st.integers(0, 99))
def test_a_plants_rain_uses_no_later_day(cut, seed):
    readings = readings_of(9, 250, "rain", seed)
    gaps = np.random.default_rng(seed).random((250, 9)) < 0.1
    readings, place = (
        readings.but(values=np.where(gaps, np.nan, readings.values)),
        np.array([[1.02e6, 1.82e6]]),
    )
    earlier = readings.but(days=readings.days[:cut], values=readings.values[:cut])
    whole = rain.rain_at(readings, place)[0]
    assert rain.rain_at(earlier, place)[0] == whole.until(readings.days[cut - 1])
    assert np.nanmin(whole.values) >= 0


def test_kriged_rain_beats_the_nearest_gauge():
    every = readings_of(30, 300, "rain")
    gauges, plants = only(every, slice(12)), only(every, slice(12, None))
    kriged = np.array([series.values for series in rain.rain_at(gauges, plants.stations.xy)]).T
    nearest = np.linalg.norm(plants.stations.xy[:, None] - gauges.stations.xy, axis=2).argmin(axis=1)
    assert (kriged - plants.values).std() < 0.92 * (gauges.values[:, nearest] - plants.values).std()


def test_rain_from_the_projects_gauges_follows_their_new_days():
    readings = readings_of(4, 20, "rain")
    places = list(zip(*in_degrees(readings.stations.x, readings.stations.y, "EPSG:5179"), strict=True))
    gauges = [
        Node(name=name, role="rain", location=place, raw=DailySeries(start=readings.days[0], values=values))
        for name, place, values in zip(readings.names, places, readings.values.T, strict=True)
    ]
    plants = [
        Node(id=name, name=name, role="discharge", location=place)
        for name, place in {"here": places[0], "nowhere": None, "afar": (126.5, 33.4)}.items()
    ]
    study = MapStudy(from_gauges=True).showing("mm")
    project, problems = rain.with_kriged_rain(Project(nodes=(*gauges, *plants), maps=study), plants)
    assert [problem.code for problem in problems] == ["map-no-position", "map-far-plant"]
    kriged = project.rain_of(project.node("here")).raw.values
    assert kriged == pytest.approx(readings.values[:, 0], rel=0.05, abs=0.3)
    tomorrow = readings.days[-1] + timedelta(1)
    project = project.with_node(gauges[1].but(raw=gauges[1].raw.with_values({tomorrow: 12.5})))
    renewed = rain.with_rain_renewed(project)[0]
    assert len(renewed.nodes) == 8 and renewed.rain_of(renewed.node("here")).raw.on(tomorrow) == 12.5


def test_the_table_marks_the_method_that_is_on_the_map():
    study = study_of(readings_of(30, 1), method="mean")
    study = study.but(contest=compare(study, Work(), methods=("mean", "osk")))
    table = next(block for block in blocks(study.but(picture=draw(study))) if isinstance(block, Table))
    assert study.contest.winner == "osk"
    assert [table.rows[row][0] for row in table.strong_rows] == [METHOD_NAMES["mean"]]
