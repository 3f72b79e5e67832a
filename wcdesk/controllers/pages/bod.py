"""The BOD page: today's measurements in, an estimate out."""

import math
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

from wcdesk.analysis.work import Work
from wcdesk.controllers.pages.loader import AnalysisController, exportable, translated
from wcdesk.controllers.session import Session
from wcdesk.model.language import _
from wcdesk.model.problem import Problem
from wcdesk.model.studies.bod import PROTOCOL_NAMES, BodStudy, Measurement
from wcdesk.reports import bod as report
from wcdesk.reports.document.blocks import Block
from wcdesk.reports.document.csv_file import write_csv
from wcdesk.storage.importing.cells.words import laboratory_number
from wcdesk.storage.importing.records.bod import read_samples
from wcdesk.views.form import Choice, Field, Number, Several
from wcdesk.views.pages.analysis import AnalysisPage
from wcdesk.views.pages.bod import DayDialog
from wcdesk.views.widgets import button


class BodController(AnalysisController[BodStudy]):
    part = "bod"

    def __init__(self, session: Session) -> None:
        invitation = _(
            "Estimate today's influent BOD, five days before the laboratory can. Drop a file with a date, "
            "BOD and quick measurements such as COD, SS and flow: at least 40 days with a BOD result."
        )
        super().__init__(session, AnalysisPage(_("Influent BOD")), invitation)
        self.type_button = button(_("Type measurements…"), self._type_day, "primary")
        self.compare_button = button(_("Compare the methods"), lambda: self.run(self._compare))
        self.view.tools.insertWidget(0, self.type_button)
        self.view.tools.insertWidget(1, self.compare_button)
        self.add_input(_("Start afresh from a file…"), lambda study, path: read_samples(None, path))
        self.add_export(_("Every day's estimate as CSV…"), "estimates.csv", _write_estimates)

    def read(self, study: BodStudy | None, path: Path) -> tuple[BodStudy, Sequence[Problem]]:
        return read_samples(study, path)

    def fields(self, study: BodStudy) -> Sequence[Field]:
        settings, names = study.settings, {m.name: m.name for m in study.measurements}
        target, cod, flow = (m.name if m else "" for m in (study.target, study.cod, study.flow))
        others = {name: name for name in names if name != target}
        return [
            Choice("target", _("Laboratory BOD"), target, names),
            Several("inputs", _("Estimate from"), tuple(m.name for m in study.inputs), others),
            Choice("flow", _("Flow, for the load (㎥/d)"), flow, others),
            Number("design_bod", _("Design BOD (mg/L)"), settings.design_bod, 0.1, 1e6, 1, _("No warning")),
            Number("lab_days", _("Days until a result is known"), settings.lab_days, 1, 60),
            Choice("cod", _("COD or TOC, for the fixed ratio"), cod, others),
            Choice("protocol", _("How methods are compared"), settings.protocol, translated(PROTOCOL_NAMES)),
        ]

    def compute(self, study: BodStudy, work: Work) -> dict[str, Any]:
        from wcdesk.analysis.bod.daily import estimate

        return {"estimates": study.current_estimates or work.call(_("Estimating BOD"), estimate, study)}

    def _compare(self, study: BodStudy, work: Work) -> dict[str, Any]:
        from wcdesk.analysis.bod.comparison import compare

        return self.compute(study, work) | {"comparison": compare(study, work)}

    def blocks(self, study: BodStudy) -> Sequence[Block]:
        return report.blocks(study)

    def outdated(self, study: BodStudy) -> bool:
        return study.estimates is not None and study.current_estimates is None

    def refresh(self) -> None:
        super().refresh()
        for control in (self.type_button, self.compare_button):
            control.setVisible(self.study is not None)

    def _type_day(self) -> None:
        if (study := self.study) is None:
            return
        shown = {m.name: m for m in (*study.inputs, study.flow, study.target) if m}
        dialog = DayDialog(self.view, date.today())

        def stored(day: date) -> dict[str, str]:
            return {name: "" if (v := m.series.on(day)) is None else f"{v:.10g}" for name, m in shown.items()}

        def show(day: date) -> None:
            # What was typed before the date was corrected belongs to the corrected date.
            typed = {name: text for name, text in dialog.form.values.items() if text != before.get(name)}
            before.update(stored(day))
            dialog.show_values({name: _label(m) for name, m in shown.items()}, before | typed)

        def save() -> None:
            changed = {name: text for name, text in dialog.form.values.items() if text != before[name]}
            values = {name: laboratory_number(text) if text else None for name, text in changed.items()}
            if wrong := [name for name, value in values.items() if value is not None and math.isnan(value)]:
                dialog.show_error(_("{names}: type a number, ND or <0.5.", names=", ".join(wrong)))
            elif dialog.day > date.today():
                dialog.show_error(_("The sampling date is in the future."))
            else:
                dialog.accept()
                self.edit(_("Type a day's measurements"), (self.study or study).with_day(dialog.day, values))
                self.run()

        before: dict[str, str] = {}
        show(dialog.day)
        dialog.day_chosen.connect(show)
        dialog.saved.connect(save)
        dialog.exec()
        dialog.deleteLater()


def _label(measurement: Measurement) -> str:
    name, unit = measurement.name, _(measurement.unit)
    return name if unit in name else f"{name} [{unit}]"


def _write_estimates(study: BodStudy, path: Path) -> None:
    write_csv(report.estimate_table(study, exportable(study.current_estimates)), path)
