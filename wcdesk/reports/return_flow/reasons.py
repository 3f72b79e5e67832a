"""Why a forecast is what it is, and what it assumes, in plain words."""

from collections.abc import Mapping, Sequence
from datetime import date

from wcdesk.model.language import _, short_date
from wcdesk.model.project import Project
from wcdesk.model.rain_entry import rain_text
from wcdesk.model.studies.forecast import Reason
from wcdesk.reports.document.blocks import Column, Table
from wcdesk.reports.return_flow.words import Studied, node_name

WORTH_SAYING = 0.01
"""A cause is named from this share of the usual level."""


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


def in_one_line(sentences: Sequence[str]) -> str:
    return " / ".join(sentence.rstrip(".") for sentence in sentences)


def reason_table(reasons: Mapping[date, Reason]) -> Table:
    headings = [
        _("Date"),
        _("Usual level"),
        _("Weekday and\nholiday"),
        _("Rain effect"),
        _("Change in water supply"),
        _("Latest days and the season"),
        _("Forecast value"),
    ]
    parts = {day: list(reason.model_dump().values()) for day, reason in reasons.items()}
    rows = [(day, *values, sum(values)) for day, values in parts.items()]
    return Table(_("What makes up the forecast"), list(map(Column, headings)), rows, _("㎥/d"))


def rain_sentence(project: Project) -> str:
    if not project.included("rain"):
        return _("There is no rain gauge, so the forecast cannot take rain into account.")
    as_of, horizon = project.as_of or date.max, project.settings.horizon
    typed = {e.day: rain_text(e) for e in project.assumptions.rain if 0 < (e.day - as_of).days <= horizon}
    if not typed:
        return _("No rain outlook was entered, so the ranges allow for the season's usual rain.")
    days = ", ".join(f"{short_date(day)} {text}" for day, text in sorted(typed.items()))
    if len(typed) == horizon:
        return _("Rain outlook: {days}.", days=days)
    return _("Rain outlook: {days}. Other days are unknown, which is not dry.", days=days)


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
        message = _("This supply has no identified effect on these plants, so they do not change: {plants}")
        sentences.append(message.format(plants=", ".join(unmoved)))
    if len(unmoved) < len(plants):
        sentences.append(
            _("The effect is learned from everyday ups and downs, so a large change is a rough guide.")
        )
    return sentences
