from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import pearsonr

from benchmarks.maps import network
from wcdesk.analysis.maps import periods, rain, trees
from wcdesk.analysis.maps.geography import transformed
from wcdesk.analysis.maps.mapping import MapJob, compare, draw, draw_project, estimate_at
from wcdesk.analysis.maps.readings import Readings
from wcdesk.analysis.maps.renewal import renewed
from wcdesk.analysis.work import Work
from wcdesk.model.node import Node, Record
from wcdesk.model.problem import Refusal
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.results import Results
from wcdesk.model.series import DailySeries
from wcdesk.model.studies.maps import (
    DEGREES,
    METHOD_NAMES,
    STATION_ID,
    CrossValidation,
    MapSettings,
    MapStudy,
    Places,
    Site,
)
from wcdesk.reports.document.blocks import Details, Row, Table, unfolded
from wcdesk.reports.maps.charts import chance_above
from wcdesk.reports.maps.document import appendix, blocks

SQUARE = np.array([[-1, 1, 1, -1, -1, np.nan], [-1, -1, 1, 1, -1, np.nan]])
MIDDLE = np.array([[1_020_000], [1_820_000]])


def readings_of(stations, days, quantity="level", seed=0, **changes):
    table = network(stations, days, seed)
    first = table[:stations]
    readings = Readings(
        quantity=quantity,
        names=tuple(first.station),
        stations=Places(x=first.x, y=first.y, elevation=np.full(stations, np.nan), system="EPSG:5179"),
        days=tuple(table.date.dt.date.unique()),
        values=table[quantity].to_numpy().reshape(days, stations),
    )
    return replace(readings, **changes)


def job_of(readings, targets=None, outline=None, **chosen):
    return MapJob(readings, MapSettings(**{"day": readings.days[-1]} | chosen), outline, targets=targets)


def stations_project(days):
    table = network(8, 3)[: 8 * days]
    sites = {row.station: Site(x=row.x, y=row.y, system="EPSG:5179") for row in table[:8].itertuples()}
    records = {
        name: Record(raw=DailySeries(start=date(2023, 1, 1), values=own.level))
        for name, own in table.groupby("station")
    }
    nodes = [
        Node(id=STATION_ID + name, name=name, role="station", others={"level": record})
        for name, record in records.items()
    ]
    return Project(
        nodes=nodes,
        maps=MapStudy(sites=sites, settings=MapSettings(since=date(2023, 1, 1), day=date(2023, 1, 3))),
    )


def test_a_run_redraws_a_map_whose_stations_have_new_readings():
    drawn = draw_project(stations_project(2), Work(), "osk")
    compared = CrossValidation(validations=[drawn.validation], winner="prsk")
    results = Results(map=drawn, map_methods=compared)
    assert renewed(ProjectFile(project=stations_project(2), results=results), Work()) == {}
    file = ProjectFile(project=stations_project(3), results=results)
    assert "out of date" in appendix(file)[0].text
    file = file.but(results=results.but(**renewed(file, Work())))
    assert file.results.map.values == pytest.approx(
        network(8, 3).groupby("station")["level"].mean().to_numpy()
    )
    assert "8 stations" in appendix(file)[0].text
    assert not any(isinstance(block, Table) for block in unfolded(appendix(file)))  # No outdated scores.
    assert file.results.map_methods.winner == "prsk"
    assert renewed(ProjectFile(project=file.project), Work()) == {}


def only(readings, rows):
    stations = readings.stations.only(rows)
    return replace(readings, names=readings.names[rows], stations=stations, values=readings.values[:, rows])


@pytest.mark.parametrize("method", list(METHOD_NAMES)[1:])
def test_every_method_beats_the_mean_at_unseen_sites_and_knows_its_error(method):
    every = readings_of(160, 5)
    known, unseen = only(every, slice(60)), only(every, slice(60, None))
    found = estimate_at(job_of(known, unseen.stations, method=method))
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
    job = job_of(readings_of(30, 6, values=values))
    assert compare(job, Work(), methods=[method]).validations[0].rmse > 0.9 * values[-1].std()


def test_the_forest_that_leaves_a_station_out_never_saw_it():
    features, station = np.random.default_rng(2).random((40, 2)), np.arange(40) % 20
    trend = trees.forest(features, np.where(station == 3, 100.0, 0), station)
    assert not trend.without(3).any() and trend.at(features)[3] > 1


