"""True zeros, such as a closed season, have no logarithm. Their chance is worked out apart."""

import numpy as np

from wcdesk.model.value import Floats, Ints

UNKNOWN = 2


def _last_seen(states: Ints) -> Ints:
    """Along the second axis, the nearest earlier state that is known."""
    seen = np.full(states.shape, UNKNOWN)
    for step in range(1, states.shape[1]):
        seen[:, step] = np.where(states[:, step - 1] == UNKNOWN, seen[:, step - 1], states[:, step - 1])
    return seen


def chance_of_zero(values: Floats) -> Floats:
    """For every cell of sites by whole years of months: how often recorded cells like it were zero.

    Cells are alike when they agree on whether the site's previous record, its next record and the same
    month of its nearest other year were zero.
    """
    zero, recorded = values == 0, ~np.isnan(values)
    if not zero.any():
        return np.zeros(values.shape)
    states = np.where(recorded, zero, UNKNOWN)
    by_year = states.reshape(len(values), -1, 12)
    earlier, later = _last_seen(by_year), _last_seen(by_year[:, ::-1])[:, ::-1]
    other_year = np.where(earlier == UNKNOWN, later, earlier).reshape(values.shape)
    neighbours = np.array([_last_seen(states), _last_seen(states[:, ::-1])[:, ::-1], other_year, other_year])
    like = (neighbours[0] * 3 + neighbours[1]) * 3 + neighbours[2]
    vote = (neighbours == 1).sum(axis=0) / np.maximum((neighbours != UNKNOWN).sum(axis=0), 1)
    zeros, cases = (np.bincount(like[cells], minlength=27)[like] for cells in (zero, recorded))
    chance = (zeros + 2 * vote) / (cases + 2)
    chance[~zero.any(axis=1)] = np.minimum(chance[~zero.any(axis=1)], 0.49)
    return np.where((values > 0).any(axis=1, keepdims=True), chance, 1.0)
