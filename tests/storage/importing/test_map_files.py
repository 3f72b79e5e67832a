import json
import zipfile
from datetime import date

import numpy as np
import pytest
import shapefile
from hypothesis import given
from hypothesis import strategies as st
from pyproj import CRS, Geod, Transformer

from wcdesk.analysis.maps.readings import mappable, readings_of, sites_of
from wcdesk.model.angles import degrees_of
from wcdesk.model.problem import Refusal
from wcdesk.model.project import Project
from wcdesk.storage.importing.records.arrival import import_files
from wcdesk.storage.importing.records.history import withdrawn
from wcdesk.storage.importing.records.map_layers import read_boundary, read_targets, read_terrain

ROWS = "A,127.0,37.5,1\nB,127.1,37.5,2\nC,127.0,37.6,3\n"
SPELLINGS = (
    *(
        "{}°{:02}′{:05.2f}″",
        "{}° {}' {:.2f}\"E",
        "N{}º{}’{:.2f}”",
        "{}˚{}'{:.2f}''",
        "동경 {}도 {}분 {:.2f}초",
    ),
    *("{}-{:02}-{:05.2f}", "{}:{}:{:.2f}", "{} {} {:.2f} N", "{}d{}m{:.2f}s", "{}.{:02}.{:05.2f}"),
)


@pytest.fixture
def file(tmp_path):
    def write(text, name="table.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def imported(*paths, project=None, **answers):
    return import_files(project or Project(), paths, expected="stations", answers=answers, creating=True)


def read(*paths, **answers):
    done = imported(*paths, **answers)
    readings, problems = readings_of(done.project, mappable(done.project)[0])
    return readings, [problem.code for problem in (*done.problems, *problems)]


@pytest.mark.parametrize("rows", [ROWS, "A,5.7,50.9,1\nB,5.9,51.0,2\n"])
def test_degrees_become_true_metres(file, rows):
    readings = read(file("지점명,경도,위도,수위\n" + rows))[0]
    (_, *one, _), (_, *other, _) = (line.split(",") for line in rows.split()[:2])
    true = Geod(ellps="WGS84").inv(*map(float, one + other))[2]
    assert np.hypot(*(readings.stations.xy[0] - readings.stations.xy[1])) == pytest.approx(true, rel=1e-3)


@pytest.mark.parametrize(("heading", "codes"), [("lat,lon", ["map-swapped"]), ("X,Y", []), ("Y,X", [])])
def test_misnamed_degrees_give_the_same_stations(file, heading, codes):
    clean = read(file("station,lon,lat,level\n" + ROWS))[0]
    readings, found = read(file(f"station,{heading},level\n" + ROWS))
    assert readings.stations == clean.stations and found == codes


@given(st.sampled_from(SPELLINGS), st.integers(0, 179), st.integers(0, 59), st.integers(0, 5999))
def test_degrees_minutes_and_seconds_in_any_spelling(spelling, degrees, minutes, hundredths):
    text = spelling.format(degrees, minutes, hundredths / 100)
    assert degrees_of(text) == pytest.approx(degrees + minutes / 60 + hundredths / 360_000)


def test_sides_decimal_minutes_and_what_is_no_angle():
    assert [degrees_of(text) for text in ("33°30′S", "W 70 15", "-0°30'", "127°1.5'")] == [
        -33.5,
        -70.25,
        -0.5,
        127.025,
    ]
    assert np.isnan([degrees_of(text) for text in ("", "미상", "127°75′", "127.5°30′", "2024-07-01")]).all()


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("경도,위도", "127°01′12″,37도 33분 0초"),
        ("경도,위도", "127:01:12,37:33:00"),
        ("경도,위도", "1270112,373300"),
        ("경도(도),경도(분),경도(초),위도(도),위도(분),위도(초)", "127,1,12,37,33,0"),
        ("경도(도분초),위도(도분초)", "127-01-12,37-33-00"),
    ],
)
def test_a_table_in_degrees_minutes_and_seconds(file, heading, cells):
    project = imported(file(f"지점명,{heading},농도\n가,{cells},3\n")).project
    assert (project.maps.sites["가"].x, project.maps.sites["가"].y) == pytest.approx((127.02, 37.55))
    assert project.maps.surveys == {"농도": {"가": 3}}


