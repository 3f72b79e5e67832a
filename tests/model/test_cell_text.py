import re

from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook
from openpyxl.utils.escape import unescape

from wcdesk.model.cell_text import cell_text, sheet_name


@given(st.text() | st.text("_x0041\r\a"))
def test_escaped_text_is_accepted_and_reads_back(text):
    Workbook().active["A1"] = cell_text(text)
    assert unescape(cell_text(text)) == text


def test_long_text_is_cut_between_characters():
    assert cell_text("💧" * 20_000) == "💧" * 16_383


@given(st.text() | st.sampled_from(["History", "a/b", "'a'", "가" * 40]))
def test_sheet_names_are_legal_and_distinct(wanted):
    names = []
    for _ in range(11):
        names.append(sheet_name(wanted, names))
    assert len({name.casefold() for name in names} - {"history"}) == 11
    for name in names:
        assert re.fullmatch(r"(?!')[^\\*?:/\[\]\x00-\x1f]{1,31}(?<!')", name)
