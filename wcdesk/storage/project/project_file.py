"""Open and save a project. A name that ends in .xlsx is a workbook, and any other is JSON."""

import zipfile
from pathlib import Path
from typing import NamedTuple

from wcdesk.model.problem import Problem, Refusal
from wcdesk.model.project import ProjectFile
from wcdesk.storage.atomic import replacing
from wcdesk.storage.project import project_json
from wcdesk.storage.project.backups import back_up
from wcdesk.storage.project.workbook import RECORD


class Opened(NamedTuple):
    file: ProjectFile
    notes: tuple[Problem, ...] = ()
    """What was edited in a workbook, and which edits could not be taken. Show them to the user."""


def is_project(path: Path) -> bool:
    """Whether to open the file as a project rather than import it. Quick, and never an error."""
    if path.suffix.lower() == ".json":
        return True
    try:
        with zipfile.ZipFile(path) as archive, archive.open("xl/workbook.xml") as sheets:
            return f'name="{RECORD}"'.encode() in sheets.read(2**20)
    except Exception:  # zipfile has a dozen ways to say that it cannot read a file.
        return False


def read(path: Path) -> Opened:
    try:
        project_json.check_size(path.stat().st_size)
        if _is_workbook(path):
            from wcdesk.storage.project.workbook.reading import read_workbook

            file, notes = read_workbook(path)
            return Opened(file, tuple(note.at(file=path.name) for note in notes))
        return Opened(project_json.decode(path.read_bytes()))
    except Refusal as error:
        raise Refusal(error.problem.at(file=path.name)) from error


def load(path: Path) -> ProjectFile:
    return read(path).file


def save(file: ProjectFile, path: Path, keep_previous: bool = True) -> None:
    """All or nothing. After an `OSError`, which `trouble.problem_of` explains, the old file is as it was."""
    with replacing(path, back_up if keep_previous else None) as stream:
        if _is_workbook(path):
            from wcdesk.storage.project.workbook.writing import write_workbook

            write_workbook(file, stream, replaces=path)
        else:
            stream.writelines(project_json.encode(file))


def _is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"
