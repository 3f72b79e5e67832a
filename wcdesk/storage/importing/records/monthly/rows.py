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
from wcdesk.model.value import Bools, Floats, Ints
from wcdesk.storage.importing.cells.stamps import DAY, MONTH, UNKNOWN, YEAR
from wcdesk.storage.importing.cells.units import cubic_metres, is_unit, noted_unit, unit_in
from wcdesk.storage.importing.cells.words import is_summary
from wcdesk.storage.importing.layout.extract import codes_for_no_reading
from wcdesk.storage.importing.layout.periods import period_of, wraparounds
from wcdesk.storage.importing.layout.plain_table import PlainTable
from wcdesk.storage.importing.layout.skips import doubtful
from wcdesk.storage.importing.records.conversion import guess_measure, to_daily, to_step
from wcdesk.storage.importing.records.kind import Sheet
from wcdesk.storage.importing.records.meters.columns import is_usage
from wcdesk.storage.importing.records.monthly.columns import Roles, dates_in, is_ledger, months_across
from wcdesk.storage.importing.records.monthly.details import details_of, period_ends, read_each
from wcdesk.storage.importing.records.monthly.thousands import with_dots_read

MIN_CODE = 99_999
"""One large customer among many households may well use 999 or 9,999."""


@dataclass(frozen=True)
class MonthlyRows:
    rows: pd.DataFrame
    """`name`, `month`, the month's `volume`, and whatever else the sheet says."""
    unit: str
    daily_means: bool
    problems: list[Problem]


def from_table(sheet: Sheet, roles: Roles, per_day: bool | None) -> MonthlyRows | None:
    """None unless the table has a column for each month, or a row for each site and month."""
    table, across, order = sheet.table, months_across(sheet.table), sheet.hint.order
    columns = list(across) or [roles[role] for role in ("volume", "register") if role in roles]
    listing = "name" in roles or is_ledger(roles)
    if not across and (not (listing and columns) or table.find("day", "일")):
        return None
    table = with_dots_read(table)
    above = [table.grid.text(row, column) for row, column in np.argwhere(table.grid.kinds[: table.rows[0]])]
    titles = [text for text in above if not any(text in heading for heading in table.headings)]
    period, ends = (
        period_of(table.grid, titles, sheet.hint.period, MONTH)[0],
        period_ends(table, roles, order),
    )
    parts = dates_in(table, roles["month"], order) if "month" in roles else ends[1]
    if "year" in roles:
        parts = np.where(parts == UNKNOWN, dates_in(table, roles["year"], order), parts)
    years, months = (
        np.where((parts[:, part] == UNKNOWN).all(), period[part], parts[:, [part]]) for part in (YEAR, MONTH)
    )
    if across:
        own_years, months = np.array(list(across.values())).T
        # A fiscal year's columns run on into the next year.
        years = np.where(years == UNKNOWN, years, years + wraparounds(months, 12))
        years = np.where(own_years == UNKNOWN, years, own_years)
    dated, months = (np.minimum(years, months) != UNKNOWN).all(axis=1), (years - 1970) * 12 + months - 1
    names = _names(table, roles, columns, months[:, 0])
    subtotals = {name for name in set(names) if re.search(r"[소합총누]\s*계$|\s계$", name)}
    counted = ~pd.Series(names, dtype=object).isin(subtotals).to_numpy()
    placed = dated & counted & (names != "")
    by_day = not across and (parts[:, DAY] != UNKNOWN).any() and _repeated(names, months[:, 0])
    if by_day or not placed.any():
        return None

    figures = np.column_stack([table.numbers(heading) for heading in columns])
    problems = doubtful(table.skipped) + [found for heading in columns for found in table.unreadable(heading)]
    if (coded := _no_readings(figures, "register" in roles and not across)).any():
        message = N_("Codes for no reading, such as {code}, were left out ({count} in all).")
        row, column = np.argwhere(coded)[0]
        place, code = table.place(row, columns[column]), f"{figures[row, column]:.10g}"
        problems.append(problem("monthly-coded", message, code=code, count=coded.sum(), **place))
        figures[coded] = np.nan
    if (lost := np.flatnonzero(counted & ~placed & ~np.isnan(figures).all(axis=1))).size:
        message = N_("Rows without a site, a year or a month were left out ({count} in all).")
        place = table.place(lost[0], columns[0])
        problems.append(problem("monthly-unplaced", message, count=len(lost), **place))
    notes = list(filter(noted_unit, titles))
    unit, factor, stated_per_day = _unit(table, [*columns, *notes])
    per_day = stated_per_day if per_day is None else per_day
    volumes = figures[:, : months.shape[1]] * factor * (days_in(months) if per_day else 1)
    facts = {"name": names} | {
        role: _texts(table, roles[role]) for role in ("group", "district") if role in roles
    }
    if "size" in roles:
        facts["size"] = table.numbers(roles["size"])
    if not across:
        volumes = volumes if "volume" in roles else np.full(months.shape, np.nan)
        factor = _unit(table, [roles.get("register", ""), *notes])[1]
        facts |= details_of(table, roles, months[:, 0], ends, factor)
    rows = {key: column[placed].repeat(months.shape[1]) for key, column in facts.items()}
    rows |= {"month": months[placed].ravel(), "volume": volumes[placed].ravel()}
    frame = pd.DataFrame({key: pd.Series(column, dtype=column.dtype) for key, column in rows.items()})
    return MonthlyRows(frame, unit, per_day, problems)


def _no_readings(figures: Floats, last_is_register: bool) -> Bools:
    """A register may truly pass such a number, and is screened when it is studied."""
    volumes = figures[:, : figures.shape[1] - last_is_register]
    coded = np.zeros(figures.shape, bool)
    coded[:, : volumes.shape[1]] = codes_for_no_reading(volumes) & (np.abs(volumes) >= MIN_CODE)
    return coded


def _texts(table: PlainTable, heading: str) -> np.ndarray:
    return read_each(lambda text: text or np.nan, table, heading, object)


def _names(table: PlainTable, roles: Roles, figures: list[str], months: Ints) -> np.ndarray:
    """Under a heading that is not a known one, the words or codes with the most different entries."""
    others = [] if "name" in roles else [h for h in table.headings if h not in (*roles.values(), *figures)]
    coded = [
        h for h in others if re.search(r"(?<![일련화순연])번호|코드", h) or np.isnan(table.numbers(h)).all()
    ]
    counts = {heading: len(set(table.texts(heading)) - {""}) for heading in coded}
    heading = max(filter(counts.get, counts), key=counts.__getitem__, default=roles.get("name"))
    if not heading:
        return np.full(len(table), PurePath(table.grid.file).stem, object)
    names = read_each(str, table, heading, object)
    # A name is often written only on the first of its rows.
    for row in np.flatnonzero((names[1:] == "") & (np.diff(months) > 0)) + 1:
        names[row] = names[row - 1]
    return names


def _repeated(names: np.ndarray, months: Ints) -> bool:
    """Whether the sites have several rows a month, as daily records do."""
    rows = pd.DataFrame({"name": pd.factorize(names)[0], "month": months})
    return bool(rows.duplicated().mean() > 0.6)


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
    found = [series for series in found if is_usage(series.source.heading)]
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
