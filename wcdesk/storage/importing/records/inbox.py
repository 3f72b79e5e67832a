"""The files to take: which are new, in which order they count, and what kind each sheet is."""

import hashlib
import io
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePath

from wcdesk.model.mapping import NO_HINT
from wcdesk.model.problem import Problem, Refusal
from wcdesk.model.project import Project
from wcdesk.storage.importing.cells.grid import Grid
from wcdesk.storage.importing.files.loading import files_in, load_grids
from wcdesk.storage.importing.files.stream import stream_of
from wcdesk.storage.importing.files.text import delimited_grid
from wcdesk.storage.importing.records.kind import Answers, Sheet
from wcdesk.storage.importing.records.kinds import DAILY, KIND_NAMES, KINDS, recognised
from wcdesk.storage.project.project_file import is_project

_CORRECTED = re.compile(
    r"수정|정정|최종|보완|재(?:제출|송부|전송|발송)|[2-9]차|\(\d\)$"
    r"|(?<![a-z])(?:correct(?:ed|ion)|revis(?:ed|ion)|rev|final|fixed|amended|updated|v[2-9])(?![a-z])",
    re.IGNORECASE,
)
CORRECTION_LEAD = 86_400
"""Seconds. Mail saves its attachments in any order, so a corrected file beats an original this much newer."""


@dataclass(frozen=True)
class File:
    name: str
    digest: str
    rank: float
    sheets: list[Sheet]
    in_folder: bool = False
    """Nobody asked for it by name, so it is passed over if it cannot be read, and yields to a newer file."""


@dataclass(frozen=True)
class Inbox:
    files: list[File]
    """A later one corrects an earlier one."""
    unread: list[Problem] = field(default_factory=list)
    taken_before: int = 0


def is_correction(name: str) -> bool:
    return bool(_CORRECTED.search(PurePath(name).stem))


def inbox_of(
    project: Project, paths: Sequence[Path], expected: str = "", answers: Answers | None = None
) -> Inbox:
    """A named file is always taken. A folder's is not, if it has been taken or withdrawn before."""
    known = {entry.digest for entry in project.imports}
    files, unread, taken_before, looks = [], [], 0, dict[object, str]()
    for path in sorted(paths, key=lambda path: path.is_file() and is_correction(path.name)):
        for file in oldest_first(files_in(path)):
            with file.open("rb") as stream:
                digest = _digest(file.name, stream)
            in_folder = file != path
            if in_folder and digest in known:
                taken_before += 1
                continue
            if in_folder and is_project(file):
                continue
            try:
                sheet_of = partial(_sheet, project, expected, answers or {}, in_folder, looks)
                sheets = _streamed(file, sheet_of) or list(map(sheet_of, load_grids(file)))
                files.append(File(file.name, digest, _rank(file), sheets, in_folder))
            except Refusal as refused:
                if not in_folder:
                    raise
                unread.append(refused.problem)
    return Inbox(files, unread, taken_before)


def oldest_first(paths: Sequence[Path]) -> list[Path]:
    return sorted(paths, key=_rank)


def pasted(project: Project, text: str) -> Inbox:
    sheet = _sheet(project, "", {}, False, {}, delimited_grid(text, ""))
    return Inbox([File("", _digest("", io.BytesIO(text.encode())), time.time(), [sheet])])


def _digest(name: str, content: io.BufferedReader | io.BytesIO) -> str:
    """The name counts, since a form's month or plant may stand only there."""
    digest = hashlib.file_digest(content, "sha256")
    digest.update(name.encode(errors="replace"))
    return digest.hexdigest()[:24]


def _rank(file: Path) -> float:
    return file.stat().st_mtime + (CORRECTION_LEAD if is_correction(file.name) else 0)


def _streamed(file: Path, sheet_of: Callable[[Grid], Sheet]) -> list[Sheet]:
    """Only the first lines of a long file, if its kind reads the rest by itself."""
    if stream := stream_of(file):
        sheet = sheet_of(stream.head)
        if (kind := KINDS.get(sheet.kind)) and kind.streams and kind.streams(sheet):
            return [sheet.but(stream=stream)]
    return []


def _sheet(
    project: Project, expected: str, answers: Answers, in_folder: bool, looks: dict[object, str], grid: Grid
) -> Sheet:
    """`looks` remembers what each form was recognised as, since a folder may hold years of one."""
    mappings = [m for m in project.mappings if (m.source.file, m.source.sheet) == grid.family]
    sheet, form = Sheet(grid, mappings[-1].hint if mappings else NO_HINT), (grid.family, grid.kinds.shape[1])
    if form not in looks:
        looks[form] = recognised(project, sheet)
    seen = looks[form]
    # Downloads of every sort are named "export", so a habit holds only for a sheet that looks alike.
    habits = [
        h for h in project.habits if (h.family, h.recognised) == (grid.family, seen) and h.kind in KIND_NAMES
    ]
    usual = habits[-1].kind if habits else seen or (DAILY if mappings else "")
    related = expected in KINDS and seen in KINDS and KINDS[expected].tables is KINDS[seen].tables
    kind = (usual or expected if in_folder or related else expected or usual) or DAILY
    remembered = habits[-1].answers if habits and habits[-1].kind == kind else {}
    return sheet.but(
        recognised=seen, kind=kind, answers={**remembered, **(answers if kind == expected else {})}
    )
