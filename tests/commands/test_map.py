import numpy as np
import pandas as pd
import pytest
from pyproj import CRS

from benchmarks.maps import network
from wcdesk.model.project import ProjectFile
from wcdesk.storage.project.project_file import load, save


def test_map_answers_each_point_on_its_own_date_in_order(wcdesk, tmp_path):
    table = network(20, 6)
    table.to_csv(tmp_path / "stations.csv", index=False)
    points = table.iloc[[110, 3, 47, 101]]
    points[["x", "y", "date"]].to_csv(tmp_path / "at.csv", index=False)
    words = "map", tmp_path / "stations.csv", "--value", "level", "--at", tmp_path / "at.csv"
    assert wcdesk(*words, "--method", "osk", "--variogram", 1, 20, 9000, "--out", tmp_path).exit_code == 0
    found = pd.read_csv(tmp_path / "estimates.csv")
    assert list(found.columns[:4]) == ["x", "y", "estimate", "sd"]
    assert found[["x", "y", "estimate"]].to_numpy() == pytest.approx(points[["x", "y", "level"]].to_numpy())


def test_map_refuses_too_few_stations(wcdesk, tmp_path):
    network(3, 1).to_csv(tmp_path / "stations.csv", index=False)
    done = wcdesk("map", tmp_path / "stations.csv", "--value", "level", "--method", "osk", "--out", tmp_path)
    assert done.exit_code == 2 and "Only 3 stations" in done.stderr


def test_a_project_gathers_its_files_and_maps_their_total_for_a_gis(wcdesk, tmp_path):
    table = network(12, 4).assign(rain=lambda table: (table.y - 1_790_000) / 1000)
    save(ProjectFile(), project := tmp_path / "county.json")
    table[:12][["station", "x", "y"]].to_csv(tmp_path / "list.csv", index=False)
    table[:24][["station", "date", "x", "y", "rain"]].to_csv(tmp_path / "first.csv", index=False)
    (tmp_path / "inbox").mkdir()
    table[24:][["station", "date", "rain"]].to_csv(tmp_path / "inbox" / "second.csv", index=False)
    files = tmp_path / "first.csv", tmp_path / "list.csv", tmp_path / "inbox"
    options = "--system", "EPSG:5179", "--since", "2023-01-01", "--limit", 120, "--method", "prsk"
    done = wcdesk("map", project, *files, *options, "--out", tmp_path)
    assert done.exit_code == 0 and len(load(project).project.nodes) == 12
    found = pd.read_csv(tmp_path / "estimates.csv")
    assert found.estimate.to_numpy() == pytest.approx(4 * (found.y - 1_790_000) / 1000, abs=0.01)
    assert set(found.chance[found.estimate > 121]) == {1} and set(found.chance[found.estimate < 119]) == {0}
    lines = (tmp_path / "estimate.asc").read_text(encoding="ascii").splitlines()
    head, cells = {key: float(value) for key, value in map(str.split, lines[:6])}, np.loadtxt(lines[6:])
    top = head["yllcorner"] + (head["nrows"] - 0.5) * head["cellsize"]
    assert cells.shape == (head["nrows"], head["ncols"])
    assert cells[0] == pytest.approx(4 * (top - 1_790_000) / 1000, abs=0.01)
    assert CRS((tmp_path / "estimate.prj").read_text(encoding="ascii")).to_epsg() == 5179


def test_axes_that_fit_both_ways_stop_the_map_until_they_are_named(wcdesk, tmp_path):
    table = network(8, 1)[["x", "y", "level"]] - [830_000, 1_590_000, 0]
    table.to_csv(wells := tmp_path / "wells.csv", index=False)
    words = "map", wells, "--at", wells, "--system", "EPSG:5181", "--method", "osk", "--out", tmp_path
    refused = wcdesk(*words)
    assert refused.exit_code == 2 and "--x-is" in refused.stderr
    assert wcdesk(*words, "--x-is", "north").exit_code == 0
    found = pd.read_csv(tmp_path / "estimates.csv")
    assert found[["y", "x", "estimate"]].to_numpy() == pytest.approx(table.to_numpy())
