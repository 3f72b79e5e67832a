"""One date or time as people write it, whole or in part."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from wcdesk.model.mapping import DateOrder
from wcdesk.model.series import DAY as DAY_SECONDS
from wcdesk.model.value import Ints
from wcdesk.storage.importing.cells.words import plain, text_of

UNKNOWN = -1
YEAR, MONTH, DAY, SECOND = range(4)
"""The places of a stamp's parts."""


class Stamp(NamedTuple):
    year: int = UNKNOWN
    month: int = UNKNOWN
    day: int = UNKNOWN
    second: int = UNKNOWN
    """Of the day; hour 24 is 86,400."""


NO_STAMP = Stamp()
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    name[:length]: number for number, name in enumerate(_MONTHS.split(), 1) for length in (3, 4, 9)
}
_MONTH_NAME = rf"(?<![a-z])(?:{'|'.join(sorted(_MONTH_NUMBERS, key=len, reverse=True))})(?![a-z])"
_DAY_NAME = r"(?:mon|tue|wed|thu|fri|sat|sun)(?:s|nes|r|rs|ur)?(?:day)?\b\.?"
_ASIDE = re.compile(
    rf"\((?:[월화수목금토일](?:요일)?|{_DAY_NAME}|p|e|잠정)\)"
    rf"|[월화수목금토일]요일|\b{_DAY_NAME},?| ?[pe]\)$|\*+$"
    r"|(?<=\d일) [월화수목금토일]$|(?<=\d[-./]\d\d) [화수목금토]$|(?<=[-./]\d\d[-./]\d\d)\.? [월일]$"
)
_CLOCK = re.compile(
    r"(?:^|(?<=[ t_일])|(?<=\.\d\d\.)|(?<=\d{4}-\d\d-\d\d))(?P<before>오전|오후|am|pm)? ?(?P<hour>\d\d?)"
    r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?| ?시(?: ?(?P<minutes>\d\d?)분(?: ?\d\d?초)?)?"
    r"|h|(?= ?[ap]m|~|-\d\d?시))"
    r" ?(?P<after>am|pm|오전|오후)?(?: ?[~-] ?\d\d?(?::\d\d|시)?| ?(?:z|utc|kst|\+\d\d:?\d\d))?$"
)
_TRAILING_HOUR = re.compile(
    r"((?:\d\d){1,2}([-./])\d\d?\2\d\d?|\d{8}|\d\d[-./]\d\d(?=:))[ :t_.-](\d\d?|\d{4}|\d{6})"
)
_REMARK = re.compile(r"(?<=[\d.일월년]) ?\([^\d()]{1,10}\)$|(?<=\d{4})[pe]$")
_COMPACT = re.compile(r"((?:19|2\d)\d\d)(\d\d)(?:(\d\d)(?:(\d\d)(\d\d)?(\d\d)?)?)?")
_KOREAN = re.compile(r"(?:(\d{4}|\d\d) ?(?:년도?|[-./]) ?)?(?:(\d\d?) ?월[분중]? ?)?(?:(\d\d?) ?일)?\.?")
_WEEK = re.compile(r"(\d{4}\D+\d\d?\D+\d\d?)\D*?(?:[~∼]| [-–] | to ).*?(\d\d?)\D*")
_DAY_OF_YEAR = re.compile(r"((?:19|20)\d\d)[-/]([0-3]\d\d)")
_QUARTER = re.compile(r"(?:(\d{4})[ .년-]*|(?=.*[분q]))(?:([1-4]) ?(?:/4(?:분기)?|분기|q)|q([1-4]))")
_SEPARATED = re.compile(r"(\d{1,4}) ?([-./_ ]) ?(\d{1,4})(?: ?\2 ?(\d{1,4}))? ?[.일]?")
_NAMED = re.compile(
    rf"(?:(\d{{1,4}})(?:st|nd|rd|th)?[-./ ]*)?({_MONTH_NAME})[-./, ]*(\d+)?(?:st|nd|rd|th)?[-./, ']*(\d+)?"
)


def full_year(year: int) -> int:
    return year if year >= 100 else year + (2000 if year < 60 else 1900)


def stamp_of(cell: object, order: DateOrder = "ymd") -> Stamp:
    """`order` settles only what the cell itself leaves open."""
    if isinstance(cell, datetime):
        # Times that Excel has added up fall just short of the hour.
        cell += timedelta(seconds=0.5) if cell.year < 9999 else timedelta()
        return Stamp(cell.year, cell.month, cell.day, cell.hour * 3600 + cell.minute * 60 + cell.second)
    if isinstance(cell, date):
        return Stamp(cell.year, cell.month, cell.day)
    if isinstance(cell, time):
        return Stamp(second=cell.hour * 3600 + cell.minute * 60 + cell.second + round(cell.microsecond / 1e6))
    if isinstance(cell, timedelta):
        return Stamp(second=round(cell.total_seconds())) if timedelta() <= cell <= timedelta(1) else NO_STAMP
    text = cell if isinstance(cell, str) else text_of(cell)
    return _written(text, order) if 0 < len(text) < 60 else NO_STAMP


