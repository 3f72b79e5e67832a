"""The workbook in people's hands. openpyxl plays the spreadsheet program, as does LibreOffice."""

import shutil
import subprocess
from datetime import date, datetime

import pytest
from openpyxl import load_workbook

from tests.storage.samples import AWKWARD, Sampler, small_county
from wcdesk.model.language import set_language
from wcdesk.model.node import Node, Record
from wcdesk.model.problem import Refusal
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.series import DailySeries
from wcdesk.storage.project.project_file import is_project, load, read, save
from wcdesk.storage.project.workbook import layout


@pytest.fixture
def path(tmp_path):
    save(small_county(), tmp_path / "county.xlsx")
    return tmp_path / "county.xlsx"


def edited(path, sheet, action=None, **cells):
    workbook = load_workbook(path)
    for address, value in cells.items():
        workbook[sheet][address] = value
    if action:
        action(workbook[sheet])
    workbook.save(path)
    file, notes = read(path)
    return file, [(note.code, note.details.get("cell", "")) for note in notes]


def edits(node):
    return [(c.day.isoformat(), c.old, c.new) for c in node.corrections if c.kind == "workbook"]


def test_a_person_can_read_it(path):
    workbook = load_workbook(path)
    visible = [sheet.title for sheet in workbook if sheet.sheet_state == "visible"]
    assert visible == ["System", "Data", "Corrections", "Settings", "Forecast", "Scores"]
    data = list(workbook["Data"].values)
    assert data[2] == ("Date", "가람\n(㎥/d)", "=1+1\n(mm)")
    assert data[4:6] == [(datetime(2024, 2, 28), 1100, 0), (datetime(2024, 2, 29), None, 12.5)]
    assert list(workbook["Corrections"].values)[3][:5] == (
        "가람",
        datetime(2024, 2, 28),
        "Typed in",
        9999,
        1100,
    )


def test_names_stay_text(tmp_path):
    names = AWKWARD[:6]
    save(ProjectFile(project=Project(nodes=[Node(name=n, role="rain") for n in names])), tmp_path / "a.xlsx")
    workbook = load_workbook(tmp_path / "a.xlsx")
    assert [(cell.value, cell.data_type) for cell in workbook["System"]["B"][3:]] == [(n, "s") for n in names]
    assert not any(cell.data_type in "fe" for sheet in workbook for row in sheet for cell in row)


def test_edited_values_become_corrections_once(path):
    file, notes = edited(path, "Data", B5=1150, B6="1,200", B7=None, A9="2024. 3. 3.", B9=1500)
    plant, gauge = file.project.nodes
    assert edits(plant) == [
        ("2024-02-28", 9999, 1150),
        ("2024-02-29", None, 1200),
        ("2024-03-01", 1300, None),
        ("2024-03-03", None, 1500),
    ]
    assert plant.raw == small_county().project.nodes[0].raw
    assert (edits(gauge), notes) == ([], [("edited", "")])
    save(file, path)
    assert read(path) == (file, ())


def test_sorting_moving_and_renaming_change_nothing(path):
    def rearrange(sheet):
        rows = list(sheet.values)
        sheet.delete_rows(1, len(rows))
        for row in [("A title",), *rows[:3], *reversed(rows[3:])]:
            sheet.append(row[::-1])
        sheet.title = "자료"

    assert edited(path, "Data", rearrange) == (small_county(), [])


@pytest.mark.parametrize(
    ("sheet", "action", "cells", "expected"),
    [
        ("Data", None, {"B4": "about 900"}, [("not-taken", "B4")]),
        ("Data", None, {"B4": "=B5*2"}, [("not-taken", "B4")]),
        ("Data", None, {"B4": "#DIV/0!"}, [("not-taken", "B4")]),
        ("Data", None, {"A9": "합계", "B9": 4800}, [("row-skipped", "A9")]),
        ("Data", None, {"A9": date(2204, 3, 3), "B9": 1}, [("row-skipped", "A9")]),
        ("Data", None, {"A9": date(2024, 3, 2), "B9": 1}, [("row-skipped", "A8, A9"), ("rows-lost", "")]),
        ("Data", None, {"D4": 5}, [("column-unknown", "D4")]),
        ("Data", lambda sheet: sheet.delete_rows(5), {}, [("rows-lost", "")]),
        ("Data", lambda sheet: sheet.delete_cols(2), {}, [("column-lost", "")]),
        ("Data", lambda sheet: sheet.delete_rows(1), {}, [("sheet-lost", "")]),
        ("Data", lambda sheet: sheet.parent.copy_worksheet(sheet), {}, [("sheet-lost", "")]),
        ("System", None, {"F4": -5}, [("not-taken", "F4")]),
        ("System", None, {"B4": None}, [("not-taken", "B4")]),
        ("System", None, {"B5": "가람"}, [("not-taken", "B5")]),
        ("System", None, {"B6": "새 처리장"}, [("row-unknown", "A6")]),
        ("Settings", None, {"B4": 99}, [("not-taken", "B4")]),
    ],
)
def test_an_edit_that_cannot_be_taken_is_reported_and_loses_nothing(path, sheet, action, cells, expected):
    assert edited(path, sheet, action, **cells) == (small_county(), expected)


