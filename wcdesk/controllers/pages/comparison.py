"""The model comparison page: how well each forecaster did at a plant, and which one leads."""

from typing import Any

from wcdesk.analysis.return_flow.measured import scored, studies
from wcdesk.controllers.pages.tabbed import TabbedController
from wcdesk.controllers.session import Session
from wcdesk.controllers.settings import edit_settings
from wcdesk.model.language import _
from wcdesk.model.studies.forecast import PlantStudy
from wcdesk.reports.document.blocks import Block, Row
from wcdesk.reports.return_flow import backtest
from wcdesk.reports.return_flow import comparison as report
from wcdesk.reports.return_flow.conclusions import comparison_conclusion
from wcdesk.reports.return_flow.words import model_name, observed_rain_warning
from wcdesk.views.form import Choice
from wcdesk.views.pages.tabbed import TabbedPage
from wcdesk.views.widgets import button


class ComparisonController(TabbedController):
    picks = ("discharge",)

    def __init__(self, session: Session) -> None:
        tabs = {
            "verdicts": _("Accuracy"),
            "scores": _("Score tables"),
            "skill": _("Skill and ranges"),
            "together": _("Models together"),
            "backtest": _("Past forecasts"),
            "errors": _("Residuals"),
            "learned": _("Inside the model"),
            "plants": _("All plants"),
        }
        super().__init__(session, TabbedPage(_("Model comparison"), tabs))
        self.view.tools.addWidget(button(_("Settings…"), lambda: edit_settings(session, self.view)))

    def choose(self, key: str, value: Any) -> None:
        if key == "pinned":
            self.session.edit_node(_("Pin a model"), self.node.but(pinned=value))
            self.run()
        else:
            super().choose(key, value)

    def refresh(self) -> None:
        view, study = self.view, self.result.study
        options: list[Choice] = []
        if study is None:
            view.show_conclusion(_("The models could not be compared here. The reason is below."))
            blocks = self._all_plants() if view.tabs.key == "plants" else []
        else:
            view.show_conclusion(comparison_conclusion(self.node, study))
            options, blocks = self._tab(study)
            blocks = observed_rain_warning(study) + blocks
        view.show_problems(self.result.problems(self.node.name))
        view.show_options(options)
        view.document.show_blocks(blocks)

    def _tab(self, study: PlantStudy) -> tuple[list[Choice], list[Block]]:
        project, plant = self.session.project, self.node
        alone, limits = [(plant, study)], project.settings.thresholds
        notes = [*report.undefined_notes(alone), report.period_note(study)]
        match self.view.tabs.key:
            case "verdicts":
                grid: list[Block] = [*report.verdict_tables(alone, full=True)]
                grid += [report.choice_note(study)] if study.primary else []
                return [self._pin(study)], [
                    *grid,
                    *report.threshold_notes(limits),
                    *notes,
                    report.kge_details(alone, limits),
                ]
            case "scores":
                return [], [report.first_lead_table(alone), report.lead_table(alone), *notes]
            case "skill":
                charts = Row([report.error_chart(study, limits), report.skill_chart(study)])
                return [], [charts, report.coverage_table(alone, full=True)]
            case "together":
                return [], backtest.all_models_blocks(study, scored(plant, self.session.results.nodes))
            case "plants":
                return [], self._all_plants()
        return self._one_model(study)

    def _one_model(self, study: PlantStudy) -> tuple[list[Choice], list[Block]]:
        names = report.ranked(study)
        name = self.looked_at("model", names)
        model, observed = study.models[name], scored(self.node, self.session.results.nodes)
        options = [Choice("model", _("Model"), name, {name: model_name(name) for name in names})]
        if self.view.tabs.key == "errors":
            return options, backtest.residual_blocks(model, observed)
        if self.view.tabs.key == "learned":
            return options, backtest.insight_blocks(self.session.project, model.insight)
        leads = {score.lead: _("{lead} d ahead", lead=score.lead) for score in model.scores}
        lead = self.looked_at("lead", list(leads))
        blocks = [*backtest.backtest_blocks(model.backtest, observed, lead), report.score_table(study, name)]
        return [*options, Choice("lead", _("Lead time"), lead, leads)], blocks

    def _pin(self, study: PlantStudy) -> Choice:
        pinned = self.node.pinned
        names = [name for name in (*study.models, pinned) if name and name != "auto"]
        options = {None: _("Automatic (recommended)")} | {name: model_name(name) for name in names}
        return Choice(
            "pinned", _("Model for this plant's forecast"), pinned if pinned in names else None, options
        )

    def _all_plants(self) -> list[Block]:
        current, warning = self.current_results()
        plants = studies(self.session.project, current)
        return [*warning, report.choice_table(plants), *report.verdict_tables(plants)] if plants else warning
