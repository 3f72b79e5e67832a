"""Complete every site's months, a window of years at a time."""

from collections.abc import Iterator

import numpy as np

from wcdesk.analysis.monthly.records import KnownMonths, design_matrix, naming
from wcdesk.analysis.monthly.window import Window, estimate
from wcdesk.analysis.stats.joint.fitting import fit
from wcdesk.analysis.work import Work
from wcdesk.model.language import N_, _
from wcdesk.model.problem import refusal
from wcdesk.model.studies.monthly import Completion, Method, MonthlyRecords, Profile, days_in, months_of
from wcdesk.model.value import Floats, Ints

FEW_SITES = 100
WINDOW_YEARS, WINDOW_YEARS_OF_FEW = 4, 6
Placement = tuple[Ints, Ints, Ints, Ints]
"""The sites and years that a window answers for, and their rows and years within it."""


def complete(records: MonthlyRecords, known: KnownMonths, method: Method, work: Work) -> Completion:
    if not (known.volumes > 0).any():
        raise refusal("monthly-empty", N_("No site has a month with usage above zero. Check the file."))
    sites, count = known.volumes.shape
    scale = days_in(months_of(known.first_year, count)) if records.daily_means else np.ones(count)
    whole = Window(known.volumes / scale, design_matrix(records), known.missing * scale)
    windows, placements = zip(*(_by_year(whole) if method == "normal" else _windows(whole)), strict=True)

    added, added_bounds = np.full((sites, count // 12, 12, 3), np.nan), np.zeros((sites, count // 12, 2))
    suggested = np.full((sites, count // 12, 12), np.nan)
    for (site, year, row, inner), found in zip(
        placements, work.map(_("Estimating months"), estimate, windows), strict=True
    ):
        added[site, year] = found.months.reshape(len(found.months), -1, 12, 3)[row, inner]
        suggested[site, year] = found.suggested.reshape(len(found.months), -1, 12)[row, inner]
        added_bounds[site, year] = found.years[row, inner]
    added, suggested = added.reshape(sites, count, 3), suggested.reshape(sites, count) * scale

    estimated = (known.missing > 0) & ~np.isnan(added[..., 0])
    rounded = added.round(_decimals(known.volumes))
    volumes, lower, upper = np.where(estimated, np.moveaxis(rounded, 2, 0), known.volumes)
    totals, recorded = _yearly(volumes), np.nan_to_num(_yearly(known.volumes))
    bounds = (recorded[..., None] + added_bounds).round(6)
    far = np.argwhere(_yearly(known.missing * ~estimated) > 0)
    problems = naming(
        "monthly-far",
        N_("No record is near enough to estimate these years ({count} in all): {places}"),
        len(far),
        lambda at: f"{records.names[far[at, 0]]} {known.first_year + far[at, 1]}",
    )
    return Completion(
        names=records.names,
        first_year=known.first_year,
        unit=records.unit,
        daily_means=records.daily_means,
        volumes=volumes,
        lower=lower,
        upper=upper,
        estimated=estimated,
        years=[totals, np.minimum(totals, bounds[..., 0]), np.maximum(totals, bounds[..., 1])],
        outliers=_outliers(known.volumes, suggested),
        profile=work.call(_("Estimating months"), _profile, whole),
        problems=[*known.problems, *problems],
    )


def _decimals(volumes: Floats) -> int:
    """Enough for the small sites. One number for all lets the result be saved compactly."""
    return int(np.clip(4 - np.log10(np.quantile(volumes[volumes > 0], 0.05)), 2, 12))


def _yearly(volumes: Floats) -> Floats:
    years = volumes.reshape(len(volumes), -1, 12)
    return np.where(np.isnan(years).all(axis=2), np.nan, np.nansum(years, axis=2).round(6))


def _outliers(volumes: Floats, suggested: Floats) -> Floats:
    odd = ~np.isnan(suggested)
    worst_first = np.argsort(-np.abs(np.log(volumes[odd] / suggested[odd])))
    return np.column_stack([*np.nonzero(odd), suggested[odd]])[worst_first]


def _by_year(whole: Window) -> Iterator[tuple[Window, Placement]]:
    """One window, with a row for each site and year."""
    values, weights = (each.reshape(len(each), -1, 12) for each in (whole.values, whole.weights))
    sites, years = np.nonzero((~np.isnan(values) | (weights > 0)).any(axis=2))
    window = Window(values[sites, years], whole.design[sites], weights[sites, years], normal=True)
    yield window, (sites, years, np.arange(len(sites)), np.zeros_like(sites))


def _windows(whole: Window) -> Iterator[tuple[Window, Placement]]:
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
            window = Window(whole.values[cells], whole.design[sites], weights)
            yield window, (sites[:, None], answered, rows, answered - start)
        start, stop, until = start + 2 - length, start + 2, answered[0]


def _profile(whole: Window) -> Profile:
    years = next(_by_year(whole))[0]
    joint = fit(years.values, years.design, normal=True)
    means = (whole.design @ joint.coefficients).round(4)
    return Profile(means=means, covariance=joint.components[0].covariance)
