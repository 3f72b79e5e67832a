"""Monthly records as periods with a volume, and the regression's inputs."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from wcdesk.analysis.resampling import resample
from wcdesk.model.language import N_
from wcdesk.model.node import Node
from wcdesk.model.packed import Packed
from wcdesk.model.problem import Problem, problem, refusal
from wcdesk.model.series import DailySeries
from wcdesk.model.studies.monthly import MonthlyRecords, days_in, first_days, months_of
from wcdesk.model.value import Bools, Floats, Ints

MAX_GROUPS = 30
MAX_NAMED = 10


@dataclass(frozen=True)
class Periods:
    """In order of site, then time. Days are counted from 1970, and a period ends where the next may start."""

    sites: Ints
    starts: Ints
    ends: Ints
    volumes: Floats
    lives: Ints
    """For each site, the start and end of the time that is to be covered."""
    problems: list[Problem]
    cycles: dict[int, int] = field(default_factory=dict)
    covered_from: int | None = None
    """The day from which all sites that then existed are in the records, if that is not the first."""

    def only(self, kept: Bools) -> "Periods":
        sites, starts, ends = self.sites[kept], self.starts[kept], self.ends[kept]
        return replace(self, sites=sites, starts=starts, ends=ends, volumes=self.volumes[kept])


def naming(code: str, message: str, count: int, place: Callable[[int], str]) -> list[Problem]:
    """One problem for any number of places, of which the first few are named."""
    places = [*map(place, range(min(count, MAX_NAMED))), *(["…"] if count > MAX_NAMED else [])]
    return [problem(code, message, count=f"{count:,}", places=", ".join(places))] if count else []


def naming_months(code: str, message: str, names: Sequence[str], sites: Ints, months: Ints) -> list[Problem]:
    return naming(code, message, len(sites), lambda at: f"{names[sites[at]]} {months.astype('M8[M]')[at]}")


def usable_volumes(records: MonthlyRecords) -> tuple[Floats, list[Problem]]:
    volumes = records.volumes.array
    sites, columns = np.nonzero(volumes < 0)
    volumes[sites, columns] = np.nan
    message = N_("Negative values were treated as missing ({count} in all): {places}")
    months = months_of(records.first_year, volumes.shape[1])[columns]
    return volumes, naming_months("monthly-negative", message, records.names, sites, months)


def periods_of_months(records: MonthlyRecords, outlook: bool) -> Periods:
    """A site runs from its first month to the end of its last year, or on if it reported lately."""
    volumes, problems = usable_volumes(records)
    sites, columns = np.nonzero(volumes >= 0)
    months, (first, last) = (
        months_of(records.first_year, volumes.shape[1])[columns],
        records.spans.astype(int).T,
    )
    last_year, latest = last // 12, months.max(initial=first.min()) // 12
    if outlook:
        last_year = np.where(last_year >= latest - 1, np.maximum(last_year, latest + 1), last_year)
    lives = first_days(np.column_stack([first, 12 * (last_year + 1)]))
    return Periods(
        sites, first_days(months), first_days(months + 1), volumes[sites, columns], lives, problems
    )


def monthly_volumes(record: DailySeries) -> tuple[Ints, Floats]:
    """The months of a record of volumes a day. One that lacks a few days is made up from its mean."""
    means = resample(record.days, record.values, "rate", "month")
    months = means.periods.astype(np.int64)
    return months, means.values * days_in(months)


def records_of_points(points: Sequence[Node], records: Sequence[DailySeries]) -> MonthlyRecords:
    found = [(point, *monthly_volumes(record)) for point, record in zip(points, records, strict=True)]
    found = [(point, months, volumes) for point, months, volumes in found if (volumes >= 0).any()]
    if not found:
        raise refusal("no-whole-month", N_("No supply or discharge point has a month of daily records yet."))
    spans = np.array([months[[0, -1]] for point, months, volumes in found])
    first, last = spans.min() // 12, spans.max() // 12
    matrix = np.full((len(found), 12 * (last - first + 1)), np.nan)
    for row, (_point, months, volumes) in zip(matrix, found, strict=True):
        row[months - 12 * first] = volumes
    return MonthlyRecords(
        names=[point.name for point, months, volumes in found],
        groups=[point.role for point, months, volumes in found],
        sizes=np.full(len(found), np.nan),
        spans=spans,
        first_year=1970 + first,
        volumes=Packed.of(matrix),
        unit="㎥",
        daily_means=True,
    )


def commonest(groups: Sequence[str]) -> list[str]:
    return sorted(group for group, count in Counter(groups).most_common(MAX_GROUPS))


def design_matrix(records: MonthlyRecords) -> Floats:
    """A row for each site: one, its type, and its log size if it has one."""
    groups = np.array(records.groups)
    common = commonest(records.groups)
    columns = [np.ones(len(groups)), *(groups == group for group in common if len(common) > 1)]
    sized = records.sizes > 0
    if len(np.unique(records.sizes[sized])) > 1:
        logs = np.log(np.where(sized, records.sizes, np.nan))
        columns += [np.nan_to_num((logs - np.nanmean(logs)) / np.nanstd(logs)), ~sized]
    return np.column_stack(columns)
