import math

import pytest

from wcdesk.views.form import typed_number


@pytest.mark.parametrize(
    ("text", "number"), [("1,234,567.5", 1234567.5), ("１２，０００", 12000), (" -3 ", -3)]
)
def test_thousands_separators_and_full_width_digits_are_read(text, number):
    assert typed_number(text) == number


@pytest.mark.parametrize("text", ["1,5", "12,3456", "inf", ""])
def test_anything_else_is_no_number(text):
    assert math.isnan(typed_number(text))
