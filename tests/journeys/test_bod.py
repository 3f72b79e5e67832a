from datetime import date, timedelta

import pandas as pd
import pytest
from PySide6.QtTest import QTest

from benchmarks.bod import plant
from wcdesk.reports.bod import appendix
from wcdesk.reports.document.blocks import Table, unfolded
from wcdesk.storage.project.project_file import load, save


def test_the_operator_types_todays_measurements_and_gets_an_estimate(desk, tmp_path):
    table = plant(60)[["BOD", "COD", "SS", "flow"]]
    table.index = pd.date_range(end=date.today() - timedelta(6), periods=60, name="date")
    table.to_csv(tmp_path / "lab.csv")
    page = desk.go("bod")
    desk.answer("Import")
    desk.drop(tmp_path / "lab.csv")
    assert "estimated BOD" in page.conclusion.text()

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
    assert f"estimated load is {30 * estimate:,.0f} kg/d" in page.conclusion.text()
    assert (
        "COD 400 is outside past experience" in desk.text()
        and "without these inputs: Influent SS" in desk.text()
    )
    desk.type(page.form.widgets["design_bod"], "150")
    assert "above the design value of 150" in desk.text()

    desk.click("Compare the methods")
    titles = [block.title for block in unfolded(appendix(desk.session.file)) if isinstance(block, Table)]
    assert "Methods compared: In time order, as in daily use" in titles and "Pearson correlation" in titles
    assert appendix(desk.session.file)[1].style == "conclusion"
    desk.choose(tmp_path / "estimates.csv")
    desk.menu("Every day's estimate as CSV…")
    assert pd.read_csv(tmp_path / "estimates.csv").estimate.iloc[-1] == pytest.approx(estimate)
    for name in ("project.json", "project.xlsx"):
        save(desk.session.file, tmp_path / name)
        assert len(appendix(load(tmp_path / name))) == len(appendix(desk.session.file))

    desk.type(page.form.widgets["lab_days"], "7")
    assert page.stale_banner.isVisible() and not appendix(desk.session.file)
