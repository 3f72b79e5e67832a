"""Completing simulated sites. With a site-by-month file: the error on months hidden from it instead."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import command, show
from wcdesk.analysis.monthly.completion import complete
from wcdesk.analysis.monthly.records import known_months
from wcdesk.analysis.work import Work
from wcdesk.model.packed import Packed
from wcdesk.model.project import Project
from wcdesk.model.studies.monthly import METHOD_NAMES
from wcdesk.storage.importing.records.arrival import import_files

HIDDEN = {"March, June and September": [2, 5, 8], "October to December": [9, 10, 11]}


def write_sites(path: Path, sites: int, years: int) -> Path:
    """Sites with their own seasons and drift, and a fifth of the months missing."""
    random, months = np.random.default_rng(0), np.arange(12 * years)
    sizes, groups = np.exp(random.normal(5, 1, sites)), random.integers(5, size=sites)
    seasons = random.normal(0.2, 0.1, (sites, 1)) * np.cos((months - groups[:, None]) * np.pi / 6)
    steps, noise = random.normal(size=(2, *seasons.shape)) * np.exp(random.normal(-3, 0.5, (sites, 1)))
    usage = sizes[:, None] * np.exp(random.normal(2, 0.5, (sites, 1)) + seasons + steps.cumsum(1) / 2 + noise)
    usage[random.random(usage.shape) < 0.2] = np.nan
    table = pd.DataFrame(usage.reshape(-1, 12).round(), columns=[f"m{month:02}" for month in range(1, 13)])
    facts = {"id": np.arange(sites), "group": groups, "size": sizes.round()}
    table = table.assign(**{name: values.repeat(years) for name, values in facts.items()})
    table.assign(year=np.tile(2015 + np.arange(years), sites)).to_csv(path, index=False)
    return path


def print_errors(path: Path) -> None:
    """Hides months of every fifth site's last year."""
    records = import_files(Project(), [path], expected="monthly").project.monthly.sites
    rows = np.flatnonzero((records.volumes.array[:, -12:] > 0).all(axis=1))[::5]
    for name, months in HIDDEN.items():
        values, cells = records.volumes.array, np.ix_(rows, np.array(months) - 12)
        actual, values[cells] = values[cells], np.nan
        holed = records.but(volumes=Packed.of(values))
        for method in METHOD_NAMES:
            result = complete(holed, known_months(holed, outlook=False), method, Work())
            lower, upper = result.lower[cells], result.upper[cells]
            error = np.median(np.abs(result.volumes[cells] / actual - 1))
            covered = np.mean((lower <= actual) & (actual <= upper))
            show(f"{name}, {method}", f"median error {error:.1%}, 95% range covers {covered:.1%}")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        for sites, years in ((2500, 4), (1000, 10), (25_000, 4), (10_000, 10)):
            file = write_sites(Path(name) / "sites.csv", sites, years)
            command(f"monthly: {sites:,} sites, {years} years", "monthly", file, "--out", Path(name) / "out")


if __name__ == "__main__":
    print_errors(Path(sys.argv[1])) if sys.argv[1:] else main()