def iso_stamps(cells: Sequence[object]) -> Ints:
    """The parts of each `2024-01-31` or `2024-01-31 09:05:30` among these, all at once, for speed."""
    parts = np.full((len(cells), 4), UNKNOWN)
    at = np.flatnonzero([type(cell) is str and len(cell) in (10, 16, 19) for cell in cells])
    if not at.size:
        return parts
    codes = np.array([cells[index] for index in at.tolist()], "U19").view(np.int32).reshape(-1, 19).copy()
    untimed = codes[:, 10] == 0
    codes[untimed, 10:16] = list(b" 00:00")
    codes[codes[:, 16] == 0, 16:] = list(b":00")
    digits = np.delete(codes, [4, 7, 10, 13, 16], axis=1) - ord("0")
    century, year, month, day, hour, minute, second = (10 * digits[:, ::2] + digits[:, 1::2]).T
    found = np.column_stack([100 * century + year, month, day, hour * 3600 + minute * 60 + second])
    fits = ((digits >= 0) & (digits <= 9)).all(axis=1) & (codes[:, [13, 16]] == ord(":")).all(axis=1)
    fits &= np.isin(codes[:, 4], list(b"-./")) & (codes[:, 7] == codes[:, 4])
    fits &= np.isin(codes[:, 10], list(b" T"))
    fits &= ((found >= [1900, 1, 1, 0]) & (found <= [2999, 12, 31, DAY_SECONDS])).all(axis=1)
    found[untimed, SECOND] = UNKNOWN
    parts[at[fits]] = found[fits]
    return parts


@lru_cache(maxsize=1 << 16)
def _written(text: str, order: DateOrder) -> Stamp:
    text = plain(text).lower()
    if (week := _week(text)) != NO_STAMP:
        return week
    if found := _DAY_OF_YEAR.fullmatch(text):
        day = date(int(found[1]), 1, 1) + timedelta(int(found[2]) - 1)
        return stamp_of(day) if day.year == int(found[1]) else NO_STAMP
    shortened = _ASIDE.sub("", text).strip()
    if shortened != text and shortened.isdecimal() and len(shortened) < 3:
        shortened += "일"
    text = _REMARK.sub("", shortened) if re.match(r"\d{4}|\d+\D+\d", shortened) else shortened
    second = UNKNOWN
    if found := _TRAILING_HOUR.fullmatch(text):
        digits = found[3].zfill(2)
        text, second = found[1], _second(digits[:2], digits[2:4], digits[4:])
    elif found := _CLOCK.search(text):
        hour = int(found["hour"])
        if half := found["before"] or found["after"]:
            hour = hour % 12 + (12 if half in ("pm", "오후") else 0)
        second = _second(str(hour), found["minute"] or found["minutes"], found["second"])
        text = text[: found.start()].rstrip(" t_,")
    stamp = _date(text, order) if text else NO_STAMP
    if second != UNKNOWN and (not text or stamp.day != UNKNOWN):
        stamp = stamp._replace(second=second)
    return _if_possible(stamp)


def _week(text: str) -> Stamp:
    """The first day of `2024.1.1. ~ 1.7.`, if that is seven days."""
    if found := _WEEK.fullmatch(text):
        year, month, day = map(int, re.findall(r"\d+", found[1]))
        with suppress(ValueError, OverflowError):
            if (date(year, month, day) + timedelta(6)).day == int(found[2]):
                return Stamp(year, month, day)
    return NO_STAMP


def is_week(text: str) -> bool:
    return len(text) < 60 and _week(plain(text).lower()) != NO_STAMP


def _if_possible(stamp: Stamp) -> Stamp:
    possible = (
        stamp.month <= 12 and stamp.day <= 31 and stamp.second <= DAY_SECONDS and 0 not in stamp[:SECOND]
    )
    return stamp if possible else NO_STAMP


def _second(hour: str, minute: str | None, second: str | None) -> int:
    return int(hour) * 3600 + int(minute or 0) * 60 + int(second or 0)


