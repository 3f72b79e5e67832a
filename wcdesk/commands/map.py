"""`wcdesk map`: kriging at given points, or on a grid."""

import math
from contextlib import nullcontext
from dataclasses import replace
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wcdesk.analysis.work import Work
from wcdesk.commands.shared import PATH, out_option, warn, working
from wcdesk.model.language import N_, _
from wcdesk.model.problem import refusal
from wcdesk.model.project import Project
from wcdesk.model.studies.maps import (
    KOREAN_SYSTEMS,
    METHOD_NAMES,
    SHAPE_NAMES,
    CrossValidation,
    KrigedMap,
    MapSettings,
    Shape,
    Variogram,
)

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from wcdesk.analysis.maps.mapping import MapJob

SIZE, DATE = click.FloatRange(0, 1e30), click.DateTime(["%Y-%m-%d"])
COMPARED_DATES = 6
"""Validation on so many dates, evenly spread, is enough to choose a method for all."""


@click.command()
@click.argument("files", type=PATH, nargs=-1, required=True)
@click.option("--value", default="", metavar="NAME", help=_("The column to map."))
@click.option("--at", type=PATH, help=_("A table of the points to estimate. Default: a grid."))
@click.option(
    "--date", "dates", type=DATE, multiple=True, help=_("A date to map; repeatable. Default: the latest.")
)
@click.option("--since", type=DATE, help=_("Map the total or the mean from this date on."))
@click.option(
    "--limit", type=click.FloatRange(-1e30, 1e30), help=_("Also give the chance of passing this value.")
)
@click.option(
    "--method",
    type=click.Choice(["auto", *METHOD_NAMES]),
    help=_("The kriging method. Default: chosen by validation."),
)
@click.option("--shape", type=click.Choice(SHAPE_NAMES), help=_("Variogram shape"))
@click.option(
    "--variogram",
    type=(SIZE, SIZE, click.FloatRange(0, 1e30, min_open=True)),
    metavar="NUGGET SILL RANGE",
    help=_("Use this variogram in space instead of a fitted one."),
)
@click.option(
    "--rain/--no-rain",
    default=None,
    help=_("Never estimate below zero. This is the default if no reading is negative."),
)
@click.option("--system", type=click.Choice(KOREAN_SYSTEMS, False), help=_("Coordinate system of x and y"))
@click.option(
    "--x-is",
    type=click.Choice(["east", "north"]),
    help=_("Which way X points. Default: the way that puts the stations in Korea."),
)
@click.option("--boundary", type=PATH, help=_("A boundary, as GeoJSON or a shapefile."))
@click.option("--elevation", type=PATH, help=_("A table of positions and elevations under the grid."))
@out_option
def command(
    files: tuple[Path, ...],
    value: str,
    at: Path | None,
    dates: tuple[datetime, ...],
    since: datetime | None,
    limit: float | None,
    method: str | None,
    shape: Shape | None,
    variogram: tuple[float, float, float] | None,
    rain: bool | None,
    system: str | None,
    x_is: str | None,
    boundary: Path | None,
    elevation: Path | None,
    out: Path,
) -> None:
    import pandas as pd

    from wcdesk.analysis.maps import mapping, periods
    from wcdesk.analysis.maps.readings import readings_of
    from wcdesk.commands.inputs import opened
    from wcdesk.reports.document.csv_file import write_csv
    from wcdesk.reports.maps.files import score_table, with_chance
    from wcdesk.storage.atomic import replacing_together
    from wcdesk.storage.importing.records.map_layers import read_boundary, read_targets, read_terrain

    answers = {key: answer for key, answer in (("system", system), ("x_is", x_is)) if answer}
    project = opened(files, "stations", answers).project
    key, study = _quantity(project, value), project.maps
    shape = shape or study.settings.shape
    given = variogram and Variogram(shape=shape, nugget=variogram[0], sill=variogram[1], range=variogram[2])
    settings = MapSettings(
        quantity=key, method=method or study.settings.method, shape=shape, never_negative=rain
    )
    study = study.but(settings=settings.but(variogram=given, since=since and since.date()))
    readings, problems = readings_of(project.but(maps=study), key)
    if boundary:
        study = study.but(boundary=read_boundary(boundary))
    if elevation:
        terrain, notes = read_terrain(elevation, readings.stations, x_is or "")
        study, problems = study.but(terrain=terrain), problems + notes
    targets, own_days = None, None
    if at:
        targets, own_days, notes = read_targets(at, readings.stations, bool(readings.days), x_is or "")
        problems += notes
    own_days = None if dates else own_days
    asked = {day.date() for day in dates if readings.days} or set(
        [] if own_days is None else own_days.tolist()
    )
    recorded = periods.daily_mean(readings)
    days: list[date | None] = [*sorted(asked)] or [recorded.end if len(recorded) else None]
    jobs = []
    for day in days:
        job, notes = mapping.job_for(
            project.but(maps=study.but(settings=study.settings.but(day=day))), readings
        )
        jobs.append(replace(job, targets=targets and mapping.with_elevations(targets, job.terrain)))
        problems += notes
    warn(problems)

    limit, automatic = study.limits.get(key) if limit is None else limit, settings.method == "auto"
    methods = tuple(METHOD_NAMES) if automatic else tuple(dict.fromkeys(["mean", settings.method]))
    with working() if automatic else nullcontext(Work()) as work, replacing_together(out) as drafts:
        compared_days = sorted(asked)[:: math.ceil(len(days) / COMPARED_DATES)]
        compared = mapping.compare(jobs[-1].but(dates=compared_days), work, methods)
        if targets:
            table = _at_points(jobs, compared.winner, own_days, work)
        else:
            drawn = work.map(_("Kriging"), partial(mapping.draw, winner=compared.winner), jobs)
            table = pd.concat(
                _on_grid(
                    [mapping.in_context(each, project, readings) for each in drawn], compared, limit, drafts
                )
            )
        write_csv(with_chance(table, limit), drafts / "estimates.csv")
        write_csv(score_table(compared), drafts / "scores.csv")


