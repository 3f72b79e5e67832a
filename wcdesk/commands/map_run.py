"""The work of `wcdesk map`: from its options to a job for each date, and on to the files."""

import math
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import partial
from pathlib import Path

import click
import numpy as np
import pandas as pd

from wcdesk.analysis.maps import mapping, periods
from wcdesk.analysis.maps.mapping import MapJob
from wcdesk.analysis.maps.readings import Readings, mappable, mapped_quantity, readings_of
from wcdesk.analysis.work import Work
from wcdesk.commands.inputs import opened
from wcdesk.commands.shared import warn
from wcdesk.model.language import N_, _
from wcdesk.model.problem import refusal
from wcdesk.model.project import Project
from wcdesk.model.studies.maps import METHOD_NAMES, CrossValidation, KrigedMap, MapSettings, Shape, Variogram
from wcdesk.reports.document.blocks import Block
from wcdesk.reports.document.csv_file import write_csv
from wcdesk.reports.framing import title_block
from wcdesk.reports.maps import charts, document, files
from wcdesk.storage.atomic import replacing_together
from wcdesk.storage.importing.cells.words import bare, folded, near_names
from wcdesk.storage.importing.records.map_layers import read_boundary, read_targets, read_terrain
from wcdesk.storage.importing.records.naming import quantity_named

COMPARED_DATES = 6
"""Validation on so many dates, evenly spread, is enough to choose a method for all."""


@dataclass(frozen=True)
class MapOptions:
    files: tuple[Path, ...]
    value: str
    at: Path | None
    dates: tuple[datetime, ...]
    since: datetime | None
    limit: float | None
    method: str | None
    shape: Shape | None
    variogram: tuple[float, float, float] | None
    rain: bool | None
    system: str | None
    x_is: str
    boundary: Path | None
    elevation: Path | None
    out: Path

    def settings(self, project: Project) -> MapSettings:
        """Laid over the project's own, except for its dates."""
        own, key = project.maps.settings, _quantity(project, self.value)
        if key != mapped_quantity(project):
            own = own.but(variogram=None, never_negative=None)  # They are of the project's own quantity.
        shape, variogram = self.shape or own.shape, own.variogram
        if self.variogram:
            nugget, sill, reach = self.variogram
            variogram = Variogram(shape=shape, nugget=nugget, sill=sill, range=reach)
        return MapSettings(
            quantity=key,
            method=self.method or own.method,
            shape=shape,
            variogram=variogram,
            never_negative=own.never_negative if self.rain is None else self.rain,
            since=self.since and self.since.date(),
        )


def _quantity(project: Project, value: str) -> str:
    """By its heading, with or without the unit."""
    if not (offered := mappable(project)):
        message = N_("There is nothing to map. It takes readings, and the positions of their stations.")
        raise refusal("map-no-values", message)
    if not value:
        return mapped_quantity(project)
    for form in (str, folded, bare, lambda heading: bare(heading.split(" / ")[-1])):
        if found := [key for key in offered if form(key) == form(value)]:
            return found[0]
    if (key := quantity_named(value)) in offered:
        return str(key)
    message = N_("There is no column named {name}. The table has: {names}")
    raise refusal("no-column", message, name=value, names=near_names(value, offered))


def _inputs(options: MapOptions) -> tuple[Project, Readings]:
    answers = {key: answer for key, answer in (("system", options.system), ("x_is", options.x_is)) if answer}
    project = opened(options.files, "stations", answers).project
    study = project.maps.but(settings=options.settings(project))
    readings, problems = readings_of(project.but(maps=study), study.settings.quantity)
    if options.boundary:
        study = study.but(boundary=read_boundary(options.boundary))
    if options.elevation:
        terrain, notes = read_terrain(options.elevation, readings.stations, options.x_is)
        study, problems = study.but(terrain=terrain), problems + notes
    warn(problems)
    return project.but(maps=study), readings


def run(options: MapOptions, work: Work) -> None:
    project, readings = _inputs(options)
    settings, targets, own_days = project.maps.settings, None, None
    asked = {day.date() for day in options.dates if readings.days}
    if options.at:
        targets, dated, notes = read_targets(options.at, readings.stations, bool(readings.days), options.x_is)
        warn(notes)
        if dated is not None and not options.dates:
            own_days, asked = dated, set(dated.tolist())
    recorded = periods.daily_mean(readings)
    days: list[date | None] = [*sorted(asked)] or [recorded.end if len(recorded) else None]
    jobs = []
    for day in days:
        job, notes = mapping.job_for(project.maps.but(settings=settings.but(day=day)), readings)
        jobs.append(replace(job, targets=targets and mapping.with_elevations(targets, job.terrain)))
        warn(notes)

    limit = project.maps.limits.get(settings.quantity) if options.limit is None else options.limit
    methods = list(METHOD_NAMES if settings.method == "auto" else dict.fromkeys(["mean", settings.method]))
    with replacing_together(options.out) as drafts:
        compared_days = sorted(asked)[:: math.ceil(len(days) / COMPARED_DATES)]
        compared = mapping.compare(jobs[-1].but(dates=compared_days), work, methods)
        if targets:
            table = _at_points(jobs, compared.winner, own_days, work)
        else:
            drawn = work.map(_("Kriging"), partial(mapping.draw, winner=compared.winner), jobs)
            maps = [mapping.in_context(each, project, readings) for each in drawn]
            _write_maps(project, maps, compared, limit, drafts)
            table = pd.concat(map(files.grid_table, maps))
        write_csv(files.with_chance(table, limit), drafts / "estimates.csv")
        write_csv(files.score_table(compared), drafts / "scores.csv")


def _at_points(jobs: list[MapJob], winner: str, own_days: np.ndarray | None, work: Work) -> pd.DataFrame:
    """Each point on its own date if it has one, or else on every date."""
    targets, tables = jobs[0].targets, []
    assert targets is not None
    every = np.arange(len(targets))
    rows = [every if own_days is None else every[own_days == job.settings.day] for job in jobs]
    jobs = [replace(job, targets=targets.only(own)) for job, own in zip(jobs, rows, strict=True)]
    estimated = work.map(_("Kriging"), partial(mapping.estimate_at, winner=winner), jobs)
    for own, job, found in zip(rows, jobs, estimated, strict=True):
        warn(found.problems)
        day, method = job.settings.day, found.validation.method
        click.echo((f"{day}: " if day else "") + document.validation_text(job.values, found.validation))
        table = files.estimate_table(targets.xy[own], targets.system, found.estimate, found.sd, day, method)
        tables.append(table.set_axis(own))
    return pd.concat(tables) if own_days is None else pd.concat(tables).sort_index()


def _write_maps(
    project: Project, maps: list[KrigedMap], compared: CrossValidation, limit: float | None, out: Path
) -> None:
    """Each date's picture and rasters, and the report."""
    from wcdesk.views.printing.devices import chart_png, write_pdf

    blocks: list[Block] = [title_block(project, _("Map by kriging"))]
    for found in maps:
        warn(found.problems)
        click.echo(document.conclusion(found))
        dated = f"-{found.day}" if len(maps) > 1 else ""
        (out / f"map{dated}.png").write_bytes(chart_png(charts.estimate_map(found, charts.FULL_PAGE), 1))
        files.write_ascii_grid(found, found.grid.estimate, out / f"estimate{dated}.asc")
        files.write_ascii_grid(found, found.grid.sd, out / f"sd{dated}.asc")
        blocks += document.blocks(found, compared if found is maps[-1] else None, limit, signed=True)
    write_pdf(blocks, out / "report.pdf")
