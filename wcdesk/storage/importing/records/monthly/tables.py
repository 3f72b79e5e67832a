"""Rows of names and months as the importer's tables, and those tables as the project's records."""

from typing import get_args

import numpy as np
import pandas as pd

from wcdesk.analysis.monthly.records import naming, naming_months
from wcdesk.model.language import N_
from wcdesk.model.packed import Packed
from wcdesk.model.problem import Problem, refusal
from wcdesk.model.runs import last_present
from wcdesk.model.studies.monthly import Detail, MonthlyRecords, months_of
from wcdesk.storage.importing.records.kind import Tables

MAX_YEARS = 60
MAX_CELLS = 20_000_000
DETAILS = get_args(Detail)
FACTS = ["group", "district", "size", "unit", "basis"]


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


def tables_of_rows(rows: pd.DataFrame, billed: bool) -> tuple[Tables, list[Problem]]:
    """A site is listed for its blank months too. A customer exists only as far as its bills show."""
    figured = (rows.filter(["volume", "register"]) >= 0).any(axis=1).to_numpy()
    if not figured.any():
        raise refusal("monthly-empty", N_("No site has a month with usage above zero. Check the file."))
    sites, names = pd.factorize(rows.name)
    months = _months_for(len(names), rows.month.min(), rows.month.max())
    rows = rows.set_axis(sites * len(months) + (rows.month.to_numpy() - months[0]))
    facts = rows.filter(FACTS).groupby(sites).last().set_axis(names).astype(object)

    def matrix(values: pd.Series) -> pd.DataFrame:
        laid = np.full(len(names) * len(months), np.nan)
        laid[values.index] = values
        return pd.DataFrame(laid.reshape(len(names), -1), names, months)

    def named(code: str, message: str, cells: pd.Index) -> list[Problem]:
        row, column = np.divmod(np.unique(cells), len(months))
        return naming_months(code, message, names, row, months.to_numpy()[column])

    given = rows[figured | rows.volume.notna().to_numpy()]
    shared = np.bincount(given.index)[given.index] > 1
    merged, repeated, clashing = _one_a_month(given[shared], billed)
    message = N_("Duplicate months with different values were treated as missing ({count} in all): {places}")
    problems = named("monthly-duplicate", message, clashing)
    message = N_("Duplicate months with the same value were counted once ({count} in all): {places}")
    problems += named("monthly-repeated", message, repeated.difference(clashing))

    layers = ["volume", *(detail for detail in DETAILS if billed and detail in rows)]
    given = pd.concat([given.loc[~shared, layers], merged.filter(layers)])
    tables = {"facts": facts} | {layer: matrix(given[layer]) for layer in layers}
    if not billed:
        tables["listed"] = matrix(pd.Series(1, rows.index))
    kept = np.any(
        [(tables[layer] >= 0).any(axis=1) for layer in ("volume", "register") if layer in tables], 0
    )
    message = N_("Sites with no usable data were left out ({count} in all): {places}")
    problems += naming("monthly-no-data", message, int((~kept).sum()), lambda at: names[~kept][at])
    return {name: table[kept] for name, table in tables.items()}, problems


def _one_a_month(rows: pd.DataFrame, billed: bool) -> tuple[pd.DataFrame, pd.Index, pd.Index]:
    """Rows that share a month, as one row; and the months that were repeated, and those that clash.

    Bills that differ in meter, reading or tariff are separate bills, and are added.
    """
    identity = ["cell", *rows.columns.intersection(["meter", "group", *DETAILS] if billed else [])]
    rows = rows.assign(cell=rows.index)
    repeated = rows.duplicated([*identity, "volume"]).to_numpy()
    rows, repeats = rows[~repeated], rows.index[repeated]
    clashing = rows.index[rows.duplicated(identity)]
    rows = rows[~rows.index.isin(clashing)]
    cells = rows.groupby(level=0)
    merged = cells[rows.columns.intersection(["volume", *DETAILS]).tolist()].max()
    merged["volume"] = cells.volume.sum(min_count=1)
    # Registers read on one day are meters side by side; on two days, the same meter.
    days = rows.get("reading_day", rows.cell * 0).fillna(0)
    latest = rows[days == days.groupby(level=0).transform("max")]
    for register in rows.columns.intersection(["register", "previous_register"]):
        merged[register] = latest[register].groupby(level=0).sum(min_count=1)
    if "period_days" in rows:
        merged["period_days"] = days.groupby(level=0).max() - (days - rows.period_days).groupby(level=0).min()
    return merged, repeats, clashing


def tables_of_records(records: MonthlyRecords, billed: bool) -> Tables:
    if not records.names:
        return {}
    names, months = pd.Index(records.names), months_of(records.first_year, records.volumes.shape[1])
    facts = {"group": records.groups, "district": records.districts or "", "size": records.sizes}
    facts |= {"unit": records.unit, "basis": "day" if records.daily_means else "month"}
    layers = {"volume": records.volumes.array} | {name: each.array for name, each in records.details.items()}
    if not billed:
        layers["listed"] = np.where(
            (records.spans[:, :1] <= months) & (months <= records.spans[:, 1:]), 1, np.nan
        )
    tables = {name: pd.DataFrame(layer, names, months) for name, layer in layers.items()}
    return {"facts": pd.DataFrame(facts, names).astype(object).replace("", np.nan)} | tables


def records_of_tables(tables: Tables) -> MonthlyRecords:
    layers = {name: table for name, table in tables.items() if name != "facts" and not table.empty}
    figured = [layers[name].dropna(how="all").index for name in ("volume", "register") if name in layers]
    if not figured or (names := figured[0].union(figured[-1], sort=False)).empty:
        return MonthlyRecords()
    every = np.concatenate([table.columns for table in layers.values()]).astype(int)
    months = _months_for(len(names), every.min(), every.max())
    laid = {
        name: table.reindex(index=names, columns=months).to_numpy(float) for name, table in layers.items()
    }
    listed = np.any([np.isfinite(layer) for layer in laid.values()], axis=0)
    facts = tables["facts"].reindex(index=names, columns=FACTS).astype(object)
    return MonthlyRecords(
        names=names.tolist(),
        groups=facts["group"].fillna("").tolist(),
        districts=facts["district"].fillna("").tolist() if facts["district"].notna().any() else (),
        sizes=facts["size"].to_numpy(float),
        spans=months.to_numpy()[np.column_stack([listed.argmax(axis=1), last_present(listed)[:, -1]])],
        first_year=1970 + months[0] // 12,
        volumes=Packed.of(laid.get("volume", np.full(listed.shape, np.nan))),
        details={
            name: Packed.of(laid[name]) for name in DETAILS if name in laid and np.isfinite(laid[name]).any()
        },
        unit=next(iter(facts["unit"].dropna()), ""),
        daily_means=(facts["basis"] == "day").all(),
    )
