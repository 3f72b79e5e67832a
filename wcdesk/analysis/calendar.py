"""Public holidays, with the user's own added and removed."""

from datetime import date

import holidays

from wcdesk.model.language import N_, _, language
from wcdesk.model.problem import refusal
from wcdesk.model.series import after
from wcdesk.model.settings import Settings


def holiday_names(settings: Settings, first: date, last: date) -> dict[date, str]:
    """In the user's language where the calendar has it."""
    years = range(first.year, last.year + 1)
    try:
        public = holidays.country_holidays(
            settings.country.upper(), years=years, language="ko" if language() == "ko" else "en_US"
        )
    except NotImplementedError:
        message = N_("There is no holiday calendar for “{country}”. Use a country code such as KR or US.")
        raise refusal("no-calendar", message, country=settings.country) from None
    named = dict.fromkeys(settings.added_holidays, _("Holiday")) | dict(public)
    removed = set(settings.removed_holidays)
    return {day: name for day, name in sorted(named.items()) if first <= day <= last and day not in removed}


def working_days(settings: Settings, first: date, last: date) -> list[date]:
    days = (after(first, offset) for offset in range((last - first).days + 1))
    weekdays = [day for day in days if day.weekday() < 5]
    off = holiday_names(settings, first, last) if weekdays else {}
    return [day for day in weekdays if day not in off]
