"""Spans of days: months, years, the same days a year earlier, and dry days."""

from calendar import monthrange
from datetime import date
from typing import NamedTuple

import numpy as np

from wcdesk.model.series import after
from wcdesk.model.settings import RAIN_AFFECTED_DAYS, WET_DAY_MM
from wcdesk.model.value import Bools, Floats, Ints

LOW_FLOW_MONTHS = (12, 3)
"""The first and last month of the low-flow season (갈수기)."""


def month_end(year: int, month: int) -> date:
    return date(year, month, monthrange(year, month)[1])


def _year_before(day: date) -> date:
    last = month_end(day.year - 1, day.month)
    return last if after(day, 1).day == 1 else last.replace(day=min(day.day, last.day))


class Period(NamedTuple):
    first: date
    last: date

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def year_before(self) -> "Period":
        return Period(_year_before(self.first), _year_before(self.last))

    @property
    def year_to_date(self) -> "Period":
        return Period(date(self.last.year, 1, 1), self.last)

    def within(self, other: "Period") -> "Period":
        """If they do not overlap, its `days` are not positive."""
        return Period(max(self.first, other.first), min(self.last, other.last))

    def covers(self, days: np.ndarray) -> Bools:
        return (np.datetime64(self.first) <= days) & (days <= np.datetime64(self.last))


def whole_month(year: int, month: int) -> Period:
    return Period(date(year, month, 1), month_end(year, month))


def whole_year(year: int) -> Period:
    return Period(date(year, 1, 1), date(year, 12, 31))


def year_to(last: date) -> Period:
    return Period(after(_year_before(last), 1), last)


def low_flow_season(year: int) -> Period:
    """The one that ends in this year."""
    return Period(date(year - 1, LOW_FLOW_MONTHS[0], 1), month_end(year, LOW_FLOW_MONTHS[1]))


def dry_days(rain: Floats) -> Bools:
    """By the working convention: neither wet nor rain-affected. A day whose rain is unknown is not dry."""
    maybe_wet = np.r_[np.ones(RAIN_AFFECTED_DAYS), ~(rain < WET_DAY_MM)]
    return np.convolve(maybe_wet, np.ones(RAIN_AFFECTED_DAYS + 1), "valid") == 0


def month_numbers(days: np.ndarray) -> Ints:
    """Counted from January 1970, so that the remainder by 12 is the month of the year."""
    return days.astype("M8[M]").astype(np.int64)
