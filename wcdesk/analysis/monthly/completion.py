"""Complete every site's months, a window of years at a time."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from wcdesk.analysis.monthly.records import Periods, commonest, design_matrix, naming
from wcdesk.analysis.monthly.spreading import KnownMonths, spread
from wcdesk.analysis.monthly.totals import expected, group_totals, yearly
from wcdesk.analysis.monthly.window import WindowEstimates, YearWindow, estimate
from wcdesk.analysis.stats.joint.fitting import fit
from wcdesk.analysis.work import Work
from wcdesk.model.language import N_, _
from wcdesk.model.problem import Problem, refusal
from wcdesk.model.studies.monthly import Completion, Method, MonthlyRecords, Profile, days_in, months_of
from wcdesk.model.value import Bools, Floats, Ints

FEW_SITES = 100
WINDOW_YEARS, WINDOW_YEARS_OF_FEW = 4, 6
MAX_OVER_HIGHEST = 3
Placement = tuple[Ints, Ints, Ints, Ints]
"""The sites and years that a window answers for, and their rows and years within it."""


def complete(records: MonthlyRecords, periods: Periods, method: Method, work: Work) -> Completion:
    if not (periods.volumes > 0).any():
        raise refusal("monthly-empty", N_("No site has a month with usage above zero. Check the file."))
    known = spread(periods)
    months = months_of(known.first_year, known.volumes.shape[1])
    scale = days_in(months) if records.daily_means else np.ones(len(months))
    weights = np.where(np.isnan(known.whole), known.missing * scale, 0)
    whole = YearWindow(known.whole / scale, design_matrix(records), weights)
    found = _estimates(whole, method, work)

    far = (weights > 0) & np.isnan(found.months[..., 0])
    added, least, most = np.moveaxis(np.nan_to_num(found.months), 2, 0)
    # One garbled record can make a site seem wild enough for its bound to swamp every total.
    ceiling = np.maximum(
        MAX_OVER_HIGHEST * np.fmax.reduce(known.whole, axis=1, initial=0)[:, None], 2 * added
    )
    most, unseen = np.minimum(most, ceiling), added * known.hidden_variation
    known = replace(
        known,
        month_margins=np.hypot(known.month_margins, unseen),
        year_margins=np.hypot(known.year_margins, np.sqrt(yearly(unseen**2))),
    )
    recorded, estimated = np.nan_to_num(known.volumes), np.where(far, 0, known.missing).round(3)
    volumes = np.where(np.isnan(known.volumes) & (estimated == 0), np.nan, recorded + added)
    lower = (volumes - np.hypot(added - least, known.month_margins)).clip(0)
    upper = volumes + np.hypot(most - added, known.month_margins)
    decimals, inexact = _decimals(periods.volumes), lower < upper
    volumes, lower, upper = (
        np.where(inexact, each.round(decimals), each) for each in (volumes, lower, upper)
    )

    totals = yearly(expected(volumes, lower, upper, estimated))
    least_sums, most_sums = yearly(recorded) + np.minimum(np.moveaxis(found.years, 2, 0), yearly(most))
    below = np.hypot((totals - least_sums).clip(0), known.year_margins)
    above = np.hypot((most_sums - totals).clip(0), known.year_margins)
    years = np.array([totals, (totals - below).clip(0), totals + above])
    result = Completion(
        names=records.names,
        first_year=known.first_year,
        unit=records.unit,
        daily_means=records.daily_means,
        volumes=volumes,
        lower=lower,
        upper=upper,
        estimated=estimated,
        years=np.where(yearly(inexact.astype(float)) > 0, years.round(decimals), totals.round(6)),
        outliers=_outliers(known, found.suggested * scale),
        cycles=periods.cycles,
        profile=work.call(_("Estimating months"), _profile, (whole, records.groups)),
        problems=[*periods.problems, *_too_far(records, known.first_year, far)],
    )
    return result.but(totals=group_totals(records, result, known, found.common, periods.covered_from))


def _estimates(whole: YearWindow, method: Method, work: Work) -> WindowEstimates:
    """Blank where no window could answer."""
    sites, years = len(whole.values), whole.values.shape[1] // 12
    months, sums = np.full((sites, years, 12, 3), np.nan), np.zeros((sites, years, 2))
    suggested, common = np.full((sites, years, 12), np.nan), np.zeros((years, 12, 12))
    if not (whole.values > 0).any():
        return WindowEstimates(months.reshape(sites, -1, 3), sums, suggested.reshape(sites, -1), common)
    windows, placements = zip(*(_by_year(whole) if method == "normal" else _windows(whole)), strict=True)
    answers = work.map(_("Estimating months"), estimate, windows)
    for (site, year, row, inner), found in zip(placements, answers, strict=True):
        months[site, year] = found.months.reshape(len(found.months), -1, 12, 3)[row, inner]
        suggested[site, year] = found.suggested.reshape(len(found.months), -1, 12)[row, inner]
        sums[site, year], common[year] = found.years[row, inner], found.common[inner]
    return WindowEstimates(months.reshape(sites, -1, 3), sums, suggested.reshape(sites, -1), common)


def _decimals(volumes: Floats) -> int:
    """Enough for the small sites. One number for all lets the result be saved compactly."""
    return int(np.clip(4 - np.log10(np.quantile(volumes[volumes > 0], 0.05)), 2, 12))


def _outliers(known: KnownMonths, suggested: Floats) -> Floats:
    odd = ~np.isnan(suggested) & (known.whole == known.volumes)
    worst_first = np.argsort(-np.abs(np.log(known.volumes[odd] / suggested[odd])))
    return np.column_stack([*np.nonzero(odd), suggested[odd]])[worst_first]


def _too_far(records: MonthlyRecords, first_year: int, far: Bools) -> list[Problem]:
    sites, years = np.nonzero(yearly(far.astype(float)))
    message = N_("No record is near enough to estimate these years ({count} in all): {places}")
    return naming(
        "monthly-far", message, len(sites), lambda at: f"{records.names[sites[at]]} {first_year + years[at]}"
    )


def _by_year(whole: YearWindow) -> Iterator[tuple[YearWindow, Placement]]:
    """One window, with a row for each site and year."""
    values, weights = (each.reshape(len(each), -1, 12) for each in (whole.values, whole.weights))
    sites, years = np.nonzero((~np.isnan(values) | (weights > 0)).any(axis=2))
    window = YearWindow(values[sites, years], whole.design[sites], weights[sites, years], normal=True)
    yield window, (sites, years, np.arange(len(sites)), np.zeros_like(sites))


def _windows(whole: YearWindow) -> Iterator[tuple[YearWindow, Placement]]:
    """They overlap, so that each year is answered for with a year on either side in view."""
    recorded = np.flatnonzero(~np.isnan(whole.values).all(axis=0)) // 12
    length = WINDOW_YEARS if len(whole.values) > FEW_SITES else WINDOW_YEARS_OF_FEW
    wanted = np.flatnonzero(whole.weights.any(axis=0)) // 12
    stop = until = min(max(recorded[-1], wanted.max(initial=0)), recorded[-1] + 2) + 1
    start = recorded[-1] + 1 - length
    while until > 0:
        start = max(start, 0)
        answered, columns = np.arange(start + 1 if start else 0, until), np.arange(12 * start, 12 * stop)
        sites = np.flatnonzero(~np.isnan(whole.values[:, columns]).all(axis=1))
        if sites.size:
            cells, rows = np.ix_(sites, columns), np.arange(len(sites))[:, None]
            weights = whole.weights[cells] * np.isin(columns // 12, answered)
            window = YearWindow(whole.values[cells], whole.design[sites], weights)
            yield window, (sites[:, None], answered, rows, answered - start)
        start, stop, until = start + 2 - length, start + 2, answered[0]


def _profile(job: tuple[YearWindow, tuple[str, ...]]) -> Profile | None:
    whole, groups = job
    if not (whole.values > 0).any():
        return None
    years = next(_by_year(whole))[0]
    joint = fit(years.values, years.design, normal=True)
    means, labels = (whole.design @ joint.coefficients).round(4), np.array(groups)
    types = [name for name in commonest(groups) if name and len(set(groups)) > 1]
    return Profile(
        means=means,
        covariance=joint.components[0].covariance,
        groups=["", *types],
        group_means=[means.mean(axis=0), *(means[labels == name].mean(axis=0) for name in types)],
    )
