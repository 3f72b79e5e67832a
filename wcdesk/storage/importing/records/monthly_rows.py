"""A sheet's monthly figures as rows of name, month and volume, from a table of sites or from dated series."""

import re
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np
import pandas as pd

from wcdesk.analysis.monthly.records import monthly_volumes
from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, Refusal, problem, refusal
from wcdesk.model.series import DAY as SECONDS_A_DAY
from wcdesk.model.studies.monthly import days_in
from wcdesk.model.value import Ints
from wcdesk.storage.importing.cells.dates import WHOLE, part_named, read_dates
from wcdesk.storage.importing.cells.stamps import DAY, MONTH, UNKNOWN, YEAR, stamp_of
from wcdesk.storage.importing.cells.units import cubic_metres, is_unit, noted_unit, unit_in
from wcdesk.storage.importing.cells.words import bare, is_summary
from wcdesk.storage.importing.layout.periods import period_of
from wcdesk.storage.importing.layout.plain_table import PlainTable
from wcdesk.storage.importing.layout.skips import doubtful
from wcdesk.storage.importing.records.conversion import guess_measure, to_daily, to_step
from wcdesk.storage.importing.records.kind import Answers, Sheet

HEADINGS = {
    "name": "id site name facility building plant "
    "시설명 처리장명 처리시설명 건물명 정수장명 지점명 명칭 이름 시설 처리장 지점 건물 코드",
    "year": "year 연도 년도 년 연 기준연도 기준년도",
    "month": "month 월 기준월",
    "volume": "value usage discharge volume flow 사용량 방류량 처리량 유입량 공급량 값",
    "group": "group type 유형 용도 종류 그룹 업종 분류 공법",
    "size": "size capacity area population 규모 시설용량 용량 연면적 면적 인구",
}
"""What a column may be headed, the likeliest first."""
Roles = dict[str, str]
"""The heading of each column that was found."""


@dataclass(frozen=True)
class MonthlyRows:
    rows: pd.DataFrame
    """`name`, `month`, the month's `volume`, and whatever else the sheet says."""
    unit: str
    daily_means: bool
    problems: list[Problem]


def roles_of(table: PlainTable, answers: Answers) -> Roles:
    found = {role: table.find(*words.split()) for role, words in HEADINGS.items()}
    found["month"] = found["month"] or table.date_heading()
    found |= {role: answers[role] for role in found if answers.get(role) in ("", *table.headings)}
    return {role: heading for role, heading in found.items() if heading}


def months_across(table: PlainTable) -> dict[str, tuple[int, int]]:
    """The year, if any, and the month of each column headed `m01`, `1월`, `Jan`, `1` or `2024-01`."""
    across = {}
    for heading in table.headings:
        numbered = re.fullmatch(r"(?:m|month)?(\d\d?)(?:월\D*|\.0+)?", bare(heading))
        stamp = stamp_of(f"{numbered[1]}월" if numbered else heading.replace(" / ", " "))
        if stamp.month != UNKNOWN and stamp.day <= 1:
            across[heading] = stamp.year, stamp.month
    by_day = table.find("13", "day", "일", "일자", "날짜")
    return across if len(set(across.values())) == len(across) > 1 and not by_day else {}


def dates_of(table: PlainTable, roles: Roles) -> Ints:
    """Each row's year, month, day and second, as far as its own cells give them."""
    parts = np.full((len(table), 4), UNKNOWN)
    if month := roles.get("month"):
        named = MONTH if part_named(month) == MONTH else WHOLE
        parts = read_dates(table.grid, table.rows, table.columns[month], named)
    if year := roles.get("year"):
        years = read_dates(table.grid, table.rows, table.columns[year], YEAR)
        parts = np.where(parts == UNKNOWN, years, parts)
    return parts


