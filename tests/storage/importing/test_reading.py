import zipfile
from datetime import date, datetime, timedelta

import numpy as np
import openpyxl
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from tests.storage.importing.books import DAYS
from tests.storage.importing.savings import rezipped, xlsx
from wcdesk.model.mapping import Hint
from wcdesk.model.problem import Refusal
from wcdesk.storage.importing.files import loading as files
from wcdesk.storage.importing.files import workbook
from wcdesk.storage.importing.layout.reading import read_file


@pytest.fixture
def read(tmp_path):
    def read(*lines, name="flows.csv", **hint):
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        return read_file(tmp_path / name, Hint(**hint))

    return read


def daily(*cells):
    return [f"{day},{cell}" for day, cell in zip(DAYS, cells, strict=False)]


def skips(reading):
    return {skip.code: skip.details.get("cell") for skip in reading.skipped}


def refused(action):
    with pytest.raises(Refusal) as caught:
        action()
    return caught.value.problem


def test_a_plain_table_keeps_its_headings_and_all_its_columns(read):
    rows = daily(*(f"{n + 1},2000,{7 if n == 3 else ''},,{2001 + n}" for n in range(9)))
    reading = read("date,Flow  A (m3/d),constant,sparse,blank,=1+1", *rows)
    sums = {series.name: np.nansum(series.values) for series in reading.series}
    assert sums == {"Flow  A (m3/d)": 45, "constant": 18_000, "sparse": 7, "blank": 0, "=1+1": 18_045}
    assert not reading.skipped


def test_numbers_as_people_type_them(read):
    cells = [
        '"1,234.5"',
        "１２",
        " 1 200 ",
        "△3",
        "(4)",
        "'5",
        "6 ㎥",
        "1e3",
        "-",
        "점검",
        "약 7",
        "#N/A",
        "-999",
    ]
    reading = read("날짜,유량", *daily(*cells))
    np.testing.assert_array_equal(
        reading.series[0].values, [1234.5, 12, 1200, -3, -4, 5, 6, 1000, *[np.nan] * 5]
    )
    assert skips(reading) == {"not-a-number": "B11, B12, B13", "no-reading": "B14"}


def test_a_laboratorys_words_are_results_only_in_its_own_columns(read):
    reading = read("날짜,BOD,방류량", *daily("불검출,ND", "점검,5", "<0.5,6", "7,7"), f"{DAYS[3]},9,7")
    np.testing.assert_array_equal(
        [s.values for s in reading.series], [[0, np.nan, 0.25, 8], [np.nan, 5, 6, 7]]
    )


def test_a_cell_in_another_unit_is_not_mixed_in(read):
    reading = read("날짜,유량", *daily("900톤", "1.2천톤", "950톤"))
    np.testing.assert_array_equal(reading.series[0].values, [900, np.nan, 950])
    assert skips(reading) == {"other-unit": "B3"}


def test_decimal_commas_change_the_meaning_of_the_whole_sheet(read):
    reading = read("date;flow", "2024-01-01;1.234,5", "2024-01-02;1.300", "2024-01-03;12,25")
    assert reading.series[0].values.tolist() == [1234.5, 1300, 12.25]


def test_an_unquoted_thousands_separator_is_never_read_as_a_small_flow(read):
    reading = read("date,flow", *daily(900, "1,234", 950))
    assert reading.series[0].values.tolist() == [900, 950]
    assert skips(reading)["overlong"] == "A3"
    assert refused(lambda: read("date,flow", *daily("1,234", "1,300"))).code == "overlong"


def test_ambiguous_dates_are_asked_about(read):
    lines = ["date,flow", *(f"{n:02}/01/2024,{n}" for n in range(1, 13))]
    assert "02/01/2024" in str(refused(lambda: read(*lines)))
    assert read(*lines, order="dmy").series[0].times[1] == np.datetime64("2024-01-02")
    assert read(*lines, order="mdy").series[0].times[1] == np.datetime64("2024-02-01")


def test_october_that_excel_has_shortened(read):
    months = [2023.09, 2023.1, 2023.11, 2023.12, 2024.01]
    times = read("시점,값", *(f"{month},5" for month in months)).series[0].times
    assert times.tolist() == [datetime(2023, m, 1) for m in range(9, 13)] + [datetime(2024, 1, 1)]


