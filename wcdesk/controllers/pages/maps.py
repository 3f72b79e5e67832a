"""The map page: stations in, a map out, and kriged rain for the plants."""

from collections.abc import Sequence
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QMenu

from wcdesk.analysis.maps import rain
from wcdesk.analysis.maps.checks import usable_readings
from wcdesk.analysis.maps.geography import grid_for
from wcdesk.analysis.work import Work
from wcdesk.controllers.pages.loader import AnalysisController, exportable, translated
from wcdesk.controllers.pages.positions import edit_positions
from wcdesk.controllers.session import Session
from wcdesk.model.language import _, long_date
from wcdesk.model.problem import Problem
from wcdesk.model.project import Project
from wcdesk.model.studies.maps import KOREAN_SYSTEMS, METHOD_NAMES, SHAPE_NAMES, MapStudy, Readings
from wcdesk.reports import maps as report
from wcdesk.reports.document.blocks import Block
from wcdesk.reports.document.csv_file import write_csv
from wcdesk.storage.importing.records.boundary import read_boundary
from wcdesk.storage.importing.records.maps import read_stations, read_terrain
from wcdesk.views.form import Check, Choice, Field, Several
from wcdesk.views.pages.analysis import AnalysisPage
from wcdesk.views.pages.maps import DateSlider
from wcdesk.views.widgets import button, choose_to_open

BOUNDARY_SUFFIXES = ".geojson", ".json"


