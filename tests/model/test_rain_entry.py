from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wcdesk.model.problem import Refusal
from wcdesk.model.rain_entry import parse_rain, rain_text

DAY = date(2027, 1, 4)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0", ("amount", 0, None)),
        (" 12.5 MM", ("amount", 12.5, None)),
        ("5～20㎜", ("range", 5, 20)),
        ("5mm - 20mm", ("range", 5, 20)),
        ("６０ ％", ("probability", 60, None)),
    ],
)
def test_rain_as_people_type_it(text, expected):
    entry = parse_rain(DAY, text)
    assert (entry.kind, entry.value, entry.high) == expected


def test_a_blank_is_unknown_not_dry():
    assert parse_rain(DAY, " ") is None


@pytest.mark.parametrize("text", ["-5", "20~5", "120%", "비", "5~20%", "99999"])
def test_nonsense_is_refused(text):
    with pytest.raises(Refusal, match="not a rain outlook"):
        parse_rain(DAY, text)


@given(st.from_regex(r"[1-9][0-9]?(\.5)?(%|~[1-9][0-9]{2})?", fullmatch=True))
def test_what_is_shown_reads_back(text):
    entry = parse_rain(DAY, text)
    assert parse_rain(DAY, rain_text(entry)) == entry
