"""Real gaps, and the trial gaps that hide known readings to test a method."""

import numpy as np

from wcdesk.model.runs import runs
from wcdesk.model.value import Bools, Floats, Ints

TRIAL_HOURS = np.array([1, 2, 3, 6, 12, 24, 72])
TRIAL_SHARES = np.array([0.33, 0.24, 0.22, 0.08, 0.04, 0.08, 0.01])
READINGS_BETWEEN = (12, 48)


def sides(blank: Bools) -> tuple[Ints, Ints]:
    """For each blank hour, the last reading in its row before it and the first after: -1 or the length."""
    width = blank.shape[-1] + 1
    starts, stops = runs(np.insert(blank, width - 1, False, axis=-1).ravel())
    return np.repeat(starts % width - 1, stops - starts), np.repeat(stops % width, stops - starts)


def at(values: Floats, hours: Ints) -> Floats:
    """Blank outside the record."""
    return np.where((hours >= 0) & (hours < len(values)), values.take(hours, mode="clip"), np.nan)


def trial(usage: Floats, random: np.random.Generator, allowed: Bools | None = None, hours: int = 0) -> Bools:
    """Readings to hide, in gaps of these many hours or else of mixed lengths."""
    count = len(usage) // READINGS_BETWEEN[0] + 1
    lengths = np.full(count, hours) if hours else random.choice(TRIAL_HOURS, count, p=TRIAL_SHARES)
    lengths = lengths.clip(max=max(len(usage) // 8, 3))
    between = random.integers(*READINGS_BETWEEN, count)
    between[0] = random.integers(1, READINGS_BETWEEN[1])
    pattern = np.repeat(np.tile([False, True], count), np.column_stack([between, lengths]).ravel())
    hidden = pattern[: len(usage)] & ~np.isnan(usage)
    return hidden if allowed is None else hidden & allowed
