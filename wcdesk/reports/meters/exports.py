"""The meters' CSV files. Those with a row for each meter and hour or day are written band by band."""

from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from pydantic_core import to_json

from wcdesk.analysis.meters.bands import context
from wcdesk.analysis.meters.hourly import HourlyBand
from wcdesk.analysis.meters.reviews import ranked
from wcdesk.analysis.meters.totals import Volumes, meter_volumes
from wcdesk.analysis.work import Work
from wcdesk.model.language import _
from wcdesk.model.runs import last_present
from wcdesk.model.studies.meter_results import METHODS, BandResult, Comparison, MeterResult, Period
from wcdesk.model.studies.meters import MeterBand, MeterStudy, day_of
from wcdesk.model.value import Floats
from wcdesk.reports.document.csv_file import as_text, csv_text, write_csv

DECIMALS = 6


class Export(NamedTuple):
    study: MeterStudy
    result: MeterResult
    """It must be current."""
    since: date | None = None
    work: Work = Work()


def write_filled(export: Export, path: Path) -> None:
    """pandas takes five times as long over a county's 14 million rows."""
    study, result, since, work = export
    whole = study.hours
    first = max(whole.start, int(np.datetime64(since, "h").astype(int))) if since else whole.start
    # A register is screened against the weeks before.
    hours = context(whole, min(first, whole.stop))
    jobs = [(study.band(index), band, hours, first) for index, band in enumerate(result.bands)]
    with path.open("wb") as file:
        file.write("series,time,value,method,expected_error,matches_total,usage\n".encode("utf-8-sig"))
        finished, written = {}, 0
        for index, lines in work.as_completed(_("Writing {file}", file=path.name), _band_lines, jobs):
            finished[index] = lines
            while written in finished:
                file.write(finished.pop(written))
                written += 1


def _band_lines(job: tuple[MeterBand, BandResult, range, int]) -> bytes:
    """Each line is joined from pieces, and a piece that many lines share is formatted once."""
    band, result, hours, first = job
    hourly, fills = HourlyBand(band, hours), result.fills
    usage, counts = hourly.filled(fills), hourly.counts[:, None]
    wanted = (hourly.in_service | ~np.isnan(usage)) & (np.array(hours) >= first)
    if not wanted.any():
        return b""
    usage = np.where(counts, usage.round(DECIMALS), usage)
    shown = _counted_on(hourly.register.shown, usage)
    rows, places = np.nonzero(wanted)
    stamps = np.datetime_as_string(np.arange(hours.start, hours.stop + 1).astype("datetime64[h]"), "m")
    times = np.array([f",{stamp.replace('T', ' ')}," for stamp in stamps], object)
    ending = hourly.counts | [meter.ending for meter in band.meters]
    names = np.array(
        ['\n"{}"'.format(as_text(meter.name).replace('"', '""')) for meter in band.meters], object
    )
    lines = np.empty((len(rows), 5), object)
    lines[:, 0], lines[:, 1] = names[rows], times[places + ending[rows]]
    lines[:, 2] = _texts(np.where(counts, shown[:, 1:], usage)[wanted])
    ways = np.array([",measured,,False,", ",spread,,False,", ",unfilled,,False,"], object)
    lines[:, 3] = ways[np.where(np.isnan(usage[wanted]), 2, hourly.spread[rows])]
    numbers = hourly.laid(fills, np.arange(len(fills.rows)), -1)[wanted]
    own = fills.where(numbers[numbers >= 0])
    about = zip(own.methods.tolist(), _texts(own.errors), own.matched.tolist(), strict=True)
    lines[numbers >= 0, 3] = [f",{METHODS[method]},{error},{matched}," for method, error, matched in about]
    lines[:, 4] = _texts(usage[wanted])
    # A register's first line is the reading that it counts from.
    opening = np.flatnonzero(np.diff(rows, prepend=-1) * hourly.counts[rows])
    cells = rows[opening], places[opening]
    lines[opening, 0] += times[cells[1]] + _texts(shown[cells]) + ways[0] + names[cells[0]]
    return ("".join(lines.ravel().tolist())[1:] + "\n").encode()


