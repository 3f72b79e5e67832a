"""Doubtful values and changes of level in plain sentences, and the table of a plant's changes."""

from collections.abc import Iterator, Sequence
from datetime import date

from wcdesk.analysis.return_flow.quality.doubts import RECENT_DAYS, WEEK_DAYS, Doubt, Review, doubts_of
from wcdesk.model.changes import CHANGE_NAMES, Change, ChangeDecision
from wcdesk.model.language import N_, _, date_span, long_date, short_date
from wcdesk.model.project import Project
from wcdesk.model.quantities import FLOW_UNIT, quantity
from wcdesk.model.results import NodeResults
from wcdesk.model.series import after
from wcdesk.model.studies.quality import RULE_NAMES
from wcdesk.reports.document.blocks import Cell, Column, Table

ChangeRow = tuple[Change | None, ChangeDecision | None]
"""What the record shows and what a person said, of which one may be missing."""


def amount(value: float, unit: str = FLOW_UNIT) -> str:
    number = f"{value:,.0f}" if abs(value) >= 100 else f"{round(value, 4):.3g}"
    return _("{number} {unit}", number=number, unit=_(unit))


def _step(factor: float) -> str:
    percent = f"{100 * abs(factor - 1):,.0f}"
    return _("up {percent}%", percent=percent) if factor > 1 else _("down {percent}%", percent=percent)


def _shown(change: Change) -> str:
    day, period = long_date(change.day), date_span(change.day, change.last_day)
    if change.kind == "stop":
        return _("Next to no discharge was reported for {period}.", period=period)
    if change.kind == "restart":
        return _("Discharge resumed on {day}.", day=day)
    levels = {"before": amount(change.before), "after": amount(change.after)}
    step = _step(change.after / change.before)
    return _("From {day} the flow is {step}, from about {before} to {after}.", day=day, step=step, **levels)


def doubt_text(doubt: Doubt) -> str:
    """Without the point's name."""
    if change := doubt.change:
        stopped = change.kind == "stop"
        return f"{_shown(change)} {_('Did the plant stand still?') if stopped else _('Will it stay so?')}"
    first, unit = doubt.flags[0], quantity(doubt.quantity).unit
    period, value = date_span(doubt.days[0], doubt.days[-1]), amount(first.value, unit)
    if first.expected is None:
        found = _("{period}: {value}. {why}.", period=period, value=value, why=_(RULE_NAMES[first.rules[0]]))
    else:
        message = N_("{period}: {value}, where about {expected} was expected.")
        found = _(message, period=period, value=value, expected=amount(first.expected, unit))
    left_out = first.outcome == "doubtful"
    return f"{found} {_('It is left out until you decide.') if left_out else _('It is used meanwhile.')}"


def answer_names(doubt: Doubt) -> tuple[str, str]:
    """For accepting and for rejecting it."""
    if doubt.change is None:
        flow = quantity(doubt.quantity).is_flow
        return _("Keep as measured"), _("Replace by an estimate") if flow else _("Treat as missing")
    if doubt.change.kind == "stop":
        return _("It stood still"), _("The meter failed")
    return _("It will last"), _("It will pass")


def _noticed_notes(review: Review) -> Iterator[str]:
    for change in filter(review.is_current, review.changes):
        withheld = any(flag.day == change.last_day for flag in review.open_flags("doubtful"))
        if review.decision_on(change) is None and not withheld:
            followed = _("The forecast uses these unconfirmed readings.")
            if change.kind == "restart":
                followed = _("The forecast follows it.")
            yield f"{_shown(change)} {followed}"


