"""The map page: a map of what the stations measure, and kriged rain for the plants."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtWidgets import QMenu

from wcdesk.analysis.maps import rain
from wcdesk.analysis.maps.geography import outline_among
from wcdesk.analysis.maps.readings import map_digest, mappable, mapped_quantity, readings_of
from wcdesk.analysis.work import Work
from wcdesk.controllers.pages.analysis import AnalysisController, exportable
from wcdesk.controllers.pages.positions import edit_positions
from wcdesk.controllers.session import Session
from wcdesk.model.language import _, long_date, translated
from wcdesk.model.problem import Problem
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.quantities import quantity_name
from wcdesk.model.series import after
from wcdesk.model.staleness import current
from wcdesk.model.studies.maps import METHOD_NAMES, SHAPE_NAMES, KrigedMap, MapStudy, Places
from wcdesk.reports.document.blocks import Block, Chart
from wcdesk.reports.document.csv_file import write_csv
from wcdesk.reports.maps import charts, document
from wcdesk.reports.maps.files import grid_table, write_ascii_grid
from wcdesk.storage.importing.files.loading import FILE_PATTERNS
from wcdesk.views.form import Check, Choice, Day, Field, Number, Several
from wcdesk.views.pages.analysis import AnalysisPage
from wcdesk.views.pages.maps import DatePicker
from wcdesk.views.printing.devices import chart_png
from wcdesk.views.widgets import button, choose_to_open

BOUNDARY_SUFFIXES = ".geojson", ".json", ".shp", ".zip"
SHAPEFILE_PARTS = ".dbf", ".shx", ".prj", ".cpg", ".sbn", ".sbx", ".qmd"
REDRAWING = "quantity", "period", "since", "method"
"""A change to these is mapped at once."""
Layers = tuple[dict[str, Any], list[Problem]]
"""Fields of the study, and what was skipped."""


class Mappable(NamedTuple):
    project: Project
    offered: list[str]
    quantity: str
    digest: str


class MapsController(AnalysisController[MapStudy]):
    part = "maps"
    expects = "stations"
    _mappable: Mappable | None = None

    def __init__(self, session: Session) -> None:
        invitation = _(
            "Map anything measured at stations, and give each plant rain from the gauges around it. "
            "Drop a table with station, date, longitude, latitude and the value, "
            "or the weather service's files together with its station list."
        )
        super().__init__(session, AnalysisPage(_("Maps")), invitation)
        self.dates = DatePicker()
        self.dates.chosen.connect(self._show_day)
        self.view.main.insertWidget(0, self.dates)
        self.view.form.edited.connect(self._redraw_after)
        self.rain_button, self.rain_menu = button(_("Use as a plant's rain")), QMenu(self.view)
        self.rain_button.setMenu(self.rain_menu)
        self.rain_menu.aboutToShow.connect(self._list_plants)
        self.positions_button = button(_("Positions…"), partial(edit_positions, session, self.view))
        self.view.tools.insertWidget(0, self.positions_button)
        self.view.tools.insertWidget(1, self.rain_button)
        self._layer_actions = [
            self.view.load_menu.addAction(_("Boundary (GeoJSON or shapefile)…"), self._choose_boundary),
            self.view.load_menu.addAction(_("Elevation grid…"), self._choose_terrain),
            self.view.load_menu.addAction(_("Remove the boundary and elevations"), self._remove_layers),
        ]
        self.add_export(_("Grid as CSV…"), "estimates.csv", _write_table)
        self.add_export(_("Grid for a GIS (ASCII grid)…"), "estimate.asc", _write_raster)
        self.add_export(
            _("Picture of the estimate…"), "map.png", partial(_write_picture, charts.estimate_map)
        )
        self.add_export(
            _("Picture of the uncertainty…"),
            "uncertainty.png",
            partial(_write_picture, charts.uncertainty_map),
        )

    @property
    def mappable(self) -> Mappable:
        """Worked out once for each state of the project, which may have thousands of stations."""
        project = self.session.project
        if self._mappable is None or self._mappable.project is not project:
            self._mappable = Mappable(
                project, mappable(project), mapped_quantity(project), map_digest(project)
            )
        return self._mappable

    @property
    def shown(self) -> KrigedMap | None:
        """The last map of this quantity, even if it is out of date."""
        found = self.session.results.map
        return found if found and found.quantity == self.mappable.quantity else None

    def has_data(self) -> bool:
        return bool(self.mappable.offered)

    def fields(self, study: MapStudy) -> Sequence[Field]:
        settings, key, shown = study.settings, self.mappable.quantity, self.shown
        names = {each: quantity_name(each) for each in self.mappable.offered}
        fields: list[Field] = [Choice("quantity", _("Quantity"), key, names)]
        if shown and shown.day:
            since = settings.since or (None if len(shown.daily_mean) else shown.since)
            fields.append(Check("period", _("Total or mean of a period"), since is not None))
            fields += [Day("since", _("First day"), since)] if since else []
        methods = {"auto": _("Chosen by validation")} | translated(METHOD_NAMES)
        fields += [
            Number(
                "limit",
                _("Limit, to map the chance of passing it"),
                study.limits.get(key),
                -1e9,
                1e9,
                6,
                _("None"),
            ),
            Choice("method", _("Method"), settings.method, methods),
            Choice("shape", _("Variogram shape"), settings.shape, translated(SHAPE_NAMES)),
        ]
        if shown and shown.day and not shown.since:
            offered = {day: long_date(day) for day in sorted({*settings.dates, shown.day})}
            tip = _(
                "Move the slider to a date, then tick it. With none ticked, Run takes the date on the map."
            )
            fields.append(
                Several("dates", _("Dates to compare the methods on"), settings.dates, offered, tip=tip)
            )
        return fields

    def with_setting(self, study: MapStudy, key: str, value: Any) -> MapStudy:
        settings, day = study.settings, self.shown.day if self.shown else None
        if key == "limit":
            limits = study.limits | {self.mappable.quantity: value}
            return study.but(limits={name: limit for name, limit in limits.items() if limit is not None})
        if key == "quantity":
            return study.but(settings=settings.but(quantity=value, day=None, since=None, dates=()))
        if key == "period" and day:
            since = min(day.replace(day=1), after(day, -6))
            return study.but(settings=settings.but(day=day, since=since if value else None))
        return super().with_setting(study, key, value)

    def compute(self, file: ProjectFile, work: Work, afresh: bool = True) -> dict[str, Any]:
        from wcdesk.analysis.maps.mapping import run_map

        found, compared = run_map(file.project, work, None if afresh else file.results.map_methods)
        return {"map": found, "map_methods": compared}

    def blocks(self, file: ProjectFile) -> Sequence[Block]:
        # While the next date's map is being made the last one stays, under the out-of-date banner.
        if (found := file.results.map) is None:
            return []
        return document.blocks(found, file.results.map_methods, file.project.maps.limits.get(found.quantity))

    def outdated(self, file: ProjectFile) -> bool:
        return file.results.map is not None and current(file.results.map, self.mappable.digest) is None

    def refresh(self) -> None:
        super().refresh()
        project, shown = self.session.project, self.shown
        for action in self._layer_actions:
            action.setEnabled(self.has_data())
        self.positions_button.setVisible(bool(project.nodes))
        self.rain_button.setVisible("rain" in self.mappable.offered and bool(project.included("discharge")))
        days = shown.daily_mean.days[np.isfinite(shown.daily_mean.values)].tolist() if shown else []
        self.dates.show_days(days, project.maps.settings.day or (shown.day if shown else None))

    def drop(self, paths: list[Path]) -> None:
        boundaries = [path for path in paths if path.suffix.lower() in BOUNDARY_SUFFIXES]
        if boundaries:
            self._load(boundaries[0], _boundary)
        tables = [p for p in paths if p not in boundaries and p.suffix.lower() not in SHAPEFILE_PARTS]
        if tables or not paths:
            super().drop(tables)

    def _redraw(self) -> None:
        """The method stays as it was chosen, so that a step costs one fit and not eight."""
        if self.has_data():
            self.run(partial(self.compute, afresh=False))

    def _redraw_after(self, key: str, value: object) -> None:
        if key in REDRAWING:
            self._redraw()

    def _show_day(self, day: object) -> None:
        self.edit(_("Change the map's date"), super().with_setting(self.study, "day", day))
        self._redraw()

    def _choose_boundary(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in BOUNDARY_SUFFIXES)
        if path := choose_to_open(self.view, _("Load a file"), _("Boundaries") + f" ({patterns})"):
            self._load(path, _boundary)

    def _choose_terrain(self) -> None:
        if path := choose_to_open(self.view, _("Load a file"), _("Data files") + f" ({FILE_PATTERNS})"):
            self._load(path, _terrain)

    def _load(self, path: Path, read: Callable[[Path, Project], Layers]) -> None:
        def loaded(found: Layers) -> None:
            self.edit(_("Load {file}", file=path.name), self.study.but(**found[0]))
            self._redraw()
            self.problems = found[1]

        project = self.session.project
        self.session.run(lambda work: read(path, project), loaded, self.show_problem)

    def _remove_layers(self) -> None:
        self.edit(_("Remove the boundary and elevations"), self.study.but(boundary=None, terrain=None))
        self._redraw()

    def _list_plants(self) -> None:
        plants = self.session.project.included("discharge")
        self.rain_menu.clear()
        self.rain_menu.addAction(_("Every plant"), partial(self._give_rain, None)).setEnabled(bool(plants))
        for plant in plants:
            self.rain_menu.addAction(plant.name.replace("&", "&&"), partial(self._give_rain, plant.id))

    def _give_rain(self, plant_id: str | None) -> None:
        before = self.session.project
        plants = [plant for plant in before.included("discharge") if plant_id in (None, plant.id)]

        def done(found: tuple[Project, list[Problem]]) -> None:
            project, self.problems = found
            if self.session.project.nodes != before.nodes:
                self._give_rain(plant_id)  # They were edited meanwhile, and that edit must not be lost.
            elif project.nodes != before.nodes:
                self.session.edit(_("Use as a plant's rain"), self.session.project.but(nodes=project.nodes))
                self.session.told.emit(_("The kriged rain is now in use. Run the forecast again."))
            self.invalidate()

        def krige(work: Work) -> tuple[Project, list[Problem]]:
            return work.call(_("Kriging"), partial(rain.with_kriged_rain, before), plants)

        self.session.run(krige, done, self.show_problem)


def _stations(project: Project) -> Places:
    return readings_of(project, mapped_quantity(project))[0].stations


def _boundary(path: Path, project: Project) -> Layers:
    from wcdesk.storage.importing.records.map_layers import read_boundary

    boundary = read_boundary(path)
    if mappable(project):
        outline_among(boundary, _stations(project))  # Refuses one that cannot be placed.
    return {"boundary": boundary}, []


def _terrain(path: Path, project: Project) -> Layers:
    from wcdesk.storage.importing.records.map_layers import read_terrain

    terrain, problems = read_terrain(path, _stations(project))
    return {"terrain": terrain}, problems


def _write_table(file: ProjectFile, path: Path) -> None:
    found = exportable(file.results.map)
    write_csv(grid_table(found, file.project.maps.limits.get(found.quantity)), path)


def _write_raster(file: ProjectFile, path: Path) -> None:
    found = exportable(file.results.map)
    write_ascii_grid(found, found.grid.estimate, path)


def _write_picture(chart: Callable[[KrigedMap, float], Chart], file: ProjectFile, path: Path) -> None:
    path.write_bytes(chart_png(chart(exportable(file.results.map), charts.FULL_PAGE), 1))
