"""Every month and every year, recorded or estimated, as CSV."""

from pathlib import Path

import numpy as np
import pandas as pd

from wcdesk.model.studies.monthly import Completion
from wcdesk.model.value import rounded
from wcdesk.reports.document.csv_file import write_csv
from wcdesk.reports.monthly.sites import as_given


def write_months(result: Completion, path: Path) -> None:
    alive, suggested = ~np.isnan(result.volumes), np.full(result.volumes.shape, np.nan)
    odd_sites, odd_columns, expected = result.outliers.reshape(-1, 3).T
    suggested[odd_sites.astype(int), odd_columns.astype(int)] = expected
    sites, columns = np.nonzero(alive)
    estimated = result.estimated[alive] > 0
    figures = {"value": result.volumes, "lower95": result.lower, "upper95": result.upper}
    figures = {name: as_given(result, each)[alive] for name, each in figures.items()}
    table = {
        "id": pd.Categorical.from_codes(sites, result.names),
        "year": result.first_year + columns // 12,
        "month": columns % 12 + 1,
        **{name: np.where(estimated, rounded(each), each.round(9)) for name, each in figures.items()},
        "estimated": estimated,
        "implausible": ~np.isnan(suggested[alive]),
        "expected": rounded(as_given(result, suggested)[alive]),
    }
    write_csv(pd.DataFrame(table), path)


def write_years(result: Completion, path: Path) -> None:
    alive = ~np.isnan(result.years[0])
    sites, years = np.nonzero(alive)
    table = {"id": pd.Categorical.from_codes(sites, result.names), "year": result.first_year + years}
    table |= dict(zip(("total", "lower95", "upper95"), result.years[:, alive], strict=True))
    for name, marked in (("estimated_months", result.estimated > 0), ("months", ~np.isnan(result.volumes))):
        table[name] = marked.reshape(*alive.shape, 12).sum(axis=2)[alive]
    write_csv(pd.DataFrame(table), path)
