"""The Meter gaps page."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

from wcdesk.analysis.work import Work
from wcdesk.controllers.pages.loader import AnalysisController, exportable, name_field, translated
from wcdesk.controllers.session import Session
from wcdesk.model.language import _
from wcdesk.model.mapping import MEASURE_NAMES
from wcdesk.model.node import Node
from wcdesk.model.problem import Problem, Refusal
from wcdesk.model.studies.meters import METHOD_NAMES, NETWORKS, SCOPE_NAMES, Meter, MeterStudy
from wcdesk.reports.document.blocks import Block
from wcdesk.reports.meters.filling import gaps_of, meter_blocks, usual_meter, write_filled
from wcdesk.storage.importing.records.meter_days import feed_node, without_fed_days
from wcdesk.storage.importing.records.meters import read_groups, read_meters, read_weather
from wcdesk.views.form import Choice, Field, Form, Words
from wcdesk.views.pages.analysis import AnalysisPage
from wcdesk.views.widgets import button, commit_typing

MAX_GAPS_LISTED = 50


class MetersController(AnalysisController[MeterStudy]):
    part = "meters"
    viewing = "meter", "gap", "node"

    def __init__(self, session: Session) -> None:
        invitation = _(
            "Fill the hours that remote meters dropped. Drop a file of hourly or 15-minute readings here."
        )
        super().__init__(session, AnalysisPage(_("Meter gaps")), invitation)
        self.add_input(_("Temperatures…"), read_weather)
        self.add_input(_("Groups of meters…"), read_groups)
        self.add_export(_("All hours as CSV…"), "filled.csv", _write_hours)
        self.compare_button = button(_("Compare all methods"), lambda: self.run(self._compare))
        self.remove_button = button(_("Remove the fills"), self._remove)
        self.feed_button = button(_("Add to its daily record"), self._feed)
        self.feed_form = Form(stacked=True)
        self.feed_form.edited.connect(self._set)
        for widget in (self.compare_button, self.remove_button, self.feed_form, self.feed_button):
            self.view.side.addWidget(widget)

    def read(self, study: MeterStudy | None, path: Path) -> tuple[MeterStudy, Sequence[Problem]]:
        return read_meters(study or MeterStudy(), path)

    def fields(self, study: MeterStudy) -> Sequence[Field]:
        meter = self._meter(study)
        gaps: dict[tuple[int, int] | None, str] = {}
        for start, stop in gaps_of(meter)[:MAX_GAPS_LISTED]:
            time = study.start + timedelta(hours=start)
            gaps[start, stop] = _("{time}, {hours} h", time=f"{time:%Y-%m-%d %H:%M}", hours=stop - start)
        fields = [
            name_field("meter", _("Meter"), meter.name, [each.name for each in study.meters]),
            Choice("gap", _("Gap to show"), self._gap(meter), gaps | {None: _("The whole record")}),
            Choice("method", _("Method"), study.method, translated(METHOD_NAMES)),
        ]
        scope = Choice("scope", _("Networks"), study.scope, translated(SCOPE_NAMES))
        return [*fields, scope] if study.method in NETWORKS else fields

    def with_setting(self, study: MeterStudy, key: str, value: Any) -> MeterStudy:
        if key not in ("unit", "measure"):
            return study.but(**{key: value})
        meter = self._meter(study)
        changed = meter.but(unit=value) if key == "unit" else meter.read_as(value)
        return study.but(meters=[changed if each is meter else each for each in study.meters])

    def compute(self, study: MeterStudy, work: Work) -> dict[str, Any]:
        from wcdesk.analysis.meters.filling import fill

        return {"result": fill(study, work)}

    def blocks(self, study: MeterStudy) -> Sequence[Block]:
        meter = self._meter(study)
        return meter_blocks(study, meter, self._gap(meter))

    def outdated(self, study: MeterStudy) -> bool:
        return study.result is not None and study.current is None

    def refresh(self) -> None:
        super().refresh()
        if (study := self.study) is None:
            return
        meter, nodes = self._meter(study), self.session.project.included("discharge", "supply")
        measures = {
            key: _(name) for key, name in MEASURE_NAMES.items() if key != "counter" or meter.parts == 1
        }
        fields = [
            Choice("measure", _("This meter's readings are"), meter.measure, measures),
            Words("unit", _("Unit"), meter.unit, blank="㎥, ㎥/h, L/s"),
        ]
        if node := self._node(meter):
            fields.append(Choice("node", _("This meter measures"), node.id, {n.id: n.name for n in nodes}))
        self.feed_form.show_fields(fields)
        self.feed_button.setVisible(bool(nodes))
        self.feed_button.setEnabled(bool((result := study.current) and meter.name in result.fills))
        self.remove_button.setEnabled(study.result is not None)

    def _set(self, key: str, value: object) -> None:
        if key == "meter" and self.study:
            self.looking_at.clear()
            self.look_up(str(value), [meter.name for meter in self.study.meters])
        super()._set(key, value)

    def _meter(self, study: MeterStudy) -> Meter:
        named = [meter for meter in study.meters if meter.name == self.looking_at.get("meter")]
        return named[0] if named else usual_meter(study)

    def _gap(self, meter: Meter) -> tuple[int, int] | None:
        gaps = [*gaps_of(meter), None]
        wanted = self.looking_at.get("gap", gaps[0])
        return wanted if wanted in gaps else gaps[0]

    def _node(self, meter: Meter) -> Node | None:
        nodes = self.session.project.included("discharge", "supply")
        chosen = self.looking_at.get("node")
        return min(nodes, key=lambda node: (node.id != chosen, node.name != meter.name), default=None)

    def _compare(self, study: MeterStudy, work: Work) -> dict[str, Any]:
        from wcdesk.analysis.meters.comparison import compare

        return ({} if study.current else self.compute(study, work)) | {"comparison": compare(study, work)}

    def _remove(self) -> None:
        """Also takes back the days that these meters gave to points."""
        if study := self.study:
            project = self.session.project
            nodes = [without_fed_days(study, node) for node in project.nodes]
            self.session.edit(_("Remove the fills"), project.but(nodes=nodes, meters=study.but(result=None)))

    def _feed(self) -> None:
        commit_typing()
        study = self.study
        if not (study and (result := study.current) and (node := self._node(meter := self._meter(study)))):
            return
        try:
            fed, days = feed_node(study, meter, result.fills[meter.name], node)
        except Refusal as refused:
            self.show_problem(refused.problem)
            return
        self.problems = ()
        if days:
            self.session.edit(_("Add to its daily record"), self.session.project.with_node(fed))
        self.session.told.emit(
            _("Days added to {node} as estimates: {count}.", node=node.name, count=len(days))
        )
        self.invalidate()


def _write_hours(study: MeterStudy, path: Path) -> None:
    write_filled(study, exportable(study.result), path)
