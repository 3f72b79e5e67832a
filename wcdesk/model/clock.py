"""Today's date, which decides the days to forecast."""

from datetime import date
from functools import cache


@cache
def today() -> date:
    """It stands still until `turn_day`, so that midnight cannot fall between a forecast and its report."""
    return date.today()


def turn_day() -> bool:
    """Whether the date has changed."""
    before = today()
    today.cache_clear()
    return today() != before
