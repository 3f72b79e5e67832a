"""How often each customer is billed, and what a bill that comes late is for."""

from typing import NamedTuple

import numpy as np

from wcdesk.model.runs import runs
from wcdesk.model.value import Bools, Floats, Ints

MAX_CYCLE = 12
MIN_OWN_GAPS = 3
COMMON_SHARE = 0.1
MIN_RUN = 4
"""So many equal gaps in a row are a cycle of their own, and not missing bills."""
MIN_SCATTER, TAIL_FREEDOM, EM_ROUNDS = 0.05, 4, 15


class BillingCycles(NamedTuple):
    gaps: Ints
    """For each bill, the months since its customer's last; zero for the first."""
    usual: Ints
    """For each bill, the months that it would be for if none before it were missing."""
    cycles: Ints
    """For each customer."""
    commonest: int


def billing_cycles(sites: Ints, months: Ints, count: int) -> BillingCycles:
    """A customer's cycle is the lower quartile of its gaps, since missing bills only lengthen them."""
    first = np.diff(sites, prepend=-1) > 0
    gaps = np.where(first, 0, np.diff(months, prepend=0))
    seen = np.zeros((count, MAX_CYCLE + 1))
    np.add.at(seen, (sites[~first], gaps[~first].clip(max=MAX_CYCLE)), 1)
    own, overall = seen.sum(axis=1), seen.sum(axis=0)
    cycles, commonest = (4 * seen.cumsum(axis=1) > own[:, None]).argmax(axis=1), max(int(overall.argmax()), 1)
    rare = overall[cycles] <= COMMON_SHARE * overall.sum()
    cycles[(own < MIN_OWN_GAPS) & rare] = commonest
    # In a ledger's first months, a customer who appears once is on a cycle as long as they are.
    if (span := int(np.ptp(months)) + 1) <= 3 and np.mean(own == 0) > COMMON_SHARE:
        cycles[own == 0] = min(span, 2)
        commonest = int(np.bincount(cycles).argmax())

    usual = np.where(first, cycles[sites], np.minimum(gaps, cycles[sites]))
    starts, stops = runs((np.diff(gaps) == 0) & (gaps[1:] > usual[1:]))
    for start, stop in np.column_stack([starts, stops])[stops - starts + 1 >= MIN_RUN]:
        usual[start - first[start - 1] : stop + 1] = gaps[start]
    return BillingCycles(gaps, usual, cycles, commonest)


def catches_up(sites: Ints, volumes: Floats, cadence: BillingCycles, doubtful: Bools) -> Bools:
    """Which late bills are for the whole gap, and not for one cycle after a bill that was lost.

    Their size beside the customer's nearest sure bills is a mixture of the two, with shares found by EM.
    """
    sure = np.flatnonzero(~doubtful & (volumes > 0))
    late, whole = np.flatnonzero(doubtful & (volumes >= 0)), np.zeros(len(sites), bool)
    if not late.size or not sure.size:
        return whole
    rates = np.log(volumes[sure] / cadence.usual[sure])
    steps = np.abs(np.diff(rates))[np.diff(sites[sure]) == 0]
    scatter = max(1.5 * np.median(steps) if steps.size else 0, MIN_SCATTER)
    near = (np.searchsorted(sure, late) + np.array([[-1], [0]])).clip(0, len(sure) - 1)
    own = sites[sure[near]] == sites[late]
    telling = own.any(axis=0) & (volumes[late] > 0)
    reference = (rates[near] * own).sum(axis=0) / own.sum(axis=0).clip(1)
    months = np.log(np.where(telling, volumes[late], 1)) - reference

    def likelihood(covered: Ints) -> Floats:
        residuals = np.where(telling, months - np.log(covered[late]), 0) / scatter
        return (1 + residuals**2 / TAIL_FREEDOM) ** (-(TAIL_FREEDOM + 1) / 2)

    as_whole, as_one, share = likelihood(cadence.gaps), likelihood(cadence.usual), 0.5
    for _ in range(EM_ROUNDS):
        chances = share * as_whole / (share * as_whole + (1 - share) * as_one)
        share = (chances.sum() + 0.5) / (len(late) + 1)
    whole[late] = chances > 0.5
    return whole
