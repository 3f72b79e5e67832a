"""The rules that flag a day from its own record alone. Each only looks back."""

import numpy as np
import pandas as pd
from statsmodels.tsa.seasonal import STL

from wcdesk.model.runs import spans
from wcdesk.model.studies.diagnostics import SEASON
from wcdesk.model.studies.quality import Rule
from wcdesk.model.value import Bools, Floats

WARM_UP_DAYS = 14
"""A record's first days have no past and are judged by one another. No forecast starts among them."""
USUAL_DAYS = 28
YEAR_DAYS = 365
NEARLY_ZERO = 0.05
IMPOSSIBLE = 30
"""Both are multiples of the usual level. Real storms have been seen to bring ten times it."""
STUCK_CHANCE = 1e-5
MIN_STUCK_REPEATS = 4
IQR_FENCE, STL_LIMIT = 1.5, 4
"""The paper's: Tukey's upper fence, and a z-score in the STL remainder of the first difference."""


def usual_level(values: Floats, days: int = USUAL_DAYS) -> Floats:
    """The median of the positive values of the last `days`, before each day."""
    positive = pd.Series(np.where(values > 0, values, np.nan))
    usual = positive.rolling(days, min_periods=3).median().shift()
    usual[:WARM_UP_DAYS] = positive[:WARM_UP_DAYS].median()
    return usual.ffill().to_numpy()


def working_level(values: Floats) -> Floats:
    """The usual level, except that weeks of a mere trickle do not lower it."""
    usual, yearly = usual_level(values), usual_level(values, YEAR_DAYS)
    return np.where(usual < NEARLY_ZERO * yearly, yearly, usual)


def idle_days(values: Floats, level: Floats) -> Bools:
    return (values == 0) | ((values > 0) & (values < NEARLY_ZERO * level))


def _stuck(values: Floats, idle: Bools) -> Bools:
    repeats = np.r_[False, values[1:] == values[:-1]] & (values > 0) & ~idle
    # A coarse meter repeats itself by chance, so it takes a longer run to call it stuck.
    chance = np.clip(np.cumsum(repeats) / np.arange(1, len(values) + 1), 0.01, 0.99)
    chance[:WARM_UP_DAYS] = chance[:WARM_UP_DAYS][-1]
    stuck = np.zeros(len(values), bool)
    for start, end in spans(repeats):
        needed = max(int(np.ceil(np.log(STUCK_CHANCE) / np.log(chance[start - 1]))), MIN_STUCK_REPEATS)
        stuck[start + needed - 1 : end] = True
    return stuck


def faults(values: Floats, level: Floats) -> dict[Rule, Bools]:
    """What no working meter reads."""
    return {
        "negative": values < 0,
        "jump": values > IMPOSSIBLE * level,
        "stuck": _stuck(values, idle_days(values, level)),
    }


def weekly_stl(values: Floats, robust: bool = False) -> tuple[Floats, Floats, Floats]:
    """Trend, weekly part and remainder. The long smoothers keep a spike from spreading to other days."""
    smoothers = STL(values, period=SEASON, seasonal=51, trend=29, seasonal_jump=5, trend_jump=3)
    parts = smoothers.fit(inner_iter=2, outer_iter=4 * robust)
    return parts.trend, parts.seasonal, parts.resid


def outliers(filled: Floats, training: int) -> dict[Rule, Bools]:
    """The paper's two rules, with limits from the training days, on a record without blanks."""
    low, high = np.quantile(filled[:training], [0.25, 0.75])
    changes = np.diff(filled, prepend=filled[0])
    weekly, remainder = weekly_stl(changes[:training])[1:]
    later = changes[training:] - np.resize(weekly[-SEASON:], len(filled) - training)
    z = (np.r_[remainder, later] - remainder.mean()) / max(remainder.std(), 1e-9 * high, 1e-12)
    sudden = np.abs(z) > STL_LIMIT
    for day in np.flatnonzero(np.abs(z[:-1]) > STL_LIMIT - 0.5):
        # The day after a spike only returns to normal.
        if sudden[day] or (sudden[day + 1] and day + 1 < training):
            returned = z[day] * z[day + 1] < 0 and abs(z[day + 1]) < 1.5 * abs(z[day])
            sudden[day], sudden[day + 1] = sudden[day] or returned, sudden[day + 1] and not returned
    return {"iqr": filled > high + IQR_FENCE * (high - low), "stl": sudden}
