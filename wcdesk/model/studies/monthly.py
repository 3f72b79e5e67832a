"""Monthly usage by site, and its completion."""

from calendar import monthrange
from collections.abc import Iterable
from datetime import date
from typing import Literal, Self

import numpy as np
from pydantic import field_validator, model_validator

from wcdesk.model.language import N_
from wcdesk.model.node import Node
from wcdesk.model.problem import Problem
from wcdesk.model.series import after
from wcdesk.model.value import Floats, Ints, Numbers, Value, fingerprint

Method = Literal["history", "normal"]
METHOD_NAMES: dict[Method, str] = {
    "history": N_("All years (recommended)"),
    "normal": N_("One year at a time"),
}
SITE_STEP = 10_000


class Sheet(Value):
    """One row for each site and year, in order of site, then year."""

    keys: Numbers = np.empty(0)
    """The site's place in the list times `SITE_STEP`, plus the year."""
    values: Numbers = np.empty((0, 12))

    @model_validator(mode="after")
    def _twelve_months_a_row(self) -> Self:
        if self.values.size != 12 * len(self.keys):
            raise ValueError("each site and year has twelve months")
        return self

    @field_validator("values")
    @classmethod
    def _in_rows(cls, values: Floats) -> Floats:
        return values.reshape(-1, 12)

    @property
    def sites(self) -> Ints:
        return self.keys.astype(np.int64) // SITE_STEP

    @property
    def years(self) -> Ints:
        return self.keys.astype(np.int64) % SITE_STEP

    def at(self, keys: np.ndarray) -> Floats:
        """Twelve months for each key, blank where there is no such row."""
        rows = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where((self.keys[rows] == keys)[..., None], self.values[rows], np.nan)


class Records(Value):
    names: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    sizes: Numbers = np.empty(0)
    """Floor area, capacity or population; blank where unknown."""
    sheet: Sheet = Sheet()
    problems: tuple[Problem, ...] = ()
    """What could not be used."""


class Profile(Value):
    """The joint normal distribution of a year's log usage."""

    weights: Numbers
    """Of the regression on size and type; a column for each month."""
    covariance: Numbers


class Completion(Value):
    fingerprint: str
    sheet: Sheet
    """Recorded and estimated months alike."""
    ranges: Numbers
    """A row for each estimate: its cell in the flattened sheet, and its 95% bounds."""
    totals: Numbers
    """A row for each of the sheet's: the year's total and its 95% bounds."""
    doubts: Numbers
    """A row for each implausible record, the worst first: its cell, and what the other months suggest."""
    profile: Profile
    problems: tuple[Problem, ...] = ()

    def bounds(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Lower, upper and whether estimated, shaped like the sheet. A recorded month is its own bounds."""
        cells, *limits = self.ranges.reshape(-1, 3).T
        lower, upper = self.sheet.values.copy(), self.sheet.values.copy()
        estimated = np.zeros(lower.shape, bool)
        for array, values in zip((lower, upper, estimated), (*limits, True), strict=True):
            array.flat[cells.astype(int)] = values
        return lower, upper, estimated


class SmallPlants(Value):
    """The summed discharge of plants that have monthly records only. Always an estimate."""

    names: tuple[str, ...]
    discharge: dict[date, float]
    """In ㎥, by the first day of the month."""

    def between(self, first: date, last: date) -> float | None:
        """Over these days, each month spread evenly. None if a month is not covered."""
        months = [after(first, days).replace(day=1) for days in range((last - first).days + 1)]
        if any(month not in self.discharge for month in months):
            return None
        return sum(self.discharge[month] / monthrange(month.year, month.month)[1] for month in months)


def days_in(years: Ints) -> Floats:
    """The lengths of each year's twelve months."""
    starts = ((years[:, None] - 1970) * 12 + np.arange(13)).astype("datetime64[M]")
    return np.diff(starts.astype("datetime64[D]")).astype(float)


def flow_nodes(nodes: Iterable[Node]) -> list[Node]:
    return [node for node in nodes if node.included and node.role in ("discharge", "supply")]


def nodes_fingerprint(nodes: Iterable[Node]) -> str:
    return fingerprint([(n.name, n.role, n.raw, n.corrections) for n in flow_nodes(nodes)])


class MonthlyStudy(Value):
    records: Records = Records()
    source: str = ""
    """The file's name; empty when the records are the project's own daily nodes."""
    nodes: str = ""
    """Their `nodes_fingerprint`, in that case."""
    method: Method = "history"
    outlook: bool = False
    """Go on for at least twelve months after the latest record."""
    daily_means: bool = False
    """The values are a month's mean per day, not its total."""
    volume: float = 1
    """How many ㎥ the file's unit is."""
    plants: tuple[str, ...] = ()
    """The sites that the user has said are sewage plants."""
    result: Completion | None = None

    @property
    def fingerprint(self) -> str:
        records = self.records
        data = repr((records.names, records.groups)), records.sizes, records.sheet
        return fingerprint(data, records.sheet.years, self.method, self.outlook, self.daily_means)

    def current(self, nodes: Iterable[Node]) -> Completion | None:
        """The result, unless the records, the settings or the nodes it was made from have changed."""
        if self.result is None or (not self.source and self.nodes != nodes_fingerprint(nodes)):
            return None
        return self.result if self.result.fingerprint == self.fingerprint else None

    def small_plants(self, nodes: Iterable[Node]) -> SmallPlants | None:
        """Without the daily nodes, which the water balance counts already."""
        chosen = set(self.plants) - {node.name for node in nodes}
        if not (chosen and self.source and (result := self.current(()))):
            return None
        sheet, names = result.sheet, self.records.names
        rows = np.array([name in chosen for name in names])[sheet.sites]
        if not rows.any():
            return None
        # A plant that is only late with its figures must not look like a fall in discharge.
        ends = sheet.years[rows & np.append(np.diff(sheet.sites) > 0, True)]
        rows &= sheet.years <= ends[ends >= ends.max() - 1].min()
        volumes = self.volume * sheet.values * (days_in(sheet.years) if self.daily_means else 1)
        discharge = {
            date(year, month, 1): volume
            for year in np.unique(sheet.years[rows]).tolist()
            for month, volume in enumerate(volumes[rows & (sheet.years == year)].sum(axis=0), 1)
            if not np.isnan(volume)
        }
        return SmallPlants(names=[names[site] for site in np.unique(sheet.sites[rows])], discharge=discharge)
