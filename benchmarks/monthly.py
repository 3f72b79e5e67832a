"""Times simulated sites and ledgers. With a site-by-month file, measures the errors on it instead."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import command, show
from wcdesk.analysis.monthly.bills import periods_of_bills
from wcdesk.analysis.monthly.completion import complete
from wcdesk.analysis.monthly.records import periods_of_months
from wcdesk.analysis.work import Work
from wcdesk.model.packed import Packed
from wcdesk.model.project import Project
from wcdesk.model.studies.monthly import METHOD_NAMES, MonthlyRecords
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


def ledger(customers: int, years: int, two_monthly: float = 0.7) -> pd.DataFrame:
    """Bills from January 2021. That share of customers is two-monthly, and 1% of bills are lost."""
    random, months = np.random.default_rng(0), pd.period_range("2020-11", periods=12 * years + 2, freq="M")
    uses = random.choice(["가정용", "일반용", "욕탕용", "공업용"], customers, p=[0.8, 0.17, 0.01, 0.02])
    levels = np.exp(random.normal(np.where(uses == "가정용", 2.7, 4), 0.6))[:, None]
    steps, noise = random.normal(0, 0.08, (2, customers, len(months)))
    usage = levels * np.exp(
        steps.cumsum(1) / 3 + noise - 0.15 * np.cos(np.pi * (months.month.to_numpy() - 1) / 6)
    )
    registers = (random.uniform(0, 5000, (customers, 1)) + usage.cumsum(1)).astype(int)
    cycles = np.where(random.random(customers) < two_monthly, 2, 1)
    billed = (np.arange(customers)[:, None] + np.arange(len(months))) % cycles[:, None] == 0
    who, when = np.nonzero(billed & (random.random(billed.shape) > 0.01) & (months.year > 2020))
    now, before = registers[who, when], registers[who, when - cycles[who]]
    columns = {
        "수용가번호": np.array([f"21-{number:06}" for number in range(customers)], object)[who],
        "고지년월": months.strftime("%Y-%m").to_numpy()[when],
        "업종": uses[who],
        "읍면동": np.array(["가람읍", "남산면", "동면", "서촌면", "북면"])[who % 5],
        "구경": np.where(uses == "가정용", 15, 25)[who],
        "전월지침": before,
        "당월지침": now,
        "사용량(㎥)": now - before,
        "요금(원)": (now - before) * 850,
    }
    return pd.DataFrame(columns).iloc[np.argsort(when, kind="stable")]


def print_errors(records: MonthlyRecords) -> None:
    """Hides months of every fifth site's last year."""
    rows = np.flatnonzero((records.volumes.array[:, -12:] > 0).all(axis=1))[::5]
    for name, months in HIDDEN.items():
        values, cells = records.volumes.array, np.ix_(rows, np.array(months) - 12)
        actual, values[cells] = values[cells], np.nan
        holed = records.but(volumes=Packed.of(values))
        for method in METHOD_NAMES:
            result = complete(holed, periods_of_months(holed, outlook=False), method, Work())
            lower, upper = result.lower[cells], result.upper[cells]
            error = np.median(np.abs(result.volumes[cells] / actual - 1))
            covered = np.mean((lower <= actual) & (actual <= upper))
            show(f"{name}, {method}", f"median error {error:.1%}, 95% range covers {covered:.1%}")


def print_spreading(records: MonthlyRecords) -> None:
    """Merges the months of sites that have them all into staggered bills, and spreads those again."""
    truth = records.volumes.array
    truth[~(truth > 0).all(axis=1)] = np.nan
    for cycle in (2, 3):
        bills = pd.DataFrame(truth.T).rolling(cycle).sum().to_numpy(copy=True).T
        bills[(np.arange(len(truth))[:, None] + np.arange(truth.shape[1])) % cycle > 0] = np.nan
        billed = records.but(volumes=Packed.of(bills))
        result = complete(billed, periods_of_bills(billed, outlook=False, lag=0), "history", Work())
        cells, years = result.lower < result.upper, truth.reshape(len(truth), -1, 12).sum(axis=2)[:, 1:]
        inside = ((result.lower <= truth) & (truth <= result.upper))[cells].mean()
        year, lower, upper = result.years[:, :, 1:]
        figures = [
            f"month {np.median(np.abs(result.volumes / truth - 1)[cells]):.1%} (range covers {inside:.1%})",
            f"year {np.median(np.abs(year / years - 1)[lower < upper]):.1%}",
            f"(range covers {((lower <= years) & (years <= upper))[lower < upper].mean():.1%})",
            f"total month {np.nanmean(np.abs(result.totals[0].months[0] / np.nansum(truth, 0) - 1)):.1%}",
            f"total year {np.abs(result.totals[0].years[0, 1:] / np.nansum(years, 0) - 1).max():.1%}",
        ]
        show(f"Bills every {cycle} months", ", ".join(figures))


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        file, out = Path(name) / "records.csv", Path(name) / "out"
        for sites, years in ((2500, 4), (25_000, 4), (10_000, 10)):
            write_sites(file, sites, years)
            command(f"monthly: {sites:,} sites, {years} years", "monthly", file, "--out", out)
        for share in (0, 1):
            ledger(30_000, 5, two_monthly=share).to_csv(file, index=False)
            command(f"monthly: 30,000 customers, 5 years, every {share + 1}", "monthly", file, "--out", out)


if __name__ == "__main__":
    if sys.argv[1:]:
        given = import_files(Project(), [Path(sys.argv[1])], expected="monthly").project.monthly.sites
        print_errors(given)
        print_spreading(given)
    else:
        main()
