from datetime import date

import numpy as np
import pandas as pd
import pytest

from wcdesk.model.node import Node
from wcdesk.model.project import Project
from wcdesk.model.series import DailySeries
from wcdesk.reports.document.blocks import Chart, Points, Table
from wcdesk.reports.meters.filling import appendix
from wcdesk.storage.project.project_file import load, save


def test_an_officer_fills_a_gap_feeds_a_point_and_takes_it_back(desk, tmp_path):
    truth = 10 + 4 * np.sin(np.arange(240) * np.pi / 12)
    usage = pd.DataFrame(
        {"North": truth, "South": 2 * truth}, pd.date_range("2024-03-04", periods=240, freq="h")
    )
    usage.iloc[50:55, 1] = np.nan
    usage.rename_axis("time").to_csv(tmp_path / "usage.csv")
    record = DailySeries(start=date(2024, 3, 4), values=[480, 480, np.nan, *[480] * 7])
    nodes = [Node(id=name, name=name, role="discharge", raw=record) for name in ("North", "South")]
    desk.load(Project(nodes=nodes))
    page = desk.go("meters")
    desk.drop(tmp_path / "usage.csv")
    assert "5 missing hour(s) were filled at 1 of 2" in desk.text()
    chart = next(block for block in page.document.blocks if isinstance(block, Chart))
    marks = next(layer for layer in chart.layers if isinstance(layer, Points))
    assert marks.y == pytest.approx(2 * truth[50:55], abs=0.3)

    (tmp_path / "groups.csv").write_text("meter,group\nNorth,town\nSouth,town\n", "utf-8")
    (tmp_path / "air.csv").write_text("date,temp\n2024-03-04,5\n2024-03-05,9\n2024-03-06,7\n", "utf-8")
    for entry, name in (("Groups of meters…", "groups.csv"), ("Temperatures…", "air.csv")):
        desk.choose(tmp_path / name)
        desk.menu(entry)
    assert desk.session.project.meters.groups["South"] == "town"
    assert "temperature" in desk.session.project.meters.current.likeness["South"].weather

    desk.click("Add to its daily record")
    (added,) = desk.session.project.node("South").corrections
    assert (added.day, added.kind, added.new) == (date(2024, 3, 6), "estimate", pytest.approx(480, abs=1))
    desk.choose(tmp_path / "filled.csv")
    desk.menu("All hours as CSV…")
    assert (pd.read_csv(tmp_path / "filled.csv").method != "measured").sum() == 5
    for name in ("county.json", "county.xlsx"):
        save(desk.session.file, tmp_path / name)
        assert appendix(load(tmp_path / name).project)[0].text.startswith("Hours filled: 5")

    desk.click("Remove the fills")
    assert desk.session.project.nodes == tuple(nodes) and desk.session.project.meters.result is None
    desk.keys("Ctrl+Z")
    assert desk.session.project.node("South").corrections == (added,)

    desk.select(page.form.widgets["meter"], "North")
    desk.select(desk.controller.feed_form.widgets["node"], "South")
    desk.click("Add to its daily record")
    assert "North reads 0.5 times South" in desk.text()

    desk.select(page.form.widgets["method"], "Straight line")
    assert "Out of date" in desk.text() and appendix(desk.session.project) == []
    desk.keys("F5")
    assert desk.session.project.meters.current.fills["South"].method == "line"


def test_the_comparison_is_shown_and_without_pytorch_says_how_to_get_it(desk, tmp_path, monkeypatch):
    monkeypatch.setattr("wcdesk.analysis.stats.neural.available", lambda: False)
    usage = 10 + 4 * np.sin(np.arange(240) * np.pi / 12) + np.random.default_rng(0).random(240)
    times = pd.date_range("2024-03-04", periods=240, freq="h", name="time")
    pd.DataFrame({"North": usage}, times).to_csv(tmp_path / "usage.csv")
    desk.go("meters")
    desk.drop(tmp_path / "usage.csv")
    desk.click("Compare all methods")
    assert "Methods by gap length" in desk.text() and ".[neural]" in desk.text()


def test_many_meters_are_found_by_name_and_listed_worst_first(desk, tmp_path, monkeypatch):
    monkeypatch.setattr("wcdesk.controllers.pages.analysis.MAX_LISTED", 5)
    monkeypatch.setattr("wcdesk.reports.meters.filling.MAX_ROWS", 11)
    times = pd.date_range("2024-03-04", periods=96, freq="h", name="time")
    usage = pd.DataFrame(1 + np.random.default_rng(0).random((96, 14)), times).add_prefix("shop")
    usage.iloc[10:, 4:] = usage.iloc[50, 2] = np.nan
    usage.to_csv(tmp_path / "usage.csv")
    page = desk.go("meters")
    desk.drop(tmp_path / "usage.csv")
    table = next(block for block in page.document.blocks if isinstance(block, Table))
    assert [row[0] for row in table.rows] == [f"shop{index}" for index in (2, *range(4, 14))]
    assert "The first 11 of 14" in desk.text() and "Further warnings, not shown here: 2" in desk.text()

    desk.type(page.form.widgets["meter"], "shop99")
    assert "Nothing is named shop99" in desk.text()
    desk.type(page.form.widgets["meter"], "shop1")
    assert "Nothing is named" not in desk.text()
    assert next(block for block in page.document.blocks if isinstance(block, Chart)).title == "shop1"

    desk.click("Remove the fills")
    assert not page.export_button.isEnabled()
