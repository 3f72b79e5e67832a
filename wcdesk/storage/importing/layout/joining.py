"""The series of many sheets and files joined where they continue one another, and named apart."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, problem
from wcdesk.storage.importing.cells.stamps import undated
from wcdesk.storage.importing.cells.words import folded
from wcdesk.storage.importing.layout.headings import unique_names
from wcdesk.storage.importing.layout.series import Series

_Key = Callable[[Series], Hashable]
_FINER: tuple[_Key, ...] = (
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


def _grouped(pieces: Iterable[Series], key: _Key) -> list[list[Series]]:
    groups = defaultdict(list)
    for piece in pieces:
        groups[key(piece)].append(piece)
    return list(groups.values())


def join(pieces: list[Series]) -> tuple[list[Series], list[Problem]]:
    def identity(piece: Series) -> Hashable:
        source = piece.source
        return (
            folded(source.heading),
            source.facility,
            source.sheet,
            source.file,
            folded(piece.unit),
            piece.step,
        )

    problems: list[Problem] = []
    joined = [s for group in _grouped(pieces, identity) for s in _continued(group, 0, problems)]
    return _named(joined), problems


def _continued(pieces: list[Series], depth: int, problems: list[Problem]) -> list[Series]:
    """One series, unless the pieces contradict one another; then by title, by sheet, or each alone."""
    whole, clashes = pieces[0], []
    for piece in pieces[1:]:
        if whole.contradicts(piece):
            return [
                s for group in _grouped(pieces, _FINER[depth]) for s in _continued(group, depth + 1, problems)
            ]
        clashes += overlap_problems(whole, piece)
        whole = replace(whole.then(piece), name=max(whole.name, piece.name, key=len), source=whole.source)
    problems += clashes
    return [replace(whole, pieces=tuple(pieces))]


def overlap_problems(earlier: Series, later: Series) -> list[Problem]:
    differing = earlier.disagreements(later)[0]
    message = N_(
        "Duplicate dates: {name} has other values in an earlier table for {count} of them, from {date}. "
        "This table's were used."
    )
    if not differing.size:
        return []
    first = np.datetime_as_string(differing[0], "D")
    return [
        problem(
            "duplicate-dates",
            message,
            name=later.name,
            count=len(differing),
            date=first,
            file=later.file,
            sheet=later.sheet,
        )
    ]


def _named(series: list[Series]) -> list[Series]:
    """A heading that several share is led by what tells them apart."""
    names = {
        s: s.name
        or s.source.facility
        or s.source.title
        or s.source.sheet
        or s.source.file
        or s.sheet
        or PurePath(s.file).stem
        for s in series
    }
    for qualifier in _QUALIFIERS:
        counts = Counter(names.values())
        for group in _grouped((s for s in series if counts[names[s]] > 1), names.__getitem__):
            if len({qualifier(s) for s in group}) > 1:
                names |= {s: f"{qualifier(s)} / {names[s]}" for s in group if qualifier(s)}
    sources = Counter(s.source for s in series)
    return [
        replace(s, name=name, source=s.source.but(heading=name) if sources[s.source] > 1 else s.source)
        for s, name in zip(series, unique_names(list(names.values())), strict=True)
    ]
