"""Influent samples from a file, and what a laboratory writes in place of a number."""

import math
from datetime import date
from pathlib import Path

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, problem
from wcdesk.model.series import DailySeries
from wcdesk.model.studies.bod import FLOW, BodStudy, Measurement
from wcdesk.storage.importing.cells.units import cubic_metres
from wcdesk.storage.importing.layout.plain_table import read_table
from wcdesk.storage.importing.layout.reading import read_file
from wcdesk.storage.importing.layout.series import Series
from wcdesk.storage.importing.layout.skips import doubtful
from wcdesk.storage.importing.records.conversion import to_daily

FIRST_ROW_DAY = date(2000, 1, 1)


def read_samples(study: BodStudy | None, path: Path) -> tuple[BodStudy, list[Problem]]:
    """The study with the file's columns added. A new value replaces an old one, and a blank never does."""
    reading, study = read_file(path), study or BodStudy()
    problems = doubtful(reading.skipped)
    merged = {m.name: m for m in study.measurements}
    for series in (series for series in reading.series if not series.is_blank):
        new, notes = _measurement(series)
        problems += notes
        if old := merged.get(new.name):
            pairs = zip(new.series.days.tolist(), new.series.values, strict=True)
            values = {day: value for day, value in pairs if not math.isnan(value)}
            change = new.series.values - old.series.window(new.series.start, len(new.series))
            if count := int((np.abs(change) > 1e-9).sum()):
                message = N_("{name}: the file replaced {count} earlier values.")
                problems.append(problem("bod-replaced", message, name=new.name, count=count))
            new = new.but(series=old.series.with_values(values))
        merged[new.name] = new
    return study.but(measurements=tuple(merged.values())), problems


def read_undated(path: Path) -> tuple[BodStudy, list[Problem]]:
    """The rows of a table without dates, as consecutive days."""
    table = read_table(path)
    names = [name for name in table.headings if np.isfinite(table.numbers(name)).any()]
    series = {name: DailySeries(start=FIRST_ROW_DAY, values=table.numbers(name)) for name in names}
    message = N_("The table has no dates, so its rows stand for consecutive days from {day}, oldest first.")
    problems = [problem("bod-undated", message, day=FIRST_ROW_DAY)]
    problems += doubtful(table.skipped)
    problems += [found for name in names for found in table.unreadable(name)]
    return BodStudy(
        measurements=[Measurement(name=n, series=s.trimmed()) for n, s in series.items()]
    ), problems


def _measurement(series: Series) -> tuple[Measurement, list[Problem]]:
    """A flow becomes m3/d. Anything else that was sampled more than once in a day is averaged."""
    is_flow = cubic_metres(series.unit) if series.unit else FLOW.search(series.name)
    if is_flow and series.step not in ("month", "year"):
        daily, problems = to_daily(series, "discharge")
        return Measurement(name=series.name, unit="㎥/d", series=daily), problems
    known = ~np.isnan(series.values)
    days, index = np.unique(
        (series.times[known] - series.ending).astype("datetime64[D]"), return_inverse=True
    )
    means = np.bincount(index, series.values[known]) / np.bincount(index)
    daily = DailySeries().with_values(dict(zip(days.tolist(), means, strict=True)))
    return Measurement(name=series.name, unit=series.unit, series=daily), []
