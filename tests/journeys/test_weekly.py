import docx
import numpy as np
import openpyxl
import pandas as pd
import pypdfium2
from hwpx import HwpxDocument
from PySide6.QtCore import Qt
from PySide6.QtPrintSupport import QPrintDialog
from PySide6.QtTest import QTest

from wcdesk.analysis.return_flow.simulation import START, simulate
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.results import Results
from wcdesk.model.series import after
from wcdesk.model.settings import Settings
from wcdesk.storage.importing.records.arrival import import_files
from wcdesk.storage.project.project_file import load, save
from wcdesk.views.table import TableView

KNOWN = 420
ROLES = {"Works": "supply", "North": "discharge", "South": "discharge", "Rain": "rain"}


def pdf_text(path):
    return " ".join(
        " ".join(page.get_textpage().get_text_range().split()) for page in pypdfium2.PdfDocument(path)
    )


def history(page):
    return [
        [column.text(cell) for column, cell in zip(page.history.table.columns, row, strict=True)]
        for row in page.history.table.rows
    ]


def test_several_weeks_with_a_late_plant_and_a_corrected_value(desk, tmp_path):
    county = simulate(plants=2, days=KNOWN + 28, seed=3)
    flows = [(truth.dry_flow + truth.rain_flow).round() for truth in county.truth]
    columns = dict(zip(ROLES, [county.supplies[1], *flows, county.rain], strict=True))
    records = pd.DataFrame(columns, pd.date_range(START, periods=KNOWN + 28, name="Date"))
    (inbox := tmp_path / "inbox").mkdir()

    def deliver(first, last, south_until=None):
        days = records.iloc[first:last].copy()
        days.iloc[(south_until or last) - first :, 2] = np.nan
        days.to_csv(inbox / "daily.csv", encoding="utf-8")
        return inbox / "daily.csv"

    def issue(name):
        desk.go("report")
        desk.choose(tmp_path / name)
        desk.click("PDF…")
        desk.go("weekly")
        return pdf_text(tmp_path / name)

    def reprint(number, name):
        page.tabs.setCurrentIndex(2)
        page.history.select_row([row[0] for row in page.history.table.rows].index(number))
        desk.choose(tmp_path / name)
        desk.click("PDF…")
        return pdf_text(tmp_path / name)

    project = Project(settings=Settings(models=("auto", "persistence")))
    desk.load(import_files(project, [deliver(0, KNOWN)], ROLES).project)
    page = desk.go("weekly")
    desk.click("Forecast this week")
    desk.click("Forecast this week")
    assert [kept.number for kept in desk.session.issued] == [None]
    signed = issue("signed.pdf")
    assert "No. 1" in signed
    rows = page.grid.table.texts()
    assert len(rows) == 3 and all(" ".join(row) in signed for row in rows)
    assert " ".join(page.conclusion.text().split()) in signed
    assert page.grid.visibleRegion().boundingRect() == page.grid.rect()

    # South is three days late, and North's contractor slips a digit.
    true_value, records.iloc[KNOWN + 2, 1] = records.iloc[KNOWN + 2, 1], 71_230
    deliver(KNOWN, KNOWN + 7, south_until=KNOWN + 4)
    desk.drop(inbox)
    desk.click("Forecast this week")
    north, south = desk.session.issued[-1].plants
    assert (north.days[0].lead, south.days[0].lead, north.days[0].day) == (1, 4, south.days[0].day)
    assert "Data not sent, so forecast from earlier days: South" in issue("second.pdf")
    assert any(row[0] == "North" and ": 71,230 " in row[1] for row in page.questions.table.table.rows)
    assert history(page)[2][4] == "4"  # South has reported four days, and a doubtful value is scored.

    # The folder is remembered. South catches up, and North's contractor corrects the value.
    records.iloc[KNOWN + 2, 1], records.iloc[KNOWN + 9, 2] = true_value, 26_540
    deliver(KNOWN, KNOWN + 14)
    desk.answer("Import")
    desk.click("Forecast this week")
    desk.until(lambda: len(desk.session.issued) == 5)
    desk.settle()
    forecast = np.array([day.expected for day in desk.session.issued[0].total])
    actual = records.iloc[KNOWN : KNOWN + 7, 1:3].sum(axis=1).to_numpy()
    assert history(page)[3][4:6] == ["7", f"{100 * abs(forecast - actual).sum() / actual.sum():.1f}"]
    texts = [row[1] for row in page.questions.table.table.rows]
    assert ": 71,230 " not in "".join(texts)
    page.tabs.setCurrentIndex(1)
    page.questions.table.select_row(next(at for at, text in enumerate(texts) if ": 26,540 " in text))
    desk.click("Replace by an estimate")
    assert (
        not any(": 26,540 " in row[1] for row in page.questions.table.table.rows) and not desk.session.stale
    )

    # Whatever becomes of the project, and after saving and opening it, the first report is as signed.
    project = desk.session.project
    desk.session.edit("Remove", project.but(nodes=[node for node in project.nodes if node.name != "South"]))
    save(desk.session.file, tmp_path / "project.json")
    desk.load(load(tmp_path / "project.json"))
    assert reprint(1, "again.pdf") == signed


