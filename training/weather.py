"""Daily weather in four kinds of climate, and what a gauge some way off makes of it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from training.draws import Draws
from wcdesk.analysis.stats.smoothing import YEAR
from wcdesk.model.value import Floats

CLIMATES = {"monsoon": 0.3, "mediterranean": 0.27, "temperate": 0.33, "subtropical": 0.1}


@dataclass(frozen=True)
class Weather:
    climate: str
    summer: Floats
    """1 at midsummer and -1 at midwinter."""
    temperature: Floats
    rain: Floats
    """On the catchment, in mm, over the plant's day."""
    gauge: Floats


def _hump(day_of_year: Floats, peak: float, width: float) -> Floats:
    apart = (day_of_year - peak + YEAR / 2) % YEAR - YEAR / 2
    return np.exp(-0.5 * (apart / width) ** 2)


def _seasons(draws: Draws, climate: str, day_of_year: Floats) -> tuple[Floats, Floats]:
    """By day, the chance of rain and the mean depth of a wet day."""
    if climate == "monsoon":
        # The changma of late June and July, and a second wet spell at the end of summer.
        wet = _hump(day_of_year, 192, draws.uniform(12, 22)) + 0.75 * _hump(day_of_year, 238, 18)
        depth = draws.uniform(2.5, 6) + draws.uniform(7, 16) * _hump(day_of_year, 205, 65) + 5 * wet
        return draws.uniform(0.18, 0.28) + draws.uniform(0.2, 0.35) * wet, depth
    if climate == "mediterranean":
        wet = _hump(day_of_year, draws.uniform(0, 35), draws.uniform(45, 75))
        chance = draws.log_uniform(0.005, 0.1) + draws.uniform(0.25, 0.55) * wet
        return chance, draws.uniform(6, 14) * (0.4 + 0.6 * wet)
    if climate == "subtropical":
        wet = _hump(day_of_year, 215, 50)
        return draws.uniform(0.18, 0.3) + draws.uniform(0.15, 0.35) * wet, draws.uniform(8, 14) + 3 * wet
    wave = np.cos(2 * np.pi * day_of_year / YEAR + draws.uniform(0, 2 * np.pi))
    chance = draws.uniform(0.27, 0.52) + draws.uniform(0, 0.09) * wave
    return chance, draws.log_uniform(3.5, 12) * (1 + draws.uniform(-0.25, 0.25) * wave)


def _straddled(draws: Draws, rain: Floats) -> Floats:
    """The gauge's day and the plant's day seldom end at the same hour."""
    if draws.chance(0.45):
        return rain
    share = np.clip(draws.uniform(0.1, 0.8) + draws.uniform(0.1, 0.35) * draws.white_noise(), 0, 1)
    return rain * (1 - share) + np.roll(rain * share, 1 if draws.chance(0.7) else -1)


def simulate_weather(draws: Draws, day_of_year: Floats) -> Weather:
    """A latent Gaussian storminess gives both whether it rains and how much, with Weibull depths."""
    climate = str(draws.generator.choice(list(CLIMATES), p=list(CLIMATES.values())))
    chance, depth = _seasons(draws, climate, day_of_year + draws.uniform(3, 12) * draws.red_noise(200))
    stormy_weeks = climate == "mediterranean"
    regime, years = draws.uniform(0.04, 0.22) if stormy_weeks else draws.uniform(0, 0.06), 0.01
    fronts = draws.red_noise(draws.uniform(0.5, 1) if stormy_weeks else draws.uniform(0.25, 0.7))
    storminess = np.sqrt(1 - regime - years) * fronts + np.sqrt(years) * draws.red_noise(100)
    storminess += np.sqrt(regime) * draws.red_noise(draws.log_uniform(3, 12))
    power = draws.uniform(1, 1.45)
    depth = depth * np.exp(0.4 * draws.white_noise() - 0.08)

    def depths(latent: Floats) -> Floats:
        return depth * np.maximum(-np.log(ndtr(-latent) / chance), 0) ** power / (0.5 + 0.5 * power)

    distance = draws.log_uniform(0.06, 0.55)
    rain = depths(storminess)
    gauge = depths(np.sqrt(1 - distance**2) * storminess + distance * draws.white_noise())
    if climate in ("monsoon", "subtropical"):
        typhoon = (
            draws.days_with(0.015 * _hump(day_of_year, 240, 28)) * 90 * np.exp(0.5 * draws.white_noise())
        )
        rain += typhoon + 0.3 * np.roll(typhoon, 1)
        gauge += (typhoon + 0.3 * np.roll(typhoon, 1)) * np.exp(distance * draws.white_noise())
    summer = np.cos(2 * np.pi * (day_of_year - 205) / YEAR)
    mean = draws.uniform(9, 19) if climate in ("monsoon", "temperate") else 25
    temperature = mean + 12 * summer + 4 * draws.red_noise(2.5)
    return Weather(climate, summer, temperature, _straddled(draws, rain), gauge.round(1))
