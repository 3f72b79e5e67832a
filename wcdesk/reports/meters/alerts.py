"""Suspected leaks and faulty meters: the ranked list, and the evidence for each."""

from collections.abc import Sequence

import numpy as np

from wcdesk.analysis.meters.reviews import is_open, ranked
from wcdesk.model.language import N_, _, long_date, short_date
from wcdesk.model.project import ProjectFile
from wcdesk.model.studies.meter_results import Alert, MeterResult, current_result
from wcdesk.model.studies.meters import DAY_HOURS, WATER_UNIT, AlertKind, State
from wcdesk.reports.document.blocks import Block, Chart, Column, Layer, Level, Line, Points, Table, Text
from wcdesk.reports.document.figures import decimals_for
from wcdesk.reports.document.long_lists import shortened

KIND_NAMES: dict[AlertKind, str] = {
    "leak": N_("Suspected leak"),
    "stuck": N_("Stuck meter"),
    "slowing": N_("Slowing meter"),
    "reversed": N_("Reversed meter"),
    "silent": N_("No readings"),
}
STATE_NAMES: dict[State, str] = {"new": N_("New"), "checked": N_("Checked"), "repaired": N_("Repaired")}
_EVIDENCE: dict[AlertKind, str] = {
    "leak": N_("The flow has been higher night and day since {start}, by about {volume} ㎥ a day."),
    "stuck": N_("It has counted nothing since {start}, after about {volume} ㎥ a day. Is the site in use?"),
    "slowing": N_("It has counted about {volume} ㎥ a day less since {start}. Has the use changed?"),
    "reversed": N_("It has run backwards since {start}, by about {volume} ㎥ a day."),
    "silent": N_("No reading has come since {start}. Its usage from then on is in no total."),
}
_UNBROKEN = N_("The water has not stopped for an hour since {start}: at least {volume} ㎥ a day.")
DAYS_BEFORE, DAYS_AFTER = 35, 14
MAX_NAMED = 3
RankedAlerts = Sequence[tuple[Alert, State]]


def _volume(per_day: float | None) -> str:
    return f"{per_day or 0:,.{min(decimals_for(per_day or 0), 2)}f}"


def name_of(alert: Alert) -> str:
    return _("{name} (district)", name=alert.series) if alert.district else alert.series


def title_of(alert: Alert) -> str:
    return f"{name_of(alert)}: {_(KIND_NAMES[alert.kind])}"


def conclusion(listed: RankedAlerts) -> str:
    going = [alert for alert, state in listed if is_open(alert, state)]
    leaks = [alert for alert in going if alert.kind == "leak"]
    if not going:
        return _("No leak or faulty meter is suspected at present.")
    return _(
        "Suspected leaks: {leaks}, about {volume} ㎥ a day. Suspected meter faults: {faults}.",
        leaks=f"{len(leaks):,}",
        volume=_volume(sum(alert.per_day or 0 for alert in leaks)),
        faults=f"{len(going) - len(leaks):,}",
    )


def evidence(result: MeterResult, alert: Alert) -> list[Block]:
    unbroken = alert.kind == "leak" and alert.usual is None
    if alert.district:
        total = next(
            t for t in result.totals if (t.level, t.name, t.unit) == ("group", alert.series, WATER_UNIT)
        )
        values, label = total.flows.array[0], _("Night flow (㎥/h)")
    elif unbroken:
        values, label = result.days_of(alert.series).lowest, _("Lowest hour (㎥/h)")
    elif alert.kind == "leak":
        values, label = result.days_of(alert.series).night, _("Night flow (㎥/h)")
    else:
        values, label = DAY_HOURS * result.days_of(alert.series).mean, _("Daily volume (㎥)")
    days, start, end = result.days, np.datetime64(alert.start), np.datetime64(alert.end or result.last_day)
    shown, during = (
        (days >= start - DAYS_BEFORE) & (days <= end + DAYS_AFTER),
        (days >= start) & (days <= end),
    )
    layers: list[Layer] = [
        Line(days[shown], values[shown], _("Measured")),
        Points(days[during], values[during], _(KIND_NAMES[alert.kind]), "alert"),
    ]
    if alert.usual is not None:
        layers.append(Level(alert.usual, _("Before"), "faint"))
    said = _(
        _UNBROKEN if unbroken else _EVIDENCE[alert.kind],
        start=short_date(alert.start),
        volume=_volume(alert.per_day),
    )
    if alert.end:
        said += " " + _("It ended on {end}", end=short_date(alert.end))
    return [Chart(title_of(alert), layers, y_label=label, height=0.8), Text(said)]


def alert_table(listed: RankedAlerts, most: int) -> list[Block]:
    columns = [Column(_("Meter")), Column(_("Type of finding")), Column(_("㎥ a day"), 2)]
    columns += [Column(_("Since")), Column(_("Until")), Column(_("State"))]
    rows = [
        [name_of(a), _(KIND_NAMES[a.kind]), a.per_day, a.start, a.end or _("Going on"), _(STATE_NAMES[state])]
        for a, state in listed[:most]
    ]
    return shortened(Table(_("Leaks and faulty meters, largest first"), columns, rows), len(listed))


def coverage(result: MeterResult) -> Text:
    """So that an empty list is not taken for more than it says."""
    note = _(
        "Meters: {count}, read from {first} to {last}. A rise shows after two weeks of readings and "
        "four to seven days of leaking; a flow that never stops, after three days.",
        count=f"{len(result.names):,}",
        first=long_date(result.first_day),
        last=long_date(result.last_day),
    )
    return Text(note, "note")


def new_alerts(file: ProjectFile) -> list[str]:
    """For the weekly screen: those that go on and that nobody has looked at, the largest by name."""
    study = file.project.meters
    if not (result := current_result(study, file.results.meters)):
        return []
    new = [alert for alert, state in ranked(study, result.alerts) if state == "new" and alert.end is None]
    lines = [
        _("{alert} since {start}", alert=title_of(alert), start=short_date(alert.start))
        + (", " + _("about {volume} ㎥ a day", volume=_volume(alert.per_day)) if alert.per_day else "")
        for alert in new[:MAX_NAMED]
    ]
    if more := len(new) - len(lines):
        lines.append(_("Further new leaks and meter faults: {count}", count=f"{more:,}"))
    return lines
