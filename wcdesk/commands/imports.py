"""`wcdesk imports`: add files, decide what is held, withdraw an import, and print the history."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wcdesk.commands.shared import PATH
from wcdesk.model.imports import Verdict
from wcdesk.model.language import N_, _
from wcdesk.model.problem import refusal

if TYPE_CHECKING:
    from wcdesk.model.project import Project


def _numbers(name: str, text: str) -> Callable[[Any], Any]:
    return click.option(f"--{name}", type=int, multiple=True, metavar="NUMBER", help=text)


@click.command()
@click.argument("path", type=PATH, metavar="PROJECT")
@click.argument("files", nargs=-1, type=PATH, metavar="[FILE...]")
@click.option("--kind", default="", metavar="KIND", help=_("What the files hold, if it is not recognised."))
@_numbers("withdraw", _("Withdraw this import."))
@_numbers("accept", _("Accept this import's held values as they are."))
@_numbers("lasting", _("Accept this import's held values as a lasting change."))
@_numbers("remedy", _("Accept this import's held values with the suggested correction."))
@_numbers("discard", _("Discard this import's held values."))
@click.option("--point", default="", metavar="NAME", help=_("Decide only this point's held values."))
def command(
    path: Path,
    files: tuple[Path, ...],
    kind: str,
    withdraw: tuple[int, ...],
    accept: tuple[int, ...],
    lasting: tuple[int, ...],
    remedy: tuple[int, ...],
    discard: tuple[int, ...],
    point: str,
) -> None:

    import pandas as pd

    from wcdesk.commands.inputs import reading, warn_of, warn_of_held
    from wcdesk.reports.document.csv_file import csv_text
    from wcdesk.reports.importing import history_table
    from wcdesk.storage.importing.records.arrival import import_files
    from wcdesk.storage.importing.records.history import withdrawn
    from wcdesk.storage.importing.records.kinds import KIND_NAMES
    from wcdesk.storage.project.project_file import is_project

    if kind:
        click.Choice(list(KIND_NAMES)).convert(kind, None, None)
    is_new = bool(files) and not path.exists() and path.suffix.lower() in (".json", ".xlsx")
    if not (is_new or is_project(path)):
        raise refusal("not-a-project", N_("Name the project first, and then the files."), file=path.name)
    verdicts: dict[Verdict, tuple[int, ...]] = {
        "accept": accept,
        "lasting": lasting,
        "remedy": remedy,
        "discard": discard,
    }
    writes = bool(files or withdraw or any(verdicts.values()))
    with reading(path, path.stem, writes, is_new) as (file, save):
        project = file.project
        for number in withdraw:
            project = withdrawn(project, number)
        for verdict, numbers in verdicts.items():
            for number in numbers:
                project = _decided(project, number, point, verdict)
        imported = import_files(project, files, expected=kind, creating=True)
        if imported.project != file.project:
            save(file.but(project=imported.project))
    warn_of(imported)
    warn_of_held(imported.project)
    table = history_table(imported.project)
    click.echo(csv_text(pd.DataFrame(table.rows, columns=[c.heading for c in table.columns])), nl=False)


def _decided(project: "Project", number: int, point: str, verdict: Verdict) -> "Project":
    from wcdesk.storage.importing.records.history import decided

    chosen = [
        (own, held)
        for own, held in project.held
        if own == number and point in ("", project.node(held.node).name) and verdict in held.verdicts
    ]
    if not chosen:
        message = N_("Import number {number} has no held values that can be decided this way.")
        raise refusal("nothing-held", message, number=number)
    return decided(project, chosen, verdict)