def test_a_plant_far_behind_is_left_out_and_a_comparison_falls_due(desk, studied):
    project, south = studied.project, studied.project.node("south")
    north = studied.results.nodes["north"]
    long_ago = north.but(study=north.study.but(compared_to=north.study.last_training_day))
    project = project.with_node(south.but(raw=south.raw.but(values=south.raw.values[:-20])))
    desk.load(
        ProjectFile(project=project, results=Results(nodes=studied.results.nodes | {"north": long_ago}))
    )
    page = desk.go("weekly")
    desk.click("Forecast this week")
    assert "over 14 days late: South" in desk.text()
    assert [plant.name for plant in desk.session.issued[0].plants] == ["North"]
    desk.click("Run the full comparison")
    assert not page.compare_button.isVisible()


def test_the_report_is_edited_printed_and_saved(desk, studied, tmp_path, monkeypatch):
    desk.load(studied)
    page = desk.go("report")
    desk.type(page.form.widgets["name"], "가람군 <b>사업소")
    desk.click(page.form.widgets["box"])
    page.form.widgets["action_plan"].setFocus()
    page.form.widgets["action_plan"].selectAll()
    page.form.widgets["action_plan"].insertPlainText("Check the meter")
    for name, button in [("a.pdf", "PDF…"), ("a.docx", "Word…"), ("a.xlsx", "Excel…"), ("a.hwpx", "HWPX…")]:
        desk.choose(tmp_path / name)
        desk.click(button)
    text = pdf_text(tmp_path / "a.pdf")
    assert "가람군 <b>사업소" in text and "Team head" in text and "Check the meter" in text
    assert len(pypdfium2.PdfDocument(tmp_path / "a.pdf")) == len(page.preview.pages)
    assert "○ Check the meter" in [
        paragraph.text for paragraph in docx.Document(tmp_path / "a.docx").paragraphs
    ]
    assert "Check the meter" in HwpxDocument.open(tmp_path / "a.hwpx").text.plain()
    assert "Forecasts" in openpyxl.load_workbook(tmp_path / "a.xlsx").sheetnames

    def print_second_page(dialog):
        dialog.printer().setOutputFileName(str(tmp_path / "printed.pdf"))
        dialog.printer().setFromTo(2, 2)
        return 1

    monkeypatch.setattr(QPrintDialog, "exec", print_second_page)
    desk.click("Print…")
    assert "Appendix 1" in (printed := pdf_text(tmp_path / "printed.pdf")) and printed in text
    assert len(desk.session.issued) == 1

    def print_no_page(dialog):
        dialog.printer().setOutputFileName(str(tmp_path / "none.pdf"))
        dialog.printer().setFromTo(90, 99)
        return 1

    monkeypatch.setattr(QPrintDialog, "exec", print_no_page)
    desk.answer(lambda dialog: dialog.accept())
    desk.click("Print…")
    assert "none is in the range" in desk.messages[-1]

    desk.session.edit("Change", desk.session.project.but(settings=Settings(horizon=5)))
    desk.settle()
    assert not page.print_button.isEnabled() and "Out of date" in desk.text()


