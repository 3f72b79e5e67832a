"""Whether new flows are another plant's figure for figure, which no level shows if the two are alike."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cache

import numpy as np

from wcdesk.model.imports import Held
from wcdesk.model.language import N_
from wcdesk.model.problem import problem
from wcdesk.model.series import DailySeries, after
from wcdesk.storage.importing.records.arriving import Arriving, only
from wcdesk.storage.importing.records.level_checks import NOTICEABLE, level_of
from wcdesk.storage.importing.records.merge import Key

MIN_DAYS, MIN_DIFFERENT = 5, 4
"""Fewer could agree by chance at small plants."""
COPY = N_("These values are the same as those of {other} on every day. Which plant are they from?")


class CopyCheck:
    """It knows all the files of an import, so that their order does not decide which plant is asked."""

    def __init__(self, records: Iterable[tuple[Key, DailySeries]]) -> None:
        self._records = list(records)
        self._by_values = cache(self._index)

    def _index(self, start: date, days: int) -> dict[bytes, list[Key]]:
        found: dict[bytes, list[Key]] = {}
        for key, record in self._records:
            found.setdefault(np.nan_to_num(record.window(start, days)).tobytes(), []).append(key)
        return found

    def copies(self, file: Sequence[Arriving]) -> Iterator[Held]:
        for arriving in (each for each in file if each.established and each.is_flow):
            new = only(arriving.fresh, arriving.fresh.days > np.datetime64(arriving.end))
            flows = new.values[new.values > 0]
            if len(flows) >= MIN_DAYS and len(set(flows)) >= MIN_DIFFERENT:
                same = self._by_values(new.start, len(new)).get(np.nan_to_num(new.values).tobytes(), [])
                if other := next((key for key in same if _may_be_from(key, arriving, new)), None):
                    yield arriving.held(new, problem("copy", COPY, other=arriving.nodes[other.node].name))


def _may_be_from(other: Key, arriving: Arriving, new: DailySeries) -> bool:
    """Not if they are plainly this plant's, nor if the two points have shared a meter all along."""
    theirs, week_before = other.record_in(arriving.nodes).raw, (after(new.start, -7), 7)
    has_shared = np.allclose(theirs.window(*week_before), arriving.known.window(*week_before), equal_nan=True)
    if other.node == arriving.key.node or has_shared:
        return False
    own, others = level_of(arriving.known, new), level_of(theirs, new)
    size = float(np.log(np.median(new.values[new.values > 0])))
    return bool(own and others and others.distance(size) < own.distance(size) + NOTICEABLE)
