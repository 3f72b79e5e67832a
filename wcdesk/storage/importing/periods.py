"""The year, month or day that a table leaves to its title, its sheet's name or its file's name."""

import re
from dataclasses import replace
from itertools import chain
from pathlib import PurePath

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, problem
from wcdesk.model.value import Ints
from wcdesk.storage.importing.cells import is_summary, text_of
from wcdesk.storage.importing.grid import Grid, grid_of
from wcdesk.storage.importing.stamps import DAY, MONTH, SECOND, UNKNOWN, YEAR, Stamp, mentioned, stamp_of

_PRINTED = re.compile(
    r"(?:작\s*성|출\s*력|인\s*쇄|보\s*고|발\s*행|수\s*정|제\s*출|준\s*공|다운로드)\s*[일시날].*|(?i:printed|created|exported).*"
)
_LABELLED = re.compile(r"(?<=\d{4})\s+월\s*:?\s*(\d\d?)(?!\d)")


def period_of(grid: Grid, titles: list[str], typed: str, finest: int) -> tuple[Stamp, list[Problem]]:
    """The parts up to `finest`, each from the nearest place that names it."""
    names = [grid.sheet, PurePath(grid.file).stem, grid.folder]
    titled = [
        stamp for title in titles for stamp in mentioned(_LABELLED.sub(r"년 \1월", _PRINTED.sub("", title)))
    ]
    # A title's month comes before the month of some day that is mentioned near it.
    titled.sort(key=lambda stamp: stamp.day != UNKNOWN and finest < DAY)
    named = [mentioned(name) or _numbered(name, finest) for name in (typed, *names)]
    stamps = [*named[0], *titled, *chain(*named[1:])]
    period = Stamp(
        *(next((s[part] for s in stamps if s[part] != UNKNOWN), UNKNOWN) for part in range(SECOND))
    )
    tab = next(iter(mentioned(grid.sheet)), Stamp())
    if not typed and any(tab[part] not in (UNKNOWN, period[part]) for part in range(min(finest + 1, SECOND))):
        message = N_(
            "The title and the sheet's name give different dates, and the title's were used. "
            "Correct the one that is wrong."
        )
        return period, [problem("two-periods", message, **grid.place())]
    return period, []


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
    stamps = (stamp for text in texts for stamp in mentioned(_PRINTED.sub("", text)))
    day = next((stamp for stamp in stamps if UNKNOWN not in stamp[:SECOND]), None)
    if day is None:
        return None
    rows = [
        [
            *row,
            "{}-{:02}-{:02}".format(*day)
            if has_figures and not any(is_summary(text_of(cell)) for cell in row)
            else "",
        ]
        for row, has_figures in zip(grid.cells.tolist(), figured, strict=True)
    ]
    dated = grid_of(rows, grid.file)
    return replace(grid, cells=dated.cells, kinds=dated.kinds, numbers=dated.numbers, widths=None)


def rolled(values: Ints, length: int) -> Ints:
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
