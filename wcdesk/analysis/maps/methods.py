"""A method fitted to one date: a trend, the kriging of what it leaves, and their honest validation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from wcdesk.analysis.maps import trees
from wcdesk.analysis.maps.covariance import Model
from wcdesk.analysis.maps.scene import Scene, points_of
from wcdesk.analysis.maps.system import Kriging
from wcdesk.analysis.maps.variogram import MAX_LAG, fit_sum_metric, fit_variogram, sample_variogram
from wcdesk.model.language import N_
from wcdesk.model.problem import refusal
from wcdesk.model.studies.maps import MapSettings, Places, SampleVariogram, Validation, Variogram
from wcdesk.model.value import Floats

MAX_READINGS = 2000  # In one system of equations; in space-time the window of days shrinks to fit.
STATIONS_PER_TERM = 3
MIN_FOR_TREES = 15
SURE, LIKELY = 2.5, 1.5  # Standard errors.
LARGE_GAIN, MANY_ERRORS = 0.1, 30  # An RMSE this much lower, over so many errors, need only be likely.

Terms = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Fit:
    validation: Validation
    sample: SampleVariogram
    predict: Callable[[Places], tuple[Floats, Floats]]
    """Estimates and standard errors."""


def in_time(method: str) -> bool:
    return method.endswith("stk")


def preferred(errors: Sequence[Floats]) -> int:
    """The first, unless others beat it by more than chance would; then the best of those.

    The lowest of several noisy scores is usually luck, and the map would be the worse for following it.
    """
    first = errors[0] ** 2

    def clear_gain(rival: Floats) -> float:
        gain = first - rival**2
        large = np.mean(rival**2) < (1 - LARGE_GAIN) ** 2 * first.mean()
        needed = (
            (LIKELY if large and len(gain) >= MANY_ERRORS else SURE) * gain.std(ddof=1) / np.sqrt(len(gain))
        )
        return float(gain.mean()) if gain.mean() > needed else 0.0

    return int(np.argmax([clear_gain(rival) for rival in errors]))


def fit(method: str, scene: Scene, settings: MapSettings) -> Fit:
    if method.startswith("pr"):
        fits = [
            _kriged(method, scene, settings, drift=terms, tuning={"degree": degree})
            for degree, terms in _polynomials(scene)
        ]
        if fits:
            return fits[preferred([one.validation.errors for one in fits])]
    elif not method.startswith(("rf", "bt")):
        return _kriged(method, scene, settings)
    elif len(scene.stations) >= MIN_FOR_TREES:
        learning = _features(scene, scene.points), scene.values, scene.cells[1]
        most_trees = 5000 if in_time(method) else 1000
        trend = trees.forest(*learning) if method.startswith("rf") else trees.boosting(*learning, most_trees)
        return _kriged(method, scene, settings, trend=trend, tuning=trend.tuning)
    message = N_("{count} stations are too few to learn a trend by {method}.")
    raise refusal("map-few-for-trend", message, count=len(scene.stations), method=method.upper())


def _features(scene: Scene, points: Floats) -> Floats:
    """The diagonals let a tree cut across the map's axes."""
    east, north = (points[:, :2] - scene.stations.xy.mean(axis=0)).T
    rest = [2] * (len(scene.table) > 1) + [3] * scene.with_elevation
    return np.column_stack([east, north, east + north, east - north, points[:, rest]])


def _polynomials(scene: Scene) -> list[tuple[int, Terms]]:
    """The degrees that the stations can support. Time has powers of its own, and elevation is linear."""
    known = scene.points
    mean, spread = known.mean(axis=0), np.where(np.ptp(known, axis=0) > 0, known.std(axis=0), 1)

    def of_degree(degree: int) -> Terms:
        def terms(points: Floats) -> Floats:
            x, y, day, elevation = ((points - mean) / spread).T
            powers = range(degree + 1)
            columns = [x**i * y**j for i, j in product(powers, powers) if i + j <= degree]
            columns += [day**power for power in powers[1:] if len(scene.table) > 1]
            return np.column_stack(columns + [elevation] * scene.with_elevation)

        return terms

    most = len(scene.stations) / STATIONS_PER_TERM - scene.with_elevation
    return [(degree, of_degree(degree)) for degree in (1, 2, 3) if (degree + 1) * (degree + 2) / 2 <= most]


def _variogram(
    method: str, scene: Scene, rest: Floats, settings: MapSettings
) -> tuple[SampleVariogram, Model]:
    sample = sample_variogram(scene.stations.xy, scene.spread(rest), MAX_LAG)
    if method == "mean":
        return sample, Variogram(nugget=max(rest.var(ddof=1), 1e-30), sill=0, range=1)
    if in_time(method):
        return sample, fit_sum_metric(sample, settings.shape)
    return sample, settings.variogram or fit_variogram(sample, settings.shape)


def _kriged(
    method: str,
    scene: Scene,
    settings: MapSettings,
    drift: Terms = lambda points: np.ones((len(points), 1)),
    trend: trees.Trend | None = None,
    tuning: dict[str, float] | None = None,
) -> Fit:
    """A polynomial is a `drift` in the kriging equations, and trees are a `trend` taken off before them."""
    points, values, station = scene.points, scene.values, scene.cells[1]

    def level(at: Floats) -> Floats:
        return trend.at(_features(scene, at)) if trend else np.full(len(at), values[-1])

    rest, terms = values - level(points), drift(points)
    sample, model = _variogram(method, scene, rest - terms @ np.linalg.lstsq(terms, rest)[0], settings)
    window = np.flatnonzero(points[:, 2] >= -MAX_LAG)[-MAX_READINGS:]
    try:
        kriging = Kriging(model, points[window], terms[window])
    except np.linalg.LinAlgError as error:
        message = N_(
            "The kriging equations have no solution with this variogram. Give it a nugget or another shape."
        )
        raise refusal("map-singular", message) from error

    def floored(estimates: Floats) -> Floats:
        return np.maximum(estimates, 0) if settings.rain else estimates

    today = np.flatnonzero(points[:, 2] == 0)

    def without_station(row: int) -> tuple[float, float]:
        remainder = values - trend.without(station[row]) if trend else rest
        guesses, spreads = kriging.leave_out(
            remainder[window], np.flatnonzero(station[window] == station[row])
        )
        return values[row] - remainder[row] + guesses[-1], spreads[-1]

    if trend or len(points) > len(today):
        held_out, variances = np.transpose([without_station(row) for row in today.tolist()])
    else:
        held_out, variances = kriging.leave_one_out(values)
    errors = floored(held_out) - values[today]
    # Trees fit their own stations too well for the variogram to show the trend's error. Validation shows it.
    as_given = model is settings.variogram and not trend
    widening = 1.0 if as_given else max(np.mean(errors**2) / variances.mean(), 1)

    def predict(places: Places) -> tuple[Floats, Floats]:
        targets = points_of(places)
        estimates, variance = kriging.predict(rest[window], targets, drift(targets))
        return floored(estimates + level(targets)), np.sqrt(variance * widening)

    validation = Validation(method=method, day=scene.day, errors=errors, variogram=model, tuning=tuning or {})
    return Fit(validation, sample, predict)
