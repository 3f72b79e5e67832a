from datetime import date

import numpy as np
import pypdfium2
from openpyxl import load_workbook
from PySide6.QtCore import QDate

from wcdesk.model.node import Event
from wcdesk.views.table import TableView


def pdf_pages(path):
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)]


def first_table(page):
    return page.document.widget().findChild(TableView).table


def test_the_monthly_page_is_two_clicks_away_even_before_a_run(desk, small_project, tmp_path):
    desk.load(small_project.but(office=small_project.office.but(approvers=["Director"])))
    page = desk.go("summary")
    desk.choose(tmp_path / "april.pdf")
    desk.click("Save this tab…")
    april = sum(small_project.node(key).raw.window(date(2024, 4, 1), 30).sum() for key in ("north", "south"))
    (text,) = pdf_pages(tmp_path / "april.pdf")
    assert abs(first_table(page).rows[0][1] - april) <= 1 and "Director" in text and "Simulated data" in text
    assert page.conclusion.text().startswith("Discharge, 2024-04") and "on last year" in text

    desk.select(page.options["period"].widgets["period"], "2023")
    page.tabs.turn_to("year")
    desk.settle()
    desk.choose(tmp_path / "year.xlsx")
    desk.click("Save this tab…")
    cells = [cell for sheet in load_workbook(tmp_path / "year.xlsx") for row in sheet.values for cell in row]
    assert round(small_project.node("south").raw.values[:31].sum()) in cells and "Jul (4), Oct (1)" in cells

    for tab, said in (("outlook", "Discharge in 2025"), ("extraneous", "per mm of rain: North")):
        page.tabs.turn_to(tab)
        desk.settle()
        assert said in page.conclusion.text()


def test_the_handover_sheet_holds_what_a_successor_needs(desk, studied, tmp_path):
    north = studied.project.node("north").but(events=[Event(day=date(2023, 6, 1), text="New meter")])
    north = north.but(raw=north.raw.with_values({date(2024, 4, 23): 41_000}))
    project = studied.project.with_node(north).but(
        office=studied.project.office.but(weekly_folder="D:/inbox")
    )
    desk.load(studied.but(project=project))
    desk.go("summary").tabs.turn_to("handover")
    desk.settle()
    desk.choose(tmp_path / "handover.pdf")
    desk.click("Save this tab…")
    text = "".join(pdf_pages(tmp_path / "handover.pdf"))
    for part in ("files in D:/inbox", "New meter", "Town gauge", "41,000"):
        assert part in text


def test_the_river_manager_gets_any_period(desk, studied):
    desk.load(studied)
    page = desk.go("balance")
    desk.select(page.form.widgets["period"], "Low-flow season, Dec 2023 to Mar 2024")
    assert "2023-12-01 ~ 2024-03-31" in page.conclusion.text()
    page.form.widgets["first"].setDate(QDate(2024, 3, 22))
    desk.settle()
    flows = [studied.project.node(key).raw.window(date(2024, 3, 22), 10) for key in ("north", "south")]
    assert np.isclose(first_table(page).rows[0][1], np.sum(flows) / 10 / 86_400)
