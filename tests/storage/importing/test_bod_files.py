import math
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wcdesk.storage.importing.cells.words import laboratory_number
from wcdesk.storage.importing.records.bod import read_samples


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("불검출", 0),
        ("N.D.", 0),
        ("<0.5", 0.25),
        ("＜ 0.5", 0.25),
        ("0.5 미만", 0.25),
        (">300", 300),
        ("1,200", 1200),
    ],
)
def test_laboratory_words_are_results(text, number):
    assert laboratory_number(text) == number


@given(st.text(alphabet="<>=≤ .,-점검미만xyz"))
def test_other_words_are_not(text):
    assert math.isnan(laboratory_number(text))


def test_a_second_file_adds_days_and_blanks_erase_nothing(tmp_path):
    heading = "날짜,유입 BOD(mg/L),COD(mg/L),유입량(㎥/h)\n"
    (tmp_path / "1.csv").write_text(
        heading + "2024-01-01,불검출,80,100\n2024-01-02,150,<0.5,100\n2024-01-03,점검,70,100\n",
        encoding="cp949",
    )
    (tmp_path / "2.csv").write_text(heading + "2024-01-02,,75,100\n2024-01-04,140,85,200\n", encoding="utf-8")
    study, problems = read_samples(None, tmp_path / "1.csv")
    assert [study.target.series.on(date(2024, 1, day)) for day in (1, 2, 3)] == [0, 150, None]
    assert list(study.cod.series.values) == [80, 0.25, 70]
    assert "점검" in str(problems[0]) and len(problems) == 1
    study, problems = read_samples(study, tmp_path / "2.csv")
    assert [study.target.series.on(date(2024, 1, day)) for day in (2, 4)] == [150, 140]
    assert list(study.flow.series.values) == [2400, 2400, 2400, 4800]
    assert [problem.code for problem in problems] == ["bod-replaced"]
