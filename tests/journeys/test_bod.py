from datetime import date, timedelta

import pandas as pd
import pytest
from hwpx import HwpxDocument
from PySide6.QtTest import QTest

from benchmarks.bod import plant, project_of
from wcdesk.reports.bod.alerts import alerts
from wcdesk.reports.bod.plants import appendix
from wcdesk.reports.document.blocks import Table, unfolded
from wcdesk.storage.project.project_file import load, save


def titles(file):
    return [block.title for block in unfolded(appendix(file)) if isinstance(block, Table)]


def turn_to(desk, tab):
    desk.page.tabs.turn_to(tab)
    desk.settle()


def test_the_operator_types_todays_measurements_and_gets_an_estimate(desk, tmp_path):
    table = plant(60)[["BOD", "COD", "SS", "flow"]]
    table.index = pd.date_range(end=date.today() - timedelta(6), periods=60, name="date")
    table.to_csv(tmp_path / "lab.csv")
    page = desk.go("bod")
    desk.answer("Import")
    desk.drop(tmp_path / "lab.csv")
    desk.until(lambda: not desk.answers)
    desk.settle()
    assert "estimated BOD" in page.conclusion.text() and "% less than" in desk.text()

    def type_in(dialog):
        for name, text in {"influent_cod": "high", "influent": "30,000"}.items():
            QTest.keyClicks(dialog.form.widgets[name], text)
            dialog.form.widgets[name].editingFinished.emit()
        desk.click(dialog.save_button, wait=False)
        assert dialog.isVisible() and "COD" in dialog.error.text()
        dialog.form.widgets["influent_cod"].selectAll()
        QTest.keyClicks(dialog.form.widgets["influent_cod"], "400\r")

    desk.answer(type_in)
    desk.click("Type measurements…")
    estimate = desk.session.results.bod_estimates[desk.controller.node.id].estimate.on(date.today())
    assert estimate > table.BOD.quantile(0.9)
    assert f"Estimated load {30 * estimate:,.0f} kg/d" in page.conclusion.text()
    assert "COD 400 is outside its range so far" in desk.text() and "inputs: Influent SS" in desk.text()
    desk.type(page.form.widgets["design_load"], "3000")
    assert "Chance of passing the design load: 99%" in page.conclusion.text()

    turn_to(desk, "comparison")
    desk.click("Compare the methods")
    assert {"Explained variance: Principal components", "Pearson correlation"} < set(
        titles(desk.session.file)
    )
    desk.choose(tmp_path / "estimates.csv")
    desk.menu("Every day's estimate as CSV…")
    assert pd.read_csv(tmp_path / "estimates.csv").estimate.iloc[-1] == pytest.approx(estimate)
    for name in ("project.json", "project.xlsx"):
        save(desk.session.file, tmp_path / name)
        assert titles(load(tmp_path / name)) == titles(desk.session.file)

    turn_to(desk, "estimates")
    desk.select(page.form.widgets["method"], "Fixed BOD/COD ratio")
    assert page.stale_banner.isVisible() and "The latest days" not in titles(desk.session.file)
    desk.click("Run again")
    assert "Method: Fixed BOD/COD ratio" in desk.text()


def test_limits_are_entered_once_and_any_run_of_the_study_renews_the_estimates(desk, tmp_path):
    project = project_of(plant(60)[["BOD", "COD"]].assign(effluent_tp=1.7))
    desk.load(project.with_node(project.nodes[0].but(id="other", name="Other")))
    page = desk.go("bod")
    turn_to(desk, "effluent")
    desk.type(page.form.widgets["limit:effluent_tp"], "2")
    assert "near one: Effluent T-P on 30 days, up to 1.7 mg/L" in page.conclusion.text()
    desk.click("Copy to plants without limits")
    turn_to(desk, "plants")
    assert len(alerts(desk.session.file)) == 2 and "Other: Near the effluent limit" in desk.text()
    desk.choose(tmp_path / "plants.hwpx")
    desk.menu("Results as PDF, HWPX, Word or Excel…")
    assert "Other: Near the effluent limit" in HwpxDocument.open(tmp_path / "plants.hwpx").text.plain()
    desk.session.run_study(weekly=True)
    desk.settle()
    assert titles(desk.session.file).count("The latest days") == 2