def test_elevation_is_used_only_when_the_targets_have_it():
    every = readings_of(80, 1)
    heights = np.random.default_rng(3).random(80) * 1000
    every = replace(every, stations=every.stations.but(elevation=heights), values=every.values + heights / 20)
    known, unseen = only(every, slice(50)), only(every, slice(50, None))
    misses = []
    for places in (unseen.stations, unseen.stations.but(elevation=np.full(30, np.nan))):
        job = job_of(known, places)
        winner = compare(job, Work(), ["osk", "prsk"]).winner
        misses.append((estimate_at(job, winner).estimate - unseen.values[0]).std())
    assert misses[0] < 0.3 * misses[1]


def test_a_map_uses_no_later_day():
    readings, day = readings_of(20, 10), date(2023, 1, 7)
    changed = replace(readings, values=readings.values * np.where(np.arange(10) > 6, 3, 1)[:, None])
    one, other = (draw(job_of(version, method="ostk", day=day)) for version in (readings, changed))
    assert one.grid == other.grid


def test_a_dry_day_is_zero_everywhere():
    job = job_of(readings_of(20, 6, "rain", values=np.zeros((6, 20))))
    found = draw(job)
    assert not found.grid.estimate.any() and not found.grid.sd.any()
    conclusion, chart = blocks(found, compare(job, Work()))
    assert "Rainfall (mm) is 0 at all 20 stations" in conclusion.text and chart.map


def test_a_day_without_a_pattern_is_nearly_the_plain_mean():
    values = np.random.default_rng(0).normal(50, 7, (1, 60))
    grid = draw(job_of(readings_of(60, 1, values=values))).grid
    assert grid.estimate.std() < 0.3 * values.std()
    assert grid.estimate.mean() == pytest.approx(values.mean(), abs=0.5)
    assert grid.sd == pytest.approx(values.std(ddof=1), rel=0.15)


def test_rain_is_never_negative():
    readings = readings_of(25, 1, "rain")
    readings = replace(readings, values=np.maximum(readings.stations.x - 1_025_000, 0)[None] / 300)
    plain, floored = (
        draw(job_of(replace(readings, never_negative=on), method="prsk")) for on in (False, True)
    )
    assert plain.grid.estimate.min() < 0 == floored.grid.estimate.min()


def test_too_few_stations_or_days_are_refused():
    for job, code in (
        (job_of(readings_of(4, 1)), "map-few-stations"),
        (job_of(readings_of(8, 1), method="rfsk"), "map-few-for-trend"),
        (job_of(readings_of(20, 2), method="ostk"), "map-few-days"),
    ):
        with pytest.raises(Refusal) as refused:
            draw(job)
        assert refused.value.problem.code == code


def test_the_boundary_cuts_the_grid_and_keeps_its_hole():
    found = draw(job_of(readings_of(20, 1), outline=np.hstack([SQUARE * 10_000, SQUARE * 5000]) + MIDDLE))
    reach = np.maximum(np.abs(found.grid.x - 1_020_000), np.abs(found.grid.y - 1_820_000)[:, None])
    assert np.array_equal(found.grid.inside, (reach > 5000) & (reach < 10_000))


def test_stations_outside_the_boundary_help_but_are_not_scored():
    readings = readings_of(40, 1)
    whole, cut = (
        job_of(readings, outline=o, method="osk").fit().validation for o in (None, SQUARE * 12e3 + MIDDLE)
    )
    inside = np.abs(readings.stations.xy - MIDDLE.T).max(axis=1) < 12_000
    assert 5 <= cut.stations == inside.sum() < 40
    assert cut.rmse == pytest.approx(np.sqrt(np.mean(whole.errors[inside] ** 2)))


def test_local_correlations_average_to_pearsons():
    readings = readings_of(20, 2)
    local = periods.local_correlation(readings, readings.days[1])
    assert local.mean() == pytest.approx(pearsonr(*readings.values).statistic)


