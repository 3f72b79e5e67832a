"""What the diagnostics, the comparison and the forecast all say in the same way."""

from collections.abc import Mapping, Sequence
from datetime import date

from wcdesk.analysis.return_flow.capacity import CapacityUse
from wcdesk.analysis.return_flow.measured import studies
from wcdesk.model.language import _, short_date
from wcdesk.model.project import Project
from wcdesk.model.results import NodeResults
from wcdesk.model.settings import FORECASTER_NAMES
from wcdesk.model.studies.forecast import PlantStudy, Verdict
from wcdesk.reports.document.blocks import Block, Cell, Text
from wcdesk.reports.framing import simulated_warning

NAMES_IN_A_LINE = 4
SMALLEST_P = 0.001


def model_name(name: str | None) -> str:
    return _(FORECASTER_NAMES.get(name, name)) if name else "-"


def node_name(project: Project, node_id: str) -> str:
    """A stale result may speak of a point that has since been deleted."""
    return next((node.name for node in project.nodes if node.id == node_id), _("(deleted)"))


def p_cell(p: float | None) -> Cell:
    return f"< {SMALLEST_P}" if p is not None and p < SMALLEST_P else p


def observed_rain_warning(*shown: PlantStudy) -> list[Text]:
    if not any(study.observed_rain for study in shown):
        return []
    warning = _(
        "The backtest knew the rain in advance, so its scores are better than a real forecast's will be."
    )
    return [Text(warning, "warning")]


def caveats(project: Project, results: NodeResults) -> list[Block]:
    """The labels that a printed section carries."""
    shown = (study for _plant, study in studies(project, results))
    return [*simulated_warning(project), *observed_rain_warning(*shown)]


def listed(names: Sequence[str], room: int = NAMES_IN_A_LINE) -> str:
    if len(names) <= room + 1:  # "And 1 more" is no shorter than the name.
        return ", ".join(names)
    return _("{names} and {count} more", names=", ".join(names[:room]), count=len(names) - room)


def naming(messages: Mapping[str, Sequence[str]], room: int = NAMES_IN_A_LINE) -> list[str]:
    """Each message that has any `{names}`, translated and with them."""
    return [_(message, names=listed(names, room)) for message, names in messages.items() if names]


def days_text(days: Sequence[date]) -> str:
    """Consecutive days are joined."""
    runs: list[list[date]] = []
    for day in days:
        if runs and (day - runs[-1][-1]).days == 1:
            runs[-1].append(day)
        else:
            runs.append([day])
    return ", ".join("~".join(map(short_date, dict.fromkeys((run[0], run[-1])))) for run in runs)


def change_text(percent: float) -> str:
    """In words, because △ means minus to these readers."""
    if not round(percent, 1):
        return _("no change")
    if percent >= 1000:
        return _("up {percent}%", percent=f"{percent:,.0f}")
    return _("up {size:.1f}%", size=percent) if percent > 0 else _("down {size:.1f}%", size=-percent)


def grade_meaning(grade: Verdict) -> str:
    meanings = {
        "usable": _("so plan with these figures"),
        "trend": _("so rely on the direction, not the figures"),
        "unusable": _("as they may be far off"),
    }
    return meanings[grade]


def risk_text(name: str, use: CapacityUse) -> str:
    days, chance = days_text(use.risky_days), use.chances.max()
    return _("{name} {days} (chance {chance:.0f}%)", name=name, days=days, chance=chance)
