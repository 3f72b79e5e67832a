"""`wcdesk read`: what the importer finds in a file."""

import csv
import sys
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from wcdesk.commands.shared import PATH, warn
from wcdesk.model.language import _
from wcdesk.model.mapping import DATE_ORDER_NAMES, DateOrder, Hint
from wcdesk.model.problem import Refusal
from wcdesk.model.series import DAY
from wcdesk.reports.document.csv_file import as_text
from wcdesk.storage.importing.layout.reading import read_file
from wcdesk.storage.importing.layout.series import Series
from wcdesk.storage.importing.records.conversion import to_daily
from wcdesk.storage.importing.records.naming import quantity_of


@click.command()
@click.argument("file", type=PATH)
@click.option(
    "--date-order",
    type=click.Choice(list(DATE_ORDER_NAMES)),
    help=_("How to read dates such as 01/02/2024, where the file leaves it open."),
)
@click.option(
    "--period", default="", help=_("The year or month, such as 2024-03, if the file does not name it.")
)
@click.option(
    "--daily", is_flag=True, help=_("One value a day, as a study takes it: flows in ㎥/d and rain in mm.")
)
def command(file: Path, date_order: DateOrder | None, period: str, daily: bool) -> None:
    reading = read_file(file, Hint(order=date_order, period=period))
    warn(reading.skipped)
    found = _by_day(reading.series) if daily else reading.series
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["series", "time", "value"])
    for series in found:
        seconds = series.times.astype(int)
        timed = series.within_a_day or (seconds % DAY).any()
        times = np.datetime_as_string(series.times, "s" if (seconds % 60).any() else "m" if timed else "D")
        name = as_text(series.name)
        values = ("" if value != value else f"{value:.15g}" for value in series.values.tolist())
        writer.writerows((name, time, value) for time, value in zip(times.tolist(), values, strict=True))


def _by_day(found: list[Series]) -> list[Series]:
    """A series that cannot be converted is reported. If none can, the file is refused."""
    converted, problems, refusals = [], [], []
    for series in found:
        try:
            days, notes = to_daily(series, quantity_of(series, found))
        except Refusal as refused:
            refusals.append(refused.problem)
        else:
            converted.append(
                replace(series, step="day", times=days.days.astype("datetime64[s]"), values=days.values)
            )
            problems += notes
    if not converted:
        raise Refusal(refusals[0])
    warn([*refusals, *problems])
    return converted
