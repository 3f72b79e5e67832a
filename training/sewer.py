"""What rain adds to a sewer, and what the works let through. Flows are shares of the dry-weather flow."""

import numpy as np

from training.draws import Draws
from training.weather import Weather
from wcdesk.analysis.stats.smoothing import linear_reservoir
from wcdesk.model.value import Floats


def _rain_and_melt(weather: Weather) -> Floats:
    """A degree-day snowpack."""
    if weather.temperature.min() > 0:
        return weather.rain
    snow, water = 0.0, []
    for rain, temperature in zip(weather.rain.tolist(), weather.temperature.tolist(), strict=True):
        snow += rain
        released = 0.0 if temperature < -1 else min(snow, rain + 2.5 * (temperature + 1))
        snow -= released
        water.append(released)
    return np.array(water)


def _recharge(draws: Draws, water: Floats, summer: Floats) -> Floats:
    """What passes the soil: HBV's moisture routine, in which wet ground passes on more."""
    capacity, shape = draws.log_uniform(25, 300), draws.log_uniform(0.7, 4)
    evaporation = draws.uniform(1.2, 4) * (1 + draws.uniform(0.2, 0.9) * summer) / capacity
    moisture, passed = 0.4, []
    for depth, drying in zip(water.tolist(), evaporation.tolist(), strict=True):
        through = 0.0
        if depth > 0:
            through = depth * min(moisture + 0.3 * depth / capacity, 1) ** shape
            moisture = min(moisture + (depth - through) / capacity, 1)
        moisture *= 1 - drying
        passed.append(through)
    return np.array(passed)


def _nonlinear_store(inflow: Floats, half_life: float) -> Floats:
    """Outflow grows with the square of storage, so a recession starts fast and ends slowly."""
    rate, storage, outflow = (0.35 / half_life) ** 2 / (inflow.mean() + 1e-6), 0.0, []
    for depth in inflow.tolist():
        filled = storage + depth
        storage = filled / (1 + rate * filled)
        outflow.append(filled - storage)
    return np.array(outflow)


def _unit_mean(values: Floats) -> Floats:
    return values / (values.mean() + 1e-3)


def wet_weather_flow(draws: Draws, weather: Weather) -> Floats:
    """Direct inflow, quick and slow infiltration, and groundwater."""
    water = _rain_and_melt(weather)
    inflow = np.maximum(water - draws.uniform(0, 2.5), 0) ** draws.uniform(0.75, 1.25)
    recharge = _recharge(draws, water, weather.summer)
    if draws.chance(0.5):
        antecedent = _unit_mean(linear_reservoir(water, draws.log_uniform(2, 20)))
        recharge = recharge * (0.3 + antecedent) ** draws.uniform(0, 0.8)
    delay = np.clip(draws.uniform(0, 0.55) + draws.uniform(0.05, 0.25) * draws.white_noise(), 0, 1)
    scatter = draws.uniform(0.05, 0.35)

    def arriving(depth: Floats) -> Floats:
        depth = _unit_mean(depth * np.exp(scatter * draws.white_noise()))
        return depth * (1 - delay) + np.roll(depth * delay, 1)

    inflow, recharge = arriving(inflow), arriving(recharge)
    slow_store = _nonlinear_store if draws.chance(0.5) else linear_reservoir
    groundwater = linear_reservoir(
        linear_reservoir(recharge, draws.log_uniform(10, 70)), draws.uniform(0.3, 5)
    )
    routes = [
        linear_reservoir(inflow, draws.log_uniform(0.1, 0.7)),
        linear_reservoir(recharge, draws.log_uniform(0.25, 1.5)),
        slow_store(recharge, draws.log_uniform(1.5, 9)),
        groundwater,
    ]
    shares = draws.generator.dirichlet([3, 0.7, 0.7, 0.5] if draws.chance(0.25) else [0.8, 1.2, 1.6, 1.4])
    if draws.chance(0.3):
        # A high water table lets each storm in faster.
        routes[1] = _unit_mean(routes[1] * (0.3 + groundwater) ** draws.uniform(0.3, 1))
    leakiness = draws.log_uniform(0.1, 0.9) if draws.chance(0.75) else draws.log_uniform(0.02, 0.3)
    drift = np.exp(draws.uniform(0, 0.25) * draws.red_noise(draws.log_uniform(15, 400)))
    return leakiness * drift * (shares @ np.array(routes))


def through_the_works(draws: Draws, flow: Floats) -> Floats:
    """Overflows shave the peaks, and a storm tank may return part of them afterwards."""
    capacity = np.median(flow) * draws.log_uniform(1.7, 12)
    sharpness = draws.log_uniform(1.5, 8)
    treated = flow / (1 + (flow / capacity) ** sharpness) ** (1 / sharpness)
    if draws.chance(0.4):
        held = np.minimum(flow - treated, draws.uniform(0.2, 2)) * draws.uniform(0.3, 1)
        treated += np.roll(linear_reservoir(held, draws.log_uniform(0.3, 3)), 1)
    if draws.chance(0.15):
        treated = linear_reservoir(treated, draws.log_uniform(0.3, 2))
    return treated
