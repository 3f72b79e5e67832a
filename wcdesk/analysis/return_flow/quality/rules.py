"""The rules that flag a day. Each learns its limits on the training days and then only looks back."""

import numpy as np
import pandas as pd
from statsmodels.tsa.seasonal import STL

from wcdesk.analysis.return_flow.quality.gaps import carried_forward
from wcdesk.model.runs import spans
from wcdesk.model.studies.diagnostics import SEASON
from wcdesk.model.studies.quality import Rule
from wcdesk.model.value import Bools, Floats

USUAL_DAYS = 28
NEARLY_ZERO = 0.05
IMPOSSIBLE = 30
IMPOSSIBLE_WHEN_DRY = 5
"""These three are multiples of the usual level. Real storms have been seen to bring ten times it."""


def usual_level(values: Floats) -> Floats:
    """The median of the last four weeks' positive values, before each day."""
    positive = pd.Series(np.where(values > 0, values, np.nan))
    return carried_forward(positive.rolling(USUAL_DAYS, min_periods=3).median().shift().to_numpy())


def _zero(values: Floats, usual: Floats, training: int) -> Bools:
    zero = (values == 0) | ((values > 0) & (values < NEARLY_ZERO * usual))
    # A small plant that discharges in batches has such days every month, and they are true.
    habitual = len(spans(zero[:training])) > training / 30
    return zero & (not habitual)


def _stuck(values: Floats, training: int) -> Bools:
    repeats = np.r_[False, values[1:] == values[:-1]] & (values > 0)
    # A coarse meter repeats itself by chance, so it takes a longer run to call it stuck.
    chance = np.clip(repeats[:training].mean(), 0.01, 0.99)
    needed = max(int(np.ceil(np.log(1e-5) / np.log(chance))), 4)
    stuck = np.zeros(len(values), bool)
    for start, end in spans(repeats):
        known = start + needed - 1
        if known < end:
            stuck[start if known < training else known : end] = True
    return stuck


def faults(values: Floats, training: int, dry: Bools) -> dict[Rule, Bools]:
    """What no working meter reads. `dry` marks the days known to have had no storm."""
    usual = usual_level(values)
    usual = np.where(np.isnan(usual), np.nanmedian(np.abs(values[:training])), usual)
    unheard_of = values > 1.5 * np.nanquantile(values[:training], 0.99)
    return {
        "negative": values < 0,
        "zero": _zero(values, usual, training),
        "stuck": _stuck(values, training),
        "jump": (values > usual * np.where(dry & unheard_of, IMPOSSIBLE_WHEN_DRY, IMPOSSIBLE)) & (usual > 0),
    }


def weekly_stl(values: Floats, robust: bool = False) -> tuple[Floats, Floats, Floats]:
    """Trend, weekly part and remainder. The long smoothers keep a spike from spreading to other days."""
    smoothers = STL(values, period=SEASON, seasonal=51, trend=29, seasonal_jump=5, trend_jump=3)
    parts = smoothers.fit(inner_iter=2, outer_iter=4 * robust)
    return parts.trend, parts.seasonal, parts.resid


def outliers(filled: Floats, training: int) -> dict[Rule, Bools]:
    """The paper's two rules, on a record without blanks."""
    low, high = np.quantile(filled[:training], [0.25, 0.75])
    changes = np.diff(filled, prepend=filled[0])
    weekly, remainder = weekly_stl(changes[:training])[1:]
    later = changes[training:] - np.resize(weekly[-SEASON:], len(filled) - training)
    z = (np.r_[remainder, later] - remainder.mean()) / max(remainder.std(), 1e-9 * high, 1e-12)
    sudden = np.abs(z) > 4
    for day in np.flatnonzero(np.abs(z[:-1]) > 3.5):
        # The day after a spike only returns to normal.
        if sudden[day] or (sudden[day + 1] and day + 1 < training):
            returned = z[day] * z[day + 1] < 0 and abs(z[day + 1]) < 1.5 * abs(z[day])
            sudden[day], sudden[day + 1] = sudden[day] or returned, sudden[day + 1] and not returned
    return {"iqr": filled > high + 1.5 * (high - low), "stl": sudden}
