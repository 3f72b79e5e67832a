"""The first meters, customers or stations of an import, for a look before it is confirmed."""

from typing import NamedTuple

import numpy as np

from wcdesk.model.value import Floats
from wcdesk.storage.importing.records.delivery import Delivered
from wcdesk.storage.importing.records.kinds import KINDS
from wcdesk.storage.importing.records.table_checks import is_timed

MAX_ROWS = 100


class ImportedRow(NamedTuple):
    name: str
    times: np.ndarray
    values: Floats


def overview(done: Delivered) -> tuple[list[ImportedRow], int]:
    """From the first file's first table of figures, with the number of all its rows."""
    for sheet, delivery in done.deliveries.items():
        for table in filter(is_timed, delivery.tables.values()):
            times = table.columns.to_numpy().astype(f"datetime64[{KINDS[sheet.kind].tick}]")
            first = zip(table.index, table[:MAX_ROWS].to_numpy(float), strict=False)
            read = [(name, np.flatnonzero(~np.isnan(values)), values) for name, values in first]
            if rows := [ImportedRow(name, times[at], values[at]) for name, at, values in read if at.size]:
                return rows, len(table)
    return [], 0
