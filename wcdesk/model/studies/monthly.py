"""Monthly volumes by site, and their completion. A matrix is sites by whole years of months."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, PlainSerializer

from wcdesk.model.language import N_
from wcdesk.model.packed import Packed
from wcdesk.model.problem import Problem
from wcdesk.model.staleness import Result
from wcdesk.model.value import Floats, Ints, Numbers, Value

Method = Literal["history", "normal"]
METHOD_NAMES: dict[Method, str] = {
    "history": N_("All years (recommended)"),
    "normal": N_("One year at a time"),
}
Subject = Literal["sites", "points"]
SUBJECT_NAMES: dict[Subject, str] = {
    "sites": N_("Monthly records"),
    "points": N_("Supply and discharge points"),
}


def _unpacked(saved: Any) -> Any:
    return Packed.model_validate(saved).array if isinstance(saved, dict) else saved


def _packed(array: Floats) -> dict[str, Any]:
    return Packed.of(array).model_dump()


Matrix = Annotated[Numbers, BeforeValidator(_unpacked), PlainSerializer(_packed, when_used="json")]
"""At hand for the page, and compressed when saved."""


def months_of(first_year: int, count: int) -> Ints:
    """A matrix's columns. Months are counted from January 1970, as NumPy counts them."""
    return (first_year - 1970) * 12 + np.arange(count)


def first_days(months: Ints) -> Ints:
    return months.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)


def days_in(months: Ints) -> Ints:
    return first_days(months + 1) - first_days(months)


class MonthlyRecords(Value):
    names: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    sizes: Numbers = np.empty(0)
    """Floor area, capacity or population; blank where unknown."""
    spans: Numbers = np.empty((0, 2))
    """The first and last month that each site is listed for, with a figure or without."""
    first_year: int = 1970
    volumes: Packed = Packed.of(np.empty((0, 12)))
    unit: str = ""
    daily_means: bool = False
    """The files gave means per day, so the results are shown as such."""


class Profile(Value):
    """The joint normal distribution of a year's log volumes."""

    means: Matrix
    """For each site, by its size and type."""
    covariance: Numbers


class Completion(Result):
    """Recorded and estimated months alike; blank outside each site's life."""

    names: tuple[str, ...]
    first_year: int
    unit: str
    daily_means: bool
    volumes: Matrix
    lower: Matrix
    upper: Matrix
    """95% bounds. A recorded month is its own."""
    estimated: Matrix
    """1 or 0."""
    years: Matrix
    """The total and its 95% bounds, each by site and year."""
    outliers: Numbers
    """A row for each implausible record, the worst first: site, column, and what the other months suggest."""
    profile: Profile | None = None
    problems: tuple[Problem, ...] = ()

    @property
    def months(self) -> Ints:
        return months_of(self.first_year, self.volumes.shape[1])


class MonthlyStudy(Value):
    sites: MonthlyRecords = MonthlyRecords()
    method: Method = "history"
    outlook: bool = False
    """Go on to the end of the year after the latest record. The project's points always do."""
    plants: tuple[str, ...] = ()
    """The sites that the user has said are sewage plants."""
