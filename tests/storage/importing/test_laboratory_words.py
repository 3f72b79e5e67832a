import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wcdesk.storage.importing.cells.words import laboratory_number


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
