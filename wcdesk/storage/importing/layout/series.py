"""A series as its file has it: at its own time step and in its own unit."""

from dataclasses import dataclass, replace

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.mapping import NO_HINT, Hint, Source
from wcdesk.model.value import Floats
from wcdesk.storage.importing.cells.dates import Step

STEP_NAMES: dict[Step, str] = {
    "minute": N_("By the minute"),
    "hour": N_("Hourly"),
    "day": N_("Daily"),
    "month": N_("Monthly"),
    "year": N_("Yearly"),
}


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    unit: str
    step: Step
    times: np.ndarray
    """datetime64[s], rising, each once."""
    values: Floats
    """NaN where the file has a time and no value."""
    source: Source
    file: str = ""
    sheet: str = ""
    folder: str = ""
    ending: bool = False
    """Each stamp is the end of an interval, as where hours run to 24."""
    hint: Hint = NO_HINT
    omits_dry_rows: bool = False
    """Rainfall from a kind of file that has no row for a dry day or hour."""
    weekly: bool = False
    """Each value is that of the seven days from its date."""
    place: str = ""
    """The plant or station that its whole table is about, if a column or a note names one."""
    pieces: tuple["Series", ...] = ()
    """What each table gave, once the tables have been joined."""

    @property
    def within_a_day(self) -> bool:
        return self.step in ("minute", "hour")

    @property
    def location(self) -> dict[str, str]:
        """For a problem with it."""
        return {"name": self.name, "file": self.file, "sheet": self.sheet}

    @property
    def is_blank(self) -> bool:
        return bool(np.isnan(self.values).all())

    @property
    def has_overlaps(self) -> bool:
        """Whether some time is in more than one of its pieces."""
        return sum(len(piece.times) for piece in self.pieces) > len(self.times)

    def disagreements(self, other: "Series") -> tuple[np.ndarray, int]:
        """The times at which the two have different values, and how many times have a value in both."""
        if not len(self.times) or self.times[-1] < other.times[0] or other.times[-1] < self.times[0]:
            return self.times[:0], 0
        times, own, its = np.intersect1d(self.times, other.times, assume_unique=True, return_indices=True)
        both = np.isfinite(self.values[own] + other.values[its])
        return times[both & ~np.isclose(self.values[own], other.values[its], rtol=1e-9)], int(both.sum())

    def contradicts(self, other: "Series") -> bool:
        """Whether they differ so widely that they are two series, and not one with corrections."""
        differing, shared = self.disagreements(other)
        longer = max(len(self.times), len(other.times))
        return len(differing) > max(shared / 2, 2) or 0 < len(differing) == longer

    def then(self, *later: "Series") -> "Series":
        """Continued by these. Where they overlap, the last one's values count."""
        every = (self, *later)
        times, values = latest(np.hstack([s.times for s in every]), np.hstack([s.values for s in every]))
        pieces = tuple(piece for each in every for piece in each.pieces or [each])
        ending = any(each.ending for each in every)
        return replace(every[-1], times=times, values=values, ending=ending, pieces=pieces)


def latest(times: np.ndarray, values: Floats) -> tuple[np.ndarray, Floats]:
    """In order, with the last value given for each time. A blank never displaces a value."""
    if (times[1:] > times[:-1]).all():
        return times, values
    order = np.lexsort((~np.isnan(values), times))
    order = order[np.append(times[order][1:] != times[order][:-1], True)]
    return times[order], values[order]
