"""Runs of consecutive days or hours."""

import numpy as np

from wcdesk.model.value import Bools, Ints


def runs(mask: Bools) -> tuple[Ints, Ints]:
    """Where each run of True starts, and the place after it."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[::2], edges[1::2]


def spans(mask: Bools) -> list[tuple[int, int]]:
    starts, ends = runs(mask)
    return list(zip(starts.tolist(), ends.tolist(), strict=True))
