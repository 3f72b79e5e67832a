"""The water that people use: weekdays, holidays, seasons and drift."""

import numpy as np

from training.draws import Draws
from training.weather import Weather
from wcdesk.analysis.stats.smoothing import YEAR, linear_reservoir
from wcdesk.model.value import Floats, Ints

SEOLLAL, CHUSEOK = 36, 266
"""Their mean days of the year. Following the moon, they move by up to 15 days either way."""


def simulate_holidays(
    draws: Draws, day_of_year: Floats, weekday: Ints, korean: bool
) -> tuple[Floats, Floats]:
    """All holidays, and the long festivals among them."""
    dates = draws.generator.integers(365, size=draws.generator.integers(7, 13))
    holiday, festival = np.isin(day_of_year.astype(int), dates), np.zeros(draws.days, bool)
    if not korean:
        # Elsewhere many holidays are moved to a Monday.
        for day in np.flatnonzero(np.isin(day_of_year.astype(int), dates[:4])):
            holiday[day], holiday[max(day - weekday[day], 0)] = False, True
    for middle in (SEOLLAL, CHUSEOK) if korean else (359,) * draws.chance(0.5):
        for day in np.flatnonzero(day_of_year.astype(int) == middle):
            moved = int(draws.generator.integers(-15, 16))
            first = max(int(day) + (moved if korean else 0), 0)
            festival[first : first + (draws.generator.choice([3, 3, 4, 4, 5]) if korean else 2)] = True
    return (holiday | festival).astype(float), festival.astype(float)


def _calendar_effect(draws: Draws, weekday: Ints, holiday: Floats, festival: Floats) -> Floats:
    strength = draws.log_uniform(0.004, 0.06) if draws.chance(0.88) else draws.log_uniform(0.05, 0.35)
    weekend = draws.uniform(-1.6, 0.9)
    profile = draws.uniform(0.15, 0.7) * draws.generator.standard_normal(7)
    profile[5:] += weekend * np.array([draws.uniform(0.4, 1), 1])
    effect = profile[weekday] * (1 + draws.uniform(0, 0.4) * draws.red_noise(draws.log_uniform(30, 300)))
    if draws.chance(0.35):
        other = draws.generator.standard_normal(7)[weekday]
        effect += draws.uniform(0.2, 0.8) * other * draws.red_noise(draws.log_uniform(20, 250))
    day_off = strength * weekend * draws.uniform(0.3, 1.4) * (weekday < 5) + draws.normal(0.015) - 0.008
    # Cities empty at the festivals, and villages fill.
    homecoming = festival * draws.normal(draws.log_uniform(0.02, 0.2))
    holidays = (holiday * day_off + homecoming) * (1 + 0.4 * draws.white_noise())
    return strength * effect + holidays + draws.uniform(-0.1, 0.4) * np.roll(holidays, 1)


def _season(draws: Draws, day_of_year: Floats) -> Floats:
    angle, strength = 2 * np.pi * day_of_year / YEAR, draws.log_uniform(0.008, 0.12)
    effect = np.zeros(draws.days)
    for harmonic in (1, 2, 3):
        effect += draws.normal(strength / harmonic**1.3) * np.cos(harmonic * angle + draws.uniform(0, 7))
    # Terms, harvests and the turn of the year come back on the same dates.
    for _period in range(draws.generator.poisson(0.8)):
        during = (day_of_year - draws.uniform(0, YEAR)) % YEAR < draws.log_uniform(5, 80)
        effect += draws.normal(draws.log_uniform(0.02, 0.12)) * linear_reservoir(during.astype(float), 1)
    return effect


def _drift(draws: Draws) -> Floats:
    restless = draws.log_uniform(0.5, 2)
    drift = draws.log_uniform(0.008, 0.09) * draws.red_noise(draws.log_uniform(40, 600))
    drift += draws.log_uniform(0.005, 0.04) * draws.red_noise(draws.log_uniform(4, 30))
    drift += draws.log_uniform(0.004, 0.03) * draws.red_noise(draws.log_uniform(0.8, 4))
    return restless * drift + draws.normal(0.03) * draws.day / YEAR


def dry_weather_flow(
    draws: Draws, day_of_year: Floats, weekday: Ints, holiday: Floats, festival: Floats
) -> Floats:
    """About 1."""
    calendar = _calendar_effect(draws, weekday, holiday, festival)
    return np.exp(calendar + _season(draws, day_of_year) + _drift(draws))


def garden_watering(draws: Draws, weather: Weather) -> Floats:
    """The factor by which heat raises a drinking-water district's demand, and rain lowers it."""
    heat = np.maximum(weather.temperature - np.median(weather.temperature), 0) / 12
    damp = np.tanh(linear_reservoir(weather.rain, draws.log_uniform(0.4, 6)) / draws.log_uniform(1, 8))
    return np.exp(draws.log_uniform(0.02, 0.4) * heat * (1 - damp) - draws.log_uniform(0.003, 0.05) * damp)
