import json
from datetime import date

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from benchmarks.maps import network
from wcdesk.analysis.maps.geography import transformed
from wcdesk.model.node import Node
from wcdesk.model.project import Project
from wcdesk.model.series import DailySeries
from wcdesk.reports.maps.document import appendix
from wcdesk.storage.project.project_file import load, save
from wcdesk.views.charts.chart import ChartView
from wcdesk.views.import_dialog import ImportDialog


def test_gauges_become_a_map_and_a_plants_rain(desk, small_project, tmp_path):
    table = network(12, 8, seed=1).assign(rain=lambda table: table.level)
    table["경도"], table["위도"] = transformed(table[["x", "y"]].to_numpy().T, "EPSG:5179", "EPSG:4326")
    table.loc[table.date == "2023-01-05", "rain"] += 40
    table.drop(columns=["x", "y", "level"]).to_csv(tmp_path / "gauges.csv", index=False)
    east, north = table["경도"].mean(), table["위도"].mean()
    ring = [[east - 0.1, north - 0.1], [east + 0.1, north - 0.1], [east, north + 0.1]]
    outline = json.dumps({"type": "Polygon", "coordinates": [ring]})
    (tmp_path / "county.geojson").write_text(outline, encoding="utf-8")
    desk.load(small_project)
    page = desk.go("maps")

    def place(dialog):
        box = dialog.form.widgets["north"]
        QTest.keyClicks(box, "200000, 450000\r")
        assert dialog.isVisible() and "North" in dialog.error.text()
        box.selectAll()
        QTest.keyClicks(box, f"{north}, {east}")
        box.editingFinished.emit()
        picture = dialog.findChild(ChartView)
        desk.until(lambda: picture.chart.layers, 20)
        assert picture.chart.layers[0].names == ["North"]
        desk.click("Save the positions", dialog, wait=False)

    desk.answer(place)
    desk.click("Positions…")
    assert desk.session.project.node("north").location == (east, north)
    desk.drop(tmp_path / "gauges.csv")
    desk.click("Import", desk.view.findChild(ImportDialog))
    assert "2023-01-05 (Thu): From 12 stations, Rainfall (mm)" in page.conclusion.text()

    desk.drop(tmp_path / "county.geojson")
    QTest.keyClick(desk.controller.dates.slider, Qt.Key.Key_Left)
    desk.until(lambda: "2023-01-04" in page.conclusion.text())
    desk.settle()
    desk.choose(tmp_path / "grid.csv", tmp_path / "map.png")
    desk.menu("Grid as CSV…")
    desk.menu("Picture of the estimate…")
    grid = pd.read_csv(tmp_path / "grid.csv")
    assert grid.estimate.min() >= 0 and (grid.lon - east).abs().max() <= 0.1
    assert set(grid.date) == {"2023-01-04"} and not QImage(str(tmp_path / "map.png")).isNull()
    for name in ("project.json", "project.xlsx"):
        save(desk.session.file, tmp_path / name)
        assert "from 12 stations" in appendix(load(tmp_path / name))[0].text

    desk.type(page.form.widgets["limit"], "1")
    assert "Above 1: 12 of 12 stations, and about 100%" in desk.text() and not page.stale_banner.isVisible()
    desk.click(page.form.widgets["period"])
    assert "2022-12-29 (Thu) ~ 2023-01-04 (Wed): From 12 stations, Rainfall, total" in page.conclusion.text()
    totals = table[table.date <= "2023-01-04"].groupby("station").rain.sum()
    assert sorted(desk.session.results.map.values) == pytest.approx(sorted(totals))

    before = desk.session.project
    desk.controller.rain_menu.aboutToShow.emit()
    desk.menu("Every plant")
    project = desk.session.project
    gauge = project.rain_of(project.node("north"))
    assert (gauge.name, gauge.raw.start, len(gauge.raw)) == ("North (kriged rain)", date(2023, 1, 1), 8)
    assert "South: It has no position" in desk.text()
    desk.keys("Ctrl+Z")
    assert desk.session.project == before

    desk.select(page.form.widgets["shape"], "Gaussian")
    (only,) = appendix(desk.session.file)
    assert page.stale_banner.isVisible() and "out of date" in only.text


def test_the_projects_own_gauges_are_mapped_over_an_elevation_grid(desk, tmp_path):
    """Rain grows eastwards, and so does the ground."""
    places = [(127 + 0.1 * (index % 4), 37 + 0.1 * (index // 4)) for index in range(12)]
    gauges = [
        Node(name=str(at), role="rain", location=at, raw=DailySeries(values=[0, 100 * (at[0] - 126.9)]))
        for at in places
    ]
    desk.load(Project(nodes=gauges))
    page = desk.go("maps")
    desk.keys("F5")
    assert "From 12 stations" in page.conclusion.text()
    rows = [f"{127 + east / 50},{37 + north / 50},{east * 20}" for east in range(16) for north in range(11)]
    (tmp_path / "ground.csv").write_text("\n".join(["lon,lat,elev", *rows]), encoding="utf-8")
    desk.choose(tmp_path / "ground.csv")
    desk.menu("Elevation grid…")
    found = desk.session.results.map
    middle = found.grid.estimate[len(found.grid.y) // 2]
    assert len(desk.session.project.maps.terrain) == 176 and not found.problems
    assert middle[10] < 15 and middle[-10] > 35
