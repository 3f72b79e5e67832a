"""`wcdesk restore`: list a project's dated backups, or go back to one."""

from contextlib import suppress
from pathlib import Path

import click

from wcdesk.commands.shared import PATH
from wcdesk.model.language import N_, _
from wcdesk.model.problem import Refusal, refusal
from wcdesk.storage.project.backups import backups
from wcdesk.storage.project.claim import held
from wcdesk.storage.project.project_file import load


@click.command()
@click.argument("project", type=PATH)
@click.argument("number", type=click.IntRange(1), required=False)
def command(project: Path, number: int | None) -> None:
    found = backups(project)
    if len(found) < (number or 1):
        raise refusal("no-backup", N_("The project has {count} backups."), count=len(found), file=project)
    if number is None:
        for place, backup in enumerate(found, 1):
            click.echo(f"{place}\t{backup.saved_at:%Y-%m-%d %H:%M:%S}")
        return
    backup = found[number - 1]
    with held(project) as claim:
        file = load(backup.path)
        with suppress(Refusal, FileNotFoundError):  # A damaged or lost project has no later issues to give.
            file = file.with_issues_of(load(project))
        claim.save(file)
    click.echo(_("Restored the project as of {time}.", time=f"{backup.saved_at:%Y-%m-%d %H:%M}"), err=True)
