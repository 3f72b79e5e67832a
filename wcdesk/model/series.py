"""One value a day."""

import math
from collections.abc import Iterable, Mapping
from datetime import date, timedelta

import numpy as np
from pydantic import field_validator

from wcdesk.model.value import Bools, Floats, Numbers, Value

HOUR, DAY = 3600, 86_400
"""In seconds."""


def after(day: date, days: int | np.integer) -> date:
    return day + timedelta(int(days))


def marked(days: Iterable[date], start: date, length: int) -> Bools:
    marks = np.zeros(length, bool)
    marks[[at for day in days if 0 <= (at := (day - start).days) < length]] = True
    return marks


class DailySeries(Value):
    """Consecutive days from `start`. NaN is a missing day."""

    start: date = date(2000, 1, 1)
    values: Numbers = np.empty(0)

    @field_validator("values")
    @classmethod
    def _flat(cls, values: Floats) -> Floats:
        if values.ndim != 1:
            raise ValueError("a series is a flat list of numbers")
        return values

    def __len__(self) -> int:
        return len(self.values)

    @property
    def end(self) -> date:
        return after(self.start, len(self) - 1)

    @property
    def days(self) -> np.ndarray:
        return np.datetime64(self.start) + np.arange(len(self))

    def on(self, day: date) -> float | None:
        at = (day - self.start).days
        value = float(self.values[at]) if 0 <= at < len(self.values) else math.nan
        return None if math.isnan(value) else value

    def window(self, start: date, days: int) -> Floats:
        """A fresh array of the days from `start`, blank outside the record."""
        window = np.full(max(days, 0), np.nan)
        shift = (start - self.start).days
        first, last = max(shift, 0), min(shift + days, len(self))
        if first < last:
            window[first - shift : last - shift] = self.values[first:last]
        return window

    def until(self, day: date) -> "DailySeries":
        return self.but(values=self.values[: max((day - self.start).days + 1, 0)])

    def trimmed(self) -> "DailySeries":
        """From the first value to the last."""
        if len(self.values) and not math.isnan(self.values[0] + self.values[-1]):
            return self
        known = np.flatnonzero(~np.isnan(self.values))
        if not known.size:
            return DailySeries()
        return DailySeries(start=after(self.start, known[0]), values=self.values[known[0] : known[-1] + 1])

    def with_values(self, changes: Mapping[date, float | None]) -> "DailySeries":
        """With some days set or blanked, grown as far as they need."""
        if not changes:
            return self
        span = [*changes, self.start, self.end] if len(self) else list(changes)
        start = min(span)
        values = self.window(start, (max(span) - start).days + 1)
        values[[(day - start).days for day in changes]] = np.array(list(changes.values()), dtype=float)
        return DailySeries(start=start, values=values)
