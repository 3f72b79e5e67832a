from datetime import date

import pandas as pd
import pytest

from wcdesk.model.node import Correction
from wcdesk.reports.monthly import appendix
from wcdesk.storage.project.project_file import load, save


def test_an_officer_completes_small_plants_for_the_water_balance(desk, tmp_path):
    lines = ["시설명,연도," + ",".join(f"{month}월" for month in range(1, 13))]
    lines += ["가람,2023" + ",300" * 12, "나래,2022" + ",600" * 12, "나래,2023" + ",600" * 10 + ",-1,"]
    (tmp_path / "small.csv").write_text("\n".join(lines), "cp949")
    page = desk.go("monthly")
    desk.drop(tmp_path / "small.csv")
    assert "2 month(s) were estimated" in desk.text() and "나래 2023-11" in desk.text()
    assert desk.session.project.monthly.small_plants([]) is None

    desk.click("This site is a sewage plant")
    assert desk.session.project.monthly.small_plants([]).names == ("나래",)
    desk.select(page.form.widgets["site"], "가람")
    assert "Yearly totals of 가람" in desk.text()
    desk.click("All sites are sewage plants")
    for name in ("county.json", "county.xlsx"):
        save(desk.session.file, tmp_path / name)
        plants = load(tmp_path / name).project.monthly.small_plants([])
        assert plants.discharge[date(2023, 12, 1)] == pytest.approx(900, rel=0.02)
    desk.choose(tmp_path / "months.csv")
    desk.menu("All months as CSV…")
    assert pd.read_csv(tmp_path / "months.csv").estimated.sum() == 2


def test_the_daily_records_give_an_outlook_that_goes_stale_with_them(desk, small_project):
    desk.load(small_project)
    desk.go("monthly")
    desk.click("Use the daily records")
    study = desk.session.project.monthly
    assert study.records.names == ("Hill works", "North", "South") and study.result.sheet.years.max() == 2025
    assert appendix(desk.session.project)

    north = small_project.node("north")
    typed = Correction(day=date(2024, 1, 5), kind="typed", old=None, new=9000)
    desk.session.edit("Type", desk.session.project.with_node(north.but(corrections=[typed])))
    desk.settle()
    assert "Out of date" in desk.text() and appendix(desk.session.project) == []
    desk.keys("F5")
    assert "Out of date" not in desk.text() and desk.session.project.monthly.records != study.records
