"""Every analysis, with its page, its appendix and its commands. The window, the report and the command line
are made from this list.

Each part is imported when it is first used, as most of them bring Qt or a numerical library along.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from wcdesk.model.language import N_
from wcdesk.reports.appendix import Appendix

if TYPE_CHECKING:
    from wcdesk.analysis.work import Work
    from wcdesk.model.project import ProjectFile
    from wcdesk.reports.document.blocks import Block

STUDY, FURTHER = N_("Return-flow study"), N_("Further analyses")


@dataclass(frozen=True)
class Analysis:
    title: str
    section: str
    icon: str
    page: str
    """Its controller, as `module:class`."""
    appendix: Appendix | None = None
    commands: dict[str, str] = field(default_factory=dict)
    """What each does, by the name of its module in `wcdesk.commands`."""
    renew: Callable[[ProjectFile, Work], dict[str, Any]] | None = None
    """Runs with every study, for what the weekly report needs. Gives the fields of `Results` that changed."""


def _deferred(name: str) -> Callable[..., Any]:
    """The function `wcdesk.module:function`, imported when it is called."""
    return lambda *arguments, **options: resolve_name(name)(*arguments, **options)


def _of_nodes(name: str) -> Callable[[ProjectFile], list[Block]]:
    """An appendix that is made from the project and its nodes' results, once there are any."""
    return lambda file: resolve_name(name)(file.project, file.results.nodes) if file.results.nodes else []


def _monthly_renewed(file: ProjectFile, work: Work) -> dict[str, Any]:
    """The two analyses meet only here."""
    from wcdesk.analysis.monthly.study import renewed
    from wcdesk.analysis.return_flow.balance.recorded_months import days_of_recorded_months

    return renewed(file, days_of_recorded_months, work)


ANALYSES = {
    "start": Analysis(
        N_("Start"),
        "",
        "home-outline",
        "wcdesk.controllers.pages.start:StartController",
        commands={
            "open": N_("Open the window, with a project if one is named (the default)."),
            "example": N_("Write the simulated example county and study it."),
            "restore": N_("List a project's dated backups, or go back to the one with this number."),
        },
    ),
    "weekly": Analysis(
        N_("Weekly run"),
        "",
        "calendar-check-outline",
        "wcdesk.controllers.pages.weekly:WeeklyController",
        Appendix(
            "days", N_("Every plant and day"), _deferred("wcdesk.reports.return_flow.signed_page:appendix")
        ),
    ),
    "summary": Analysis(
        N_("Monthly summary"),
        "",
        "file-document-outline",
        "wcdesk.controllers.pages.summary:SummaryController",
        commands={"summary": N_("Report a month's volumes, next year's outlook and extraneous water.")},
    ),
    "system": Analysis(
        N_("System diagram"),
        STUDY,
        "sitemap-outline",
        "wcdesk.controllers.pages.system:SystemController",
        commands={
            "read": N_("Print the series that the importer finds in a file."),
            "imports": N_("Add files to a project, decide held values, or withdraw an import."),
        },
    ),
    "quality": Analysis(
        N_("Quality review"),
        STUDY,
        "clipboard-check-outline",
        "wcdesk.controllers.pages.quality:QualityController",
        Appendix(
            "quality",
            N_("Data quality and corrections"),
            _of_nodes("wcdesk.reports.return_flow.quality:appendix"),
        ),
    ),
    "diagnostics": Analysis(
        N_("Diagnostics"),
        STUDY,
        "pulse",
        "wcdesk.controllers.pages.diagnostics:DiagnosticsController",
        Appendix(
            "diagnostics", N_("Diagnostics"), _of_nodes("wcdesk.reports.return_flow.diagnostics:appendix")
        ),
    ),
    "comparison": Analysis(
        N_("Model comparison"),
        STUDY,
        "scale-balance",
        "wcdesk.controllers.pages.comparison:ComparisonController",
        Appendix(
            "comparison", N_("Model comparison"), _of_nodes("wcdesk.reports.return_flow.comparison:appendix")
        ),
    ),
    "forecast": Analysis(
        N_("Forecast"),
        STUDY,
        "chart-line",
        "wcdesk.controllers.pages.forecast:ForecastController",
        Appendix(
            "plants", N_("Forecast by plant"), _deferred("wcdesk.reports.return_flow.forecast:appendix")
        ),
        commands={"forecast": N_("Run the whole study, or the weekly run of a saved project.")},
    ),
    "balance": Analysis(
        N_("Water balance"),
        STUDY,
        "water-sync",
        "wcdesk.controllers.pages.balance:BalanceController",
        Appendix("balance", N_("Water balance"), _deferred("wcdesk.reports.return_flow.balance:appendix")),
    ),
    "report": Analysis(
        N_("Report"),
        STUDY,
        "printer-outline",
        "wcdesk.controllers.pages.report:ReportController",
        Appendix(
            "method", N_("Method and settings"), _of_nodes("wcdesk.reports.return_flow.method:appendix")
        ),
    ),
    "meters": Analysis(
        N_("Meters and leaks"),
        FURTHER,
        "gauge",
        "wcdesk.controllers.pages.meters:MetersController",
        Appendix(
            "meters",
            N_("Meters and leaks"),
            _deferred("wcdesk.reports.meters.appendix:appendix"),
            _deferred("wcdesk.reports.meters.alerts:new_alerts"),
        ),
        commands={"fill": N_("Fill gaps in meter readings, add them up and find leaks.")},
        renew=_deferred("wcdesk.analysis.meters.study:renewed"),
    ),
    "monthly": Analysis(
        N_("Monthly usage"),
        FURTHER,
        "calendar-month-outline",
        "wcdesk.controllers.pages.monthly:MonthlyController",
        Appendix("monthly", N_("Monthly usage"), _deferred("wcdesk.reports.monthly.page:appendix")),
        commands={"monthly": N_("Total and complete bills or monthly records.")},
        renew=_monthly_renewed,
    ),
    "bod": Analysis(
        N_("BOD and effluent"),
        FURTHER,
        "flask-outline",
        "wcdesk.controllers.pages.bod:BodController",
        Appendix(
            "bod",
            N_("BOD and effluent"),
            _deferred("wcdesk.reports.bod.plants:appendix"),
            partial(_deferred("wcdesk.reports.bod.alerts:alerts"), signed=True),
        ),
        commands={"bod": N_("Estimate same-day influent BOD.")},
        renew=_deferred("wcdesk.analysis.bod.estimates:renewed"),
    ),
    "maps": Analysis(
        N_("Maps"),
        FURTHER,
        "map-outline",
        "wcdesk.controllers.pages.maps:MapsController",
        Appendix("maps", N_("Maps"), _deferred("wcdesk.reports.maps.document:appendix")),
        commands={"map": N_("Map station values by kriging.")},
        renew=_deferred("wcdesk.analysis.maps.renewal:renewed"),
    ),
}
APPENDICES = [analysis.appendix for analysis in ANALYSES.values() if analysis.appendix]
COMMANDS = {name: summary for analysis in ANALYSES.values() for name, summary in analysis.commands.items()}


def renewed_results(file: ProjectFile, work: Work) -> dict[str, Any]:
    from wcdesk.model.problem import Refusal

    changed: dict[str, Any] = {}
    for analysis in ANALYSES.values():
        if analysis.renew:
            with suppress(Refusal):  # Its own page says why, and the forecast does not wait for it.
                changed |= analysis.renew(file, work)
    return changed
