"""The officer's four questions answered: is a plant in trouble, when, how sure is that, and what to do."""

from collections.abc import Iterator, Sequence
from math import inf

import numpy as np

from wcdesk.analysis.return_flow.grade import spread
from wcdesk.analysis.return_flow.total import volume_of
from wcdesk.model.language import _, short_date
from wcdesk.model.studies.forecast import VERDICT_NAMES, Verdict
from wcdesk.reports.document.blocks import Text
from wcdesk.reports.return_flow.briefing import WEEK_DAYS, Briefing, PlantWeek, change
from wcdesk.reports.return_flow.forecast import Forecast
from wcdesk.reports.return_flow.questions import is_pressing, open_questions
from wcdesk.reports.return_flow.reasons import main_reason, rain_sentence
from wcdesk.reports.return_flow.words import change_text, days_text, grade_meaning, listed, risk_text

NAMED_IN_CONCLUSION = 3
RAIN_STEP_MM = 5


def _trouble(briefing: Briefing, forecast: Forecast) -> str:
    at_risk, rated = briefing.at_risk, [plant for plant in briefing.plants if plant.use]
    if len(at_risk) > NAMED_IN_CONCLUSION:
        risky = sorted({day for plant in at_risk if plant.use for day in plant.use.risky_days})
        days = days_text(risky)
        if len(risky) == 1:
            return _("{count} plants may pass their capacity on {days}.", count=len(at_risk), days=days)
        worst = forecast.days[np.sum([plant.use.chances for plant in at_risk if plant.use], axis=0).argmax()]
        message = _("{count} plants may pass their capacity on {days}, most likely on {worst}.")
        return message.format(count=len(at_risk), days=days, worst=short_date(worst.day))
    if at_risk:
        risks = (risk_text(plant.name, plant.use) for plant in at_risk if plant.use)
        return _("May pass capacity: {plants}", plants=", ".join(risks))
    if not rated:
        return _("No capacity has been entered, so none can be checked.")
    if unknown := len(briefing.plants) - len(rated) + len(forecast.left_out):
        message = _(
            "None of {count} plants is likely to pass its capacity; {unknown} more could not be checked."
        )
        return message.format(count=len(rated), unknown=unknown)
    return _("No plant is likely to pass its capacity.")


def _against(briefing: Briefing, earlier: Sequence[float | None]) -> str | None:
    if (percent := change(briefing.plants, earlier)) is None:
        return None
    if lacking := list(earlier).count(None):
        return _("{change} (without {count} of the plants)", change=change_text(percent), count=lacking)
    return change_text(percent)


def conclusion(briefing: Briefing, forecast: Forecast) -> Text:
    volume, count = volume_of(forecast.scenarios["expected"]), len(forecast.days)
    level = _(
        "Discharge for {days} should average {mean:,.0f} ㎥/d (80% range {low:,.0f}~{high:,.0f})",
        days=days_text([day.day for day in forecast.days]),
        mean=volume.expected / count,
        low=volume.lower80 / count,
        high=volume.upper80 / count,
    )
    week = _against(briefing, [plant.last_week for plant in briefing.plants])
    if week:
        level = _("{level}, {change} on last week", level=level, change=week)
    return Text(f"{_trouble(briefing, forecast)}\n{level}", "alarm" if briefing.at_risk else "conclusion")


def every_risk(briefing: Briefing) -> Iterator[str]:
    """The names that did not fit in the conclusion."""
    if len(briefing.at_risk) > NAMED_IN_CONCLUSION:
        names = ", ".join(f"{plant.name} {plant.chance:.0f}%" for plant in briefing.at_risk)
        yield _("Highest daily chance of passing capacity: {plants}", plants=names)


