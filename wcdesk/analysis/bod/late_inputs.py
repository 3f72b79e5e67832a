"""Inputs that arrive with the BOD result, such as a load or a removal rate, found from their values.

They would make the past look perfectly estimated, and are not there on the day.
"""

import numpy as np
import pandas as pd

from wcdesk.model.value import Bools, Floats

REPEATABILITY = 0.03
"""A median relative error. Only a formula predicts BOD better than the test repeats itself."""
EXACT = 0.005  # Asked of a column that is named as a measurement, such as COD.
MAX_TERMS = 4  # Of a formula besides BOD: F/M takes itself, the flow and the MLSS.
KEPT_SHARE = 0.75  # Of the rows, so that a result corrected after the formula ran does not hide it.
MIN_ROWS = 15
MIN_PENDING = 2


def _logs(values: Floats) -> Floats:
    return np.log(np.where(values > 0, values, np.nan))


def _errors(values: Floats, terms: Floats) -> Floats:
    """Of a least trimmed squares fit (Rousseeuw 1984), started from ordinary least squares."""
    design = np.column_stack([np.ones(len(values)), terms])
    kept = np.arange(len(values))
    for _ in range(3):
        errors = np.abs(values - design @ np.linalg.lstsq(design[kept], values[kept])[0])
        kept = np.argsort(errors)[: int(KEPT_SHARE * len(values))]
    return errors


def _formula(bod: Floats, term: Floats, others: Floats, limit: float) -> bool:
    """Whether BOD is a weighted sum of this term and a few others, and is not without it."""
    rows = np.flatnonzero(~np.isnan(bod + term))
    if len(rows) < MIN_ROWS:
        return False
    # A few wild values of the term would pull every fit towards them.
    strays = _errors(term[rows], bod[rows])
    rows = rows[strays <= 5 * np.median(strays) + EXACT]
    bod, terms, pool = bod[rows], term[rows, None], others[rows]
    while True:
        error = np.median(_errors(bod, terms))
        if error <= limit and np.median(_errors(bod, terms[:, 1:])) > max(3 * error, EXACT):
            return True
        if terms.shape[1] >= min(MAX_TERMS, len(bod) // 6) or not pool.size:
            return False
        # Forward selection: the column that best explains what is left.
        design, table = np.column_stack([np.ones(len(bod)), terms]), np.column_stack([pool, bod])
        residuals = table - design @ np.linalg.lstsq(design, table)[0]
        residuals = residuals.clip(*np.quantile(residuals, [0.05, 0.95], axis=0))
        fit = np.abs(residuals[:, -1] @ residuals[:, :-1]) / (residuals[:, :-1].std(axis=0) + 1e-6)
        terms = np.column_stack([terms, pool[:, fit.argmax()]])


def computed_from(bod: Floats, table: pd.DataFrame, suspects: list[str], limit: float) -> list[str]:
    """The suspects that are a formula of BOD and other columns of the table."""
    size, filled = np.nanmean(bod) or 1, table.fillna(table.median()).fillna(0)
    found = []
    for key in suspects:
        values, others = table[key].to_numpy(), filled.drop(columns=key).to_numpy()
        # A product is a sum of logarithms, and a removal rate is a product once taken from 1 or from 100.
        forms = [values, *(whole - values for whole in (1, 100) if whole / 2 < np.nanmedian(values) < whole)]
        products = (_formula(_logs(bod), _logs(form), np.nan_to_num(_logs(others)), limit) for form in forms)
        if any(products) or _formula(bod / size, values / size, others, limit):
            found.append(key)
    return found


def still_awaited(values: Floats, pending: Bools) -> bool:
    """Whether it is missing on every day that has quick measurements and waits for its BOD result."""
    # A spreadsheet's formula shows 0 until the result is there.
    missing = np.isnan(values) | ((values == 0) & (values[~pending] != 0).all())
    return bool(pending.sum() >= MIN_PENDING and missing[pending].all())
