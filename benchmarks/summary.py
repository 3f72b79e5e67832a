"""The time that the monthly summary takes; or the outlook's error and the verdict on the sewers.

    python -m benchmarks.summary [--accuracy | FILE.csv ...]

Each file has a date column, `flow_*` columns in m3/d, and perhaps `rain_mm`.
"""

import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import command, show
from training import operation, sewer, town
from training.draws import YEAR, Draws
from training.plants import simulate_plant
from training.weather import simulate_weather
from wcdesk.analysis.return_flow.balance.extraneous import extraneous, rain_parts
from wcdesk.analysis.return_flow.balance.ledger import Ledger, ledger_of, screened
from wcdesk.analysis.return_flow.balance.outlook import VolumeOutlook
from wcdesk.analysis.return_flow.simulation import simulate
from wcdesk.analysis.work import Work
from wcdesk.model.node import Node
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.results import Results
from wcdesk.model.series import DailySeries, after
from wcdesk.model.value import Floats
from wcdesk.storage.project.project_file import save

MONTHS_BACK = (13, 17, 21)
MIN_HISTORY_MONTHS = 12


def project_of(table: pd.DataFrame) -> Project:
    roles = {
        name: "rain" if name == "rain_mm" else "discharge" for name in table.filter(regex="^flow_|^rain_mm")
    }
    start = table.index[0].date()
    return Project(
        nodes=[
            Node(id=name, name=name, role=role, raw=DailySeries(start=start, values=table[name]))
            for name, role in roles.items()
        ]
    )


def ledger(table: pd.DataFrame, screen: bool = True) -> Ledger:
    project = project_of(table)
    return ledger_of(project, screened(project, Work()) if screen else {})


def scores(table: pd.DataFrame, past: Ledger) -> Iterator[dict[str, float]]:
    """Of the twelve months after the ledger's, for each plant and then for their sum."""
    outlook, means = VolumeOutlook(past), table.resample("MS").mean()
    true = means.mul(means.index.days_in_month, axis=0)
    ahead = pd.date_range(outlook.period.first, periods=12, freq="MS")
    groups = [[plant] for plant in past.plants] + ([past.plants] if len(past.plants) > 1 else [])
    for flows in groups:
        volumes = true[[flow.node.name for flow in flows]].sum(axis=1, skipna=False)
        actual, last_year = volumes.reindex(ahead), volumes.shift(12).reindex(ahead)
        expected, lower, upper = np.transpose(outlook.by_month(flows)[:12])
        if (actual - last_year).count() >= 9:
            yield {
                "county": len(flows) > 1,
                "ratio": np.log((expected - actual).abs().mean() / (last_year - actual).abs().mean()),
                "covered": actual.between(lower, upper)[actual.notna()].mean(),
                "bias": (expected - actual).sum() / actual.sum(),
            }


def outlook_error(name: str, tables: Iterable[pd.DataFrame], months_back: Iterable[int]) -> None:
    rows = []
    for table in tables:
        months = table.resample("MS").size().index
        for back in months_back:
            if len(months) - back >= MIN_HISTORY_MONTHS:
                rows += scores(table, ledger(table[table.index < months[-back]]))
    for county, found in pd.DataFrame(rows).groupby("county"):
        ratio, covered, bias = np.exp(found.ratio.mean()), found.covered.mean(), found.bias.mean()
        figures = f"{ratio:.2f} x last year's error, 80% range covers {covered:.2f}, bias {bias:+.1%}"
        show(f"{name}: {len(found)} {'sums of plants' if county else 'plant-years'}", figures)


def as_table(flow: Floats, rain: Floats) -> pd.DataFrame:
    return pd.DataFrame({"flow_": flow, "rain_mm": rain}, pd.date_range(date(2019, 1, 1), periods=len(flow)))


def simulated_tables(seeds: Iterable[int]) -> Iterator[pd.DataFrame]:
    for seed in seeds:
        plant = simulate_plant(np.random.default_rng(seed), 1461)
        yield as_table(plant.flow[:1461], plant.rain[:1461])


