"""The rain outlook as the weather service publishes it and as people type it. Nothing means unknown."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from wcdesk.model.language import N_, _, short_date
from wcdesk.model.problem import Refusal, refusal
from wcdesk.model.series import after
from wcdesk.model.settings import RainDay

OPEN_ENDED = 1.5
"""“50 mm or more” is taken as 50 to 75 mm."""
_NUMBER = r"(\d+(?:\.\d+)?)"
_AMOUNT = re.compile(
    rf"(?:약|about)?(<|under|>|over)?{_NUMBER}(?:mm)?(?:~{_NUMBER}(?:mm)?)?(미만|이하|이상|내외|안팎|\+)?"
)
_CHANCES = re.compile(r"(?:\d+(?:\.\d+)?%)+")
_DRY = re.compile(
    r"(?:맑음|구름많음|구름조금|흐림|(?:강수|비)?없음|dry|clear|sunny|cloudy|none|norain|빗방울)+"
)
# Labels, the half of the day, and the "up to ... in places" that follows a county's own figure.
_ASIDES = re.compile(r"\([^)]*\)|예상|강수량|강수확률|강우량|오전|오후|합계|총|total|[:,/·○]")
_SKY = re.compile(r"맑음|구름많음|흐리고|흐림|한때|가끔|소나기|비|눈|rain|showers")
_SPAN = re.compile(r"^(\d+)일간|over(\d+)days$")
_WEEKDAY = r"(?:\s*\([^)\d]{1,3}\))?"
_DAY = r"(?:\d{4}-\d\d-(\d\d)|(?:\d+월\s*)?(\d+)일(?!간)|\d+\.\s*(\d+)\.(?!\d)|\d\d-(\d\d)(?=\s*\())"
_DAYS = re.compile(rf"(?:(?:{_DAY}|(?:\d+월\s*)?(\d+)){_WEEKDAY}\s*[~-]\s*)?{_DAY}{_WEEKDAY}")


def _unreadable(text: str, day: date) -> Refusal:
    message = N_(
        "“{text}” is not a rain outlook. Type an amount (12), a range (5~20) or a probability (60%)."
    )
    return refusal("rain-entry", message, text=text.strip(), day=day)


def _normal(text: str) -> str:
    return re.sub("[∼〜–]", "~", unicodedata.normalize("NFKC", text).lower())


def parse_rain(day: date, text: str, days: int = 1) -> RainDay | None:
    """One entry, which with more `days` is their total."""
    if not text.strip():
        return None
    words = _ASIDES.sub(" ", _normal(text).replace("-", "~"))
    if re.search(r"\d\s+\d", words):  # Two numbers must not run together into one.
        raise _unreadable(text, day)
    typed = "".join(words.split())
    if span := _SPAN.search(typed):
        typed, days = typed.replace(span[0], ""), int(span[1] or span[2])
    try:
        if _DRY.fullmatch(typed):
            return RainDay(day=day, days=days, kind="amount", value=0)
        typed = _SKY.sub("", typed)
        if _CHANCES.fullmatch(typed):
            chance = max(map(float, typed.split("%")[:-1]))
            return RainDay(day=day, days=days, kind="probability", value=chance)
        if match := _AMOUNT.fullmatch(typed):
            value, bound = float(match[2]), match[1] or match[4]
            low, high = value, float(match[3]) if match[3] else None
            if bound in ("<", "under", "미만", "이하") and high is None:
                low, high = 0, value
            elif bound in (">", "over", "이상", "+") and high is None:
                high = OPEN_ENDED * value
            return RainDay(
                day=day, days=days, kind="amount" if high is None else "range", value=low, high=high
            )
    except ValueError:
        pass
    raise _unreadable(text, day)


def _named_day(number: str, coming: Sequence[date], text: str) -> date:
    if found := next((day for day in coming if day.day == int(number)), None):
        return found
    message = N_("“{text}” names a day outside the forecast, which is for {first} ~ {last}.")
    raise refusal(
        "rain-day", message, text=text.strip(), first=short_date(coming[0]), last=short_date(coming[-1])
    )


def _parts(text: str, day: date, coming: Sequence[date]) -> Iterator[tuple[date, str, int]]:
    """Each entry's first day, words and number of days."""
    labels = list(_DAYS.finditer(text))
    if not labels:  # Cells copied from a table follow one another from the day that they are pasted on.
        for offset, cell in enumerate(re.split(r"\r?\n|\t", text.rstrip())):
            if after(day, offset) in coming:
                yield after(day, offset), cell, 1
    elif re.search(r"\d", text[: labels[0].start()]):
        raise _unreadable(text, day)
    for label, end in zip(labels, [*(later.start() for later in labels[1:]), len(text)], strict=False):
        numbers = [number for number in label.groups() if number]
        first, last = (_named_day(number, coming, label[0]) for number in (numbers[0], numbers[-1]))
        words = text[label.end() : end].strip(" \t\r\n,;-")
        if last < first or not words:
            raise _unreadable(text[label.start() : end], first)
        yield first, words, (last - first).days + 1


def names_its_days(text: str) -> bool:
    return bool(_DAYS.search(_normal(text)))


def parse_outlook(text: str, day: date, coming: Sequence[date]) -> list[RainDay]:
    """Typed for `day`, unless it names days of its own among the `coming` ones: `3~5일 50~100mm`."""
    entries = []
    for first, words, days in _parts(_normal(text), day, coming):
        if (entry := parse_rain(first, words, days)) is None:
            continue
        if entry.kind == "probability" or not (entry.high or entry.value):  # These hold for each day alone.
            entries += [entry.but(day=each, days=1) for each in entry.dates]
        else:
            entries.append(entry)
    return entries


def overlaid(
    old: Iterable[RainDay], new: Sequence[RainDay], cleared: Iterable[date] = ()
) -> tuple[RainDay, ...]:
    """An old entry goes if any of its days is given again or cleared."""
    taken = {*cleared, *(day for entry in new for day in entry.dates)}
    kept = [entry for entry in old if taken.isdisjoint(entry.dates)]
    return tuple(sorted([*kept, *new], key=lambda entry: entry.day))


def rain_text(entry: RainDay) -> str:
    """It reads back as the same entry."""
    amount = f"{entry.value:g}~{entry.high:g}" if entry.kind == "range" else f"{entry.value:g}"
    return amount + ("%" if entry.kind == "probability" else " mm")


def dated_rain_text(entry: RainDay) -> str:
    if entry.days == 1:
        return f"{short_date(entry.day)} {rain_text(entry)}"
    first, last = short_date(entry.day), short_date(entry.dates[-1])
    return _("{first}~{last} total {rain}", first=first, last=last, rain=rain_text(entry))
