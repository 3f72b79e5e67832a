"""`wcdesk example`: the simulated county, from workbooks to report."""

from pathlib import Path

import click

from wcdesk.analysis.return_flow.study import WORKER_MODULE
from wcdesk.commands.open import has_screen, open_window
from wcdesk.commands.shared import PATH, working
from wcdesk.model.language import _
from wcdesk.model.project import ProjectFile


@click.command()
@click.argument("folder", type=PATH, metavar="DIR")
@click.option("--no-window", is_flag=True, help=_("Do not open the window afterwards."))
def command(folder: Path, no_window: bool) -> None:
    shown = has_screen() and not no_window
    with working(warm=WORKER_MODULE) as work:
        from wcdesk.commands.study_run import PROJECT_NAME, spare_existing_work, studied, write_results
        from wcdesk.storage.example import example_project
        from wcdesk.views.theme import application

        spare_existing_work(folder)
        # Printing would otherwise start Qt offscreen, and a process has only one.
        application(screen=shown)
        write_results(studied(ProjectFile(project=example_project(folder)), work), folder, work)
    if shown:
        open_window(folder / PROJECT_NAME)
