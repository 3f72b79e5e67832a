"""What operators, meters and clerks do to a flow."""

import numpy as np

from training.draws import Draws
from training.weather import Weather
from wcdesk.analysis.stats.smoothing import linear_reservoir
from wcdesk.model.value import Floats, Ints


def lasting_steps(draws: Draws) -> Floats:
    """The factor from districts connected or cut off, and from meters replaced."""
    steps = np.zeros(draws.days)
    for spell in draws.spells(draws.log_uniform(0.03, 2), 1, 1):
        steps[spell] = draws.normal(draws.log_uniform(0.03, 0.2))
    for spell in draws.spells(draws.log_uniform(0.3, 2) * draws.chance(0.22), 1, 1):
        towards_usual = draws.chance(0.5 + 0.4 * np.tanh(2 * steps[: spell.start].sum()))
        steps[spell] = draws.log_uniform(0.18, 0.8) * (-1 if towards_usual else 1)
    level = np.cumsum(steps)
    return np.exp(level if draws.chance(0.7) else linear_reservoir(level, draws.log_uniform(0.3, 3)))


def upsets(draws: Draws) -> Floats:
    """The factor from passing diversions, repairs and bursts."""
    effect, size = np.zeros(draws.days), draws.log_uniform(0.03, 0.35)
    lean = draws.uniform(-1, 0.3)
    for spell in draws.spells(draws.log_uniform(0.15, 10), 1, draws.log_uniform(3, 40)):
        effect[spell] += size * (draws.normal() + lean)
    return np.exp(effect)


def reuse(draws: Draws, weather: Weather, wet_flow: Floats) -> Floats:
    """The share left after irrigation, which takes much of a dry season's effluent, and unevenly."""
    season = weather.summer + draws.uniform(-0.4, 0.4) + 0.5 * draws.red_noise(draws.log_uniform(5, 50))
    demand = 1 / (1 + np.exp(-draws.log_uniform(2, 15) * season)) * np.exp(-2 * wet_flow)
    uneven = 1 + draws.uniform(0.05, 0.4) * draws.red_noise(draws.log_uniform(0.3, 5))
    return np.clip(1 - draws.log_uniform(0.1, 1.1) * demand * uneven, 0, 1)


def daily_noise(draws: Draws, village: bool) -> Floats:
    """A factor with heavy tails and restless spells. A reading taken late borrows from the next day."""
    size = draws.log_uniform(0.04, 0.25) if village else draws.log_uniform(0.006, 0.075)
    spread = draws.uniform(0, 0.6) * draws.white_noise()
    spread += draws.uniform(0, 0.5) * draws.red_noise(draws.log_uniform(4, 120))
    noise = draws.white_noise() * np.exp(spread)
    if draws.chance(0.35):
        noise -= draws.uniform(0, 0.8) * np.roll(noise, 1)
    else:
        noise += draws.uniform(0, 0.5) * np.roll(noise, 1)
    odd = draws.days_with(draws.log_uniform(0.001, 0.04))
    odd_size = odd * (draws.white_noise() - draws.uniform(-0.2, 1)) * draws.log_uniform(0.06, 0.6)
    made_up = np.roll(odd_size, 1) * draws.uniform(0, 0.8) * draws.chance(0.3)
    return np.exp(np.clip(size * noise + odd_size - made_up, -3, 1.2))


def with_stoppages(draws: Draws, flow: Floats, weekday: Ints, village: bool) -> Floats:
    """Shutdowns with their restarts, and discharge in batches."""
    flow = flow.copy()
    if draws.chance(0.08):
        for spell in draws.spells(draws.log_uniform(0.5, 6), 1, 3):
            flow[spell] = 0
    if draws.chance(0.11):
        for spell in draws.spells(draws.log_uniform(0.3, 1.5), 3, 200):
            flow[spell] *= 0 if draws.chance(0.7) else draws.log_uniform(0.01, 0.4)
            flow[spell.start - 1 : spell.start] *= min(draws.uniform(0.2, 2), 1)
            flow[spell.stop : spell.stop + 1] *= draws.uniform(0.3, 1.4)
    if draws.chance(0.15 if village else 0.015):
        if draws.chance(0.3):
            idle = np.isin(weekday, [5, 6] if draws.chance(0.6) else draws.generator.integers(7, size=3))
        else:
            idle = draws.red_noise(draws.log_uniform(0.1, 1.5)) > draws.uniform(-0.4, 1.2)
        idle &= draws.day > draws.uniform(-1.5, 0.9) * draws.days
        held = np.diff(np.cumsum(flow)[~idle], prepend=0)
        flow[idle] = 0
        if draws.chance(0.5):
            flow[~idle] = held
    return flow


def as_read(draws: Draws, flow: Floats, weekday: Ints, village: bool) -> Floats:
    """With gaps, coarse or stuck meters, and weekends that nobody reads."""
    flow = flow.copy()
    if draws.chance(0.12):
        step = flow.mean() * draws.log_uniform(0.005, 0.08)
        flow = np.round(flow / step) * step
    if draws.chance(0.08):
        for spell in draws.spells(draws.log_uniform(0.3, 4), 2, 15):
            flow[spell] = flow[spell.start]
    if draws.chance(0.25 if village else 0.02):
        if draws.chance(0.6):
            flow[weekday >= 5] = np.nan
        else:
            mondays = np.flatnonzero(weekday == 0)[1:, None] - np.arange(3)
            flow[mondays] = flow[mondays].mean(axis=1, keepdims=True)
    if draws.chance(0.45):
        for spell in draws.spells(draws.log_uniform(0.3, 8), 1, 20 if draws.chance(0.92) else 200):
            flow[spell] = np.nan
    if draws.chance(0.35):
        flow[draws.days_with(draws.log_uniform(0.002, 0.2))] = np.nan
    return flow


def with_slipped_digits(draws: Draws, flow: Floats) -> Floats:
    slipped = draws.days_with(draws.log_uniform(0.001, 0.02) * draws.chance(0.4))
    return flow * np.where(slipped, np.where(draws.days_with(0.5), 10, 0.1), 1)


def gauge_as_read(draws: Draws, gauge: Floats) -> Floats:
    """Absent, with gaps, or stuck at zero."""
    if draws.chance(0.08):
        return np.full(draws.days, np.nan)
    gauge = gauge.copy()
    if draws.chance(0.35):
        reading = np.nan if draws.chance(0.8) else 0.0
        for spell in draws.spells(draws.log_uniform(0.3, 6), 1, 45):
            gauge[spell] = reading
    if draws.chance(0.04):
        gauge[: round(draws.uniform(0, 0.8) * draws.days)] = np.nan
    return gauge