def from_table(sheet: Sheet, roles: Roles, per_day: bool | None) -> MonthlyRows | None:
    """None unless the table has a column for each month, or a row for each site and month."""
    table = sheet.table
    across, parts = months_across(table), dates_of(table, roles)
    if not across and not ({"name", "volume"} <= set(roles) and not table.find("day", "일")):
        return None
    above = [table.grid.text(row, column) for row, column in np.argwhere(table.grid.kinds[: table.rows[0]])]
    titles = [text for text in above if not any(text in heading for heading in table.headings)]
    period = period_of(table.grid, titles, sheet.hint.period, MONTH)[0]
    years, months = (
        np.where((parts[:, part] == UNKNOWN).all(), period[part], parts[:, [part]]) for part in (YEAR, MONTH)
    )
    if across:
        own_years, months = np.array(list(across.values())).T
        years = np.where(own_years == UNKNOWN, years, own_years)
    columns = list(across) or [roles["volume"]]
    dated, months = (np.minimum(years, months) != UNKNOWN).all(axis=1), (years - 1970) * 12 + months - 1
    names = _names(table, roles, columns, months[:, 0])
    placed = dated & (names != "")
    by_day = (parts[:, DAY] != UNKNOWN).any() and _repeated(names, months[:, 0])
    if not placed.any() or (by_day and not across):
        return None

    volumes = np.column_stack([table.numbers(heading) for heading in columns])
    problems = doubtful(table.skipped) + [found for heading in columns for found in table.unreadable(heading)]
    if (lost := np.flatnonzero(~placed & ~np.isnan(volumes).all(axis=1))).size:
        message = N_("Rows without a site, a year or a month were left out ({count} in all).")
        problems.append(
            problem("monthly-unplaced", message, count=len(lost), **table.place(lost[0], columns[0]))
        )
    unit, factor, stated_per_day = _unit(table, [*columns, *filter(noted_unit, titles)])
    per_day = stated_per_day if per_day is None else per_day
    volumes = volumes * factor * (days_in(months) if per_day else 1)
    facts = {"name": names}
    if "group" in roles:
        facts["group"] = np.array(table.texts(roles["group"]), object)
    if "size" in roles:
        facts["size"] = table.numbers(roles["size"])
    rows = {key: column[placed].repeat(len(columns)) for key, column in facts.items()}
    rows |= {"month": months[placed].ravel(), "volume": volumes[placed].ravel()}
    return MonthlyRows(pd.DataFrame(rows), unit, per_day, problems)


def _names(table: PlainTable, roles: Roles, figures: list[str], months: Ints) -> np.ndarray:
    """Under a heading that is not a known one, the column of words with the most different entries."""
    others = [] if "name" in roles else [h for h in table.headings if h not in (*roles.values(), *figures)]
    worded = [h for h in others if np.isnan(table.numbers(h)).all() and any(table.texts(h))]
    heading = max(worded, key=lambda h: len(set(table.texts(h))), default=roles.get("name"))
    names = np.array(
        table.texts(heading) if heading else [PurePath(table.grid.file).stem] * len(table), object
    )
    # A name is often written only on the first of its rows.
    for row in np.flatnonzero((names[1:] == "") & (np.diff(months) > 0)) + 1:
        names[row] = names[row - 1]
    return names


def _repeated(names: np.ndarray, months: Ints) -> bool:
    """Whether the sites have several rows a month, as daily records do."""
    return bool(pd.DataFrame({"name": names, "month": months}).duplicated().mean() > 1 / 3)


def _unit(table: PlainTable, labels: list[str]) -> tuple[str, float, bool]:
    """The unit of the results, the factor to it, and whether the values are means per day."""
    per_day = any("일평균" in label for label in labels)
    unit = next(filter(None, (noted_unit(label) or unit_in(label) for label in labels)), "")
    if flow := cubic_metres(unit):
        return (
            "㎥",
            flow.volume * SECONDS_A_DAY / (flow.seconds or SECONDS_A_DAY),
            per_day or bool(flow.seconds),
        )
    if unit and not is_unit(unit):
        message = N_("{unit} is not a known unit. Correct it in the file.")
        raise refusal("unknown-unit", message, unit=unit, **table.grid.place())
    return unit, 1, per_day


def from_series(sheet: Sheet, per_day: bool | None) -> MonthlyRows:
    """Each series is a site. Volumes are preferred to other units, and monthly series to daily ones."""
    found = [s for s in sheet.reading.series if s.step != "year" and not (is_summary(s.name) or s.is_blank)]
    problems = doubtful(sheet.reading.skipped)
    if not found:
        message = N_("No monthly figures were found. The table needs a site, a year and months (m01 or 1월).")
        causes = [cause for cause in problems if cause.code != "no-dates"]
        raise Refusal(causes[0] if causes else problem("not-monthly", message, **sheet.grid.place()))
    sorts = {
        s: (s.unit if is_unit(s.unit) and not cubic_metres(s.unit) else "", s.step != "month") for s in found
    }
    other_unit, daily = min(sorts.values())
    parts, rates = [], daily
    for series in found:
        unit = "㎥" if other_unit else None  # So that nothing is converted.
        if sorts[series] != (other_unit, daily):
            message = N_("{name} was left out: its unit or time step is not that of the others.")
            problems.append(problem("not-monthly", message, name=series.name))
            continue
        if daily:
            months, volumes = monthly_volumes(to_daily(series, "discharge", unit)[0])
        else:
            guessed = guess_measure(series, "billed", unit)
            measure = guessed if per_day is None else "rate" if per_day else "amount"
            resampled, rates = to_step(series, "billed", "month", unit, measure), rates or measure == "rate"
            months, volumes = resampled.periods.astype(np.int64), resampled.values
        begun = np.isfinite(volumes).cumsum() > 0
        parts.append(pd.DataFrame({"name": series.name, "month": months[begun], "volume": volumes[begun]}))
    stated = "㎥" if any(cubic_metres(series.unit) for series in found) else ""
    return MonthlyRows(pd.concat(parts), other_unit or stated, rates, problems)
