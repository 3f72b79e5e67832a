"""Format 1 kept a row for each site and year, in the file's unit, and the result in the project."""

from typing import Any

import numpy as np

from wcdesk.model.packed import Packed
from wcdesk.model.studies.monthly import days_in, months_of
from wcdesk.model.value import Floats

SITE_STEP = 10_000
"""A row's key was its site's place times this, plus its year."""


def into_matrices(document: dict[str, Any]) -> None:
    if (old := document["project"].pop("monthly")) is None:
        return
    records, result, count = old["records"], old["result"], len(old["records"]["names"])
    study = document["project"]["monthly"] = {key: old[key] for key in ("method", "outlook", "plants")}
    if not count:
        return
    units = {"daily_means": old["daily_means"], "unit": "" if old["source"] and old["volume"] == 1 else "㎥"}
    if old["source"]:
        sheet = _Sheet(records["sheet"], old)
        listed = ~np.isnan(sheet.laid(np.ones(sheet.values.shape)))
        ends = [listed.argmax(axis=1), -1 - listed[:, ::-1].argmax(axis=1)]
        study["sites"] = {key: records[key] for key in ("names", "groups", "sizes")} | units
        study["sites"] |= {
            "spans": sheet.months[np.column_stack(ends)],
            "first_year": sheet.first_year,
            "volumes": Packed.of(sheet.volumes(sheet.values)).model_dump(),
        }
    if result:
        problems = [*records["problems"], *result["problems"]]
        completion = {"names": records["names"], "problems": problems} | units | _completion(result, old)
        document["results"]["monthly"] = {"sites" if old["source"] else "points": completion}


class _Sheet:
    def __init__(self, sheet: dict[str, Any], study: dict[str, Any]) -> None:
        self.values = np.array(sheet["values"], float).reshape(-1, 12)
        keys = np.array(sheet["keys"], int).reshape(len(self.values), -1)[:, 0]
        self._sites, years = np.divmod(keys, SITE_STEP)
        self.first_year, self._years = int(years.min()), years - years.min()
        self._shape = len(study["records"]["names"]), self._years.max() + 1
        self.months = months_of(self.first_year, 12 * self._shape[1])
        self._factors = study["volume"] * (days_in(self.months) if study["daily_means"] else 1)

    def laid(self, rows: Floats) -> Floats:
        matrix = np.full((*self._shape, rows.shape[1]), np.nan)
        matrix[self._sites, self._years] = rows
        return matrix.reshape(len(matrix), -1)

    def volumes(self, rows: Floats) -> Floats:
        return self.laid(rows) * self._factors

    def scattered(self, cells: Floats, values: Floats, over: Floats) -> Floats:
        rows = over.copy()
        rows.put(cells.astype(int), values, mode="clip")
        return rows


def _rows(saved: Any, width: int) -> Floats:
    return np.resize(np.array(saved, float), (len(saved), width))


def _completion(result: dict[str, Any], study: dict[str, Any]) -> dict[str, Any]:
    """It names no inputs, so it is shown as out of date until it is run again."""
    sheet = _Sheet(result["sheet"], study)
    cells, lower, upper = _rows(result["ranges"], 3).T
    odd, suggested = _rows(result["doubts"], 2).T
    suggested = sheet.volumes(sheet.scattered(odd, suggested, np.full(sheet.values.shape, np.nan)))
    totals = np.resize(np.array(result["totals"], float), (len(sheet.values), 3)) * study["volume"]
    return {
        "first_year": sheet.first_year,
        "volumes": sheet.volumes(sheet.values),
        "lower": sheet.volumes(sheet.scattered(cells, lower, sheet.values)),
        "upper": sheet.volumes(sheet.scattered(cells, upper, sheet.values)),
        "estimated": sheet.laid(sheet.scattered(cells, np.ones(1), np.zeros(sheet.values.shape))) == 1,
        "years": [sheet.laid(totals[:, [figure]]) for figure in range(3)],
        "outliers": np.column_stack([*np.nonzero(suggested > 0), suggested[suggested > 0]]),
    }
