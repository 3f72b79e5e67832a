"""Monthly volumes by site, and their completion. A matrix is sites by whole years of months."""

from typing import Literal

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.packed import Packed, PackedNumbers
from wcdesk.model.problem import Problem
from wcdesk.model.staleness import Result
from wcdesk.model.value import Ints, Numbers, Value

Method = Literal["history", "normal"]
METHOD_NAMES: dict[Method, str] = {
    "history": N_("All years (recommended)"),
    "normal": N_("One year at a time"),
}
Subject = Literal["bills", "sites", "points"]
SUBJECT_NAMES: dict[Subject, str] = {
    "bills": N_("Customers' bills"),
    "sites": N_("Monthly records"),
    "points": N_("Supply and discharge points"),
}
Detail = Literal["register", "previous_register", "reading_day", "period_days", "replaced"]
"""What a bill may say beside its volume. The reading day is counted from the first of the bill's month."""
Grouping = Literal["all", "type", "district"]
LAG_NAMES = {
    0: N_("End of the billed month"),
    15: N_("Middle of the billed month"),
    30: N_("End of the month before"),
    45: N_("Middle of the month before"),
    60: N_("End of two months before"),
}
"""When undated bills were read, by the days before the end of their month, at 30 to a month."""


def months_of(first_year: int, count: int) -> Ints:
    """A matrix's columns. Months are counted from January 1970, as NumPy counts them."""
    return (first_year - 1970) * 12 + np.arange(count)


def first_days(months: Ints) -> Ints:
    return _converted(months, "M", "D")


def months_at(days: Ints) -> Ints:
    return _converted(days, "D", "M")


def _converted(counts: Ints, unit: str, other: str) -> Ints:
    """By a table, since NumPy's calendar is slow for a ledger's millions of bills."""
    low = counts.min(initial=0)
    table = (
        np.arange(low, counts.max(initial=0) + 1).astype(f"datetime64[{unit}]").astype(f"datetime64[{other}]")
    )
    return table.astype(np.int64)[counts - low]


def days_in(months: Ints) -> Ints:
    return first_days(months + 1) - first_days(months)


class MonthlyRecords(Value):
    names: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    """Each site's type, such as a customer's 업종."""
    districts: tuple[str, ...] = ()
    sizes: Numbers = np.empty(0)
    """Floor area, capacity or population; blank where unknown."""
    spans: Numbers = np.empty((0, 2))
    """The first and last month that each site is listed for, with a figure or without."""
    first_year: int = 1970
    volumes: Packed = Packed.of(np.empty((0, 12)))
    """As the files give them: a bill's is under its month, however long its period."""
    details: dict[Detail, Packed] = {}
    unit: str = ""
    daily_means: bool = False
    """The files gave means per day, so the results are shown as such."""


class Profile(Value):
    """The joint normal distribution of a year's log volumes."""

    means: PackedNumbers
    """For each site, by its size and type."""
    covariance: Numbers
    groups: tuple[str, ...]
    """The types, after the empty name for all sites."""
    group_means: Numbers


class GroupTotal(Value):
    """The expected sum over some sites, and its 95% bounds. Blank where the records do not cover them."""

    grouping: Grouping
    name: str
    months: Numbers
    years: Numbers
    sites: Numbers
    """How many had any month in each year."""
    estimated: Numbers
    """The part of each month's sum that no record gives."""


class HiddenScore(Value):
    """How one method did on known figures that were hidden from it."""

    pattern: Literal["scattered", "year_end"]
    method: Literal["history", "normal", "last_year"]
    cases: int
    median_error: float
    total_error: float
    """Of the sum of all cases, with its sign."""
    coverage: float | None
    example: Numbers
    """Its estimates for the example site's year; blank for the months that it saw."""


class MonthlyValidation(Value):
    year: int
    example_site: int
    scores: tuple[HiddenScore, ...]


class Completion(Result):
    """Recorded and estimated months alike; blank outside each site's life."""

    names: tuple[str, ...]
    first_year: int
    unit: str
    daily_means: bool
    volumes: PackedNumbers
    lower: PackedNumbers
    upper: PackedNumbers
    """95% bounds. A recorded month is its own."""
    estimated: PackedNumbers
    """The share of each month that no record gives."""
    years: PackedNumbers
    """The total and its 95% bounds, each by site and year."""
    outliers: Numbers
    """A row for each implausible record, the worst first: site, column, and what the other months suggest."""
    totals: tuple[GroupTotal, ...] = ()
    cycles: dict[int, int] = {}
    """How many customers are billed every so many months."""
    profile: Profile | None = None
    validation: MonthlyValidation | None = None
    problems: tuple[Problem, ...] = ()

    @property
    def months(self) -> Ints:
        return months_of(self.first_year, self.volumes.shape[1])


class MonthlyStudy(Value):
    bills: MonthlyRecords = MonthlyRecords()
    sites: MonthlyRecords = MonthlyRecords()
    method: Method = "history"
    outlook: bool = False
    """Go on to the end of the year after the latest record. The project's points always do."""
    plants: tuple[str, ...] = ()
    """The sites that the user has said are sewage plants."""
    supplies: tuple[str, ...] = ()
    """Those that supply the customers' water, beside the project's supply points."""
    reading_lag: int = 0
