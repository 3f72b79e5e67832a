from datetime import date

import numpy as np
import pytest
from PySide6.QtCore import QDate, QPoint, Qt
from PySide6.QtTest import QTest

from wcdesk.model.node import Record
from wcdesk.model.series import DailySeries, after
from wcdesk.reports.document.blocks import Table
from wcdesk.reports.return_flow.quality import appendix
from wcdesk.views.charts.axes import x_of
from wcdesk.views.pages.quality import CHANGES_TAB, GAPS_TAB, LOG_TAB, NOTES_TAB

LEFT = Qt.MouseButton.LeftButton
GAP, NEGATIVE, PEAK = date(2023, 7, 20), date(2023, 10, 28), date(2024, 4, 23)


@pytest.fixture
def page(desk, studied):
    desk.load(studied)
    return desk.go("quality")


def listed(page):
    return [row[0] for row in page.queue.table.rows]


def click_flag(desk, day):
    queue = desk.page.queue
    index = queue.model().index(listed(desk.page).index(day), 0)
    queue.scrollTo(index)
    QTest.mouseClick(queue.viewport(), LEFT, pos=queue.visualRect(index).center())


def drawn(page, label, day):
    layer = next(layer for layer in page.chart.chart.layers if layer.label == label)
    return layer.y[layer.x == np.datetime64(day)][0]


def at(chart, day, y=None):
    down = chart.drawing.area.center().y() if y is None else chart.drawing.down(y)
    return QPoint(round(float(chart.drawing.across(x_of(day)))), round(float(down)))


def test_the_planted_peak_waits_and_the_planted_fault_is_replaced(desk, page):
    assert PEAK in listed(page) and NEGATIVE not in listed(page)
    assert "Days missing: 4. Faults replaced: 1." in page.conclusion.text()
    assert drawn(page, "Raw data", NEGATIVE) == -50 and 3500 < drawn(page, "Corrected", NEGATIVE) < 5500


def test_each_decision_shows_at_once_and_can_be_undone(desk, page, studied):
    click_flag(desk, PEAK)
    page.reason.setText("pump test")
    desk.click("Keep as measured")
    [kept] = desk.session.project.node("north").corrections
    assert (kept.day, kept.kind, kept.new, kept.reason) == (PEAK, "keep", 6200, "pump test")
    assert drawn(page, "Your decision", PEAK) == 6200
    assert page.stale_banner.isVisible() and desk.session.stale == {"north"}
    desk.keys("Ctrl+Z")
    assert PEAK in listed(page) and not page.stale_banner.isVisible()

    click_flag(desk, PEAK)
    desk.type(page.value, "a lot")
    assert "Type a number" in desk.text() and not desk.session.modified
    desk.type(page.value, "4,100")
    assert (drawn(page, "Raw data", PEAK), drawn(page, "Corrected", PEAK)) == (6200, 4100)

    page.all_flags.setChecked(True)
    desk.settle()
    click_flag(desk, PEAK)
    desk.click("Keep as measured")
    assert drawn(page, "Corrected", PEAK) == 6200
    assert desk.session.project.node("north").raw == studied.project.node("north").raw


def test_a_dragged_range_is_replaced_and_the_run_estimates_it(desk, page):
    click_flag(desk, PEAK)
    chart, first, last = page.chart, date(2024, 4, 22), date(2024, 4, 24)
    QTest.mousePress(chart.viewport(), LEFT, pos=at(chart, last))
    QTest.mouseMove(chart.viewport(), at(chart, first))
    QTest.mouseRelease(chart.viewport(), LEFT, pos=at(chart, first))
    desk.click("Replace by an estimate")
    corrections = desk.session.project.node("north").corrections
    assert [(c.day, c.new) for c in corrections] == [(first, None), (PEAK, None), (last, None)]
    assert np.isnan(drawn(page, "Corrected", PEAK))
    desk.click("Run again")
    assert 3500 < drawn(page, "Corrected", PEAK) < 4700
    page.tabs.setCurrentIndex(LOG_TAB)
    desk.settle()
    assert [row[0] for row in page.log.table.rows] == [last, PEAK, first, NEGATIVE]


def test_the_gap_map_leads_to_the_day_even_before_a_run(desk, small_project):
    desk.load(small_project)
    page = desk.go("quality")
    desk.pick("South")
    page.tabs.setCurrentIndex(GAPS_TAB)
    desk.settle()
    assert np.argwhere(page.gap_map.chart.layers[-1].values == 3).tolist() == [
        [0, day] for day in range(200, 204)
    ]
    QTest.mouseClick(page.gap_map.viewport(), LEFT, pos=at(page.gap_map, GAP, 0))
    desk.settle()
    desk.type(page.value, "4000")
    assert desk.session.project.node("north").series.on(GAP) == 4000


def test_event_notes_reach_the_appendix(desk, page):
    page.tabs.setCurrentIndex(NOTES_TAB)
    desk.settle()
    desk.type(page.event_text, "유량계 교체")
    assert not desk.session.stale
    tables = {
        b.title: b.rows
        for b in appendix(desk.session.project, desk.session.results.nodes)
        if isinstance(b, Table)
    }
    assert tables["Event notes"] == [(date(2024, 5, 14), "North", "유량계 교체")]
    north = next(row for row in tables["Gaps and odd values"] if row[0] == "North")
    assert north[1:5] == (4, 0.8, 4, 1)
    page.events.selectRow(0)
    desk.click("Delete")
    assert not desk.session.project.node("north").events


def test_a_decision_leaves_the_buttons_where_they_were(desk, page):
    click_flag(desk, PEAK)
    desk.settle()
    before = page.refill_button.mapTo(page, QPoint())
    desk.click(page.refill_button)
    assert page.stale_banner.isVisible() and page.refill_button.mapTo(page, QPoint()) == before


def test_the_other_points_with_values_to_check_are_named(desk, page):
    desk.session.pick("south")
    desk.settle()
    assert "More to check at: North" in page.conclusion.text()


def test_a_shutdown_is_announced_reaches_the_run_and_is_withdrawn(desk, page):
    page.tabs.setCurrentIndex(CHANGES_TAB)
    desk.settle()
    tab, first = page.changes, after(desk.session.project.as_of, 3)
    tab.announcement.widgets["day"].setDate(QDate(first))
    tab.reason.setText("repairs")
    desk.click("Enter the change")
    assert [first, "Shutdown", "", None, None, "Announced by you", "repairs"] in tab.table.table.rows
    desk.click("Run again")
    assert desk.session.results.nodes["north"].quality.shut_days[0] == first
    tab.table.selectRow(0)
    desk.click("Withdraw the decision")
    assert not desk.session.project.node("north").changes


def test_any_quantity_of_a_point_is_corrected(desk, studied):
    samples = Record(raw=DailySeries(start=PEAK, values=[180, None, -99, None, 150]))
    north = studied.project.node("north").with_record("influent_bod", samples)
    desk.load(studied.but(project=studied.project.with_node(north)))
    page = desk.go("quality")
    page.quantity.widgets["quantity"].setCurrentText("Influent BOD")
    desk.settle()
    click_flag(desk, after(PEAK, 2))
    desk.type(page.value, "99")
    north = desk.session.project.node("north")
    assert north.record("influent_bod").series.on(after(PEAK, 2)) == 99 and not north.corrections