def test_the_map_opens_on_the_wettest_recent_day_that_most_gauges_reported():
    values = np.zeros((200, 10))
    values[[20, 150, 160, 170]] = np.outer([90, 30, 12, 50], np.linspace(1, 2, 10))
    values[170, 5:] = np.nan
    readings = readings_of(10, 200, "rain", values=values)
    assert periods.telling_day(readings) == readings.days[150]
    values[100:] = 0
    assert periods.telling_day(readings) == readings.days[20]


def test_a_periods_rain_is_summed_and_a_missed_storm_is_not_taken_as_dry():
    values = np.ones((30, 6))
    values[10], values[10, 0], values[5:15, 1] = 100, np.nan, np.nan
    readings = readings_of(6, 30, "rain", values=values)
    totals, problems = periods.over_period(readings, readings.days[0], readings.days[19])
    assert np.array_equal(totals.values, [[119, np.nan, 119, 119, 119, 119]], equal_nan=True)
    assert [found.details for found in problems] == [{"filled": "1", "dropped": "1"}]


def test_a_periods_mean_allows_for_a_missed_day_but_keeps_a_survey_that_went_round_the_county():
    missed = np.add.outer([0.0, 0, 30], np.full(10, 5))
    missed[2, 0] = np.nan
    campaign = np.where(np.arange(10) // 5 == np.arange(3)[:, None], np.arange(10.0), np.nan)
    for values, means in ((missed, np.full(10, 15)), (campaign, np.arange(10))):
        readings = readings_of(10, 3, values=values)
        assert periods.over_period(readings, readings.days[0], readings.days[2])[0].values[
            0
        ] == pytest.approx(means)


def test_the_chance_of_passing_a_limit():
    chances = chance_above(np.array([10, 8.04, 10, 11]), np.array([3, 1, 0, 0]), 10)
    assert chances == pytest.approx([50, 2.5, 0, 100], abs=0.01)


@settings(max_examples=6)
@given(cut=st.integers(1, 249), seed=st.integers(0, 99))
def test_a_plants_rain_uses_no_later_day(cut, seed):
    readings = readings_of(9, 250, "rain", seed)
    gaps = np.random.default_rng(seed).random((250, 9)) < 0.1
    readings, place = (
        replace(readings, values=np.where(gaps, np.nan, readings.values)),
        np.array([[1.02e6, 1.82e6]]),
    )
    earlier = replace(readings, days=readings.days[:cut], values=readings.values[:cut])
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
    places = list(zip(*transformed(readings.stations.xy.T, "EPSG:5179", DEGREES), strict=True))
    gauges = [
        Node(name=name, role="rain", location=place, raw=DailySeries(start=readings.days[0], values=values))
        for name, place, values in zip(readings.names, places, readings.values.T, strict=True)
    ]
    plants = [
        Node(id=name, name=name, role="discharge", location=place)
        for name, place in {"here": places[0], "nowhere": None, "afar": (126.5, 33.4)}.items()
    ]
    project, problems = rain.with_kriged_rain(Project(nodes=(*gauges, *plants)), plants)
    assert [problem.code for problem in problems] == ["map-no-position", "map-far-plant"]
    kriged = project.rain_of(project.node("here")).raw.values
    assert kriged == pytest.approx(readings.values[:, 0], rel=0.05, abs=0.3)
    tomorrow = readings.days[-1] + timedelta(1)
    project = project.with_node(gauges[1].but(raw=gauges[1].raw.with_values({tomorrow: 12.5})))
    renewed = rain.with_rain_renewed(project)[0]
    assert len(renewed.nodes) == 8 and renewed.rain_of(renewed.node("here")).raw.on(tomorrow) == 12.5


def test_the_report_marks_the_mapped_method_and_sets_the_others_side_by_side_in_one_scale():
    job = job_of(readings_of(30, 6), method="mean")
    compared = compare(job, Work(), methods=("mean", "osk", "prsk", "ostk"))
    shown = blocks(draw(job), compared)
    table = next(block for block in shown if isinstance(block, Table))
    assert [table.rows[row][0] for row in table.strong_rows] == [METHOD_NAMES["mean"]]
    rows = [
        row.charts for row in next(b for b in shown if isinstance(b, Details)).blocks if isinstance(row, Row)
    ]
    assert [[chart.title.split()[0] for chart in row] for row in rows] == [["OSK", "PRSK"], ["OSTK"]]
    assert len({tuple(chart.layers[0].levels) for row in rows for chart in row}) == 1
