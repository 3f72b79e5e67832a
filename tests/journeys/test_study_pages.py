"""Diagnose, compare and forecast in the real window."""

from datetime import date

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from wcdesk.model.settings import Settings, Thresholds, WhatIf
from wcdesk.reports.document.blocks import Chart, Table
from wcdesk.storage.project.project_file import load, save

LEFT = Qt.MouseButton.LeftButton
PAGES = ("diagnostics", "comparison", "forecast")


def click_tab(bar, at):
    QTest.mouseClick(bar, LEFT, pos=bar.tabRect(at).center())


def turn_to(desk, name):
    bar = desk.page.tabs
    click_tab(bar, [bar.tabText(at) for at in range(bar.count())].index(name))
    desk.settle()


def option(desk, key):
    box = desk.page.options[key].widgets[key]
    assert box.isVisible()
    return box


def shown(desk, heading):
    """A column of the first table in view that has it."""
    tables = [block for block in desk.page.document.blocks if isinstance(block, Table)]
    table, at = next((t, at) for t in tables for at, c in enumerate(t.columns) if c.heading == heading)
    return [row[at] for row in table.rows]


def rain_box(desk, day):
    return desk.controller.rain.widgets[f"2024-05-{day}"]


def tour(desk):
    """Every tab of the three pages; all that they say."""
    said = []
    for name in PAGES:
        page = desk.go(name)
        for at in reversed(range(page.tabs.count())):
            click_tab(page.tabs, at)
            desk.settle()
            assert page.conclusion.text() and page.width() < desk.view.width()
            said.append(desk.text())
    return "\n".join(said)


def test_typed_rain_is_applied_in_one_step_and_undone(desk, studied):
    north = studied.project.node("north").but(capacity=4900)
    desk.load(studied.but(project=studied.project.with_node(north)))
    page = desk.go("forecast")
    assert page.conclusion.text().startswith("All plants together")
    desk.pick("North")
    before, chance = shown(desk, "Expected flow"), shown(desk, "Chance over\ncapacity (%)")
    desk.type(rain_box(desk, 16), "50-70")
    desk.keys("Tab")
    assert rain_box(desk, 17).hasFocus()
    desk.type(rain_box(desk, 17), "60 %")
    assert rain_box(desk, 16).text() == "50~70 mm" and "not in this forecast yet" in desk.text()
    desk.click("Apply to the forecast")
    assert "Out of date" not in desk.text() and "May exceed capacity: North" in desk.text()
    assert shown(desk, "Expected flow")[1] > before[1] + 400
    assert shown(desk, "Chance over\ncapacity (%)")[1] > chance[1] + 30
    assert rain_box(desk, 17).text() == "60%"
    desk.keys("Ctrl+Z")
    desk.keys("Ctrl+Z")
    assert rain_box(desk, 16).text() == "" and "Out of date" in desk.text()
    assert desk.session.project.assumptions.rain == ()


def test_unreadable_rain_stays_in_its_box_and_holds_back_the_run(desk, studied):
    desk.load(studied)
    desk.go("forecast")
    desk.type(rain_box(desk, 15), "10")
    desk.type(rain_box(desk, 17), "20~5")
    desk.click("Apply to the forecast")
    assert "“20~5” is not a rain outlook" in desk.text() and rain_box(desk, 17).selectedText() == "20~5"
    assert desk.session.results.nodes == studied.results.nodes
    desk.type(rain_box(desk, 17), "")
    assert "not a rain outlook" not in desk.text()
    assert [entry.value for entry in desk.session.project.assumptions.rain] == [10]


def test_a_supply_is_scaled_and_the_last_box_need_not_be_left_first(desk, studied):
    desk.load(studied)
    page = desk.go("forecast")
    desk.select(page.what_if.widgets["supply"], "Hill works")
    assert desk.session.project.assumptions.what_if == WhatIf(supply="supply", factor=0)
    box = page.what_if.widgets["percent"]
    box.setFocus()
    box.selectAll()
    QTest.keyClicks(box, "50")
    desk.keys("F5")
    assert "Hill works at 50% of its usual flow" in desk.text()
    expected, halved = shown(desk, "Expected"), shown(desk, "With the supply change")
    # The supply takes two days to arrive, and nearly all the discharge comes from it.
    assert halved[0] == pytest.approx(expected[0], rel=0.01)
    assert halved[4] == pytest.approx(expected[4] / 2, rel=0.2)
    desk.select(page.what_if.widgets["supply"], "No change")
    assert desk.session.project.assumptions.what_if is None


