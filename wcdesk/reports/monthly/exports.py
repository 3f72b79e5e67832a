"""The results as CSV. Months and years are whole: recorded, spread and estimated alike."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from wcdesk.analysis.monthly.revenue import revenue_water
from wcdesk.analysis.monthly.totals import expected
from wcdesk.model.project import ProjectFile
from wcdesk.model.studies.monthly import Completion, Subject
from wcdesk.model.value import Floats, rounded
from wcdesk.reports.monthly.sites import as_given
from wcdesk.reports.monthly.totals import ratio_rows

Export = Callable[[ProjectFile, Subject], pd.DataFrame | None]
"""None if the result has no such table."""


def _spread(result: Completion) -> np.ndarray:
    return (result.lower < result.upper) & (result.estimated == 0)


def months_table(file: ProjectFile, subject: Subject) -> pd.DataFrame:
    result = file.results.monthly[subject]
    alive, suggested = ~np.isnan(result.volumes), np.full(result.volumes.shape, np.nan)
    odd_sites, odd_columns, plausible = result.outliers.reshape(-1, 3).T
    suggested[odd_sites.astype(int), odd_columns.astype(int)] = plausible
    (sites, columns), inexact = np.nonzero(alive), (result.lower < result.upper)[alive]

    def column(volumes: Floats) -> Floats:
        values = as_given(result, volumes)[alive]
        return np.where(inexact, rounded(values), values.round(9))

    table = {
        "id": pd.Categorical.from_codes(sites, result.names),
        "year": result.first_year + columns // 12,
        "month": columns % 12 + 1,
        "value": column(result.volumes),
        "lower95": column(result.lower),
        "upper95": column(result.upper),
        "estimated": result.estimated[alive] > 0,
        "implausible": ~np.isnan(suggested[alive]),
        "expected": rounded(as_given(result, suggested)[alive]),
        "spread": _spread(result)[alive],
        "mean": column(expected(result.volumes, result.lower, result.upper, result.estimated)),
    }
    return pd.DataFrame(table)


def years_table(file: ProjectFile, subject: Subject) -> pd.DataFrame:
    result = file.results.monthly[subject]
    alive = ~np.isnan(result.years[0])
    sites, years = np.nonzero(alive)
    table = {"id": pd.Categorical.from_codes(sites, result.names), "year": result.first_year + years}
    table |= dict(zip(("total", "lower95", "upper95"), result.years[:, alive], strict=True))
    counted = {"estimated_months": result.estimated > 0, "months": ~np.isnan(result.volumes)}
    for name, marked in (counted | {"spread_months": _spread(result)}).items():
        table[name] = marked.reshape(*alive.shape, 12).sum(axis=2)[alive]
    return pd.DataFrame(table)


def _by_period(first_year: int, months: Floats, years: Floats, columns: list[str]) -> pd.DataFrame:
    """Each year's months, then the year itself with a blank month."""
    figures = np.concatenate([months.reshape(len(years), 12, -1), years[:, None]], axis=1)
    table = pd.DataFrame(figures.reshape(-1, len(columns)).round(3), columns=columns)
    table.insert(0, "year", first_year + table.index // 13)
    table.insert(1, "month", pd.array([*range(1, 13), None] * len(years), "Int64"))
    return table.dropna(subset=columns[:1])


def totals_table(file: ProjectFile, subject: Subject) -> pd.DataFrame | None:
    result, parts = file.results.monthly[subject], {}
    for total in result.totals:
        months = np.column_stack([total.months.T, total.estimated])
        years = np.column_stack([total.years.T, total.estimated.reshape(-1, 12).sum(axis=1)])
        columns = ["total", "lower95", "upper95", "estimated"]
        parts[total.grouping, total.name] = _by_period(result.first_year, months, years, columns)
    return pd.concat(parts, names=["by", "group"]).reset_index(["by", "group"]) if parts else None


def revenue_table(file: ProjectFile, subject: Subject) -> pd.DataFrame | None:
    if subject != "bills" or (revenue := revenue_water(file)) is None:
        return None
    months = np.column_stack([ratio_rows(revenue.by_month), np.ones(len(revenue.months))])
    years = np.column_stack([ratio_rows(revenue.by_year), revenue.counts])
    columns = ["billed", "supplied", "percent", "lower95", "upper95", "months"]
    return _by_period(file.results.monthly[subject].first_year, months, years, columns).astype(
        {"months": int}
    )


def profile_table(file: ProjectFile, subject: Subject) -> pd.DataFrame | None:
    if (profile := file.results.monthly[subject].profile) is None:
        return None
    rows = [
        ("log_mean", group, *means) for group, means in zip(profile.groups, profile.group_means, strict=True)
    ]
    rows += [("covariance", f"m{month:02}", *row) for month, row in enumerate(profile.covariance, 1)]
    return pd.DataFrame(rows, columns=["figure", "of", *(f"m{month:02}" for month in range(1, 13))]).round(6)


def scores_table(file: ProjectFile, subject: Subject) -> pd.DataFrame | None:
    if (validation := file.results.monthly[subject].validation) is None:
        return None
    rows = [{"year": validation.year} | score.model_dump(exclude={"example"}) for score in validation.scores]
    return pd.DataFrame(rows).round(4)


EXPORTS: dict[str, Export] = {
    "totals.csv": totals_table,
    "revenue.csv": revenue_table,
    "monthly.csv": months_table,
    "yearly.csv": years_table,
    "profile.csv": profile_table,
    "scores.csv": scores_table,
}
