"""From entries as a file has them to one sound row for each site and year."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, problem, refusal
from wcdesk.model.studies.monthly import SITE_STEP, Records, Sheet
from wcdesk.model.value import Floats, Ints

MAX_YEARS = 60
MAX_NAMED = 10


@dataclass(frozen=True)
class Entries:
    """One for each row of the file, which may hold one month or many."""

    names: np.ndarray
    months: Ints
    """Counted from January of year zero."""
    values: Floats
    groups: np.ndarray | None = None
    sizes: Floats | None = None


def _naming(code: str, message: str, places: Sequence[str], count: int) -> list[Problem]:
    listed = ", ".join(places[:MAX_NAMED]) + (", …" if count > MAX_NAMED else "")
    return [problem(code, message, count=f"{count:,}", places=listed)] if count else []


def records_of(entries: Entries, problems: list[Problem]) -> Records:
    sites, names = pd.factorize(entries.names)
    keys = (sites[:, None] * SITE_STEP * 12 + entries.months).ravel()
    values = entries.values.ravel()
    if not (values >= 0).any():
        raise refusal("monthly-empty", N_("No site has a month with usage above zero. Check the file."))
    if (last := entries.months.max() // 12) - (first := entries.months.min() // 12) >= MAX_YEARS:
        message = N_("The years run from {first} to {last}, over the limit of 60. Look for a mistyped year.")
        raise refusal("monthly-too-long", message, first=first, last=last)

    def report(code: str, message: str, cells: Ints) -> list[Problem]:
        months = [(key // 12 // SITE_STEP, key // 12 % SITE_STEP, key % 12 + 1) for key in cells[:MAX_NAMED]]
        return _naming(
            code, message, [f"{names[s]} {year}-{month:02}" for s, year, month in months], len(cells)
        )

    negative = N_("Negative values were treated as missing ({count} in all): {places}")
    problems = [*problems, *report("monthly-negative", negative, keys[values < 0])]
    given = pd.Series(values, keys)[values >= 0].groupby(level=0).agg(["min", "max", "size"])
    cells, clash = given.index.to_numpy(), (given["min"] != given["max"]).to_numpy()
    message = N_("Duplicate months with different values were treated as missing ({count} in all): {places}")
    problems += report("monthly-duplicate", message, cells[clash])
    message = N_("Duplicate months with the same value were counted once ({count} in all): {places}")
    problems += report("monthly-repeated", message, cells[~clash & (given["size"] > 1).to_numpy()])

    rows = np.unique(keys // 12)
    sheet = np.full((len(rows), 12), np.nan)
    sheet[np.searchsorted(rows, cells[~clash] // 12), cells[~clash] % 12] = given["min"].to_numpy()[~clash]
    kept = np.isin(np.arange(len(names)), cells[~clash] // 12 // SITE_STEP)
    message = N_("Sites with no usable data were left out ({count} in all): {places}")
    problems += _naming("monthly-no-data", message, list(names[~kept]), int((~kept).sum()))

    facts = pd.DataFrame({"group": entries.groups, "size": entries.sizes}, index=range(len(sites)))
    facts = facts.mask(facts == "").groupby(sites).last()[kept]
    wanted, renumbered = kept[rows // SITE_STEP], (kept.cumsum() - 1)[rows // SITE_STEP]
    return Records(
        names=names[kept].tolist(),
        groups=facts["group"].fillna("").tolist(),
        sizes=facts["size"].to_numpy(float, na_value=np.nan),
        sheet=Sheet(keys=(renumbered * SITE_STEP + rows % SITE_STEP)[wanted], values=sheet[wanted]),
        problems=problems,
    )
