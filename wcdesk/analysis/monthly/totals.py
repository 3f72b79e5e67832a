"""Sums over months and over sites. They use expected values, since medians add up to too little."""

from collections.abc import Iterator

import numpy as np

from wcdesk.analysis.monthly.records import commonest
from wcdesk.analysis.monthly.spreading import KnownMonths
from wcdesk.analysis.stats.normal_scores import Z95
from wcdesk.model.studies.monthly import Completion, Grouping, GroupTotal, MonthlyRecords, first_days
from wcdesk.model.value import Bools, Floats

SHARED_SPLIT = 0.55
"""The share of a split's margin that all customers have in common, as in a hot July and a mild August."""
SHARED_ERROR = 0.02
"""The standard deviation of the relative error that estimates share even where other sites are recorded."""


def expected(volumes: Floats, lower: Floats, upper: Floats, estimated: Floats) -> Floats:
    """An estimate's mean from its median and 95% bounds, by a three-point rule like Pearson and Tukey's."""
    return volumes + np.where(estimated > 0, (lower + upper - 2 * volumes) / (2 * Z95**2), 0)


def yearly(volumes: Floats) -> Floats:
    """Blank for a year without any month."""
    years = volumes.reshape(*volumes.shape[:-1], -1, 12)
    return np.where(np.isnan(years).all(axis=-1), np.nan, np.nansum(years, axis=-1))


def _groups_of(records: MonthlyRecords) -> Iterator[tuple[Grouping, str, Bools]]:
    """The largest groups, and the rest under the empty name. Water supplied is never added to other flows."""
    if len({group == "supply" for group in records.groups}) == 1:
        yield "all", "", np.ones(len(records.names), bool)
    groupings: dict[Grouping, tuple[str, ...]] = {"type": records.groups, "district": records.districts}
    for grouping, names in groupings.items():
        largest = commonest(names)
        labels = np.where(np.isin(names, largest), names, "")
        if len(largest) > 1:
            yield from ((grouping, str(name), labels == name) for name in np.unique(labels))


def group_totals(
    records: MonthlyRecords, result: Completion, known: KnownMonths, common: Floats, covered_from: int | None
) -> list[GroupTotal]:
    """A site's own error averages out in a sum. What all sites share, `common` for each year, does not."""
    groups = list(_groups_of(records))
    members = np.array([marked for grouping, name, marked in groups], float)
    covered = first_days(result.months) >= (-np.inf if covered_from is None else covered_from)

    def summed(values: Floats) -> Floats:
        return members @ np.nan_to_num(values)

    means = expected(result.volumes, result.lower, result.upper, result.estimated)
    alive = (summed(~np.isnan(means)) > 0) & covered
    months, guessed = np.where(alive, summed(means), np.nan), summed(means * result.estimated) * covered
    by_year, common = guessed.reshape(len(groups), -1, 12), Z95**2 * (common + SHARED_ERROR**2)
    shared_by_month = guessed**2 * np.einsum("ymm->ym", common).ravel()
    shared_by_month += (SHARED_SPLIT * summed(known.month_margins)) ** 2
    shared_by_year = np.einsum("gya,yab,gyb->gy", by_year, common, by_year)
    shared_by_year += (SHARED_SPLIT * summed(known.year_margins)) ** 2

    def with_bounds(sums: Floats, each: Floats, lower: Floats, upper: Floats, shared: Floats) -> Floats:
        below, above = (np.sqrt(summed((bound - each) ** 2) + shared) for bound in (lower, upper))
        return np.stack([sums, (sums - below).clip(0), sums + above], axis=1).round(6)

    by_months = with_bounds(months, means, result.lower, result.upper, shared_by_month)
    by_years = with_bounds(yearly(months), result.years[0], result.years[1], result.years[2], shared_by_year)
    sites = summed(~np.isnan(result.years[0]))
    return [
        GroupTotal(
            grouping=grouping,
            name=name,
            months=by_months[at],
            years=by_years[at],
            sites=sites[at],
            estimated=guessed[at].round(6),
        )
        for at, (grouping, name, marked) in enumerate(groups)
    ]
