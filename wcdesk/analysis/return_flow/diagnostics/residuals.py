"""What a record or a model's errors look like: moments, whiteness, normality."""

import numpy as np
from scipy.stats import chi2
from statsmodels.stats.stattools import jarque_bera
from statsmodels.tsa.stattools import acf, q_stat

from wcdesk.model.studies.diagnostics import SEASON
from wcdesk.model.studies.quality import Moments
from wcdesk.model.value import Floats


def varies(values: Floats) -> bool:
    """Whether the known values differ by more than rounding error."""
    known = values[~np.isnan(values)]
    return len(known) > 1 and bool(np.ptp(known) > 1e-9 * np.abs(known).max())


def moments(values: Floats) -> Moments:
    known = values[~np.isnan(values)]
    if not varies(known):
        return Moments(mean=known[0], sd=0) if len(known) else Moments()
    standard = (known - known.mean()) / known.std()
    squares = standard**2
    skewness, kurtosis = np.mean(squares * standard), np.mean(squares**2)
    return Moments(mean=known.mean(), sd=known.std(ddof=1), skewness=skewness, kurtosis=kurtosis - 3)


def ljung_box_p(errors: Floats, lags: int = 2 * SEASON, fitted: int = 0) -> float | None:
    """`fitted` counts the ARMA parameters estimated on these very days."""
    known = ~np.isnan(errors)
    if known.sum() <= 2 * lags or not varies(errors):
        return None
    # A blank day adds nothing to any product, and the other days keep their distances.
    correlations = acf(np.where(known, errors - errors[known].mean(), 0), nlags=lags)[1:]
    return float(chi2.sf(q_stat(correlations, known.sum())[0][-1], lags - fitted))


def jarque_bera_p(errors: Floats) -> float | None:
    return float(jarque_bera(errors[~np.isnan(errors)])[1]) if varies(errors) else None
