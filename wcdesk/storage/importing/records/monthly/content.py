"""Bills and monthly records as a kind of imported content."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from wcdesk.analysis.registers import MAX_FALLS, MIN_MOVES
from wcdesk.model.language import N_, _
from wcdesk.model.mapping import Mark
from wcdesk.model.problem import Problem, Refusal, problem, refusal
from wcdesk.model.project import Project
from wcdesk.model.studies.monthly import SUBJECT_NAMES, MonthlyRecords, MonthlyStudy, Subject
from wcdesk.storage.importing.cells.stamps import DAY, MONTH, UNKNOWN
from wcdesk.storage.importing.layout.plain_table import PlainTable
from wcdesk.storage.importing.records.kind import Answers, ColumnChoice, Delivery, Kind, Sheet, Tables
from wcdesk.storage.importing.records.monthly.columns import (
    Roles,
    dates_in,
    is_ledger,
    months_across,
    roles_of,
)
from wcdesk.storage.importing.records.monthly.rows import MonthlyRows, from_series, from_table
from wcdesk.storage.importing.records.monthly.tables import (
    records_of_tables,
    tables_of_records,
    tables_of_rows,
)

PARTS: tuple[Subject, ...] = ("bills", "sites")
CHOSEN_ROLES = {
    "name": N_("Name"),
    "month": N_("Month"),
    "volume": N_("Usage"),
    "register": N_("Register"),
    "end": N_("Reading date"),
    "group": N_("Type"),
    "district": N_("District"),
}
ROLE_MARKS = {
    **dict.fromkeys(("year", "month", "period", "start", "end", "days", "months"), Mark.DATE),
    **dict.fromkeys(("volume", "register", "previous_register"), Mark.VALUE),
}
BASES = {"month": N_("Monthly total"), "day": N_("Mean per day")}
SAMPLE_ROWS = 1000
MIN_SKIPPING = 0.8
"""The share of figures that come after a month without one, from which a table is taken for bills."""


def _recognises(project: Project, sheet: Sheet) -> bool:
    try:
        table = sheet.table
        roles = roles_of(table, {})
        if "name" not in roles or months_across(table):
            return "name" in roles
        if not {"volume", "register"} & set(roles) or table.find("day", "일"):
            return False
        first = replace(table, rows=table.rows[:SAMPLE_ROWS])
        known = (dates_in(first, roles.get("month"), sheet.hint.order) != UNKNOWN).any(axis=0)
        by_month = known[MONTH] and not known[DAY]
        return bool(by_month or (is_ledger(roles) and from_table(sheet, roles, None)))
    except Refusal:
        return False


def _part(study: MonthlyStudy, rows: pd.DataFrame, roles: Roles) -> Subject:
    """Where the project has these names already; otherwise by the headings, or by skipped months."""
    names = rows.name.unique()
    for part in PARTS:
        if 2 * len(set(getattr(study, part).names).intersection(names)) > len(names):
            return part
    if is_ledger(roles):
        return "bills"
    gaps = rows[rows.volume > 0].sort_values("month").groupby("name").month.diff().dropna()
    return "bills" if (gaps > 1).mean() >= MIN_SKIPPING else "sites"


def _are_registers(bills: MonthlyRecords, rows: pd.DataFrame) -> bool:
    """Whatever their heading: figures that only rise, within the file or from the project's registers."""
    figures = rows.loc[rows.volume > 0, ["name", "month", "volume"]].sort_values("month")
    steps = figures.groupby("name", sort=False).volume.diff()
    if "register" in bills.details:
        highest = pd.Series(np.fmax.reduce(bills.details["register"].array, axis=1), bills.names)
        steps = steps.fillna(figures.volume - figures.name.map(highest))
    moves = steps[steps.notna() & (steps != 0)]
    return len(moves) >= MIN_MOVES and bool((moves < 0).mean() <= MAX_FALLS)


