"""Each file's share of the days, where a record's series is spread over several."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, refusal
from wcdesk.model.series import DailySeries
from wcdesk.storage.importing.layout.joining import grouped, overlap_problems
from wcdesk.storage.importing.layout.series import Series
from wcdesk.storage.importing.records.conversion import (
    LastReadings,
    days_read,
    guess_measure,
    left_over,
    to_daily,
)
from wcdesk.storage.importing.records.delivery import Delivered
from wcdesk.storage.importing.records.inbox import is_correction
from wcdesk.storage.importing.records.matching import Assignment


@dataclass(frozen=True)
class Share:
    file: int
    assignment: Assignment
    values: DailySeries
    rows: np.ndarray
    last_readings: LastReadings


def shares_of(done: Delivered, assignments: Sequence[Assignment], problems: list[Problem]) -> Iterator[Share]:
    """Parts that are measured alike become one series first, so that a day split over two files is whole."""
    in_order = sorted(assignments, key=lambda found: done.origin(found.series)[0])
    nodes, left = done.project.by_id, [e.last_readings for e in done.project.imports if e.last_readings]
    alike = grouped(in_order, lambda a: (a.key, a.unit or a.series.unit, a.measure, a.series.step))
    for parts in alike.values():
        whole, first = parts[0].series, parts[0]
        for later in parts[1:]:
            _refuse_rivals(whole, later, established=len(first.key.record_in(nodes).raw) > 0)
            problems += overlap_problems(whole, later.series)
            whole = whole.then(later.series)
        earlier = _earlier(left, first, whole)
        measure = first.measure or guess_measure(whole, first.measured, first.unit, earlier)
        daily, notes = to_daily(whole, first.measured, first.unit, measure, earlier)
        problems += notes
        carries = whole.within_a_day or measure == "counter"
        part_of = {piece: part for part in parts for piece in part.series.pieces}
        files = grouped(part_of, lambda piece: done.origins[piece][0])
        last, overlaps = max(files), whole.has_overlaps
        for file, pieces in files.items():
            own, values = Series.then(*pieces) if pieces[1:] else pieces[0], daily
            if overlaps and whole.disagreements(own)[0].size:
                values = to_daily(whole.then(own), first.measured, first.unit, measure, earlier)[0]
            if len(files) > 1:
                days = days_read(own, own.ending)
                if file == last:  # Days that no file has a reading for, such as dry ones, go with it.
                    unread = ~np.isin(daily.days.astype(int), days_read(whole, whole.ending).astype(int))
                    days = np.sort(np.r_[days, daily.days[unread]])
                values = _on_days(values, days)
            rows = (own.times - own.ending).astype("datetime64[D]")
            rows = rows[np.append(rows[1:] > rows[:-1], True)]
            readings = left_over(whole, earlier) if carries and own.times[-1] == whole.times[-1] else ()
            yield Share(file, part_of[pieces[0]], values, rows, readings)


def _on_days(series: DailySeries, days: np.ndarray) -> DailySeries:
    if not days.size:
        return DailySeries()
    start, places = days[0].item(), (days - days[0]).astype(int)
    values = series.window(start, places[-1] + 1)
    values[np.bincount(places) == 0] = np.nan
    return DailySeries(start=start, values=values).trimmed()


def _refuse_rivals(earlier: Series, later: Assignment, established: bool) -> None:
    """With a record to check them by, or a name that says so, one file may be the correction of another."""
    series = later.series
    corrects = (earlier.folder, earlier.file) != (series.folder, series.file) and (
        established or is_correction(series.file)
    )
    if earlier.contradicts(series) and not corrects:
        message = N_(
            "{first} and {second} have different values for the same days, "
            "so only one can be {node}. To keep both, give each its own point, by these full names."
        )
        name = later.node.name if later.node else ""
        raise refusal("two-series", message, first=earlier.name, second=series.name, node=name)


def _earlier(history: list[dict[str, LastReadings]], found: Assignment, series: Series) -> LastReadings:
    """The readings that lead up to this series, so that a file sent again starts as it did before."""
    left = [readings.get(found.key.row, ()) for readings in history]
    left.append(found.remembered.last_readings if found.remembered else ())
    leading = [readings for readings in left if readings and readings[0][0] < series.times[0].item()]
    return max(reversed(leading), key=lambda readings: readings[-1][0], default=())
