"""Training examples: some origins of a simulated plant, each with a few of its leads."""

from typing import NamedTuple

import numpy as np

from training.plants import Plant, simulate_plant
from wcdesk.analysis.return_flow.forecasters.network.features import MAX_LEAD, Features
from wcdesk.model.value import Floats, Ints

ORIGINS = 320
LEADS = 3
FIRST_ORIGIN = 6
TEMPERING = 0.4
"""The loss is in m3/d over this power of the forecast's width, so that storms do not drown the rest."""
RAIN_KNOWN_WEIGHT = 1.25
"""Errors are smaller when the rain is known, and the same share of them is worth as much."""


class Examples(NamedTuple):
    """Origins are the first axis. Outcomes and weights are in the units of the network's answers."""

    of_origin: np.ndarray
    of_lead: np.ndarray
    anchors: np.ndarray
    outcome: np.ndarray
    weight: np.ndarray


def _origins(generator: np.random.Generator, plant: Plant) -> Ints:
    """Young records count for more than their share of days, and days without a reading for less."""
    days = np.arange(len(plant.seen.flow))
    odds = (1 + 3 * np.exp(-days / 50)) * np.where(np.isnan(plant.seen.flow), 0.3, 1)
    odds *= np.where(np.cumsum(plant.seen.flow > 0) > FIRST_ORIGIN, 1, 1e-6)
    return np.sort(generator.choice(days, ORIGINS, replace=False, p=odds / odds.sum()))


def _told_rain(generator: np.random.Generator, rain: Floats) -> Floats:
    """Known for none of the leads, for all, or for the first few."""
    origins, leads = rain.shape
    some = generator.integers(1, leads + 1, origins)
    known = np.choose(generator.choice(3, origins, p=[0.44, 0.44, 0.12]), [0, leads, some])
    return np.where(np.arange(leads) < known[:, None], rain, np.nan)


def _plant_error(flow: Floats) -> float:
    """The size of a naive forecast's errors, so that every plant counts alike."""
    change = np.abs(flow[4:] - flow[:-4])
    return float(np.nansum(change) / max(np.sum(~np.isnan(change)), 1) + 0.01 * np.nanmean(flow))


def plant_examples(generator: np.random.Generator) -> Examples:
    plant = simulate_plant(generator, int(generator.integers(400, 1700)))
    while np.sum(plant.seen.flow > 0) < 100:
        plant = simulate_plant(generator, len(plant.seen.flow))
    horizon = int(generator.choice([7, 14, MAX_LEAD], p=[0.76, 0.14, 0.1]))
    origins = _origins(generator, plant)
    targets = origins[:, None] + np.arange(1, horizon + 1)
    rain = _told_rain(generator, plant.rain[targets])
    inputs = Features(plant.seen).inputs(origins, rain)

    # One lead from each third of the horizon: they share less than neighbours do.
    thirds = (np.arange(LEADS) + generator.random((ORIGINS, LEADS))) / LEADS
    chosen = np.arange(ORIGINS)[:, None], (horizon * thirds**1.1).astype(int)
    unit = inputs.unit[:, None]
    outcome = (plant.flow[targets[chosen]] - inputs.centre[:, None]) / unit
    weight = np.minimum(unit / _plant_error(plant.flow), 3) ** (1 - TEMPERING) * ~np.isnan(outcome)
    weight *= np.where(np.isnan(rain[chosen]), 1, RAIN_KNOWN_WEIGHT) * (1 + 1 / (chosen[1] + 1)) / 1.4
    weight *= np.cumsum(plant.seen.flow > 0)[origins, None] > 2
    return Examples(
        inputs.of_origin.astype(np.float32),
        inputs.of_lead[chosen].astype(np.float32),
        np.clip(inputs.anchors[chosen], -3000, 3000).astype(np.float32),
        np.nan_to_num(outcome).astype(np.float32),
        weight.astype(np.float32),
    )
