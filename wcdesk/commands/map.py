"""`wcdesk map`: kriging at given points, or on a grid."""

from contextlib import nullcontext
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wcdesk.analysis.work import Work
from wcdesk.commands.shared import PATH, out_option, warn, working
from wcdesk.model.language import _
from wcdesk.model.studies.maps import (
    KOREAN_SYSTEMS,
    METHOD_NAMES,
    SHAPE_NAMES,
    MapStudy,
    Places,
    Shape,
    Variogram,
)

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

SIZE = click.FloatRange(0, 1e30)


@click.command()
@click.argument("file", type=PATH)
@click.option("--value", required=True, metavar="NAME", help=_("The column to map."))
@click.option("--at", type=PATH, help=_("A table of the points to estimate. Default: a grid."))
@click.option(
    "--date",
    "dates",
    type=click.DateTime(["%Y-%m-%d"]),
    multiple=True,
    help=_("A date to map; repeatable. Default: the latest."),
)
@click.option("--method", type=click.Choice(["auto", *METHOD_NAMES]), default="auto", show_default=True)
@click.option("--shape", type=click.Choice(SHAPE_NAMES), default="spherical", help=_("Variogram shape"))
@click.option(
    "--variogram",
    type=(SIZE, SIZE, click.FloatRange(0, 1e30, min_open=True)),
    metavar="NUGGET SILL RANGE",
    help=_("Use this variogram in space instead of a fitted one."),
)
@click.option(
    "--rain/--no-rain", default=None, help=_("Never estimate below zero. Default: by the column's name.")
)
@click.option("--system", type=click.Choice(KOREAN_SYSTEMS, False), help=_("Coordinate system of x and y"))
@click.option("--boundary", type=PATH, help=_("A GeoJSON boundary for the grid."))
@click.option("--elevation", type=PATH, help=_("A table of positions and elevations under the grid."))
@out_option
def command(
    file: Path,
    value: str,
    at: Path | None,
    dates: tuple[datetime, ...],
    method: str,
    shape: Shape,
    variogram: tuple[float, float, float] | None,
    rain: bool | None,
    system: str | None,
    boundary: Path | None,
    elevation: Path | None,
    out: Path,
) -> None:
    import numpy as np
    import pandas as pd

    from wcdesk.analysis.maps.geography import elevations
    from wcdesk.analysis.maps.mapping import compare
    from wcdesk.reports.document.csv_file import write_csv
    from wcdesk.reports.maps import score_table
    from wcdesk.storage.importing.records.boundary import read_boundary
    from wcdesk.storage.importing.records.maps import read_stations, read_targets, read_terrain

    (readings,), problems = read_stations(file, value)
    if system and not readings.in_degrees:
        readings = readings.but(system=system)
    study = MapStudy(quantities=(readings,), boundary=read_boundary(boundary) if boundary else None)
    study = study.showing(readings.quantity)
    if elevation:
        terrain, notes = read_terrain(elevation, readings)
        study, problems = study.but(terrain=terrain), problems + notes
    places, own_days, notes = read_targets(at, readings) if at else (None, None, [])
    warn(problems + notes)
    if places and study.terrain:
        heights = np.where(np.isnan(places.elevation), elevations(study.terrain, places.xy), places.elevation)
        places = places.but(elevation=heights)
    asked = {day.date() for day in dates if readings.days} or set(
        [] if own_days is None else own_days.tolist()
    )
    days: list[date | None] = [*sorted(asked)] or [study.day]
    nugget, sill, reach = variogram or (0, 0, 1)
    settings = study.settings.but(
        # Validation on a few dates, evenly spread, is enough to choose a method for many.
        dates=tuple(sorted(asked)[:: -(-len(days) // 6)]),
        method=method,
        shape=shape,
        rain=study.settings.rain if rain is None else rain,
        variogram=Variogram(shape=shape, nugget=nugget, sill=sill, range=reach) if variogram else None,
    )
    study = study.but(settings=settings)
    methods = tuple(METHOD_NAMES) if method == "auto" else tuple(dict.fromkeys(["mean", method]))
    with working() if method == "auto" else nullcontext(Work()) as work:
        contest = compare(study, work, places, methods)
        studies = [study.but(contest=contest, settings=settings.but(day=day)) for day in days]
        out.mkdir(parents=True, exist_ok=True)
        tables = (
            _at_points(studies, places, None if dates else own_days, work)
            if places
            else _on_grid(studies, work, out)
        )
    write_csv(pd.concat(tables), out / "estimates.csv")
    write_csv(score_table(contest), out / "scores.csv")


def _at_points(
    studies: list[MapStudy], places: Places, own_days: "np.ndarray | None", work: Work
) -> list["pd.DataFrame"]:
    """Each point on its own date if it has one, or else on every date."""
    import numpy as np
    import pandas as pd

    from wcdesk.analysis.maps.checks import usable_readings
    from wcdesk.analysis.maps.mapping import estimate_at
    from wcdesk.reports.maps import conclusion, estimate_table

    readings, every = usable_readings(studies[0])[0], np.arange(len(places))
    rows = [every if own_days is None else every[own_days == study.settings.day] for study in studies]
    requests = [(study, places.only(own)) for study, own in zip(studies, rows, strict=True)]
    tables = []
    for own, found in zip(rows, work.map(_("Kriging"), estimate_at, requests), strict=True):
        warn(found.problems)
        click.echo(conclusion(readings, found.validation))
        table = estimate_table(readings, places.xy[own], found.estimate, found.sd, found.validation)
        tables.append(table.set_axis(own))
    return tables if own_days is None else [pd.concat(tables).sort_index()]


def _on_grid(studies: list[MapStudy], work: Work, out: Path) -> list["pd.DataFrame"]:
    """Also writes each date's picture, and the report."""
    from wcdesk.analysis.maps.checks import usable_readings
    from wcdesk.analysis.maps.mapping import draw
    from wcdesk.reports import maps as report
    from wcdesk.reports.document.blocks import Block, Title
    from wcdesk.views.printing.devices import chart_png, write_pdf

    readings, tables = usable_readings(studies[0])[0], []
    blocks: list[Block] = [Title(_("Map by kriging"))]
    for study, picture in zip(studies, work.map(_("Kriging"), draw, studies), strict=True):
        warn(picture.problems)
        click.echo(report.conclusion(readings, picture.validation))
        tables.append(report.grid_table(readings, picture))
        name = f"map-{study.settings.day}.png" if len(studies) > 1 else "map.png"
        (out / name).write_bytes(chart_png(report.maps(study, picture, height=2.4)[0], 1))
        blocks += report.blocks(study.but(picture=picture), with_contest=study is studies[-1])
    write_pdf(blocks, out / "report.pdf")
    return tables
