"""From a dropped file to a reopened project, by clicks and keys alone."""

from datetime import date

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from wcdesk.reports.document.blocks import Table, unfolded
from wcdesk.views.document import DocumentView
from wcdesk.views.import_dialog import ImportDialog

LEFT = Qt.MouseButton.LeftButton


def numbers_in_view(desk):
    documents = [found for found in desk.page.findChildren(DocumentView) if found.isVisible()]
    tables = [block for found in documents for block in unfolded(found.blocks) if isinstance(block, Table)]
    return {round(cell) for table in tables for row in table.rows for cell in row if isinstance(cell, float)}


def test_import_define_review_run_compare_forecast_save_reopen_undo(desk, small_project, tmp_path):
    headings = {"north": "북부 방류량(㎥/일)", "supply": "상수 공급량(㎥/일)", "rain": "강수량(mm)"}
    columns = {heading: small_project.node(key).raw.values for key, heading in headings.items()}
    pd.DataFrame(columns, pd.date_range("2023-01-01", periods=500, name="날짜")).to_excel(
        tmp_path / "일보.xlsx"
    )
    desk.drop(tmp_path / "일보.xlsx")
    desk.click("Import", desk.view.findChild(ImportDialog))
    session, page = desk.session, desk.page
    assert desk.window.page_name == "system"
    [plant] = session.project.included("discharge")

    QTest.mouseClick(page.diagram, LEFT, pos=page.diagram.place_of(plant.id).center())
    desk.settle()
    desk.type(page.form.widgets["capacity"], "9000")
    desk.click(desk.view.run_button)
    assert [link.lag for link in page.diagram.diagram.links] == ["2 d later"]

    page = desk.go("quality")
    row = [row[0] for row in page.queue.table.rows].index(date(2024, 4, 23))
    QTest.mouseClick(
        page.queue.viewport(), LEFT, pos=page.queue.visualRect(page.queue.model().index(row, 0)).center()
    )
    desk.click("Replace by an estimate")
    assert desk.go("comparison").stale_banner.isVisible()
    desk.keys("F5")
    assert not desk.page.stale_banner.isVisible() and desk.page.conclusion.text()

    desk.go("forecast")
    week = {round(day.value) for day in session.results.nodes[plant.id].study.scenarios["expected"].days}
    assert week <= numbers_in_view(desk) and all(3500 < value < 5000 for value in week)

    desk.choose(tmp_path / "군.json")
    desk.keys("Ctrl+S")
    desk.keys("Ctrl+Z")
    assert not session.project.node(plant.id).corrections and desk.page.stale_banner.isVisible()
    desk.answer("Don't save")
    desk.choose(tmp_path / "군.json")
    desk.keys("Ctrl+O")
    reopened = session.project.node(plant.id)
    assert (reopened.capacity, len(reopened.corrections), session.stale) == (9000, 1, set())
    desk.go("forecast")
    assert week <= numbers_in_view(desk) and not session.undo_stack.canUndo()


def test_the_examples_plants_appear_one_by_one_and_a_whole_run_leaves_its_bills_current(desk):
    desk.click("Open the example", wait=False)
    desk.until(lambda: desk.session.results.nodes)
    assert desk.session.computing.busy and desk.page.badge.isVisible()
    desk.keys("Shift+F5")
    assert 0 < len(desk.session.results.nodes) < len(desk.session.project.nodes)
    assert desk.session.stale == {node.id for node in desk.session.project.nodes} - set(
        desk.session.results.nodes
    )

    project = desk.session.project
    desk.session.edit("One model", project.but(settings=project.settings.but(models=("persistence",))))
    desk.keys("F5")
    assert desk.session.results.monthly and not desk.go("monthly").stale_banner.isVisible()
