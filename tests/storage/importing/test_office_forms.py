"""Forms of real offices and portals in which something looks like a date, a key or a unit and is not."""

from datetime import date, datetime, time, timedelta

import openpyxl
import pytest

from wcdesk.storage.importing.cells.units import cubic_metres, noted_unit
from wcdesk.storage.importing.layout.reading import read_file

MARCH = [date(2023, 3, day) for day in range(1, 32)]
MONTHS = [date(year, month, 1) for year in (2022, 2023) for month in range(1, 13)]
HOURS = [datetime(2023, 12, 31) + timedelta(hours=hour) for hour in range(48)]


@pytest.fixture
def read(tmp_path):
    def read(*lines, name="flows.csv"):
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        found = read_file(tmp_path / name).series
        return {s.name: dict(zip(s.times.tolist(), s.values.tolist(), strict=True)) for s in found}

    return read


def by_day(value, days=MARCH):
    return {datetime(day.year, day.month, day.day): value(day) for day in days}


@pytest.mark.parametrize(
    ("titles", "name"),
    [
        (["운영월보", "시설용량: 2000㎥/일"], "월보 2023-03.csv"),
        (["[별지 제12호서식] <개정 2019. 12. 20.>", "운영월보"], "월보 2023-03.csv"),
        (["2023년 3월 운영월보", "시설용량,2000,기준,10.5"], "월보.csv"),
        (["2023년 3월 운영월보", "※ 2021년 5월부터 고도처리"], "월보.csv"),
        (["2022년 대비 2023년 3월 운영현황"], "월보.csv"),
        ([",2023,년,3,월,운영월보"], "월보.csv"),
    ],
)
def test_the_month_is_the_reports_own_and_not_another_figure_near_it(read, titles, name):
    found = read(*titles, "일자,유입량", *(f"{day.day},{5000 + day.day}" for day in MARCH), name=name)
    assert found == {"유입량": by_day(lambda day: 5000 + day.day)}


@pytest.mark.parametrize("heading", ["유입량", "가평"])
def test_a_plant_of_two_thousand_tonnes_is_not_a_column_of_years(read, heading):
    def flow(day):
        return 2000 + day.day * 7 % 23

    found = read("2023년 3월", f"일자,{heading}", *(f"{day.day},{flow(day)}" for day in MARCH))
    assert found == {heading: by_day(flow)}


@pytest.mark.parametrize(("heading", "keys"), [("방류구", [1, 2]), ("수심(m)", [0.5, 5, 10])])
def test_a_number_can_tell_the_rows_of_a_day_apart(read, heading, keys):
    found = read(
        f"일자,{heading},유량", *(f"{day},{key},{100 * key + day.day}" for day in MARCH for key in keys)
    )
    assert found == {f"{key} / 유량": by_day(lambda day, key=key: 100 * key + day.day) for key in keys}


def test_hours_of_running_are_no_time_of_day(read):
    rows = (f"{day},{hours},{pump},{day.day}" for day in MARCH for hours, pump in ((24, "A"), (12, "B")))
    assert read("일자,가동시간,펌프,유량", *rows)["A / 유량"] == by_day(lambda day: day.day)


@pytest.mark.parametrize(
    ("heading", "written"),
    [
        ("월일", lambda day: f"{day.month + day.day / 100:g}"),
        ("년도,월일", "{:%Y,%m%d}".format),
        ("YEAR,MO,DY", "{:%Y,%m,%d}".format),
    ],
)
def test_dates_as_bare_numbers(read, heading, written):
    found = read("2023년", f"{heading},유량", *(f"{written(day)},{500 + day.day}" for day in MARCH))
    assert found == {"유량": by_day(lambda day: 500 + day.day)}


def test_years_and_months_under_one_heading(read):
    found = read("구분,,유량", *(f"{day.year},{day.month},{500 + day.month}" for day in MONTHS))
    assert found == {"유량": by_day(lambda day: 500 + day.month, MONTHS)}


@pytest.mark.parametrize(
    "form",
    ["{:%Y}년 {:%m}월 {:%d}일 {:%H}시 00분 00초", "{:%Y}.{:%m}.{:%d}.{:%H}:00", "{:%Y}-{:%m}-{:%d}{:%H}:00"],
)
def test_times_as_loggers_write_them(read, form):
    found = read("일시,유량", *(f"{form.format(*[at] * 4)},{500 + at.hour}" for at in HOURS))
    assert found == {"유량": {at: 500 + at.hour for at in HOURS}}


