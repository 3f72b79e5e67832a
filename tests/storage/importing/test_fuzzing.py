"""Whatever the file, the importer ends in sound series or in a message."""

from contextlib import suppress
from datetime import date, datetime, time, timedelta

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.storage.importing.books import BOOKS
from tests.storage.importing.savings import SAVINGS
from wcdesk.model.mapping import Hint
from wcdesk.model.problem import Refusal
from wcdesk.model.project import Project
from wcdesk.storage.importing.cells.grid import grid_of
from wcdesk.storage.importing.cells.stamps import stamp_of
from wcdesk.storage.importing.cells.words import number_and_unit
from wcdesk.storage.importing.files.loading import files_in
from wcdesk.storage.importing.layout.plain_table import read_table
from wcdesk.storage.importing.layout.reading import read_file
from wcdesk.storage.importing.records.conversion import to_daily
from wcdesk.storage.importing.records.draft import draft_of, preview_of
from wcdesk.storage.importing.records.inbox import File, Inbox
from wcdesk.storage.importing.records.kind import Sheet

WORDS = [
    "",
    " ",
    "-",
    "날짜",
    "연도",
    "월",
    "일",
    "시간",
    "분",
    "구분",
    "합계",
    "시설명",
    "번호",
    "방류량(적산)",
    "㎥/h",
]
WORDS += [
    "3월",
    "31일",
    "24시",
    "2024년",
    "2024.1",
    "1/2",
    "01/02/2024",
    "2024-02-30",
    "2204-01-01",
    "단위: 톤",
    "{x}",
    "²",
]
VALUES = [0.0, 1.0, 13.0, -1.0, 0.5, 2024.0, 45000.0, 202413.0, 20240101.0, 1e308, float("inf"), True]
VALUES += [date.min, date.max, datetime.max, time(23, 59, 59, 999_999), timedelta(1), timedelta(-9)]
EDITS = ["cell", "cell", "row", "column", "drop row", "drop column", "repeat", "cut", "turn"]
HINTS = [{}, {}, {}, {"direction": "across"}, {"direction": "down"}, {"order": "dmy"}, {"period": "2024-02"}]
HINTS += [{"first_date": (2, 1)}, {"first_date": (900, 0)}, {"heading_lines": 3}]


def mangled(random):
    rows = random.choice(list(BOOKS[random.choice(list(BOOKS))]()[0].values()))[
        : random.choice([3, 6, 40, 80])
    ]
    width = max(map(len, rows))
    rows = [["" if cell is None else cell for cell in row] + [""] * (width - len(row)) for row in rows]
    for edit in random.choices(EDITS, k=random.randint(1, 6)):
        r, c, odd = random.randrange(len(rows)), random.randrange(len(rows[0])), random.choice(WORDS + VALUES)
        match edit:
            case "cell":
                rows[random.choice([r, min(r, 1)])][random.choice([c, 0])] = odd
            case "row":
                rows.insert(r, [odd] * len(rows[0]))
            case "column":
                rows = [[*row[:c], odd, *row[c:]] for row in rows]
            case "drop row":
                rows = rows[:r] + rows[r + 1 :] or rows
            case "drop column":
                rows = [row[:c] + row[c + 1 :] or row for row in rows]
            case "repeat":
                rows += [list(row) for row in rows[r:]]
            case "cut":
                rows = [row[: c + 1] for row in rows]
            case "turn":
                rows = [list(row) for row in zip(*rows, strict=True)]
    return rows


def check_sheet(random):
    inbox = Inbox(
        [File("2024-03.csv", "", 0, [Sheet(grid_of(mangled(random), "2024-03.csv"), kind="daily")])]
    )
    draft = draft_of(Project(), inbox).with_sheet(
        0, lambda sheet: sheet.but(hint=Hint(**random.choice(HINTS)))
    )
    preview_of(draft.sheets[0])
    series = draft.done.reading.series
    assert all(map(str, draft.problems)) and (series or draft.problems)
    assert len({each.name for each in series}) == len(series)
    for each in series[:3]:
        assert (np.diff(each.times) > np.timedelta64(0)).all() and len(each.times) == len(each.values)
        assert np.datetime64("1900") < each.times[0] <= each.times[-1] < np.datetime64("2101")
        with suppress(Refusal):
            to_daily(each, "discharge", measure=random.choice(["rate", "amount", "counter"]))


def check_bytes(random, folder):
    book = {"s": next(iter(BOOKS[random.choice(list(BOOKS))]()[0].values()))[:8]}
    path = files_in(SAVINGS[random.choice(list(SAVINGS))](book, folder))[0]
    data = bytearray(path.read_bytes())
    for _edit in range(random.randint(1, 8)):
        at = random.randrange(len(data))
        data[at : at + random.choice([1, 1, 1, 0, 9])] = random.choice(
            [b"\xff", b"\0", b'"', b"\n", b",", b"9", b"<"]
        )
    path.write_bytes(data)
    for read in (read_file, read_table):
        try:
            read(path)
        except Refusal as refused:
            assert path.name in str(refused.problem)


@settings(max_examples=250)
@given(st.randoms(use_true_random=True))
def test_mangled_sheets(random):
    check_sheet(random)


@settings(max_examples=120)
@given(random=st.randoms(use_true_random=True))
def test_damaged_files(tmp_path_factory, random):
    check_bytes(random, tmp_path_factory.mktemp("damaged"))


@settings(max_examples=200)
@given(
    st.dates(date(1901, 1, 1), date(2099, 12, 31)),
    st.sampled_from(["{}.{}.{}.", "{}년 {}월 {}일", "{}/{:02}/{:02}", "{}{:02}{:02}"]),
)
def test_any_day_in_any_spelling(day, spelling):
    assert stamp_of(spelling.format(day.year, day.month, day.day))[:3] == (day.year, day.month, day.day)


@settings(max_examples=200)
@given(st.integers(-(10**12), 10**12))
def test_any_grouped_number(cents):
    assert number_and_unit(f"{cents / 100:,.2f} 톤") == (cents / 100, "톤")
