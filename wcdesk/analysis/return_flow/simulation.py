"""A simulated county whose truth is known: lags, return ratio, rain share and planted faults."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from wcdesk.analysis.calendar import holiday_names
from wcdesk.model.node import Node, Role
from wcdesk.model.project import Project
from wcdesk.model.series import DailySeries, after
from wcdesk.model.settings import Settings
from wcdesk.model.value import Floats

START = date(2020, 1, 1)
DAYS = 1613
SUPPLY_FLOWS = (9000, 8000, 7000)
# The plants repeat these four: which supply, its lag in days, dry-weather flow, and response to rain.
PLANTS = ((0, 1, 6500, 0.7), (1, 3, 2400, 1.3), (2, 2, 5200, 0.9), (1, 7, 2000, 0.5))
WEEK = np.array([0.02, 0.015, 0.01, 0.01, 0.005, -0.02, -0.04])


@dataclass(frozen=True)
class Planted:
    """The truth about one plant."""

    supply: int
    lag: int
    dry_flow: Floats
    rain_flow: Floats
    faults: tuple[date, ...]


@dataclass(frozen=True)
class County:
    """Records as a meter would report them, gaps and faults included."""

    supplies: list[Floats]
    discharges: list[Floats]
    rain: Floats
    temperature: Floats
    truth: list[Planted]
    start: date

    def project(self) -> Project:
        """With plain names and ids such as `discharge1`, for tests and benchmarks."""
        records: dict[Role, list[Floats]] = {
            "supply": self.supplies,
            "discharge": self.discharges,
            "rain": [self.rain],
            "temperature": [self.temperature],
        }
        nodes = (
            Node(
                id=f"{role}{number}",
                name=f"{role} {number}",
                role=role,
                raw=DailySeries(start=self.start, values=values),
            )
            for role, own in records.items()
            for number, values in enumerate(own, 1)
        )
        return Project(name="Simulated county", simulated=True, nodes=tuple(nodes))


def _lingering(values: Floats, kept: float) -> Floats:
    return np.convolve(values, kept ** np.arange(200))[: len(values)]


def _weather(season: Floats, random: np.random.Generator) -> tuple[Floats, Floats]:
    """Rain peaks in the monsoon, from late June to August."""
    monsoon = np.exp(-(((season - 205) / 38) ** 2))
    unsettled = _lingering(random.standard_normal(len(season)), 0.4)
    wet = unsettled > 0.75 - 0.85 * monsoon
    rain = wet * random.gamma(0.7, 11 + 27 * monsoon)
    temperature = 13.5 + 13 * np.cos(2 * np.pi * (season - 210) / 365)
    return rain.round(1), (temperature + _lingering(random.normal(0, 1.6, len(season)), 0.7)).round(1)


def _spoil(flow: Floats, kind: int, dry_days: np.ndarray, random: np.random.Generator) -> list[int]:
    """Plant two gaps and the faults of one kind; returns the faulty days."""
    first, second, short, long = (random.choice(part) for part in np.array_split(dry_days, 4))
    flow[short], flow[long : long + 4] = np.nan, np.nan
    match kind % 4:
        case 0:
            flow[first], flow[second] = flow[first] * 10, -flow[second]
            return [first, second]
        case 1:
            flow[first : first + 4] = 0
            return list(range(first, first + 4))
        case 2:
            flow[first + 1 : first + 7] = flow[first]
            return list(range(first + 1, first + 7))
    flow[second] *= 400
    return [second]


def simulate(plants: int = len(PLANTS), days: int = DAYS, seed: int = 0, start: date = START) -> County:
    random = np.random.default_rng(seed)
    dates = [after(start, day) for day in range(days)]
    season = np.array([day.timetuple().tm_yday for day in dates], dtype=float)
    holidays = holiday_names(Settings(), dates[0], dates[-1])
    rhythm = WEEK[[day.weekday() for day in dates]] - 0.05 * np.array([day in holidays for day in dates])
    rain, temperature = _weather(season, random)

    def noise(size: float, kept: float) -> Floats:
        return _lingering(random.normal(0, size, days), kept)

    demand = 1 + rhythm + 0.003 * (temperature - 13.5)
    supplies = [flow * (demand + noise(0.025, 0.6) + noise(0.003, 0.98)) for flow in SUPPLY_FLOWS]
    soaked = np.r_[0, _lingering(rain, 0.93)[:-1]]
    runoff = rain * (0.4 + np.minimum(soaked / 150, 1))
    runoff = np.tanh((0.7 * runoff + 0.3 * _lingering(runoff, 0.7)) / 55)
    dry_days = np.flatnonzero(_lingering(rain, 0.6)[: days - 30] < 0.5)
    discharges, truth = [], []
    for plant in range(plants):
        supply, lag, size, response = PLANTS[plant % len(PLANTS)]
        delivered = supplies[supply][np.maximum(np.arange(days) - lag, 0)] / SUPPLY_FLOWS[supply]
        arriving = 0.7 * delivered + 0.3 * np.r_[delivered[0], delivered[:-1]]
        dry_flow = size * (0.8 * arriving + 0.2 + rhythm + noise(0.012, 0.5) + noise(0.002, 0.97))
        rain_flow = size * response * runoff * random.lognormal(0, 0.15, days)
        flow = (dry_flow + rain_flow).round()
        faults = tuple(dates[day] for day in _spoil(flow, plant, dry_days[dry_days > 40], random))
        discharges.append(flow)
        truth.append(Planted(supply, lag, dry_flow, rain_flow, faults))
    supplies[0][days // 3 : days // 3 + 5] = np.nan
    return County([flow.round() for flow in supplies], discharges, rain, temperature, truth, start)
