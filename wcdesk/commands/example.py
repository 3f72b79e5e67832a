"""`wcdesk example`: the simulated county, from workbooks to report."""

import os
import sys
from pathlib import Path

import click

from wcdesk.analysis.study import WORKER_MODULE
from wcdesk.commands.shared import PATH, working
from wcdesk.model.language import _
from wcdesk.model.project import ProjectFile


def _has_screen() -> bool:
    return sys.platform != "linux" or any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY"))


@click.command()
@click.argument("folder", type=PATH, metavar="DIR")
@click.option("--no-window", is_flag=True, help=_("Do not open the window afterwards."))
def command(folder: Path, no_window: bool) -> None:
    shown = _has_screen() and not no_window
    with working(warm=WORKER_MODULE) as work:
        from wcdesk.commands.study_run import PROJECT_NAME, spare_existing_work, studied, write_results
        from wcdesk.storage.example import example_project
        from wcdesk.views.theme import application

        spare_existing_work(folder)
        # Printing would otherwise start Qt offscreen, and a process has only one.
        application(screen=shown)
        write_results(studied(ProjectFile(project=example_project(folder)), work), folder, work)
    if shown:
        from wcdesk.commands.open import open_window

        open_window(folder / PROJECT_NAME)
