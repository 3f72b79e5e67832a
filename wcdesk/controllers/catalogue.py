"""Every analysis, with its page, its appendix and its commands. The window, the report and the command line
are made from this list.

Each part is imported when it is first used, as most of them bring Qt or a numerical library along.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from wcdesk.model.language import N_
from wcdesk.reports.appendix import Appendix

if TYPE_CHECKING:
    from wcdesk.analysis.work import Work
    from wcdesk.controllers.pages.page import PageController
    from wcdesk.controllers.session import Session
    from wcdesk.model.project import ProjectFile
    from wcdesk.reports.document.blocks import Block

    PageType = Callable[[Session], PageController]

STUDY, FURTHER = N_("Return-flow study"), N_("Further analyses")


@dataclass(frozen=True)
class Analysis:
    title: str
    section: str
    icon: str
    page: Callable[[], PageType]
    appendix: Appendix | None = None
    commands: dict[str, str] = field(default_factory=dict)
    """What each does, by the name of its module in `wcdesk.commands`."""
    renew: Callable[[ProjectFile, Work], dict[str, Any]] | None = None
    """Runs with every study, for what the weekly report needs. Gives the fields of `Results` that changed."""


def _start_page() -> PageType:
    from wcdesk.controllers.pages.start import StartController

    return StartController


def _weekly_page() -> PageType:
    from wcdesk.controllers.pages.weekly import WeeklyController

    return WeeklyController


def _days_appendix(file: ProjectFile) -> list[Block]:
    from wcdesk.reports.return_flow.signed_page import appendix

    return appendix(file)


def _summary_page() -> PageType:
    from wcdesk.controllers.pages.summary import SummaryController

    return SummaryController


def _system_page() -> PageType:
    from wcdesk.controllers.pages.system import SystemController

    return SystemController


def _quality_page() -> PageType:
    from wcdesk.controllers.pages.quality import QualityController

    return QualityController


def _quality_appendix(file: ProjectFile) -> list[Block]:
    from wcdesk.reports.return_flow.quality import appendix

    return appendix(file.project, file.results.nodes) if file.results.nodes else []


def _diagnostics_page() -> PageType:
    from wcdesk.controllers.pages.diagnostics import DiagnosticsController

    return DiagnosticsController


def _diagnostics_appendix(file: ProjectFile) -> list[Block]:
    from wcdesk.reports.return_flow.diagnostics import appendix

    return appendix(file.project, file.results.nodes) if file.results.nodes else []


def _comparison_page() -> PageType:
    from wcdesk.controllers.pages.comparison import ComparisonController

    return ComparisonController


def _comparison_appendix(file: ProjectFile) -> list[Block]:
    from wcdesk.reports.return_flow.comparison import appendix

    return appendix(file.project, file.results.nodes) if file.results.nodes else []


def _forecast_page() -> PageType:
    from wcdesk.controllers.pages.forecast import ForecastController

    return ForecastController


def _plants_appendix(file: ProjectFile) -> list[Block]:
    from wcdesk.reports.return_flow.forecast import appendix

    return appendix(file)


def _balance_page() -> PageType:
    from wcdesk.controllers.pages.balance import BalanceController

    return BalanceController


def _balance_appendix(file: ProjectFile) -> list[Block]:
    from wcdesk.reports.return_flow.balance import appendix

    return appendix(file, file.results.nodes) if file.results.nodes else []


def _report_page() -> PageType:
    from wcdesk.controllers.pages.report import ReportController

    return ReportController


def _method_appendix(file: ProjectFile) -> list[Block]:
    from wcdesk.reports.return_flow.method import appendix

    return appendix(file.project, file.results.nodes) if file.results.nodes else []


def _meters_page() -> PageType:
    from wcdesk.controllers.pages.meters import MetersController

    return MetersController


def _meters_alerts(file: ProjectFile) -> list[str]:
    from wcdesk.reports.meters.alerts import new_alerts

    return new_alerts(file)


def _meters_appendix(file: ProjectFile) -> list[Block]:
    from wcdesk.reports.meters.appendix import appendix

    return appendix(file)


def _meters_renewed(file: ProjectFile, work: Work) -> dict[str, Any]:
    from wcdesk.analysis.meters.study import renewed
    from wcdesk.model.problem import Refusal

    with suppress(Refusal):  # Their own page says why, and the forecast does not wait for them.
        return renewed(file, work)
    return {}


def _monthly_page() -> PageType:
    from wcdesk.controllers.pages.monthly import MonthlyController

    return MonthlyController


def _monthly_appendix(file: ProjectFile) -> list[Block]:
    from wcdesk.reports.monthly.page import appendix

    return appendix(file)


def _monthly_renewed(file: ProjectFile, work: Work) -> dict[str, Any]:
    from wcdesk.analysis.monthly.study import renewed
    from wcdesk.analysis.return_flow.measured import measured

    return renewed(file, measured, work)


def _bod_page() -> PageType:
    from wcdesk.controllers.pages.bod import BodController

    return BodController


def _bod_appendix(file: ProjectFile) -> list[Block]:
    from wcdesk.reports.bod.plants import appendix

    return appendix(file)


def _bod_alerts(file: ProjectFile) -> list[str]:
    from wcdesk.reports.bod.alerts import alerts

    return alerts(file, signed=True)


def _bod_renewed(file: ProjectFile, work: Work) -> dict[str, Any]:
    from wcdesk.analysis.bod.estimates import renewed

    return renewed(file, work)


def _maps_page() -> PageType:
    from wcdesk.controllers.pages.maps import MapsController

    return MapsController


def _maps_appendix(file: ProjectFile) -> list[Block]:
    from wcdesk.reports.maps.document import appendix

    return appendix(file)


ANALYSES = {
    "start": Analysis(
        N_("Start"),
        "",
        "home-outline",
        _start_page,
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
        _weekly_page,
        Appendix("days", N_("Every plant and day"), _days_appendix),
    ),
    "summary": Analysis(
        N_("Monthly summary"),
        "",
        "file-document-outline",
        _summary_page,
        commands={"summary": N_("Report a month's volumes, next year's outlook and extraneous water.")},
    ),
    "system": Analysis(
        N_("System diagram"),
        STUDY,
        "sitemap-outline",
        _system_page,
        commands={
            "read": N_("Print the series that the importer finds in a file."),
            "imports": N_("Add files to a project, decide held values, or withdraw an import."),
        },
    ),
    "quality": Analysis(
        N_("Quality review"),
        STUDY,
        "clipboard-check-outline",
        _quality_page,
        Appendix("quality", N_("Data quality and corrections"), _quality_appendix),
    ),
    "diagnostics": Analysis(
        N_("Diagnostics"),
        STUDY,
        "pulse",
        _diagnostics_page,
        Appendix("diagnostics", N_("Diagnostics"), _diagnostics_appendix),
    ),
    "comparison": Analysis(
        N_("Model comparison"),
        STUDY,
        "scale-balance",
        _comparison_page,
        Appendix("comparison", N_("Model comparison"), _comparison_appendix),
    ),
    "forecast": Analysis(
        N_("Forecast"),
        STUDY,
        "chart-line",
        _forecast_page,
        Appendix("plants", N_("Forecast by plant"), _plants_appendix),
        commands={"forecast": N_("Run the whole study, or the weekly run of a saved project.")},
    ),
    "balance": Analysis(
        N_("Water balance"),
        STUDY,
        "water-sync",
        _balance_page,
        Appendix("balance", N_("Water balance"), _balance_appendix),
    ),
    "report": Analysis(
        N_("Report"),
        STUDY,
        "printer-outline",
        _report_page,
        Appendix("method", N_("Method and settings"), _method_appendix),
    ),
    "meters": Analysis(
        N_("Meters and leaks"),
        FURTHER,
        "gauge",
        _meters_page,
        Appendix("meters", N_("Meters and leaks"), _meters_appendix, _meters_alerts),
        commands={"fill": N_("Fill gaps in meter readings, add them up and find leaks.")},
        renew=_meters_renewed,
    ),
    "monthly": Analysis(
        N_("Monthly usage"),
        FURTHER,
        "calendar-month-outline",
        _monthly_page,
        Appendix("monthly", N_("Monthly usage"), _monthly_appendix),
        commands={"monthly": N_("Total and complete bills or monthly records.")},
        renew=_monthly_renewed,
    ),
    "bod": Analysis(
        N_("BOD and effluent"),
        FURTHER,
        "flask-outline",
        _bod_page,
        Appendix("bod", N_("BOD and effluent"), _bod_appendix, _bod_alerts),
        commands={"bod": N_("Estimate same-day influent BOD.")},
        renew=_bod_renewed,
    ),
    "maps": Analysis(
        N_("Maps"),
        FURTHER,
        "map-outline",
        _maps_page,
        Appendix("maps", N_("Maps"), _maps_appendix),
        commands={"map": N_("Map station values by kriging.")},
    ),
}
APPENDICES = [analysis.appendix for analysis in ANALYSES.values() if analysis.appendix]
COMMANDS = {name: summary for analysis in ANALYSES.values() for name, summary in analysis.commands.items()}


def renewed_results(file: ProjectFile, work: Work) -> dict[str, Any]:
    changes = [analysis.renew(file, work) for analysis in ANALYSES.values() if analysis.renew]
    return {name: result for fields in changes for name, result in fields.items()}