def survey(file, system, longitude, latitude, north_first):
    xy = Transformer.from_crs(4326, system, always_xy=True).transform(
        longitude + np.array([0, 0.1, -0.1, 0.05]), latitude + np.array([0, 0.05, 0.1, -0.1])
    )
    rows = [f"{x},{y},1" for x, y in zip(*(xy[::-1] if north_first else xy), strict=True)]
    return file("\n".join(["X좌표,Y좌표,농도", *rows])), np.transpose(xy)


@pytest.mark.parametrize("north_first", [False, True])
@pytest.mark.parametrize(
    ("system", "place"),
    [(5181, (127, 37.55)), (5186, (127, 37.55)), (5179, (128.6, 35.9)), (5187, (128.9, 37.6))],
)
def test_the_axes_are_told_by_where_the_stations_fall(file, system, place, north_first):
    path, xy = survey(file, system, *place, north_first)
    stations = read(path, system=f"EPSG:{system}")[0].stations
    assert stations.xy == pytest.approx(xy) and stations.system == f"EPSG:{system}"
    assert read_targets(path, stations, dated=False)[0].xy == pytest.approx(xy)


def test_axes_that_fit_both_ways_are_asked_about(file):
    path, xy = survey(file, 5181, 126.85, 35.4, north_first=True)
    with pytest.raises(Refusal, match=r"126\.9°E 35\.4°N if X is north"):
        read(path, system="EPSG:5181")
    assert read(path, system="EPSG:5181", x_is="north")[0].stations.xy == pytest.approx(xy)


@pytest.mark.parametrize("heading", ["농도", "질산성질소", "As", "value"])
def test_wells_below_detection_are_kept(file, heading):
    cells = ("불검출", "N.D.", "<0.5", "ND", "4", "불검출")
    rows = [f"{127 + at / 100},37.5,{cell}" for at, cell in enumerate(cells)]
    assert list(read(file("\n".join([f"경도,위도,{heading}", *rows])))[0].values[0]) == [0, 0, 0.25, 0, 4, 0]


def test_two_stations_at_one_place_are_averaged_and_namesakes_are_kept_apart(file):
    readings, codes = read(
        file("Station name,lon,lat,level\n" + ROWS + "D,127.0,37.5,6\nE,,,9\nC,127.1,37.6,7\n")
    )
    assert readings.names == ("A / D", "B", "C (127, 37.6)", "C (127.1, 37.6)")
    assert list(readings.values[0]) == [3.5, 2, 3, 7] and codes == ["map-no-site", "map-same-place"]


@pytest.mark.parametrize(("name", "wander"), [("{well}", 1e-5), ("sample {well}{day}", 0)])
def test_a_well_stays_one_station_from_visit_to_visit(file, name, wander):
    rows = [
        f"{name.format(well=well, day=day)},2024-0{day}-15,{127 + well / 10 + day * wander},37,{well + day}"
        for well in (1, 2)
        for day in (1, 4, 7)
    ]
    readings = read(file("\n".join(["id,date,lon,lat,level", *rows])))[0]
    assert readings.values.tolist() == [[2, 3], [5, 6], [8, 9]]


def test_a_list_of_plants_places_them_and_leaves_their_logs_alone(file):
    listed = file("처리장명,경도,위도,시설용량(㎥/일)\n가온,127,37,500\n나래,127.1,37,900\n", "list.csv")
    days = "".join(
        f"{plant},2024-07-0{day},{400 + day}\n" for plant in ("가온", "나래") for day in range(1, 9)
    )
    project = import_files(
        Project(), [listed, file("처리장명,일자,방류량(㎥/일)\n" + days)], creating=True
    ).project
    assert [node.role for node in project.nodes] == ["discharge"] * 2
    assert [site.x for site in sites_of(project, project.nodes).values()] == [127, 127.1]


