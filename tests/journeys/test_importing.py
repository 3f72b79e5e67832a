"""An officer brings in files: the first time, a month later, and when the guess is wrong."""

from datetime import date

import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QTextBrowser

from tests.storage.importing.county import begun, county, shown, values_of, write
from wcdesk.model.mapping import Mark
from wcdesk.model.settings import Settings
from wcdesk.views.import_dialog import HistoryDialog, ImportDialog


def report(folder, month, title="가람처리장 {month}월 월보 (2024년)", changed=0, days=28):
    rows = [
        f"{day},{1000 + day + changed * (day == 3)},{2 + day / 10},{day % 4}" for day in range(1, days + 1)
    ]
    lines = [title.format(month=month), "일,방류량(㎥/일),<b>펌프</b>,강수량(mm)", *rows, "합계,9,9,9"]
    path = folder / f"월보 {month}월.csv"
    path.write_text("\n".join(lines), encoding="cp949")
    return path


def dialog_of(desk):
    return next((found for found in desk.view.findChildren(ImportDialog) if found.isVisible()), None)


def click_cell(desk, table, row, column):
    place = table.visualRect(table.model().index(row, column)).center()
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=place)
    desk.settle()


def points(desk):
    return {node.name: node for node in desk.session.project.nodes}


def test_answers_are_given_once_and_changes_are_shown(desk, tmp_path):
    desk.drop(report(tmp_path, 1))
    dialog = dialog_of(desk)
    assert dialog.sheet.cells.marks[[0, 1, 2, 2, 30], [0, 1, 0, 1, 1]].tolist() == [
        Mark.UNUSED, Mark.NAME, Mark.DATE, Mark.VALUE, Mark.UNUSED
    ]  # fmt: skip
    assert [row[1].split("(")[-1] for row in dialog.series.table.rows] == [
        "Discharge)",
        "Not imported",
        "Rainfall)",
    ]
    assert "Series not imported: 1." in dialog.summary.text()
    assert "A31" in dialog.skipped.toPlainText()
    desk.type(dialog.series_form.widgets["name"], "가람")
    click_cell(desk, dialog.series, 1, 0)
    assert dialog.chart.chart.layers[0].y[0] == 2.1
    desk.select(dialog.series_form.widgets["point"], "New: Supply point")
    desk.select(dialog.series_form.widgets["unit"], "1000㎥/d")
    desk.click("Import", dialog)
    assert points(desk)["가람"].raw.on(date(2024, 1, 3)) == 1003
    assert points(desk)["<b>펌프</b>"].raw.on(date(2024, 1, 1)) == 2100

    desk.drop(report(tmp_path, 2))
    assert dialog_of(desk) is None
    assert points(desk)["<b>펌프</b>"].raw.on(date(2024, 2, 1)) == 2100

    desk.drop(report(tmp_path, 2, changed=50, days=29))
    dialog = dialog_of(desk)
    assert dialog.changes.isVisible()
    assert list(dialog.changes.table.rows) == [("가람", date(2024, 2, 3), 1003, 1053)]
    desk.click("Import", dialog)
    plant = points(desk)["가람"]
    assert (plant.raw.on(date(2024, 2, 3)), plant.series.on(date(2024, 2, 3))) == (1003, 1053)
    desk.session.undo_stack.undo()
    assert points(desk)["가람"].series.end == date(2024, 2, 28)


def test_a_wrong_guess_is_corrected_and_remembered(desk, tmp_path):
    path = tmp_path / "flows.csv"
    path.write_text(
        "sent,measured,discharge\n" + "".join(f"09/09/2024,0{n}/01/2024,{n}0\n" for n in (1, 2, 3)), "ascii"
    )
    desk.drop(path)
    dialog = dialog_of(desk)
    assert "ambiguous" in dialog.summary.text() and not dialog.import_button.isEnabled()
    desk.select(dialog.layout_form.widgets["order"], "Day, month, year")
    click_cell(desk, dialog.sheet, 2, 1)
    desk.click(dialog.first_date_button)
    assert dialog.series.table.rows[0][3] == "2024-01-02 ~ 2024-01-03"
    click_cell(desk, dialog.sheet, 1, 1)
    desk.click(dialog.first_date_button)
    desk.click("Import", dialog)
    path.write_text("sent,measured,discharge\n09/09/2024,04/01/2024,40\n09/09/2024,05/01/2024,50", "ascii")
    desk.drop(path)
    assert desk.session.project.nodes[0].raw.values.tolist() == [10, 20, 30, 40, 50]


