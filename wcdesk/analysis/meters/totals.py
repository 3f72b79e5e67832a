"""Make filled hours add up to a running total that is known on both sides of them."""

import numpy as np

from wcdesk.model.value import Floats, Ints


def matched_to_totals(usage: Floats, estimates: Floats, running: Floats) -> tuple[Floats, Ints]:
    """The estimates for the blank hours, and for each how many share a known sum with it, or zero."""
    blank, read = np.isnan(usage), np.flatnonzero(~np.isnan(running))
    if len(read) < 2:
        return estimates, np.zeros(len(estimates), np.int64)
    # A stretch runs from the hour after one reading of the total to the next reading.
    stretch, count = np.searchsorted(read, np.arange(len(usage))), len(read) + 1
    rises = np.r_[np.nan, np.diff(running[read]), np.nan]
    owed = (rises - np.bincount(stretch[~blank], usage[~blank], count))[stretch[blank]]
    hours = np.bincount(stretch[blank], minlength=count)[stretch[blank]]
    guessed = np.bincount(stretch[blank], estimates, count)[stretch[blank]]
    shares = np.where(guessed > 0, estimates / np.where(guessed > 0, guessed, 1), 1 / hours)
    # Less than nothing is owed where the meter was reset or replaced, and then the total says nothing.
    sound = owed >= -1e-9 * np.nanmax(np.abs(running))
    return np.where(sound, shares * np.maximum(owed, 0), estimates), np.where(sound, hours, 0)
