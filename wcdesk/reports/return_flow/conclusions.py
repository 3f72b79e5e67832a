"""The few plain sentences that each page of the study leads with."""

from collections.abc import Sequence

import numpy as np

from wcdesk.model.language import N_, _, short_date, weekday_name
from wcdesk.model.node import Node
from wcdesk.model.studies.diagnostics import SEASON, Decomposition, Diagnostics
from wcdesk.model.studies.forecast import VERDICT_NAMES, PlantStudy
from wcdesk.reports.return_flow.diagnostics import SupplyLag, is_set_by_user
from wcdesk.reports.return_flow.forecast import Forecast
from wcdesk.reports.return_flow.words import grade_meaning, listed, model_name, risk_text

NOTABLE_WEEK = 0.01


def forecast_conclusion(forecast: Forecast) -> str:
    highest = max(forecast.days, key=lambda day: day.expected)
    level = _(
        "{name}: about {mean:,.0f} ㎥/d for {days} (80% range {low:,.0f}~{high:,.0f}), and most on {day}.",
        name=forecast.name,
        day=short_date(highest.day),
        **forecast.daily_mean,
    )
    names = {"grade": _(VERDICT_NAMES[forecast.grade]), "meaning": grade_meaning(forecast.grade)}
    sentences = [_("Grade: {grade}, {meaning}.", **names)]
    uses = ((plant, forecast.uses.get(plant.id)) for plant, _study in forecast.plants)
    if risks := [risk_text(plant.name, use) for plant, use in uses if use and use.risky_days]:
        sentences.append(_("May exceed capacity: {plants}", plants=listed(risks)))
    return f"{level}\n{' '.join(sentences)}"


def _accuracy(study: PlantStudy) -> str:
    scores = study.models[study.leading].scores
    first, last = scores[0], scores[-1]
    if first.wmape is None or last.wmape is None:
        return str(first.why or last.why)
    errors = {"error": f"{first.wmape:.1f}", "last": f"{last.wmape:.1f}", "lead": last.lead}
    if last is first:
        return _("In past tests it was off by {error}% one day ahead.", **errors)
    return _("In past tests it was off by {error}% on day 1 and {last}% on day {lead}.", **errors)


def _rival(study: PlantStudy) -> str:
    """Only models scored on the same days can be ranked, and a weekly run rescores just a few."""
    days = [score.days for score in study.models[study.leading].scores]
    errors = {
        name: round(float(np.mean(np.array([score.wmape for score in model.scores], float))), 1)
        for name, model in study.models.items()
        if [score.days for score in model.scores] == days and all(s.wmape is not None for s in model.scores)
    }
    if len(errors) < max(len(study.models), 2):
        return ""
    best = min(errors, key=errors.__getitem__)
    if errors[best] == errors[study.leading]:
        return _("No other model was more accurate on average.")
    fields = {"model": model_name(best), "best": errors[best], "error": errors[study.leading]}
    return _("{model} was more accurate on average: its error was {best}%, against {error}%.", **fields)


def comparison_conclusion(plant: Node, study: PlantStudy) -> str:
    used = _("{name} is forecast with: {model}.", name=plant.name, model=model_name(study.leading))
    return f"{used} {_accuracy(study)} {_rival(study)}".strip()


def _week(parts: Decomposition) -> str:
    """Each day against the median of the week around it, because STL's weekly part takes up storms."""
    flow = parts.trend + parts.weekly + parts.remainder
    weeks = np.lib.stride_tricks.sliding_window_view(flow, SEASON)
    above = weeks[:, SEASON // 2] - np.median(weeks, axis=1)
    weekdays = (parts.start.weekday() + SEASON // 2 + np.arange(len(above))) % SEASON
    means = np.array([np.median(above[weekdays == day]) for day in range(SEASON)])
    if np.ptp(means) <= NOTABLE_WEEK * abs(parts.trend.mean()):
        return _("The days of the week hardly differ.")
    return _(
        "In a usual week the flow is highest on {high} and lowest on {low}, about {flow} ㎥/d apart.",
        high=weekday_name(int(means.argmax())),
        low=weekday_name(int(means.argmin())),
        flow=f"{np.ptp(means):,.0f}",
    )


def _lags(node: Node, links: Sequence[SupplyLag]) -> str:
    def named(link: SupplyLag) -> str:
        name = link.supply if node.role == "discharge" else link.plant.name
        message = N_("{name} ({lag} d, set by you)") if is_set_by_user(link) else N_("{name} ({lag} d)")
        return _(message, name=name, lag=link.lag.chosen)

    used = listed([named(link) for link in links if link.lag.chosen is not None])
    if node.role == "supply" and used:
        message = N_("Changes at {name} show some days later at: {plants}.")
    elif node.role == "supply":
        message = N_("No plant's forecast uses {name}: no clear effect was found.")
    elif used:
        message = N_("Discharge at {name} follows the supply of: {supplies}.")
    elif links:
        message = N_("No supply clearly affects {name}, so it is forecast without supply.")
    else:
        message = N_("{name} has no linked supply with enough data, so it is forecast without supply.")
    return _(message, name=node.name, plants=used, supplies=used)


def diagnostics_conclusion(node: Node, found: Diagnostics, links: Sequence[SupplyLag]) -> str:
    steady = found.stationarity[0].stationary
    level = _("Its level is steady over the long run.") if steady else _("Its level drifts over time.")
    return f"{_lags(node, links)}\n{level} {_week(found.decomposition)}"
