"""The variogram models, as covariances. Points are rows of x and y in metres, and a day number."""

import numpy as np

from wcdesk.model.studies.maps import Shape, SumMetric, Variogram
from wcdesk.model.value import Floats

Model = Variogram | SumMetric


def correlation(shape: Shape, scaled: Floats) -> Floats:
    """At distances in units of the range."""
    if shape == "spherical":
        within = np.minimum(scaled, 1)
        return 1 - within * (1.5 - 0.5 * within * within)
    return np.exp(-scaled if shape == "exponential" else -scaled * scaled)


def covariance(model: Model, distance: Floats, lag: Floats) -> Floats:
    def part(variogram: Variogram, apart: Floats) -> Floats:
        return variogram.sill * correlation(variogram.shape, apart / variogram.range)

    if isinstance(model, Variogram):
        return part(model, distance) + model.nugget * (distance == 0)
    joint = np.sqrt(distance**2 + (model.metres_per_day * lag) ** 2)
    parts = part(model.space, distance) + part(model.time, lag) + part(model.joint, joint)
    return parts + model.nugget * (joint == 0)


def total_sill(model: Model) -> float:
    return float(covariance(model, np.zeros(1), np.zeros(1))[0])


def semivariance(model: Model, distance: Floats, lag: Floats) -> Floats:
    return total_sill(model) - covariance(model, distance, lag)


def distances(these: Floats, those: Floats) -> Floats:
    east, north = these[:, :1] - those[:, 0], these[:, 1:2] - those[:, 1]
    return np.sqrt(east * east + north * north)


def between(model: Model, these: Floats, those: Floats) -> Floats:
    lag = np.abs(these[:, 2:3] - those[:, 2]) if isinstance(model, SumMetric) else np.zeros(1)
    return covariance(model, distances(these, those), lag)
