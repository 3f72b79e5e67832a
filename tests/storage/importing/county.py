"""A made-up county and its weekly files, for the tests of what is held and withdrawn."""

import os

import numpy as np
import pandas as pd

from wcdesk.model.project import Project
from wcdesk.storage.importing.records.arrival import import_files

SIZES = {"동부": 24_000, "서부": 9000, "남부": 3100}
ROLES = dict.fromkeys(SIZES, "discharge") | {"비(mm)": "rain"}


def county(days=140, last="2024-10-06"):
    """Dry, with flows that stray about 4% from their size."""
    random = np.random.default_rng(5)
    flows = {name: (size * random.lognormal(0, 0.04, days)).round() for name, size in SIZES.items()}
    return pd.DataFrame(flows | {"비(mm)": 0.0}, pd.date_range(end=last, periods=days, name="일자"))


def write(path, table, age_days=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    table.to_csv(path, encoding="utf-8-sig")
    os.utime(path, (path.stat().st_mtime - 86_400 * age_days,) * 2)
    return path


def begun(folder, table):
    return import_files(
        Project(), [write(folder / "자료.csv", table, 30)], {n: ROLES[n] for n in table}
    ).project


def shown(project):
    """Every value that counts, by point and day."""
    columns = {n.name: pd.Series(n.series.values, pd.DatetimeIndex(n.series.days)) for n in project.nodes}
    return {name: column.dropna().to_dict() for name, column in columns.items()}


def values_of(table):
    return {name: column.dropna().to_dict() for name, column in table.items()}
