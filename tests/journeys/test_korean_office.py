"""Awkward days at the office, in the Korean window."""

from datetime import date, datetime, timedelta

import docx
import openpyxl
import pytest
from PySide6.QtWidgets import QTabWidget

from wcdesk.controllers.catalogue import ANALYSES, FURTHER
from wcdesk.model.language import _
from wcdesk.model.project import Project
from wcdesk.model.settings import Assumptions, Settings, WhatIf
from wcdesk.views.charts.axes import day_at
from wcdesk.views.import_dialog import ImportDialog
from wcdesk.views.table import TableView


@pytest.fixture
def korean(desk):
    desk.window.switch_language("ko")
    desk.settle()
    return desk


@pytest.fixture
def quick(small_project):
    return small_project.but(settings=Settings(models=("ridge", "persistence")))


def dialog_of(desk):
    return next((found for found in desk.view.findChildren(ImportDialog) if found.isVisible()), None)


def week_of(path, heading, first, values):
    rows = (f"{first + timedelta(at)},{value}" for at, value in enumerate(values))
    path.write_text("\n".join([f"날짜,{heading}", *rows]), encoding="cp949")
    return path


def every_page(desk):
    """What each page of the study says, having opened all its tabs."""
    said = {}
    for name in (name for name in ANALYSES if ANALYSES[name].section != FURTHER):
        page = desk.go(name)
        said[name] = desk.text()
        for tabs in page.findChildren(QTabWidget):
            for at in reversed(range(tabs.count())):
                tabs.setCurrentIndex(at)
                desk.settle()
    return said


def test_next_weeks_rain_under_another_file_name_needs_no_questions(korean, tmp_path):
    korean.drop(week_of(tmp_path / "비.csv", "강수량(mm)", date(2024, 7, 1), [0, 0, 0, 1, 0, 0, 0]))
    korean.click(_("Import"), dialog_of(korean))
    korean.drop(week_of(tmp_path / "내려받기 (2).csv", "강수량(mm)", date(2024, 7, 8), [0] * 6 + [80]))
    assert dialog_of(korean) is None
    (gauge,) = korean.session.project.nodes
    assert (gauge.role, gauge.raw.on(date(2024, 7, 14))) == ("rain", 80)

    project = korean.session.project
    korean.load(project.but(nodes=(gauge, gauge.but(id="other", name="면사무소"))))
    korean.drop(week_of(tmp_path / "받은 자료.csv", "강수량(mm)", date(2024, 7, 15), [3] * 7))
    assert dialog_of(korean), "with two gauges the file could be either's"


def test_a_file_named_for_the_flow_offers_its_plants(korean, tmp_path):
    korean.drop(week_of(tmp_path / "방류량.csv", "가람(㎥/일)", date(2024, 7, 1), range(900, 907)))
    korean.click(_("Import"), dialog_of(korean))
    assert [(node.name, node.role) for node in korean.session.project.nodes] == [("가람", "discharge")]


@pytest.mark.parametrize("existing", [False, True])
def test_plants_on_one_form_are_all_offered_though_one_alone_says_effluent(korean, quick, tmp_path, existing):
    book = openpyxl.Workbook(write_only=True)
    titles = ["East Flows", "West Effluent Flows", "Bay WWTP Flows", "Hill Influent Flows"]
    for number, title in enumerate(titles, 1):
        sheet = book.create_sheet(title.split()[0])
        for row in [title], [], [], ["m3", *(datetime(2024, month, 1) for month in (1, 2, 3))]:
            sheet.append(row)
        for day in range(1, 29):
            sheet.append([day, *(10_000 * number + day * 17 % 29 + month for month in (1, 2, 3))])
    book.save(tmp_path / "plants.xlsx")
    korean.load(before := quick if existing else Project())
    korean.drop(tmp_path / "plants.xlsx")
    korean.click(_("Import"), dialog_of(korean))
    nodes, count = korean.session.project.nodes, len(before.nodes)
    assert nodes[:count] == before.nodes
    *plants, hill = nodes[count:]
    assert [(node.role, node.raw.on(date(2024, 2, 1))) for node in plants] == [
        ("discharge", value) for value in (10_019, 20_019, 30_019)
    ]
    assert (len(hill.raw.values), hill.others["influent"].raw.on(date(2024, 2, 1))) == (0, 40_019)


