"""Korean and English. Source strings are English; the gettext catalogue holds the Korean."""

import locale
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date
from functools import cache
from typing import Any, Literal

from wcdesk.model.resources import RESOURCES

Language = Literal["ko", "en"]
LANGUAGES: tuple[Language, ...] = ("ko", "en")

_language: Language = "en"
_spoken_here: ContextVar[Language | None] = ContextVar("language", default=None)


def language() -> Language:
    return _spoken_here.get() or _language


@contextmanager
def speaking(chosen: Language) -> Iterator[None]:
    """For this thread alone, while the window goes on in the user's language."""
    token = _spoken_here.set(chosen)
    try:
        yield
    finally:
        _spoken_here.reset(token)


def set_language(chosen: Language) -> None:
    global _language
    _language = chosen


def system_language() -> Language:
    # Windows names it "Korean_Korea", others "ko_KR".
    name = os.environ.get("LC_ALL") or os.environ.get("LANG") or locale.getlocale()[0] or ""
    return "ko" if name.lower().startswith("ko") else "en"


@cache
def korean() -> dict[str, str]:
    from babel.messages.pofile import read_po

    with (RESOURCES / "translations" / "ko.po").open("rb") as file:
        return {str(entry.id): str(entry.string) for entry in read_po(file) if entry.id}


def _(message: str, /, **values: object) -> str:
    """The message in the user's language, with its `{fields}` filled in."""
    text = korean().get(message, message) if language() == "ko" else message
    return text.format(**values) if values else text


def N_(message: str) -> str:
    """Mark a message for the catalogue; it is translated later, where it is shown."""
    return message


def translated(names: Mapping[Any, str]) -> dict[Any, str]:
    return {key: _(name) for key, name in names.items()}


def weekday_name(weekday: int) -> str:
    names = "월 화 수 목 금 토 일" if language() == "ko" else "Mon Tue Wed Thu Fri Sat Sun"
    return names.split()[weekday]


def plain_date(day: date) -> str:
    """`2027. 1. 4.` or `2027-01-04`."""
    return f"{day.year}. {day.month}. {day.day}." if language() == "ko" else str(day)


def long_date(day: date) -> str:
    """`2027. 1. 4.(월)` or `2027-01-04 (Mon)`."""
    weekday = weekday_name(day.weekday())
    return f"{plain_date(day)}({weekday})" if language() == "ko" else f"{day} ({weekday})"


def short_date(day: date) -> str:
    """`1. 4.(월)` or `01-04 (Mon)`, for column headings."""
    weekday = weekday_name(day.weekday())
    return f"{day.month}. {day.day}.({weekday})" if language() == "ko" else f"{day:%m-%d} ({weekday})"


def date_span(first: date, last: date, form: Callable[[date], str] = long_date) -> str:
    return form(first) if first == last else f"{form(first)} ~ {form(last)}"
