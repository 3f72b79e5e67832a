"""The page of BOD and effluent: measurements in, an estimate out, and results against their limits."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from wcdesk.analysis.bod.estimates import renewed
from wcdesk.analysis.bod.log import PlantLog, log_of, sampled_plants
from wcdesk.analysis.return_flow.quality.doubts import decided
from wcdesk.analysis.work import Work
from wcdesk.controllers.pages.analysis import AnalysisController, exportable
from wcdesk.controllers.session import Session
from wcdesk.model.language import _, translated
from wcdesk.model.node import Node
from wcdesk.model.project import ProjectFile
from wcdesk.model.quantities import QUANTITIES, quantity, quantity_name
from wcdesk.model.studies.bod import ESTIMATOR_NAMES, PROTOCOL_NAMES, BodStudy
from wcdesk.reports.bod.comparison import comparison_blocks
from wcdesk.reports.bod.effluent import effluent_blocks
from wcdesk.reports.bod.estimates import estimate_blocks
from wcdesk.reports.bod.plants import estimates_table, overview, plant_blocks
from wcdesk.reports.bod.record import record_blocks
from wcdesk.reports.document.blocks import Block, Heading, Text
from wcdesk.reports.document.csv_file import write_csv
from wcdesk.storage.importing.cells.words import laboratory_number
from wcdesk.views.form import Choice, Field, Number, Several
from wcdesk.views.pages.bod import BodPage, DayDialog
from wcdesk.views.widgets import button, commit_typing

LIMIT = "limit:"  # Before a quantity, in the key of a field.


class BodController(AnalysisController[BodStudy]):
    part = "bod"
    expects = "laboratory"
    picks = ("discharge",)
    viewing = ("tab",)

    def __init__(self, session: Session) -> None:
        invitation = _(
            "Estimate today's influent BOD, five days before the laboratory can, and check effluent results "
            "against their limits. Drop the laboratory's log here. An estimate needs 40 days with a BOD "
            "result, and quick measurements such as COD, SS and flow."
        )
        view = BodPage()
        super().__init__(session, view, invitation)
        self.type_button = button(_("Type measurements…"), self._type_day, "primary")
        self.compare_button = button(_("Compare the methods"), lambda: self.run(partial(_compare, self.log)))
        self.share_button = button(_("Copy to plants without limits"), self._share_limits)
        view.tools.insertWidget(0, self.type_button)
        view.side.addWidget(self.compare_button)
        view.side.addWidget(self.share_button)
        view.tabs.currentChanged.connect(lambda: self._set("tab", view.tabs.key))
        self.add_export(_("Every day's estimate as CSV…"), "estimates.csv", _write_estimates)

    @property
    def choices(self) -> list[Node]:
        return sampled_plants(self.session.project)

    @property
    def log(self) -> PlantLog:
        return log_of(self.session.project, self.node)

    @property
    def _tab(self) -> str:
        return str(self.looking_at.get("tab", "estimates"))

    def has_data(self) -> bool:
        return bool(self.choices)

    def fields(self, study: BodStudy) -> Sequence[Field]:
        log, tab = self.log, self._tab
        settings, names = log.settings, {key: quantity_name(key) for key in log.series}
        inputs = {key: names[key] for key in log.candidates}
        if tab == "effluent":
            limited = [*log.effluents, *(key for key in log.plant.others if key not in QUANTITIES)]
            labels = {key: _("Limit: {name}", name=_label(log, key)) for key in limited}
            return [
                Number(LIMIT + key, label, settings.limits.get(key), 0.001, 1e9, 3, _("No warning"))
                for key, label in labels.items()
            ]
        if tab == "comparison":
            return [
                Choice("cod", _("COD or TOC, for the fixed ratio"), log.cod, inputs),
                Choice(
                    "protocol", _("How methods are compared"), settings.protocol, translated(PROTOCOL_NAMES)
                ),
            ]
        flows = {
            key: name for key, name in inputs.items() if key not in QUANTITIES or QUANTITIES[key].is_flow
        }
        implied = replace(log, settings=settings.but(design_load=None)).design_load
        blank = _("{load:,.0f}, at capacity", load=implied) if implied else _("No warning")
        return [
            Number("design_bod", _("Design BOD (mg/L)"), settings.design_bod, 0.1, 1e6, 1, _("No warning")),
            Number("design_load", _("Design BOD load (kg/d)"), settings.design_load, 0.1, 1e9, 1, blank),
            Choice("method", _("Method"), settings.method, translated(ESTIMATOR_NAMES)),
            Several("inputs", _("Estimate from"), tuple(log.inputs), inputs),
            Choice("flow", _("Flow, for the load (㎥/d)"), log.flow, flows),
            Choice("target", _("Laboratory BOD"), settings.target, names),
            Number("lab_days", _("Days until a result is known"), settings.lab_days, 1, 60),
        ]

    def with_setting(self, study: BodStudy, key: str, value: Any) -> BodStudy:
        if not key.startswith(LIMIT):
            return study.with_settings(self.node.id, **{key: value})
        limits = study.settings_of(self.node.id).limits | {key.removeprefix(LIMIT): value}
        return study.with_settings(self.node.id, limits={key: v for key, v in limits.items() if v})

    def compute(self, file: ProjectFile, work: Work) -> dict[str, Any]:
        return renewed(file, work)

    def blocks(self, file: ProjectFile) -> Sequence[Block]:
        log = self.log
        match self._tab:
            case "effluent":
                return effluent_blocks(log) or [Text(_("This plant has no effluent results."))]
            case "comparison" if comparison := log.current_comparison(file.results):
                return comparison_blocks(comparison)
            case "comparison":
                return [Text(_("Press “Compare the methods”. It may take a minute."))]
            case "record":
                return record_blocks(log) or [Text(_("This plant has no influent BOD results."))]
            case "plants":
                return overview(file)
        estimates = log.current_estimates(file.results)
        return estimate_blocks(log, estimates) if estimates else []

    def exported_blocks(self, shown: Sequence[Block]) -> Callable[[], Sequence[Block]]:
        log, tab, results = self.log, self._tab, self.session.results
        if tab == "plants":
            return lambda: shown
        return lambda: [Heading(log.plant.name), *(shown if tab == "record" else plant_blocks(log, results))]

    def outdated(self, file: ProjectFile) -> bool:
        shown = self._tab == "estimates" and self.node.id in file.results.bod_estimates
        return shown and not self.log.current_estimates(file.results)

    def refresh(self) -> None:
        super().refresh()
        self.type_button.setVisible(self.has_data())
        self.compare_button.setVisible(self._tab == "comparison")
        self.share_button.setVisible(self._tab == "effluent" and len(self.choices) > 1)

    def _share_limits(self) -> None:
        commit_typing()
        study, limits = self.study, self.log.settings.limits
        for plant in self.choices:
            study = study.with_settings(plant.id, limits=study.settings_of(plant.id).limits or limits)
        self.edit(_("Copy to plants without limits"), study)

    def _type_day(self) -> None:
        log = self.log
        keys = dict.fromkeys([*log.inputs, log.flow, log.settings.target, *log.effluents])
        shown = [key for key in keys if key in log.plant.records]
        dialog = DayDialog(self.view, date.today())

        def stored(day: date) -> dict[str, str]:
            return {key: "" if (v := log.series[key].on(day)) is None else f"{v:.10g}" for key in shown}

        def show(day: date) -> None:
            # What was typed before the date was corrected belongs to the corrected date.
            typed = {name: text for name, text in dialog.form.values.items() if text != before.get(name)}
            before.update(stored(day))
            dialog.show_values({key: _label(log, key) for key in shown}, before | typed)

        def save() -> None:
            changed = {name: text for name, text in dialog.form.values.items() if text != before[name]}
            values = {name: laboratory_number(text) if text else None for name, text in changed.items()}
            if wrong := [key for key, value in values.items() if not _possible(key, value)]:
                dialog.show_error(
                    _("{names}: type a number, ND or <0.5.", names=", ".join(map(quantity_name, wrong)))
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


def _compare(log: PlantLog, file: ProjectFile, work: Work) -> dict[str, Any]:
    from wcdesk.analysis.bod.comparison import compare

    comparisons = file.results.bod_comparisons | {log.plant.id: compare(log, work)}
    return renewed(file, work) | {"bod_comparisons": comparisons}


def _write_estimates(file: ProjectFile, path: Path) -> None:
    write_csv(exportable(estimates_table(file)), path)


def _label(log: PlantLog, key: str) -> str:
    return f"{quantity_name(key)} [{log.unit(key)}]" if log.unit(key) else quantity_name(key)


def _possible(key: str, value: float | None) -> bool:
    return value is None or quantity(key).low <= value <= quantity(key).high


def _with_typed(plant: Node, day: date, values: dict[str, float | None]) -> Node:
    for key, value in values.items():
        plant = decided(plant, key, [day], "typed", value)
    return plant
