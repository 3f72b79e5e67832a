"""Make filled hours add up to a running total that is known on both sides of them."""

import numpy as np

from wcdesk.analysis.registers import Levels
from wcdesk.model.value import Bools, Floats, Ints


def matched_to_totals(usage: Floats, gaps: Bools, estimates: Floats, register: Levels) -> tuple[Floats, Ints]:
    """The estimates for the hours in gaps, and for each how many share a known sum with it, or zero."""
    read, known = np.flatnonzero(~np.isnan(register.totals)), ~np.isnan(usage)
    if len(read) < 2:
        return estimates, np.zeros(len(estimates), np.int64)
    # A stretch runs from one reading of the total to the next.
    stretch, count = np.searchsorted(read, np.arange(len(usage)), "right"), len(read) + 1
    rises = np.r_[np.nan, Levels(*(edges[read] for edges in register)).usage, np.nan]
    owed = (rises - np.bincount(stretch[known], usage[known], count))[stretch[gaps]]
    hours = np.bincount(stretch[gaps], minlength=count)[stretch[gaps]]
    guessed = np.bincount(stretch[gaps], estimates, count)[stretch[gaps]]
    shares = np.where(guessed > 0, estimates / np.where(guessed > 0, guessed, 1), 1 / hours)
    # Less than nothing is owed only where the register itself ran backwards.
    backwards = rises[stretch[gaps]] < 0
    sound = (owed >= -1e-9 * np.abs(register.totals[read]).max()) | backwards
    owed = np.where(backwards, owed, np.maximum(owed, 0))
    return np.where(sound, shares * owed, estimates), np.where(sound, hours, 0)