def test_the_balance_follows_the_instream_target(desk, studied, tmp_path):
    desk.load(studied)
    page = desk.go("balance")
    desk.type(page.form.widgets["target"], "0.13")
    bound = page.document.widget().findChild(TableView).table.rows[2]
    assert 0.055 < bound[1] < 0.065 and f"{100 * bound[1] / 0.13:.0f}% of the instream" in desk.text()
    desk.choose(tmp_path / "balance.pdf")
    desk.click("Export…")
    assert page.conclusion.text() in (text := pdf_text(tmp_path / "balance.pdf")) and "Simulated data" in text


def test_the_rain_outlook_is_typed_on_the_page_and_frozen_with_the_forecast(desk, studied):
    desk.load(studied)
    desk.go("weekly")
    box = desk.controller.rain.widgets["2024-05-16"]
    desk.type(box, "lots")
    desk.click("Forecast this week")
    assert not desk.session.issued and "is not a rain outlook" in desk.text()
    desk.type(box, "40")
    desk.click("Forecast this week")
    (issue,) = desk.session.issued
    assert issue.assumptions.rain[0].value == 40 and issue.total[1].value > issue.total[0].value + 500


def test_a_quiet_week_takes_two_clicks_and_a_plant_opens_from_the_grid(desk, studied, tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    (inbox / "week.csv").write_text("Date,North,South\n2024-05-15,4100,1600\n", encoding="utf-8")
    project = import_files(studied.project, [inbox], {"North": "discharge", "South": "discharge"}).project
    save(
        studied.but(project=project.but(office=project.office.but(weekly_folder=str(inbox)))),
        tmp_path / "a.json",
    )
    (inbox / "week.csv").write_text("Date,North,South\n2024-05-16,4000,1610\n", encoding="utf-8")
    desk.drop(tmp_path / "a.json")
    desk.click("Forecast this week")
    desk.until(lambda: desk.session.issued)
    desk.click("Open the report")
    assert desk.page.preview.pages and desk.session.project.as_of.day == 16
    grid = desk.go("weekly").grid
    cell = grid.visualRect(grid.model().index(1, 3)).center()
    QTest.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, pos=cell)
    desk.settle()
    assert (desk.window.page_name, desk.session.node_id) == ("forecast", "south")


def test_typing_after_tab_replaces_the_outlook_and_the_forecast_follows(desk, studied):
    desk.load(studied)
    page, boxes = desk.go("weekly"), desk.controller.rain.widgets
    desk.type(boxes["2024-05-16"], "0")
    dry = page.grid.table.rows[0][3]
    boxes["2024-05-15"].setFocus()
    QTest.keyClicks(boxes["2024-05-15"], "0\t")
    desk.settle()
    QTest.keyClicks(boxes["2024-05-16"], "50\r")
    desk.until(lambda: page.grid.table.rows[0][3] > 1.1 * dry)
    assert [entry.value for entry in desk.session.project.assumptions.rain] == [0, 50]


def test_dropped_files_still_wait_after_the_outlook_is_typed(desk, studied, tmp_path):
    desk.load(studied)
    page = desk.go("weekly")
    (tmp_path / "week.csv").write_text("Date,North\n2024-05-15,4100\n", encoding="utf-8")
    desk.drop(tmp_path / "week.csv")
    desk.type(desk.controller.rain.widgets["2024-05-16"], "5")
    desk.until(lambda: desk.session.issued)
    assert "week.csv" in page.source.text()


def test_after_midnight_a_forecast_from_fresh_data_is_out_of_date(desk, studied, monkeypatch):
    desk.load(studied)
    page = desk.go("report")
    later = after(studied.project.latest_discharge, 3)
    monkeypatch.setattr("wcdesk.model.project.today", lambda: later)
    monkeypatch.setattr("wcdesk.controllers.session.turn_day", lambda: True)
    desk.session._clock.timeout.emit()
    desk.settle()
    assert not page.print_button.isEnabled() and not desk.session.modified