class SteadyDraws(Draws):
    """For sewers whose state does not drift."""

    def red_noise(self, half_life: float) -> Floats:
        return np.zeros(self.days)


def steady_plant(seed: int, years: int, last_year_rain: float = 1) -> tuple[Floats, Floats, Floats]:
    """Dry-weather flow, rain-derived flow and a gauge some way off, after a year of spin-up."""
    draws = Draws(np.random.default_rng(seed), 365 * (years + 1))
    weather, none = simulate_weather(draws, draws.day % YEAR), np.zeros(draws.days)
    factor = np.where(draws.day < 365 * years, 1, last_year_rain)
    weather = replace(weather, rain=weather.rain * factor, gauge=weather.gauge * factor)
    dry = town.dry_weather_flow(draws, draws.day % YEAR, draws.day % 7, none, none)
    wet = sewer.wet_weather_flow(SteadyDraws(draws.generator, draws.days), weather)
    scale = 1000 * operation.daily_noise(draws, village=False)
    return (scale * dry)[365:], (scale * wet)[365:], weather.gauge[365:]


def county_plant(seed: int, years: int, last_year_rain: float = 1) -> tuple[Floats, Floats, Floats]:
    """Of the example county. A wet year is the wettest of several counties' last years."""
    counties = [simulate(4, 365 * years, 100 * seed + turn) for turn in range(8 if last_year_rain > 1 else 1)]
    county = max(counties, key=lambda each: each.rain[-365:].sum() / each.rain[:-365].sum())
    return county.truth[seed % 4].dry_flow, county.truth[seed % 4].rain_flow, county.rain


def verdicts(seeds: range, years: int = 4) -> None:
    """Each plant has two years or more as it was, before whatever happens to it."""
    cases = {
        "no change": (0, 1.0),
        "a wet last year": (0, 1.5),
        "30% more for a year": (1, 1.0),
        "30% more for two years": (2, 1.0),
    }
    for plant in (county_plant, steady_plant):
        errors = []
        for name, (worse_years, rain_factor) in cases.items():
            trends: Counter[str] = Counter()
            for seed in seeds:
                dry, wet, rain = plant(seed, years, rain_factor)
                wet = wet * np.where(np.arange(len(wet)) < 365 * (years - worse_years), 1, 1.3)
                past = ledger(as_table(dry + wet, rain), screen=False)
                trends[extraneous(past, past.plants[0]).trend] += 1
                if name == "no change":
                    errors.append(
                        100 * (rain_parts(past, past.plants[0]).sum() - wet.sum()) / (dry + wet).sum()
                    )
            show(f"{plant.__name__}, {name}", f"of {len(seeds)}: {dict(trends.most_common())}")
        figures = np.round([np.mean(errors), np.mean(np.abs(errors))], 1)
        show(f"{plant.__name__}, rain share's error in points: mean, mean size", str(figures))


def speed(plants: int, days: int) -> None:
    """With the screening current, as after a weekly run."""
    project = simulate(plants, days, start=after(date(2026, 6, 30), 1 - days)).project()
    with tempfile.TemporaryDirectory() as folder:
        file = ProjectFile(project=project, results=Results(nodes=screened(project, Work())))
        save(file, path := Path(folder, "county.json"))
        command(f"wcdesk summary, {plants} plants, {days:,} days", "summary", path, "--out", folder)


if __name__ == "__main__":
    if sys.argv[1:] == ["--accuracy"]:
        outlook_error("simulated", simulated_tables(range(1000, 1060)), (12,))
        verdicts(range(1000, 1060))
    elif files := sys.argv[1:]:
        read = [pd.read_csv(file, index_col=0, parse_dates=True).asfreq("D") for file in files]
        outlook_error("files", read, MONTHS_BACK)
    else:
        for size in ((4, 1613), (40, 1613), (4, 16130)):
            speed(*size)