def certainty(briefing: Briefing, forecast: Forecast) -> str:
    last, grades = briefing.last_forecast, list(VERDICT_NAMES)
    facts = [_("a day may be off by ±{percent:.0f}%", percent=spread(forecast.days))]
    if last.wmape is not None:
        facts.append(_("the last forecast was off by {error:.1f}%", error=last.wmape))
    text = _(
        "Grade: {grade}, {meaning} ({facts}).",
        grade=_(VERDICT_NAMES[forecast.grade]),
        meaning=grade_meaning(forecast.grade),
        facts="; ".join(facts),
    )
    worse: dict[Verdict, list[str]] = {}
    for plant in briefing.plants:
        if grades.index(plant.grade) > grades.index(forecast.grade) and (
            plant.at_risk or not plant.is_village
        ):
            worse.setdefault(plant.grade, []).append(plant.name)
    exceptions = (f"{listed(names)}: {_(VERDICT_NAMES[grade])}" for grade, names in worse.items())
    return _("{text} Lower for {plants}.", text=text, plants="; ".join(exceptions)) if worse else text


def last_week(briefing: Briefing) -> Iterator[str]:
    found = []
    for plant in briefing.plants:
        if plant.use and (loads := plant.use.exceedances(briefing.last_week_start, WEEK_DAYS)):
            peak = 100 * max(loads.values()) / plant.use.capacity
            found.append(
                _("{name} {count} d (peak {peak:.0f}%)", name=plant.name, count=len(loads), peak=peak)
            )
    days = days_text([briefing.last_week_start, briefing.cutoff], as_span=True)
    if found:
        yield _("Over capacity last week, {days}: {plants}", days=days, plants=listed(found, 6))
    elif any(plant.use for plant in briefing.plants):
        yield _("No plant was over capacity last week, {days}.", days=days)


def points(briefing: Briefing, forecast: Forecast) -> list[str]:
    reason = main_reason(forecast.reasons, forecast.holidays, forecast.rain_cause)
    lines = [*every_risk(briefing), certainty(briefing, forecast)]
    lines += [f"{reason} {rain_sentence(briefing.project)}".strip(), *last_week(briefing)]
    if year := _against(briefing, [plant.last_year for plant in briefing.plants]):
        lines.append(_("Against the same days last year: {change}.", change=year))
    return lines


def rain_limit(plant: PlantWeek) -> float | None:
    """Rounded down, as it is a warning."""
    rain = plant.use.rain_to_fill if plant.use else None
    return (
        rain
        if rain is None or rain == inf
        else max(rain // RAIN_STEP_MM * RAIN_STEP_MM, min(rain // 1, RAIN_STEP_MM))
    )


def suggested_actions(briefing: Briefing) -> list[str]:
    """Lines for the action plan, which the officer may change."""
    if briefing.forecast is None:
        return []
    lines = []
    if at_risk := briefing.at_risk:
        first = min(day for plant in at_risk if plant.use for day in plant.use.risky_days)
        message = _("{names}: have wet-weather staff and spare pumps ready for {day}.")
        lines.append(message.format(names=listed([plant.name for plant in at_risk]), day=short_date(first)))
    limits = [
        (rain, p.name) for p in briefing.plants if not p.at_risk and (rain := rain_limit(p)) and rain < inf
    ]
    if limits:
        rain, name = min(limits)
        message = _(
            "If {rain:.0f} mm or more is forecast for one day, prepare {name} for flow over capacity."
        )
        lines.append(message.format(rain=rain, name=name))
    if day := briefing.maintenance_day:
        lines.append(_("Plan maintenance for {day}, the safest working day.", day=short_date(day)))
    elif at_risk:
        lines.append(_("Put off maintenance at the plants at risk."))
    if late := [plant.name for plant in briefing.plants if plant.late]:
        lines.append(_("{names}: ask for the missing data.", names=listed(late)))
    questions = open_questions(briefing.project, briefing.results)
    if doubted := [found.node.name for found in questions if is_pressing(briefing.project, found.last_day)]:
        names = listed([briefing.brief[name] for name in dict.fromkeys(doubted)])
        lines.append(_("{names}: check the doubtful readings with the operator.", names=names))
    return lines


def action_plan(briefing: Briefing) -> str:
    """The officer's own for this week, or else the suggested one. An earlier week's is never printed."""
    office = briefing.project.office
    return (
        office.action_plan if office.plan_for == briefing.cutoff else "\n".join(suggested_actions(briefing))
    )
