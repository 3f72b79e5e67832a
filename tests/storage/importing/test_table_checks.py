from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from wcdesk.model.problem import Refusal
from wcdesk.model.project import Project
from wcdesk.storage.importing.records.arrival import import_files

TODAY = pd.Timestamp(date.today())


def write(path, rows, columns):
    path.parent.mkdir(exist_ok=True)
    pd.DataFrame(rows, columns=columns).to_csv(path, index=False)
    return path


def export(path, first, days, factor=1):
    hours = pd.date_range(first, periods=24 * days, freq="h")
    rows = [(meter, hour, factor * (500 + hour.value / 3.6e14)) for meter in "ABC" for hour in hours]
    return write(path, rows, ["수용가번호", "검침일시", "지침"])


def ledger(path, months, factor=1):
    rows = [(f"C{at}", month, factor * (10 + at + month % 3)) for at in range(5) for month in months]
    return write(path, rows, ["수용가번호", "고지년월", "사용량"])


def codes(imported):
    return [found.code for found in imported.problems]


def test_an_export_dated_next_year_changes_nothing_and_is_not_read_again(tmp_path):
    project = import_files(Project(), [export(tmp_path / "a.csv", TODAY - timedelta(14), 7)]).project
    wrong = export(tmp_path / "inbox" / "b.csv", TODAY + timedelta(358), 7)
    imported = import_files(project, [wrong.parent])
    assert imported.project.meters == project.meters and codes(imported) == ["to-come"]
    assert imported.entries[0].withdrawn and not import_files(imported.project, [wrong.parent]).problems
    with pytest.raises(Refusal, match="still to come"):
        import_files(project, [wrong])


def test_a_mistyped_year_is_left_out_and_the_other_bills_go_in(tmp_path):
    imported = import_files(Project(), [ledger(tmp_path / "a.csv", [202401, 202402, 202403, 206404])])
    assert "to-come" in codes(imported) and imported.project.monthly.bills.volumes.shape == (5, 12)


def test_a_survey_of_a_day_to_come_is_left_out(tmp_path):
    days = [date(2024, 5, 1), date(2024, 5, 2), date.today() + timedelta(30)]
    rows = [(f"S{at}", 127 + at / 10, 36 + at / 7, day, 3 + at) for at in range(4) for day in days]
    file = write(tmp_path / "a.csv", rows, ["지점명", "경도", "위도", "일자", "지하수위"])
    imported = import_files(Project(), [file], expected="stations")
    assert "to-come" in codes(imported)


@pytest.mark.parametrize(("factor", "taken"), [(1000, False), (0.001, False), (8, True)])
def test_bills_in_another_unit_are_taken_only_by_name(tmp_path, factor, taken):
    project = import_files(Project(), [ledger(tmp_path / "a.csv", [202401, 202402, 202403])]).project
    april = ledger(tmp_path / "inbox" / "b.csv", [202404], factor)
    imported = import_files(project, [april.parent])
    assert np.isfinite(imported.project.monthly.bills.volumes.array[:, 3]).all() == taken
    assert ("another-unit" in codes(imported)) != taken
    by_name = import_files(imported.project, [april]).project
    assert by_name.monthly.bills.volumes.array[0, 3] == pytest.approx(10 * factor)


def test_registers_in_litres_are_not_taken_from_a_folder(tmp_path):
    project = import_files(Project(), [export(tmp_path / "a.csv", "2024-05-06", 7)]).project
    wrong = export(tmp_path / "inbox" / "b.csv", "2024-05-13", 7, factor=1000)
    imported = import_files(project, [wrong.parent])
    assert imported.project.meters == project.meters and codes(imported) == ["another-unit"]