@pytest.mark.parametrize(("epoch", "serial"), [(None, 45292), (CALENDAR_MAC_1904, 43830)])
def test_unformatted_serial_numbers(tmp_path, epoch, serial):
    path = xlsx({"s": [["날짜", "a"], *([serial + n, 5] for n in range(3))]}, tmp_path, epoch=epoch)
    assert read_file(path).series[0].times[0] == np.datetime64("2024-01-01")


@pytest.mark.parametrize("typo", ["2204-01-06", "1900-01-06", "2013-12-06", "2024-12-06"])
def test_a_stray_date_is_reported_and_opens_no_gap(read, typo):
    rows = daily(*range(30))
    rows[5] = f"{typo},5"
    reading = read("date,flow", *rows)
    assert reading.series[0].times[[0, -1]].tolist() == [datetime(2023, 12, 1), datetime(2023, 12, 30)]
    assert skips(reading) == {"stray-date": "A7"}


def test_a_long_outage_is_not_a_stray_date(read):
    later = [f"{day + timedelta(3000)},1" for day in DAYS[:20]]
    assert len(read("date,flow", *daily(*range(30)), *later).series[0].times) == 50


def test_rows_without_a_real_date_are_reported(read):
    rows = ["2023-02-27,1", "2023-02-28,2", "2023-02-30,3", ",4", "2023-03-01,5", "합계,15"]
    reading = read("date,flow", *rows)
    assert reading.series[0].values.tolist() == [1, 2, 5]
    assert skips(reading) == {"not-a-date": "A4", "no-date": "A5", "summary": "A7"}


def test_duplicate_dates(read):
    rows = daily(*range(10))
    assert skips(read("date,flow", *rows, *rows)).keys() == {"repeated"}
    reading = read("date,flow", *rows, "2023-12-03,99")
    np.testing.assert_array_equal(reading.series[0].values[:4], [0, 1, np.nan, 3])
    assert skips(reading) == {"duplicate-dates": "A4, A12"}
    assert "Duplicate dates" in str(refused(lambda: read("date,flow", *rows, *daily(*range(50, 60)))))


def test_a_month_that_is_named_nowhere_can_be_typed(read):
    lines = ["일,유량", *(f"{n},{n * 7 % 5}" for n in range(1, 31))]
    assert refused(lambda: read(*lines)).code == "no-period"
    assert read(*lines, period="2024-04").series[0].times[-1] == np.datetime64("2024-04-30")
    assert read(*lines, name="월보_2404.csv").series[0].times[-1] == np.datetime64("2024-04-30")


def test_a_title_that_contradicts_its_sheet_is_reported(tmp_path):
    rows = [["2024년 1월 월보"], ["일", "유량"], *([n, 5] for n in range(1, 29))]
    assert "two-periods" in skips(read_file(xlsx({"2월": rows}, tmp_path)))


def test_the_user_can_point_at_the_dates(read):
    lines = ["접수,채수,BOD", *(f"{day + timedelta(3)},{day},5" for day in DAYS[:9])]
    assert read(*lines).series[0].times[0] == np.datetime64("2023-12-04")
    assert read(*lines, first_date=(2, 1)).series[0].times[0] == np.datetime64("2023-12-02")


@pytest.mark.parametrize(
    ("name", "station", "stamp", "blank"),
    [
        ("OBS_ASOS_DD.csv", 108, "2024-01-0{}", 0),
        ("rain.csv", 108, "2024-01-0{}", 0),
        ("rain.csv", 401, "2024-01-0{}", np.nan),
        ("OBS_AWS_DD.csv", 116, "2024-01-0{}", np.nan),
        ("OBS_ASOS_MNH.csv", 108, "2024-0{}", np.nan),
        ("OBS_ASOS_TIM.csv", 108, "2024-01-01 0{}:00", 0),
    ],
)
def test_blank_rain_is_dry_only_in_daily_and_hourly_asos_files(read, name, station, stamp, blank):
    rows = [f"{station},{stamp.format(n)},{rain},{rain}" for n, rain in ((1, 2.5), (2, ""), (3, 1))]
    rain, temperature = read("지점,일시,강수량(mm),기온(°C)", *rows, name=name).series
    np.testing.assert_array_equal([rain.values[1], temperature.values[1]], [blank, np.nan])


