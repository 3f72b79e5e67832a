"""The officer's four questions answered: is a plant in trouble, when, how sure is that, and what to do."""

from collections.abc import Iterator, Sequence
from itertools import starmap
from math import inf

import numpy as np

from wcdesk.analysis.return_flow.grade import spread
from wcdesk.model.clock import today
from wcdesk.model.language import N_, _, long_date, short_date
from wcdesk.model.studies.forecast import VERDICT_NAMES, Verdict
from wcdesk.reports.document.blocks import Text
from wcdesk.reports.return_flow.briefing import WEEK_DAYS, Briefing, PlantWeek, change
from wcdesk.reports.return_flow.cautions import yet_to_send
from wcdesk.reports.return_flow.forecast import Forecast
from wcdesk.reports.return_flow.reasons import rain_sentence
from wcdesk.reports.return_flow.words import change_text, days_text, grade_meaning, listed, naming, risk_text

NAMED_IN_CONCLUSION = 3
RAIN_STEP_MM = 5
LIKELY = 50
"""The percent chance from which staff are called in."""


def _at_risk(briefing: Briefing, forecast: Forecast) -> str:
    uses = {plant.name: plant.use for plant in briefing.at_risk if plant.use}
    if len(uses) <= NAMED_IN_CONCLUSION:
        return _("May exceed capacity: {plants}", plants=", ".join(starmap(risk_text, uses.items())))
    risky = sorted({day for use in uses.values() for day in use.risky_days})
    chances = dict.fromkeys(f"{pick(plant.chance for plant in briefing.at_risk):.0f}" for pick in (min, max))
    message = _("{count} plants may exceed capacity on {days} (chance {chances}%)")
    text = message.format(count=len(uses), days=days_text(risky), chances="~".join(chances))
    worst = forecast.days[np.sum([use.chances for use in uses.values()], axis=0).argmax()]
    return _("{text}, most likely on {day}", text=text, day=short_date(worst.day)) if risky[1:] else text


def _all_clear(briefing: Briefing, forecast: Forecast) -> str:
    """It never speaks for a plant whose state is not known."""
    if not any(plant.use for plant in briefing.plants):
        return _("No capacity has been entered, so none can be checked.")
    unsure = [plant.name for plant in briefing.plants if plant.late or not plant.use]
    unsure += [briefing.brief[name] for name in (*forecast.left_out, *briefing.questioned)]
    if unsure:
        message = _("No plant is forecast to exceed capacity, but these need checking: {names}")
        return message.format(names=listed(list(dict.fromkeys(unsure))))
    return _("No plant is likely to exceed capacity.")


def _against(briefing: Briefing, earlier: Sequence[float | None]) -> str | None:
    if (percent := change(briefing.plants, earlier)) is None:
        return None
    if lacking := [plant.name for plant, then in zip(briefing.plants, earlier, strict=True) if then is None]:
        return _("{change} (without {names})", change=change_text(percent), names=listed(lacking, 1))
    return change_text(percent)


def conclusion(briefing: Briefing, forecast: Forecast) -> Text:
    level = _(
        "Discharge for {days} should average {mean:,.0f} ㎥/d (80% range {low:,.0f}~{high:,.0f})",
        **forecast.daily_mean,
    )
    week = _against(briefing, [plant.last_week for plant in briefing.plants])
    if week:
        level = _("{level}, {change} on last week", level=level, change=week)
    lines = [(_at_risk if briefing.at_risk else _all_clear)(briefing, forecast), level]
    if briefing.project.is_old:
        message = _("This is not a forecast for the week ahead: its data end on {day}, {count} days ago.")
        age = (today() - briefing.cutoff).days
        lines.insert(0, message.format(day=long_date(briefing.cutoff), count=f"{age:,}"))
    return Text("\n".join(lines), "alarm" if briefing.at_risk else "conclusion")


def every_risk(briefing: Briefing) -> Iterator[str]:
    """The names that did not fit in the conclusion."""
    if len(briefing.at_risk) > NAMED_IN_CONCLUSION:
        names = ", ".join(f"{plant.name} {plant.chance:.0f}%" for plant in briefing.at_risk)
        yield _("Highest daily chance of exceeding capacity: {plants}", plants=names)


