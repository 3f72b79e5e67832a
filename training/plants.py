"""One simulated plant, from its weather to its record."""

from dataclasses import dataclass

import numpy as np

from training import operation, sewer, town
from training.draws import Draws
from training.weather import simulate_weather
from wcdesk.analysis.return_flow.forecasters.network.features import CALENDAR_MARGIN, Observations
from wcdesk.analysis.stats.smoothing import YEAR
from wcdesk.model.value import Floats

SPIN_UP_DAYS = 200


@dataclass(frozen=True)
class Plant:
    seen: Observations
    flow: Floats
    """What is to be forecast: the readings without slipped digits. It runs on past `seen`, as `rain` does."""
    rain: Floats


def simulate_plant(generator: np.random.Generator, days: int) -> Plant:
    draws = Draws(generator, SPIN_UP_DAYS + days + CALENDAR_MARGIN)
    day_of_year = (np.arange(draws.days, dtype=np.float64) + draws.uniform(0, YEAR)) % YEAR
    weekday = (draws.day + generator.integers(7)) % 7
    weather = simulate_weather(draws, day_of_year)
    korean = weather.climate == "monsoon"
    village = draws.chance(0.3 if korean else 0.08)
    holiday, festival = town.simulate_holidays(draws, day_of_year, weekday, korean)
    flow = town.dry_weather_flow(draws, day_of_year, weekday, holiday, festival)

    # A new district adds sewage alone or its leaks too, and a new meter scales everything.
    steps, scales_all = operation.lasting_steps(draws), draws.chance(0.65)
    if draws.chance(0.12):
        flow *= town.garden_watering(draws, weather) * steps
    else:
        wet_flow = sewer.wet_weather_flow(draws, weather)
        flow = sewer.through_the_works(draws, flow * (1 if scales_all else steps) + wet_flow)
        flow *= steps if scales_all else 1
        if draws.chance(0.3 if weather.climate == "mediterranean" else 0.04):
            flow *= operation.reuse(draws, weather, wet_flow)
    flow *= operation.upsets(draws) * operation.daily_noise(draws, village) * draws.log_uniform(20, 200_000)
    flow = operation.as_read(draws, operation.with_stoppages(draws, flow, weekday, village), weekday, village)
    typed, rain = operation.with_slipped_digits(draws, flow), operation.gauge_as_read(draws, weather.gauge)

    record = slice(SPIN_UP_DAYS, SPIN_UP_DAYS + days)
    seen = Observations(typed[record], rain[record], holiday[SPIN_UP_DAYS:], int(weekday[SPIN_UP_DAYS]))
    return Plant(seen, flow[SPIN_UP_DAYS:], rain[SPIN_UP_DAYS:])
