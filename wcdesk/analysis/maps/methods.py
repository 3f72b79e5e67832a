"""A method fitted to one date: a trend, the kriging of what it leaves, and their validation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from wcdesk.analysis.maps import trees
from wcdesk.analysis.maps.covariance import Model
from wcdesk.analysis.maps.kriging import Kriging
from wcdesk.analysis.maps.posterior import Posterior
from wcdesk.analysis.maps.scene import Scene, points_of
from wcdesk.analysis.maps.variogram import MAX_LAG, fit_sum_metric, sample_variogram
from wcdesk.model.language import N_
from wcdesk.model.problem import refusal
from wcdesk.model.studies.maps import MapSettings, Places, SampleVariogram, Validation, Variogram
from wcdesk.model.value import Floats

USUAL_READINGS, MAX_READINGS = 500, 2000
"""In one space-time system of equations. A large network gets two days, or what fits."""
STATIONS_PER_TERM = 3
MIN_FOR_TREES = 15
FOLDS = 5
VARIOGRAM_DRAWS = 60
SURE, LIKELY = 2.5, 1.5  # Standard errors.
LARGE_GAIN, MANY_STATIONS = 0.1, 30  # An RMSE this much lower, at so many stations, need only be likely.

Terms = Callable[[Floats], Floats]


@dataclass(frozen=True)
class KrigingFit:
    validation: Validation
    sd: Floats
    """Of the validation's errors."""
    sample: SampleVariogram
    plausible: Sequence[Variogram]
    """Draws from the variogram's posterior, where it has one."""
    predict: Callable[[Places], tuple[Floats, Floats]]
    """Estimates and standard errors."""


@dataclass(frozen=True)
class _Kriged:
    """What the trend leaves, kriged."""

    model: Model
    errors: Floats
    variances: Floats
    """Of the mapped date's readings, each with its station left out."""
    predict: Callable[[Floats, Floats], tuple[Floats, Floats]]
    """Estimates and variances, from the targets and their drift."""
    plausible: Sequence[Variogram] = ()


def in_time(method: str) -> bool:
    return method.endswith("stk")


def preferred(squared_errors: Sequence[Floats]) -> int:
    """The first, unless others beat it by more than chance would; then the best of those.

    The lowest of several noisy scores is usually luck, and the map would be the worse for following it.
    Give one figure for each station, since a station misses in the same way on every date.
    """
    first = squared_errors[0]

    def clear_gain(rival: Floats) -> float:
        gain = first - rival
        large = rival.mean() < (1 - LARGE_GAIN) ** 2 * first.mean() and len(gain) >= MANY_STATIONS
        needed = (LIKELY if large else SURE) * gain.std(ddof=1) / np.sqrt(len(gain))
        return float(gain.mean()) if gain.mean() > needed else 0.0

    return int(np.argmax([clear_gain(rival) for rival in squared_errors]))


def fit(method: str, scene: Scene, settings: MapSettings) -> KrigingFit:
    if not method.startswith(("pr", "rf", "bt")):
        return _fit(method, scene, settings)
    if method.startswith("pr") and (polynomials := _polynomials(scene)):
        today = scene.last_day
        trials = [_fit("prsk", today, settings, terms) for _degree, terms in _polynomials(today)]
        degree, terms = polynomials[preferred([t.validation.errors**2 for t in trials]) if trials else 0]
        return _fit(method, scene, settings, terms, tuning={"degree": degree})
    if not method.startswith("pr") and len(scene.stations) >= MIN_FOR_TREES:
        learning = _features(scene, scene.points), scene.values, scene.cells[1]
        most_trees = 5000 if in_time(method) else 1000
        trend = trees.forest(*learning) if method.startswith("rf") else trees.boosting(*learning, most_trees)
        return _fit(method, scene, settings, trend=trend, tuning=trend.tuning)
    message = N_("{count} stations are too few to learn a trend by {method}.")
    raise refusal("map-few-for-trend", message, count=len(scene.stations), method=method.upper())


def _features(scene: Scene, points: Floats) -> Floats:
    """The diagonals let a tree cut across the map's axes."""
    east, north = (points[:, :2] - scene.stations.xy.mean(axis=0)).T
    rest = [column for column, used in ((2, len(scene.table) > 1), (3, scene.with_elevation)) if used]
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
            return np.column_stack([*columns, elevation] if scene.with_elevation else columns)

        return terms

    most = len(scene.stations) / STATIONS_PER_TERM - scene.with_elevation
    return [(degree, of_degree(degree)) for degree in (1, 2, 3) if (degree + 1) * (degree + 2) / 2 <= most]


