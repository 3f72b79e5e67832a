"""`wcdesk read`: what the importer finds in a file."""

import csv
import sys
from pathlib import Path

import click
import numpy as np

from wcdesk.commands.shared import PATH, warn
from wcdesk.model.language import _
from wcdesk.model.mapping import DATE_ORDER_NAMES, DateOrder, Hint
from wcdesk.reports.document.csv_file import as_text
from wcdesk.storage.importing.layout.reading import read_file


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
def command(file: Path, date_order: DateOrder | None, period: str) -> None:
    reading = read_file(file, Hint(order=date_order, period=period))
    warn(reading.skipped)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["series", "time", "value"])
    for series in reading.series:
        seconds = series.times.astype(int)
        timed = series.step in ("minute", "hour") or (seconds % 86_400).any()
        times = np.datetime_as_string(series.times, "s" if (seconds % 60).any() else "m" if timed else "D")
        name = as_text(series.name)
        values = ("" if value != value else f"{value:.15g}" for value in series.values.tolist())
        writer.writerows((name, time, value) for time, value in zip(times.tolist(), values, strict=True))