def certainty(briefing: Briefing, forecast: Forecast) -> str:
    last, grades = forecast.last_forecast, list(VERDICT_NAMES)
    facts = [_("daily ranges average ±{percent:.0f}%", percent=spread(forecast.days))]
    if last.wmape is not None:
        facts.append(_("the last forecast was off by {error:.1f}%", error=last.wmape))
    text = _(
        "Grade of the flow figures: {grade}, {meaning} ({facts}).",
        grade=_(VERDICT_NAMES[forecast.grade]),
        meaning=grade_meaning(forecast.grade),
        facts="; ".join(facts),
    )
    worse: dict[Verdict, list[str]] = {}
    for plant in briefing.plants:
        matters = plant.at_risk or not plant.is_village
        if matters and grades.index(plant.grade) > grades.index(forecast.grade):
            worse.setdefault(plant.grade, []).append(plant.name)
    exceptions = (f"{listed(names)}: {_(VERDICT_NAMES[grade])}" for grade, names in worse.items())
    return _("{text} Lower for {plants}.", text=text, plants="; ".join(exceptions)) if worse else text


def last_week(briefing: Briefing) -> Iterator[str]:
    found = []
    for plant in briefing.plants:
        if plant.use and (loads := plant.use.exceedances(briefing.last_week_start, WEEK_DAYS)):
            figures = {"count": len(loads), "peak": 100 * max(loads.values()) / plant.use.capacity}
            found.append(_("{name} {count} d (peak {peak:.0f}%)", name=plant.name, **figures))
    days = f"{short_date(briefing.last_week_start)}~{short_date(briefing.cutoff)}"
    if found:
        yield _("Over capacity last week, {days}: {plants}", days=days, plants=listed(found, 6))
    elif any(plant.use for plant in briefing.plants):
        yield _("No reported day was over capacity last week, {days}.", days=days)


def points(briefing: Briefing, forecast: Forecast) -> list[str]:
    reason = forecast.main_reason
    lines = [*every_risk(briefing), certainty(briefing, forecast)]
    lines += [f"{reason} {rain_sentence(briefing.project)}".strip(), *last_week(briefing)]
    if year := _against(briefing, [plant.last_year for plant in briefing.plants]):
        lines.append(_("Against the same days last year: {change}.", change=year))
    return lines


def rain_limit(plant: PlantWeek) -> float | None:
    """Rounded down, as it is a warning."""
    rain = plant.use.rain_to_fill if plant.use else None
    if rain is None or rain == inf:
        return rain
    return rain // 1 if rain < RAIN_STEP_MM else rain // RAIN_STEP_MM * RAIN_STEP_MM


def _preparations(briefing: Briefing) -> Iterator[str]:
    messages = {
        True: _("{names}: have wet-weather staff and spare pumps ready for {day}."),
        False: _("{names}: test the spare pumps, and watch the inflow from {day}."),
    }
    for likely, message in messages.items():
        if plants := [plant for plant in briefing.at_risk if (plant.chance >= LIKELY) == likely]:
            first = min(day for plant in plants if plant.use for day in plant.use.risky_days)
            yield message.format(names=listed([plant.name for plant in plants]), day=short_date(first))
    others = [plant for plant in briefing.plants if not plant.at_risk]
    limits = {
        plant.name: rain_limit(plant) or inf for plant in [p for p in others if not p.is_village] or others
    }
    if (least := min(limits.values(), default=inf)) < inf:
        names = listed([name for name, rain in limits.items() if rain == least])
        message = _(
            "If {rain:.0f} mm or more is forecast for one day, prepare {name} for flow over capacity."
        )
        yield message.format(rain=least, name=names)


def suggested_actions(briefing: Briefing) -> list[str]:
    """Lines for the action plan, which the officer may change."""
    if briefing.forecast is None:
        return []
    lines = [_("Get the latest data and forecast again.")] if briefing.project.is_old else []
    lines += _preparations(briefing)
    if day := briefing.maintenance_day:
        lines.append(_("Plan maintenance for {day}, the safest working day.", day=short_date(day)))
    elif briefing.at_risk:
        lines.append(_("Put off routine maintenance at the plants at risk."))
    late = [plant.name for plant in yet_to_send(briefing)]
    lines += naming({N_("{names}: ask for the missing data."): late})
    questioned = [briefing.brief[name] for name in briefing.questioned]
    lines += naming({N_("{names}: ask the operator about the readings noted above."): questioned})
    return lines


def action_plan(briefing: Briefing) -> str:
    """The officer's own for this week, or else the suggested one. An earlier week's is never printed."""
    office = briefing.project.office
    is_own = office.plan_for == briefing.project.latest_discharge
    return office.action_plan if is_own else "\n".join(suggested_actions(briefing))
