"""A rain series for each plant, kriged from the gauges around it without a look at any later day."""

import numpy as np

from wcdesk.analysis.maps.covariance import distances
from wcdesk.analysis.maps.geography import places_of
from wcdesk.analysis.maps.readings import Readings, readings_of, sites_of
from wcdesk.model.language import N_, _
from wcdesk.model.node import Node
from wcdesk.model.problem import Problem, Refusal, problem, refusal
from wcdesk.model.project import Project
from wcdesk.model.series import DailySeries
from wcdesk.model.studies.maps import KRIGED_ID, Variogram
from wcdesk.model.value import Floats

MIN_GAUGES = 3
FARTHEST_GAUGE = 50_000
MIN_TO_FIT, MIN_WET_DAYS, DAYS_LEARNT = 6, 20, 1100
USUAL = Variogram(shape="exponential", nugget=0.02, sill=1, range=30_000)
"""Assumed until the gauges have shown their own."""


def _variogram(xy: Floats, past: Floats) -> Variogram:
    """One day's few gauges cannot show a variogram, so the wet days are pooled, each at unit variance."""
    from wcdesk.analysis.maps.variogram import fit_variogram, sample_variogram

    past = past[(~np.isnan(past)).sum(axis=1) >= MIN_TO_FIT]
    wet = past[(np.nanmean(past, axis=1) >= 1) & (np.nanstd(past, axis=1) > 0)]
    if len(wet) < MIN_WET_DAYS:
        return USUAL
    seen = ~np.isnan(wet).all(axis=0)
    scaled = wet[:, seen] / np.nanstd(wet, axis=1, keepdims=True)
    return fit_variogram(sample_variogram(xy[seen], scaled), "exponential")


def rain_at(readings: Readings, places: Floats) -> list[DailySeries]:
    """Each quarter's variogram comes from the days before it, and each day's rain from that day's gauges."""
    from wcdesk.analysis.maps.kriging import Kriging

    xy, values = readings.stations.xy, readings.values
    quarters = np.array([day.year * 4 + (day.month - 1) // 3 for day in readings.days])
    rain = np.full((len(places), len(values)), np.nan)
    for quarter in np.unique(quarters):
        rows = np.flatnonzero(quarters == quarter)
        model = _variogram(xy, values[: rows[0]][-DAYS_LEARNT:])
        patterns, pattern_of = np.unique(~np.isnan(values[rows]), axis=0, return_inverse=True)
        for index, reporting in enumerate(patterns):
            if reporting.any():
                days = rows[pattern_of == index]
                rain[:, days] = Kriging(model, xy[reporting]).predict(values[days][:, reporting].T, places)[0]
    rain = np.maximum(rain, 0).round(2)
    return [DailySeries().with_values(dict(zip(readings.days, row, strict=True))).trimmed() for row in rain]


def with_kriged_rain(project: Project, plants: list[Node]) -> tuple[Project, list[Problem]]:
    """Each of these plants gets a rain gauge of its own, or has it brought up to date."""
    readings, problems = readings_of(project, "rain")
    if not (readings.days and len(readings.names) >= MIN_GAUGES):
        message = N_("A plant's rain needs daily rain from {fewest} gauges or more.")
        raise refusal("map-not-rain", message, fewest=MIN_GAUGES)
    places, sites = {}, sites_of(project, plants)
    for plant in plants:
        if plant.id not in sites:
            message = N_(
                "It has no position. Type its longitude and latitude under Positions on the Maps page."
            )
            problems.append(problem("map-no-position", message, node=plant.name))
            continue
        place = places_of([sites[plant.id]], readings.stations.system).xy
        if distances(place, readings.stations.xy).min() <= FARTHEST_GAUGE:
            places[plant.id] = place[0]
        else:
            message = N_("No gauge is within {km} km, so it got no kriged rain. Check its position.")
            problems.append(problem("map-far-plant", message, node=plant.name, km=FARTHEST_GAUGE // 1000))
    series = rain_at(readings, np.array(list(places.values()))) if places else []
    nodes = {node.id: node for node in project.nodes}
    for plant_id, rain in zip(places, series, strict=True):
        name = _("{plant} (kriged rain)", plant=nodes[plant_id].name)
        gauge = nodes.get(KRIGED_ID + plant_id) or Node(id=KRIGED_ID + plant_id, name=name, role="rain")
        nodes[gauge.id] = gauge.but(raw=rain, included=True)
        nodes[plant_id] = nodes[plant_id].but(rain_gauge=gauge.id)
    return project.but(nodes=tuple(nodes.values())), problems


def with_rain_renewed(project: Project) -> tuple[Project, list[Problem]]:
    """After an import: kriged rain follows the gauges' new days."""
    plants = [node for node in project.nodes if node.rain_gauge == KRIGED_ID + node.id]
    if not plants:
        return project, []
    try:
        return with_kriged_rain(project, plants)
    except Refusal as refused:
        return project, [refused.problem]