@pytest.mark.parametrize("stored", [b"<v/>", b"", b"<v>0</v>"])
def test_a_formula_without_a_stored_value_is_reported(tmp_path, stored):
    path = xlsx({"s": [["날짜", "a"], [DAYS[0], 5], [DAYS[1], "=B2*2"], [DAYS[2], 7]]}, tmp_path)
    rezipped(
        path,
        lambda name, xml: (
            xml.replace(b"<v></v>", b"<v/>").replace(b"<v />", b"<v/>").replace(b"<v/>", stored)
        ),
    )
    reading = read_file(path)
    np.testing.assert_array_equal(reading.series[0].values, [5, np.nan, 7])
    assert skips(reading) == {"formula": "B3"}


def test_a_formula_with_its_value_is_read(tmp_path):
    path = xlsx({"s": [["날짜", "a"], [DAYS[0], 5], [DAYS[1], "=B2*2"]]}, tmp_path)
    rezipped(
        path,
        lambda name, xml: (
            xml.replace(b"<v></v>", b"<v/>").replace(b"<v />", b"<v/>").replace(b"<v/>", b"<v>10</v>")
        ),
    )
    assert read_file(path).series[0].values.tolist() == [5, 10]


def test_merged_cells_of_a_web_page(read):
    page = (
        "<h2>2024년 3월</h2><table><tr><th rowspan=2>일<th colspan=2>방류량<tr><th>가람<th>나루"
        "<tr><td>1<td>1,100<td>21<tr><td>2<td>1,200<td>22</table>"
    )
    found = {series.name: series.values.tolist() for series in read(page, name="page.xls").series}
    assert found == {"방류량 / 가람": [1100, 1200], "방류량 / 나루": [21, 22]}


def test_a_folder_for_each_plant(tmp_path):
    for level, plant in enumerate(["가람", "나루"]):
        (tmp_path / plant).mkdir()
        for month in (1, 2):
            rows = [f"{date(2024, month, day)},{level * 100 + day}" for day in range(1, 29)]
            (tmp_path / plant / f"월보 {month}월.csv").write_text(
                "\n".join(["날짜,방류량", *rows]), encoding="cp949"
            )
    (tmp_path / "broken.xlsx").write_bytes(b"PK\x03\x04")
    (tmp_path / "~$open.xlsx").write_bytes(b"\x05")
    reading = read_file(tmp_path)
    assert {series.name: len(series.times) for series in reading.series} == {
        "가람 / 방류량": 56,
        "나루 / 방류량": 56,
    }
    assert [skip.details["file"] for skip in reading.skipped] == ["broken.xlsx"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "empty"),
        (b"Dear officer,\nthe figures follow by post.", "not a table"),
        (b"date,flow\n", "not a table"),
        (b"%PDF-1.7 ...", "not a table"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + bytes(range(256)), "not a table"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"<html><body>Please sign in</body></html>", "no table"),
        (b'date,flow\n2024-01-01,"5\n2024-01-02,6\n2024-01-03,7\n', "quotation mark"),
        (b"id,money\n1,100\n2,200\n3,300", "No date column"),
        (
            "시설,준공일,용량\n가,1998-03-02,500\n나,2004-11-20,70\n다,2011-06-01,90".encode(),
            "No date column",
        ),
        (b"<!-- FasooSecureContainer -->\x00\x01", "DRM"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
    ],
)
def test_what_is_not_a_dated_table_is_refused_with_its_cause(tmp_path, content, words):
    (tmp_path / "file.xlsx").write_bytes(content)
    message = str(refused(lambda: read_file(tmp_path / "file.xlsx")))
    assert words in message and message.startswith("file.xlsx")


def test_limits(tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"] = 1
    book.save(path := tmp_path / "one.xlsx")
    (ragged := tmp_path / "ragged.csv").write_text("1," * 5000 + "\n1,2" * 5000, encoding="ascii")
    assert refused(lambda: read_file(ragged)).code == "too-many-cells"
    with zipfile.ZipFile(path) as archive:
        monkeypatch.setattr(workbook, "MAX_UNPACKED", max(part.file_size for part in archive.infolist()))
    assert "unpacks" in str(refused(lambda: read_file(path)))
    monkeypatch.setattr(files, "MAX_BYTES", 100)
    assert "larger than" in str(refused(lambda: read_file(path)))
