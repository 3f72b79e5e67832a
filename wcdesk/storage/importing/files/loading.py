"""From a file to its grids, going by what it holds and not by its name."""

import re
from dataclasses import replace
from pathlib import Path

from wcdesk.model.language import N_
from wcdesk.model.problem import Refusal, refusal
from wcdesk.storage.importing.cells.grid import Grid, check_size
from wcdesk.storage.importing.files.text import decoded, delimited_grid

MAX_BYTES = 200 * 2**20
SUFFIXES = (".xlsx", ".xlsm", ".xls", ".cell", ".csv", ".tsv", ".txt", ".htm", ".html")
FILE_PATTERNS = " ".join(f"*{suffix}" for suffix in SUFFIXES)
_DRM = re.compile(
    rb"Fasoo|DRMONE|SCDSA\d|<DOCUMENT SAFER|MarkAny|NASCA DRM|<## NASCA|SoftCamp", re.IGNORECASE
)


def files_in(path: Path) -> list[Path]:
    """The file itself, or the tables in a folder and its subfolders, without Excel's lock files."""
    if not path.is_dir():
        return [path]
    found = [
        file
        for file in path.rglob("*")
        if file.suffix.lower() in SUFFIXES and not file.name.startswith(("~$", ".")) and file.is_file()
    ]
    if not found:
        raise refusal("empty-folder", N_("The folder holds no Excel or CSV file."), file=path.name)
    return sorted(found, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(8), str(file)))


def load_grids(path: Path) -> list[Grid]:
    try:
        if path.stat().st_size > MAX_BYTES:
            message = N_("The file is larger than {limit} MB. Split it by year or by plant.")
            raise refusal("too-large", message, limit=MAX_BYTES // 2**20)
        grids = [grid for grid in _grids(path.read_bytes(), path.name) if grid.kinds.any() or grid.problems]
        if not grids:
            raise refusal("empty", N_("The file is empty, so there is no table to read."))
    except Refusal as refused:
        raise Refusal(refused.problem.at(file=path.name)) from None
    folder, tabs = path.resolve().parent.name, tuple(grid.sheet for grid in grids)
    return [replace(grid, folder=folder, tabs=tabs) for grid in grids]


def _grids(data: bytes, name: str) -> list[Grid]:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from wcdesk.storage.importing.files.workbook import workbook_grids

        return workbook_grids(data, name)
    if _DRM.search(data[:64]):
        message = N_(
            "The file is locked by document security (DRM). Have it released, "
            "or open it in Excel, copy the table and paste it here."
        )
        raise refusal("drm", message)
    check_size(max(map(data.count, b",;\t|")) + data.count(b"\n"))
    text = None if data.startswith(b"%PDF") else decoded(data)
    if text is None:
        message = N_(
            "This is not a table: it is neither a workbook nor text in UTF-8, CP949 or UTF-16. "
            "If document security (DRM) locks it, open it in Excel, copy the table and paste it here."
        )
        raise refusal("not-a-table", message)
    if text.lstrip().startswith("<") and re.search(r"<(?:\w+:)?(?:table|html)\b", text, re.IGNORECASE):
        from wcdesk.storage.importing.files.markup import markup_grids

        return markup_grids(text, name)
    return [delimited_grid(text, name)]
