"""The forecast page: a plant's or the system's coming days, under the user's assumptions."""

from dataclasses import replace
from typing import Any, NamedTuple

from wcdesk.analysis.return_flow.issuing import TOTAL
from wcdesk.analysis.return_flow.measured import studies
from wcdesk.analysis.return_flow.study import only_assumptions_changed
from wcdesk.analysis.work import Work
from wcdesk.controllers.pages.prepared import Prepared
from wcdesk.controllers.pages.rain import RainEntry
from wcdesk.controllers.pages.tabbed import TabbedController
from wcdesk.controllers.session import Session
from wcdesk.model.language import _, long_date
from wcdesk.model.node import Node
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.series import after
from wcdesk.model.settings import WhatIf
from wcdesk.reports.document.blocks import Block, Text
from wcdesk.reports.return_flow import forecast as report
from wcdesk.reports.return_flow.briefing import late_plants
from wcdesk.reports.return_flow.cautions import not_sent
from wcdesk.reports.return_flow.conclusions import forecast_conclusion
from wcdesk.reports.return_flow.forecast import Forecast
from wcdesk.reports.return_flow.reasons import rain_sentence, reason_table, what_if_sentences
from wcdesk.reports.return_flow.words import listed, model_name, observed_rain_warning
from wcdesk.views.form import Choice, Field, Number
from wcdesk.views.pages.forecast import ForecastPage, rain_hint


class ShownForecast(NamedTuple):
    conclusion: str
    problems: list[object]
    blocks: list[Block]
    unapplied: bool
    """It is stale for an assumption alone."""


def _prepare(
    file: ProjectFile, work: Work, plant_id: str, stale: bool, tab: str, height: float
) -> ShownForecast:
    project, results = file.project, file.results.nodes
    plants = [project.node(plant_id)] if plant_id else project.included("discharge")
    forecast = report.plant_forecast(file, plants[0]) if plant_id else report.system_forecast(file)
    found = [p for plant in plants if plant.id in results for p in results[plant.id].problems(plant.name)]
    unapplied = stale and only_assumptions_changed(project, results)
    if forecast is None:
        none = _("There is no current forecast. Press Run.")
        return ShownForecast(
            none if stale else _("No forecast could be made. The reason is below."), [*found], [], unapplied
        )
    conclusion = forecast_conclusion(forecast)
    if project.is_old:
        end = long_date(after(forecast.days[0].day, -1))
        conclusion += " " + _("This is not the week ahead: the data end on {day}.", day=end)
    late = late_plants(project.settings, studies(project, results))
    unsent = not_sent([(plant.name, study.cutoff) for plant, study in forecast.plants if plant.id in late])
    left_out = (
        [_("Not in the total: {plants}", plants=listed(forecast.left_out))] if forecast.left_out else []
    )
    # A stale forecast was made under other assumptions than the ones that could be named.
    blocks = _blocks(project, replace(forecast, assumptions=None) if stale else forecast, tab, height)
    return ShownForecast(conclusion, [*left_out, *unsent, *found], blocks, unapplied)


def _blocks(project: Project, forecast: Forecast, tab: str, height: float) -> list[Block]:
    studied = [study for plant, study in forecast.plants]
    rain = [Text(rain_sentence(project), "note")] if forecast.assumptions else []
    changes = what_if_sentences(project, forecast.plants) if forecast.assumptions else []
    match tab:
        case "scenarios":
            chart = report.scenario_chart(forecast, height)
            return [*map(Text, changes), chart, replace(report.scenario_table(forecast), title=""), *rain]
        case "reasons" if forecast.reasons:
            return [
                *(Text(line, "subpoint") for line in forecast.explanation),
                reason_table(forecast.reasons),
                *rain,
            ]
        case "reasons":
            return [Text(_("Reasons come from the automatic model (auto). Switch it on in the settings."))]
    notes = (
        _("The real value should fall inside the 80% range on about eight days in ten."),
        _("The median is as likely to be passed as not. The expected flow also counts the chance of storms."),
        _(
            "Model: {model}",
            model=", ".join(dict.fromkeys(model_name(study.leading) for study in studied)),
        ),
    )
    return [
        report.fan_chart(forecast, height),
        report.day_table(forecast),
        *rain,
        *(Text(note, "note") for note in notes),
        *observed_rain_warning(*studied),
    ]


class ForecastController(TabbedController):
    view: ForecastPage

    def __init__(self, session: Session) -> None:
        self.rain = RainEntry(session)
        view = ForecastPage(self.rain)
        super().__init__(session, view)
        self._shown = self.wait_for(Prepared(session, _prepare, self._choices))
        session.picked.connect(self.invalidate)
        self.rain.mistaken.connect(self.invalidate)
        view.what_if.edited.connect(self._change_supply)

    def _choices(self) -> tuple[str, bool, str, float]:
        plant, view = self.plant, self.view
        return plant.id if plant else TOTAL, self.is_stale(), view.tabs.key, view.chart_height

    @property
    def plant(self) -> Node | None:
        """None for the total."""
        plants = self.session.project.included("discharge")
        return next((plant for plant in plants if plant.id == self.session.node_id), None)

    def is_stale(self) -> bool:
        shown = [self.plant] if self.plant else self.session.project.included("discharge")
        return any(plant.id in self.session.stale for plant in shown)

    def catch_up(self) -> None:
        super().catch_up()
        self.view.picker.setVisible(self.view.empty.isHidden())

    def run(self) -> None:
        if self.rain.commit():
            super().run()

    def refresh(self) -> None:
        project, view, plant = self.session.project, self.view, self.plant
        plants = project.included("discharge")
        names = {TOTAL: _("All plants together")} | {node.id: node.name for node in plants}
        view.show_choices(names, plant.id if plant else TOTAL)
        self._show_assumptions()
        shown = self._shown.content or ShownForecast("", [], [Text(_("Working…"))], False)
        if shown.unapplied and not self.session.computing.busy:
            view.show_stale(_("Out of date: your latest outlook or choice is not in this forecast yet."))
        view.show_problems([*self.rain.mistakes, *shown.problems])
        view.show_conclusion(shown.conclusion)
        view.document.show_blocks(shown.blocks)

    def _show_assumptions(self) -> None:
        project, view = self.session.project, self.view
        self.rain.show_days()
        view.rain_hint.setText(rain_hint() if project.included("rain") else rain_sentence(project))
        change = project.assumptions.what_if
        supplies = {n.id: n.name for n in project.nodes if n.role == "supply" and n.included}
        if change:
            supplies.setdefault(change.supply, _("(not included)"))
        fields: list[Field] = [
            Choice("supply", _("Point"), change and change.supply, {None: _("No change"), **supplies}),
            Number(
                "percent", _("% of usual"), change and 100 * change.factor, high=1000, tip=_("0 stops it.")
            ),
        ]
        view.what_if.show_fields(fields)
        view.what_if.widgets["percent"].setEnabled(change is not None)
        for part in (view.what_if, view.what_if_heading):
            part.setVisible(bool(supplies))

    def _change_supply(self, key: str, value: Any) -> None:
        project, typed = self.session.project, self.view.what_if.values
        change = typed["supply"] and WhatIf(supply=typed["supply"], factor=(typed["percent"] or 0) / 100)
        self.session.edit(
            _("Supply change"), project.but(assumptions=project.assumptions.but(what_if=change))
        )
        self.view.tabs.turn_to("scenarios")
