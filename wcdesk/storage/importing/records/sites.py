"""Which station each row of a table is about, and where that station stands."""

from dataclasses import dataclass, field
from pathlib import PurePath

import numpy as np
import pandas as pd

from wcdesk.model.language import _
from wcdesk.model.problem import Problem
from wcdesk.model.studies.maps import DEGREES, KOREAN_SYSTEMS, Site
from wcdesk.storage.importing.layout.plain_table import PlainTable
from wcdesk.storage.importing.records import coordinates
from wcdesk.storage.importing.records.kind import Answers, ColumnChoice

_PLACES = (
    *("지점", "관측소", "측정소", "관정", "조사지점", "측정지점", "채수지점", "관측정"),
    *("station", "site", "well", "gauge"),
)
NAMES = (
    *(place + ending for ending in ("명", "name", "") for place in _PLACES),
    *("name", "이름", "명칭", "처리장명", "시설명"),
    *(place + ending for ending in ("번호", "코드", "id", "no", "number", "code") for place in _PLACES),
    *("id", "code"),
)
"""The first that a table has is the station's name, and the second its alias."""
OPENED, CLOSED = "시작일", "종료일"
"""The weather service's list has a row for each place where a station has stood."""
MOVED_METRES, MOVED_DEGREES = 1000, 0.01


@dataclass(frozen=True)
class Sited:
    names: pd.Series
    """By row; blank where it has neither a name nor a position."""
    sites: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The fields of a `Site`, by name."""
    choices: list[ColumnChoice] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    @property
    def undecided(self) -> bool:
        return any(found.code == "map-axes" for found in self.problems)


def naming_headings(table: PlainTable) -> list[str]:
    return list(dict.fromkeys(filter(None, map(table.find, NAMES))))


def is_history(table: PlainTable) -> bool:
    return bool(table.find(OPENED) and table.find(CLOSED))


def sited(table: PlainTable, times: np.ndarray | None, known: dict[str, Site], answers: Answers) -> Sited:
    texts = [table.texts(heading) for heading in naming_headings(table)[:2]]
    rows = pd.DataFrame(dict(zip(("name", "alias"), [*texts, "", ""], strict=False)), range(len(table)))
    if texts and not coordinates.position_headings(table):
        return Sited(rows.name.where(rows.name != ""))
    positions, choices, problems = _positions(table, answers)
    rows = rows.join(positions).assign(time=0 if times is None else times)
    if is_history(table):
        ended = pd.Series(table.dates(table.require(CLOSED))).fillna(pd.Timestamp.max.floor("D"))
        rows = rows[ended == ended.groupby([rows.name, rows.alias]).transform("max")]
    # People write a station's position only on its first row.
    rows.update(rows[rows.name != ""].groupby(["name", "alias"])[["x", "y"]].ffill(), overwrite=False)
    names = _names(rows)
    sites = rows.drop(columns=["name", "time"]).groupby(names, sort=False).first().dropna(subset="x")
    if _are_others(sites, known):
        source = f" ({PurePath(table.grid.file).stem})"
        names, sites = names + source, sites.set_axis(sites.index + source)
    return Sited(names, sites, choices, problems)


def _positions(table: PlainTable, answers: Answers) -> tuple[pd.DataFrame, list[ColumnChoice], list[Problem]]:
    """Each row's x, y, system and elevation."""
    found, choices = coordinates.read_coordinates(table), []
    xy, system, problems = found.degrees, DEGREES, found.problems
    if found.metres is not None:
        system, x_is = coordinates.system_matching(found.metres, xy) if xy is not None else ("", "")
        if not system:
            system, x_is = answers.get("system", ""), "east" if found.east_first else answers.get("x_is", "")
            options = {"": _("Not known")} | {key: _(name) for key, name in KOREAN_SYSTEMS.items()}
            choices.append(ColumnChoice("system", _("Coordinate system of x and y"), system, options))
        if system and not x_is:
            order = coordinates.axis_order(found.metres, system)
            if isinstance(order, Problem):
                problems = [order.at(file=table.grid.file), *problems]
            else:
                x_is = order
        if choices and not found.east_first:
            options = {"": _("Not known")} | {key: _(name) for key, name in coordinates.X_NAMES.items()}
            choices.append(ColumnChoice("x_is", _("X is"), x_is, options))
        xy = coordinates.east_first(found.metres, x_is)
    assert xy is not None
    x, y = np.where(np.isfinite(xy).all(axis=0), xy, np.nan)
    return pd.DataFrame({"x": x, "y": y, "system": system, "elevation": found.elevation}), choices, problems


def _tolerance(system: str) -> float:
    return MOVED_DEGREES if system == DEGREES else MOVED_METRES


def _names(rows: pd.DataFrame) -> pd.Series:
    """Namesakes are told apart by their number or their position, and the nameless go by their position."""
    spot = rows.groupby(["x", "y"], sort=False).ngroup()
    where = spot.map(rows.groupby(spot).first().apply(lambda row: f"{row.x:.9g}, {row.y:.9g}", axis=1))
    if rows.name[spot.notna()].nunique() > 2 * spot.nunique() and rows.time.nunique() > 1:
        return where  # These number the samples, and not the stations.
    names = rows.name.where(rows.name != "", where)
    # A position that is taken anew at each visit wanders a little.
    own = rows[["x", "y"]].groupby(names)
    apart = (own.transform("max") - own.transform("min")).max(axis=1) > _tolerance(rows.system.iloc[0])
    at_once = spot.groupby([names, rows.time]).transform("nunique").groupby(names).transform("max") > 1
    numbered = spot.groupby([names, rows.alias]).transform("nunique") == 1
    return names.where(~(apart | at_once), names + " (" + rows.alias.where(numbered, where) + ")")


def _are_others(sites: pd.DataFrame, known: dict[str, Site]) -> bool:
    """One that has moved was corrected. When most have, these are other stations, also numbered 1, 2, 3."""
    moved = [
        np.abs(np.sort([x, y]) - np.sort([known[name].x, known[name].y])).max() > _tolerance(system)
        for name, x, y, system in zip(sites.index, sites.x, sites.y, sites.system, strict=True)
        if name in known and (system == known[name].system or not (system and known[name].system))
    ]
    return bool(len(moved) > 2 and np.mean(moved) > 0.5)