def test_another_survey_numbered_alike_does_not_move_the_first(file):
    first = file("station,lon,lat,level\n" + ROWS, "wells.csv")
    second = file("station,lon,lat,zinc\n" + ROWS.replace("127.", "128."), "soil.csv")
    project = imported(first, second).project
    assert readings_of(project, "level")[0].stations == read(first)[0].stations
    assert readings_of(project, "zinc")[0].stations == read(second)[0].stations


def test_a_later_file_adds_its_days_and_needs_no_positions(file):
    july = "station,date,x,y,rain\nA,2024-07-01,1000,2000,5\nA,2024-07-02,,,7\nB,2024-07-02,3000,2000,-99\n"
    august = "station,date,rain\nA,2024-08-01,1\nB,2024-08-01,2\nA,2024-07-02,8\n"
    project = import_files(imported(file(july)).project, [file(august, "august.csv")]).project
    readings = readings_of(project, "rain")[0]
    assert [(node.name, node.role) for node in project.nodes] == [("A", "station"), ("B", "station")]
    assert readings.days == (date(2024, 7, 1), date(2024, 7, 2), date(2024, 8, 1))
    assert np.array_equal(readings.values, [[5, np.nan], [8, np.nan], [1, 2]], equal_nan=True)


def test_a_withdrawn_file_takes_its_stations_and_positions_along(file):
    first = imported(file("station,date,lon,lat,no2\nA,2024-07-01,127,37,5\n")).project
    later = "station,date,lon,lat,no2\nA,2024-07-01,127.001,37,6\nB,2024-07-02,127.1,37,7\n"
    undone = withdrawn(imported(file(later, "later.csv"), project=first).project, 2)
    assert (undone.nodes, undone.maps) == (first.nodes, first.maps)


def test_monthly_rain_is_no_daily_rain_and_an_average_is_no_station(file):
    rows = [
        f"2024-0{month},{name},127,{lat},90" for name, lat in (("가", 37), ("평균", 36)) for month in (6, 7)
    ]
    text = "\n".join(["년월,지점명,경도,위도,강수량(mm)", *rows])
    project = imported(file(text)).project
    assert mappable(project) == ["강수량(mm)"] and [node.name for node in project.nodes] == ["가"]


def test_hourly_rain_is_summed(file):
    hours = np.datetime64("2024-07-01T01") + np.arange(48)
    rows = "".join(f"A,{hour}:00,127,37,0.5\n".replace("T", " ") for hour in hours)
    readings = read(file("station,date,lon,lat,rain\n" + rows))[0]
    assert readings.days[0] == date(2024, 7, 1) and readings.values.tolist() == [[12], [12]]


@pytest.mark.parametrize("named", [True, False])
def test_the_weather_services_list_places_its_gauges_where_they_stand_now(file, named):
    listed = (
        "\n지점,시작일,종료일,지점명,지점주소,관리관서,위도,경도,노장해발고도(m),기압계(관측장비지상높이(m))\n"
        "108,2010-08-16,,서울,종로구,수도권(119),37.5714,126.9658,85.67,86\n"
        "108,1907-10-01,2010-08-15,서울,종로구,수도권(119),37.4,126.8,85.5,\n"
        "112,1904-08-29,,인천,중구,수도권(119),37.4777,126.6249,68.99,\n"
        "119,1964-01-01,2019-07-23,수원,권선구,수도권(119),37.2723,126.9853,34.8,\n"
        "119,2019-07-24,,수원,권선구,수도권(119),37.2575,126.983,39.81,\n"
        "184,1923-05-01,,제주,건입동,제주(184),33.5141,126.5297,20.79,\n"
    )
    gauges = {108: "서울,", 112: "인천,", 119: "수원,"}
    rows = [
        f"{n},{name * named}2024-07-0{day},{n - 100 + day}" for n, name in gauges.items() for day in (1, 2, 3)
    ]
    daily = "\n".join([f"지점,{'지점명,' * named}일시,일강수량(mm)", *rows])
    project = imported(file(daily, "OBS_ASOS_DD.csv"), file(listed, "META.csv")).project
    readings = readings_of(project, "rain")[0]
    assert len(project.nodes) == 3 and mappable(project) == ["rain"]
    assert list(readings.values[0]) == [9, 13, 20] and list(readings.stations.elevation) == [
        85.67,
        68.99,
        39.81,
    ]


