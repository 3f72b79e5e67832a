"""From a ledger's bills to the period and the volume of each, and each customer's life span."""

from dataclasses import dataclass

import numpy as np

from wcdesk.analysis.monthly.cycles import BillingCycles, billing_cycles, catches_up
from wcdesk.analysis.monthly.records import Periods, naming_months, usable_volumes
from wcdesk.analysis.register_faults import screen
from wcdesk.analysis.stats.means import means_by
from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, problem, refusal
from wcdesk.model.series import DAY
from wcdesk.model.studies.monthly import Detail, MonthlyRecords, days_in, first_days, months_at, months_of
from wcdesk.model.value import Bools, Floats, Ints

READING_DAYS = -125, 62
"""A reading further from its bill's month than this is misdated."""
DATE_SLACK = 4
"""Days by which a stated period may miss the reading before it."""
MIN_ALTERNATING = 4
SUSPECT_RISE = 5
"""Times a register's mean rise. Registers with none so large, no fall and no standstill need no screening."""
MAX_CLOSING_SHARE = 0.2
"""When more customers than this lack their latest bill, the ledger is incomplete."""
GARBLED = N_("Garbled or frozen registers were passed over ({count} in all): {places}")
REPLACED = N_("Usage across a replaced register was estimated ({count} in all): {places}")


@dataclass(frozen=True)
class Bills:
    """In order of customer, then month."""

    sites: Ints
    months: Ints
    volumes: Floats
    details: dict[Detail, Floats]

    def only(self, kept: Bools) -> "Bills":
        details = {name: values[kept] for name, values in self.details.items()}
        return Bills(self.sites[kept], self.months[kept], self.volumes[kept], details)

    def detail(self, name: Detail) -> Floats:
        return self.details[name] if name in self.details else np.full(len(self.sites), np.nan)

    @property
    def first(self) -> Bools:
        return np.diff(self.sites, prepend=-1) > 0


def periods_of_bills(records: MonthlyRecords, outlook: bool, lag: int) -> Periods:
    bills, problems = _bills_of(records)
    bills, rises, faults = _with_rises(bills, _ends(bills, lag), records)
    ends, cadence = _ends(bills, lag), billing_cycles(bills.sites, bills.months, len(records.names))
    first, stated, before = bills.first, bills.detail("period_days"), np.roll(ends, 1)
    lengths = first_days(bills.months + 1) - first_days(bills.months + 1 - cadence.usual)
    starts = ends - np.where(stated > 0, stated, lengths).astype(int)

    # After a missing bill, the registers say what was used meanwhile. Without them the volume is evidence.
    skipped = ~first & np.where(stated > 0, starts > before + DATE_SLACK, cadence.gaps > cadence.usual)
    by_register = np.isfinite(rises) & (skipped | np.isnan(bills.volumes))
    own_rise = np.where(first, bills.detail("register") - bills.detail("previous_register"), np.nan)
    volumes = np.where(by_register, rises, np.where(np.isnan(bills.volumes), own_rise, bills.volumes))
    doubtful = skipped & ~by_register & ~(stated > 0)
    continuous = ~first & (~skipped | by_register | catches_up(bills.sites, volumes, cadence, doubtful))
    starts = np.where(continuous, before, np.where(first, starts, np.maximum(starts, before)))

    known = volumes >= 0
    if not known.any():
        message = N_("The ledger gives no usage yet: a register needs two readings. Add another month.")
        raise refusal("bills-empty", message)
    starts = np.where(first & ~known, ends, starts)
    if np.ptp(bills.months) == 0 and np.isnan(stated).all():
        message = N_("One month of bills cannot show the billing cycle, so they were taken as monthly.")
        problems.append(problem("bills-one-month", message))
    opening = first & (
        bills.months < np.quantile(bills.months[first], 0.05, method="lower") + cadence.commonest
    )
    counts = np.bincount(cadence.cycles[np.unique(bills.sites)])
    return Periods(
        bills.sites[known],
        starts[known],
        ends[known],
        volumes[known],
        _lives(bills, starts, ends, known, cadence, outlook),
        [*problems, *faults],
        {int(cycle): int(counts[cycle]) for cycle in np.flatnonzero(counts)},
        int(np.quantile(starts[opening], 0.99, method="higher")),
    )


def _bills_of(records: MonthlyRecords) -> tuple[Bills, list[Problem]]:
    volumes, problems = usable_volumes(records)
    details = {name: packed.array for name, packed in records.details.items()}
    registers = details.get("register", np.full(volumes.shape, np.nan))
    unread = _unread_months(np.where(np.isnan(volumes), np.diff(registers, prepend=np.nan), volumes))
    billed = (np.isfinite(volumes) | np.isfinite(registers)) & ~unread
    sites, columns = np.nonzero(billed)
    months = months_of(records.first_year, volumes.shape[1])[columns]
    own = {name: each[billed] for name, each in details.items()}
    return Bills(sites, months, volumes[billed], own), problems