def test_a_paste_without_its_month(desk):
    QApplication.clipboard().setText(
        "일\t방류량\r\n" + "".join(f"{day}\t1,{day:03}\r\n" for day in range(1, 31))
    )
    desk.menu("Paste a table from Excel")
    dialog = dialog_of(desk)
    assert "year or month" in dialog.summary.text()
    desk.type(dialog.layout_form.widgets["period"], "2024-04")
    desk.click("Import", dialog)
    assert points(desk)["방류량"].raw.on(date(2024, 4, 30)) == 1030


def test_cancel_and_a_locked_file_change_nothing(desk, tmp_path):
    desk.choose(report(tmp_path, 1))
    desk.menu("Import files…")
    desk.click("Help", dialog_of(desk))
    assert "Every week after that" in dialog_of(desk).findChild(QTextBrowser).toPlainText()
    desk.click("Cancel", dialog_of(desk))
    (locked := tmp_path / "locked.xlsx").write_bytes(b"<!-- FasooSecureContainer -->\0")
    desk.answer(lambda box: box.accept())
    desk.drop(locked)
    assert "DRM" in desk.messages[0] and not desk.session.modified


def test_the_template_comes_back_filled_in(desk, small_project, tmp_path):
    desk.load(small_project)
    desk.choose(path := tmp_path / "template.xlsx")
    desk.menu("Save a blank template…")
    book = openpyxl.load_workbook(path)
    for column, value in zip("BCDE", (8000, 4100, 1600, 0), strict=True):
        book.active[f"{column}4"] = value
    book.save(path)
    desk.drop(path)
    desk.click("Import", dialog_of(desk))
    assert [node.raw.on(date(2024, 5, 15)) for node in desk.session.project.nodes] == [8000, 4100, 1600, 0]


def test_the_preview_turns_to_the_sheet_of_the_series_that_is_clicked(desk, tmp_path):
    book = openpyxl.Workbook()
    for sheet, heading in ((book.active, "Pump"), (book.create_sheet("Outlet"), "Discharge")):
        for row in [("Date", heading), *((date(2024, 1, day), day * len(heading)) for day in range(1, 29))]:
            sheet.append(row)
    book.save(tmp_path / "two.xlsx")
    desk.drop(tmp_path / "two.xlsx")
    dialog = dialog_of(desk)
    assert dialog.layout_form.values["sheet"] == 1
    click_cell(desk, dialog.series, 0, 0)
    assert dialog.layout_form.values["sheet"] == 0
    desk.click("Cancel", dialog)


def test_a_held_week_is_remedied_from_the_open_questions_and_then_withdrawn(desk, tmp_path):
    table = county(60)[["남부"]]
    desk.load(begun(tmp_path, table[:-7]).but(settings=Settings(models=("auto",))))
    desk.drop(write(tmp_path / "주간.csv", table[-7:] / 1000))
    dialog = dialog_of(desk)
    assert dialog.held.isVisible() and "×1,000 fits" in dialog.held.table.rows[0][-1]
    desk.click("Import", dialog)
    assert shown(desk.session.project) == values_of(table[:-7])

    page = desk.go("weekly")
    page.tabs.setCurrentWidget(page.questions.parentWidget())
    desk.click("Correct as suggested")
    assert shown(desk.session.project)["남부"] == pytest.approx(values_of(table)["남부"])
    assert not desk.session.project.held and not desk.session.stale

    desk.menu("Import history…")
    history = desk.view.findChild(HistoryDialog)
    assert [(row[0], row[3], row[6]) for row in history.table.table.rows] == [
        (2, "주간.csv", 7),
        (1, "자료.csv", 53),
    ]
    history.table.select_row(0)
    desk.click(history.withdraw_button)
    assert shown(desk.session.project) == values_of(table[:-7]) and history.table.table.rows[0][-1]
    desk.click("Close", history)
    desk.session.undo_stack.undo()
    assert desk.session.project.latest_discharge == date(2024, 10, 6)