def test_the_system_is_known_from_both_kinds_of_coordinates_or_else_must_be_chosen(file):
    x, y = Transformer.from_crs(4326, 5186, always_xy=True).transform([127.0, 127.1], [37.5, 37.6])
    text = f"x,y,lon,lat,level\n{y[0]},{x[0]},127.0,37.5,1\n{y[1]},{x[1]},127.1,37.6,2\n"
    stations, targets = read(file(text))[0].stations, file("lon,lat\n127.1,37.6\n", "at.csv")
    assert read_targets(targets, stations, False)[0].xy[0] == pytest.approx([x[1], y[1]])
    with pytest.raises(Refusal, match="Choose the stations' coordinate system"):
        read_targets(targets, stations.but(system=""), False)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a,b,level\n1,2,3\n", "No positions"),
        ("lon,lat,level\n200000,450000,3\n", "must be degrees"),
        ("date,lon,lat,level\nsoon,127,37,3\n", "dates could not be read"),
    ],
)
def test_unusable_tables_are_refused(file, text, words):
    with pytest.raises(Refusal, match=words):
        imported(file(text))


def test_terrain_must_cover_the_stations(file):
    stations = read(file("x,y,level\n0,1000,1\n5000,6000,2\n"))[0].stations
    grid = "".join(f"{x},{y},{x // 10}\n" for x in range(0, 6000, 1000) for y in range(0, 6000, 1000))
    assert len(read_terrain(file("x,y,elev\n" + grid), stations)[0]) == 36
    with pytest.raises(Refusal, match="does not cover"):
        read_terrain(file("x,y,elev\n900000,900000,5\n"), stations)


