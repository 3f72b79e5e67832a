"""A plant's flow split into dry-weather flow and the part that rain brings."""

import numpy as np

from wcdesk.model.settings import RAIN_AFFECTED_DAYS, WET_DAY_MM
from wcdesk.model.value import Bools, Floats

KNOT_DAYS = 45
RECESSION_DAYS = (1, 2, 4, 8)
"""A slower one cannot be told from the season, and only adds noise."""
PERSISTENCE = 0.7
LEAST_EVIDENCE = 2
"""In standard errors."""
LEAST_DAYS, LEAST_WET_DAYS = 90, 10


def dry_days(rain: Floats) -> Bools:
    """Neither wet nor rain-affected. A day whose rain is unknown is not taken for dry."""
    maybe_wet = np.r_[np.ones(RAIN_AFFECTED_DAYS), ~(rain < WET_DAY_MM)]
    return np.convolve(maybe_wet, np.ones(RAIN_AFFECTED_DAYS + 1), "valid") == 0


def _receding(rain: Floats, days: float) -> Floats:
    return np.convolve(rain, np.exp(-np.arange(6 * days) / days))[: len(rain)]


def _responses(rain: Floats) -> Floats:
    """Days by shapes: direct inflow, slower infiltration, and more of each when the ground is wet."""
    wetness = np.r_[0, _receding(rain, 12)[:-1]]
    wetness /= wetness + wetness.mean() + 1e-9
    taken_in = np.minimum(rain, np.quantile(rain[rain >= WET_DAY_MM], 0.9))  # A full sewer takes no more.
    shapes = []
    for fallen in (rain, taken_in, rain * wetness, taken_in * wetness):
        shapes += [np.r_[np.zeros(lag), fallen[: len(rain) - lag]] for lag in range(RAIN_AFFECTED_DAYS + 1)]
        shapes += [_receding(fallen, days) for days in RECESSION_DAYS]
    return np.transpose(shapes)


def _baseline(days: int) -> Floats:
    """Days by terms: a level that bends twice a season, and the days of the week."""
    knots = max(round(days / KNOT_DAYS), 1)
    position = np.linspace(0, knots, days)[:, None]
    weekdays = np.arange(days)[:, None] % 7 == np.arange(1, 7)
    return np.c_[np.maximum(1 - abs(position - np.arange(knots + 1)), 0), weekdays]


def rain_derived(flow: Floats, rain: Floats) -> Floats | None:
    """By day, blank where flow or rain is. None if the record has too few days or too little rain.

    Infiltration outlasts the two rain-affected days, so the flow of "dry" days still holds some. A regression
    on the rain finds that part too. A response that is negative or doubtful is dropped.
    """
    known = np.isfinite(flow + rain)
    flowing = known & (flow > 0)  # A plant that stands still says nothing about rain.
    if (flowing[1:] & flowing[:-1]).sum() < LEAST_DAYS or (
        rain[flowing] >= WET_DAY_MM
    ).sum() < LEAST_WET_DAYS:
        return None
    responses = _responses(np.nan_to_num(rain))
    # Each day less most of the day before: otherwise slow swings in demand pass for slow infiltration.
    table = np.c_[_baseline(len(flow)), responses, np.where(known, flow, np.nan)]
    table = (table[1:] - PERSISTENCE * table[:-1])[flowing[1:] & flowing[:-1]]
    baseline, both = np.hsplit(table, [-responses.shape[1] - 1])
    both = both - baseline @ np.linalg.lstsq(baseline.T @ baseline, baseline.T @ both)[0]
    products = both.T @ both
    kept = list(range(responses.shape[1]))
    while kept:
        inverse = np.linalg.pinv(products[np.ix_(kept, kept)], hermitian=True)
        gains = inverse @ products[kept, -1]
        variance = max(products[-1, -1] - gains @ products[kept, -1], 0) / len(both)
        evidence = gains / np.sqrt(variance * abs(inverse.diagonal()) + 1e-18)
        if evidence.min() >= LEAST_EVIDENCE:
            break
        kept.pop(int(evidence.argmin()))
    part = responses[:, kept] @ gains if kept else np.zeros(len(flow))
    return np.where(known, np.minimum(part, flow), np.nan)