def _date(text: str, order: DateOrder) -> Stamp:
    text = text.removesuffix("월") if len(text) == 7 and text[:6].isdecimal() else text
    if text.isdecimal():
        if found := _COMPACT.fullmatch(text):
            second = _second(found[4], found[5], found[6]) if found[4] else UNKNOWN
            return Stamp(int(found[1]), int(found[2]), int(found[3] or UNKNOWN), second)
        return Stamp(int(text)) if len(text) == 4 and "1900" <= text < "2300" else NO_STAMP
    if found := _QUARTER.fullmatch(text):
        return Stamp(int(found[1] or UNKNOWN), 3 * int(found[2] or found[3]) - 2)
    if found := _SEPARATED.fullmatch(text):
        return _ordered([part for part in (found[1], found[3], found[4]) if part], order)
    if (found := _KOREAN.fullmatch(text)) and (found[2] or "년" in text or not found[1]):
        year = full_year(int(found[1])) if found[1] else UNKNOWN
        return Stamp(year, int(found[2] or UNKNOWN), int(found[3] or UNKNOWN))
    if found := _NAMED.fullmatch(text):
        month = _MONTH_NUMBERS[found[2]]
        numbers = [int(part) for part in found.group(1, 3, 4) if part]
        if len(numbers) == 2 and max(numbers) < 10_000:
            day, year = numbers[::-1] if numbers[0] > 31 else numbers
            return Stamp(full_year(year), month, day)
        if len(numbers) == 1 and numbers[0] < 10_000:
            is_year = order == "ymd" or numbers[0] > 31
            return Stamp(full_year(numbers[0]), month) if is_year else Stamp(month=month, day=numbers[0])
        return NO_STAMP if numbers else Stamp(month=month)
    return NO_STAMP


def _ordered(parts: list[str], order: DateOrder) -> Stamp:
    lengths, numbers = [len(part) for part in parts], [int(part) for part in parts]
    if 3 in lengths or sum(length == 4 for length in lengths) > 1 or lengths[1:-1] == [4]:
        return NO_STAMP
    if 4 in lengths and not 1800 < max(numbers) < 3000:
        return NO_STAMP
    if lengths[0] == 4:
        # With no day, a far year is no typing error but a figure such as 2730.5.
        return Stamp(*numbers) if len(parts) == 3 or numbers[0] < 2100 else NO_STAMP
    if len(parts) == 2:
        first, last = numbers
        if lengths[1] == 4:
            return Stamp(last, first)
        if order == "ymd":
            return Stamp(full_year(first), last) if lengths[0] == 2 else NO_STAMP
        return Stamp(month=first, day=last) if order == "mdy" else Stamp(month=last, day=first)
    if lengths[order.index("y")] == 1 or (order == "ymd" and lengths[2] == 4):
        return NO_STAMP
    year, month, day = (numbers[order.index(letter)] for letter in "ymd")
    return Stamp(full_year(year), month, day)


_Y = r"(?:19|20)\d\d"
_MENTION = re.compile(
    rf"(?<![\d.])(?:(?P<span>{_Y} ?[-~/] ?{_Y}"
    rf"|(?:20)?(?P<from>1[2-9]|[2-5]\d)[-~/](?P<to>1[3-9]|[2-5]\d))"
    rf"|(?:{_Y}|'?\d\d) ?년도?(?: ?\d\d? ?월분?(?: ?\d\d? ?일(?![가-힣]))?)?"
    rf"|(?:{_Y}|'?\d\d) ?[-./_] ?\d\d?(?: ?월분?(?: ?\d\d? ?일(?![가-힣]))?|(?: ?[-./_] ?\d\d?)?\.?)"
    rf"|{_Y}(?:[01]\d(?:[0-3]\d(?:\d{{2,6}})?)?)?"
    rf"|\d\d? ?월분?(?: ?\d\d? ?일(?![가-힣]))?|\d\d?일(?![가-힣]))(?!\d)"
    rf"|{_MONTH_NAME}(?:[-., ]*(?:\d\d?, ?)?(?:{_Y}|\d\d)(?!\d))?",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def mentioned(text: str) -> tuple[Stamp, ...]:
    """The dates in a title or a name. Of a span of years, the first year."""
    stamps = []
    for found in _MENTION.finditer(plain(text[:300]).lower()):
        if found["span"]:
            stamps.append(Stamp(full_year(int(found["from"] or found["span"][:4]))))
        elif (stamp := _written(found[0].lstrip("'"), "ymd")) != NO_STAMP:
            stamps.append(stamp)
    return tuple(stamps)


@lru_cache(maxsize=4096)
def undated(text: str) -> str:
    """What stays the same in a title or a name from month to month."""
    text = re.sub(r"[상하]반기|\d ?분기|\(\d+\)", " ", _MENTION.sub(" ", plain(text[:300])))
    text = " ".join(re.sub(r"[(\[][\s~,.-]*[)\]]|_", " ", text).split()).strip("-~.,:/ ")
    return "" if re.fullmatch(r"(?i)(?:sheet|시트|table)? ?\d*", text) else text