def _decided_notes(review: Review, cutoff: date, as_of: date, last: date) -> Iterator[str]:
    shut = [day for day in (review.quality.shut_days if review.quality else ()) if as_of < day <= last]
    if shut:
        period = date_span(shut[0], shut[-1], short_date)
        yield _("The plant is entered as shut down, so no discharge is forecast for {period}.", period=period)
    if any("dead" in flag.rules and (cutoff - flag.day).days < WEEK_DAYS for flag in review.flags):
        yield _("The zero readings are put down to a failed meter, so the forecast uses earlier days.")
    for made in review.node.changes:
        message = ""
        if made.kind == "step" and made.denied_through:
            if (cutoff - made.denied_through).days < WEEK_DAYS:
                message = N_(
                    "The change of {day} is entered as temporary, so the forecast returns to the old level."
                )
        elif not made.confirmed or not after(as_of, -RECENT_DAYS) < made.day <= last:
            continue
        elif made.kind == "step":
            message = N_("The flow is entered as {step} from {day}, and the forecast allows for it.")
        elif made.kind == "restart" and made.day > as_of:
            message = N_("A restart is entered for {day}.")
        elif made.kind == "stop" and not shut and not any(map(made.concerns, review.changes)):
            message = N_(
                "A shutdown is entered for {day}, but the plant is still discharging, so the forecast "
                "ignores it."
            )
        if message:
            yield _(message, day=long_date(made.day), step=_step(made.factor))


def _withheld_notes(review: Review, cutoff: date) -> Iterator[str]:
    for doubt in doubts_of(review):
        recent = (cutoff - doubt.days[-1]).days < WEEK_DAYS
        if recent and doubt.flags and doubt.flags[0].outcome == "doubtful":
            yield _(
                "The value for {period}, {value}, is doubtful and is left out of the forecast.",
                period=date_span(doubt.days[0], doubt.days[-1]),
                value=amount(doubt.flags[0].value, review.quantity.unit),
            )
        elif recent and doubt.flags and "unanswered_rain" in doubt.flags[0].rules:
            yield _(
                "{value} of rain was recorded for {period}, but no plant's flow has risen.",
                period=date_span(doubt.days[0], doubt.days[-1]),
                value=amount(doubt.flags[0].value, review.quantity.unit),
            )


def coming_week_notes(project: Project, results: NodeResults) -> list[str]:
    """A sentence for each change, and each value left out, that bears on the forecast days."""
    if (as_of := project.as_of) is None:
        return []
    cutoff = min(project.latest_discharge or as_of, as_of)
    last, notes = after(as_of, project.settings.horizon), []
    for node in project.nodes:
        if node.included and node.id in results:
            review = Review.of(node, results)
            found = [*_noticed_notes(review), *_decided_notes(review, cutoff, as_of, last)]
            notes += [f"{node.name}: {note}" for note in (*found, *_withheld_notes(review, cutoff))]
    return notes


def change_rows(review: Review) -> list[ChangeRow]:
    """Newest first."""
    rows: list[ChangeRow] = [(change, review.decision_on(change)) for change in review.changes]
    rows += [(None, made) for made in review.node.changes if not any(map(made.concerns, review.changes))]
    return sorted(rows, key=lambda row: subject(row).day, reverse=True)


def subject(row: ChangeRow) -> Change | ChangeDecision:
    """A person's word goes before the record's."""
    return next(part for part in reversed(row) if part)


def _cells(review: Review, row: ChangeRow) -> list[Cell]:
    change, made = row
    about, size = subject(row), ""
    if about.kind == "step":
        size = _step(about.factor if isinstance(about, ChangeDecision) else about.after / about.before)
    elif change and change.kind == "stop":
        size = _("{count} days", count=(change.last_day - change.day).days + 1)
    if made is None:
        status = _("To check") if change in review.open_changes else _("Seen in the record")
    elif made.confirmed:
        status = _("Confirmed by you") if change else _("Announced by you")
    else:
        status = _("The meter failed") if made.kind == "stop" else _("It will pass")
    levels = (change.before, change.after) if change else (None, None)
    return [about.day, _(CHANGE_NAMES[about.kind]), size, *levels, status, made.reason if made else ""]


def changes_table(reviews: Sequence[Review], named: bool = True) -> Table:
    headings = _("Point"), _("Date"), _("Kind of change"), _("Extent"), _("Level before"), _("Level after")
    columns = list(map(Column, (*headings, _("Status"), _("Reason"))))
    rows = [[review.node.name, *_cells(review, row)] for review in reviews for row in change_rows(review)]
    table = Table(_("New levels and shutdowns"), columns, rows, _(FLOW_UNIT))
    return table if named else table.only(slice(1, None))
