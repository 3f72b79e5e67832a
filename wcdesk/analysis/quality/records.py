"""Screening a node's record, by its role."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from wcdesk.analysis.case import Record
from wcdesk.analysis.diagnostics.residuals import moments
from wcdesk.analysis.quality.gaps import gap_statistics
from wcdesk.analysis.quality.screening import Screened, gather_evidence, screen
from wcdesk.model.node import Role
from wcdesk.model.quality import Flag, Quality
from wcdesk.model.series import DailySeries, after
from wcdesk.model.settings import Settings
from wcdesk.model.value import Bools, Floats

POSSIBLE: dict[Role, tuple[float, float]] = {"rain": (0, 2000), "temperature": (-60, 60)}


def marked(days: Sequence[date], start: date, length: int) -> Bools:
    return np.isin(np.arange(length), [(day - start).days for day in days])


def weather_values(role: Role, values: Floats) -> Floats:
    """Weather is never screened like a flow. Only impossible readings, such as the code -99, are blanked."""
    low, high = POSSIBLE[role]
    return np.where((low <= values) & (values <= high), values, np.nan)


def weather_quality(role: Role, series: DailySeries) -> Quality:
    possible = weather_values(role, series.values)
    flags = (
        Flag(
            day=after(series.start, day),
            value=value,
            rules=("negative" if value < 0 else "jump",),
            outcome="replaced",
        )
        for day, value in enumerate(np.where(np.isnan(possible), series.values, np.nan).tolist())
        if value == value
    )
    return Quality(
        gaps=gap_statistics(series.values),
        flags=tuple(flags),
        before=moments(series.values),
        after=moments(possible),
    )


def screen_record(
    record: Record,
    start: date,
    length: int,
    training: int,
    settings: Settings,
    rain: Record | None = None,
    neighbours: Sequence[Record] = (),
) -> Screened:
    """A flow record over the given days, which for a supply point are those of the plant it serves."""
    fallen = weather_values("rain", (rain.series if rain else DailySeries()).window(start, length))
    evidence = gather_evidence(fallen, [other.series.window(start, length) for other in neighbours])
    decided = marked(record.decided, start, length)
    return screen(
        record.series.window(start, length), training, evidence, decided, settings.replace_all_flags
    )
