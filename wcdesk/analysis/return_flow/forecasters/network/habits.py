"""How a plant has behaved so far: how noisy it is, how long a change lasts, and which guides have served."""

import numpy as np

from wcdesk.analysis.return_flow.forecasters.network.response import Response
from wcdesk.analysis.stats.smoothing import (
    lagged,
    mean_so_far,
    running_mean,
    spread_out,
    typical_size,
)
from wcdesk.model.value import Floats

LONG = 300
"""The half-life in days of what counts as a habit."""


def _slope(outcome: Floats, guide: Floats, half_life: float, prior: float) -> Floats:
    """The running regression of one series on another, shrunk towards 0."""
    product, square = running_mean(np.array([outcome * guide, guide**2 + 0 * outcome]), half_life, 0, 5)
    return np.clip(product / (square + prior), -2, 3)


def _persistence(residual: Floats) -> Floats:
    """The errors of forecasts that carry a level forward: a variogram, then smoothed levels at two leads."""
    known = ~np.isnan(residual)
    errors = [residual - lagged(residual, days) for days in (1, 2, 4, 7, 14, 28)]
    for half_life in (1, 4, 16):
        level = spread_out(mean_so_far(residual[known], half_life), known, np.nan)
        errors += [residual - lagged(level, lead) for lead in (1, 5)]
    return np.array(errors)


def habits(
    response: Response,
    noise: Floats,
    rain: Floats,
    idle: Floats,
    by_weekday: Floats,
    flow_season: Floats,
    rain_season: Floats,
) -> Floats:
    """Features by days."""
    error, additive, change = response.proportional_error, response.additive_error, response.change
    wet = np.where(response.catchment.routed[:3, 1].sum(axis=0) > 4, 1, np.nan)
    dry = np.where(np.isnan(wet), 1, np.nan)
    errors = np.array([error, additive, change, error * wet, additive * wet, change * wet, change * dry])
    sizes = typical_size(np.vstack([errors, _persistence(response.log_residual)]), LONG)
    lately = [typical_size(errors[[0, 2]], half_life) for half_life in (4, 20)]
    standard = error / noise
    tame, rise = np.clip(standard, -4, 4), np.arcsinh(response.foreseen_rise / noise)
    tails = [np.clip(sign * x / noise - 3, 0, 40) for x in (error, change) for sign in (1, -1)]
    shocks = np.where(np.abs(standard) > 4, np.arcsinh(standard), 0)
    residual = response.log_residual
    week_change = np.arcsinh((residual - lagged(residual, 7)) / noise)
    season_change = np.arcsinh((flow_season - lagged(flow_season, 7)) / noise)
    root = np.sqrt(rain / 8)
    was_idle = lagged(idle, 1)
    return np.array(
        [
            np.log(sizes[0] / noise) * 2,
            *np.log(sizes[1:] / sizes[0]) * 2,
            *np.log(np.vstack(lately) / noise) * 1.5,
            *np.sqrt(running_mean(np.array(tails), LONG, 0.1, 10)),
            *np.sqrt(running_mean(np.array(tails[:2]), 25, 0.1, 3)),
            *(2 * _slope(tame, lagged(tame, days), LONG, 0.1) for days in (1, 2, 3)),
            2 * _slope(tame, lagged(tame, 1), 20, 0.1),
            *(2 * _slope(np.arcsinh(standard), lagged(shocks, days), LONG, 0.05) for days in (1, 4)),
            *(_slope(tame, lagged(profile, 7), LONG, 0.03) for profile in by_weekday[:2]),
            *(2 * _slope(np.arcsinh(additive / noise), rise, life, 0.1) for life in (12, 60, LONG)),
            *(2 * _slope(week_change, guide, LONG, 0.05) for guide in season_change),
            _slope(lagged(tame, 1), root - lagged(root, 1), LONG, 0.03),
            *(3 * running_mean(root, half_life, 0.25, 1) for half_life in (3, 12, 50, 500)),
            np.sqrt(running_mean(rain, 500, 2.5, 20) / 3),
            2 * _slope(root - 0.25, lagged(root, 1) - 0.25, 500, 0.02),
            _slope(root - 0.25, (rain_season - 0.25) * (np.arange(len(rain)) > 365), 500, 0.005),
            running_mean(np.isnan(rain).astype(float), 60, 0, 0.1),
            *(2 * np.sqrt(running_mean(idle, half_life, 0, 0.5)) for half_life in (5, 30, LONG)),
            _slope(idle, was_idle, LONG, 0.003),
        ]
    )
