"""The conventions of the Korea Meteorological Administration's downloads.

Its hourly stamps are the ends of their hours. At its staffed (ASOS) stations a blank rainfall is no rain, by
the day and by the hour, and in winter every third hour has the total of three. That does not hold for its
automatic (AWS) stations or for months.
"""

import re
from collections.abc import Iterable

import numpy as np

from wcdesk.model.value import Bools, Ints
from wcdesk.storage.importing.cells.words import folded
from wcdesk.storage.importing.layout.tables import Layout

_ASOS_STATIONS = range(90, 300)


def is_rain(heading: str) -> bool:
    return bool(re.fullmatch(r"일?강수량\(mm\)|sumrn|rn", folded(heading)))


def has_its_headings(headings: Iterable[str]) -> bool:
    return any(is_rain(heading) or folded(heading) == "기온(°c)" for heading in headings)


def _station_column(headings: dict[int, str]) -> int | None:
    return next((c for c in headings if folded(headings[c]) in ("지점", "지점번호", "stnid")), None)


def _names(layout: Layout) -> str:
    return " ".join([layout.grid.file, layout.grid.sheet, *layout.titles]).upper()


def is_download(layout: Layout, rows: Ints, headings: dict[int, str]) -> bool:
    """Known by its name, or by its numbered stations beside its own headings."""
    station = _station_column(headings)
    numbered = station is not None and np.isfinite(layout.grid.numbers[rows[0], station])
    worded = has_its_headings(headings.values())
    return bool((numbered and worded) or re.search(r"(?<![A-Z])(?:ASOS|OBS_AWS)", _names(layout)))


def blank_is_dry(layout: Layout, rows: Ints, headings: dict[int, str]) -> Bools:
    """For each of these rows of a daily or hourly table."""
    if re.search("AWS|방재", _names(layout)):
        return np.zeros(len(rows), bool)
    if (station := _station_column(headings)) is None:
        return np.full(len(rows), "ASOS" in _names(layout))
    return np.isin(layout.grid.numbers[rows, station], _ASOS_STATIONS)
