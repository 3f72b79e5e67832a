"""Make filled hours add up to a running total that is known on both sides of them."""

import numpy as np

from wcdesk.analysis.registers import Levels
from wcdesk.model.value import Bools, Floats, Ints


def matched_to_totals(usage: Floats, gaps: Bools, estimates: Floats, register: Levels) -> tuple[Floats, Ints]:
    """The estimates for the hours in gaps, and for each how many share a known sum with it, or zero."""
    read = ~np.isnan(register.totals)
    totals, rows = register.totals[read], np.nonzero(read)[0]
    # A stretch runs from one reading of a meter's total to the next.
    stretches, count = read.cumsum().reshape(read.shape)[:, :-1], len(totals) + 1
    rises = np.full(count, np.nan)
    rises[1:-1] = np.where(np.diff(rows) | (np.diff(register.breaks[read]) != 0), np.nan, np.diff(totals))
    stretch = stretches[gaps]
    owed = (rises - np.bincount(stretches.ravel(), np.nan_to_num(usage).ravel(), count))[stretch]
    hours, guessed = np.bincount(stretch)[stretch], np.bincount(stretch, estimates)[stretch]
    shares = np.where(guessed > 0, estimates / np.where(guessed > 0, guessed, 1), 1 / hours)
    # Less than nothing is owed only where the register itself ran backwards.
    backwards = rises[stretch] < 0
    sound = (owed >= -1e-9 * np.abs(np.r_[totals, 0][stretch])) | backwards
    owed = np.where(backwards, owed, np.maximum(owed, 0))
    return np.where(sound, shares * owed, estimates), np.where(sound, hours, 0)