def test_the_weather_services_text_with_a_mark_before_its_headings(read):
    found = read("#START7777", "# YYMMDD STN  TA", *(f"{day:%Y%m%d} 108 {day.day / 2:5}" for day in MARCH))
    assert found == {"TA": by_day(lambda day: day.day / 2)}


def test_utf_8_that_could_also_be_cp949(read):
    assert list(read("a,ñ,ü,ÅÄÖ,é", "2024-01-01,1,2,3,4", "2024-01-02,1,2,3,4")) == ["ñ", "ü", "ÅÄÖ", "é"]


@pytest.mark.parametrize(
    "note",
    [
        "단위: 유량(천㎥/일), 수질(mg/L)",
        "단위: 천㎥/일  담당  팀장",
        "(단위 : mg/L, 1,000㎥/일)",
        "(단위: T-N mg/L 천 톤/일)",
        "단위: 10³㎥/일",
    ],
)
def test_a_notes_unit_of_flow_is_found_among_other_words(note):
    assert cubic_metres(noted_unit(note)) == (1000, 86_400)


@pytest.mark.parametrize(
    "written",
    [lambda day: f"'{day:%y}.{day.month}", "{0:%Y}년 {0:%m}월 유량".format, "{0:%Y%m} {0:%Y.%m}".format],
)
def test_months_across_after_a_corner(read, written):
    found = read(
        "구분," + ",".join(map(written, MONTHS)), "가평," + ",".join(str(500 + 7 * d.month) for d in MONTHS)
    )
    assert list(found.values()) == [by_day(lambda day: 500 + 7 * day.month, MONTHS)]


def test_a_year_that_starts_with_its_total(read):
    rows = [f"{day.year}년,계,9\n" * (day.month == 1) + f",{day.month}월,{500 + day.month}" for day in MONTHS]
    assert read("연도,월,유량", *rows) == {"유량": by_day(lambda day: 500 + day.month, MONTHS)}


def test_ten_days_across_at_a_time_under_one_title(read):
    rows = [
        ",".join([name, *(str(base + day.day) for day in days)])
        for days in (MARCH[:10], MARCH[10:20], MARCH[20:])
        for name, base in (("일자", 0), ("유입량", 500))
    ]
    assert read("2023년 3월", *rows) == {"유입량": by_day(lambda day: 500 + day.day)}


def test_months_side_by_side_under_one_year(read):
    found = read(
        "2023년", "3월,,5월", "일,유량,일,유량", *(f"{d},{300 + d},{d},{500 + d}" for d in range(1, 32))
    )
    days = [*MARCH, *(day.replace(month=5) for day in MARCH)]
    assert found == {"유량": by_day(lambda day: 100 * day.month + day.day, days)}


def sheets_read(path, sheets):
    workbook = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    (series,) = read_file(path).series
    return series.times.tolist()


def test_sheets_that_run_past_the_new_year(tmp_path):
    sheets = {f"{month}월": [["일", "유량"], [1, 50], [2, 70], [3, 60]] for month in (11, 12, 1)}
    times = sheets_read(tmp_path / "월보 2022-2023.xlsx", sheets)
    assert times[::3] == [datetime(2022, 11, 1), datetime(2022, 12, 1), datetime(2023, 1, 1)]


def test_what_excel_shows_as_hour_24_or_a_days_number_is_not_in_1900(tmp_path):
    hours = [[MARCH[0], datetime(1900, 1, 1) if h == 24 else time(h), 50] for h in range(1, 25)]
    times = sheets_read(tmp_path / "a.xlsx", {"a": [["날짜", "시간", "유량"], *hours]})
    assert times == [datetime(2023, 3, 1) + timedelta(hours=h) for h in range(1, 25)]
    days = [[day.replace(1900, 1), 50] for day in MARCH]
    assert sheets_read(tmp_path / "b.xlsx", {"2023년 3월": [["일자", "유량"], *days]}) == list(by_day(str))


def test_a_quantitys_name_in_the_corner_still_heads_days(read):
    found = read("2023년", "유입량(㎥),3월,5월", *(f"{d},{300 + d * d},{500 + d * d}" for d in range(1, 32)))
    days = [*MARCH, *(day.replace(month=5) for day in MARCH)]
    assert list(found.values()) == [by_day(lambda day: 100 * day.month + day.day**2, days)]


def test_an_empty_row_between_headings_and_their_units(read):
    found = read("일자,유입량,방류량", ",,", ",㎥/일,톤", *(f"{day},50,40" for day in MARCH))
    assert list(found) == ["유입량 (㎥/일)", "방류량 (톤)"]
