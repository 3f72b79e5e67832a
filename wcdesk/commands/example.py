"""`wcdesk example`: the simulated county, from workbooks to report."""

from contextlib import ExitStack
from pathlib import Path

import click

from wcdesk.analysis.return_flow.study import WORKER_MODULE
from wcdesk.commands.open import has_screen, open_window
from wcdesk.commands.shared import PATH, working
from wcdesk.model.language import _


@click.command()
@click.argument("folder", type=PATH, metavar="DIR")
@click.option("--no-window", is_flag=True, help=_("Do not open the window afterwards."))
def command(folder: Path, no_window: bool) -> None:
    shown = has_screen() and not no_window
    with working(warm=WORKER_MODULE) as work, ExitStack() as locks:
        from wcdesk.commands.project_places import PROJECT_NAME, ProjectPlaces
        from wcdesk.commands.study_run import run_and_write
        from wcdesk.storage.example.county import example_project

        if shown:
            from wcdesk.views.theme import application

            application()  # Printing would otherwise start Qt offscreen, and a process has only one.
        places = ProjectPlaces(locks, None, folder)
        file = places.read(name="").file.but(project=example_project(folder))
        run_and_write(file, folder, work, places.save)
    if shown:
        open_window(folder / PROJECT_NAME)
