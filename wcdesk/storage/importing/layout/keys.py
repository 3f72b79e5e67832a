"""The columns of a long list that say whose row it is."""

import re

import numpy as np

from wcdesk.model.quantities import WATER_QUALITY
from wcdesk.model.runs import last_present
from wcdesk.model.series import DAY
from wcdesk.model.value import Ints
from wcdesk.storage.importing.cells.dates import times_of
from wcdesk.storage.importing.cells.grid import NUMBER, QUANTITY, TEXT, Grid, factorize
from wcdesk.storage.importing.cells.stamps import SECOND
from wcdesk.storage.importing.layout.headings import is_facility, is_identifier


def key_texts(grid: Grid, rows: Ints, column: int) -> list[str]:
    """A name that is written once stands for the rows below it."""
    return grid.texts(rows[last_present(grid.kinds[rows, column] > 0)], column)


def refined(groups: Ints, codes: Ints) -> Ints:
    return np.unique(groups * (codes.max() + 1) + codes, return_inverse=True)[1]


def find_keys(grid: Grid, rows: Ints, parts: Ints, headings: dict[int, str]) -> list[int]:
    """The fewest columns that tell apart the rows of one date. `parts` are the dates of `rows`."""
    columns = np.array(list(headings), int)
    kinds = grid.kinds[np.ix_(rows, columns)]
    worded = set(
        columns[(kinds == TEXT).sum(axis=0) > np.isin(kinds, (NUMBER, QUANTITY)).sum(axis=0)].tolist()
    )
    slots = np.unique((parts + 1) @ [10**10, 10**8, 10**6, 1], return_inverse=True)[1]
    dates = slots.max() + 1
    timed = parts[:, SECOND].max() > 0
    coded = {
        c
        for c, heading in headings.items()
        if (dates < len(rows) or timed)
        and (is_identifier(heading) or is_facility(heading))
        and not np.nansum(grid.numbers[rows, c] % 1)
    }
    candidates = sorted(
        worded | coded,
        key=lambda c: (c not in worded, not is_facility(headings[c]), "명" not in headings[c], c),
    )
    codes = {column: factorize(key_texts(grid, rows, column))[0] for column in candidates}
    # A remark, a row number or a sample's number belongs to one date, and names no series.
    codes = {
        column: found
        for column, found in codes.items()
        if found.max() > 0 and (dates == 1 or 3 * found.max() < 2 * (refined(slots, found).max() + 1))
    }

    keys = [column for column in codes if column in worded and is_facility(headings[column])][:1]
    if timed and not keys:
        seconds = times_of(parts).astype(int)
        keys = [c for c in codes if _read_in_turn(seconds, codes[c], named=c in coded)][:1]
    if keys:
        slots = refined(slots, codes[keys[0]])
    while codes and slots.max() + 1 < len(rows):
        split = {column: refined(slots, found) for column, found in codes.items()}
        best = max(split, key=lambda column: split[column].max())
        gained = split[best].max() - slots.max()
        if gained < max(min(0.1 * len(rows), 0.5 * dates), 1) or (gained == 1 and len(rows) > 4):
            break
        keys.append(best)
        slots = split[best]
    if slots.max() + 1 < 0.7 * len(rows):
        keys += _numbering(grid, rows, slots, [column for column in headings if column not in keys])
    # The item that a list of results is about is part of each name, even where it is the only one.
    items = [c for c in worded if re.search("항목|item|parameter|analyte", headings[c], re.IGNORECASE)]
    return sorted({*keys, *(c for c in items if re.search(WATER_QUALITY, grid.text(rows[0], c).lower()))})


def _read_in_turn(seconds: Ints, codes: Ints, named: bool) -> bool:
    """Whether each code has a steady record among the others', as meters read at their own minute do."""
    order = np.lexsort((seconds, codes))
    own, shared = np.diff(seconds[order])[np.diff(codes[order]) == 0], np.diff(np.sort(seconds))
    if not own.size or not 0 < (pace := np.median(own)) <= 1.1 * DAY or pace < 1.5 * shared.mean():
        return False
    return named or (np.abs(own / pace - 1) < 0.1).mean() > 0.8 > (shared == np.median(shared)).mean()


def _numbering(grid: Grid, rows: Ints, slots: Ints, columns: list[int]) -> list[int]:
    """A column, such as an outfall's number or a depth, whose few figures each come once on every date."""
    repeats = len(rows) / (slots.max() + 1)
    for column in columns if slots.max() > 1 else []:
        figures, codes = np.unique(grid.numbers[rows, column], return_inverse=True)
        few = np.isfinite(figures).all() and len(figures) <= 1.5 * repeats
        if few and refined(slots, codes).max() + 1 >= 0.99 * len(rows):
            return [column]
    return []
