import json

import numpy as np
import pytest
from pyproj import Geod, Transformer

from wcdesk.model.problem import Refusal
from wcdesk.storage.importing.records.boundary import read_boundary
from wcdesk.storage.importing.records.maps import read_stations, read_targets, read_terrain

ROWS = "A,127.0,37.5,1\nB,127.1,37.5,2\nC,127.0,37.6,3\n"


@pytest.fixture
def file(tmp_path):
    def write(text, name="table.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def read(path):
    (readings, *_), problems = read_stations(path)
    return readings, [problem.code for problem in problems]


@pytest.mark.parametrize("rows", [ROWS, "A,5.7,50.9,1\nB,5.9,51.0,2\n"])
def test_degrees_become_true_metres(file, rows):
    readings = read(file("지점명,경도,위도,수위\n" + rows))[0]
    (_, *one, _), (_, *other, _) = (line.split(",") for line in rows.split()[:2])
    true = Geod(ellps="WGS84").inv(*map(float, one + other))[2]
    assert np.hypot(*(readings.stations.xy[0] - readings.stations.xy[1])) == pytest.approx(true, rel=1e-3)


@pytest.mark.parametrize(("heading", "codes"), [("lat,lon", ["map-swapped"]), ("X,Y", [])])
def test_misnamed_degrees_give_the_same_stations(file, heading, codes):
    clean = read(file("station,lon,lat,level\n" + ROWS))[0]
    assert read(file(f"station,{heading},level\n" + ROWS)) == (clean, codes)


def test_two_stations_at_one_place_are_averaged(file):
    readings, codes = read(file("station,lon,lat,level\n" + ROWS + "D,127.0,37.5,6\nE,,,9\n"))
    assert readings.names == ("A / D", "B", "C") and list(readings.values[0]) == [3.5, 2, 3]
    assert codes == ["map-unplaced", "map-same-place"]


def test_a_position_written_once_serves_all_of_a_stations_days(file):
    text = "station,date,x,y,rain\nA,2024-07-01,1000,2000,5\nA,2024-07-02,,,7\nB,2024-07-02,3000,2000,\n"
    readings, codes = read(file(text))
    assert np.array_equal(readings.values, [[5, np.nan], [7, np.nan]], equal_nan=True)
    assert codes == ["map-blank-rain"]


def test_the_system_is_known_from_both_kinds_of_coordinates_or_else_must_be_chosen(file):
    x, y = Transformer.from_crs(4326, 5186, always_xy=True).transform([127.0, 127.1], [37.5, 37.6])
    text = f"x,y,lon,lat,level\n{x[0]},{y[0]},127.0,37.5,1\n{x[1]},{y[1]},127.1,37.6,2\n"
    readings, targets = read(file(text))[0], file("lon,lat\n127.1,37.6\n", "at.csv")
    assert read_targets(targets, readings)[0].xy[0] == pytest.approx([x[1], y[1]])
    with pytest.raises(Refusal, match="coordinate system is chosen"):
        read_targets(targets, readings.but(system=""))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a,b,level\n1,2,3\n", "No positions"),
        ("lon,lat,level\n200000,450000,3\n", "decimal degrees"),
        ("date,lon,lat,level\nsoon,127,37,3\n", "dates could not be read"),
        (
            "date,lon,lat,rain\n" + "".join(f"2024-07-01 0{h}:00,127,37,3\n" for h in range(6)),
            "many readings a day",
        ),
    ],
)
def test_unusable_tables_are_refused(file, text, words):
    with pytest.raises(Refusal, match=words):
        read_stations(file(text))


def test_terrain_must_cover_the_stations(file):
    readings = read(file("x,y,level\n0,1000,1\n5000,6000,2\n"))[0]
    grid = "".join(f"{x},{y},{x // 10}\n" for x in range(0, 6000, 1000) for y in range(0, 6000, 1000))
    assert len(read_terrain(file("x,y,elev\n" + grid), readings)[0]) == 36
    with pytest.raises(Refusal, match="does not cover"):
        read_terrain(file("x,y,elev\n900000,900000,5\n"), readings)


def test_a_boundary_in_named_metres_becomes_degrees(file):
    ring = [[200_000, 550_000], [210_000, 550_000], [210_000, 560_000], [200_000, 550_000]]
    document = {
        "crs": {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::5186"}},
        "features": [{"geometry": None}, {"geometry": {"type": "MultiPolygon", "coordinates": [[ring]]}}],
    }
    outline = read_boundary(file(json.dumps(document)))
    assert outline.in_degrees and (outline.x[0], outline.y[0]) == pytest.approx((127, 37.55), abs=0.01)


@pytest.mark.parametrize("text", ["", "[]", '{"type": "Point"}', '{"type": "Polygon", "coordinates": [[1]]}'])
def test_other_files_are_no_boundary(file, text):
    with pytest.raises(Refusal, match="not a GeoJSON"):
        read_boundary(file(text))
