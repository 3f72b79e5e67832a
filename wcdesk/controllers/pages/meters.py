"""The Meters and leaks page."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from wcdesk.analysis.meters.points import feed_node, without_fed_days
from wcdesk.analysis.meters.reviews import ranked, reviewed
from wcdesk.analysis.work import Work
from wcdesk.controllers.pages.analysis import AnalysisController, exportable, name_field
from wcdesk.controllers.session import Session
from wcdesk.model.language import N_, _, translated
from wcdesk.model.mapping import MEASURE_NAMES
from wcdesk.model.node import Node
from wcdesk.model.problem import Refusal
from wcdesk.model.project import ProjectFile
from wcdesk.model.series import HOUR
from wcdesk.model.studies.meter_results import Alert, MeterResult, current_comparison, current_result
from wcdesk.model.studies.meters import METHOD_NAMES, NETWORKS, SCOPE_NAMES, Meter, MeterStudy, State
from wcdesk.reports.document.blocks import Block, Text
from wcdesk.reports.document.long_lists import warnings
from wcdesk.reports.meters import alerts, filling, totals
from wcdesk.reports.meters.comparison import comparison_blocks
from wcdesk.views.form import Choice, Field, Form, Words
from wcdesk.views.pages.analysis import AnalysisPage
from wcdesk.views.widgets import button, commit_typing

MAX_GAPS_LISTED, MAX_ROWS = 50, 250
VIEW_NAMES = {"alerts": N_("Leaks and faults"), "totals": N_("Usage totals"), "gaps": N_("Meter gaps")}


class MetersController(AnalysisController[MeterStudy]):
    part = expects = "meters"
    viewing = "view", "alert", "total", "month", "meter", "gap", "node"

    def __init__(self, session: Session) -> None:
        invitation = _(
            "Find leaks and faulty meters, add up their volumes and fill the hours that they dropped. "
            "Drop a remote-metering export here."
        )
        super().__init__(session, AnalysisPage(_("Meters and leaks")), invitation)
        for name, kind in ((_("Groups of meters…"), "meter-groups"), (_("Temperatures…"), "meter-weather")):
            self.view.load_menu.addAction(name, partial(session.import_wanted.emit, [], kind))
        for name, file in (
            (_("Leaks and faults as CSV…"), "alerts.csv"),
            (_("Monthly volumes as CSV…"), "monthly.csv"),
            (_("Daily volumes as CSV…"), "daily.csv"),
            (_("All hours as CSV…"), "filled.csv"),
        ):
            self.add_export(name, file, partial(_export, file))
        self.compare_button = button(_("Compare all methods"), lambda: self.run(self._compare))
        self.feed_button = button(_("Add to its daily record"), self._feed)
        self.remove_button = button(_("Remove the added days"), self._take_back)
        self.feed_form = Form(stacked=True)
        self.feed_form.edited.connect(self._set)
        for widget in (self.compare_button, self.feed_form, self.feed_button, self.remove_button):
            self.view.side.addWidget(widget)

    def has_data(self) -> bool:
        return bool(self.study.names)

    def outdated(self, file: ProjectFile) -> bool:
        return file.results.meters is not None and not current_result(
            file.project.meters, file.results.meters
        )

    def compute(self, file: ProjectFile, work: Work) -> dict[str, Any]:
        from wcdesk.analysis.meters.study import study_meters

        return {"meters": study_meters(file.project.meters, work, file.results.meters)}

    def fields(self, study: MeterStudy) -> Sequence[Field]:
        fields: list[Field] = [Choice("view", _("Show"), self._view, translated(VIEW_NAMES))]
        result = self.session.results.meters
        if self._view == "gaps":
            meter = self._meter().name
            gaps: dict[filling.Gap | None, str] = {gap: _gap_name(gap) for gap in self._gaps(meter)}
            fields += [
                name_field("meter", _("Meter"), meter, study.names),
                Choice("gap", _("Gap to show"), self._gap(meter), gaps | {None: _("The whole record")}),
                Choice("method", _("Method"), study.method, translated(METHOD_NAMES)),
            ]
            if study.method in NETWORKS:
                fields.append(Choice("scope", _("Networks"), study.scope, translated(SCOPE_NAMES)))
        elif result and self._view == "totals":
            names, months = map(totals.name_of, result.totals), map(str, result.periods("month"))
            total, month = self._total_and_month(result)
            fields.append(Choice("total", _("Volumes of"), total, dict(enumerate(names))))
            fields.append(Choice("month", _("Month"), month, dict(enumerate(months))))
        elif result and (listed := ranked(study, result.alerts)[:MAX_ROWS]):
            alert, state = self._alert(listed)
            titles = {_key(each): alerts.title_of(each) for each, _state in listed}
            fields.append(Choice("alert", _("Finding"), _key(alert), titles))
            fields.append(Choice("state", _("State"), state, translated(alerts.STATE_NAMES)))
        return fields

    def with_setting(self, study: MeterStudy, key: str, value: Any) -> MeterStudy:
        if key == "state":
            alert = self._alert(ranked(study, exportable(self.session.results.meters).alerts))[0]
            self.looking_at["alert"] = _key(alert)
            return reviewed(study, alert, value)
        if key not in ("unit", "measure"):
            return study.but(**{key: value})
        from wcdesk.storage.importing.records.meters.units import cubic_metres_in

        meter = self._meter()._replace(**{key: value})
        meter = meter._replace(cubic_metres=cubic_metres_in(meter.unit, meter.measure))
        return study.with_meters([meter if each.name == meter.name else each for each in study.meters()])

    def blocks(self, file: ProjectFile) -> Sequence[Block]:
        study, result = file.project.meters, file.results.meters
        if result is None:
            return []
        if self._view == "alerts":
            listed = ranked(study, result.alerts)
            shown = alerts.evidence(result, self._alert(listed)[0]) if listed else []
            lead = Text(alerts.conclusion(listed), "conclusion")
            return [lead, *shown, *alerts.alert_table(listed, MAX_ROWS), alerts.coverage(result)]
        if self._view == "totals":
            place, month = self._total_and_month(result)
            total = result.totals[place]
            tables = [totals.monthly_table(result, total), *totals.breakdown(result, total.unit, month)]
            return [*tables[:1], *totals.daily_charts(result, total), *tables[1:]]
        meter = self._meter().name
        blocks = [Text(filling.filling_conclusion(result), "conclusion"), *warnings(result.problems)]
        if meter in result.names:
            blocks.append(filling.meter_chart(study, result, meter, self._gap(meter)))
        blocks += filling.gap_blocks(study, result, MAX_ROWS)
        comparison = current_comparison(study, file.results.meter_comparison)
        return blocks + comparison_blocks(comparison) if comparison else blocks

    def refresh(self) -> None:
        super().refresh()
        shown = self.has_data() and self._view == "gaps"
        node = self._node() if shown else None
        for widget in (self.compare_button, self.feed_form):
            widget.setVisible(shown)
        for widget in (self.feed_button, self.remove_button):
            widget.setVisible(node is not None)
        if not shown:
            return
        meter, nodes = self._meter(), self.session.project.included("discharge", "supply")
        fields: list[Field] = [Words("unit", _("Unit"), meter.unit, blank="㎥, ㎥/h, L/s")]
        if meter.interval == HOUR:  # Others became hours on import, by the measure that was chosen there.
            fields.insert(
                0, Choice("measure", _("This meter's readings are"), meter.measure, translated(MEASURE_NAMES))
            )
        if node:
            fields.append(Choice("node", _("This meter measures"), node.id, {n.id: n.name for n in nodes}))
        self.feed_form.show_fields(fields)
        self.feed_button.setEnabled(current_result(self.study, self.session.results.meters) is not None)

    def _set(self, key: str, value: object) -> None:
        if key == "meter":
            self.looking_at = {"view": self._view}
            self.look_up(str(value), self.study.names)
        try:
            super()._set(key, value)
        except Refusal as refused:
            self.show_problem(refused.problem)

    @property
    def _view(self) -> str:
        return str(self.looking_at.get("view", "alerts"))

    def _alert(self, listed: Sequence[tuple[Alert, State]]) -> tuple[Alert, State]:
        return next((each for each in listed if _key(each[0]) == self.looking_at.get("alert")), listed[0])

    def _total_and_month(self, result: MeterResult) -> tuple[int, int]:
        total, month = (
            self.looking_at.get("total", 0),
            self.looking_at.get("month", totals.usual_month(result)),
        )
        return min(total, len(result.totals) - 1), min(month, len(result.periods("month")) - 1)

    def _meter(self) -> Meter:
        study, result = self.study, self.session.results.meters
        wanted = [self.looking_at.get("meter"), result and filling.usual_meter(result)]
        return study.meter(next((study.names.index(name) for name in wanted if name in study.names), 0))

    def _gaps(self, meter: str) -> list[filling.Gap]:
        result = self.session.results.meters
        return filling.gaps_of(result, meter)[:MAX_GAPS_LISTED] if result and meter in result.names else []

    def _gap(self, meter: str) -> filling.Gap | None:
        gaps = [*self._gaps(meter), None]
        wanted = self.looking_at.get("gap", gaps[0])
        return wanted if wanted in gaps else gaps[0]

    def _node(self) -> Node | None:
        nodes, name = self.session.project.included("discharge", "supply"), self._meter().name
        chosen = self.looking_at.get("node")
        return min(nodes, key=lambda node: (node.id != chosen, node.name != name), default=None)

    def _compare(self, file: ProjectFile, work: Work) -> dict[str, Any]:
        from wcdesk.analysis.meters.comparison import compare
        from wcdesk.analysis.meters.study import renewed

        return renewed(file, work) | {"meter_comparison": compare(file.project.meters, work)}

    def _take_back(self) -> None:
        project = self.session.project
        nodes = [without_fed_days(project.meters, node) for node in project.nodes]
        self.session.edit(_("Remove the added days"), project.but(nodes=nodes))

    def _feed(self) -> None:
        commit_typing()
        if not (
            (result := current_result(self.study, self.session.results.meters)) and (node := self._node())
        ):
            return
        try:
            fed, days = feed_node(result, self._meter(), node)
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


def _key(alert: Alert) -> tuple[str, str, int]:
    return alert.series, alert.kind, alert.start.toordinal()


def _gap_name(gap: filling.Gap) -> str:
    time = str(np.datetime64(gap[0], "h")).replace("T", " ") + ":00"
    return _("{time}, {hours} h", time=time, hours=gap[1] - gap[0])


def _export(name: str, file: ProjectFile, path: Path) -> None:
    from wcdesk.reports.meters.exports import WRITERS, Export

    study = file.project.meters
    WRITERS[name](Export(study, exportable(current_result(study, file.results.meters))), path)
