"""How the forecast was made, and with which settings."""

from wcdesk import __version__
from wcdesk.analysis.return_flow.grade import RANGE_PER_ERROR
from wcdesk.analysis.return_flow.measured import studies
from wcdesk.model.language import _
from wcdesk.model.project import Project
from wcdesk.model.results import NodeResults
from wcdesk.reports.document.blocks import Block, Cell, Column, Table, Text
from wcdesk.reports.return_flow.words import model_name


def _steps(project: Project) -> list[str]:
    limits = project.settings.thresholds
    return [
        _(
            "Data: raw values are never changed. Odd values are flagged. Impossible values and gaps are"
            " replaced by estimates, and those days do not count in the scores."
        ),
        _(
            "Backtest: models learn from the first 70% of each plant's record, then forecast from every "
            "later day with only the data known on that day."
        ),
        _(
            "Ranges: about 8 days in 10 should fall within the 80% range. The expected flow is the "
            "average of all that may happen, so days and plants can be added up."
        ),
        _(
            "Grade: “usable” if the days' ranges are within ±{usable:.0f}%, "
            "“trend only” within ±{trend:.0f}%, "
            "and one step lower after a forecast that missed badly.",
            usable=RANGE_PER_ERROR * limits.wmape,
            trend=RANGE_PER_ERROR * limits.trend_wmape,
        ),
        _("Late plants are forecast from their own cut-off. Beyond 14 days they are left out of the total."),
    ]


def _plant_table(project: Project, results: NodeResults) -> Table:
    headings = _("Plant"), _("Model in use"), _("Learned up to"), _("Last full comparison"), _("Supply lags")
    rows: list[list[Cell]] = []
    for plant, study in studies(project, results):
        lags = [
            _("{name}: {lag} d", name=project.node(lag.supply).name, lag=lag.chosen)
            for lag in study.lags
            if lag.chosen is not None
        ]
        model = model_name(study.leading)
        rows.append([plant.name, model, study.last_training_day, study.compared_to, "\n".join(lags) or None])
    return Table(_("Models by plant"), [Column(heading) for heading in headings], rows)


def settings_table(project: Project) -> Table:
    settings, limits = project.settings, project.settings.thresholds
    holidays = [f"+{day}" for day in settings.added_holidays]
    holidays += [f"−{day}" for day in settings.removed_holidays]
    nearly = _("WMAPE {wmape:g}%, skill {skill:g}%", wmape=limits.trend_wmape, skill=limits.trend_skill)
    replaced = _("All replaced") if settings.replace_all_flags else _("Only impossible values replaced")
    rows = [
        [_("Days forecast"), str(settings.horizon)],
        [_("Models compared"), ", ".join(map(model_name, settings.models))],
        [_("Error criteria"), f"KGE {limits.kge:g}, NRMSE {limits.nrmse:g}, WMAPE {limits.wmape:g}%"],
        [_("Limits for “nearly”"), nearly],
        [_("Flagged values"), replaced],
        [_("Rain in the backtest"), _("As it then fell") if settings.observed_rain else _("Not known ahead")],
        [_("Holiday calendar"), ", ".join([settings.country, *holidays])],
        [_("Program version"), f"wcdesk {__version__}"],
    ]
    return Table(_("Settings used"), [Column(_("Setting")), Column(_("Value"))], rows)


def appendix(project: Project, results: NodeResults) -> list[Block]:
    steps = [Text(step, "subpoint") for step in _steps(project)]
    return [*steps, _plant_table(project, results), settings_table(project)]
