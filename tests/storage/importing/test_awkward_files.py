"""Files that read as plausible and wrong figures unless their fault is seen."""

from datetime import date, datetime, timedelta

import numpy as np
import openpyxl
import pytest
import xlwt

from tests.storage.importing.savings import xlsx
from wcdesk.model.problem import Refusal
from wcdesk.model.project import Project
from wcdesk.storage.importing.layout.reading import read_file
from wcdesk.storage.importing.records.arrival import import_files

DAYS = [date(2025, 6, day) for day in range(1, 13)]
FLOWS = [700 + 37 * n % 50 for n in range(12)]
MIDNIGHT = datetime(2025, 6, 1)


def values_of(found):
    return {series.name: series.values.tolist() for series in found}


def days_of(series):
    return series.times.astype("datetime64[D]").tolist()


@pytest.mark.parametrize(
    ("heading", "row"),
    [
        ("날짜,가람,나루", "{n},{day},{flow},3"),
        ("날짜,가람,나루,", "{n},{day:%Y%m%d},{flow},3"),
        ("when\t가람\t나루", '"{n}"\t{day}\t{flow}\t3'),
        ("site,date,가람,나루", "{n},A,{day},{flow},3"),
        ("date,가람,나루", "r{n},{day},{flow},3"),
        ("date,가람,나루,비고", "{n},{day},{flow},3,맑음"),
        ("순번,날짜,가람,나루", "{n},{day},{flow},3"),
    ],
)
def test_row_numbers_without_a_heading_shift_no_name(series_in, heading, row):
    lines = (
        row.format(n=n, day=day, flow=flow) for n, (day, flow) in enumerate(zip(DAYS, FLOWS, strict=True))
    )
    assert values_of(series_in(heading, *lines)) == {"가람": FLOWS, "나루": [3] * 12}


@pytest.mark.parametrize(
    ("code", "level", "kept"),
    [
        *((code, 700, False) for code in (-999_999, -99.99, -9999.9, 99_999, 9999.99, 32_767, -32_768)),
        (999.9, 20, False),
        (999, 700, True),
        (99_999, 90_000, True),
        (-99, -120, True),
    ],
)
def test_a_code_for_no_reading_is_told_from_a_reading(series_in, code, level, kept):
    values = [level, code, level + 1, level - 1]
    (series,) = series_in("날짜,값", *(f"{day},{value}" for day, value in zip(DAYS, values, strict=False)))
    np.testing.assert_array_equal(series.values, [level, code if kept else np.nan, level + 1, level - 1])


@pytest.mark.parametrize("loss", [0.005, -0.2])
def test_stamps_that_drift_are_put_back_on_the_hour(tmp_path, loss):
    rows = [[MIDNIGHT + timedelta(seconds=hour * (3600 - loss)), 5] for hour in range(240)]
    (series,) = read_file(xlsx({"s": [["일시", "유량"], *rows]}, tmp_path)).series
    assert series.times.tolist() == [MIDNIGHT + timedelta(hours=hour) for hour in range(240)]


@pytest.mark.parametrize("top", [["7/3/2025 8:01:00 AM"], [None, "07/03/2025"], ["Page", 1, "07/03/2025"]])
@pytest.mark.parametrize("corner", ["DATE", "When"])
def test_an_ambiguous_printing_stamp_is_no_obstacle(tmp_path, top, corner):
    book = {"s": [top, [], [corner, "FLOW"], *map(list, zip(DAYS, FLOWS, strict=True)), [], top]}
    (series,) = read_file(xlsx(book, tmp_path)).series
    assert (days_of(series), series.values.tolist()) == (DAYS, FLOWS)


@pytest.mark.parametrize("columns", [1, 6])
def test_irregular_day_first_dates_with_a_13th_are_not_ambiguous(series_in, columns):
    days = [date(2025, month, day) for month, day in ((1, 2), (1, 7), (2, 4), (3, 13), (5, 6), (5, 9))]
    found = series_in("date" + ",a" * columns, *(f"{day:%d/%m/%Y}" + ",50" * columns for day in days))
    assert days_of(found[0]) == days


def test_a_samples_number_names_no_series(series_in):
    lines = [
        f"{plant}-{day:%m%d},{day},{plant},{flow + more}"
        for day, flow in zip(DAYS, FLOWS, strict=True)
        for plant, more in (("A", 0), ("A", 0), ("B", 9), ("B", 9))
    ]
    assert values_of(series_in("시료번호,채수일,어디,값", *lines)) == {
        "A": FLOWS,
        "B": [f + 9 for f in FLOWS],
    }


@pytest.mark.parametrize(
    ("heading", "cell"), [("최대일자", "{:%Y%m%d}"), ("peak", "{:%Y%m%d}"), ("최고 시각(hhmi)", "14{:%d}")]
)
def test_a_column_of_dates_or_times_is_no_series(series_in, heading, cell):
    lines = (
        f"2025-{n:02},{flow},{cell.format(date(2025, n, flow % 27 + 1))}" for n, flow in enumerate(FLOWS, 1)
    )
    assert values_of(series_in(f"월,유량,{heading}", *lines)) == {"유량": FLOWS}


@pytest.mark.parametrize("stamp", [datetime(2025, 6, 1, 23, 59, 40), "2025-06-01 23:58", "2025. 6. 1."])
@pytest.mark.parametrize("hour", ["{:02} 시", "{}:00", "{}"])
def test_a_days_log_whose_day_is_only_in_a_stamp_above(tmp_path, stamp, hour):
    rows = [[hour.format(n), 50 + n * 7 % 11, 9] for n in range(24)]
    found = read_file(
        xlsx({"s": [["일보"], [None, None, stamp], ["시간", "유량", "수위"], *rows]}, tmp_path)
    ).series
    assert [series.name for series in found] == ["유량", "수위"]
    assert found[0].times.tolist() == [MIDNIGHT + timedelta(hours=n) for n in range(24)]


