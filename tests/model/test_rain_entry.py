from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wcdesk.model.language import speaking
from wcdesk.model.problem import Refusal
from wcdesk.model.rain_entry import dated_rain_text, overlaid, parse_outlook, parse_rain, rain_text

DAY = date(2027, 1, 4)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0", ("amount", 0, None)),
        (" 12.5 MM", ("amount", 12.5, None)),
        ("5～20㎜", ("range", 5, 20)),
        ("5mm - 20mm", ("range", 5, 20)),
        ("맑음", ("amount", 0, None)),
        ("강수없음", ("amount", 0, None)),
        ("5mm 미만", ("range", 0, 5)),
        ("5mm 내외", ("amount", 5, None)),
        ("50mm 이상", ("range", 50, 75)),
        ("흐리고 비 30∼80mm(많은 곳 120mm 이상)", ("range", 30, 80)),
        ("오전 30% / 오후 70%", ("probability", 70, None)),
        ("６０ ％", ("probability", 60, None)),
    ],
)
def test_rain_as_people_type_it(text, expected):
    entry = parse_rain(DAY, text)
    assert (entry.kind, entry.value, entry.high) == expected


def test_a_blank_is_unknown_not_dry():
    assert parse_rain(DAY, " ") is None


@pytest.mark.parametrize("text", ["-5", "20~5", "120%", "비", "5~20%", "99999", "1,5", "5 20"])
def test_nonsense_is_refused(text):
    with pytest.raises(Refusal, match="not a rain outlook"):
        parse_rain(DAY, text)


@given(st.from_regex(r"[1-9][0-9]?(\.5)?(%|~[1-9][0-9]{2})?", fullmatch=True))
def test_what_is_shown_reads_back(text):
    entry = parse_rain(DAY, text)
    assert parse_rain(DAY, rain_text(entry)) == entry


COMING = [date(2027, 1, 29) + timedelta(days) for days in range(7)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("30~1일 50~100mm", [(30, 3, 50, 100)]),
        ("예상 강수량\n1월 30일(토)~31일(일): 20mm 내외\n2월 2일 5-10mm", [(30, 2, 20, None), (2, 1, 5, 10)]),
        ("2~3일 60%", [(2, 1, 60, None), (3, 1, 60, None)]),
        ("맑음\t\t5", [(29, 1, 0, None), (31, 1, 5, None)]),
        ("2027-02-01 12.5, 2. 3.(수) 맑음", [(1, 1, 12.5, None), (3, 1, 0, None)]),
        ("3일간 40mm", [(29, 3, 40, None)]),
        ("10~20 mm over 2 days", [(29, 2, 10, 20)]),
    ],
)
def test_a_published_outlook_is_pasted_whole(text, expected):
    assert [(e.day.day, e.days, e.value, e.high) for e in parse_outlook(text, COMING[0], COMING)] == expected


@pytest.mark.parametrize("text", ["15일 5mm", "2~30일 5mm", "30일", "5mm 30일 7mm"])
def test_days_that_cannot_be_placed_are_refused(text):
    with pytest.raises(Refusal):
        parse_outlook(text, COMING[0], COMING)


@pytest.mark.parametrize("language", ["en", "ko"])
@given(st.integers(0, 3), st.integers(1, 4), st.integers(1, 99))
def test_a_total_over_days_reads_back_and_yields_to_any_of_its_days(language, start, days, amount):
    entry = parse_rain(COMING[start], f"{amount}~200", days)
    with speaking(language):
        assert parse_outlook(dated_rain_text(entry), COMING[0], COMING) == [entry]
    last = parse_rain(entry.dates[-1], "0")
    assert overlaid([entry], [last]) == (last,)
