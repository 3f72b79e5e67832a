"""Choosing a method by validation, and estimating with it on a grid or at given places."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from wcdesk.analysis.maps.checks import plain_rmse, usable_readings
from wcdesk.analysis.maps.geography import elevations, grid_for
from wcdesk.analysis.maps.methods import Fit, fit, in_time, preferred
from wcdesk.analysis.maps.scene import scene_of, values_on
from wcdesk.analysis.work import Work
from wcdesk.model.language import N_, _
from wcdesk.model.problem import Problem, Refusal, problem
from wcdesk.model.studies.maps import (
    METHOD_NAMES,
    Contest,
    MapSettings,
    MapStudy,
    Picture,
    Places,
    Readings,
    SampleVariogram,
    Validation,
)
from wcdesk.model.value import Floats


@dataclass(frozen=True)
class Job:
    readings: Readings
    settings: MapSettings
    with_elevation: bool
    day: date | None
    method: str

    def fit(self) -> Fit:
        scene = scene_of(self.readings, self.day, in_time(self.method), self.with_elevation)
        return fit(self.method, scene, self.settings)

    @property
    def level(self) -> bool:
        """Every station reads the same, as on a dry day."""
        values = values_on(self.readings, self.day)
        return bool(np.nanmin(values) == np.nanmax(values))


@dataclass(frozen=True)
class Estimated:
    estimate: Floats
    sd: Floats
    validation: Validation
    sample: SampleVariogram
    problems: tuple[Problem, ...]


def _job(study: MapStudy, at: Places | None) -> tuple[Job, list[Problem]]:
    """Elevation counts when the places to estimate have it: those given, or the terrain under the grid."""
    readings, problems = usable_readings(study)
    own = readings.stations.elevation
    heights = np.where(np.isnan(own), elevations(study.terrain, readings.stations.xy), own)
    readings = readings.but(stations=readings.stations.but(elevation=heights))
    offered = study.terrain is not None if at is None else not np.isnan(at.elevation).all()
    complete = not np.isnan(heights).any() and (at is None or not np.isnan(at.elevation).any())
    if offered and not complete:
        problems.append(problem("map-no-elevation", N_("Elevation was not used: some places have none.")))
    contest, method = study.current_contest, study.settings.method
    method = method if method != "auto" else contest.winner if contest else "osk"
    return Job(readings, study.settings, offered and complete, study.day, method), problems


def _validate(job: Job) -> Validation | Problem:
    try:
        return job.fit().validation
    except Refusal as refused:
        return refused.problem


def compare(
    study: MapStudy, work: Work, at: Places | None = None, methods: Sequence[str] = tuple(METHOD_NAMES)
) -> Contest:
    """Validate the methods on the chosen dates. Ordinary kriging wins unless another is clearly better."""
    base = _job(study, at)[0]
    dated = [replace(base, day=day) for day in study.settings.dates or (base.day,)]
    dated = [job for job in dated if not job.level]
    methods = [method for method in methods if base.readings.days or not in_time(method)]
    jobs = [replace(job, method=method) for job in dated for method in methods]
    # The slowest come last in the list, and should start first.
    outcomes = work.map(_("Validating the mapping methods"), _validate, jobs[::-1])[::-1]
    validations = tuple(found for found in outcomes if isinstance(found, Validation))
    scored = {method: [found.errors for found in validations if found.method == method] for method in methods}
    rivals = [method for method in methods if method != "mean" and len(scored[method]) == len(dated) > 0]
    station = np.concatenate([np.flatnonzero(~np.isnan(job.readings.on(job.day))) for job in dated] or [[]])
    station = np.unique(station, return_inverse=True)[1]
    squares = [np.bincount(station, np.concatenate(scored[m]) ** 2) / np.bincount(station) for m in rivals]
    winner = rivals[preferred(squares)] if rivals else "osk"
    problems = {str(found): found for found in outcomes if isinstance(found, Problem)}
    return Contest(
        fingerprint=study.contest_fingerprint,
        validations=validations,
        winner=winner,
        problems=tuple(problems.values()),
    )


def _chosen_fit(job: Job) -> tuple[Fit, list[Problem]]:
    """`auto` gives way to ordinary kriging where its method cannot work."""
    plain, automatic = replace(job, method="mean"), job.settings.method == "auto"
    if job.level:
        message = N_("Every station has the same value, so the map has that value everywhere.")
        return plain.fit(), [problem("map-level", message, day=job.day or "")]
    try:
        found = job.fit()
    except Refusal:
        if not automatic:
            raise
        found = replace(job, method="osk").fit()
    if job.method == "mean" or found.validation.rmse < plain_rmse(job.readings.on(job.day)):
        return found, []
    message = N_("This method does no better than the stations' plain mean. Do not trust the map's pattern.")
    return found, [problem("map-no-better", message, day=job.day or "")]


def estimate_at(request: tuple[MapStudy, Places]) -> Estimated:
    study, places = request
    job, problems = _job(study, places)
    found, notes = _chosen_fit(job)
    estimate, sd = found.predict(places)
    return Estimated(estimate, sd * (not job.level), found.validation, found.sample, (*problems, *notes))


def draw(study: MapStudy) -> Picture:
    job = _job(study, None)[0]
    values_on(job.readings, job.day)
    x, y, inside = grid_for(job.readings, study.boundary)
    cells = np.stack(np.meshgrid(x, y), axis=-1)
    heights = elevations(study.terrain, cells.reshape(-1, 2)).reshape(inside.shape)
    if job.with_elevation:
        inside &= ~np.isnan(heights)
    if not inside.any():
        message = N_("No part of the map lies inside both the boundary and the elevation grid.")
        raise Refusal(problem("map-no-cells", message))
    places = Places(x=cells[inside][:, 0], y=cells[inside][:, 1], elevation=heights[inside])
    found = estimate_at((study, places))
    grids = np.full((2, *inside.shape), np.nan)
    # Six figures keep the saved project small.
    decimals = 5 - int(np.floor(np.log10(np.ptp(found.estimate) + found.sd.max() or 1)))
    grids[:, inside] = np.round([found.estimate, found.sd], decimals)
    return Picture(
        fingerprint=study.picture_fingerprint,
        x=x,
        y=y,
        estimate=grids[0],
        sd=grids[1],
        validation=found.validation,
        sample=found.sample,
        problems=found.problems,
    )