@pytest.mark.parametrize(
    ("heading", "names"), [("계량기번호", ["101", "102", "107"]), ("누구", ["가", "나", "다"])]
)
@pytest.mark.parametrize("by_time", [False, True])
def test_a_long_list_with_each_meter_at_its_own_minute(series_in, heading, names, by_time):
    rng = np.random.default_rng(0)
    rows = [
        (
            name,
            MIDNIGHT + timedelta(hours=hour, minutes=minute, seconds=int(rng.integers(-4, 5))),
            minute + hour,
        )
        for name, minute in zip(names, (0, 17, 43), strict=True)
        for hour in range(48)
    ]
    rows.sort(key=lambda row: row[by_time])
    found = series_in(f"{heading},일시,지침", *("{},{},{}".format(*row) for row in rows))
    assert {series.source.facility: (series.step, series.times[-1].item().minute) for series in found} == {
        name: ("hour", minute) for name, minute in zip(names, (0, 17, 43), strict=True)
    }


@pytest.mark.parametrize("value", ["x", 5, None])
@pytest.mark.parametrize("cell", ["XFD1048576.xlsx", "A700000.xlsx", "XFD3.xlsx", "IV65536.xls", "B9000.xls"])
def test_a_stray_cell_far_from_a_small_table_is_left_out_and_named(tmp_path, cell, value):
    path, rows = tmp_path / cell, [("날짜", "유량"), *zip(DAYS, FLOWS, strict=True)]
    far = openpyxl.utils.coordinate_to_tuple(path.stem)
    cells = {(r + 1, c + 1): own for r, row in enumerate(rows) for c, own in enumerate(row)} | {far: value}
    book = openpyxl.Workbook() if path.suffix == ".xlsx" else xlwt.Workbook()
    sheet = book.active if path.suffix == ".xlsx" else book.add_sheet("a")
    for (row, column), own in cells.items():
        if path.suffix == ".xlsx":
            sheet.cell(row, column, own).font = openpyxl.styles.Font(bold=True)
        else:
            sheet.write(row - 1, column - 1, str(own) if own in DAYS else own, xlwt.easyxf("font: bold on"))
    book.save(path)
    reading = read_file(path)
    assert values_of(reading.series) == {"유량": FLOWS}
    assert [skip.details["text"] for skip in reading.skipped] == ([path.stem] if value else [])


def test_many_far_cells_are_refused_with_the_farthest(tmp_path):
    book = openpyxl.Workbook()
    for step in range(1, 20):
        book.active.cell(step * 50_000, step, "x")
    book.save(path := tmp_path / "a.xlsx")
    with pytest.raises(Refusal, match="S950000"):
        read_file(path)


@pytest.mark.parametrize(
    ("heading", "written"),
    [
        ("기간", "{0}~{1}"),
        ("week", "{0:%Y.%m.%d} - {1:%Y.%m.%d}"),
        ("기간", "{0:%Y.%m.%d.} ~ {1:%m.%d.}"),
        ("date", "{0:%Y-%j}"),
        ("date", "{0:%Y%j}"),
        ("YEAR,DOY", "{0:%Y},{0:%j}"),
    ],
)
def test_weeks_and_days_of_the_year(series_in, heading, written):
    weeks = [date(2024, 11, 25) + timedelta(7 * n) for n in range(12)]
    lines = (
        f"{written.format(day, day + timedelta(6))},{flow}" for day, flow in zip(weeks, FLOWS, strict=True)
    )
    (series,) = series_in(f"{heading},유량", *lines)
    assert (days_of(series), series.values.tolist()) == (weeks, FLOWS)


def test_hours_and_days_across_as_h01_and_d01(series_in):
    heading = "날짜," + ",".join(f"H{hour:02}" for hour in range(1, 25))
    (series,) = series_in(heading, *(f"{day}" + ",5" * 24 for day in DAYS[:2]))
    assert series.times.tolist() == [MIDNIGHT + timedelta(hours=hour) for hour in range(1, 49)]
    heading = "월," + ",".join(f"D{day:02}" for day in range(1, 32))
    (series,) = series_in(heading, *(f"2025-0{month}" + ",5" * 31 for month in (7, 8)))
    assert days_of(series) == [date(2025, 7, 1) + timedelta(day) for day in range(62)]


@pytest.mark.parametrize(("month", "written", "year"), [(6, "2025. 7. 2.", 2025), (12, "2026-01-04", 2025)])
def test_a_year_that_is_only_in_the_date_of_writing(series_in, month, written, year):
    lines = (f"{n},{flow}" for n, flow in enumerate(FLOWS, 1))
    (series,) = series_in(f"{month}월 운영월보", f"작성일: {written}", "일,유량", *lines)
    assert days_of(series)[0] == date(year, month, 1)


def test_a_dotted_number_of_a_device_or_customer_changes_no_decimal(series_in, tmp_path):
    (flow,) = series_in(
        "일자,단말IP,방류량(천㎥/일)", *(f"2024-07-0{d},192.168.100.101,12.13{d}" for d in (1, 2))
    )
    assert flow.values.tolist() == [12.131, 12.132]
    lines = [
        "수용가번호,고지년월,사용량",
        *(f"101.002.001,2024-0{month},11.12{month}" for month in (1, 2, 3)),
    ]
    (tmp_path / "bills.csv").write_text("\n".join(lines), "utf-8")
    bills = import_files(Project(), [tmp_path / "bills.csv"], expected="monthly").project.monthly.bills
    assert bills.volumes.array[0, :3] == pytest.approx([11.121, 11.122, 11.123])
