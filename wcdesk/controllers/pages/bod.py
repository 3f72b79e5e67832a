"""The BOD page: today's measurements in, an estimate out."""

import math
from collections.abc import Sequence
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from wcdesk.analysis.bod.estimates import current_estimates, renewed
from wcdesk.analysis.bod.log import PlantLog, log_of, name_of, sampled_plants
from wcdesk.analysis.work import Work
from wcdesk.controllers.pages.analysis import AnalysisController, exportable, translated
from wcdesk.controllers.session import Session
from wcdesk.model.language import _
from wcdesk.model.node import Correction, Node
from wcdesk.model.project import ProjectFile
from wcdesk.model.quantities import quantity
from wcdesk.model.studies.bod import PROTOCOL_NAMES, BodStudy
from wcdesk.reports import bod as report
from wcdesk.reports.document.blocks import Block
from wcdesk.reports.document.csv_file import write_csv
from wcdesk.storage.importing.cells.words import laboratory_number
from wcdesk.views.form import Choice, Field, Number, Several
from wcdesk.views.pages.analysis import AnalysisPage
from wcdesk.views.pages.bod import DayDialog
from wcdesk.views.widgets import button


class BodController(AnalysisController[BodStudy]):
    part = "bod"
    expects = "laboratory"
    picks = ("discharge",)

    def __init__(self, session: Session) -> None:
        invitation = _(
            "Estimate today's influent BOD, five days before the laboratory can. Drop a file with a date, "
            "BOD and quick measurements such as COD, SS and flow: at least 40 days with a BOD result."
        )
        super().__init__(session, AnalysisPage(_("Influent BOD")), invitation)
        self.type_button = button(_("Type measurements…"), self._type_day, "primary")
        self.compare_button = button(
            _("Compare the methods"), lambda: self.run(partial(self._compare, self.log))
        )
        self.view.tools.insertWidget(0, self.type_button)
        self.view.tools.insertWidget(1, self.compare_button)
        self.add_export(_("Every day's estimate as CSV…"), "estimates.csv", self._write_estimates)

    @property
    def choices(self) -> list[Node]:
        return sampled_plants(self.session.project)

    @property
    def log(self) -> PlantLog:
        return log_of(self.session.project, self.node)

    def has_data(self) -> bool:
        return bool(self.choices)

    def fields(self, study: BodStudy) -> Sequence[Field]:
        log = self.log
        settings, names = log.settings, {key: name_of(key) for key in log.series}
        others = {key: name for key, name in names.items() if key != settings.target}
        return [
            Choice("target", _("Laboratory BOD"), settings.target, names),
            Several("inputs", _("Estimate from"), tuple(log.inputs), others),
            Choice("flow", _("Flow, for the load (㎥/d)"), log.flow, others),
            Number("design_bod", _("Design BOD (mg/L)"), settings.design_bod, 0.1, 1e6, 1, _("No warning")),
            Number("lab_days", _("Days until a result is known"), settings.lab_days, 1, 60),
            Choice("cod", _("COD or TOC, for the fixed ratio"), log.cod, others),
            Choice("protocol", _("How methods are compared"), settings.protocol, translated(PROTOCOL_NAMES)),
        ]

    def with_setting(self, study: BodStudy, key: str, value: Any) -> BodStudy:
        return study.with_settings(self.node.id, **{key: value})

    def compute(self, file: ProjectFile, work: Work) -> dict[str, Any]:
        return {"bod_estimates": renewed(file, work)}

    def _compare(self, log: PlantLog, file: ProjectFile, work: Work) -> dict[str, Any]:
        from wcdesk.analysis.bod.comparison import compare

        comparisons = file.results.bod_comparisons | {log.plant.id: compare(log, work)}
        return self.compute(file, work) | {"bod_comparisons": comparisons}

    def blocks(self, file: ProjectFile) -> Sequence[Block]:
        return report.blocks(file, self.log)

    def outdated(self, file: ProjectFile) -> bool:
        return self.node.id in file.results.bod_estimates and not current_estimates(file, self.log)

    def refresh(self) -> None:
        super().refresh()
        for control in (self.type_button, self.compare_button):
            control.setVisible(self.has_data())

    def _write_estimates(self, file: ProjectFile, path: Path) -> None:
        write_csv(report.estimate_table(self.log, exportable(current_estimates(file, self.log))), path)

    def _type_day(self) -> None:
        log = self.log
        shown = [key for key in (*log.inputs, log.flow, log.settings.target) if key in log.plant.records]
        dialog = DayDialog(self.view, date.today())

        def stored(day: date) -> dict[str, str]:
            return {key: "" if (v := log.series[key].on(day)) is None else f"{v:.10g}" for key in shown}

        def show(day: date) -> None:
            # What was typed before the date was corrected belongs to the corrected date.
            typed = {name: text for name, text in dialog.form.values.items() if text != before.get(name)}
            before.update(stored(day))
            dialog.show_values({key: _label(log.plant, key) for key in shown}, before | typed)

        def save() -> None:
            changed = {name: text for name, text in dialog.form.values.items() if text != before[name]}
            values = {name: laboratory_number(text) if text else None for name, text in changed.items()}
            if wrong := [name for name, value in values.items() if value is not None and math.isnan(value)]:
                dialog.show_error(
                    _("{names}: type a number, ND or <0.5.", names=", ".join(map(name_of, wrong)))
                )
            elif dialog.day > date.today():
                dialog.show_error(_("The sampling date is in the future."))
            else:
                dialog.accept()
                self.session.edit_node(
                    _("Type a day's measurements"), _with_typed(self.node, dialog.day, values)
                )
                self.run()

        before: dict[str, str] = {}
        show(dialog.day)
        dialog.day_chosen.connect(show)
        dialog.saved.connect(save)
        dialog.exec()
        dialog.deleteLater()


def _label(plant: Node, key: str) -> str:
    unit = _(quantity(key, plant.record(key).unit).unit)
    return f"{name_of(key)} [{unit}]" if unit else name_of(key)


def _with_typed(plant: Node, day: date, values: dict[str, float | None]) -> Node:
    for key, value in values.items():
        record = plant.record(key)
        typed = Correction(day=day, kind="typed", old=record.series.on(day), new=value)
        plant = plant.with_record(key, record.but(corrections=(*record.corrections, typed)))
    return plant