class MapsController(AnalysisController[MapStudy]):
    part = "maps"

    def __init__(self, session: Session) -> None:
        invitation = _(
            "Map anything measured at stations, and give each plant rain from the gauges around it. "
            "Drop a table with station, date, longitude, latitude (or x and y in metres) and the value."
        )
        super().__init__(session, AnalysisPage(_("Maps")), invitation)
        self.dates = DateSlider()
        self.dates.chosen.connect(self._show_day)
        self.view.main.insertWidget(0, self.dates)
        self.rain_button, self.rain_menu = button(_("Use as a plant's rain")), QMenu(self.view)
        self.rain_button.setMenu(self.rain_menu)
        self.rain_menu.aboutToShow.connect(self._list_plants)
        self.positions_button = button(_("Positions…"), partial(edit_positions, session, self.view))
        self.view.tools.insertWidget(0, self.positions_button)
        self.view.tools.insertWidget(1, self.rain_button)
        self._gauges = self.view.load_menu.addAction(_("The project's rain gauges"), self._use_gauges)
        self.view.load_menu.addAction(_("Boundary (GeoJSON)…"), self._choose_boundary)
        self.add_input(_("Elevation grid…"), _with_terrain)
        self.view.load_menu.addAction(_("Remove the boundary and elevations"), self._remove_extras)
        self.add_export(_("Grid as CSV…"), "estimates.csv", _write_grid)
        self.add_export(_("Picture of the estimate…"), "map.png", partial(self._write_picture, 0))
        self.add_export(_("Picture of the uncertainty…"), "uncertainty.png", partial(self._write_picture, 1))

    def read(self, study: MapStudy | None, path: Path) -> tuple[MapStudy, Sequence[Problem]]:
        if study and path.suffix.lower() in BOUNDARY_SUFFIXES:
            bounded = study.but(boundary=read_boundary(path))
            grid_for(usable_readings(study)[0], bounded.boundary)  # Refuses one that cannot be placed.
            return bounded, []
        quantities, problems = read_stations(path)
        return _renewed(study, quantities, from_gauges=False), problems

    def fields(self, study: MapStudy) -> Sequence[Field]:
        settings, readings = study.settings, study.readings
        methods = {"auto": _("Chosen by validation")} | translated(METHOD_NAMES)
        fields: list[Field] = [
            Choice(
                "quantity",
                _("Quantity"),
                settings.quantity,
                {q.quantity: q.quantity for q in study.quantities},
            ),
            Check("rain", _("It is daily rain (mm)"), settings.rain),
            Choice("method", _("Method"), settings.method, methods),
            Choice("shape", _("Variogram shape"), settings.shape, translated(SHAPE_NAMES)),
        ]
        if readings and not readings.in_degrees:
            systems = {"": _("Not known")} | translated(KOREAN_SYSTEMS)
            fields.append(Choice("system", _("Coordinate system of x and y"), readings.system, systems))
        if shown := study.day:
            offered = {day: long_date(day) for day in sorted({*settings.dates, shown})}
            tip = _(
                "Move the slider to a date, then tick it. With none ticked, Run takes the date on the map."
            )
            fields.append(
                Several("dates", _("Dates to compare the methods on"), settings.dates, offered, tip=tip)
            )
        return fields

    def with_setting(self, study: MapStudy, key: str, value: Any) -> MapStudy:
        if key == "system":
            return study.but(quantities=tuple(q.but(system=value) for q in study.quantities))
        return study.showing(value) if key == "quantity" else super().with_setting(study, key, value)

    def compute(self, study: MapStudy, work: Work, afresh: bool = True) -> dict[str, Any]:
        from wcdesk.analysis.maps.mapping import compare, draw

        taken = {"quantities": (rain.gauge_readings(self.session.project),)} if study.from_gauges else {}
        study = study.but(**taken)
        contest = (None if afresh else study.current_contest) or compare(study, work)
        picture = work.call(_("Kriging"), draw, study.but(contest=contest))
        return {**taken, "contest": contest, "picture": picture}

    def blocks(self, study: MapStudy) -> Sequence[Block]:
        # While the slider's next map is being made the last one stays, under the out-of-date banner.
        if study.picture:
            study = super().with_setting(study, "day", study.picture.validation.day)
        return report.blocks(study, self.session.project.included("discharge"))

    def outdated(self, study: MapStudy) -> bool:
        return study.picture is not None and study.current_picture is None

    def refresh(self) -> None:
        super().refresh()
        study = self.study or MapStudy()
        self._gauges.setEnabled(True)
        self.positions_button.setVisible(bool(self.session.project.included("discharge", "rain")))
        self.rain_button.setVisible(study.settings.rain)
        if readings := study.readings:
            self.dates.show_days(readings.mappable_days, study.day)

    def _show_day(self, day: date) -> None:
        """The method stays as it was chosen, so that a step costs one fit and not eight."""
        if study := self.study:
            self.edit(_("Change the map's date"), super().with_setting(study, "day", day))
            self.run(partial(self.compute, afresh=False))

    def _use_gauges(self) -> None:
        def take(readings: Readings) -> None:
            self.edit(_("The project's rain gauges"), _renewed(self.study, (readings,), from_gauges=True))
            self.run()

        project = self.session.project
        self.session.run(lambda work: rain.gauge_readings(project), take, self.show_problem)

    def _choose_boundary(self) -> None:
        if path := choose_to_open(self.view, _("Load a file"), "GeoJSON (*.geojson *.json)"):
            self.load(path)

    def _remove_extras(self) -> None:
        if study := self.study:
            self.edit(_("Remove the boundary and elevations"), study.but(boundary=None, terrain=None))
            self.run()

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

    def _write_picture(self, which: int, study: MapStudy, path: Path) -> None:
        from wcdesk.views.printing.devices import chart_png

        charts = report.maps(
            study, exportable(study.current_picture), self.session.project.included("discharge"), height=2.4
        )
        path.write_bytes(chart_png(charts[which], 1))


def _renewed(study: MapStudy | None, quantities: tuple[Readings, ...], from_gauges: bool) -> MapStudy:
    """A newer file of the same stations keeps the choices made for them, and other stations start afresh."""
    old = study.readings if study else None
    new = next((q for q in quantities if old and q.quantity == old.quantity), None)
    if (
        study
        and old
        and new
        and {*map(tuple, old.stations.xy.round())} & {*map(tuple, new.stations.xy.round())}
    ):
        placed = tuple(q.but(system=q.system or old.system) for q in quantities)
        settings = study.settings.but(day=None, dates=tuple(d for d in study.settings.dates if d in new.days))
        return study.but(quantities=placed, from_gauges=from_gauges, settings=settings)
    return MapStudy(quantities=quantities, from_gauges=from_gauges).showing(quantities[0].quantity)


def _with_terrain(study: MapStudy, path: Path) -> tuple[MapStudy, Sequence[Problem]]:
    terrain, problems = read_terrain(path, usable_readings(study)[0])
    return study.but(terrain=terrain), problems


def _write_grid(study: MapStudy, path: Path) -> None:
    write_csv(report.grid_table(usable_readings(study)[0], exportable(study.current_picture)), path)
