from datetime import date

import pandas as pd
import pytest

from wcdesk.analysis.monthly.study import small_plants
from wcdesk.model.node import Correction
from wcdesk.reports.monthly.page import appendix
from wcdesk.storage.project.project_file import load, save
from wcdesk.views.import_dialog import ImportDialog

END = date(2024, 1, 1)


def test_an_officer_completes_small_plants_for_the_water_balance(desk, tmp_path):
    lines = ["시설명,연도," + ",".join(f"{month}월" for month in range(1, 13))]
    lines += ["가람,2023" + ",365" * 12, "나래,2022" + ",730" * 12, "나래,2023" + ",730" * 10 + ",-1,"]
    (tmp_path / "small.csv").write_text("\n".join(lines), "cp949")
    page = desk.go("monthly")
    desk.drop(tmp_path / "small.csv")
    desk.click("Import", desk.view.findChild(ImportDialog))
    assert "2 month(s) were estimated" in desk.text() and "나래 2023-11" in desk.text()
    assert small_plants(desk.session.file, END) is None

    desk.click("This site is a sewage plant")
    assert small_plants(desk.session.file, END).names == ["나래"]
    desk.select(page.form.widgets["site"], "가람")
    assert "Yearly totals of 가람" in desk.text()
    desk.click("All sites are sewage plants")
    for name in ("county.json", "county.xlsx"):
        save(desk.session.file, tmp_path / name)
        assert small_plants(load(tmp_path / name), END).discharge == pytest.approx(36, rel=0.01)
    desk.choose(tmp_path / "months.csv")
    desk.menu("All months as CSV…")
    assert pd.read_csv(tmp_path / "months.csv").estimated.sum() == 2


def test_the_daily_records_give_an_outlook_that_goes_stale_with_them(desk, small_project):
    desk.load(small_project)
    desk.go("monthly")
    desk.keys("F5")
    result = desk.session.results.monthly["points"]
    assert result.names == ("Hill works", "North", "South") and result.years.shape == (3, 3, 3)
    assert appendix(desk.session.file)

    north = small_project.node("north")
    typed = Correction(day=date(2024, 1, 5), kind="typed", old=None, new=9000)
    desk.session.edit("Type", desk.session.project.with_node(north.but(corrections=[typed])))
    desk.settle()
    assert "Out of date" in desk.text() and appendix(desk.session.file) == []
    desk.keys("F5")
    assert "Out of date" not in desk.text()
    assert desk.session.results.monthly["points"].volumes[1, 12] > result.volumes[1, 12]