def _fit(
    method: str,
    scene: Scene,
    settings: MapSettings,
    drift: Terms = lambda points: np.ones((len(points), 1)),
    trend: trees.TreeTrend | None = None,
    tuning: dict[str, float] | None = None,
) -> KrigingFit:
    """A polynomial is a `drift` in the kriging equations, and trees are a `trend` taken off before them."""
    points, values = scene.points, scene.values
    today = np.flatnonzero(points[:, 2] == 0)

    def level(at: Floats) -> Floats:
        return trend.at(_features(scene, at)) if trend else np.full(len(at), values[-1])

    def floored(estimates: Floats) -> Floats:
        return np.maximum(estimates, 0) if scene.never_negative else estimates

    rest, terms = values - level(points), drift(points)
    unseen = np.array([values - trend.without(at) for at in scene.cells[1][today]]) if trend else rest[None]
    table = scene.spread(rest - terms @ np.linalg.lstsq(terms, rest)[0])
    given = Variogram(nugget=max(rest.var(ddof=1), 1e-30), sill=0, range=1) if method == "mean" else None
    try:
        if in_time(method):
            kriged = _in_space_and_time(scene, table, rest, unseen, terms, settings)
        elif model := given or settings.variogram:
            kriged = _with_variogram(model, points, rest, unseen, terms)
        else:
            kriged = _by_likelihood(points, rest, unseen, terms, settings)
    except np.linalg.LinAlgError as error:
        message = N_(
            "The kriging equations have no solution with this variogram. Give it a nugget or another shape."
        )
        raise refusal("map-singular", message) from error
    errors = floored(values[today] + kriged.errors) - values[today]
    # Trees fit their own stations too well to show their error, so it follows ordinary kriging's pattern.
    pattern = kriged
    if trend:
        pattern = _by_likelihood(points[today], values[today], values[None, today], terms[today], settings)
    as_given = pattern.model is settings.variogram
    widening = 1.0 if as_given else max(np.mean(errors**2) / pattern.variances.mean(), 1)

    def predict(places: Places) -> tuple[Floats, Floats]:
        targets = points_of(places)
        estimates, variance = kriged.predict(targets, drift(targets))
        if trend:
            variance = pattern.predict(targets, drift(targets))[1]
        return floored(estimates + level(targets)), np.sqrt(variance * widening)

    validation = Validation(
        method=method, day=scene.day, errors=errors, variogram=kriged.model, tuning=tuning or {}
    )
    sample = sample_variogram(scene.stations.xy, table, MAX_LAG)
    return KrigingFit(validation, np.sqrt(pattern.variances * widening), sample, kriged.plausible, predict)


def _by_likelihood(
    points: Floats, rest: Floats, unseen: Floats, terms: Floats, settings: MapSettings
) -> _Kriged:
    """`unseen` is `rest` again, or with trees a row for each station: what is left by a trend without it."""
    posterior = Posterior(points[:, :2], rest, terms, settings.shape)
    return _Kriged(
        posterior.likeliest,
        *posterior.leave_one_out(unseen),
        lambda targets, drift: posterior.predict(targets[:, :2], drift),
        posterior.draws(VARIOGRAM_DRAWS),
    )


def _with_variogram(model: Variogram, points: Floats, rest: Floats, unseen: Floats, terms: Floats) -> _Kriged:
    kriging = Kriging(model, points, terms)
    errors, variances = kriging.leave_one_out(unseen)
    return _Kriged(model, errors, variances, lambda targets, drift: kriging.predict(rest, targets, drift))


def _in_space_and_time(
    scene: Scene, table: Floats, rest: Floats, unseen: Floats, terms: Floats, settings: MapSettings
) -> _Kriged:
    """Each station is validated under a variogram that was fitted without its fifth of the stations."""
    points, station = scene.points, scene.cells[1]
    today = np.flatnonzero(points[:, 2] == 0)
    window = np.flatnonzero(points[:, 2] >= -MAX_LAG)[
        -np.clip(2 * len(today), USUAL_READINGS, MAX_READINGS) :
    ]
    unseen = np.broadcast_to(unseen[:, window], (len(today), len(window)))

    def fitted(stations: np.ndarray | slice) -> Kriging:
        sample = sample_variogram(scene.stations.xy[stations], table[:, stations], MAX_LAG)
        return Kriging(fit_sum_metric(sample, settings.shape), points[window], terms[window])

    fold_of = np.random.default_rng(0).permutation(len(scene.stations)) % FOLDS
    errors, variances = np.empty((2, len(today)))
    for fold in np.unique(fold_of[station[today]]):
        without = fitted(fold_of != fold)
        for at in np.flatnonzero(fold_of[station[today]] == fold):
            own = np.flatnonzero(station[window] == station[today[at]])
            estimates, spreads = without.leave_out(unseen[at], own)
            errors[at], variances[at] = estimates[-1] - unseen[at, own[-1]], spreads[-1]
    kriging = fitted(slice(None))
    return _Kriged(
        kriging.model, errors, variances, lambda targets, drift: kriging.predict(rest[window], targets, drift)
    )
