"""Why a forecast is what it is, and what it assumes, in plain words."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Literal

from wcdesk.analysis.return_flow.measured import Studied
from wcdesk.model.language import N_, _, short_date
from wcdesk.model.project import Project
from wcdesk.model.rain_entry import dated_rain_text
from wcdesk.model.studies.forecast import Reason
from wcdesk.reports.document.blocks import Column, Table
from wcdesk.reports.return_flow.words import days_text, node_name

WORTH_SAYING = 0.01
"""A cause is named from this share of the usual level."""
NOTABLE = 0.05
"""And it is the week's reason from this one."""
RainCause = Literal["fallen", "forecast", "season"]
CAUSES = {
    "fallen": N_("Rain that has already fallen"),
    "forecast": N_("The forecast rain"),
    "supply": N_("A change in water supply"),
    "other": N_("The trend of the latest days"),
}


def _effect(cause: str, by_day: Mapping[date, float], least: float) -> list[str]:
    """The cause on the day when it counts most."""
    day = max(by_day, key=lambda day: abs(by_day[day]), default=None)
    if day is None or abs(by_day[day]) < least:
        return []
    fields = {"cause": cause, "day": short_date(day), "flow": f"{abs(by_day[day]):,.0f}"}
    if by_day[day] > 0:
        return [_("{cause}: up to {flow} ㎥/d more, on {day}.", **fields)]
    return [_("{cause}: up to {flow} ㎥/d less, on {day}.", **fields)]


def reason_sentences(reasons: Mapping[date, Reason], holidays: Mapping[date, str], gauged: bool) -> list[str]:
    """`gauged` is whether there is a rain gauge."""
    if not reasons:
        return []
    usual = sum(reason.usual for reason in reasons.values()) / len(reasons)
    least = max(WORTH_SAYING * usual, 1)
    calendar: dict[str, dict[date, float]] = {}
    for day, reason in reasons.items():
        calendar.setdefault(holidays.get(day, _("Day of the week")), {})[day] = reason.calendar

    def effect(cause: str, part: str) -> list[str]:
        return _effect(cause, {day: getattr(reason, part) for day, reason in reasons.items()}, least)

    no_rain = _("Rain: little effect.") if gauged else _("Rain: not counted, as there is no rain gauge.")
    return [
        _("Usual level: {flow} ㎥/d in recent dry weather.", flow=f"{usual:,.0f}"),
        *(sentence for cause, days in calendar.items() for sentence in _effect(cause, days, least)),
        *(effect(_("Rain, fallen and expected"), "rain") or [no_rain]),
        *effect(_("Change in water supply"), "supply"),
        *effect(_("Latest days and the season"), "other"),
    ]


def _round(flow: float) -> str:
    """To three significant digits."""
    return f"{float(f'{abs(flow):.3g}'):,.0f}"


def main_reason(reasons: Mapping[date, Reason], holidays: Mapping[date, str], rain: RainCause) -> str:
    """The week in one sentence: the cause that moves a day most."""
    if not reasons:
        return ""
    usual = sum(reason.usual for reason in reasons.values()) / len(reasons)
    effects = [
        (getattr(reason, part), day, part)
        for day, reason in reasons.items()
        for part in ("rain", "supply", "other", *(["calendar"] if day in holidays else []))
    ]
    size, day, part = max(effects, key=lambda effect: abs(effect[0]))
    if abs(size) <= NOTABLE * usual:
        return _("Flow should stay near its usual dry-weather level.")
    if part == "rain" and rain == "season":  # Nobody knows on which day.
        mean = sum(reason.rain for reason in reasons.values()) / len(reasons)
        return _("The season's usual rain adds about {flow} ㎥/d on average.", flow=_round(mean))
    cause = holidays[day] if part == "calendar" else _(CAUSES[rain if part == "rain" else part])
    fields = {"cause": cause, "day": short_date(day), "flow": _round(size)}
    if size > 0:
        return _("{cause} should add about {flow} ㎥/d to the usual flow on {day}.", **fields)
    return _("{cause} should take about {flow} ㎥/d off the usual flow on {day}.", **fields)


def reason_table(reasons: Mapping[date, Reason]) -> Table:
    headings = [
        _("Date"),
        _("Usual level"),
        _("Weekday and\nholiday"),
        _("Rain effect"),
        _("Change in water supply"),
        _("Latest days and the season"),
        _("Expected flow"),
    ]
    parts = {day: list(reason.model_dump().values()) for day, reason in reasons.items()}
    rows = [(day, *values, sum(values)) for day, values in parts.items()]
    return Table(_("What makes up the forecast"), list(map(Column, headings)), rows, _("㎥/d"))


def rain_sentence(project: Project) -> str:
    if not project.included("rain"):
        return _("There is no rain gauge, so the forecast cannot take rain into account.")
    coming = project.unmeasured_rain_days
    covered = {day: entry for entry in project.assumptions.rain for day in entry.dates}
    typed = {day: entry for day, entry in sorted(covered.items()) if day in coming}
    if not typed:
        return _("No rain outlook was entered, so the season's usual rain is assumed.")
    wet = dict.fromkeys(dated_rain_text(entry) for entry in typed.values() if entry.high or entry.value)
    dry = [day for day, entry in typed.items() if not (entry.high or entry.value)]
    days = ", ".join([*wet, *([_("{days} dry", days=days_text(dry))] if dry else [])])
    if len(typed) == len(coming):
        return _("Rain outlook: {days}.", days=days)
    return _("Rain outlook: {days}. Other days allow for the season's usual rain.", days=days)


def what_if_sentences(project: Project, plants: Sequence[Studied]) -> list[str]:
    """The supply change, and the plants that it cannot move on these days."""
    if (change := project.assumptions.what_if) is None:
        return []
    supply = node_name(project, change.supply)
    sentences = [
        _(
            "Supply change: {supply} at {share}% of its usual flow.",
            supply=supply,
            share=f"{100 * change.factor:g}",
        )
        if change.factor
        else _("Supply change: {supply} stopped.", supply=supply)
    ]
    unmoved = []
    for plant, study in plants:
        lag = next((lag.chosen for lag in study.lags if lag.supply == change.supply), None)
        if lag is None:
            unmoved.append(plant.name)
        elif lag >= project.settings.horizon:
            message = _("{plant}: the change takes {lag} d to arrive, which is after these days.")
            sentences.append(message.format(plant=plant.name, lag=lag))
        elif study.leading in ("persistence", "last_week"):
            sentences.append(_("{plant}: the pinned model takes no account of supply.", plant=plant.name))
    if unmoved:
        message = _(
            "This supply has no clear effect on these plants, so their forecasts stay the same: {plants}"
        )
        sentences.append(message.format(plants=", ".join(unmoved)))
    if len(unmoved) < len(plants):
        sentences.append(
            _("The effect is estimated from small daily changes, so it is only a rough guide to a large one.")
        )
    return sentences