def test_a_pinned_model_leads_the_forecast_of_that_plant_alone(desk, studied):
    desk.load(studied)
    desk.go("comparison")
    desk.select(option(desk, "pinned"), "Same as the last day")
    assert "North is forecast with: Same as the last day" in desk.text() and not desk.session.stale
    assert desk.session.results.nodes["south"] is studied.results.nodes["south"]
    desk.go("forecast")
    desk.pick("North")
    assert set(shown(desk, "Expected flow")) == {studied.project.node("north").raw.values[-1]}
    desk.keys("Ctrl+Z")
    assert desk.session.project.node("north").pinned is None


def test_the_model_and_lead_of_the_past_forecasts_are_chosen(desk, studied):
    desk.load(studied)
    page = desk.go("comparison")
    turn_to(desk, "Past forecasts")
    desk.select(option(desk, "model"), "Ridge regression")
    QTest.keyClick(option(desk, "lead"), Qt.Key.Key_Down)
    desk.pick("South")
    chart, ridge = page.document.blocks[0], studied.results.nodes["south"].study.models["ridge"]
    assert isinstance(chart, Chart) and "2 d earlier" in chart.title
    assert chart.layers[1].y[0] == ridge.backtest.forecast[0, 1]
    assert not desk.session.modified


def test_a_lag_is_overridden_and_given_back(desk, studied):
    desk.load(studied)
    desk.go("diagnostics")
    assert "follows the supply of: Hill works (2 d)" in desk.text()
    desk.select(option(desk, "set_lag"), "5 d")
    assert desk.session.stale == {"north"}
    desk.click("Run again")
    assert shown(desk, "Lag in use") == ["5 d, set by the user"]
    desk.pick("Hill works")
    assert "North (5 d, set by you), South (2 d)" in desk.text()
    desk.select(option(desk, "set_lag"), "Automatic (recommended)")
    assert desk.session.project == studied.project and "Out of date" in desk.text()


def test_every_setting_is_edited_as_one_step_of_undo(desk, studied):
    def edit(dialog):
        boxes = {key: box for form in dialog.forms.values() for key, box in form.widgets.items()}
        typed = {"horizon": "14", "instream_target": "0.25", "gauged_years": "2.5", "gauged_flow": "1,000"}
        for key, text in typed.items():
            desk.type(boxes[key], text)
        for key in ("latest", "replace_all_flags", "observed_rain"):
            desk.click(boxes[key])
        boxes["as_of"].setDate(date(2024, 5, 1))
        click_tab(dialog.tabs.tabBar(), 1)
        for key in dialog.forms["models"].widgets:
            desk.click(boxes[key])
        assert dialog.warning.text() == "At least one model is needed."
        click_tab(dialog.tabs.tabBar(), 2)
        for key, value in limits:
            desk.type(boxes[key], str(value))
        click_tab(dialog.tabs.tabBar(), 3)
        desk.select(boxes["country"], "JP")
        new_year = dialog.holidays.visualItemRect(dialog.holidays.item(0))
        QTest.mouseClick(dialog.holidays.viewport(), LEFT, pos=QPoint(9, new_year.center().y()))
        boxes["new_day"].setDate(date(2025, 6, 3))
        desk.click("Add as a holiday", dialog)
        assert dialog.holidays.currentItem().text().startswith("2025-06-03")
        desk.click("OK", dialog)

    limits = Thresholds(kge=0.4, nrmse=0.9, wmape=10, trend_wmape=25, trend_skill=5)
    wanted = {
        "horizon": 14,
        "as_of": date(2024, 5, 1),
        "models": ("last_week",),
        "observed_rain": True,
        "replace_all_flags": True,
        "thresholds": limits,
        "gauged_years": 2.5,
        "gauged_flow": 1000,
        "country": "JP",
        "added_holidays": (date(2025, 6, 3),),
        "removed_holidays": (date(2024, 1, 1),),
        "instream_target": 0.25,
    }
    desk.load(studied)
    desk.go("comparison")
    desk.answer(edit)
    desk.click("Settings…")
    assert not desk.surprises and dict(desk.session.project.settings) == wanted
    desk.keys("F5")
    said = tour(desk)
    assert "knew the rain in advance" in said and "Switch it on in the settings" in said
    assert shown(desk, "Date")[-1] == date(2024, 5, 15)
    desk.keys("Ctrl+Z")
    assert desk.session.project.settings == Settings()


