import ctypes
import re
import sys
import zipfile
from datetime import UTC, date, datetime

import docx
import lxml.html
import numpy as np
import openpyxl
import pytest
from hwpx import HwpxDocument
from hypothesis import given
from hypothesis import strategies as st

from wcdesk.model.language import speaking
from wcdesk.model.problem import Refusal
from wcdesk.reports.document.blocks import (
    Chart,
    Column,
    Details,
    Line,
    PageBreak,
    Row,
    Surface,
    Table,
    Text,
    Title,
)
from wcdesk.reports.document.csv_file import number_lines
from wcdesk.reports.document.excel import write_workbook
from wcdesk.reports.document.frozen import pack, unpack
from wcdesk.reports.document.hangul import write_hangul
from wcdesk.reports.document.html_table import html_table
from wcdesk.reports.document.word import write_word
from wcdesk.views.printing.devices import chart_png

COLUMNS = [Column("Name"), Column("Day"), Column("Flow", 1)]
TABLE = Table("a/b: [c]", COLUMNS, [["=1+1", date(2027, 1, 4), 12340.26], ["가\x07", None, np.nan]], "㎥/d")
CHART = Chart("Flow", [Line(np.datetime64("2027-01-01") + np.arange(3), np.array([1.5, np.nan, 3]))])
BLOCKS = [
    Title("보고", approvers=["팀장"], footer="Simulated"),
    Text("=cmd"),
    Details("More", [TABLE, TABLE]),
    CHART,
]


def test_a_workbook_holds_real_dates_and_numbers_and_text_stays_text(tmp_path):
    write_workbook(BLOCKS, tmp_path / "out.xlsx")
    notes, sheet, twin = openpyxl.load_workbook(tmp_path / "out.xlsx")
    name, day, flow = sheet[4]
    assert (name.value, name.data_type, notes["A2"].data_type) == ("=1+1", "s", "s")
    assert (day.value, flow.value, flow.number_format) == (datetime(2027, 1, 4), 12340.26, "#,##0.0")
    assert sheet["C5"].value is None
    assert twin["A2"].value == "Simulated"


def test_a_word_document_has_editable_tables_with_repeated_headings_and_pictures(tmp_path):
    write_word(BLOCKS, path := tmp_path / "out.docx", chart_png)
    document = docx.Document(path)
    box, table, _twin = document.tables
    assert box.cell(0, 0).text == "팀장"
    assert [cell.text for cell in table.rows[1].cells] == ["=1+1", "2027-01-04 (Mon)", "12,340.3"]
    assert len(document.inline_shapes) == 1
    assert "Simulated" in document.sections[0].footer.paragraphs[0].text
    assert zipfile.ZipFile(path).read("word/document.xml").count(b"tblHeader") == 2


CELLS = st.one_of(st.none(), st.text(), st.integers(), st.floats(allow_nan=False), st.dates(), st.datetimes())


@given(st.lists(st.lists(CELLS, min_size=3, max_size=3)), st.text())
def test_frozen_tables_and_text_come_back_equal(rows, text):
    blocks = [Text(text, "note"), Table(text, COLUMNS, rows, strong_rows=frozenset({1}))]
    assert unpack(pack(blocks)) == blocks


def test_frozen_charts_come_back_with_their_dates_and_blanks():
    grid = Chart("", [Surface(np.arange(2), np.arange(1), np.array([[1, np.nan]]))], map=True)
    line, surface = (chart.layers[0] for chart in unpack(pack([Row([CHART, grid])]))[0].charts)
    assert (line.x == CHART.layers[0].x).all()
    np.testing.assert_array_equal(line.y, [1.5, np.nan, 3])
    np.testing.assert_array_equal(surface.values, [[1, np.nan]])


@given(st.lists(st.tuples(*[st.floats(allow_infinity=False)] * 3), min_size=1))
def test_rows_of_numbers_read_back_exactly_with_blanks_for_nan(rows):
    read = [[float(field or "nan") for field in line.split(",")] for line in number_lines(np.array(rows))]
    np.testing.assert_array_equal(read, rows)
    assert not any("n" in line.lower() for line in number_lines(np.array(rows)))


def test_a_damaged_frozen_report_is_refused():
    with pytest.raises(Refusal):
        unpack(pack(BLOCKS)[:-40])


def test_a_word_document_is_dated_today_and_marked_korean(tmp_path):
    with speaking("ko"):
        write_word(BLOCKS, tmp_path / "out.docx", chart_png)
    about = docx.Document(tmp_path / "out.docx").core_properties
    assert (about.created.date(), about.language) == (datetime.now(UTC).date(), "ko-KR")


def test_a_hangul_document_is_valid_and_another_program_renders_its_tables_and_charts(tmp_path):
    if sys.platform == "linux":
        ctypes.CDLL("libfreetype.so.6", ctypes.RTLD_GLOBAL)  # rhwp's wheel leaves it unlinked.
    import rhwp

    write_hangul([*BLOCKS, PageBreak(), Text("둘째 쪽")], path := tmp_path / "out.hwpx", chart_png)
    assert not HwpxDocument.open(path).validate().issues
    first, second = rhwp.parse(str(path)).render_all_svg()
    shown = ["".join(re.findall(r">([^<]+)</text>", page)).replace(" ", "") for page in (first, second)]
    for words in ("팀장", "보고", "=cmd", "NameDayFlow", "=1+1", "12,340.3", "Simulated"):
        assert words in shown[0]
    assert "둘째쪽" in shown[1] and first.count("<image") == 1


def test_a_copied_table_is_html_whose_text_stays_text():
    table = Table("", COLUMNS, [["=<b>", date(2027, 1, 4), 12340.26]])
    cells = lxml.html.fromstring(html_table(table, [0])).findall(".//td")
    assert [cell.text for cell in cells] == ["=<b>", "2027-01-04", "12,340.3"]
    assert ["mso-number-format" in cell.get("style") for cell in cells] == [True, False, False]
