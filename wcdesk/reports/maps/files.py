"""A map's figures as tables, and as a raster for a GIS."""

from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from wcdesk.analysis.maps import geography
from wcdesk.model.studies.maps import DEGREES, CrossValidation, KrigedMap, SumMetric
from wcdesk.model.value import Floats
from wcdesk.reports.maps.charts import chance_above

NO_DATA = -9999


def estimate_table(
    xy: Floats, system: str, estimate: Floats, sd: Floats, day: date | None, method: str
) -> pd.DataFrame:
    table = pd.DataFrame({"x": xy[:, 0], "y": xy[:, 1], "estimate": estimate, "sd": sd})
    if system:
        table["lon"], table["lat"] = geography.transformed(xy.T, system, DEGREES).round(7)
    return table.assign(**({"date": day} if day else {}), method=method)


def grid_table(found: KrigedMap, limit: float | None = None) -> pd.DataFrame:
    grid, inside = found.grid, found.grid.inside
    xy, method = geography.cells_of(grid.x, grid.y)[inside], found.validation.method
    table = estimate_table(
        xy, found.stations.system, grid.estimate[inside], grid.sd[inside], found.day, method
    )
    return with_chance(table, limit)


def with_chance(table: pd.DataFrame, limit: float | None) -> pd.DataFrame:
    if limit is None:
        return table
    return table.assign(
        chance=(chance_above(table.estimate.to_numpy(), table.sd.to_numpy(), limit) / 100).round(4)
    )


def write_ascii_grid(found: KrigedMap, values: Floats, path: Path) -> None:
    """Esri's ASCII grid, with a `.prj` beside it if the coordinate system is known."""
    from pyproj import CRS

    x, y = found.grid.x, found.grid.y
    step = (x[-1] - x[0]) / (len(x) - 1)
    header = {"ncols": len(x), "nrows": len(y), "xllcorner": x[0] - step / 2, "yllcorner": y[0] - step / 2}
    header |= {"cellsize": step, "NODATA_value": NO_DATA}
    cells = np.where(found.grid.inside, values, NO_DATA)[::-1]
    np.savetxt(path, cells, "%.7g", header="\n".join(f"{k} {v}" for k, v in header.items()), comments="")
    if system := found.stations.system:
        path.with_suffix(".prj").write_text(CRS(system).to_wkt("WKT1_ESRI"), encoding="ascii")


def score_table(compared: CrossValidation) -> pd.DataFrame:
    rows = []
    for found in compared.validations:
        model = found.variogram
        space = model.space if isinstance(model, SumMetric) else model
        row = {"method": found.method, "date": found.day, "rmse": found.rmse, "stations": found.stations}
        row |= {"nugget": model.nugget, "sill": space.sill, "range": space.range}
        if isinstance(model, SumMetric):
            row |= {"time_sill": model.time.sill, "time_range": model.time.range}
            row |= {"joint_sill": model.joint.sill, "joint_range": model.joint.range}
            row |= {"metres_per_day": model.metres_per_day}
        rows.append({**row, **found.tuning, "coverage95": found.coverage})
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=["method", "date", "rmse"])