def test_a_boundary_in_named_metres_becomes_degrees(file, tmp_path):
    ring = [[200_000, 550_000], [210_000, 560_000], [210_000, 550_000], [200_000, 550_000]]
    document = {
        "crs": {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::5186"}},
        "features": [{"geometry": None}, {"geometry": {"type": "MultiPolygon", "coordinates": [[ring]]}}],
    }
    with shapefile.Writer(tmp_path / "군") as writer:
        writer.field("name", "C")
        writer.poly([ring])
        writer.record("county")
    file(CRS(5186).to_wkt("WKT1_ESRI"), "군.prj")
    with zipfile.ZipFile(tmp_path / "county.zip", "w") as archive:
        for part in tmp_path.glob("군.*"):
            archive.write(part, part.name)
    for path in (file(json.dumps(document), "county.geojson"), tmp_path / "군.shp", tmp_path / "county.zip"):
        outline = read_boundary(path)
        assert outline.in_degrees and (outline.x[0], outline.y[0]) == pytest.approx((127, 37.5496), abs=1e-3)


@pytest.mark.parametrize("name", ["a.json", "a.shp", "a.zip"])
@pytest.mark.parametrize("text", ["", "[]", '{"type": "Point"}', '{"type": "Polygon", "coordinates": [[1]]}'])
def test_other_files_are_no_boundary(file, text, name):
    with pytest.raises(Refusal, match="not a GeoJSON"):
        read_boundary(file(text, name))


WELLS = ["가곡", "나성", "다압", "라온", "마산"]
WELL_LIST = "지점명,경도,위도\n" + "".join(f"{name},127.{at},37.{at % 2}\n" for at, name in enumerate(WELLS))


@pytest.mark.parametrize("list_first", [True, False])
@pytest.mark.parametrize(
    ("name", "title", "heading", "key"),
    [
        ("질산성질소 2024-07.csv", "", "{}", "질산성질소"),
        ("a.csv", "", "{} 수위(m)", "수위 (m)"),
        ("a.csv", "지하수 수위\n(단위: m)\n", "{}", "지하수 수위 (m)"),
        ("rain.csv", "", "{}", "rain"),
        ("a.csv", "일강수량(mm)\n", "{}", "rain"),
    ],
)
def test_a_column_for_each_station(file, name, title, heading, key, list_first):
    def days(first):
        lines = [
            f"2024-07-{day:02}," + ",".join(str(day + at) for at in range(5)) for day in (first, first + 1)
        ]
        return file(title + "\n".join([",".join(["일자", *map(heading.format, WELLS)]), *lines]), name)

    files = [file(WELL_LIST, "list.csv"), days(1)]
    project = imported(*(files if list_first else files[::-1])).project
    project = import_files(project, [days(3)]).project
    readings = readings_of(project, key)[0]
    assert mappable(project) == [key] and readings.names == tuple(WELLS)
    assert readings.values.tolist() == [[day + at for at in range(5)] for day in range(1, 5)]


def test_one_stations_pollutants_are_not_stations(file):
    project = imported(
        file("날짜,SO2,CO,O3,NO2,PM10\n2024-07-01,1,2,3,4,5\n2024-07-02,2,3,4,5,6", "중구.csv")
    ).project
    assert {key for node in project.nodes for key in node.others} == {"SO2", "CO", "O3", "NO2", "PM10"}


@pytest.mark.parametrize("time", ["2024-07-0{} {:02}:00", "2024-07-0{},{}"])
def test_hourly_rain_beside_positions_gives_the_weather_services_days(file, time):
    wet = {(1, 5): 2.5, (2, 0): 19.5, (2, 1): 1}
    hours = [(day, hour) for day in (1, 2, 3, 4) for hour in range(24)]
    lines = [f"108,127,37.5,{time.format(*at)},{wet.get(at, '')}" for at in hours]
    heading = f"지점,경도,위도,{'일자,시간' if ',' in time else '일시'},강수량(mm)"
    readings = read(file("\n".join([heading, *lines])))[0]
    assert readings.days[0] == date(2024, 7, 1) and readings.values.ravel().tolist() == [22, 1, 0]


def test_a_code_for_no_reading_is_not_mapped(file):
    readings, codes = read(file("지점명,경도,위도,수위\n" + ROWS + "D,127.2,37.6,-9999\n"))
    assert readings.values.tolist() == [[1, 2, 3]] and "no-reading" in codes


def test_a_shapefile_that_was_cut_short_gives_no_half_boundary(tmp_path):
    with shapefile.Writer(shp=(path := tmp_path / "county.shp").open("wb")) as writer:
        for west in (126, 127):
            writer.poly([[(west, 37), (west, 38), (west + 1, 38), (west, 37)]])
    writer.shp.close()
    assert np.nanmax(read_boundary(path).x) == 128
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(Refusal, match="shapefile"):
        read_boundary(path)


def test_plants_that_bear_the_stations_names_are_not_those_stations(file):
    table = "일자," + ",".join(WELLS) + "\n2024-07-01,1,2,3,4,\n2024-07-02,2,3,4,5,"
    project = imported(file(WELL_LIST, "list.csv"), file(table, "수위.csv")).project
    project = import_files(project, [file("일별 방류량(㎥/일)\n" + table, "월보.csv")], creating=True).project
    assert mappable(project) == ["수위"] and len(project.holding("discharge")) == 4
