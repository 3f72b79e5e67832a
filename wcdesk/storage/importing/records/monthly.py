"""Monthly records as a kind of imported content."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from wcdesk.analysis.monthly.records import naming, naming_months
from wcdesk.model.language import N_, _
from wcdesk.model.packed import Packed
from wcdesk.model.problem import Problem, Refusal, refusal
from wcdesk.model.project import Project
from wcdesk.model.studies.monthly import MonthlyRecords, months_of
from wcdesk.storage.importing.cells.stamps import DAY, MONTH, UNKNOWN
from wcdesk.storage.importing.records.kind import Answers, ColumnChoice, Delivery, Kind, Sheet, Tables
from wcdesk.storage.importing.records.monthly_rows import (
    MonthlyRows,
    dates_of,
    from_series,
    from_table,
    months_across,
    roles_of,
)

MAX_YEARS = 60
MAX_CELLS = 20_000_000
CHOSEN_ROLES = {"name": N_("Name"), "month": N_("Month"), "volume": N_("Usage"), "group": N_("Group")}
BASES = {"month": N_("Monthly total"), "day": N_("Mean per day")}


def _recognises(project: Project, sheet: Sheet) -> bool:
    try:
        roles = roles_of(sheet.table, {})
        if "name" not in roles or months_across(sheet.table):
            return "name" in roles
        known = (dates_of(sheet.table, roles) != UNKNOWN).any(axis=0) if "volume" in roles else None
    except Refusal:
        return False
    return known is not None and known[MONTH] and not known[DAY] and not sheet.table.find("day", "일")


def _rows(sheet: Sheet, answers: Answers) -> tuple[MonthlyRows, list[ColumnChoice]]:
    per_day = answers["basis"] == "day" if answers.get("basis") else None
    roles = roles_of(sheet.table, answers)
    options = {"": _("None")} | {heading: heading for heading in sheet.table.headings}
    choices = [
        ColumnChoice(role, _(name), roles.get(role, ""), options) for role, name in CHOSEN_ROLES.items()
    ]
    found = from_table(sheet, roles, per_day) or from_series(sheet, per_day)
    bases = {basis: _(name) for basis, name in BASES.items()}
    return found, [
        *choices,
        ColumnChoice("basis", _("Values"), "day" if found.daily_means else "month", bases),
    ]


def _read(project: Project, sheets: Sequence[Sheet], answers: Answers) -> Delivery:
    parts, choices, refused = [], list[ColumnChoice](), []
    for sheet in sheets:
        try:
            part, own_choices = _rows(sheet, answers)
        except Refusal as cause:
            refused.append(cause.problem)
        else:
            parts.append(part)
            choices = choices or own_choices
    if not parts:
        raise Refusal(refused[0])
    units = {project.monthly.sites.unit, *(part.unit for part in parts)} - {""}
    if len(units) > 1:
        message = N_("Monthly records in different units cannot be added up: {units}. Use another project.")
        raise refusal("monthly-units", message, units=", ".join(sorted(units)))
    tables, problems = _tables_of(pd.concat([part.rows for part in parts], ignore_index=True))
    basis = "day" if all(part.daily_means for part in parts) else "month"
    tables["sites"] = tables["sites"].assign(unit=min(units, default=np.nan), basis=basis)
    return Delivery(
        tables, choices, [*refused, *(found for part in parts for found in part.problems), *problems]
    )


def _months_for(sites: int, first: int, last: int) -> pd.Index:
    """The whole years that hold these months."""
    years = 1970 + first // 12, 1970 + last // 12
    if years[1] - years[0] >= MAX_YEARS or sites * (last - first) > MAX_CELLS:
        message = N_(
            "The years run from {first} to {last}, over the limit of 60 years or 20 million months in all. "
            "Look for a mistyped year."
        )
        raise refusal("monthly-too-long", message, first=years[0], last=years[1])
    return pd.Index(months_of(years[0], 12 * (years[1] - years[0] + 1)))


def _tables_of(rows: pd.DataFrame) -> tuple[Tables, list[Problem]]:
    if not (rows.volume >= 0).any():
        raise refusal("monthly-empty", N_("No site has a month with usage above zero. Check the file."))
    sites, names = pd.factorize(rows.name)
    months = _months_for(len(names), rows.month.min(), rows.month.max())
    cells = sites * len(months) + (rows.month.to_numpy() - months[0])

    def matrix(values: pd.Series) -> pd.DataFrame:
        laid = np.full(len(names) * len(months), np.nan)
        laid[values.index] = values
        return pd.DataFrame(laid.reshape(len(names), -1), names, months)

    def named(code: str, message: str, marked: pd.Series) -> list[Problem]:
        row, column = np.divmod(marked.index[marked].to_numpy(), len(months))
        return naming_months(code, message, names, row, months.to_numpy()[column])

    given = rows.volume.groupby(cells).agg(["min", "max", "count"])
    clash = given["min"] < given["max"]
    message = N_("Duplicate months with different values were treated as missing ({count} in all): {places}")
    problems = named("monthly-duplicate", message, clash)
    message = N_("Duplicate months with the same value were counted once ({count} in all): {places}")
    problems += named("monthly-repeated", message, ~clash & (given["count"] > 1))
    facts = rows.filter(["group", "size"]).replace("", np.nan).groupby(sites).last().set_axis(names)
    volumes = matrix(given["min"].mask(clash))
    tables = {"sites": facts.astype(object), "volumes": volumes, "listed": matrix(given["count"] * 0 + 1)}
    kept = (volumes >= 0).any(axis=1).to_numpy()
    message = N_("Sites with no usable data were left out ({count} in all): {places}")
    problems += naming("monthly-no-data", message, int((~kept).sum()), lambda at: names[~kept][at])
    return {name: table[kept] for name, table in tables.items()}, problems


def _tables(project: Project) -> Tables:
    records = project.monthly.sites
    if not records.names:
        return {}
    names, months = pd.Index(records.names), months_of(records.first_year, records.volumes.shape[1])
    basis = "day" if records.daily_means else "month"
    facts = {"group": records.groups, "size": records.sizes, "unit": records.unit, "basis": basis}
    listed = (records.spans[:, :1] <= months) & (months <= records.spans[:, 1:])
    return {
        "sites": pd.DataFrame(facts, names).astype(object).replace("", np.nan),
        "volumes": pd.DataFrame(records.volumes.array, names, months),
        "listed": pd.DataFrame(np.where(listed, 1, np.nan), names, months),
    }


def _with_tables(project: Project, tables: Tables) -> Project:
    volumes, records = tables.get("volumes", pd.DataFrame()), MonthlyRecords()
    if not volumes.empty:
        names, every = volumes.index, volumes.columns.union(tables["listed"].columns)
        months = _months_for(len(names), every.min(), every.max())
        volumes = volumes.reindex(columns=months)
        listed = volumes.notna() | tables["listed"].reindex(index=names, columns=months).notna()
        facts = tables["sites"].reindex(index=names, columns=["group", "size", "unit", "basis"])
        records = MonthlyRecords(
            names=names.tolist(),
            groups=facts["group"].astype(object).fillna("").tolist(),
            sizes=facts["size"].to_numpy(float),
            spans=np.column_stack([listed.idxmax(axis=1), listed.iloc[:, ::-1].idxmax(axis=1)]),
            first_year=1970 + months[0] // 12,
            volumes=Packed.of(volumes.to_numpy(float)),
            unit=next(iter(facts["unit"].dropna()), ""),
            daily_means=(facts["basis"] == "day").all(),
        )
    return project.but(monthly=project.monthly.but(sites=records))


MONTHLY = Kind("monthly", N_("Monthly records"), _recognises, _read, _tables, _with_tables)
