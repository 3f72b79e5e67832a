"""What a bill says beside its volume: its registers, its period, and whether the meter was replaced."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from wcdesk.model.mapping import DateOrder
from wcdesk.model.studies.meters import REPLACED
from wcdesk.model.studies.monthly import first_days
from wcdesk.model.value import Floats, Ints
from wcdesk.storage.importing.cells.dates import times_of
from wcdesk.storage.importing.cells.stamps import DAY, SECOND, UNKNOWN, stamp_of
from wcdesk.storage.importing.cells.words import text_of
from wcdesk.storage.importing.layout.plain_table import PlainTable
from wcdesk.storage.importing.records.meters.columns import remark_code
from wcdesk.storage.importing.records.monthly.columns import Roles, dates_in

_CYCLES = {"매월": 1, "격월": 2, "분기": 3, "반기": 6}


def read_each(read: Callable[[str], object], table: PlainTable, heading: str, kind: type = int) -> np.ndarray:
    """Each distinct cell of the column is read once."""
    codes, distinct = pd.factorize(
        table.grid.cells[table.rows, table.columns[heading]], use_na_sentinel=False
    )
    return np.array([read(text_of(cell)) for cell in distinct], kind)[codes]


def _period(text: str) -> Ints:
    """Both ends of `2024-01-15 ~ 2024-03-14`. The second may leave out its year."""
    first, last = [*re.split(r"\s*[~∼～]\s*|\s+-\s+", text), ""][:2]
    start, end = stamp_of(first), stamp_of(last)
    if end.day == UNKNOWN and start.day != UNKNOWN and (short := stamp_of(last, "mdy")).day != UNKNOWN:
        end = short._replace(year=start.year + (short.month < start.month))
    return np.array([start, end])


def period_ends(table: PlainTable, roles: Roles, order: DateOrder | None) -> tuple[Ints, Ints]:
    """The parts of each bill's first and last day."""
    if "period" in roles and "end" not in roles:
        both = read_each(_period, table, roles["period"])
        return both[:, 0], both[:, 1]
    return dates_in(table, roles.get("start"), order), dates_in(table, roles.get("end"), order)


def _days(parts: Ints, last: bool) -> Floats:
    """A month without a day stands for its first day, or its last."""
    days = times_of(parts).astype("datetime64[D]")
    ends = (days.astype("datetime64[M]") + 1).astype("datetime64[D]") - 1
    days = np.where(last & (parts[:, DAY] == UNKNOWN), ends, days)
    return np.where((parts[:, :DAY] != UNKNOWN).all(axis=1) & ~np.isnat(days), days.astype(np.int64), np.nan)


def details_of(
    table: PlainTable, roles: Roles, months: Ints, ends: tuple[Ints, Ints], factor: float
) -> dict[str, np.ndarray]:
    details: dict[str, np.ndarray] = {
        role: table.numbers(roles[role]) * factor
        for role in ("register", "previous_register")
        if role in roles
    }
    if (ends[1][:, :SECOND] != UNKNOWN).any():
        last = _days(ends[1], last=True)
        # A bare day of the month, as a reading round is often given.
        only_day = np.isnan(last) & (ends[1][:, DAY] != UNKNOWN) & (ends[1][:, :DAY] == UNKNOWN).all(axis=1)
        last = np.where(
            only_day, np.minimum(first_days(months) + ends[1][:, DAY], first_days(months + 1)) - 1, last
        )
        details["reading_day"] = last - first_days(months)
        if (ends[0] != UNKNOWN).any():
            inclusive = not re.search("검침|read", roles.get("start", "").lower())
            details["period_days"] = last - _days(ends[0], last=False) + inclusive
    if "days" in roles and "period_days" not in details:
        details["period_days"] = table.numbers(roles["days"])
    if "months" in roles and "period_days" not in details:
        counts = read_each(_cycle, table, roles["months"])
        details["period_days"] = np.where(
            counts > 0, first_days(months + 1) - first_days(months + 1 - counts), np.nan
        )
    if "remark" in roles and "register" in roles:
        details["replaced"] = np.where(read_each(remark_code, table, roles["remark"]) == REPLACED, 1, np.nan)
    if "meter" in roles:
        details["meter"] = read_each(str, table, roles["meter"], object)
    return details


def _cycle(text: str) -> int:
    number = re.fullmatch(r"(\d\d?) ?(?:개?월)?", text)
    return int(number[1]) if number else next((n for word, n in _CYCLES.items() if word in text), 0)
