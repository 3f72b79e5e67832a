"""Choosing a method by validation, and estimating with it on a grid or at given places."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

import numpy as np
from scipy.ndimage import binary_dilation

from wcdesk.analysis.maps import geography, periods
from wcdesk.analysis.maps.methods import KrigingFit, fit, in_time, preferred
from wcdesk.analysis.maps.readings import Readings, map_digest, mapped_quantity, readings_of, sites_of
from wcdesk.analysis.maps.scene import scene_of, values_on
from wcdesk.analysis.stats.normal_scores import Z95
from wcdesk.analysis.work import Work
from wcdesk.model.language import N_, _
from wcdesk.model.packed import Packed
from wcdesk.model.problem import Problem, Refusal, problem, refusal
from wcdesk.model.project import Project
from wcdesk.model.staleness import current
from wcdesk.model.studies.maps import (
    METHOD_NAMES,
    MIN_STATIONS,
    CrossValidation,
    KrigedMap,
    MapGrid,
    MapSettings,
    MapStudy,
    Places,
    Validation,
    plain_rmse,
)
from wcdesk.model.value import Floats, rounded

CELLS, PREVIEW_CELLS = 100, 36


@dataclass(frozen=True)
class MapJob:
    """All that one map is made from, in the stations' metres."""

    readings: Readings
    settings: MapSettings
    """With the date settled. The readings of a period are already its totals or means."""
    outline: Floats | None = None
    terrain: Places | None = None
    targets: Places | None = None
    """The places to estimate instead of a grid."""

    def but(self, **settings: object) -> "MapJob":
        return replace(self, settings=self.settings.but(**settings))

    @property
    def values(self) -> Floats:
        return values_on(self.readings, self.settings.day)

    @property
    def is_uniform(self) -> bool:
        """Every station reads the same, as on a dry day."""
        return bool(np.nanmin(self.values) == np.nanmax(self.values))

    @property
    def has_elevation(self) -> bool:
        if self.targets is None:
            return self.terrain is not None
        return not np.isnan(self.targets.elevation).all()

    @property
    def uses_elevation(self) -> bool:
        """Only if every station and every place to estimate has it, and it is not itself what is mapped."""
        heights = self.readings.stations.elevation
        targets = () if self.targets is None else self.targets.elevation
        complete = self.has_elevation and not np.isnan([*heights, *targets]).any()
        return complete and not np.allclose(heights, self.readings.values[0])

    def fit(self) -> KrigingFit:
        """Validated at the stations inside the boundary, if they are enough."""
        method, day = self.settings.method, self.settings.day
        found = fit(method, scene_of(self.readings, day, in_time(method), self.uses_elevation), self.settings)
        scored = geography.inside(self.readings.stations.xy[~np.isnan(self.values)], self.outline)
        scored |= scored.sum() < MIN_STATIONS
        errors = found.validation.errors
        coverage = np.mean((np.abs(errors) <= Z95 * found.sd)[scored])
        validation = found.validation.but(errors=np.where(scored, errors, np.nan), coverage=coverage)
        return replace(found, validation=validation)


@dataclass(frozen=True)
class Estimated:
    estimate: Floats
    sd: Floats
    validation: Validation
    problems: tuple[Problem, ...]


def with_elevations(places: Places, terrain: Places | None) -> Places:
    own = places.elevation
    return places.but(elevation=np.where(np.isnan(own), geography.elevations(terrain, places.xy), own))


def job_for(study: MapStudy, readings: Readings) -> tuple[MapJob, list[Problem]]:
    settings, stations = study.settings, readings.stations
    problems: list[Problem] = []
    terrain = study.terrain
    if terrain and terrain.system and stations.system:
        x, y = geography.transformed(terrain.xy.T, terrain.system, stations.system)
        terrain = terrain.but(x=x, y=y, system=stations.system)
    readings = replace(readings, stations=with_elevations(stations, terrain))
    day, since = None, None
    if readings.days:
        day, since = settings.day or periods.telling_day(readings), settings.since
        if day is None:  # A survey that took its samples over many days.
            day, since = readings.days[-1], since or readings.days[0]
    if day and since and since != day:
        since, day = sorted([since, day])
        readings, problems = periods.over_period(readings, since, day)
    else:
        since = None
    outline = geography.outline_among(study.boundary, stations) if study.boundary else None
    return MapJob(readings, settings.but(day=day, since=since), outline, terrain), problems


def _validate(job: MapJob) -> tuple[Validation, MapGrid | None] | Problem:
    try:
        found = job.fit()
    except Refusal as refused:
        return refused.problem
    preview = None if job.targets else _grid(job, found, PREVIEW_CELLS).but(sd=[])
    return found.validation, preview


def compare(job: MapJob, work: Work, methods: Sequence[str] = tuple(METHOD_NAMES)) -> CrossValidation:
    """Validate the methods on the chosen dates. Ordinary kriging wins unless another is clearly better."""
    days: Sequence[date | None] = job.settings.dates if job.readings.days else ()
    dated = [each for day in days or [job.settings.day] if not (each := job.but(day=day)).is_uniform]
    methods = [method for method in methods if job.readings.days or not in_time(method)]
    jobs = [each.but(method=method) for each in dated for method in methods]
    # The slowest come last in the list, and should start first.
    outcomes = work.map(_("Validating the mapping methods"), _validate, jobs[::-1])[::-1]
    done = [found for found in outcomes if not isinstance(found, Problem)]
    squares = {}
    for method in methods:
        errors = [found.errors for found, _preview in done if found.method == method]
        if method != "mean" and len(errors) == len(dated) > 0:
            table = np.full((len(dated), len(job.readings.names)), np.nan)
            table[~np.isnan([each.values for each in dated])] = np.concatenate(errors) ** 2
            squares[method] = np.ma.masked_invalid(table).mean(axis=0).compressed()
    return CrossValidation(
        validations=tuple(found for found, _preview in done),
        winner=list(squares)[preferred(list(squares.values()))] if squares else "osk",
        previews=tuple(preview for _found, preview in done if preview),
        problems=tuple({str(found): found for found in outcomes if isinstance(found, Problem)}.values()),
    )