def test_the_same_number_as_text_is_no_edit(path):
    edited(path, "Data", B7="1,300")
    assert edited(path, "System", F4="2,000", G4="1") == (small_county(), [])


def test_system_and_settings_edits_are_taken(path):
    edited(path, "System", B4=123, D4=False, F4="2,500", H4=127.5, I4=36.2, J4="new meter")
    rows = {row[2].value: row[1].coordinate for row in load_workbook(path)["Settings"]}
    changes = {
        "horizon": 14,
        "as_of": date(2024, 3, 1),
        "thresholds.kge": 0.4,
        "added_holidays": "2027-01-04",
    }
    project = edited(path, "Settings", **{rows[key]: value for key, value in changes.items()})[0].project
    assert project.nodes[0] == small_county().project.nodes[0].but(
        name="123", included=False, capacity=2500, location=(127.5, 36.2), notes="new meter"
    )
    settings = project.settings
    assert (settings.horizon, settings.as_of, settings.thresholds.kge) == (14, date(2024, 3, 1), 0.4)
    assert settings.added_holidays == (date(2027, 1, 4),)


def test_saved_in_korean_and_opened_in_english(path):
    set_language("ko")
    save(small_county(), path)
    set_language("en")
    assert edits(edited(path, "자료", C4=3)[0].project.nodes[1]) == [("2024-02-27", 0, 3)]


def test_a_changed_record_is_refused(path):
    text = load_workbook(path)["wcdesk-project"]["A1"].value
    with pytest.raises(Refusal) as refused:
        edited(path, "wcdesk-project", A1=text[:100] + text[100:120].swapcase() + text[120:])
    assert refused.value.problem.code == "damaged"


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_it_survives_libreoffice(tmp_path):
    file = Sampler(texts=[*AWKWARD, "bell\a\r\n", "'quoted"]).file()
    save(file, tmp_path / "a.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "again", "a.xlsx"]
    subprocess.run(convert, cwd=tmp_path, check=True, capture_output=True)
    assert is_project(tmp_path / "again" / "a.xlsx")
    assert read(tmp_path / "again" / "a.xlsx") == (load(tmp_path / "a.xlsx"), ())


def test_a_sheet_of_ones_own_survives_every_save_in_either_language(path):
    workbook = load_workbook(path)
    workbook.create_sheet("메모").append(["합계", "=SUM(Data!B4:B8)"])
    workbook["Data"].title = "Renamed"
    workbook.save(path)
    for language in ("ko", "en", "en"):
        set_language(language)
        save(small_county(), path)
    workbook = load_workbook(path)
    assert [cell.value for cell in workbook["메모"][1]] == ["합계", "=SUM(Data!B4:B8)"]
    assert len(workbook.sheetnames) == 8 and read(path) == (small_county(), ())


def test_a_plants_other_quantities_are_shown_and_can_be_corrected(path):
    file = small_county()
    plant = file.project.nodes[0]
    laboratory = Record(raw=DailySeries(start=date(2024, 2, 28), values=[180, 1900]))
    well = Node(name="well", role="station", others={"nitrate": laboratory})
    project = file.project.with_node(plant.with_record("influent_bod", laboratory)).with_node(well)
    save(file.but(project=project), path)
    assert list(load_workbook(path)["Data"].values)[2][2:] == ("가람 Influent BOD\n(mg/L)", "=1+1\n(mm)")
    file, notes = edited(path, "Data", B5=1150, C6=190)
    plant = file.project.nodes[0]
    assert edits(plant) == [("2024-02-28", 9999, 1150)]
    assert edits(plant.record("influent_bod")) == [("2024-02-29", 1900, 190)]
    assert [code for code, cell in notes] == ["edited", "edited"]


def test_an_older_workbook_without_the_other_quantities_columns_opens_unedited(path, monkeypatch):
    file = small_county()
    earlier = Record(raw=DailySeries(start=date(2023, 1, 1), values=[180, 190]))
    file = file.but(
        project=file.project.with_node(file.project.nodes[0].with_record("influent_bod", earlier))
    )
    with monkeypatch.context() as older:
        older.setattr(
            layout, "shown_records", lambda nodes: {"series:1": (0, "discharge"), "series:2": (1, "rain")}
        )
        save(file, path)
    assert read(path) == (file, ())
