"""Public holidays, with the user's own added and removed."""

from datetime import date
from functools import cache

from wcdesk.model.language import N_, Language, _, language
from wcdesk.model.problem import refusal
from wcdesk.model.series import after, marked
from wcdesk.model.settings import Settings
from wcdesk.model.value import Floats


@cache
def _public_holidays(country: str, year: int, spoken: Language) -> dict[date, str]:
    import holidays

    try:
        return dict(
            holidays.country_holidays(country, years=year, language="ko" if spoken == "ko" else "en_US")
        )
    except NotImplementedError:
        message = N_("There is no holiday calendar for “{country}”. Use a country code such as KR or US.")
        raise refusal("no-calendar", message, country=country) from None


def holiday_names(settings: Settings, first: date, last: date) -> dict[date, str]:
    """In the user's language where the calendar has it."""
    named = dict.fromkeys(settings.added_holidays, _("Holiday"))
    for year in range(first.year, last.year + 1):
        named |= _public_holidays(settings.country.upper(), year, language())
    removed = set(settings.removed_holidays)
    return {day: name for day, name in sorted(named.items()) if first <= day <= last and day not in removed}


def holiday_marks(settings: Settings, start: date, days: int) -> Floats:
    """By day, 1 on a holiday and else 0."""
    return marked(holiday_names(settings, start, after(start, days - 1)), start, days).astype(float)


def working_days(settings: Settings, first: date, last: date) -> list[date]:
    days = (after(first, offset) for offset in range((last - first).days + 1))
    weekdays = [day for day in days if day.weekday() < 5]
    off = holiday_names(settings, first, last) if weekdays else {}
    return [day for day in weekdays if day not in off]
