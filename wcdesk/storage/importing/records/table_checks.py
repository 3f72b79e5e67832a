"""Checks of arriving meters, bills and stations: no days to come, and no other unit."""

from datetime import date

import numpy as np
import pandas as pd

from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, problem
from wcdesk.storage.importing.records.kind import Kind, Tables

UNIT_SLIP = 20
"""How far beyond its own extremes a row must lie. Gas use is ten times as high in winter as in summer."""
MIN_ROWS, MAX_ROWS, MIN_KNOWN = 3, 200, 3
"""Rows that are judged, and the values that each needs from other times."""


def is_timed(table: pd.DataFrame) -> bool:
    return pd.api.types.is_integer_dtype(table.columns)


def until_today(kind: Kind, given: Tables, today: date) -> tuple[Tables, list[Problem]]:
    """Tomorrow passes, as a day may end at its 24th hour, and so does next month, which a notice may bear."""
    step = "M" if kind.tick == "M" else "D"
    end = (
        (np.datetime64(today).astype(f"datetime64[{step}]") + 2)
        .astype(f"datetime64[{kind.tick}]")
        .astype(int)
    )
    kept, ahead = dict(given), []
    for name, table in given.items():
        if is_timed(table) and name not in kind.ahead and (coming := table.columns >= end).any():
            ahead += table.columns[coming & (table > 0).any()].tolist()
            kept[name] = table.loc[:, ~coming]
            if kept[name].isna().all(axis=None):
                del kept[name]
    message = N_("Values dated from {first} to {last} are still to come, and were left out. Check the dates.")
    days = np.array(sorted(ahead), f"datetime64[{kind.tick}]").astype(f"datetime64[{step}]")
    return kept, [problem("to-come", message, first=days[0], last=days[-1])] if ahead else []


def in_another_unit(given: pd.DataFrame, over: pd.DataFrame) -> list[Problem]:
    """If three quarters of the known rows are far from all that they have had at other times."""
    given = given.iloc[:: len(given) // MAX_ROWS + 1]
    known = over.reindex(index=given.index)
    is_other = given.reindex(columns=known.columns).isna()
    known, sizes = known.where(is_other & (known > 0)), given.where(given > 0).median(axis=1)
    judged = (known.count(axis=1) >= MIN_KNOWN) & sizes.notna()
    far = (sizes > UNIT_SLIP * known.max(axis=1)) | (sizes < known.min(axis=1) / UNIT_SLIP)
    if judged.sum() < MIN_ROWS or far[judged].mean() < 0.75:
        return []
    ratio = np.format_float_positional((sizes / known.median(axis=1)).median(), 2, fractional=False, trim="-")
    message = N_(
        "These values are about {ratio} times the earlier ones, so their unit is probably wrong. "
        "Such a file is taken only if you choose it by itself, and not from a folder."
    )
    return [problem("another-unit", message, ratio=ratio)]
