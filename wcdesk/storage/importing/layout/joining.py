"""The series of many sheets and files joined where they continue one another, and named apart."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from pathlib import PurePath
from typing import TypeVar

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, problem
from wcdesk.storage.importing.cells.stamps import undated
from wcdesk.storage.importing.cells.words import folded
from wcdesk.storage.importing.layout.headings import unique_names
from wcdesk.storage.importing.layout.series import Series

T = TypeVar("T")
K = TypeVar("K")
_FINER: tuple[Callable[[Series], Hashable], ...] = (
    lambda s: s.source.title,
    lambda s: undated(s.folder),
    lambda s: (s.file, s.sheet),
    id,
)
_QUALIFIERS: tuple[Callable[[Series], str], ...] = (
    lambda s: s.source.facility,
    lambda s: s.source.sheet,
    lambda s: s.source.title,
    lambda s: s.source.file,
    lambda s: undated(s.folder),
    lambda s: s.sheet,
    lambda s: PurePath(s.file).stem,
    lambda s: s.step,
)


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def _identity(piece: Series) -> Hashable:
    source = piece.source
    return folded(source.heading), source.facility, source.sheet, source.file, folded(piece.unit), piece.step


def join(pieces: list[Series]) -> tuple[list[Series], list[Problem]]:
    problems: list[Problem] = []
    joined = [s for group in grouped(pieces, _identity).values() for s in _continued(group, 0, problems)]
    return _named(joined), problems


def _continued(pieces: list[Series], depth: int, problems: list[Problem]) -> list[Series]:
    """One series, unless the pieces contradict one another; then by title, by sheet, or each alone."""
    whole, so_far, clashes = Series.then(*pieces), pieces[0], []
    for piece in pieces[1:] if whole.has_overlaps else ():
        if so_far.contradicts(piece):
            groups = grouped(pieces, _FINER[depth]).values()
            return [s for group in groups for s in _continued(group, depth + 1, problems)]
        clashes += overlap_problems(so_far, piece)
        so_far = so_far.then(piece)
    problems += clashes
    name = max((piece.name for piece in pieces), key=len)
    return [replace(whole, name=name, source=pieces[0].source, pieces=tuple(pieces))]


def overlap_problems(earlier: Series, later: Series) -> list[Problem]:
    differing = earlier.disagreements(later)[0]
    message = N_(
        "Duplicate dates: {name} has other values in an earlier table for {count} of them, from {date}. "
        "This table's were used."
    )
    if not differing.size:
        return []
    first = np.datetime_as_string(differing[0], "D")
    return [problem("duplicate-dates", message, count=len(differing), date=first, **later.location)]


def _own_name(series: Series) -> str:
    source = series.source
    named = series.name or source.facility or source.title or source.sheet or source.file
    return named or series.sheet or PurePath(series.file).stem


def _named(series: list[Series]) -> list[Series]:
    """A heading that several share is led by what tells them apart."""
    names = {each: _own_name(each) for each in series}
    for qualifier in _QUALIFIERS:
        for group in grouped(series, names.__getitem__).values():
            if len(group) > 1 and len({qualifier(s) for s in group}) > 1:
                names |= {s: f"{qualifier(s)} / {names[s]}" for s in group if qualifier(s)}
    sources = Counter(s.source for s in series)
    return [
        replace(s, name=name, source=s.source.but(heading=name) if sources[s.source] > 1 else s.source)
        for s, name in zip(series, unique_names(list(names.values())), strict=True)
    ]
