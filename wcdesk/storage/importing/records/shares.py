"""Each file's share of the days, where a record's series is spread over several."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, refusal
from wcdesk.model.project import Project
from wcdesk.model.series import DailySeries
from wcdesk.storage.importing.layout.joining import overlap_problems
from wcdesk.storage.importing.layout.series import Series
from wcdesk.storage.importing.records.conversion import LastReadings, guess_measure, left_over, to_daily
from wcdesk.storage.importing.records.delivery import Delivered
from wcdesk.storage.importing.records.inbox import is_correction
from wcdesk.storage.importing.records.matching import Assignment
from wcdesk.storage.importing.records.merge import nodes_of


@dataclass(frozen=True)
class Share:
    file: int
    assignment: Assignment
    values: DailySeries
    rows: np.ndarray
    last_readings: LastReadings


def shares_of(done: Delivered, assignments: Sequence[Assignment], problems: list[Problem]) -> Iterator[Share]:
    """Parts that are measured alike become one series first, so that a day split over two files is whole."""
    alike: dict[object, list[Assignment]] = {}
    for found in sorted(assignments, key=lambda found: done.origin(found.series)[0]):
        key = found.key, found.unit or found.series.unit, found.measure, found.series.step
        alike.setdefault(key, []).append(found)
    nodes = nodes_of(done.project)
    for parts in alike.values():
        whole, first = parts[0].series, parts[0]
        for later in parts[1:]:
            _refuse_rivals(whole, later, established=len(first.key.record_in(nodes).raw) > 0)
            problems += overlap_problems(whole, later.series)
            whole = whole.then(later.series)
        earlier = _earlier(done.project, first, whole)
        daily, found_problems = to_daily(whole, first.measured, first.unit, first.measure, earlier)
        problems += found_problems
        carries = (
            whole.within_a_day
            or (first.measure or guess_measure(whole, first.measured, first.unit)) == "counter"
        )
        files: dict[int, tuple[Assignment, list[Series]]] = {}
        for part in parts:
            for piece in part.series.pieces:
                files.setdefault(done.origins[piece][0], (part, []))[1].append(piece)
        last = max(files)
        unread = ~np.isin(daily.days, _days_read(whole))
        overlap = sum(len(piece.times) for part in parts for piece in part.series.pieces) > len(whole.times)
        for file, (part, pieces) in files.items():
            own, values = reduce(Series.then, pieces), daily
            if overlap and whole.disagreements(own)[0].size:
                values = to_daily(whole.then(own), first.measured, first.unit, first.measure, earlier)[0]
            if len(files) > 1:
                # Days that no file has a reading for, such as dry ones, go with the last.
                days = np.union1d(_days_read(own), daily.days[unread]) if file == last else _days_read(own)
                values = _on_days(values, days)
            rows = np.unique((own.times - own.ending).astype("datetime64[D]"))
            ends = own.times[-1] == whole.times[-1]
            yield Share(file, part, values, rows, left_over(whole, earlier) if carries and ends else ())


def _days_read(series: Series) -> np.ndarray:
    return (series.times[np.isfinite(series.values)] - series.ending).astype("datetime64[D]")


def _on_days(series: DailySeries, days: np.ndarray) -> DailySeries:
    if not days.size:
        return DailySeries()
    start, places = days[0].item(), (days - days[0]).astype(int)
    values = np.full(places[-1] + 1, np.nan)
    values[places] = series.window(start, len(values))[places]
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


def _earlier(project: Project, found: Assignment, series: Series) -> LastReadings:
    """The readings that lead up to this series, so that a file sent again starts as it did before."""
    left = [entry.last_readings.get(found.key.row, ()) for entry in project.imports]
    left.append(found.remembered.last_readings if found.remembered else ())
    leading = [readings for readings in left if readings and readings[0][0] < series.times[0].item()]
    return max(reversed(leading), key=lambda readings: readings[-1][0], default=())
