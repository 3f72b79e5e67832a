"""Means, sums and shares that pass over blanks."""

from collections.abc import Sequence

import numpy as np

from wcdesk.model.value import Floats, Ints


def known_mean(values: Floats) -> float | None:
    known = values[~np.isnan(values)]
    return float(known.mean()) if known.size else None


def means_by(groups: Ints, values: Floats, size: int = 0) -> Floats:
    """For each group from 0 on, the mean of the values that are not blank; blank if there are none."""
    known = ~np.isnan(values)
    sums, counts = (np.bincount(groups, part, size) for part in (np.where(known, values, 0), known))
    return np.divide(sums, counts, out=np.full(len(sums), np.nan), where=counts > 0)


def summed(rows: Sequence[Floats], days: int) -> Floats:
    """Blank only on the days that all rows are."""
    table = np.reshape(rows, (len(rows), days))
    return np.where(np.isnan(table).all(axis=0), np.nan, np.nansum(table, axis=0))


def percent(part: float | None, whole: float | None) -> float | None:
    return 100 * part / whole if part is not None and whole else None