def test_a_refused_setting_keeps_the_dialog_open_and_cancel_changes_nothing(desk):
    def edit(dialog):
        boxes = dialog.forms["general"].widgets
        desk.click(boxes["observed_rain"])
        boxes["horizon"].setFocus()
        QTest.keyClicks(boxes["horizon"], "99")
        desk.click("OK", dialog)
        assert dialog.isVisible() and dialog.warning.text().endswith("Days to forecast")
        desk.click("Cancel", dialog)

    desk.answer(edit)
    desk.keys("Ctrl+,")
    assert not desk.session.modified


def test_a_reopened_project_shows_every_tab_in_korean(desk, studied, tmp_path):
    save(studied, tmp_path / "county.json")
    desk.window.switch_language("ko")
    desk.load(load(tmp_path / "county.json"))
    assert "최근 90일분만" in tour(desk)


def test_an_outlook_after_a_weekly_run_starts_no_new_comparison(desk, studied):
    north = studied.project.node("north")
    north = north.but(raw=north.raw.with_values({date(2024, 5, 15): 4100, date(2024, 5, 16): 4000}))
    desk.load(studied.but(project=studied.project.with_node(north)))
    desk.session.run_study(weekly=True)
    desk.settle()
    assert "forecast from earlier days: South (missing from 05-15" in tour(desk)
    desk.type(rain_box(desk, 18), "20")
    desk.click("Apply to the forecast")
    study = desk.session.results.nodes["north"].study
    assert not desk.session.stale and (study.compared_to.day, study.cutoff.day) == (14, 16)


def test_plants_without_rain_supply_or_enough_data_say_so(desk, small_project):
    north, south = small_project.included("discharge")
    short = south.but(raw=south.raw.but(values=south.raw.values[:20]))
    desk.load(small_project.but(nodes=(north, short), settings=Settings(models=("auto",))))
    desk.go("forecast")
    desk.click(desk.page.empty_button)
    said = tour(desk)
    for phrase in ("no rain gauge", "no linked supply", "Not in the total: South"):
        assert phrase in said
    assert not desk.controller.rain.widgets and not desk.page.what_if.isVisible()
    desk.pick("South")
    said = tour(desk)
    for phrase in (
        "could not be diagnosed",
        "could not be compared",
        "No forecast could be made",
        "too short",
    ):
        assert phrase in said


def test_stale_results_outlive_the_points_that_they_name(desk, studied):
    desk.load(studied.but(project=studied.project.but(nodes=studied.project.included("discharge"))))
    said = tour(desk)
    assert "(deleted)" in said and "Out of date" in said


def test_old_data_is_named_and_a_run_under_way_is_not_asked_for_again(desk, studied):
    desk.load(studied)
    page = desk.go("forecast")
    assert "not the week ahead: the data end on 2024-05-14" in page.conclusion.text()
    desk.type(desk.controller.rain.widgets["2024-05-16"], "40")
    assert "not in this forecast yet" in desk.text()
    desk.click("Apply to the forecast", wait=False)
    desk.controller.invalidate()
    desk.controller.catch_up()
    assert "Working." in desk.text() and "not in this forecast yet" not in desk.text()
    desk.settle()


def test_without_a_supply_the_diagnostics_open_on_a_chart(desk, studied):
    project = studied.project
    desk.load(studied.but(project=project.with_node(project.node("supply").but(included=False))))
    page = desk.go("diagnostics")
    assert page.tabs.key == "parts" and page.document.blocks