def _quantity(project: Project, value: str) -> str:
    """By its heading, with or without the unit."""
    from wcdesk.analysis.maps.readings import mappable, mapped_quantity
    from wcdesk.storage.importing.cells.words import bare, folded, near_names
    from wcdesk.storage.importing.records.naming import quantity_named

    if not (offered := mappable(project)):
        message = N_("There is nothing to map. It takes readings, and the positions of their stations.")
        raise refusal("map-no-values", message)
    if not value:
        return mapped_quantity(project)
    for form in (str, folded, bare, lambda heading: bare(heading.split(" / ")[-1])):
        if found := [key for key in offered if form(key) == form(value)]:
            return found[0]
    if (key := quantity_named(value)) in offered:
        return str(key)
    message = N_("There is no column named {name}. The table has: {names}")
    raise refusal("no-column", message, name=value, names=near_names(value, offered))


def _at_points(
    jobs: list["MapJob"], winner: str, own_days: "np.ndarray | None", work: Work
) -> "pd.DataFrame":
    """Each point on its own date if it has one, or else on every date."""
    import numpy as np
    import pandas as pd

    from wcdesk.analysis.maps.mapping import estimate_at
    from wcdesk.reports.maps.document import validation_text
    from wcdesk.reports.maps.files import estimate_table

    targets, tables = jobs[0].targets, []
    assert targets is not None
    every = np.arange(len(targets))
    rows = [every if own_days is None else every[own_days == job.settings.day] for job in jobs]
    jobs = [replace(job, targets=targets.only(own)) for job, own in zip(jobs, rows, strict=True)]
    estimated = work.map(_("Kriging"), partial(estimate_at, winner=winner), jobs)
    for own, job, found in zip(rows, jobs, estimated, strict=True):
        warn(found.problems)
        day, method = job.settings.day, found.validation.method
        click.echo((f"{day}: " if day else "") + validation_text(job.values, found.validation))
        table = estimate_table(targets.xy[own], targets.system, found.estimate, found.sd, day, method)
        tables.append(table.set_axis(own))
    return pd.concat(tables) if own_days is None else pd.concat(tables).sort_index()


def _on_grid(
    maps: list[KrigedMap], compared: CrossValidation, limit: float | None, out: Path
) -> list["pd.DataFrame"]:
    """Also writes each date's picture and rasters, and the report."""
    from wcdesk.reports.document.blocks import Block, Title
    from wcdesk.reports.maps import charts, document, files
    from wcdesk.views.printing.devices import chart_png
    from wcdesk.views.printing.files import write_document

    blocks: list[Block] = [Title(_("Map by kriging"))]
    for found in maps:
        warn(found.problems)
        click.echo(document.conclusion(found))
        dated = f"-{found.day}" if len(maps) > 1 else ""
        (out / f"map{dated}.png").write_bytes(chart_png(charts.estimate_map(found, charts.FULL_PAGE), 1))
        files.write_ascii_grid(found, found.grid.estimate, out / f"estimate{dated}.asc")
        files.write_ascii_grid(found, found.grid.sd, out / f"sd{dated}.asc")
        blocks += document.blocks(found, compared if found is maps[-1] else None, limit, signed=True)
    write_document(blocks, out / "report.pdf")
    return [files.grid_table(found) for found in maps]
