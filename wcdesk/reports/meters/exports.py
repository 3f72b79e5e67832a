"""The meters' CSV files. Those with a row for each meter and hour or day are written band by band."""

from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from pydantic_core import to_json

from wcdesk.analysis.meters.bands import context
from wcdesk.analysis.meters.hourly import Hourly, Window
from wcdesk.analysis.meters.reviews import ranked
from wcdesk.analysis.meters.totals import Volumes, meter_volumes
from wcdesk.analysis.work import Work
from wcdesk.model.language import _
from wcdesk.model.studies.meter_results import METHODS, BandResult, Comparison, Fills, MeterResult, Period
from wcdesk.model.studies.meters import DAY_HOURS, Band, MeterStudy
from wcdesk.model.value import Floats
from wcdesk.reports.document.csv_file import as_text, csv_text, write_csv

DECIMALS = 6
_WAYS = np.array([*METHODS, "measured", "spread", "unfilled"], object)
_MEASURED, _SPREAD, _UNFILLED = range(len(METHODS), len(_WAYS))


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
    hours, record = context(whole, min(first, whole.stop)), (study.first_hour, study.last_hour)
    jobs = [(study.band(index), band, hours, record, first) for index, band in enumerate(result.bands)]
    with path.open("wb") as file:
        file.write("series,time,value,method,expected_error,matches_total,usage\n".encode("utf-8-sig"))
        finished, written = {}, 0
        for index, lines in work.as_completed(_("Writing {file}", file=path.name), _band_lines, jobs):
            finished[index] = lines
            while written in finished:
                file.write(finished.pop(written))
                written += 1


def _band_lines(job: tuple[Band, BandResult, range, tuple[int, int], int]) -> bytes:
    band, result, hours, record, first = job
    window, fills = Window(band, hours, record), result.fills
    stamps = np.arange(hours.start, hours.stop + 1).astype("datetime64[h]")
    times = np.char.replace(np.datetime_as_string(stamps, "m"), "T", " ").astype(object)
    rows = range(len(band.meters))
    return "".join(
        _lines(window.hourly(row), fills.of(row), times, first - hours.start) for row in rows
    ).encode()


def _lines(hourly: Hourly, fills: Fills, times: np.ndarray, first: int) -> str:
    meter, usage, count = hourly.meter, hourly.filled(fills), len(hourly.hours)
    ways = np.where(np.isnan(usage), _UNFILLED, _SPREAD if hourly.spread else _MEASURED)
    ways = hourly.laid(fills, fills.methods, ways)
    errors = hourly.laid(fills, fills.errors, np.full(count, np.nan))
    matched = hourly.laid(fills, fills.matched, np.zeros(count, bool))
    rows = np.flatnonzero(hourly.in_service | ~np.isnan(usage))
    rows, values = rows[rows >= first], usage
    if not rows.size:
        return ""
    name = '"{}"'.format(as_text(meter.name).replace('"', '""'))
    lines = []
    if meter.measure == "counter" and hourly.register:
        usage, shown = usage.round(DECIMALS), _counted_on(hourly.register.shown, usage)
        values = shown[1:]
        lines.append(f"{name},{times[rows[0]]},{_texts(shown[rows[:1]])[0]},measured,,False,")
    columns = (
        times[rows + (meter.ending or meter.measure == "counter")].tolist(),
        _texts(values[rows]),
        _WAYS[ways[rows]].tolist(),
        _texts(errors[rows]),
        np.array(["False", "True"], object)[matched[rows].astype(int)].tolist(),
        _texts(usage[rows]),
    )
    return "\n".join([*lines, *map(",".join, zip(repeat(name), *columns)), ""])


def _counted_on(shown: Floats, usage: Floats) -> Floats:
    """Where a register was not read, its last reading with the usage since."""
    counted = np.r_[0, usage]
    unknown, counted = np.isnan(counted).cumsum(), np.nancumsum(counted)
    last = np.maximum.accumulate(np.where(np.isnan(shown), 0, np.arange(len(shown))))
    return np.where(unknown == unknown[last], shown[last] + (counted - counted[last]), np.nan).round(DECIMALS)


def _texts(values: Floats) -> list[str]:
    return to_json(values.tolist(), inf_nan_mode="null").decode()[1:-1].replace("null", "").split(",")


def write_alerts(export: Export, path: Path) -> None:
    study, result, since, _work = export
    last_day = np.datetime64((study.last_hour - 1) // DAY_HOURS, "D").item()  # Midnight only closes a day.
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
