"""`wcdesk forecast`: the whole study of some files, or the weekly run of a saved project."""

from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from wcdesk.analysis.return_flow.study import WORKER_MODULE
from wcdesk.commands.shared import DATE, PATH, format_option, out_option, warn, working
from wcdesk.model.language import N_, _
from wcdesk.model.node import Role
from wcdesk.model.problem import Refusal, refusal
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.rain_entry import names_its_days, overlaid, parse_outlook
from wcdesk.model.settings import FORECASTER_NAMES, RainDay


def _roles(**names: tuple[str, ...]) -> dict[str, Role]:
    roles: dict[str, Any] = {}
    for role, named in names.items():
        for name in named:
            if roles.setdefault(name, role) != role:
                raise refusal(
                    "two-roles", N_("“{name}” is given two roles. Name each series once."), name=name
                )
    return roles


def _outlook(entries: tuple[str, ...], project: Project) -> tuple[RainDay, ...]:
    as_of, coming = project.as_of, project.outlook_days
    rain: tuple[RainDay, ...] = ()
    for entry in entries:
        written, sign, text = entry.rpartition("=")
        day = DATE.convert(written.strip(), None, None).date() if sign else None
        if day not in coming and not (coming and day is None and names_its_days(text)):
            message = N_(
                "Write the outlook “{entry}” as DATE=RAIN, for one of the forecast days after {as_of}."
            )
            raise refusal("outlook", message, entry=entry, as_of=as_of)
        rain = overlaid(rain, parse_outlook(text, day or coming[0], coming))
    return rain


@click.command()
@click.argument("files", nargs=-1, required=True, type=PATH, metavar="[PROJECT] FILE...")
@click.option("--discharge", multiple=True, metavar="NAME", help=_("A sewage plant's series. Repeatable."))
@click.option("--supply", multiple=True, metavar="NAME", help=_("A water supply series. Repeatable."))
@click.option("--rain", multiple=True, metavar="NAME", help=_("The daily rainfall series."))
@click.option("--temperature", multiple=True, metavar="NAME", help=_("The air temperature series."))
@click.option("--as-of", type=DATE, metavar="DATE", help=_("Forecast the days after this one."))
@click.option("--holidays", metavar="COUNTRY", help=_("The holiday calendar. The default is KR."))
@click.option(
    "--model",
    multiple=True,
    type=click.Choice(FORECASTER_NAMES),
    help=_("A model to run. Repeatable. The default is all."),
)
@click.option("--horizon", type=click.IntRange(1, 21), help=_("Days to forecast. The default is 7."))
@click.option(
    "--outlook", multiple=True, metavar="DATE=RAIN", help=_("Coming rain: 12, 5-20 or 60%. Repeatable.")
)
@click.option("--observed-rain", is_flag=True, help=_("Let the backtest see the rain that then fell."))
@click.option("--compare", is_flag=True, help=_("With a project, compare all the models again."))
@format_option
@out_option
def command(
    files: tuple[Path, ...],
    as_of: datetime | None,
    holidays: str | None,
    model: tuple[str, ...],
    horizon: int | None,
    outlook: tuple[str, ...],
    observed_rain: bool,
    compare: bool,
    formats: tuple[str, ...],
    out: Path,
    **names: tuple[str, ...],
) -> None:
    with working(warm=WORKER_MODULE) as work, ExitStack() as locks:
        # Imported while the workers start.
        from wcdesk.commands.inputs import warn_of, warn_of_held
        from wcdesk.commands.project_places import ProjectPlaces
        from wcdesk.commands.study_run import NO_PLANT, run_and_write
        from wcdesk.storage.importing.records.arrival import import_files
        from wcdesk.storage.project.project_file import is_project

        source, data = (files[0], files[1:]) if is_project(files[0]) else (None, files)
        if not source and not names["discharge"]:
            raise Refusal(NO_PLANT)
        places = ProjectPlaces(locks, source, out, changes_source=bool(data))
        file, notes = places.read(name=files[0].stem)
        imported = import_files(file.project, data, _roles(**names))
        own = imported.project
        if data:
            own = own.but(settings=own.settings.but(as_of=None))
        given = {"country": holidays, "models": model, "horizon": horizon, "observed_rain": observed_rain}
        options = {
            name: value for name, value in (given | {"as_of": as_of and as_of.date()}).items() if value
        }
        project = own.but(settings=own.settings.but(**options))
        if outlook:
            project = project.but(assumptions=project.assumptions.but(rain=_outlook(outlook, project)))
        is_trial = source is not None and project.settings != own.settings

        def save(done: ProjectFile) -> None:
            """A saved project keeps its own settings and outlook, and nothing of a trial."""
            if source:
                done = done.but(project=own, results=file.results if is_trial else done.results)
            places.save(done)
            # Only now, so that a refusal is the one message.
            warn(notes)
            warn_of(imported)
            warn_of_held(own)

        weekly, issue = bool(source) and not compare, places.keeps_issues and not is_trial
        run_and_write(file.but(project=project), out, work, save, weekly, issue, formats or ("pdf",))