def _sheets_read(
    sheets: Sequence[Sheet], answers: Answers, per_day: bool | None
) -> tuple[dict[Sheet, MonthlyRows], list[Problem]]:
    """Sheets add up, but not a summary beside a ledger, nor other figures for the same names and months."""
    found: dict[Sheet, MonthlyRows] = {}
    problems: list[Problem] = []
    given, ledgers = set[tuple[str, int]](), []
    for sheet in sorted(sheets, key=lambda sheet: -np.count_nonzero(sheet.grid.kinds)):
        try:
            roles = roles_of(sheet.table, answers)
            read = from_table(sheet, roles, per_day) or from_series(sheet, per_day)
        except Refusal as refused:
            problems.append(refused.problem)
            continue
        figures = read.rows.dropna(subset="volume") if len(sheets) > 1 else read.rows[:0]
        own = set(zip(figures.name, figures.month, strict=True))
        ledgers.append("name" in roles and is_ledger(roles))
        if 2 * len(own & given) > len(own) or (ledgers[0] and not ledgers[-1]):
            message = N_("This sheet was left out: it sums up or repeats the months of a fuller one.")
            problems.append(problem("monthly-sheet", message, **sheet.grid.place()))
        else:
            found[sheet], given = read, given | own
            problems += read.problems
    return {sheet: found[sheet] for sheet in sheets if sheet in found}, problems


def _marks(sheet: Sheet) -> np.ndarray | None:
    try:
        table = sheet.table
        roles = roles_of(table, sheet.answers)
    except Refusal:
        return None
    across, marks = months_across(table), np.zeros(sheet.grid.kinds.shape, np.int8)
    for role, heading in (*roles.items(), *(("volume", heading) for heading in across)):
        marks[table.rows, table.columns[heading]] = ROLE_MARKS.get(role, Mark.NAME)
    return marks if "name" in roles and (marks == Mark.VALUE).any() else None


def _column_choices(table: PlainTable, roles: Roles) -> list[ColumnChoice]:
    headings = {"": _("None")} | {each: each for each in table.headings}
    return [ColumnChoice(role, _(name), roles.get(role, ""), headings) for role, name in CHOSEN_ROLES.items()]


def _read(project: Project, sheets: Sequence[Sheet], answers: Answers) -> Delivery:
    per_day = answers["basis"] == "day" if answers.get("basis") else None
    found, problems = _sheets_read(sheets, answers, per_day)
    table = next(iter(found), sheets[0]).table
    roles = roles_of(table, answers)
    if not found:
        return Delivery({}, _column_choices(table, roles), problems)

    rows = pd.concat([each.rows for each in found.values()], ignore_index=True)
    part = answers["part"] if answers.get("part") in PARTS else _part(project.monthly, rows, roles)
    part = "bills" if "register" in rows and rows.volume.isna().all() else part
    if (
        part == "bills"
        and "register" not in rows
        and "volume" not in answers
        and _are_registers(project.monthly.bills, rows)
    ):
        rows = rows.assign(register=rows.volume, volume=np.nan)
        roles = roles | {"register": roles.get("volume", ""), "volume": ""}
        message = N_("The figures only rise, so they were read as registers. Check the Usage column.")
        problems.append(problem("bills-rising", message))
    units = {getattr(project.monthly, part).unit, *(each.unit for each in found.values())} - {""}
    if len(units) > 1:
        message = N_("Monthly records in different units cannot be added up: {units}. Use another project.")
        raise refusal("monthly-units", message, units=", ".join(sorted(units)))
    tables, unused = tables_of_rows(rows, billed=part == "bills")
    basis = "day" if all(each.daily_means for each in found.values()) else "month"
    tables["facts"] = tables["facts"].assign(unit=min(units, default=np.nan), basis=basis)
    choices = _column_choices(table, roles)
    choices.insert(0, ColumnChoice("part", _("Data"), part, {each: _(SUBJECT_NAMES[each]) for each in PARTS}))
    if part == "sites":
        choices.append(
            ColumnChoice("basis", _("Values"), basis, {key: _(name) for key, name in BASES.items()})
        )
    return Delivery({f"{part}.{name}": each for name, each in tables.items()}, choices, problems + unused)


def _tables(project: Project) -> Tables:
    return {
        f"{part}.{name}": table
        for part in PARTS
        for name, table in tables_of_records(getattr(project.monthly, part), billed=part == "bills").items()
    }


def _with_tables(project: Project, tables: Tables) -> Project:
    def own(part: Subject) -> Tables:
        return {name.removeprefix(f"{part}."): each for name, each in tables.items() if name.startswith(part)}

    return project.but(monthly=project.monthly.but(**{part: records_of_tables(own(part)) for part in PARTS}))


MONTHLY = Kind(
    "monthly",
    N_("Bills or monthly records"),
    _recognises,
    _read,
    _tables,
    _with_tables,
    marks=_marks,
    tick="M",
    sized=tuple(f"{part}.volume" for part in PARTS),
    ahead=("sites.listed",),
)
