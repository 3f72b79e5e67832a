"""The page that is signed: summary, present state, outlook and action plan."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from wcdesk.model.language import _, long_date, short_date
from wcdesk.model.studies.forecast import VERDICT_NAMES, ForecastDay
from wcdesk.reports.document.blocks import Block, Cell, Column, Heading, PageBreak, Table, Text
from wcdesk.reports.return_flow.balance import dry_bound
from wcdesk.reports.return_flow.briefing import Briefing, Entry
from wcdesk.reports.return_flow.forecast import DAYS_ACROSS, Forecast, fan_chart
from wcdesk.reports.return_flow.reasons import in_one_line, rain_sentence
from wcdesk.reports.return_flow.words import caveats

# How many plants leave room on one page for a chart, for a line each on their state, and for their forecasts.
ROOM_FOR_CHART, ROOM_FOR_STATE, ROOM_FOR_OUTLOOK = 2, 6, 7


def period(days: Sequence[ForecastDay]) -> str:
    return f"{long_date(days[0].day)} ~ {long_date(days[-1].day)}"


def _conclusion(briefing: Briefing) -> str:
    total = briefing.total
    peak = max(total.days, key=lambda day: day.value)
    return _(
        "Return flow for {period} is forecast at {mean:,.0f} ㎥/d on average. The peak is {peak:,.0f} ㎥/d "
        "on {day} (80% range {low:,.0f}~{high:,.0f}; {grade}).",
        period=period(total.days),
        mean=total.mean,
        peak=peak.value,
        day=short_date(peak.day),
        low=peak.lower80,
        high=peak.upper80,
        grade=_(VERDICT_NAMES[peak.grade]),
    )


def _change(now: float, then: float | None) -> str | None:
    """In words, because △ means minus to these readers."""
    if not then:
        return None
    change = round(100 * (now / then - 1), 1)
    if not change:
        return _("no change")
    return _("up {size:.1f}%", size=change) if change > 0 else _("down {size:.1f}%", size=-change)


def summary(briefing: Briefing, forecast: Forecast) -> Iterator[str]:
    total, did = briefing.total, briefing.total.last_forecast
    week, year = (_change(total.mean, then) or _("no data") for then in (total.last_week, total.last_year))
    yield _("Against last week: {week}. Against the same days last year: {year}.", week=week, year=year)
    if did.wmape is not None:
        yield _(
            "The last forecast was off by {error:.1f}%; {inside} of {days} measured days were in range.",
            error=did.wmape,
            inside=did.inside,
            days=did.days,
        )
    elif briefing.previous:
        yield _("The last forecast's total cannot be scored until every plant has reported.")
    bound, target = dry_bound(briefing.project, briefing.results), briefing.project.settings.instream_target
    if bound is not None and forecast.rain is not None:
        text = _("Lower bound if it stays dry: {flow:.3f} ㎥/s.", flow=bound)
        yield text + " " + _("The instream-flow target is {flow:g} ㎥/s.", flow=target) if target else text


def state_table(entries: Sequence[Entry], with_total: bool) -> Table:
    """The days scored are shown because one late plant leaves the total with fewer than the others."""
    columns = [
        Column(_("Plant")),
        Column(_("Data cut-off")),
        Column(_("Last week's\nmean")),
        Column(_("Forecast\nmean")),
        Column(_("Against\nlast week")),
        Column(_("Against\nlast year")),
        Column(_("Last forecast's\nerror (%)"), 1),
        Column(_("Scored days")),
    ]
    rows: list[list[Cell]] = [
        [
            *(entry.name, entry.cutoff, entry.last_week, entry.mean),
            *(_change(entry.mean, then) for then in (entry.last_week, entry.last_year)),
            *(entry.last_forecast.wmape, entry.last_forecast.days or None),
        ]
        for entry in entries
    ]
    return Table("", columns, rows, _("㎥/d"), frozenset({0} if with_total else ()))


def outlook_tables(entries: Sequence[Entry], with_total: bool) -> Iterator[Table]:
    """A week to a table."""

    def cell(day: ForecastDay) -> str:
        dash = "~" if day.upper80 < 1e5 else "~\n"  # Seven ranges of six-digit flows do not fit across.
        return f"{day.value:,.0f}\n{day.lower80:,.0f}{dash}{day.upper80:,.0f}\n{_(VERDICT_NAMES[day.grade])}"

    for first in range(0, len(entries[0].days), DAYS_ACROSS):
        week = slice(first, first + DAYS_ACROSS)
        days = [Column(short_date(day.day), stacked=True) for day in entries[0].days[week]]
        rows = [[entry.name, *map(cell, entry.days[week])] for entry in entries]
        strong = frozenset({0} if with_total else ())
        yield Table(_("Forecast, 80% range and grade"), [Column(_("Plant")), *days], rows, _("㎥/d"), strong)


def _action_plan(plan: str) -> list[Block]:
    """A line that starts with a dash is a subpoint. An empty plan leaves room to write by hand."""
    lines = [line.strip() for line in plan.splitlines() if line.strip()] or [""]
    return [
        Text(line[2:], "subpoint") if line.startswith("- ") else Text(line.lstrip("○ "), "point")
        for line in lines
    ]


def signed_page(briefing: Briefing) -> list[Block]:
    """What does not fit, for many plants or weeks, follows in full on the next page."""
    project, forecast, plants = briefing.project, briefing.forecast, briefing.plants
    warnings = [*caveats(project, briefing.results), *(Text(text, "warning") for text in briefing.warnings())]
    if forecast is None:
        text = _("There is no current forecast. Import the latest files and run again.")
        return [Heading(_("Summary")), Text(text, "conclusion"), *warnings]
    several = len(plants) > 1
    shown = [replace(plant, name=briefing.brief[plant.name]) for plant in plants]
    if len(plants) > ROOM_FOR_OUTLOOK:
        shown = sorted(shown, key=lambda plant: -plant.mean)[:ROOM_FOR_OUTLOOK]
    blocks: list[Block] = [
        Heading(_("Summary")),
        Text(_conclusion(briefing), "conclusion"),
        *(Text(line, "point") for line in summary(briefing, forecast)),
        *warnings,
        Heading(_("Present state")),
        state_table(briefing.with_total(shown * (len(plants) <= ROOM_FOR_STATE)), several),
        Heading(_("Outlook")),
        *(
            [replace(fan_chart(forecast, 0.75), title=forecast.name * several)]
            if len(plants) <= ROOM_FOR_CHART
            else []
        ),
        next(outlook_tables(briefing.with_total(shown), several)),
    ]
    continued = shown != plants or len(plants) > ROOM_FOR_STATE or len(forecast.days) > DAYS_ACROSS
    if continued:
        cut = _("Only the largest plants are listed here.") * (len(shown) < len(plants))
        follow = _("The figures for every plant and day follow on the next page.")
        blocks.append(Text(f"{cut} {follow}".strip(), "note"))
    blocks.append(Text(rain_sentence(project), "subpoint"))
    blocks += [Text(in_one_line(forecast.explanation), "subpoint")] * bool(forecast.reasons)
    blocks += [Heading(_("Action plan")), *_action_plan(project.office.action_plan)]
    if continued:
        blocks += [
            PageBreak(),
            Heading(_("Every plant and day")),
            state_table(briefing.with_total(plants), several),
        ]
        blocks += outlook_tables(briefing.with_total(plants), several)
    return blocks
