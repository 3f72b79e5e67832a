"""Runs of consecutive days or hours, and carrying values across their gaps."""

import numpy as np

from wcdesk.model.value import Bools, Floats, Ints


def runs(mask: Bools) -> tuple[Ints, Ints]:
    """Where each run of True starts, and the place after it."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[::2], edges[1::2]


def spans(mask: Bools) -> list[tuple[int, int]]:
    starts, ends = runs(mask)
    return list(zip(starts.tolist(), ends.tolist(), strict=True))


def last_present(present: Bools) -> Ints:
    """Along the last axis, the last place up to each at which something is present; 0 until there is one."""
    return np.maximum.accumulate(np.where(present, np.arange(present.shape[-1]), 0), axis=-1)


def forward_filled(values: Floats) -> Floats:
    """Along the last axis, each blank takes the last known value. Blanks before the first stay."""
    return np.take_along_axis(values, last_present(~np.isnan(values)), -1)
