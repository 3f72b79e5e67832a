import numpy as np
import pytest

from tests.storage.importing.savings import SAVINGS
from wcdesk.model.problem import Refusal
from wcdesk.storage.importing.files.loading import files_in
from wcdesk.storage.importing.layout.plain_table import read_table

ROWS = [
    ["수질 검사 결과"],
    [],
    ["ID", "채수일", "BOD", "Size "],
    [None, None, "mg/L", "m2"],
    ["007", "2024. 1. 5.", 1200.5, 3],
    [],
    [123, 20240112, "불검출", None],
    ["ID", "채수일", "BOD", "Size "],
    ["c", "모름", "<0.5", 5],
    ["평균", None, 400.5, 4],
    ["※ 잠정치"],
]


@pytest.mark.parametrize("saving", SAVINGS)
def test_an_untidy_table(tmp_path, saving):
    table = read_table(files_in(SAVINGS[saving]({"s": ROWS}, tmp_path))[0])
    assert table.headings == ["ID", "채수일", "BOD (mg/L)", "Size (m2)"]
    assert table.texts(table.require("id")) == ["007", "123", "c"]
    bod = table.require("생물화학적산소요구량", "bod")
    assert table.texts(bod)[1:] == ["불검출", "<0.5"]
    np.testing.assert_array_equal(table.numbers(bod), [1200.5, 0, 0.25])
    assert table.dates(table.date_heading()).astype("datetime64[D]").astype(str).tolist() == [
        "2024-01-05",
        "2024-01-12",
        "NaT",
    ]
    assert [skip.code for skip in table.skipped] == ["summary"]
    assert table.find("elev") is None
    with pytest.raises(Refusal, match="Size"):
        table.require("sise")


def test_headings_that_look_like_marks_for_no_value(tmp_path):
    (tmp_path / "points.csv").write_text("x,y,Na\n1,2,3\n4,5,6", encoding="ascii")
    assert read_table(tmp_path / "points.csv").headings == ["x", "y", "Na"]
