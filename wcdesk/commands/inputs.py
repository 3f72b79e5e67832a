"""What every command starts from: the project, if one is named, and the files added to it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

import click

from wcdesk.commands.shared import warn
from wcdesk.model.language import N_, _
from wcdesk.model.problem import problem
from wcdesk.model.project import Project, ProjectFile
from wcdesk.reports.importing import days_text
from wcdesk.storage.importing.layout.skips import doubtful
from wcdesk.storage.importing.records.arrival import Imported, import_files
from wcdesk.storage.project.claim import held
from wcdesk.storage.project.project_file import is_project, read

MAX_CHANGES_SHOWN = 50
Save = Callable[[ProjectFile], object]


@contextmanager
def reading(
    source: Path | None, name: str, writes: bool, is_new: bool = False
) -> Iterator[tuple[ProjectFile, Save]]:
    """The project, or an empty one of that name, and how to save it. With `writes` it is locked meanwhile."""
    with held(source) if source and writes else nullcontext() as claim:
        file = ProjectFile(project=Project(name=name))
        if source and not is_new:
            file, notes = claim.read() if claim else read(source)
            warn(notes)
        yield file, lambda file: claim.save(file) if claim else None


def opened(
    paths: Sequence[Path],
    expected: str = "",
    answers: Mapping[str, str] | None = None,
    also: Sequence[tuple[Path, str]] = (),
    then: Callable[[ProjectFile], ProjectFile] = lambda file: file,
) -> ProjectFile:
    """A project that gets files is saved with them. `also` are further files, each with its kind.

    `then` works on it before that, so that results are saved too.
    """
    source, files = (paths[0], paths[1:]) if is_project(paths[0]) else (None, paths)
    with reading(source, paths[0].stem, writes=bool(files or also)) as (file, save):
        project = file.project
        for some, kind, chosen in [
            (files, expected, answers),
            *(([path], kind, None) for path, kind in also),
        ]:
            imported = import_files(project, some, expected=kind, answers=chosen, creating=source is None)
            project = imported.project
            warn_of(imported)
        changed, file = project != file.project, then(file.but(project=project))
        if changed:
            save(file)
    warn_of_held(project)
    return file


def warn_of(imported: Imported) -> None:
    warn(doubtful(imported.problems))
    message = N_("The new file corrects {old} to {new}.")
    for change in imported.changes[:MAX_CHANGES_SHOWN]:
        old, new = "-" if change.old is None else f"{change.old:.12g}", f"{change.new:.12g}"
        warn([problem("changed", message, node=change.node, day=change.day, old=old, new=new)])
    if imported.changed > min(len(imported.changes), MAX_CHANGES_SHOWN):
        click.echo(_("Earlier values that were replaced: {count:,}.", count=imported.changed), err=True)


def warn_of_held(project: Project) -> None:
    for number, each in project.held:
        place = project.node(each.node).title(each.quantity), days_text(each.waiting.start, each.waiting.end)
        line = _("Held, import {number} ({file})", number=number, file=project.imports[number - 1].file)
        click.echo(f"{' › '.join([line, *place])}: {each.cause}", err=True)
    if project.held:
        advice = _(
            "Held values are in no result. Import the right file, "
            "or run “wcdesk imports PROJECT” with --accept, --remedy or --discard and the import's number."
        )
        click.echo(advice, err=True)
