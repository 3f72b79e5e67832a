"""The year, month or day that a table leaves to its title, its sheet's name or its file's name."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import PurePath

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, problem
from wcdesk.model.value import Ints
from wcdesk.storage.importing.cells.grid import Grid, grid_of
from wcdesk.storage.importing.cells.stamps import (
    DAY,
    MONTH,
    SECOND,
    UNKNOWN,
    YEAR,
    Stamp,
    mentioned,
    stamp_of,
)
from wcdesk.storage.importing.cells.words import is_summary, text_of

_NOT_THE_PERIOD = re.compile(
    r"(?:작\s*성|출\s*력|인\s*쇄|보\s*고|발\s*행|수\s*정|제\s*출|준\s*공|다운로드)\s*[일시날].*"
    r"|(?i:printed|created|exported).*"
    r"|[개제]정[ :]*[\d. ]+|[\d.년월일 ]+(?:대비|[개제]정|증설|준공)"  # A form's edition, or another year.
    r"|용량[^\d]{0,12}[\d,.]+|[\d,.]+ ?(?:[천만]? ?(?:㎥|m3|m³|톤)|㎎|mg|%|명)"
)
"""What a title says beside its period, in figures that look like a date."""
_WRITTEN_ON = re.compile(r"(?:작\s*성|보\s*고|제\s*출)\s*일")
_REMARK = re.compile(r"[※*]|주\s*\d?[):]|비\s*고")
_LABELLED = re.compile(r"(?<=\d{4})\s+월\s*:?\s*(\d\d?)(?!\d)")


def _titled(title: str) -> tuple[Stamp, ...]:
    return mentioned(_LABELLED.sub(r"년 \1월", _NOT_THE_PERIOD.sub(" ", title)))


def period_of(grid: Grid, titles: Sequence[str], typed: str, finest: int) -> tuple[Stamp, list[Problem]]:
    """The parts up to `finest`, each from the nearest place that names it."""
    names = [grid.sheet, PurePath(grid.file).stem, grid.folder]
    # A month in words comes before a bare figure such as 10.5, and before some day mentioned near it.
    titles = sorted(titles, key=lambda title: not re.search(r"\d\s*[년월]", title))
    titled = [stamp for title in titles if not _REMARK.match(title) for stamp in _titled(title)]
    titled.sort(key=lambda stamp: stamp.day != UNKNOWN and finest < DAY)
    remarked = [stamp for title in titles if _REMARK.match(title) for stamp in _titled(title)]
    given, *named = (mentioned(name) or _numbered(name, finest) for name in (typed, *names))
    stamps = [*given, *titled, *chain(*named), *remarked]
    period = Stamp(
        *(next((s[part] for s in stamps if s[part] != UNKNOWN), UNKNOWN) for part in range(SECOND))
    )
    if period.year != UNKNOWN and all(stamp.year == UNKNOWN for stamp in (*given, *titled, *named[0])):
        period = period._replace(year=period.year + _is_past_new_year(grid))
    written = [
        s
        for title in titles
        if _WRITTEN_ON.search(title)
        for s in mentioned(title)
        if UNKNOWN not in s[:SECOND]
    ]
    if written and period.year == UNKNOWN != period.month:  # A report is written after its month has begun.
        period = period._replace(year=written[0].year - (period.month > written[0].month))
    tab = next(iter(mentioned(grid.sheet)), Stamp())
    if not typed and any(tab[part] not in (UNKNOWN, period[part]) for part in range(min(finest + 1, SECOND))):
        message = N_(
            "The title and the sheet's name give different dates, and the title's were used. "
            "Correct the one that is wrong."
        )
        return period, [problem("two-periods", message, **grid.place())]
    return period, []


def _is_past_new_year(grid: Grid) -> bool:
    """Whether the sheet is January's or later in a workbook whose months run on from the year before."""
    months = np.array([next(iter(mentioned(tab)), Stamp()).month for tab in grid.tabs], int)
    return grid.sheet in grid.tabs and bool(wraparounds(months, 12)[grid.tabs.index(grid.sheet)] > 0)


def _numbered(name: str, finest: int) -> list[Stamp]:
    """A sheet or file called just `3`, `2403` or `240315`."""
    digits = re.fullmatch(r"(\d\d?)|(?:.*[^\d.])?(\d{4}|\d{6})", name.strip())
    if not digits or finest == YEAR:
        return []
    if digits[1]:
        return [stamp_of(digits[1] + ("월" if finest == MONTH else "일"))]
    pairs = re.findall("..", digits[2])
    return [stamp_of(".".join(pairs), "mdy" if len(pairs) == 2 and finest == DAY else "ymd")]


def dated_by_title(grid: Grid, typed: str) -> Grid | None:
    """A day's report, with a column added for the day that its title or sheet name gives to all its rows."""
    figured = np.isfinite(grid.numbers).sum(axis=1) > 0
    if not figured.any() or grid.kinds.size > 100_000:
        return None
    above = grid.cells[: figured.argmax()].ravel()
    # "As of" heads a list of facilities, not a day's measurements.
    texts = [text for text in (typed, *map(text_of, above), grid.sheet) if not re.search("기준|현재", text)]
    stamps = (stamp for text in texts for stamp in _titled(text))
    day = next((stamp for stamp in stamps if UNKNOWN not in stamp[:SECOND]), None)
    if day is None:
        return None
    written = "{}-{:02}-{:02}".format(*day)
    rows = [
        [*row, written if has_figures and not any(is_summary(text_of(cell)) for cell in row) else ""]
        for row, has_figures in zip(grid.cells.tolist(), figured, strict=True)
    ]
    dated = grid_of(rows, grid.file)
    return replace(grid, cells=dated.cells, kinds=dated.kinds, numbers=dated.numbers, widths=None)


def wraparounds(values: Ints, length: int) -> Ints:
    """How often months or days have started again, for a fiscal year or a month that opens on the 26th.

    It is 0 for the first part, unless that is only a carry-over before the longer one.
    """
    known = np.flatnonzero(values != UNKNOWN)
    turns = np.zeros(len(values), int)
    steps = np.diff(values[known])
    once_each = np.count_nonzero(steps) + 1 <= len(np.unique(values[known])) + 1
    wraps = np.abs(steps) > length / 2
    if (
        once_each
        and wraps.sum() == 1
        and (np.abs(steps[~wraps]) <= 3).all()
        and np.count_nonzero(steps) > (length > 12)
    ):
        direction = np.sign(steps[~wraps].sum()) or -np.sign(steps[wraps][0])
        if direction != np.sign(steps[wraps][0]):
            turns[known[1:]] = np.cumsum(wraps) * direction
            turns[known] -= turns[known].min()
            early = np.unique(values[known][turns[known] == 0]).size
            if early < (2 if length == 12 else len(known) / 2) < len(np.unique(values[known])):
                turns -= 1
    return turns
