from datetime import date

import pandas as pd
import pytest

from benchmarks.monthly import ledger
from wcdesk.analysis.monthly.study import small_plants
from wcdesk.model.node import Correction
from wcdesk.reports.document.blocks import Table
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
    assert "Months estimated: 2." in desk.text() and "나래 2023-11" in desk.text()
    assert small_plants(desk.session.file, END) is None

    desk.select(page.form.widgets["site"], "나래")
    assert "Yearly totals of 나래" in desk.text()
    desk.select(page.form.widgets["role"], "Sewage plant")
    assert small_plants(desk.session.file, END).names == ["나래"]
    desk.select(page.form.widgets["site"], "Totals only")
    desk.select(page.form.widgets["role"], "Sewage plant")
    for name in ("county.json", "county.xlsx"):
        save(desk.session.file, tmp_path / name)
        assert small_plants(load(tmp_path / name), END).discharge == pytest.approx(36, rel=0.01)
    desk.choose(tmp_path / "months.csv")
    desk.menu("All months as CSV…")
    assert pd.read_csv(tmp_path / "months.csv").estimated.sum() == 2


def test_a_ledger_gives_totals_and_revenue_water_and_a_later_file_adds_to_it(desk, small_project, tmp_path):
    rows = ledger(60, 4, two_monthly=0)
    rows[rows.고지년월 < "2024-01"].to_csv(tmp_path / "요금 2023.csv", index=False, encoding="cp949")
    rows[rows.고지년월 == "2024-01"].to_csv(tmp_path / "요금 2024-01.csv", index=False, encoding="cp949")
    desk.load(small_project)
    page = desk.go("monthly")
    desk.drop(tmp_path / "요금 2023.csv")
    desk.click("Import", desk.view.findChild(ImportDialog))
    assert (
        "Total for 2023" in desk.text() and "over 12 month(s)" in desk.text() and "21-0000" not in desk.text()
    )

    desk.choose(tmp_path / "revenue.csv")
    desk.menu("Revenue water as CSV…")
    year = pd.read_csv(tmp_path / "revenue.csv").query("year == 2023").iloc[-1]
    assert year.supplied == pytest.approx(small_project.node("supply").raw.values[:365].sum())
    assert year.billed == pytest.approx(rows[rows.고지년월.str[:4] == "2023"]["사용량(㎥)"].sum(), rel=0.03)

    desk.drop(tmp_path / "요금 2024-01.csv")
    assert "Total for 2024" in desk.text() and "Out of date" not in desk.text()
    desk.select(page.form.widgets["year"], "2022")
    desk.click("Test on known months")
    assert "2022 by type" in desk.text() and "Accuracy on months of 2023" in desk.text()
    assert (
        next(block for block in appendix(desk.session.file) if isinstance(block, Table)).title
        == "Totals by year"
    )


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
