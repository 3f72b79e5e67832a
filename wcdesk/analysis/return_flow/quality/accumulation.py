"""Readings that hold the blank days before them, as when Monday's holds the weekend."""

import numpy as np
import pandas as pd

from wcdesk.analysis.return_flow.quality.rules import USUAL_DAYS, WARM_UP_DAYS, usual_level
from wcdesk.model.studies.diagnostics import SEASON
from wcdesk.model.value import Bools, Floats, Ints

MAX_DAYS_HELD = 14
HABIT_PAIRS, MIN_ELASTICITY = 5, 0.55
TOLERANCE = 1.25
"""How far the daily share of a lone long reading may be from the days around it."""


def _habit(flows: Floats, periods: Floats, days: Ints) -> Bools:
    """Whether, of late, successive readings differed as the periods since their last ones did.

    The elasticity of reading to period is 1 where blank days are held, and 0 where they are simply not read.
    """
    period_change = np.diff(np.log(periods), prepend=np.nan)
    flow_change = np.diff(np.log(flows), prepend=np.nan)
    habit = np.ones(len(flows), bool)
    # Both into a long reading and out of it, or a plant that winds down on Fridays would pass.
    for pairs in (np.flatnonzero(period_change > 0), np.flatnonzero(period_change < 0)):
        elasticity = pd.Series(flow_change[pairs] / period_change[pairs], pairs)
        recent = elasticity.rolling(HABIT_PAIRS, min_periods=1).median()
        habit &= recent.reindex(range(len(flows))).ffill().to_numpy() > MIN_ELASTICITY
    first = np.searchsorted(days, WARM_UP_DAYS)
    habit[:first] = habit[:first][-1:]
    return habit


def days_held(values: Floats, explained: Bools) -> Ints:
    """How many days each reading covers. `explained` marks the days with another cause for a high value."""
    held = np.ones(len(values), int)
    read = np.flatnonzero(~np.isnan(values))
    periods = np.diff(read, prepend=-1)
    if SEASON in read and read[0] == 0:
        # Nothing shows the first reading's period but the same weekday a week on.
        periods[0] = periods[read == SEASON][0]
    usable = (values[read] > 0) & (periods <= MAX_DAYS_HELD)
    days, periods = read[usable], periods[usable]
    if not (periods > 1).any():
        return held
    flows = values[days]
    habit = _habit(flows, periods.astype(float), days)
    daily = np.full(len(values), np.nan)
    daily[days] = np.where(habit, flows / periods, flows)
    usual = usual_level(daily)[days]
    before = np.r_[usual[:1], daily[days][:-1]]
    # Even by habit a day is now and then just missed: its reading is then nearer to one day's flow.
    by_habit = habit & (flows > np.sqrt(periods) * np.fmin(usual, before))
    ordinary = pd.Series(daily).rolling(USUAL_DAYS, min_periods=3).median().shift().to_numpy()[days]
    scatter = pd.Series(daily).rolling(USUAL_DAYS, min_periods=3).quantile(0.75).shift().to_numpy()[days]
    fits = np.abs(np.log(flows / periods / ordinary)) < np.log(TOLERANCE)
    alone = fits & (flows > TOLERANCE**2 * np.fmax(scatter, before)) & ~explained[days]
    held[days] = np.where(by_habit | alone, periods, 1)
    return held