def _unread_months(used: Floats) -> Bools:
    """Some ledgers list a two-monthly customer every month, with nothing used in between."""
    unread = np.zeros(used.shape, bool)
    for parity in (0, 1):
        off, on = used[:, parity::2], used[:, 1 - parity :: 2]
        zeros, billed = (off == 0).sum(axis=1), (on > 0).sum(axis=1)
        alternating = (np.minimum(zeros, billed) >= MIN_ALTERNATING) & (10 * (off > 0).sum(axis=1) <= zeros)
        unread[:, parity::2] = (off == 0) & (alternating & (2 * billed >= zeros))[:, None]
    return unread


def _ends(bills: Bills, lag: int) -> Ints:
    """The day after each reading. An undated one is put on its customer's usual day."""
    days = bills.detail("reading_day")
    dated = (days >= READING_DAYS[0]) & (days <= READING_DAYS[1])
    usual = means_by(bills.sites, np.where(dated, days, np.nan))[bills.sites]
    days, read_in = np.where(dated, days, usual.round()), bills.months - lag // 30
    undated = first_days(read_in) + days_in(read_in) - lag % 30
    ends = np.where(np.isnan(days), undated, first_days(bills.months) + days + 1).astype(np.int64)
    # Each period must last a day at least, even where dates are mistyped.
    ordering = bills.sites * 10**6 - np.arange(len(ends))
    return np.maximum.accumulate(ends + ordering) - ordering


def _with_rises(bills: Bills, ends: Ints, records: MonthlyRecords) -> tuple[Bills, Floats, list[Problem]]:
    """Without garbled or frozen readings, and with each register's rise since the bill before."""
    registers = bills.detail("register")
    rises = np.where(bills.first, np.nan, np.diff(registers, prepend=np.nan))
    rates, replaced = rises / np.diff(ends, prepend=0), bills.detail("replaced") > 0
    mean = means_by(bills.sites, np.nan_to_num(rates))[bills.sites]
    suspect = (rates < 0) | (rates > SUSPECT_RISE * mean) | ((np.roll(rates, 1) == 0) & (rates > mean))
    kept, broken = np.ones(len(ends), bool), np.zeros(len(ends), bool)
    needed = np.isfinite(rises) & ~np.isclose(rises, bills.volumes)
    for site in np.intersect1d(bills.sites[suspect | replaced], bills.sites[needed]):
        own = np.arange(*np.searchsorted(bills.sites, [site, site + 1]))
        read = own[np.isfinite(registers[own])]
        screened = screen(ends[read] * DAY, registers[read], (ends[own][replaced[own]] * DAY).tolist())
        believed = read[screened.kept]
        kept[read], rises[own] = np.isfinite(bills.volumes[read]), np.nan
        kept[believed] = True
        consecutive = np.diff(kept[own].cumsum()[believed - own[0]]) == 1
        steps = np.diff(registers[believed] + screened.carried)
        rises[believed[1:]] = np.where(consecutive & ~screened.broken & (steps >= 0), steps, np.nan)
        broken[believed[1:]] = np.isnan(rises[believed[1:]]) & np.isnan(bills.volumes[believed[1:]])
    problems = []
    for code, message, marked in (("bills-garbled", GARBLED, ~kept), ("bills-replaced", REPLACED, broken)):
        problems += naming_months(code, message, records.names, bills.sites[marked], bills.months[marked])
    return bills.only(kept), rises[kept], problems


def _lives(
    bills: Bills, starts: Ints, ends: Ints, known: Bools, cadence: BillingCycles, outlook: bool
) -> Ints:
    """From the first bill to the last, or to the end of the year for a customer who has missed none."""
    first, last = bills.first, np.roll(bills.first, -1)
    sites, due = bills.sites[last], bills.months[last] + cadence.usual[last]
    latest = np.quantile(bills.months[last], 0.95, method="higher")
    open_ = due > latest
    for month in (latest - 1, latest):
        lacking = np.count_nonzero(due == month)
        if lacking > max(MAX_CLOSING_SHARE * (lacking + np.count_nonzero(bills.months == month)), 1):
            open_ |= due == month
    year = months_at(np.quantile(ends[last], [0.95], method="higher").astype(int) - 1) // 12 + outlook
    lives = np.zeros((len(cadence.cycles), 2), np.int64)
    lives[sites, 0] = starts[first]
    lives[sites, 1] = np.where(open_, np.maximum(ends[last], first_days(12 * (year + 1))), ends[last])
    # One reading of a register says nothing of what its customer uses.
    lives[np.bincount(bills.sites, known, len(lives)) == 0] = 0
    return lives