def test_run_after_a_weekly_run_compares_once(korean, quick):
    session = korean.session
    korean.load(quick.but(settings=quick.settings.but(as_of=date(2024, 5, 7))))
    korean.menu(_("Run"))
    session.edit("A week later", quick)
    korean.go("weekly")
    korean.click(_("Forecast this week"))
    assert session.results.nodes["north"].study.compared_to == date(2024, 5, 7)
    korean.go("forecast")
    korean.menu(_("Run"))
    compared = session.results.nodes
    assert compared["north"].study.compared_to == date(2024, 5, 14) and not session.stale
    korean.menu(_("Run"))
    assert session.results.nodes is compared


@pytest.mark.parametrize("day", [date(2031, 1, 1), date(2001, 1, 1)])
def test_a_forecast_date_far_from_the_data_is_explained(korean, studied, day):
    def choose(dialog):
        widgets = dialog.forms["general"].widgets
        widgets["latest"].click()
        dialog.edited.emit("as_of", day)
        dialog.accept()

    korean.load(studied)
    korean.answer(choose)
    korean.menu(_("Settings…"))
    assert korean.session.project.as_of == day
    every_page(korean)
    korean.menu(_("Run"))
    said = every_page(korean)
    assert all("자료 기간" in said[name] and "설정" in said[name] for name in said if name != "system")
    assert "회귀율은" not in said["balance"]


def test_a_supply_that_much_refers_to_is_deleted_and_brought_back(korean, quick):
    session = korean.session
    linked = quick.with_node(quick.node("north").but(supplies=("supply",), lags={"supply": 1}))
    korean.load(linked := linked.but(assumptions=Assumptions(what_if=WhatIf(supply="supply", factor=0.5))))
    korean.menu(_("Run"))
    page = korean.go("system")
    session.pick("supply")
    korean.settle()
    korean.answer(_("Delete"))
    korean.click(page.delete_button)
    every_page(korean)
    korean.menu(_("Run"))
    assert not session.stale and session.results.nodes["north"].study
    every_page(korean)
    session.undo_stack.undo()
    assert session.project == linked and "north" in session.stale
    every_page(korean)
    korean.menu(_("Run"))
    assert not session.stale and session.results.nodes["north"].study


def test_the_word_report_names_every_plant(korean, studied, tmp_path):
    korean.load(studied)
    korean.go("report")
    korean.choose(tmp_path / "보고서.docx")
    korean.click("Word…")
    tables = docx.Document(tmp_path / "보고서.docx").tables
    assert {"North", "South"} <= {row.cells[0].text for table in tables for row in table.rows}


@pytest.mark.parametrize("width", [1366, 1280])
@pytest.mark.parametrize(("name", "beside_days"), [("weekly", 6), ("comparison", 1)])
def test_all_seven_days_are_in_view(desk, studied, name, beside_days, width):
    desk.load(studied)
    desk.view.resize(width, 650)
    table = next(found for found in desk.go(name).findChildren(TableView) if found.isVisible())
    assert len(table.table.columns) == 7 + beside_days
    assert table.horizontalHeader().length() <= table.viewport().width()


def test_the_quality_chart_ends_with_the_record(desk, studied):
    desk.load(studied)
    page = desk.go("quality")
    desk.pick(next(text for text in map(desk.controller.name_of, desk.controller.choices) if "North" in text))
    page.queue.selectRow(0)
    assert [day_at(x) for x in page.chart.drawing.x_span] == [date(2024, 2, 15), date(2024, 5, 15)]
