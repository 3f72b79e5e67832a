from datetime import date

import numpy as np
import pandas as pd
import pytest

from wcdesk.model.node import Node
from wcdesk.model.project import Project
from wcdesk.model.series import DailySeries
from wcdesk.model.studies.meters import MeterStudy
from wcdesk.reports.document.blocks import Chart, Points, Table
from wcdesk.reports.meters.alerts import new_alerts
from wcdesk.reports.meters.appendix import appendix
from wcdesk.storage.project.project_file import load, save
from wcdesk.views.import_dialog import ImportDialog


def bring(desk, path, view="Meter gaps"):
    page = desk.go("meters")
    desk.drop(path)
    assert confirm(desk) == [0]
    desk.select(page.form.widgets["view"], view)
    return page


def confirm(desk):
    dialog = next(found for found in desk.view.findChildren(ImportDialog) if found.isVisible())
    listed = dialog.series.selected_rows()
    desk.click("Import", dialog)
    return listed


def shown(page, kind):
    return next(block for block in page.document.blocks if isinstance(block, kind))


def test_an_officer_finds_a_leak_marks_it_and_reads_the_volumes(desk, tmp_path):
    times = pd.date_range("2024-03-01", "2024-04-01", freq="h")
    usage = np.tile(np.where((times.hour > 7) & (times.hour < 18), 0.05, 0), (3, 1))
    usage[1:, times > "2024-03-22"] += [[0.02], [0.1]]
    pd.concat(
        pd.DataFrame({"수용가번호": name, "업종": "가정용", "검침일시": times, "지침": own.cumsum().round(2)})
        for name, own in zip("가나다", usage, strict=True)
    ).to_csv(tmp_path / "원격검침.csv", index=False)
    desk.load(Project(meters=MeterStudy(method="usual")))
    page = bring(desk, tmp_path / "원격검침.csv", "Leaks and faults")
    assert "Suspected leaks: 2, about 2.88 ㎥ a day" in desk.text()
    assert shown(page, Chart).title == "다: Suspected leak" and len(new_alerts(desk.session.file)) == 2

    desk.select(page.form.widgets["state"], "Repaired")
    assert [(row[0], row[-1]) for row in shown(page, Table).rows] == [("나", "New"), ("다", "Repaired")]
    assert "Out of date" not in desk.text()
    save(desk.session.file, tmp_path / "county.json")
    assert [line[:17] for line in new_alerts(load(tmp_path / "county.json"))] == ["나: Suspected leak"]
    desk.choose(tmp_path / "alerts.csv")
    desk.menu("Leaks and faults as CSV…")
    assert pd.read_csv(tmp_path / "alerts.csv").state.tolist() == ["new", "repaired"]

    desk.select(page.form.widgets["view"], "Usage totals")
    assert shown(page, Table).rows[0][:4] == ["2024-03", 31, 3, pytest.approx(usage.sum())]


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
    page = bring(desk, tmp_path / "usage.csv")
    assert "5 missing hour(s) were filled at 1 of 2" in desk.text()
    chart = shown(page, Chart)
    marks = next(layer for layer in chart.layers if isinstance(layer, Points))
    assert marks.y == pytest.approx(2 * truth[50:55], abs=0.3)

    (tmp_path / "groups.csv").write_text("meter,group\nNorth,town\nSouth,town\n", "utf-8")
    (tmp_path / "air.csv").write_text("date,temp\n2024-03-04,5\n2024-03-05,9\n2024-03-06,7\n", "utf-8")
    for entry, name in (("Groups of meters…", "groups.csv"), ("Temperatures…", "air.csv")):
        desk.choose(tmp_path / name)
        desk.menu(entry)
        confirm(desk)
    assert desk.session.project.meters.groups["South"] == "town"
    assert "temperature" in desk.session.results.meters.likeness["South"].weather

    desk.click("Add to its daily record")
    (added,) = desk.session.project.node("South").corrections
    assert (added.day, added.kind, added.new) == (date(2024, 3, 6), "estimate", pytest.approx(480, abs=1))
    desk.choose(tmp_path / "filled.csv")
    desk.menu("All hours as CSV…")
    assert (pd.read_csv(tmp_path / "filled.csv").method != "measured").sum() == 5
    for name in ("county.json", "county.xlsx"):
        save(desk.session.file, tmp_path / name)
        assert "Hours filled: 5" in str(appendix(load(tmp_path / name)))

    desk.click("Remove the added days")
    assert desk.session.project.nodes == tuple(nodes)
    desk.keys("Ctrl+Z")
    assert desk.session.project.node("South").corrections == (added,)

    desk.select(page.form.widgets["meter"], "North")
    desk.select(desk.controller.feed_form.widgets["node"], "South")
    desk.click("Add to its daily record")
    assert "North reads 0.5 times South" in desk.text()

    desk.select(page.form.widgets["method"], "Straight line")
    assert "Out of date" in desk.text() and appendix(desk.session.file) == []
    desk.keys("F5")
    assert desk.session.results.meters.gaps[0].method == "line"


def test_the_comparison_is_shown_and_without_pytorch_says_how_to_get_it(desk, tmp_path, monkeypatch):
    monkeypatch.setattr("wcdesk.analysis.stats.neural.available", lambda: False)
    usage = 10 + 4 * np.sin(np.arange(240) * np.pi / 12) + np.random.default_rng(0).random(240)
    times = pd.date_range("2024-03-04", periods=240, freq="h", name="time")
    pd.DataFrame({"North": usage}, times).to_csv(tmp_path / "usage.csv")
    bring(desk, tmp_path / "usage.csv")
    desk.click("Compare all methods")
    assert "Methods by gap length" in desk.text() and ".[neural]" in desk.text()


def test_many_meters_are_found_by_name_and_listed_worst_first(desk, tmp_path, monkeypatch):
    monkeypatch.setattr("wcdesk.controllers.pages.analysis.MAX_LISTED", 5)
    monkeypatch.setattr("wcdesk.controllers.pages.meters.MAX_ROWS", 2)
    times = pd.date_range("2024-03-04", periods=96, freq="h", name="time")
    usage = pd.DataFrame(1 + np.random.default_rng(0).random((96, 14)), times).add_prefix("shop")
    usage.iloc[10:-5, 4:] = usage.iloc[50, 1] = usage.iloc[50:53, 2] = usage.iloc[50:52, 3] = np.nan
    usage.to_csv(tmp_path / "usage.csv")
    page = bring(desk, tmp_path / "usage.csv")
    table = shown(page, Table)
    assert [row[0] for row in table.rows] == ["shop2", "shop3"]
    assert "The first 2 of 3" in desk.text() and "Further warnings, not shown here: 2" in desk.text()

    desk.type(page.form.widgets["meter"], "shop99")
    assert "Nothing is named shop99" in desk.text()
    desk.type(page.form.widgets["meter"], "shop1")
    assert "Nothing is named" not in desk.text()
    assert shown(page, Chart).title == "shop1"
