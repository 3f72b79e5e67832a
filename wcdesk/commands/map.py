"""`wcdesk map`: kriging at given points, or on a grid."""

from typing import Any

import click

from wcdesk.commands.shared import DATE, PATH, out_option, working
from wcdesk.model.language import _
from wcdesk.model.studies.maps import KOREAN_SYSTEMS, METHOD_NAMES, SHAPE_NAMES

SIZE = click.FloatRange(0, 1e30)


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
def command(x_is: str | None, **options: Any) -> None:
    with working(warm="wcdesk.analysis.maps.mapping", parallel=options["method"] in (None, "auto")) as work:
        from wcdesk.commands.map_run import MapOptions, run  # While the workers start.

        run(MapOptions(x_is=x_is or "", **options), work)
