from datetime import date
from itertools import combinations

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from wcdesk.model.node import Node
from wcdesk.model.series import DailySeries
from wcdesk.model.settings import Assumptions, WhatIf

LEFT = Qt.MouseButton.LeftButton


def click_card(desk, key):
    diagram = desk.page.diagram
    diagram.setFocus()
    QTest.mouseClick(diagram, LEFT, pos=diagram.place_of(key).center())
    desk.settle()


def drag(desk, start, end):
    diagram = desk.page.diagram
    QTest.mousePress(diagram, LEFT, pos=start)
    desk.settle()
    QTest.mouseMove(diagram, end)
    QTest.mouseRelease(diagram, LEFT, pos=end)
    desk.settle()


def test_cards_show_the_record_and_links_show_the_planted_lag(desk, studied):
    desk.load(studied)
    page = desk.go("system")
    south = studied.project.node("south").raw.values
    assert page.diagram.cards["south"].lines == (f"Mean {south.mean():,.0f} ㎥/d", "2023-01-01 ~ 2024-05-14")
    assert {link.plant: link.lag for link in page.diagram.diagram.links}["south"] == "2 d later"
    assert not page.diagram.cards["north"].gauged
    desk.load(studied.project.but(settings=studied.project.settings.but(gauged_years=1, gauged_flow=3000)))
    assert [key for key, card in page.diagram.cards.items() if card.gauged] == ["supply", "north"]


def test_the_form_edits_a_point_and_undo_takes_it_back(desk, studied):
    desk.load(studied)
    page = desk.go("system")
    click_card(desk, "north")
    desk.keys("F2")
    assert page.form.widgets["name"].hasFocus()
    desk.type(page.form.widgets["name"], "<b>북부</b>")
    desk.type(page.form.widgets["name"], "South")
    assert page.diagram.cards["north"].name == page.form.widgets["name"].text() == "<b>북부</b>"
    for typed in ("9,500", "many", "-1"):
        desk.type(page.form.widgets["capacity"], typed)
        assert desk.session.project.node("north").capacity == 9500
    assert not desk.session.stale
    desk.keys("Ctrl+Z")
    desk.keys("Ctrl+Z")
    assert desk.session.project == studied.project and not desk.session.modified
    desk.keys("Ctrl+Y")
    assert page.diagram.cards["north"].name == "<b>북부</b>"

    click_card(desk, "supply")
    desk.type(page.form.widgets["supply_share"], "35")
    page.form.widgets["notes"].setFocus()
    QTest.keyClicks(page.form.widgets["notes"], "shared")
    click_card(desk, "south")
    desk.click(page.form.widgets["included"])
    project = desk.session.project
    assert (project.node("supply").supply_share, project.node("supply").notes) == (0.35, "shared")
    assert not project.node("south").included and project.node("south").notes == ""


def test_drag_link_and_arrange(desk, small_project):
    desk.load(small_project)
    page = desk.go("system")
    diagram, before = page.diagram, page.diagram.cards["north"]
    start = diagram.place_of("north").center()
    drag(desk, start, start - QPoint(40, 30))
    x, y = desk.session.project.node("north").position
    assert x < before.x - 20 and y < before.y - 20
    desk.click("Arrange")
    assert diagram.cards["north"] == before

    south = diagram.place_of("south")
    QTest.mouseClick(diagram, LEFT, pos=QPoint(south.left() - 30, south.center().y()))
    diagram.setFocus()
    desk.keys("Del")
    assert desk.session.project.node("south").supplies == ()
    supply = diagram.place_of("supply")
    drag(desk, QPoint(supply.right(), supply.center().y()), south.center())
    assert desk.session.project == small_project


def test_add_and_delete_by_keyboard(desk, small_project):
    linked = small_project.with_node(
        small_project.node("north").but(supplies=("supply",), lags={"supply": 1})
    )
    desk.load(linked.but(assumptions=Assumptions(what_if=WhatIf(supply="supply", factor=0))))
    page = desk.go("system")
    desk.menu("Discharge point")
    assert "Discharge point 1: no data yet" in desk.text()
    page.diagram.setFocus()
    desk.keys("Left")
    assert desk.session.node_id != desk.session.project.nodes[-1].id
    click_card(desk, "supply")
    desk.answer("Delete")
    desk.keys("Del")
    project = desk.session.project
    assert "supply" not in page.diagram.cards and project.assumptions.what_if is None
    assert (project.node("north").supplies, project.node("north").lags) == ((), {})


def test_the_timeline_marks_the_common_period(desk, small_project):
    late = DailySeries(start=date(2024, 5, 5), values=np.ones(30))
    desk.load(small_project.with_node(Node(name="Late", role="discharge", raw=late)))
    page = desk.go("system")
    page.tabs.setCurrentIndex(1)
    desk.settle()
    assert "2024-05-05 ~ 2024-05-14" in page.conclusion.text()
    common, records = page.timeline.chart.layers[:2]
    assert common.x[common.values[0] == 0].tolist() == [date(2024, 5, day) for day in range(5, 15)]
    assert records.x[records.y == 4].tolist() == [date(2024, 5, 5), date(2024, 6, 3)]


def test_a_hundred_small_plants_fold_into_groups_that_open(desk, small_project):
    small = [
        Node(
            id=f"s{at}",
            name=f"Village {at}",
            role="discharge",
            group=f"Town {at % 3}",
            raw=DailySeries(values=[at]),
        )
        for at in range(100)
    ]
    desk.load(small_project.but(nodes=(*small_project.nodes, *small)))
    page = desk.go("system")
    assert len(page.diagram.cards) == 7
    click_card(desk, "discharge/Town 1")
    assert {key for key, card in page.diagram.cards.items() if card.inside} == {
        f"s{at}" for at in range(1, 100, 3)
    }
    places = [page.diagram.place_of(key) for key in page.diagram.cards]
    assert not any(a.intersects(b) for a, b in combinations(places, 2)) and places[0].width() > 160
    click_card(desk, "s4")
    assert page.form.widgets["name"].text() == "Village 4"


def test_names_and_capacities_are_typed_and_pasted_in_the_list(desk, small_project):
    def paste(text, row, column):
        QApplication.clipboard().setText(text)
        table.setFocus()
        table.setCurrentIndex(table.model().index(row, column))
        desk.keys("Ctrl+V")

    def listed():
        return [(node.name, node.capacity) for node in desk.session.project.nodes[1:3]]

    desk.load(small_project)
    table = desk.go("system").list
    desk.page.tabs.setCurrentIndex(2)
    desk.settle()
    assert table.table.rows[1][6] == "Discharge"
    paste("처리장\t시설용량\r\nsouth\t2,500\r\nNorth\t7 천㎥/일\r\n", 0, 0)
    assert listed() == [("North", 7000), ("South", 2500)]
    paste("북부\t6000\r\n남부\t\r\n", 1, 0)
    assert listed() == [("북부", 6000), ("남부", None)]
    table.edit(table.model().index(2, 1))
    desk.type(table.findChild(QLineEdit), "1,200")
    assert listed() == [("북부", 6000), ("남부", 1200)]
    desk.answer(lambda box: box.accept())
    paste("100\r\nmany\r\n", 1, 1)
    assert "“many” is not a capacity" in desk.messages[0] and listed()[0] == ("북부", 6000)