def _chosen_fit(job: MapJob, winner: str) -> tuple[KrigingFit, list[Problem]]:
    """`auto` gives way to ordinary kriging on a date where the winner cannot work."""
    day, problems = job.settings.day or "", []
    if job.is_uniform:
        message = N_("Every station has the same value, so the map has that value everywhere.")
        return job.but(method="mean").fit(), [problem("map-level", message, day=day)]
    if job.settings.method != "auto":
        found = job.fit()
    else:
        try:
            found = job.but(method=winner).fit()
        except Refusal:
            found = job.but(method="osk").fit()
    if job.has_elevation and not job.uses_elevation:
        problems.append(problem("map-no-elevation", N_("Elevation was not used: some places have none.")))
    validation = found.validation
    if validation.method != "mean" and validation.rmse >= plain_rmse(job.values, validation):
        message = N_(
            "This method does no better than the stations' plain mean. Do not trust the map's pattern."
        )
        problems.append(problem("map-no-better", message, day=day))
    return found, problems


def estimate_at(job: MapJob, winner: str = "osk") -> Estimated:
    assert job.targets is not None
    found, problems = _chosen_fit(job, winner)
    estimate, sd = found.predict(job.targets)
    return Estimated(estimate, 0 * sd if job.is_uniform else sd, found.validation, tuple(problems))


def _grid(job: MapJob, found: KrigingFit, cells: int) -> MapGrid:
    x, y = geography.grid_for(job.readings.stations, job.outline, cells)
    xy = geography.cells_of(x, y)
    inside = geography.inside(xy, job.outline)
    heights = geography.elevations(job.terrain, xy.reshape(-1, 2)).reshape(inside.shape)
    covered = ~np.isnan(heights) if job.uses_elevation else True
    if cells == CELLS and not (inside & covered).any():
        message = N_("No part of the map lies inside both the boundary and the elevation grid.")
        raise refusal("map-no-cells", message)
    # The margin lets contours run right up to the boundary.
    wanted = binary_dilation(inside, np.ones((3, 3)), iterations=3) & covered
    grids = np.full((2, *wanted.shape), np.nan)
    if wanted.any():
        east, north = xy[wanted].T
        grids[:, wanted] = found.predict(Places(x=east, y=north, elevation=heights[wanted]))
    estimate, sd = rounded(grids)
    return MapGrid(
        x=x, y=y, estimate=estimate, sd=0 * sd if job.is_uniform else sd, margin=Packed.of(~inside)
    )


def draw(job: MapJob, winner: str = "osk") -> KrigedMap:
    found, problems = _chosen_fit(job, winner)
    readings, reported = job.readings, np.flatnonzero(~np.isnan(job.values))
    local = periods.local_correlation(readings, job.settings.day)
    return KrigedMap(
        quantity=readings.quantity,
        day=job.settings.day,
        since=job.settings.since,
        grid=_grid(job, found, CELLS),
        outline=None if job.outline is None else job.outline.round(1),
        stations=readings.stations.only(reported),
        names=tuple(readings.names[index] for index in reported),
        values=job.values[reported],
        local_correlation=None if local is None else local[reported],
        validation=found.validation,
        sample=found.sample,
        plausible=tuple(found.plausible),
        problems=tuple(problems),
    )


def in_context(found: KrigedMap, project: Project, readings: Readings) -> KrigedMap:
    """With the plants that lie on it, and the whole record's daily mean."""
    found = found.but(daily_mean=periods.daily_mean(readings))
    plants = project.included("discharge")
    sites = {key: site for key, site in sites_of(project, plants).items() if site.system}
    if not sites:
        return found
    if not found.stations.system:
        return found.but(problems=(*found.problems, geography.NO_SYSTEM))
    places = geography.places_of(list(sites.values()), found.stations.system)
    shown = np.flatnonzero(found.grid.covers(places))
    names = [plant.name for plant in plants if plant.id in sites]
    return found.but(plants=places.only(shown), plant_names=tuple(names[index] for index in shown))


def draw_project(project: Project, work: Work, winner: str) -> KrigedMap:
    readings, problems = readings_of(project, mapped_quantity(project))
    job, notes = job_for(project.maps, readings)
    found = in_context(work.call(_("Kriging"), partial(draw, winner=winner), job), project, readings)
    return found.but(inputs=map_digest(project), problems=(*problems, *notes, *found.problems))


def run_map(
    project: Project, work: Work, earlier: CrossValidation | None = None
) -> tuple[KrigedMap, CrossValidation]:
    """An `earlier` comparison that still fits is kept, so that another date costs one fit and not eight."""
    job = job_for(project.maps, readings_of(project, mapped_quantity(project))[0])[0]
    day = job.settings.day if job.settings.since else None
    digest = map_digest(project, project.maps.settings.but(day=day, method="auto"))
    compared = current(earlier, digest) or compare(job, work).but(inputs=digest)
    return draw_project(project, work, compared.winner), compared