def _counted_on(shown: Floats, usage: Floats) -> Floats:
    """Where a register was not read, its last reading with the usage since."""
    counted = np.pad(usage, [(0, 0), (1, 0)])
    unknown, counted = np.isnan(counted).cumsum(axis=1), np.nancumsum(counted, axis=1)
    last = np.arange(len(shown))[:, None], last_present(~np.isnan(shown))
    return np.where(unknown == unknown[last], shown[last] + (counted - counted[last]), np.nan).round(DECIMALS)


def _texts(values: Floats) -> np.ndarray:
    places, distinct = pd.factorize(values)
    return np.array([*to_json(distinct.tolist()).decode()[1:-1].split(","), ""], object)[places]


def write_alerts(export: Export, path: Path) -> None:
    study, result, since, _work = export
    last_day = day_of(study.last_hour - 1)  # Midnight only closes a day.
    rows = [
        (
            *(a.series, a.kind, a.start, a.end),
            a.per_day and a.per_day * (((a.end or last_day) - a.start).days + 1),
            *(a.per_day, a.noticed, "group" if a.district else "meter", state),
        )
        for a, state in ranked(study, result.alerts)
        if not (since and a.end and a.end < since)
    ]
    names = ["series", "kind", "start", "end", "volume", "volume_per_day", "noticed", "level", "state"]
    write_csv(pd.DataFrame(rows, columns=names).round({"volume": 3, "volume_per_day": 3}), path)


def write_totals(period: Period, export: Export, path: Path) -> None:
    study, result, since, _work = export
    periods = result.periods(period)
    wanted = periods >= np.datetime64(since or result.first_day).astype(periods.dtype)
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        for index, (labels, volumes, night) in enumerate(_volumes(study, result, period)):
            rows, places = np.nonzero((volumes.hours > 0) & wanted)
            lower, upper = volumes.range80
            figures = {"volume": volumes.volume, "lower80": lower, "upper80": upper}
            figures |= {"estimated": volumes.estimated, "hours": volumes.hours.astype(int)}
            figures |= {"night_flow": night} if period == "day" else {}
            table = pd.DataFrame(labels, columns=["level", "name", "unit"]).iloc[rows]
            table[period] = periods.astype(str)[places]
            table = table.assign(**{name: each[rows, places].round(4) for name, each in figures.items()})
            file.write(csv_text(table, header=not index))


def _volumes(
    study: MeterStudy, result: MeterResult, period: Period
) -> Iterator[tuple[list[tuple[str, str, str]], Volumes, Floats]]:
    arrays = [(total.days if period == "day" else total.months).array for total in result.totals]
    nights = np.array([total.flows.array[0] for total in result.totals])
    yield [(t.level, t.name, t.unit) for t in result.totals], Volumes(*np.stack(arrays, axis=1)), nights
    for index, band in enumerate(result.bands):
        meters, days = study.band(index).meters, band.days
        volumes = meter_volumes(meters, days, band.fills, result.days[0], period)
        yield [("meter", meter.name, meter.volume_unit) for meter in meters], volumes, days.night


WRITERS: dict[str, Callable[[Export, Path], None]] = {
    "filled.csv": write_filled,
    "alerts.csv": write_alerts,
    "daily.csv": partial(write_totals, "day"),
    "monthly.csv": partial(write_totals, "month"),
}
"""By the file's usual name."""


def write_comparison(comparison: Comparison, path: Path) -> None:
    rows = [
        (c.method, c.scope, meter, gap + 1, c.r2[index, gap], c.mae[index, gap], c.mse[index, gap], c.seconds)
        for c in comparison.scores
        for index, meter in enumerate(comparison.meters)
        for gap in range(c.r2.shape[1])
    ]
    names = ["method", "networks", "series", "gap_hours", "r2", "mae", "scaled_mse", "training_seconds"]
    write_csv(pd.DataFrame(rows, columns=names).round(6), path)
